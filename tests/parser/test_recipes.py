"""`cmtb.base` and `cmtb.auto`, with a tiny encoder."""

import json
import logging
import shutil

import pytest
import torch
from allennlp.commands.train import train_model
from allennlp.common import Params

from cmtb_plugin import load_parser
from cmtb_plugin.corpus.conll import read_partial_trees
from cmtb_plugin.parser.stage import stage_path
from tests.parser.command import config_of
from tests.support import DEV, SAMPLE, TREEBANK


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
        call = f"cmtb.base(steps=5, layers=1, encoder={str(encoder)!r})"
        call += " + {trainer+: {num_epochs: 1}}"
        train_model(Params(config(call)), folder / "run")

    return str(once("base", train) / "run" / "model.tar.gz")


def test_auto_learns_from_the_folder_and_reports_it(base, data, config, cmtb, tmp_path, caplog):
    for part in ("en", "sv"):
        shutil.copytree(SAMPLE / part, data / part)
    caplog.set_level(logging.INFO, "cmtb_plugin")
    call = f"cmtb.auto('sv', {str(data)!r}, base={base!r}, epochs=1, reader={{words: 500}})"
    train_model(Params(config(call)), run := tmp_path / "run")
    log = (run / "out.log").read_text()
    assert "parallel text with English; translations of English trees" in log
    assert "UD_Swedish-X is a treebank of Swedish itself, and is left out" in log
    trees = read_partial_trees(run / "training-set.conllu")
    assert sum(map(len, trees)) >= 500 and trees[0].misc_value(0, "Weight")
    assert len(load_parser(run).parse("Katten sover. Vi läser.")) == 2
    facts = json.loads(cmtb("info", run, "--json").out)
    assert facts["sources"][0]["name"] == "en/train" and 0 <= facts["estimated_las"] <= 100
    assert "250 pairs with English" in cmtb("info", run).out


def test_with_nothing_for_the_language_auto_is_the_base(base, data, config, tmp_path):
    call = f"cmtb.auto('xx', {str(data)!r}, base={base!r}, epochs=1)"
    own = dict(train_model(Params(config(call)), tmp_path / "run").named_parameters())
    for name, weight in load_parser(base).model.named_parameters():
        assert torch.equal(weight, own[name]), name


def test_languages_share_a_base_unless_one_has_a_treebank(data, config):
    def base_of(arguments):
        own = config(f"cmtb.auto({arguments}, data={str(data)!r})")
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


def test_a_stage_that_names_no_data_takes_its_parent_s(config):
    teacher = "cmtb.best('sv')"
    stage = config(f"cmtb.config('sv', 'partproj', data='mine', reader={{teacher: {teacher}}})")
    for steps in (300, 1200):
        stage = stage["dataset_reader"]["teacher"]
        assert stage["train_data_path"] == "mine"
        assert stage["data_loader"]["batches_per_epoch"] * stage["trainer"]["num_epochs"] == steps


@pytest.mark.parametrize("call", ["best(['sv', 'de'], ['sv', 'en'])", "config('en', 'mix')"])
def test_a_target_is_never_a_source(call, config):
    with pytest.raises(RuntimeError, match="also a source"):
        config(f"cmtb.{call}")


def test_without_cuda_every_stage_stays_on_the_cpu(config):
    own = config("cmtb.student('wo', cmtb.auto('wo'))")
    teacher = own["dataset_reader"]["teacher"]
    assert own["dataset_reader"]["all_text"]
    assert {c["dataset_reader"]["device"] for c in (own, teacher)} == {"cpu"}
    stages = own, teacher, teacher["dataset_reader"]["base"]
    assert {stage["trainer"]["cuda_device"] for stage in stages} == {-1}
