"""How sure a model is of each arc, and how a CoNLL-U file says so."""

import math
from dataclasses import replace

import numpy as np

from cmtb_plugin.corpus.sentence import BLANK, Kind, Sentence, Tree
from cmtb_plugin.parsing.columns import with_comments

ARC_PROBABILITY, LABEL_PROBABILITY = "ArcProb", "LabelProb"
DOUBTFUL_BELOW = 0.5
_HIGHLIGHT = "highlight deprels"


def log_softmax(scores: np.ndarray) -> np.ndarray:
    shifted = scores - scores.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))


def probability_of(choices: np.ndarray, scores: np.ndarray, temperature: float) -> np.ndarray:
    """Of one choice in each row of scores."""
    return np.exp(log_softmax(scores / temperature)[np.arange(len(choices)), choices])


def stated_probabilities(sentence: Sentence, key: str) -> list[float]:
    """Each word's ArcProb or LabelProb. A word without one is taken to be sure."""
    found = []
    for index in range(len(sentence)):
        try:
            found.append(float(sentence.misc_value(index, key) or 1))
        except ValueError:
            found.append(1.0)
    return found


def with_doubt(tree: Tree, of_heads: np.ndarray, of_labels: np.ndarray) -> Tree:
    """With the probabilities in MISC, and the doubtful arcs marked for ConlluEditor.

    That editor reads only one such comment, so the user's marks and ours share it.
    """
    tree = without_doubt(tree)
    for key, values in ((ARC_PROBABILITY, of_heads), (LABEL_PROBABILITY, of_labels)):
        tree = tree.with_misc(key, [f"{value:.4f}" for value in values.tolist()])
    return _with_marks(tree, _marks(tree) | _least_sure(tree))


def without_doubt(sentence: Kind) -> Kind:
    """A model's marks are known by the probabilities that it left. The user's stay."""
    if "Prob=" not in "".join(sentence.misc):
        return sentence
    ours = f"{ARC_PROBABILITY}=", f"{LABEL_PROBABILITY}="
    misc = (
        "|".join(x for x in items.split("|") if not x.startswith(ours)) for items in sentence.misc
    )
    if marks := _marks(sentence):
        # Stored parses may have a mark on every doubtful arc.
        doubtful = set(_doubtful(sentence))
        own = doubtful if doubtful <= marks else _least_sure(sentence)
        sentence = _with_marks(sentence, marks - own)
    return replace(sentence, misc=tuple(items or BLANK for items in misc))


def _marks(sentence: Sentence) -> set[str]:
    lines = (line for _, line in sentence.other_lines if _is_highlight(line))
    return {mark for line in lines for mark in line.partition("=")[2].split()}


def _with_marks(sentence: Kind, marks: set[str]) -> Kind:
    others = tuple(item for item in sentence.other_lines if not _is_highlight(item[1]))
    listed = " ".join(sorted(marks, key=lambda mark: (len(mark), mark)))
    comments = [f"# {_HIGHLIGHT} = {listed}"] if marks else []
    return with_comments(replace(sentence, other_lines=others), comments)


def _doubtful(sentence: Sentence) -> list[str]:
    """The numbers of the words, the least sure first."""
    stated = (stated_probabilities(sentence, key) for key in (ARC_PROBABILITY, LABEL_PROBABILITY))
    pairs = sorted(enumerate(zip(*stated, strict=True), 1), key=lambda item: math.prod(item[1]))
    return [str(number) for number, both in pairs if min(both) < DOUBTFUL_BELOW]


def _least_sure(sentence: Sentence) -> set[str]:
    """Marks on most of a sentence would say nothing."""
    return set(_doubtful(sentence)[: math.ceil(len(sentence) / 3)])


def _is_highlight(line: str) -> bool:
    name, equals, _ = line.partition("=")
    return bool(equals) and name.startswith("#") and name[1:].strip() == _HIGHLIGHT
