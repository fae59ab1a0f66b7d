"""What the three kinds of parallel text share."""

import functools
import itertools
import statistics
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from cmtb_plugin.catalogue.languages import display_name, ud_code
from cmtb_plugin.corpus.lines import Words
from cmtb_plugin.corpus.parallel import SentencePair, Syntax, counted, text_of
from cmtb_plugin.data.findings import ERROR, NOTE, WARNING, Finding
from cmtb_plugin.data.profiles import Known, Profile, evenly
from cmtb_plugin.data.resource import Passage, Resource
from cmtb_plugin.data.sources import USUAL_PIVOT
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.segmentation.segmenter import Segmenter
from cmtb_plugin.segmentation.tokenizer import tokenize_lines, tokenizer_for

if TYPE_CHECKING:
    from cmtb_plugin.data.language import LanguageData

FEWEST_WORDS = 2_000
"""Of all the parallel text together. With fewer, links are mostly wrong."""

_MOST_PAIRS = 50_000
"""Of one text. More would teach the aligner little, and fill a laptop's memory."""
_FEWEST_PAIRS_TO_JUDGE = 100
_PAIRS_IN_A_STRETCH = 200
_LEAST_LENGTH_CORRELATION = 0.3
_CHARACTERS_OF_A_SIDE = 30_000
_SURE_LIKENESS = 0.5
_MARGIN = 1.25
_LEAST_COMMON_WORDS = 0.15

Items = Sequence[str | Syntax]


class Side(NamedTuple):
    """A pivot's lines or trees, one for each line of the language."""

    pivot: str
    path: Path
    items: Items


class ParallelText(Resource[Items]):
    """Its content is the language's own side."""

    @abstractmethod
    def sides(self) -> Iterator[Side]: ...

    def lines(self) -> list[str]:
        return self._lines

    @functools.cached_property
    def _lines(self) -> list[str]:
        lines = _texts(self.content)
        if not any(map(str.strip, lines)):
            raise CmtbError(f"{self.path} holds no text.\nFill it or remove it.")
        return lines

    def passages(self) -> list[Passage]:
        sides = {side.pivot: _texts(side.items) for side in self.sides()}
        return [
            Passage(line, {pivot: own[n] for pivot, own in sides.items() if own[n].strip()})
            for n, line in evenly(list(enumerate(self.lines())), _MOST_PAIRS)
            if line.strip()
        ]

    def faults(self, others: Sequence[Resource[Any]], known: Known) -> Iterator[Finding]:
        for side in self.sides():
            yield from self._faults_of(side, others, known)
        yield from super().faults(others, known)
        parallel = [other for other in others if isinstance(other, ParallelText)]
        if self is parallel[-1] and (words := _count_of_words(parallel)) < FEWEST_WORDS:
            yield Finding(
                WARNING,
                f"The parallel text is too small to learn from: it has {words:,} words, and "
                f"{FEWEST_WORDS:,} are needed. Add more with `cmtb data add --bitext`.",
            )

    def add_to(self, data: "LanguageData", others: Sequence[Resource[Any]]) -> None:
        own = evenly(self.content, _MOST_PAIRS)
        targets = _words(own, data.segmenter)
        sides = list(self.sides())
        for side in sides:
            items = evenly(side.items, _MOST_PAIRS)
            data.pairs.setdefault(side.pivot, []).extend(
                SentencePair(source, target, None if isinstance(item, str) else item)
                for source, target, item in zip(
                    _words(items, side.pivot), targets, items, strict=True
                )
                if source and target
            )
        if not sides:
            data.text.extend(filter(None, targets))

    def _faults_of(
        self, side: Side, others: Sequence[Resource[Any]], known: Known
    ) -> Iterator[Finding]:
        lines = _texts(side.items)
        pairs = list(zip(lines, self.lines(), strict=True))
        profile = Profile(lines, _CHARACTERS_OF_A_SIDE)
        both = f"{side.path} and {self.path}"
        if fault := _misfit(pairs):
            yield Finding(ERROR, f"{both} {fault}\nMend them, or move them away.")
        elif self._is_out_of_place(profile, side.pivot, others, known):
            yield Finding(
                ERROR,
                f"{side.path} does not look like {display_name(side.pivot)}.\n"
                "Check that the two sides are not swapped, and that --source-lang is right.",
            )
        elif side.pivot == USUAL_PIVOT and _lacks_common_words(profile, known[USUAL_PIVOT]):
            yield Finding(
                WARNING,
                f"{side.path} has few of the common words of English. If it is in another "
                "language, add it with --source-lang.",
            )
        elif empty := [n for n, (a, b) in enumerate(pairs, 1) if not (a.strip() and b.strip())]:
            yield Finding(NOTE, f"{both} have an empty side at {counted(empty, 'line')}.")

    def _is_out_of_place(
        self, side: Profile, pivot: str, others: Sequence[Resource[Any]], known: Known
    ) -> bool:
        """Whether the pivot's side is liker to some other language, this one included."""
        if not side.is_enough_to_judge:
            return False
        if pivot in known and known[pivot].is_enough_to_judge:
            expected = side.likeness(known[pivot])
            if self.profile.likeness(known[pivot]) > _MARGIN * expected:
                return True
            return expected < _SURE_LIKENESS and any(
                side.likeness(other) > _MARGIN * expected for other in known.values()
            )
        texts = [other.profile for other in others if other.is_running_text and other is not self]
        return bool(texts) and all(
            side.likeness(text) > _MARGIN * self.profile.likeness(text) for text in texts
        )


class PairedText(ParallelText):
    """Two files: the pivot's, then the language's."""

    @abstractmethod
    def read_both(self) -> tuple[Items, Items]: ...

    @functools.cached_property
    def _both(self) -> tuple[Items, Items]:
        return self.read_both()

    def read(self) -> Items:
        return self._both[1]

    def sides(self) -> Iterator[Side]:
        yield Side(ud_code(self.folder.source_language), self.files[0], self._both[0])


def _lacks_common_words(side: Profile, expected: Profile) -> bool:
    is_judged = side.is_enough_to_judge and expected.is_enough_to_judge
    return is_judged and side.common_words_in(expected) < _LEAST_COMMON_WORDS


def _texts(items: Items) -> list[str]:
    return list(map(text_of, items))


def _words(items: Items, language: str | Segmenter) -> list[Words]:
    trees = [item.words for item in items if not isinstance(item, str)]
    return trees or tokenize_lines(_texts(items), language)


def _count_of_words(texts: Sequence[ParallelText]) -> int:
    """Of the different lines, as far as it matters."""
    lines = dict.fromkeys(line for text in texts for line in text.lines())
    words = map(tokenizer_for(texts[0].folder.language).words, lines)
    return len(list(itertools.islice(itertools.chain.from_iterable(words), FEWEST_WORDS)))


def _misfit(pairs: Sequence[tuple[str, str]]) -> str | None:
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
