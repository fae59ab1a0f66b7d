"""What the shipped file holds. No test here needs its encoder."""

import numpy as np

from cmtb_plugin.corpus.starter import BASE, LIBRARY
from cmtb_plugin.data.release import is_shareable
from cmtb_plugin.storage.bundle import load_bundle, unnest

BUNDLE = load_bundle(BASE, "base", 1)


def test_it_is_small_and_its_encoder_is_the_pinned_one():
    assert BASE.stat().st_size < 15_000_000
    encoder = BUNDLE["model"]["text_field_embedder"]["pretrained_file"]
    assert len(encoder.partition("@")[2]) == 40 and f"'{encoder}'" in LIBRARY.read_text("utf-8")
    assert all(np.isfinite(weight).all() for weight in unnest("weights", BUNDLE).values())


def test_every_source_may_be_shared_and_is_credited():
    assert BUNDLE["notice"] == BASE.with_suffix(".txt").read_text("utf-8")
    for source in BUNDLE["card"]["report"]["sources"]:
        assert is_shareable(source["licence"]) and source["contributors"] in BUNDLE["notice"]


def test_it_holds_no_word_of_its_sources():
    assert set(BUNDLE["vocabulary"]) == {
        "pos",
        "head_tags",
        "root_tags",
        "inner_tags",
        "feature_tags",
    }
    assert not (BUNDLE["view"]["glossary"] or BUNDLE["view"]["glosser"])
    assert not (BUNDLE["card"]["lemmas"] or BUNDLE["card"]["segmenter"])
