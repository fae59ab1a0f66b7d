"""What a model carries beside its network. Every field is a plain JSON value."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Card:
    segmenter: dict[str, Any] | None = None
    """Without one, text is split by the language's default."""
    report: dict[str, Any] = field(default_factory=dict)
    """What the model was trained on, for `cmtb info`."""
    lemmas: dict[str, Any] | None = None
    """A lemmatizer, once the user's trees or trusted model-labelled ones have taught it."""
    glosses: dict[str, Any] | None = None
    """How a word's gloss gives its features and lemma."""
    scripts: list[str] = field(default_factory=list)
    """Those of the text that it has learnt the language from, by their ISO 15924 codes."""
    unused_labels: list[str] = field(default_factory=list)
    """Subtypes that the user's trees do not have. Their universal label is written instead."""
    corrected: list[str] = field(default_factory=list)
    """A hash of each of the user's sentences that it has learnt from. They cannot test it."""
    approved: list[str] = field(default_factory=list)
    """A hash of each tree that the user corrected and tuned it on. Parsing leaves these alone."""
    feature_tags: dict[str, list[str]] | None = None
    """The tags that have each feature, such as Case, in the user's trees. It writes no others."""
    affixes: dict[str, Any] | None = None
    """What a word's tag and affixes say of its features, once a user's trees have taught it."""
    arc_temperature: float = 1.0
    label_temperature: float = 1.0
    """Scores are divided by these, so that probabilities say how often the model is right."""
