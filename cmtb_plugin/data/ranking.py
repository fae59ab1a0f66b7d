"""Which of the source languages are nearest to a language, judged without any tree of it."""

import itertools
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

from cmtb_plugin.catalogue.languages import family
from cmtb_plugin.data.kinds.multi import SharedText
from cmtb_plugin.data.language import find_resources
from cmtb_plugin.data.pivots import linked_share
from cmtb_plugin.data.profiles import Profile, known_languages
from cmtb_plugin.data.release import Treebank

_WORTH_OF_A_KINSHIP = 0.1


class Source(NamedTuple):
    language: str
    kinship: tuple[str, ...]
    """The family, and the genus within it, that it shares with the target."""
    spelling: float | None
    """The likeness of its trigrams to those of the target's text."""
    linked: float | None
    """The share of the target's words that link to its side of a shared text."""

    @property
    def reasons(self) -> str:
        found = [f"also {self.kinship[-1]}"] if self.kinship else []
        if self.spelling is not None:
            found.append(f"{self.spelling:.0%} alike in spelling")
        if self.linked is not None:
            found.append(f"{self.linked:.0%} of words link in a shared text")
        return "; ".join(found) or "nothing to judge by"


def rank_sources(root: Path, language: str, treebanks: Sequence[Treebank]) -> list[Source]:
    """The nearest first. A source that has no shared text counts as linking middlingly."""
    resources, known = find_resources(root, language), known_languages(treebanks)
    own = Profile([line for resource in resources for line in resource.lines()])
    shared = [resource for resource in resources if isinstance(resource, SharedText)]
    sources = [
        Source(
            code,
            _kinship(language, code),
            own.likeness(known[code]) if own.words else None,
            linked_share(shared, code) if any(code in text.pivots for text in shared) else None,
        )
        for code in dict.fromkeys(treebank.language for treebank in treebanks)
    ]
    middle = median([source.linked for source in sources if source.linked is not None] or [0.0])

    def nearness(source: Source) -> float:
        linked = middle if source.linked is None else source.linked
        return _WORTH_OF_A_KINSHIP * len(source.kinship) + (source.spelling or 0) + linked

    return sorted(sources, key=nearness, reverse=True)


def _kinship(language: str, other: str) -> tuple[str, ...]:
    pairs = zip(family(language), family(other), strict=False)
    return tuple(name for name, _ in itertools.takewhile(lambda pair: pair[0] == pair[1], pairs))
