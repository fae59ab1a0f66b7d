"""Recipes that go on from a teacher, and that take the user's trees."""

import json
import tarfile
from collections import Counter

import pytest
from allennlp.common import Params
from allennlp.data import DatasetReader

from cmtb_plugin import load_parser, read_trees
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.parser.stage import inputs_of
from tests.parser.command import allennlp, config_of
from tests.support import CLEAN, FORMATS, TREEBANK

MINE = CLEAN.replace("\tdet\t", "\tdet:art\t").replace("heron\theron", "heron\tHERON")


def corrected(trees, **keys):
    reader = {"type": "treebank", "language": "en", "lexicon": None, **keys}
    keys = {"type": "corrected", "reader": reader, "trees": trees, "language": "en"}
    return DatasetReader.from_params(Params(keys))


def test_the_user_s_trees_are_weighted_up_and_their_labels_win(write):
    mine = write("mine.conllu", MINE)
    reader = corrected([str(mine)], lexicon={"dimensions": 4, "clusters": 4})
    fields = [instance["sentences"] for instance in reader.read(TREEBANK)]
    counts = Counter(field.sentence.place.file for field in fields)
    assert (counts[str(TREEBANK)], counts[str(mine)]) == (len(read_trees(TREEBANK)), 3 * 40)
    assert any(":" in label for tree in read_trees(TREEBANK) for label in tree.labels)
    assert {x for field in fields for x in field.sentence.labels if ":" in x} == {"det:art"}
    (extras,) = {field.extras for field in fields}
    assert extras.lexicon and extras.card["segmenter"]["trees"]
    assert inputs_of(reader, TREEBANK) == [TREEBANK, mine]


def test_bad_trees_are_named_before_the_other_reader_starts(write):
    mine = write("mine.conllu", MINE.replace("\t2\tdet", "\t9\tdet"))
    with pytest.raises(CmtbError, match=r"mine\.conllu, line 2: HEAD is 9"):
        list(corrected(str(mine)).read("missing.conllu"))
    with pytest.raises(CmtbError, match="not a CoNLL-U file or a list"):
        corrected([])


def test_a_recipe_goes_on_from_a_teacher_with_the_user_s_trees(write, tmp_path):
    teacher = FORMATS / "model-1.tar.gz"
    with tarfile.open(teacher) as archive:
        config = json.load(archive.extractfile("config.json"))
    mine = str(write("mine.conllu", MINE))
    # The inner reader has none of the teacher's subtypes.
    reader = {"type": "treebank", "language": "sv", "lexicon": None}
    config["dataset_reader"] = {
        "type": "corrected",
        "reader": reader,
        "trees": mine,
        "language": "sv",
    }
    config["train_data_path"] = str(write("other.conllu", CLEAN))
    config["vocabulary"] = {"type": "of_teacher", "teacher": str(teacher)}
    initializer = {"type": "from_teacher", "teacher": str(teacher)}
    config["model"]["initializer"] = {"regexes": [[".*", initializer]]}
    config["data_loader"]["batches_per_epoch"], config["trainer"]["num_epochs"] = 1, 1
    config["trainer"]["optimizer"]["lr"] = 1e-9
    finished = allennlp("train", config_of(json.dumps(config), tmp_path), "-s", tmp_path / "run")
    assert finished.returncode == 0, finished.stderr[-3000:]
    old, new = load_parser(teacher), load_parser(tmp_path / "run")
    labels = old.model.inventory.labels
    assert new.model.inventory.labels[: len(labels)] == labels
    assert new.model.card.unused_labels == sorted(x for x in labels if ":" in x) != []
    assert new.model.card.report["tuning"].startswith("Trained with 3 trees of 10 words")
    text = "Katten sover i köket. Vi läser en bok."
    assert [tree.heads for tree in new.parse(text)] == [tree.heads for tree in old.parse(text)]
    assert new.parse_words(["heron"], ["NOUN"]).lemmas == ("HERON",)
