import json
from dataclasses import replace
from pathlib import Path

import pytest
from allennlp.commands.train import train_model
from allennlp.common import Params

from cmtb_plugin import load_parser, read_trees, score_trees
from cmtb_plugin.corpus.conll import format_conllu
from cmtb_plugin.parser.runs import CONFIG, unpacked
from cmtb_plugin.parsing.parser import Parser
from tests.support import DEV, FORMATS

MODEL = FORMATS / "model-2.tar.gz"
RENAMED = {"det": "clf", "nsubj": "nsubj:own", "DET": "OWN"}
"""To a universal label, a subtype and a tag that the sample lacks."""


def renamed(tree):
    columns = {name: getattr(tree, name) for name in ("labels", "tags")}
    return replace(tree, **{k: tuple(RENAMED.get(x, x) for x in v) for k, v in columns.items()})


@pytest.fixture
def go_on(write, tmp_path):
    """Trains the stored example further, on the given trees."""

    def go_on(trees, steps, rate):
        with unpacked(MODEL) as folder:
            config = json.loads(Path(folder, CONFIG).read_bytes())
        start = {"teacher": str(MODEL)}
        config["train_data_path"] = str(write("own.conllu", "".join(map(format_conllu, trees))))
        config["dataset_reader"] = {"type": "treebank", "language": "sv", "lexicon": None}
        config["vocabulary"] = {"type": "of_teacher", **start}
        config["model"]["initializer"] = {"regexes": [[".*", {"type": "from_teacher", **start}]]}
        config["data_loader"] = {"batch_size": 20, "batches_per_epoch": steps}
        config["trainer"] = {"num_epochs": 1, "optimizer": {"type": "adam", "lr": rate}}
        config["trainer"]["run_confidence_checks"] = False
        return train_model(Params(config), tmp_path / "run")

    return go_on


def test_new_labels_and_tags_are_learned(go_on, tmp_path):
    gold = list(map(renamed, read_trees(DEV)))
    go_on(gold, steps=60, rate=0.02)
    trees = load_parser(tmp_path / "run").parse_sentences(tree.without_tags() for tree in gold)
    written = {name for tree in trees for name in (*tree.labels, *tree.tags)}
    assert set(RENAMED.values()) <= written and score_trees(gold, trees).las > 80


def test_a_grown_model_starts_with_its_teacher_s_heads(go_on):
    gold, parser = read_trees(DEV), load_parser(MODEL)
    grown = Parser(go_on(map(renamed, gold), steps=1, rate=0).eval())
    labels = parser.model.inventory.labels
    assert grown.model.inventory.labels[: len(labels)] == labels != grown.model.inventory.labels
    assert [tree.heads for tree in grown.parse_sentences(gold)] == [
        tree.heads for tree in parser.parse_sentences(gold)
    ]
