"""Which of the source languages are nearest to a language, judged without any tree of it."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from cmtb_plugin.alignment.base import is_alignable
from cmtb_plugin.alignment.words.hmm import Hmm
from cmtb_plugin.catalogue.languages import family
from cmtb_plugin.corpus.conll import read_conllu
from cmtb_plugin.corpus.parallel import SentencePair, pairs_fingerprint, read_sides
from cmtb_plugin.data.misfits import Profile
from cmtb_plugin.data.release import Treebank
from cmtb_plugin.data.resources import ParallelText
from cmtb_plugin.data.sources import first_words
from cmtb_plugin.segmentation.segmenter import Segmenter
from cmtb_plugin.segmentation.tokenizer import tokenize_lines
from cmtb_plugin.storage.cache import cached

_CACHE_VERSION = 1
_WORDS_IN_A_PROFILE = 4_000
_PAIRS_IN_A_TRIAL = 400
_WORTH_OF_A_KINSHIP = 0.1


class Source(NamedTuple):
    language: str
    kinship: tuple[str, ...]
    """The family, and the genus within it, that it shares with the target."""
    spelling: float | None
    """The likeness of its trigrams to those of the target's text."""
    closeness: float | None
    """How well its side of a shared text aligns with the target's."""

    @property
    def score(self) -> float:
        return (
            _WORTH_OF_A_KINSHIP * len(self.kinship) + (self.spelling or 0) + (self.closeness or 0)
        )

    @property
    def reasons(self) -> str:
        found = [f"also {self.kinship[-1]}"] if self.kinship else []
        if self.spelling is not None:
            found.append(f"{self.spelling:.0%} alike in spelling")
        if self.closeness is not None:
            found.append(f"{self.closeness:.0%} of words link in a shared text")
        return "; ".join(found) or "nothing to judge by"


def profiles_of(treebanks: Iterable[Treebank]) -> dict[str, Profile]:
    return {
        treebank.language: Profile(
            word
            for sentence in first_words(read_conllu(treebank.files[0]), _WORDS_IN_A_PROFILE)
            for word in sentence.words
        )
        for treebank in treebanks
    }


def closeness_of_pivots(texts: Sequence[ParallelText], segmenter: Segmenter) -> dict[str, float]:
    """The closest first. Each pivot is tried on the first lines of its first text."""
    found: dict[str, float] = {}
    for text in texts:
        if text.pivot not in found:
            first, second = (
                [line for line in side[:_PAIRS_IN_A_TRIAL] if isinstance(line, str)]
                for side in read_sides(text.files)
            )
            sources, targets = tokenize_lines(first, text.pivot), tokenize_lines(second, segmenter)
            found[text.pivot] = trial_closeness(list(map(SentencePair, sources, targets)))
    return dict(sorted(found.items(), key=lambda item: -item[1]))


def trial_closeness(pairs: Sequence[SentencePair]) -> float:
    """How well a few pairs align. That is best between languages of like words and order."""
    few = list(filter(is_alignable, pairs))

    def measure() -> dict[str, float]:
        aligner = Hmm(model1_iterations=2, hmm_iterations=2)
        aligner.train(few)
        return {"closeness": fmean(own.closeness for own in aligner.align(few).items)}

    if not few:
        return 0.0
    return float(cached("trials", _CACHE_VERSION, [pairs_fingerprint(few)], measure)["closeness"])


def rank_sources(
    language: str, own: Profile, known: Mapping[str, Profile], closeness: Mapping[str, float]
) -> list[Source]:
    """A source that has no shared text counts as of middling closeness."""
    middle = sorted(closeness.values())[len(closeness) // 2] if closeness else 0.0
    sources = [
        Source(
            code,
            _kinship(language, code),
            own.likeness(profile) if own.words else None,
            closeness.get(code),
        )
        for code, profile in known.items()
    ]
    return sorted(sources, key=lambda s: -s.score - middle * (s.closeness is None))


def _kinship(language: str, other: str) -> tuple[str, ...]:
    pairs = zip(family(language), family(other), strict=False)
    return tuple(name for name, _ in itertools.takewhile(lambda pair: pair[0] == pair[1], pairs))
