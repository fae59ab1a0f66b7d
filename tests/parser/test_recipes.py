"""`cmtb.base`, `cmtb.auto` and `cmtb.student`, with a tiny encoder."""

import json
import logging
import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
from allennlp.commands.train import train_model
from allennlp.common import Params
from allennlp.data import DatasetReader

from cmtb_plugin import load_parser, read_trees, score_trees, write_conllu
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.corpus.starter import BASE
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.network.precision import Precision
from cmtb_plugin.parser.packed_base import pack_base
from cmtb_plugin.parser.stage import stage_path
from cmtb_plugin.parsing.batch import Batch
from cmtb_plugin.voting.training_set import read_examples
from tests.parser.command import config_of
from tests.support import DEV, SAMPLE, TREEBANK

TINY = """ + {
    model+: {
        text_field_embedder+: {output_dim: 48},
        tagger+: {encoder+: {input_size: 48, hidden_size: 16}},
        encoder+: {input_size: 98, hidden_size: 32, num_layers: 1},
        arc_feedforward+: {input_dim: 64},
        tag_feedforward+: {input_dim: 64},
    },
    trainer+: {num_epochs: 1, optimizer+: {lr: 0.02}},
}"""


@pytest.fixture
def config(tmp_path):
    return lambda call: Params.from_file(config_of(call, tmp_path)).as_dict(quiet=True)


@pytest.fixture
def data(tmp_path, write):
    write("data/ud/UD_English-X/en_x-ud-train.conllu", TREEBANK.read_bytes())
    write("data/ud/UD_Swedish-X/sv_x-ud-train.conllu", DEV.read_bytes())
    return tmp_path / "data"


@pytest.fixture
def base(once, encoder, config):
    def train(folder):
        call = f"cmtb.base(steps=400, layers=1, encoder={str(encoder)!r})"
        train_model(Params(config(call + TINY)), folder / "run")

    return str(once("base", train) / "run" / "model.tar.gz")


def las_of(model):
    gold, parser = read_trees(DEV), load_parser(model, "sv")
    return score_trees(gold, parser.parse_sentences(Sentence.from_words(t.words) for t in gold)).las


def test_auto_learns_from_the_folder_and_reports_it(base, data, config, cmtb, tmp_path, caplog):
    for part in ("en", "sv"):
        shutil.copytree(SAMPLE / part, data / part)
    caplog.set_level(logging.INFO, "cmtb_plugin")
    call = f"cmtb.auto('sv', {str(data)!r}, base={base!r}%s)" + TINY
    train_model(Params(config(call % "")), run := tmp_path / "run")
    log = (run / "out.log").read_text()
    assert "parallel text with English" in log and "Quick models have voted" in log
    assert "UD_Swedish-X is a treebank of Swedish itself, and is left out" in log
    assert las_of(run) > las_of(base) + 25
    facts = json.loads(cmtb("info", run, "--json").out)
    assert facts["sources"][0]["name"] == "en/train" and facts["estimated_las"] is not None
    assert "250 pairs with English" in cmtb("info", run).out

    # The user relabels the trees, and trains from those.
    examples = read_examples(run / "training-set.conllu")
    edited = [
        replace(own, labels=tuple(label.replace("nsubj", "nsubj:x") for label in own.labels))
        for own in (example.as_sentence() for example in examples)
    ]
    write_conllu(edited, path := tmp_path / "edited.conllu")
    train_model(Params(config(call % f", trees={str(path)!r}")), again := tmp_path / "again")
    assert load_parser(again).parse("Katten sover.")[0].labels[0] == "nsubj:x"
    assert load_parser(again).model.card.segmenter == load_parser(run).model.card.segmenter


def test_the_base_reads_glosses_in_place_of_words(base):
    parser = load_parser(base)
    words = Sentence.from_words(["muus", "mi", "nelaw"])
    verbs = [
        parser.parse_sentences([words.with_misc("Gloss", line.split())])[0].heads.index(0)
        for line in ("cat DEM sleep-PST-3SG", "sleep-PST-3SG cat DEM")
    ]
    assert verbs == [2, 0]


def test_with_nothing_for_the_language_auto_is_the_base(base, data, config, tmp_path):
    call = f"cmtb.auto('xx', {str(data)!r}, base={base!r})" + TINY
    own = dict(train_model(Params(config(call)), tmp_path / "run").named_parameters())
    for name, weight in load_parser(base).model.named_parameters():
        assert torch.equal(weight, own[name]), name


def test_the_finished_model_is_averaged_with_its_base(base, data, config, tmp_path):
    for part in ("en", "sv"):
        shutil.copytree(SAMPLE / part, data / part)

    def moved(kept, more=""):
        reader = f"{{kept: {kept}, words: 600, quick_models: [], code_mixing: false}}"
        call = f"cmtb.auto('sv', {str(data)!r}, base={base!r}, reader={reader}, {more})"
        keys = config(call + TINY)
        keys["data_loader"]["batches_per_epoch"] = 5
        built = DatasetReader.from_params(Params(keys).duplicate()["dataset_reader"])
        train_model(Params(keys), run := tmp_path / f"run{kept}{more[:5]}")
        own, start = (load_parser(x).model.tag_bilinear.weight for x in (run, base))
        return own[: len(start)] - start, built.training_set(data).attachments.kept

    (whole, _), (part, kept) = moved(0), moved(1)
    assert kept > 0.01 and whole.abs().max() > 0.01
    torch.testing.assert_close(part, (1 - kept) * whole)

    edited = tmp_path / "run1" / "training-set.conllu"
    assert moved(1, f"trees={str(edited)!r}")[1] == 0


@pytest.mark.parametrize(
    ("arguments", "is_shipped"),
    [("", True), ("treebanks='ud'", False), ("encoder='x'", False), ("own_treebank=true", False)],
)
def test_the_shipped_base_is_the_default(arguments, is_shipped, config):
    base = config(f"cmtb.auto('wo', {arguments})")["dataset_reader"]["base"]
    assert base == str(BASE) if is_shipped else base["dataset_reader"]["type"] == "sources"


@pytest.fixture
def packed(data, config, encoder, write, tmp_path):
    """A base's run and its packed file. Only its English source may be shared."""
    write("data/ud/UD_English-X/README.md", "License: CC BY 4.0\nContributors: The sample\n")
    write("data/ud/UD_Swedish-X/README.md", "License: GNU GPL 3.0\n")

    def pack(shareable):
        keys = f"data={str(data)!r}, steps=5, layers=1, encoder={str(encoder)!r}"
        run, path = tmp_path / "base", tmp_path / "own.base"
        train_model(Params(config(f"cmtb.base({keys}, shareable={shareable})" + TINY)), run)
        return run, path, pack_base(run, path)

    return pack


def test_a_packed_base_scores_as_its_run_and_credits_its_sources(packed, data, config, tmp_path):
    run, path, notice = packed("true")
    assert "UD_English-X, CC BY 4.0" in notice and "The sample" in notice
    assert "Swedish" not in notice
    models = [load_parser(own).model for own in (run, path)]
    batch = Batch([Sentence.from_words(tree.words) for tree in read_trees(DEV)[:5]], "sv")
    for model in models:
        model._precision = Precision("float32")
    np.testing.assert_allclose(*(model.score(batch).arcs for model in models), 1e-2, 1e-2)
    assert models[0].inventory == models[1].inventory and models[0].card == models[1].card

    call = f"cmtb.auto('en', {str(data)!r}, base={str(path)!r})" + TINY
    train_model(Params(config(call)), tmp_path / "run")
    assert "has learned from UD_English-X, in your" in (tmp_path / "run" / "out.log").read_text()


def test_a_packed_base_is_tuned_as_an_archive_is(packed, cmtb, tmp_path):
    path, tuned = packed("true")[1], tmp_path / "tuned.tar.gz"
    cmtb("tune", path, DEV, "--lang", "sv", "--no-hold-out", "-o", tuned)
    assert las_of(tuned) > las_of(path) + 10


def test_a_base_whose_sources_forbid_sharing_is_not_packed(packed):
    with pytest.raises(CmtbError, match="licences of UD_Swedish-X do not allow"):
        packed("false")


def test_a_base_in_the_cache_gives_the_licences_of_today(
    data, config, encoder, write, forked_stages
):
    base = f"cmtb.base(data={str(data)!r}, leave_out='sv', steps=1, encoder={str(encoder)!r})"
    keys = config(f"cmtb.auto('xx', {str(data)!r}, base={base + TINY})")["dataset_reader"]
    for licence in ("CC BY-SA 4.0", "CC BY-NC 4.0"):
        write("data/ud/UD_English-X/README.md", f"License: {licence}\n")
        reader = DatasetReader.from_params(Params(json.loads(json.dumps(keys))))
        (source,) = reader.training_set(data).attachments.card["report"]["sources"]
        assert source["licence"] == licence


@pytest.mark.parametrize("call", ["auto('wo')", "student('wo', 'run')"])
def test_the_sample_makes_no_parser_for_another_language(call, config):
    reader = DatasetReader.from_params(Params(config(f"cmtb.{call}")["dataset_reader"]))
    with pytest.raises(CmtbError, match="sample has English and Swedish only"):
        reader.training_set(SAMPLE)


def test_a_mistyped_setting_is_named_among_all_keys(config):
    keys = config("cmtb.auto('sv', reader={wrods: 5})")["dataset_reader"]
    with pytest.raises(CmtbError, match=r"(?s)'wrods'.* exceptions,.* words"):
        DatasetReader.from_params(Params(keys))


def test_languages_share_a_base_unless_one_has_a_treebank(data, config):
    def base_of(arguments):
        own = config(f"cmtb.auto({arguments}, data={str(data)!r}, treebanks={str(data / 'ud')!r})")
        return stage_path(own["dataset_reader"]["base"])

    assert base_of("'wo'") == base_of("'mt'") == base_of("'sv', own_treebank=true")
    assert base_of("'wo'") != base_of("'sv'")


def test_sources_are_ranked_with_reasons(data, cmtb):
    lines = cmtb("sources", "--lang", "da", "--data", data).out.splitlines()
    assert len(lines) == 2 and "also Germanic" in lines[0]
    assert (
        "UD_Swedish-X is in the language itself"
        in cmtb("sources", "--lang", "sv", "--data", data).out
    )


@pytest.mark.parametrize(
    "call",
    [
        "student('wo', cmtb.auto('wo', treebanks='ud'), 'mine')",
        "student('wo', cmtb.auto('wo', 'mine', 'ud'))",
    ],
)
def test_stages_share_the_data_that_one_of_them_names(call, config):
    student = config(f"cmtb.{call}")
    teacher = student["dataset_reader"]["teacher"]
    base = teacher["dataset_reader"]["base"]
    assert {stage["train_data_path"] for stage in (student, teacher, base)} == {"mine"}
    assert base["data_loader"]["batches_per_epoch"] * base["trainer"]["num_epochs"] > 1000


@pytest.mark.parametrize(
    "arguments", ["['sv', 'de'], 'mix', 'encoder', ['sv', 'en']", "'en', 'mix'"]
)
def test_a_target_is_never_a_source(arguments, config):
    with pytest.raises(RuntimeError, match="also a source"):
        config(f"cmtb.config({arguments})")


def test_without_cuda_every_stage_stays_on_the_cpu(config):
    own = config("cmtb.student('wo', cmtb.auto('wo', treebanks='ud', cuda=false), cuda=false)")
    teacher = own["dataset_reader"]["teacher"]
    assert {c["dataset_reader"]["device"] for c in (own, teacher)} == {"cpu"}
    stages = own, teacher, teacher["dataset_reader"]["base"]
    assert {stage["trainer"]["cuda_device"] for stage in stages} == {-1}
