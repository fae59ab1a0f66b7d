"""`corrected=` in a recipe."""

import json
import tarfile

import pytest
import torch
from allennlp.common import Params
from allennlp.data import DatasetReader

from cmtb_plugin import load_parser, read_trees
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.parser.stage import inputs_of
from cmtb_plugin.tuning.schedule import Schedule
from tests.parser.command import allennlp, config_of
from tests.support import CLEAN, FORMATS, TREEBANK

MINE = CLEAN.replace("\tdet\t", "\tdet:art\t").replace("heron\theron", "heron\tHERON")


def corrected(trees, language="en"):
    reader = {"type": "treebank", "language": language, "lexicon": None}
    return {"type": "corrected", "reader": reader, "trees": trees, "language": language}


def reader_of(trees):
    return DatasetReader.from_params(Params(corrected(trees)))


def test_the_recipe_s_own_trees_pass_unchanged(write):
    mine = write("mine.conllu", MINE)
    reader = reader_of([str(mine)])
    assert [x.sentence for x in reader.training_set(TREEBANK).examples] == read_trees(TREEBANK)
    assert inputs_of(reader, TREEBANK) == [TREEBANK, mine]


def test_bad_trees_are_named_before_the_other_reader_starts(write):
    mine = write("mine.conllu", MINE.replace("\t2\tdet", "\t9\tdet"))
    with pytest.raises(CmtbError, match=r"mine\.conllu, line 2: HEAD is 9"):
        list(reader_of(str(mine)).read("missing.conllu"))
    with pytest.raises(CmtbError, match="not a CoNLL-U file or a list"):
        reader_of([])


def test_a_recipe_s_model_is_the_one_that_cmtb_tune_makes(cmtb, write, tmp_path, monkeypatch):
    monkeypatch.setattr(Schedule, "steps", lambda self, words: 4)
    teacher, mine = FORMATS / "model-1.tar.gz", write("mine.conllu", MINE)
    with tarfile.open(teacher) as archive:
        config = json.load(archive.extractfile("config.json"))
    config["dataset_reader"] = corrected(str(mine), "sv")
    config["train_data_path"] = str(write("other.conllu", CLEAN))
    config["vocabulary"] = {"type": "of_teacher", "teacher": str(teacher)}
    initializer = {"type": "from_teacher", "teacher": str(teacher)}
    config["model"]["initializer"] = {"regexes": [[".*", initializer]]}
    config["data_loader"]["batches_per_epoch"], config["trainer"]["num_epochs"] = 1, 1
    config["trainer"]["optimizer"]["lr"] = 0
    finished = allennlp("train", config_of(json.dumps(config), tmp_path), "-s", tmp_path / "run")
    assert finished.returncode == 0, finished.stderr[-3000:]
    cmtb("tune", teacher, mine, "-o", tmp_path / "tuned.tar.gz")
    trained, tuned = (load_parser(tmp_path / name).model for name in ("run", "tuned.tar.gz"))
    assert trained.card.report["tuning"] == tuned.card.report["tuning"]
    assert (trained.card.lemmas, trained.inventory) == (tuned.card.lemmas, tuned.inventory)
    assert "det:art" in trained.inventory.labels
    assert all(map(torch.allclose, trained.parameters(), tuned.parameters()))
