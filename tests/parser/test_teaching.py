import os
import re
import shutil
import signal
from dataclasses import replace

import pytest
from allennlp.common import Params
from allennlp.data import DatasetReader

from cmtb_plugin import load_parser, read_trees, score_trees
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.mixing.projection import density
from cmtb_plugin.parser import stage
from cmtb_plugin.parser.fields import sentence_in
from cmtb_plugin.parser.teacher import Teacher
from cmtb_plugin.segmentation.segmenter import Segmenter
from tests.parser.command import allennlp, config_of, forked_module, started
from tests.support import FORMATS, SAMPLE, TREEBANK

MODEL = FORMATS / "model-1.tar.gz"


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


def test_parsed_pairs_are_mixed_beside_the_translated_treebank(trained, tmp_path):
    def config(call):
        return Params.from_file(config_of(call, tmp_path)).as_dict(quiet=True)

    def words(keys):
        return [sentence_in(x).words for x in DatasetReader.from_params(Params(keys)).read(SAMPLE)]

    call = "cmtb.config('sv', 'src_mix', reader={aligner: 'hmm'}, parsed_pairs=%d)"
    keys = config(call % 30)["dataset_reader"]
    assert keys["readers"][1]["teacher"] == config("cmtb.config('en', 'src')")
    keys["readers"][1]["teacher"] = str(trained)
    pairs = read(type="code_mixed", teacher=str(trained), sentences=30, aligner="hmm")
    assert words(keys) == words(config(call % 0)["dataset_reader"]) + [x.words for x in pairs]


def test_taught_trees_are_the_teacher_s_own(trained, parser):
    taught = read(type="taught", teacher=str(trained), sentences=30)
    own = parser.parse_sentences(Sentence.from_words(tree.words) for tree in taught)
    assert len(taught) == 30
    assert [(x.heads, x.labels, x.tags) for x in taught] == [
        (x.heads, x.labels, x.tags) for x in own
    ]


def test_a_student_gets_all_text_as_the_teacher_splits_it(exact_model, monkeypatch, write, cache):
    segmenter = Segmenter("sv", exceptions={"jättehus": ["jätte", "hus"]})
    exact_model.card = replace(exact_model.card, segmenter=segmenter.to_json())
    monkeypatch.setattr(Teacher, "model", exact_model)
    data = write("data/sv/text.txt", "Vi ser ett jättehus. Det är rött.\n").parent.parent
    keys = {"type": "taught", "language": "sv", "teacher": str(MODEL)}
    built = DatasetReader.from_params(Params(keys)).training_set(data)
    assert {sentence.words for sentence in built.sentences()} == {
        ("Vi", "ser", "ett", "jätte", "hus", "."),
        ("Det", "är", "rött", "."),
    }
    assert built.attachments.card["segmenter"] == segmenter.to_json() and built.attachments.lexicon


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("['sv', 'de']", "several languages need size='encoder'"),
        (
            "'sv', size='encoder', source_language=['en', 'sv']",
            "a target language is also a source",
        ),
        ("'sv', 'src', parsed_pairs=10", "src translates nothing"),
        ("'sv', reader={ratio: 0}, parsed_pairs=10", "mix translates nothing at ratio 0"),
        ("'sv', reader={teacher: 'run'}, parsed_pairs=10", "both parsed_pairs and a teacher"),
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


def test_an_earlier_stage_survives_a_kill_and_its_model_teaches_a_student(encoder, cache, tmp_path):
    copy = shutil.copytree(encoder, tmp_path / "encoder")
    first = f"cmtb.config('en', 'src', 'encoder', steps=60, encoder={str(copy)!r})"
    second = f"{first} {{ steps: 5 }}".replace("steps=60", f"start={first}")
    train = ["train", "--force", "-s"]
    command = [*train, tmp_path / "second", config_of(second, tmp_path)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(stage, "run_module", forked_module)
        with started(*command) as first:
            first.wait_for(lambda: any(cache.glob("models/*/run/model_state_*.th")))
            os.killpg(first.pid, signal.SIGKILL)
    assert not list(cache.glob("models/*.tar.gz"))

    finished = allennlp(*command)
    assert finished.returncode == 0, finished.stderr[-3000:]
    assert "Resuming an earlier stage" in finished.stderr
    assert int(re.search(r"(\d+)/60 \[", finished.stderr)[1]) > 0
    (teacher,) = cache.glob("models/*.tar.gz")

    shutil.rmtree(copy)
    english = read_trees(TREEBANK)
    before, after = (
        score_trees(english, load_parser(model).parse_sentences(english)).uas
        for model in (teacher, tmp_path / "second")
    )
    # Five steps cannot give this, so the teacher's weights were taken over.
    assert after > before - 5 > 60

    student = f"cmtb.student('sv', {str(tmp_path / 'second')!r}, steps=5, sentences=40)"
    finished = allennlp(*train, tmp_path / "student", config_of(student, tmp_path))
    assert finished.returncode == 0, finished.stderr[-3000:]
    assert load_parser(tmp_path / "student").parse("Katten sover.")[0].heads.count(0) == 1
