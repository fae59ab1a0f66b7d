"""The best trees that UD's validator accepts, for a whole batch."""

import contextlib
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from cmtb_plugin.corpus.sentence import BLANK
from cmtb_plugin.corpus.universal import UNIVERSAL_TAGS
from cmtb_plugin.parsing.costs import Asking, Costs, as_costs
from cmtb_plugin.parsing.engine import IMPOSSIBLE
from cmtb_plugin.parsing.rules import Analysis, Rules, Traits, rules_for, suspects
from cmtb_plugin.parsing.search import Faults, Search

_COST_OF_MOVING = 0.7
"""Added for each new head. Where the model is unsure, the fewer changes get more words right."""

_ByArcs = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""From heads and words to a row for each of those arcs, with an item for each label."""


class Choices(NamedTuple):
    """For all words of a batch. Labels and tags are numbered as in its `Rules`."""

    heads: np.ndarray
    labels: np.ndarray
    tags: np.ndarray


class Evidence(NamedTuple):
    """The scores of a batch, with a row for each of its words."""

    is_word: np.ndarray
    arcs: np.ndarray
    tags: np.ndarray
    labels: np.ndarray
    """Under the heads that were chosen first."""
    more_labels: _ByArcs


def rules_of(labels: Sequence[str], tags: Sequence[str], given_labels: Iterable[str] = ()) -> Rules:
    """With the further names that a valid tree may need. The last tag stands for unknown ones."""
    every_label = dict.fromkeys(
        [*labels, "dep", "punct", "root", *sorted({*given_labels} - {BLANK})]
    )
    return rules_for(tuple(every_label), (*tags, *sorted(UNIVERSAL_TAGS - set(tags)), BLANK))


def make_valid(
    rules: Rules,
    first: Choices,
    evidence: Evidence,
    traits_of: Callable[[int], Traits],
    unusual: np.ndarray | bool = False,
) -> Choices:
    """`first` is best without the rules. `traits_of` is called with a sentence's place.

    Only sentences that look wrong are searched, and those with a word that is `unusual`.
    """
    words, families, marks = suspects(rules, evidence.is_word, *first)
    sentences, places = evidence.is_word.nonzero()
    faults: dict[int, tuple[list[int], ...]] = {}
    for kind, found in enumerate((words | unusual, families | unusual, marks)):
        for sentence, place in zip(sentences[found].tolist(), places[found].tolist(), strict=True):
            faults.setdefault(sentence, ([], [], []))[kind].append(place + 1)
    if not faults:
        return first
    tags = _widened(evidence.tags, len(rules.tag_names))
    tags[:, -1] = -np.inf
    labels = _widened(evidence.labels, len(rules.label_names))
    starts = [0, *evidence.is_word.sum(axis=1).cumsum().tolist()]
    columns = [column.tolist() for column in first]
    arcs, labels, tags = map(as_costs, (evidence.arcs, labels, tags))
    arcs += _COST_OF_MOVING * (np.arange(arcs.shape[1]) != first.heads[:, None])

    def mend(sentence: int) -> Asking[None]:
        own = slice(starts[sentence], starts[sentence + 1])
        tree = Analysis(*([-1, *column[own]] for column in columns))
        rows = arcs[own, : len(tree.heads)], labels[own], tags[own]
        search = Search(Costs(tree, *rows, traits_of(sentence)))
        yield from search.mend(Faults(*map(frozenset, faults[sentence])))
        for column, mended in zip(columns, search.tree, strict=True):
            column[own] = mended[1:]

    def label_costs(heads: np.ndarray, words: np.ndarray) -> np.ndarray:
        return as_costs(_widened(evidence.more_labels(heads, words), len(rules.label_names)))

    _run_together({starts[sentence]: mend(sentence) for sentence in faults}, label_costs)
    return Choices(*map(np.array, columns))


def _run_together(searches: dict[int, Asking[None]], label_costs: _ByArcs) -> None:
    """Each stands under the place of its first word. One call answers what they all ask."""
    answers: dict[int, Any] = dict.fromkeys(searches)
    while answers:
        asked = {}
        for start, answer in answers.items():
            with contextlib.suppress(StopIteration):
                word, head = searches[start].send(answer)
                asked[start] = head, start + word - 1
        found = label_costs(*np.array([*asked.values()]).T.copy()) if asked else ()
        answers = dict(zip(asked, found, strict=True))


def _widened(scores: np.ndarray, width: int) -> np.ndarray:
    """The names that the model lacks are a last resort."""
    wide = np.full((len(scores), width), IMPOSSIBLE, np.result_type(scores, np.float32))
    wide[:, : scores.shape[1]] = scores
    return wide
