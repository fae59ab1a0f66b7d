import json
import sys
from dataclasses import replace

import pytest
from allennlp.commands import main
from allennlp.common import Params
from allennlp.data import DatasetReader

from cmtb_plugin import read_trees, score_trees
from cmtb_plugin.corpus.authorship import without_record
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.parser.predictor import JsonPredictor
from cmtb_plugin.segmentation.segmenter import Segmenter
from tests.support import CLEAN, DEV


@pytest.fixture
def allennlp(trained, tmp_path, monkeypatch):
    def allennlp(command, path, *flags):
        output = tmp_path / "output"
        arguments = [command, trained / "model.tar.gz", path, "--output-file", output, *flags]
        monkeypatch.setattr(sys, "argv", ["allennlp", *map(str, arguments)])
        main()
        return output

    return allennlp


@pytest.mark.parametrize("batch_size", [1, 8])
def test_json_lines(allennlp, write, batch_size):
    lines = [
        '\ufeff{"sentence": "Vi läser."}',
        '{"words": ["Vi", "läser", "."]}',
        "",
        '{"words": ["Vi", "läser", "."], "tags": ["NOUN", "VERB", "PUNCT"]}',
    ]
    output = allennlp("predict", write("in", "\r\n".join(lines)), "--batch-size", batch_size)
    raw, words, tagged = map(json.loads, output.read_text().splitlines())
    assert raw == words == {
        "words": ["Vi", "läser", "."],
        "pos": ["PRON", "VERB", "PUNCT"],
        "predicted_heads": [2, 0, 2],
        "predicted_dependencies": ["nsubj", "root", "punct"],
    }  # fmt: skip
    assert tagged["pos"][0] == "NOUN"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("Vi läser.", "is not JSON"),
        ('{"text": "Vi läser."}', "no sentence in it"),
        ('{"words": ["Vi"], "tags": []}', "1 words but 0 tags"),
        ('{"words": [1]}', "1 is no word"),
    ],
)
def test_a_bad_line_is_named(allennlp, write, line, message):
    with pytest.raises(CmtbError, match=f"line 2.*{message}"):
        allennlp("predict", write("in", f'{{"sentence": "Hej"}}\n{line}\n'))


def test_conllu_and_text_through_the_reader(allennlp, write, parser):
    flags = "--use-dataset-reader", "--predictor", "cmtb_conllu", "--batch-size", 64

    def predicted(path):
        output = allennlp("predict", path, *flags)
        trees = list(map(without_record, read_trees(output)))
        output.unlink()  # It may hold the input's own tags, and would not be replaced.
        return trees

    assert predicted(DEV) == parser.parse_sentences(read_trees(DEV))
    text = "Vi läser. Hon sover."
    assert predicted(write("in.txt", text)) == parser.parse(text)


def test_input_is_never_mixed(parser):
    training = DatasetReader.from_params(Params({"type": "code_mixed", "language": "sv"}))
    predictor = JsonPredictor(parser.model, training, probabilities=True)
    output = predictor.predict_instance(next(predictor._dataset_reader.read(DEV)))
    assert tuple(output["words"]) == read_trees(DEV)[0].words
    assert all(0 < probability <= 1 for probability in output["arc_probabilities"])


def test_evaluate_agrees_with_score(allennlp, parser, write):
    metrics, gold = json.loads(allennlp("evaluate", DEV).read_text()), read_trees(DEV)
    expected = score_trees(gold, parser.parse_sentences(gold))
    assert 100 * metrics["LAS"] == pytest.approx(expected.las, abs=0.5)
    with pytest.raises(CmtbError, match="line 2: HEAD is _"):
        allennlp("evaluate", write("bad.conllu", CLEAN.replace("2\tdet", "_\t_")))


def test_raw_text_is_split_by_the_model_s_segmenter(exact_model, write):
    segmenter = Segmenter("sv", exceptions={"jättehus": ["jätte", "hus"]})
    exact_model.card = replace(exact_model.card, segmenter=segmenter.to_json())
    for keys in ({}, {"language": "sv"}):
        reader = DatasetReader.from_params(Params({"type": "conllu_or_text", **keys}))
        predictor = JsonPredictor(exact_model, reader)
        (instance,) = reader.read(write("in.txt", "Ett jättehus"))
        assert predictor.predict_instance(instance)["words"] == ["Ett", "jätte", "hus"]
        assert predictor.predict_json({"sentence": "jättehus"})["words"] == ["jätte", "hus"]
