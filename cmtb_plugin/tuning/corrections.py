"""A user's corrected trees: their labels, and their place among other trees."""

import hashlib
import logging
from collections.abc import Iterable, Sequence, Set
from dataclasses import replace
from typing import Any

from cmtb_plugin.corpus.sentence import BLANK, Sentence, universal_label
from cmtb_plugin.voting.training_set import Example, Extras, TrainingSet

logger = logging.getLogger(__name__)

_SHARE_OF_A_POOL = 0.25
_MOST_REPEATS = 40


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


def pooled(others: TrainingSet, trees: Sequence[Sentence], card: dict[str, Any]) -> TrainingSet:
    """The user's trees are repeated, and the others lose the subtypes that those do not have."""
    used = labels_of(trees)

    def relabelled(example: Example) -> Example:
        labels = tuple(x if x in used else universal_label(x) for x in example.sentence.labels)
        return example._replace(sentence=replace(example.sentence, labels=labels))

    other_words = sum(len(example.sentence) for example in others.examples)
    wanted = other_words * _SHARE_OF_A_POOL / (1 - _SHARE_OF_A_POOL)
    repeats = min(max(round(wanted / sum(map(len, trees))), 1), _MOST_REPEATS)
    line = f"Trained with {size_of(trees)}, each counted {repeats} time{'s' * (repeats > 1)}."
    logger.info(line)
    card = others.extras.card | card
    card["report"] = card.get("report", {}) | {"tuning": line}
    return TrainingSet(
        [*map(relabelled, others.examples), *list(map(Example, trees)) * repeats],
        replace(others.extras, card=card, labels=frozenset(used)),
    )


def merged_extras(parts: Iterable[Extras]) -> Extras:
    """Of readers that are joined. Where two have the same thing, the first counts."""
    merged = Extras()
    for part in parts:
        merged = Extras(
            lexicon=merged.lexicon or part.lexicon,
            glossary=part.glossary if merged.glossary is None else merged.glossary,
            card=part.card | merged.card,
        )
    return merged
