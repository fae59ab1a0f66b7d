"""What users wrote and stored with earlier releases goes on working."""

import json
import shutil

import pytest
from allennlp.commands.train import train_model
from allennlp.common import Params

import cmtb_plugin
from cmtb_plugin.alignment.registry import load_aligner
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.network.precision import Precision
from cmtb_plugin.paper.results import read_stored
from cmtb_plugin.parsing.batch import Batch
from cmtb_plugin.parsing.decoder import decode_batch
from cmtb_plugin.parsing.labels import Labels
from cmtb_plugin.segmentation.segmenter import Segmenter
from tests.parser.command import allennlp
from tests.support import FORMATS, ROOT

CONFIGS = sorted((ROOT / "fixtures" / "releases").glob("*/*.jsonnet"))
"""Those of each release whose languages the sample has."""


def brief(value):
    """A config whose every stage has few steps and sentences."""
    if isinstance(value, list):
        return list(map(brief, value))
    if not isinstance(value, dict):
        return value
    fewer = {"batches_per_epoch": 2, "num_epochs": 1, "sentences": 40}
    return {key: fewer.get(key) or brief(item) for key, item in value.items()}


@pytest.mark.parametrize("path", CONFIGS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_copy_of_a_release_s_configs_trains(path, encoder, forked_stages, tmp_path, monkeypatch):
    shutil.copytree(encoder, tmp_path / "FacebookAI" / "xlm-roberta-base")
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("CMTB_DATA")
    config = Params.from_file(path).as_dict(quiet=True)
    # Only by CMTB_SAMPLE does the library know to take 250 steps.
    assert config["data_loader"]["batches_per_epoch"] == 50
    train_model(Params(json.loads(json.dumps(brief(config)))), "run")
    assert cmtb_plugin.load_parser("run").parse("Katten sover.")[0].heads.count(0) == 1


LOADERS = {
    "aligner-*.npz": load_aligner,
    "model-*.tar.gz": cmtb_plugin.load_parser,
    "parser-*.cmtb": cmtb_plugin.load_parser,
    "result-*.json": lambda path: read_stored(path.parent),
    "segmenter-*.json": lambda path: Segmenter.from_json(json.loads(path.read_bytes())),
}


@pytest.mark.parametrize("pattern", LOADERS)
def test_every_stored_example_loads(pattern, write):
    paths = sorted(FORMATS.glob(pattern))
    assert paths
    for path in paths:
        assert LOADERS[pattern](write(f"{path.stem}/{path.name}", path.read_bytes()))


PARSES = json.loads((ROOT / "fixtures" / "releases" / "parses.json").read_bytes())
"""By the release of commit f79ba0f, in 32 bits."""


@pytest.mark.parametrize("name", PARSES)
def test_every_stored_model_scores_as_it_did(name):
    """Its best tree is the same, before the rules of UD are imposed on it."""
    model = cmtb_plugin.load_parser(FORMATS / name).model
    model._precision = Precision("float32")
    for expected in PARSES[name]:
        batch = Batch([Sentence.from_words(expected["words"])], model.language)
        scores, labels = model.score(batch), Labels(model)
        heads = decode_batch(scores.arcs, batch.lengths)[0]
        assert heads.tolist() == expected["heads"]
        assert [model.inventory.tags[n] for n in scores.tags.argmax(1)] == expected["tags"]
        found = labels.scores(scores, heads).argmax(1)
        assert [labels.names[n] for n in found] == expected["labels"]


def test_allennlp_predicts_with_a_model_whose_reader_is_gone(write):
    lines = write("input.jsonl", '{"sentence": "Vi läser en bok."}\n')
    finished = allennlp("predict", FORMATS / "model-2-best.tar.gz", lines)
    assert finished.returncode == 0 and "predicted_heads" in finished.stdout, finished.stderr


def test_the_first_packed_base_still_loads_with_the_encoder_that_it_names(
    encoder, tmp_path, monkeypatch
):
    shutil.copytree(encoder, tmp_path / "encoder")
    monkeypatch.chdir(tmp_path)
    parser = cmtb_plugin.load_parser(FORMATS / "base-1.base", "en")
    assert parser.parse("We are in the garden.")[0].heads == (2, 0, 5, 5, 2, 2)


def test_the_first_model_format_still_loads():
    tree = cmtb_plugin.load_parser(FORMATS / "model-1.tar.gz").parse("Vi läser en bok.")[0]
    assert (tree.heads, tree.tags[:2]) == ((2, 0, 4, 2, 2), ("PRON", "VERB"))


def test_the_first_format_of_a_model_with_an_encoder_still_loads():
    parser = cmtb_plugin.load_parser(FORMATS / "model-1-encoder.tar.gz")
    assert parser.parse("We are in the garden.")[0].heads == (2, 0, 5, 5, 2, 2)


def test_the_second_model_format_still_loads_with_its_card():
    parser = cmtb_plugin.load_parser(FORMATS / "model-2.tar.gz")
    tree = parser.parse("Vi läser en bok.")[0]
    assert (tree.heads, tree.tags[:2]) == ((2, 0, 4, 2, 2), ("PRON", "VERB"))
    card = parser.model.card
    assert (card.unused_labels, card.arc_temperature) == (["nmod:poss"], 1.25)
    assert tree.lemmas[1] == "läsa" and parser.parse("ibörjan")[0].words == ("i", "början")


def test_the_third_model_format_still_reads_glosses_and_guesses_them():
    parser = cmtb_plugin.load_parser(FORMATS / "model-3.tar.gz")
    (plain,) = parser.parse("Tamuka mobo sili kesita.")
    assert plain.heads == (4, 3, 4, 0, 4) and plain.labels[:3] == ("nsubj", "amod", "obj")
    words = Sentence.from_words(["a", "b", "c", "d", "."])
    glosses = ["heron-ERG", "big", "fish", "see-PST", "."]
    (glossed,) = parser.parse_sentences([words.with_misc("Gloss", glosses)])
    assert glossed.heads[:4] == plain.heads[:4] and glossed.features[0] == "Case=Erg"
