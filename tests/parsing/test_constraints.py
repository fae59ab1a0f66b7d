import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import log_softmax

from cmtb_plugin.errors import CmtbError
from cmtb_plugin.parsing.parser import Parser
from tests.parsing.fakes import LABELS, FakeEngine, partial
from tests.parsing.test_decoder import TREES
from tests.support import chain, generators

pytestmark = pytest.mark.usefixtures("without_rules")


def agrees(heads, sentence):
    return all(
        head == given if given is not None else label == "_" or (label == "root") == (head == 0)
        for head, given, label in zip(heads, sentence.heads, sentence.labels, strict=True)
    )


def score_of(heads, sentence, engine):
    arcs, labels = engine.tables(sentence)
    inner = log_softmax(labels[:, :, 1:], axis=2)
    total = arcs[np.arange(len(heads)), heads].sum()
    for word, (given_head, label) in enumerate(zip(sentence.heads, sentence.labels, strict=True)):
        if given_head is None and label in LABELS[1:]:
            total += inner[word, heads[word], LABELS.index(label) - 1]
    return total


@settings(max_examples=300)
@given(st.integers(1, 4), generators)
def test_the_best_tree_around_given_arcs_is_found_or_there_is_none(length, generator):
    sentence = partial(
        " ".join(map(str, generator.integers(1000, size=length))),
        [
            int(generator.integers(length + 2)) if x < 0.3 else None
            for x in generator.random(length)
        ],
        " ".join(generator.choice(["_", "_", "_", "_", "root", "obj", "nsubj:x", "clf"], length)),
    )
    engine = FakeEngine()
    parser = Parser(engine, keep=True)
    allowed = [heads for heads in TREES[length].tolist() if agrees(heads, sentence)]
    if not allowed:
        with pytest.raises(CmtbError, match=f"the sentence '{sentence.words[0]}"):
            parser.parse_sentences([sentence])
        return
    tree, _ = parser.parse_sentences([sentence, partial("a longer one in its batch")])
    known = partial(
        " ".join(sentence.words), sentence.heads, " ".join(sentence.labels).replace(":x", "")
    )
    assert list(tree.heads) == max(allowed, key=lambda heads: score_of(heads, known, engine))
    assert all(old in ("_", new) for old, new in zip(sentence.labels, tree.labels, strict=True))


def test_given_arcs_hold_in_a_long_sentence_against_any_scores():
    gold = chain(60)
    heads = [head if head % 3 else None for head in gold.heads]
    (tree,) = Parser(FakeEngine(noise=1000), keep=True).parse_sentences(
        [partial(" ".join(gold.words), heads)]
    )
    assert all(old in (None, new) for old, new in zip(heads, tree.heads, strict=True))


def test_a_refusal_names_the_sent_id():
    sentence = partial("a b c", [2, 1, None], other_lines=((0, "# sent_id = tale-7"),))
    with pytest.raises(CmtbError, match=r"(?s)form a cycle.*sentence tale-7"):
        Parser(FakeEngine(), keep=True).parse_sentences([sentence])
