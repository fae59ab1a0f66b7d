import json
import os
import shutil
import signal
import subprocess
import time

import numpy as np
import pytest
import torch
from allennlp.common import Params
from allennlp.data import DatasetReader
from transformers import BertConfig, BertModel, BertTokenizerFast

from cmtb_plugin import load_parser, read_trees, score_trees
from cmtb_plugin.corpus.folder import LIBRARY
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.mixing.projection import density
from cmtb_plugin.parser import stage
from cmtb_plugin.parser.fields import Batch, sentence_in
from cmtb_plugin.parser.multilingual import MultilingualEmbedder
from cmtb_plugin.parser.teacher import Teacher
from tests.support import SAMPLE, TREEBANK, run

WINDOW = 20


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    """Tiny and random. It knows English words whole, and spells others."""
    folder = tmp_path_factory.mktemp("encoder")
    letters = "abcdefghijklmnopqrstuvwxyz"
    words = {word.lower() for tree in read_trees(TREEBANK) for word in tree.words} | set(letters)
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", *sorted(words), *(f"##{x}" for x in letters)]
    (folder / "vocab.txt").write_text("\n".join(pieces))
    BertTokenizerFast(str(folder / "vocab.txt")).save_pretrained(folder)
    torch.manual_seed(0)
    config = BertConfig(len(pieces), 32, 3, 2, 32, max_position_embeddings=WINDOW + 4)
    BertModel(config).save_pretrained(folder)
    return folder


def embedded(embedder, *sentences):
    batch = Batch([Sentence.from_words(s.split(" ")) for s in sentences], "en", torch.device("cpu"))
    with torch.no_grad():
        return embedder.eval()(batch)


def test_a_word_is_the_mean_of_its_pieces_whatever_shares_its_batch(encoder):
    embedder = MultilingualEmbedder(str(encoder))
    inputs = BertTokenizerFast.from_pretrained(encoder)("the katt sleeps", return_tensors="pt")
    with torch.no_grad():
        states = BertModel.from_pretrained(encoder, num_hidden_layers=2)(**inputs)[0][0]
        owners = inputs.word_ids()
        means = [states[[owner == word for owner in owners]].mean(dim=0) for word in range(3)]
        expected = embedder.projection(torch.stack(means))
    found = embedded(
        embedder, "a", "the katt sleeps", "a zyxw " * 20 + "\u200b", "the kattx sleeps"
    )
    torch.testing.assert_close(found[1, :3], expected, atol=5e-3, rtol=0)


@pytest.mark.parametrize("length", [WINDOW, WINDOW + 1, 2 * WINDOW, 2 * WINDOW + 1, 97])
def test_every_word_of_a_long_sentence_is_read(encoder, length):
    embedder, words = MultilingualEmbedder(str(encoder)), ["a"] * length
    plain = embedded(embedder, " ".join(words))[0]
    others = [" ".join([*words[:at], "b", *words[at + 1 :]]) for at in range(length)]
    changes = (embedded(embedder, *others) - plain).abs().sum(dim=2)
    assert changes.argmax(dim=1).tolist() == list(range(length))


def read(**keys):
    reader = DatasetReader.from_params(Params({"language": "sv", "lexicon": None, **keys}))
    return [sentence_in(instance) for instance in reader.read(SAMPLE)]


def test_parallel_text_alone_is_mixed_and_projected(trained):
    keys = {"teacher": str(trained), "sentences": 30, "aligner": "hmm"}
    mixed = read(type="code_mixed", **keys)
    assert len(mixed) == 30
    assert {tree.misc_value(0, "Lang") for tree in mixed} <= {"en", "sv"}
    projected = read(type="partly_projected", share=0.7, **keys)
    dense = read(type="partly_projected", share=0.7, min_density=0.75, **keys)
    assert dense == [sentence for sentence in projected if density(sentence) >= 0.75] != projected


def test_taught_trees_are_the_teacher_s_own(trained, parser):
    taught = read(type="taught", teacher=str(trained), sentences=30)
    own = parser.parse_sentences(Sentence.from_words(tree.words) for tree in taught)
    assert len(taught) == 30
    assert [(x.heads, x.labels, x.tags) for x in taught] == [
        (x.heads, x.labels, x.tags) for x in own
    ]


def test_reordered_trees_follow_the_translations(tmp_path):
    english = read_trees(TREEBANK)
    backwards = "".join(" ".join(reversed(tree.words)) + "\n" for tree in english)
    links = "".join(
        " ".join(f"{i}-{len(tree) - 1 - i}" for i in range(len(tree))) + "\n" for tree in english
    )
    (tmp_path / "backwards").write_text(backwards, "utf-8")
    (tmp_path / "links").write_text(links)
    files = {"translations": str(tmp_path / "backwards"), "links": str(tmp_path / "links")}
    found = read(type="reordered", tokenized=True, bitext=[], **files)
    assert sorted(sorted(x.words) for x in found) == sorted(sorted(x.words) for x in english)
    before = [
        number < head
        for tree in found
        for number, (head, label) in enumerate(zip(tree.heads, tree.labels, strict=True), 1)
        if label == "det"
    ]
    assert np.mean(before) < 0.1


def config_of(call, folder):
    path = folder / "config.jsonnet"
    path.write_text(f"local cmtb = import {json.dumps(str(LIBRARY))};\n{call}\n")
    return path


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("['sv', 'de']", "several languages need size='encoder'"),
        (
            "'sv', size='encoder', source_language=['en', 'sv']",
            "a target language is also a source",
        ),
        ("'sv', start='run'", "start needs size='encoder'"),
    ],
)
def test_arguments_that_do_not_fit_are_refused(arguments, message, tmp_path):
    with pytest.raises(RuntimeError, match=message):
        Params.from_file(config_of(f"cmtb.config({arguments})", tmp_path))


def test_one_model_reads_several_targets_and_sources(tmp_path):
    data = shutil.copytree(SAMPLE, tmp_path / "data")
    (data / "da").mkdir()
    shutil.copy(data / "sv" / "translations.txt", data / "da")
    shutil.copytree(data / "en", data / "nl")
    call = "cmtb.config(['sv', 'da'], 'tgt', 'encoder', ['en', 'nl'], reader={aligner: 'hmm'})"
    keys = Params.from_file(config_of(call, tmp_path))["dataset_reader"]
    trees = map(sentence_in, DatasetReader.from_params(keys).read(data))
    count = len(read_trees(TREEBANK))
    languages = [tree.misc_value(0, "Lang") for tree in trees]
    assert languages == ["sv"] * count + ["da"] * count + ["nl"] * count


def test_a_stage_depends_on_its_own_languages_only(tmp_path):
    config = Params.from_file(config_of("cmtb.config('en', 'src')", tmp_path)).as_dict(quiet=True)
    assert stage._inputs(config) == [SAMPLE.resolve() / "en"]


def test_a_missing_teacher_is_named(tmp_path):
    with pytest.raises(CmtbError, match="absent is missing"):
        Teacher(str(tmp_path / "absent")).parse([("a",)], "en")


def test_the_best_recipe_survives_a_kill_and_teaches_a_student(encoder, cache, tmp_path):
    copy = shutil.copytree(encoder, tmp_path / "encoder")
    best = f"cmtb.best('sv', steps=5, source_steps=60, sentences=40, encoder={str(copy)!r})"
    train = ["allennlp", "train", "--include-package", "cmtb_plugin", "--force", "-s"]
    command = [*train, tmp_path / "best", config_of(best, tmp_path)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, start_new_session=True) as first:
        while first.poll() is None and not list(cache.glob("models/*/run/best.th")):
            time.sleep(0.02)
        os.killpg(first.pid, signal.SIGKILL)
    assert not list(cache.glob("models/*.tar.gz"))

    finished = run(*command)
    assert finished.returncode == 0, finished.stderr[-3000:]
    assert "Recovering from prior training" in finished.stdout + finished.stderr
    (teacher,) = cache.glob("models/*.tar.gz")

    shutil.rmtree(copy)
    english = read_trees(TREEBANK)
    before, after = (
        score_trees(english, load_parser(model).parse_sentences(english)).uas
        for model in (teacher, tmp_path / "best")
    )
    # Five steps cannot give this, so the teacher's weights were taken over.
    assert after > before - 5 > 60

    student = f"cmtb.student('sv', {str(tmp_path / 'best')!r}, steps=5, sentences=40)"
    finished = run(*train, tmp_path / "student", config_of(student, tmp_path))
    assert finished.returncode == 0, finished.stderr[-3000:]
    assert load_parser(tmp_path / "student").parse("Katten sover.")[0].heads.count(0) == 1
