"""The stored format, and files that are not what they should be."""

import io
import shutil
from dataclasses import replace

import numpy as np
import onnx
import pytest

from cmtb_plugin import CmtbError, load_parser
from cmtb_plugin.export.model_file import FORMAT_VERSION, KIND, ModelFile
from cmtb_plugin.parsing.batch import Batch
from cmtb_plugin.storage.bundle import load_bundle, save_bundle
from tests.support import FORMATS

SMALL, LARGE = FORMATS / "parser-1.cmtb", FORMATS / "parser-1-encoder.cmtb"


def test_the_first_format_still_loads():
    tree = load_parser(SMALL).parse("Vi läser en bok.")[0]
    assert (tree.heads, tree.tags[:2]) == ((2, 0, 4, 2, 2), ("PRON", "VERB"))
    tree = load_parser(LARGE).parse("The old dog sleeps in the kitchen.")[0]
    assert tree.heads == (3, 3, 4, 0, 7, 7, 4, 4)
    assert (tree.lemmas[3], tree.tags[3], tree.features[3]) == ("sleep", "VERB", "VerbForm=Fin")


def test_the_second_format_still_loads():
    tree = load_parser(FORMATS / "parser-2.cmtb").parse("Vi läser en bok.")[0]
    assert (tree.heads, tree.tags[:2]) == ((2, 0, 4, 2, 2), ("PRON", "VERB"))
    parser = load_parser(FORMATS / "parser-2-encoder.cmtb")
    (tree,) = parser.parse("The old dog sleeps in the kitchen.")
    assert tree.heads == (3, 3, 4, 0, 7, 7, 4, 4)
    # Labels alone leave the encoder's words as they are.
    batches = (Batch([tree.with_misc("Gloss", [gloss] * 8)], "en") for gloss in ("dog", "dog-ERG"))
    assert not np.allclose(*(parser.model.score(batch).tags for batch in batches), atol=0.01)


def test_a_lexicon_is_stored_in_8_bits_a_number(tmp_path):
    stored = ModelFile.load(SMALL)
    stored.save(tmp_path / "new.cmtb")
    old, new = (x.lexicon.tables["sv"] for x in (stored, ModelFile.load(tmp_path / "new.cmtb")))
    assert new.words == old.words and (new.clusters == old.clusters).all()
    for rounded, exact in ((new.vectors, old.vectors), (new.spelling, old.spelling)):
        assert (np.abs(rounded - exact) <= np.abs(exact).max(axis=1, keepdims=True) / 220).all()
    assert (tmp_path / "new.cmtb").stat().st_size < SMALL.stat().st_size


@pytest.mark.parametrize("path", sorted(FORMATS.glob("*.cmtb")), ids=lambda path: path.name)
def test_each_example_is_described(path, cmtb):
    outcome = cmtb("info", path)
    assert outcome.status == 0 and outcome.out.startswith("Language")


def test_the_file_is_known_whatever_its_name(tmp_path):
    assert load_parser(shutil.copy(SMALL, tmp_path / "download")).language == "sv"


@pytest.mark.parametrize("share", [0, 0.001, 0.5, 0.999])
def test_a_file_that_is_cut_short_is_called_damaged(share, write, cmtb):
    content = LARGE.read_bytes()
    path = write("cut.cmtb", content[: int(share * len(content))])
    outcome = cmtb("parse", path, write("text", "Hello."))
    assert (outcome.status, outcome.out) == (1, "")
    assert outcome.err.startswith(f"error: {path} is damaged")


def test_a_changed_byte_is_refused_or_changes_nothing(write):
    content, text = LARGE.read_bytes(), "The hunden sleeps."
    expected = load_parser(LARGE, probabilities=True).parse(text)
    refused = 0
    for place in np.linspace(0, len(content) - 1, 80).astype(int):
        changed = bytearray(content)
        changed[place] ^= 0x10
        try:
            parser = load_parser(write("changed.cmtb", changed), probabilities=True)
        except CmtbError as error:
            assert "changed.cmtb is damaged" in str(error)
            refused += 1
        else:
            assert parser.parse(text) == expected
    assert refused > 70


def test_a_missing_file_another_kind_and_a_later_format_are_named(tmp_path):
    with pytest.raises(CmtbError, match=r"cannot read .*gone\.cmtb: No such file"):
        load_parser(tmp_path / "gone.cmtb")
    with pytest.raises(CmtbError, match="is a cmtb aligner file, but the parser file is wanted"):
        load_parser(FORMATS / "aligner-1.npz")
    save_bundle(tmp_path / "later.cmtb", KIND, FORMAT_VERSION + 1, {})
    with pytest.raises(CmtbError, match="Upgrade cmtb"):
        load_parser(tmp_path / "later.cmtb")


@pytest.mark.parametrize("part", ["card", "graph.label", "graph.encode", "pieces.", "pieces.fine"])
def test_a_file_without_a_part_is_refused_when_it_is_loaded(part, tmp_path):
    bundle = load_bundle(LARGE, KIND, FORMAT_VERSION)
    rest = {name: item for name, item in bundle.items() if not name.startswith(part)}
    save_bundle(tmp_path / "part.cmtb", KIND, FORMAT_VERSION, rest)
    with pytest.raises(CmtbError, match=r"part\.cmtb is no usable cmtb parser"):
        load_parser(tmp_path / "part.cmtb")


def test_a_pickle_is_not_opened(write):
    file = io.BytesIO()
    with np.load(SMALL) as arrays:
        np.savez(file, **arrays, extra=np.array([{}], object))
    with pytest.raises(CmtbError, match=r"is damaged.*allow_pickle"):
        load_parser(write("pickle.cmtb", file.getvalue()))


def test_a_graph_must_be_onnx_and_hold_its_own_weights(tmp_path):
    stored = ModelFile.load(SMALL)
    graph = onnx.load_from_string(stored.graphs["label"])
    onnx.external_data_helper.set_external_data(graph.graph.initializer[0], "weights.bin")
    for content, cause in ((b"noise", "cannot load"), (graph.SerializeToString(), "another file")):
        replace(stored, graphs=stored.graphs | {"label": content}).save(tmp_path / "odd.cmtb")
        with pytest.raises(CmtbError, match=f"is no usable cmtb parser.*{cause}"):
            load_parser(tmp_path / "odd.cmtb")
