"""A user's corrected trees: their labels, and their place among other trees."""

import hashlib
from collections.abc import Iterable, Sequence, Set

from cmtb_plugin.corpus.sentence import BLANK, Sentence


def sentence_key(sentence: Sentence) -> str:
    """The same however the words are split or annotated. The text cannot be read from it."""
    letters = "".join("".join(sentence.words).split())
    return hashlib.sha256(letters.encode()).hexdigest()[:10]


def labels_of(trees: Iterable[Sentence]) -> set[str]:
    return {label for tree in trees for label in tree.labels} - {BLANK}


def unused_subtypes(known: Iterable[str], used: Set[str]) -> list[str]:
    return sorted({label for label in known if ":" in label} - used)


def size_of(trees: Sequence[Sentence]) -> str:
    words = sum(map(len, trees))
    return f"{len(trees):,} tree{'s' * (len(trees) != 1)} of {words:,} word{'s' * (words != 1)}"
