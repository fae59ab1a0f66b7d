"""Signs that a parallel text is not one, or that a text is in another language."""

import statistics
from collections import Counter
from collections.abc import Iterable, Sequence

from cmtb_plugin.corpus.lines import lookup_form

_FEWEST_PAIRS_TO_JUDGE = 100
_LEAST_LENGTH_CORRELATION = 0.3
_PAIRS_IN_A_STRETCH = 200

Lines = Sequence[tuple[str, str]]


def misfit(pairs: Lines) -> str | None:
    """What is wrong with two files of lines, as the end of a sentence that names them."""
    filled = [(n, a, b) for n, (a, b) in enumerate(pairs, 1) if a.strip() and b.strip()]
    if sum(a == b for _, a, b in filled) > len(filled) / 2:
        return "are mostly the same text. Check that each is in its own language."
    # A lost line spoils all that follows it, so the last stretch tells.
    starts = range(0, max(len(filled) - _FEWEST_PAIRS_TO_JUDGE, 0) + 1, _PAIRS_IN_A_STRETCH)
    first = None
    for start in reversed(starts):
        if not _are_unrelated(filled[start : start + _PAIRS_IN_A_STRETCH]):
            break
        first = filled[start][0]
    if first is None:
        return None
    return (
        f"seem misaligned from about line {first:,} on: the lengths of their lines are unrelated. "
        "Look for a lost line."
    )


def _are_unrelated(pairs: Sequence[tuple[int, str, str]]) -> bool:
    lengths = [len(a) for _, a, _ in pairs], [len(b) for _, _, b in pairs]
    return (
        len(pairs) >= _FEWEST_PAIRS_TO_JUDGE
        and all(len(set(side)) > 1 for side in lengths)
        and statistics.correlation(*lengths) < _LEAST_LENGTH_CORRELATION
    )


class Profile:
    """How often a text has each word, and each run of three letters."""

    def __init__(self, words: Iterable[str]) -> None:
        self.words: Counter[str] = Counter()
        for word, count in Counter(words).items():
            if any(map(str.isalpha, word)):
                self.words[lookup_form(word)] += count
        self.trigrams: Counter[str] = Counter()
        for word, count in self.words.items():
            marked = f" {word} "
            for start in range(len(word)):
                self.trigrams[marked[start : start + 3]] += count

    def likeness(self, other: "Profile") -> float:
        """From 0 to 1: the share of their trigrams that two texts have in common."""
        own, others = self.trigrams.total(), other.trigrams.total()
        shared = self.trigrams.keys() & other.trigrams.keys()
        return sum(min(self.trigrams[t] / own, other.trigrams[t] / others) for t in sorted(shared))
