"""How sure a model is of each arc, and how a CoNLL-U file says so."""

from dataclasses import replace

import numpy as np

from cmtb_plugin.corpus.sentence import Sentence, Tree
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

    That editor reads only one such comment, so the user's marks and ours share it. Those that an
    earlier parse made are known by the probabilities that it left, and are replaced.
    """
    old = [(place, line) for place, line in tree.other_lines if _is_highlight(line)]
    marks = [mark for _, line in old for mark in line.partition("=")[2].split()]
    if marks:
        earlier = _doubtful(tree)
        marks = [mark for mark in marks if mark not in earlier]
    for key, values in ((ARC_PROBABILITY, of_heads), (LABEL_PROBABILITY, of_labels)):
        tree = tree.with_misc(key, [f"{value:.4f}" for value in values.tolist()])
    marks = sorted({*marks, *_doubtful(tree)}, key=lambda mark: (len(mark), mark))
    if old:
        tree = replace(tree, other_lines=tuple(x for x in tree.other_lines if x not in old))
    return with_comments(tree, [f"# {_HIGHLIGHT} = {' '.join(marks)}"]) if marks else tree


def _doubtful(sentence: Sentence) -> set[str]:
    return {
        str(number)
        for key in (ARC_PROBABILITY, LABEL_PROBABILITY)
        for number, probability in enumerate(stated_probabilities(sentence, key), 1)
        if probability < DOUBTFUL_BELOW
    }


def _is_highlight(line: str) -> bool:
    name, equals, _ = line.partition("=")
    return bool(equals) and name.startswith("#") and name[1:].strip() == _HIGHLIGHT
