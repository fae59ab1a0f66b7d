import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from cmtb_plugin.alignment.base import MAX_WORDS, Alignment
from cmtb_plugin.alignment.given import alignments_of_links
from cmtb_plugin.alignment.registry import (
    ALIGNERS,
    cached_alignments,
    load_aligner,
    make_aligner,
    report_limits,
    save_aligner,
    train_and_align,
)
from cmtb_plugin.alignment.symmetrize import to_links
from cmtb_plugin.corpus.parallel import SentencePair
from cmtb_plugin.errors import CmtbError
from tests.support import FORMATS, alignment_of, sample_pairs, tree_of

TRAINED = [name for name in ALIGNERS if name != "encoder"]


def made_up_pairs(count=300):
    """A language that has its own word for each noun, and puts the verb last."""
    generator, pairs = np.random.default_rng(0), []
    for _ in range(count):
        subject, thing = generator.choice(list("abcdefgh"), 2, replace=False)
        verb = generator.choice(list("uvw"))
        source = tree_of([subject, verb, thing], [2, 0, 2], "nsubj root obj")
        target = tree_of([chr(ord(word) + 848) for word in (subject, thing, verb)], [3, 3, 0])
        pairs.append(SentencePair(source.words, target.words, source, target))
    return pairs


@pytest.mark.parametrize("name", TRAINED)
def test_an_aligner_learns_saves_and_applies_to_new_pairs(name, tmp_path):
    if name == "ibm3":
        pytest.importorskip("thot", reason="needs the ibm3 extra")
    pairs = made_up_pairs()
    model = make_aligner(name)
    model.train(pairs[:-5])
    save_aligner(model, tmp_path / "aligner")
    loaded = load_aligner(tmp_path / "aligner")
    for before, after in zip(*(m.align(pairs[-5:]).items for m in (model, loaded)), strict=True):
        assert to_links(after, model.symmetrization) == {(0, 0), (1, 2), (2, 1)}
        assert_allclose(before.posteriors, after.posteriors, atol=1e-6)
        assert_allclose(after.posteriors.sum(axis=1), 1, rtol=1e-5)


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_aligner_gives_its_links_with_its_own_settings(version):
    aligner = load_aligner(FORMATS / f"aligner-{version}.npz")
    (found,) = aligner.align(made_up_pairs()[-1:]).items
    assert to_links(found, "threshold") == {(0, 0), (1, 2), (2, 1)}
    assert (aligner.vote, aligner.word_power) == {1: (False, 1), 2: (True, 0.6)}[version]


def test_a_damaged_aligner_is_named(write):
    path = write("cut.npz", (FORMATS / "aligner-1.npz").read_bytes()[:500])
    with pytest.raises(CmtbError, match=r"cut\.npz is damaged"):
        load_aligner(path)


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ("hnm", "unknown aligner 'hnm'.\nThe choices are: ibm1, ibm2, ibm3, hmm"),
        ({"type": "hmm", "smothing": 1}, "unknown hmm setting 'smothing'.\nThe choices are: smoo"),
        ({"type": "hmm", "smoothing": "a"}, "smoothing is 'a', not a number"),
        ({"type": "hmm", "null_probability": 2}, "null_probability is 2, but must be from"),
    ],
)
def test_a_bad_choice_is_explained(choice, message):
    with pytest.raises(CmtbError, match=message):
        make_aligner(choice)


def test_a_tree_model_asks_for_trees():
    with pytest.raises(CmtbError, match="needs trees on the source side"):
        train_and_align(make_aligner("tree-to-string"), [SentencePair(("a",), ("b",))])


def test_over_long_text_is_skipped_and_counted(caplog):
    long = SentencePair(("a",) * (MAX_WORDS + 1), ("b",))
    pairs, bitext = [made_up_pairs()[0], long], [long, long]
    found = train_and_align(make_aligner("hmm"), pairs, bitext)
    report_limits(found, pairs, bitext)
    assert [item.mean.shape for item in found.items] == [(3, 3), (0, 0)]
    assert "limit of 400 words: 1 sentence (2)" in caplog.text
    assert "skipped, over the limit of 400 words: 2" in caplog.text


@pytest.mark.parametrize("name", ["hmm", "tree-to-string-clone"])
def test_the_cache_gives_what_training_gives(name, cache):
    pairs = [*sample_pairs()[:20], SentencePair((), ())]
    direct = train_and_align(make_aligner(name), pairs)
    for _ in range(2):
        for ours, theirs in zip(
            cached_alignments(make_aligner(name), pairs).items, direct.items, strict=True
        ):
            assert_array_equal(ours.forward, theirs.forward)
            assert_array_equal(ours.reverse, theirs.reverse)
    assert len(list(cache.glob("alignments/*.npz"))) == 1


def test_a_changed_input_or_setting_is_aligned_anew(cache):
    pairs = made_up_pairs(9)
    other_tree = tree_of(pairs[0].source, [0, 1, 2])
    cached_alignments(make_aligner("hmm"), pairs)
    cached_alignments(make_aligner("hmm"), pairs[1:])
    cached_alignments(make_aligner("hmm"), pairs, pairs[:1])
    cached_alignments(make_aligner({"type": "hmm", "smoothing": 1}), pairs)
    cached_alignments(
        make_aligner("hmm"),
        [SentencePair(pairs[0].source, pairs[0].target, other_tree), *pairs[1:]],
    )
    assert len(list(cache.glob("alignments/*.npz"))) == 5


def test_given_links_are_ranked_by_how_often_their_words_are_linked():
    pairs = [SentencePair(("a", "b"), ("x", "y")), SentencePair(("a", "b"), ("x", "z"))]
    first, _ = alignments_of_links(pairs, [{(0, 0), (1, 1)}, {(0, 0)}])
    assert_allclose(first.mean, [[1, 0], [0, (1 + 2 / 3) / 2]])


def test_each_way_to_symmetrize():
    forward = alignment_of(4, 4, {(0, 0): 0.9, (0, 1): 0.8, (3, 3): 0.6}).forward
    reverse = alignment_of(4, 4, {(0, 0): 0.9, (2, 0): 0.7, (1, 2): 0.4}).forward
    both = Alignment(forward, reverse)
    assert to_links(both, "intersection") == {(0, 0)}
    assert to_links(both, "reverse") == {(0, 0), (2, 0)}
    assert to_links(both, "threshold", 0.38) == {(0, 0), (0, 1)}
    assert to_links(both, "grow-diag-final-and") == {(0, 0), (0, 1), (3, 3)}
