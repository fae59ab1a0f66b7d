"""Heads and labels that the input has, as limits on the tree that is found."""

import numpy as np

from cmtb_plugin.corpus.sentence import BLANK, Sentence, universal_label
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.parsing.batch import Batch
from cmtb_plugin.parsing.costs import FORBIDDEN
from cmtb_plugin.parsing.doubt import log_softmax
from cmtb_plugin.parsing.engine import Scores
from cmtb_plugin.parsing.labels import Labels

_HEADS_TRIED = 8
"""A given label is scored under this many of the word's best heads, since each costs a pass."""


def given_heads(sentence: Sentence) -> tuple[int | None, ...]:
    """The label `root` counts as HEAD 0. What admits no tree is refused."""
    heads = tuple(
        0 if head is None and universal_label(label).lower() == "root" else head
        for head, label in zip(sentence.heads, sentence.labels, strict=True)
    )
    # If any tree has these arcs, so does the one in which all loose words depend on the root.
    root = next((heads.index(head) + 1 for head in (0, None) if head in heads), 0)
    completed = (root * (n != root) if head is None else head for n, head in enumerate(heads, 1))
    try:
        sentence.as_tree(heads=tuple(completed))
    except CmtbError as error:
        raise CmtbError(f"{error}\n{_cure(sentence)}") from error
    free = (h is None and label == BLANK for h, label in zip(heads, sentence.labels, strict=True))
    if 0 not in heads and not any(free):
        raise CmtbError(
            f"{sentence.where}: no word can be the root, since each has a head or another label."
            f"\n{_cure(sentence)}"
        )
    return heads


def constrained_arcs(batch: Batch, scores: Scores, labels: Labels) -> np.ndarray:
    """Scores of arcs under which the best tree agrees with all that the sentences have."""
    heads = np.array([-1 if h is None else h for s in batch.sentences for h in given_heads(s)])
    given = list(batch.column("labels"))
    rows = scores.arcs[batch.is_word].astype(np.float64)
    only_label = (heads < 0) & (np.array(given) != BLANK)
    if only_label.any():
        numbers = labels.nearest(given)
        known = only_label & (numbers >= 0)
        rows[known] += _label_evidence(batch, scores, labels, numbers)[known]
        rows[only_label, 0] = FORBIDDEN
    rows[heads >= 0] = FORBIDDEN
    rows[heads >= 0, heads[heads >= 0]] = 0
    arcs = np.zeros(scores.arcs.shape)
    arcs[batch.is_word] = rows
    return arcs


def _label_evidence(batch: Batch, scores: Scores, labels: Labels, given: np.ndarray) -> np.ndarray:
    """(all words, 1 + words): the log probability of each word's label under each head.

    A head that is not tried counts as the worst of those that are.
    """
    rows = scores.arcs[batch.is_word]
    words, lengths = np.arange(len(rows)), batch.lengths.repeat(batch.lengths)
    tried = np.minimum((-rows[:, 1:]).argsort(axis=1)[:, :_HEADS_TRIED].T + 1, lengths)
    found = np.array([log_softmax(labels.scores(scores, heads))[words, given] for heads in tried])
    evidence = found.min(axis=0)[:, None].repeat(rows.shape[1], axis=1)
    evidence[words, tried] = found
    return evidence


def _cure(sentence: Sentence) -> str:
    name = sentence.comment("sent_id")
    return f"Mend the arcs of {f'sentence {name}' if name else 'that sentence'}, or make them _."
