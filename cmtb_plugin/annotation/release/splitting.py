"""Dividing a treebank into train, dev and test, as UD recommends."""

import itertools
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cmtb_plugin.corpus.letters import letters_of
from cmtb_plugin.corpus.sentence import Sentence

PARTS = ("train", "dev", "test")
FEWEST_TO_SPLIT = 20_000
_TEST_WORDS = 10_000
_BLOCK_WORDS = 300
_OVERSHOOT = 1.5
"""A part of whole documents may be this many times as large as it need be."""
_GOLDEN_RATIO = (5**0.5 - 1) / 2


class Split(NamedTuple):
    parts: dict[str, list[Sentence]]
    """Those that are not empty."""
    by_document: bool


def starts_document(line: str) -> bool:
    return line.lstrip("# ").startswith("newdoc")


def split(sentences: Sequence[Sentence], earlier: Mapping[str, Sequence[Sentence]]) -> Split:
    """A sentence stays in its part of the `earlier` release, unless that had only a test set."""
    fixed = _earlier_parts(sentences, earlier) if set(earlier) - {"test"} else {}
    if sum(map(len, sentences)) < FEWEST_TO_SPLIT:
        chosen, by_document = [fixed.get(at, "test") for at in range(len(sentences))], True
    else:
        chosen, by_document = _dealt(sentences, _documents(sentences), fixed, _OVERSHOOT)
        if not by_document:
            chosen, _ = _dealt(sentences, _blocks(sentences), fixed, float("inf"))
    parts = {
        part: [sentence for sentence, own in zip(sentences, chosen, strict=True) if own == part]
        for part in PARTS
    }
    return Split({part: own for part, own in parts.items() if own}, by_document)


def _dealt(
    sentences: Sequence[Sentence], runs: Sequence[range], fixed: Mapping[int, str], overshoot: float
) -> tuple[list[str], bool]:
    """Each sentence's part, and whether test and dev are large enough."""
    chosen, enough = dict(fixed), True
    for run in runs:
        if part := next((fixed[at] for at in run if at in fixed), None):
            chosen = dict.fromkeys(run, part) | chosen

    def words(part: str) -> int:
        return sum(len(sentences[at]) for at, own in chosen.items() if own == part)

    # Any start of this order is spread evenly over the treebank, and so over its genres.
    order = [runs[n] for n in sorted(range(len(runs)), key=lambda n: (n + 1) * _GOLDEN_RATIO % 1)]
    for part in ("test", "dev"):
        rest = sum(map(len, sentences)) - words("test")
        wanted = _TEST_WORDS if part == "test" else min(rest // 10, _TEST_WORDS)
        has = words(part)
        for run in order:
            size = sum(len(sentences[at]) for at in run)
            if has < wanted and run[0] not in chosen and has + size <= overshoot * wanted:
                chosen |= dict.fromkeys(run, part)
                has += size
        enough &= has >= wanted
    return [chosen.get(at, "train") for at in range(len(sentences))], enough


def _documents(sentences: Sequence[Sentence]) -> list[range]:
    starts = [
        at
        for at, sentence in enumerate(sentences)
        if not at or any(starts_document(line) for _, line in sentence.other_lines)
    ]
    return list(itertools.starmap(range, itertools.pairwise([*starts, len(sentences)])))


def _blocks(sentences: Sequence[Sentence]) -> list[range]:
    starts, words = [], 0
    for document in _documents(sentences):
        for at in document:
            if at == document[0] or words >= _BLOCK_WORDS:
                starts.append(at)
                words = 0
            words += len(sentences[at])
    return list(itertools.starmap(range, itertools.pairwise([*starts, len(sentences)])))


def _earlier_parts(
    sentences: Sequence[Sentence], earlier: Mapping[str, Sequence[Sentence]]
) -> dict[int, str]:
    """A sentence is known by its sent_id and its letters, or else by one of the two."""

    def keys(sentence: Sentence) -> tuple[object, ...]:
        name, letters = sentence.comment("sent_id"), letters_of(sentence)
        return (name, letters), (None, letters), (name, None)

    known = {key: part for part, own in earlier.items() for s in own for key in keys(s)}
    found = (next(filter(None, map(known.get, keys(s))), None) for s in sentences)
    return {at: part for at, part in enumerate(found) if part}
