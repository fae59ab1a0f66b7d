"""Putting a corrected round back into the corpus that it came from."""

import itertools
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from typing import NamedTuple

from cmtb_plugin.annotation.sentence_ids import id_of, with_id, with_unique_ids
from cmtb_plugin.corpus.authorship import (
    ARC,
    CHECKED,
    COLUMNS,
    RECORD,
    Author,
    authors_of,
    has_record,
    is_checked,
    is_touched,
    with_checked,
)
from cmtb_plugin.corpus.checked import checked_among
from cmtb_plugin.corpus.copies import without_copies
from cmtb_plugin.corpus.letters import letters_of, unshared
from cmtb_plugin.corpus.sentence import BLANK, Sentence
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.parsing.columns import with_comments
from cmtb_plugin.parsing.doubt import without_doubt

_MOST_PARTS = 5
"""Into so many a sentence may have been split, or from so many joined."""
_MOST_UNSHARED, _MOST_LOST, _SLACK = 0.2, 0.15, 4
"""Of the letters of a sentence and its correction; and in letters, for a short one."""
_PART_OF_AN_ID = re.compile(r"(?<=\d)[a-z]+$|[-_.][^-_.]+$")
_NEVER_RESTORED = {BLANK, RECORD, CHECKED, "SpaceAfter", "SpacesAfter", "sent_id", "text"}


@dataclass
class Merged:
    sentences: list[Sentence]
    checked: int = 0
    changed: int = 0
    """Sentences of the round that are not checked throughout."""
    untouched: int = 0
    added: int = 0
    """Those of the checked and changed ones that the corpus did not have."""
    overruled: list[tuple[Sentence, Sentence]] = field(default_factory=list)
    """Sentences of the corpus that held other work of the user's, each with its successor."""


class _Match(NamedTuple):
    unshared: int
    parts: int
    """How many sentences of the round take the place of those in `span`."""
    span: tuple[int, int]


def merge(
    corpus: Sequence[Sentence], corrected: Sequence[Sentence], which: str | None = None
) -> Merged:
    """Sentences that count as checked by `which` are marked so. Untouched ones are passed over."""
    corrected = without_copies(corrected)
    checked = checked_among(corrected, which)
    new = [_marked(s) if yes else s for s, yes in zip(corrected, checked, strict=True)]
    restorer, finder = _Restorer(corrected), _Finder(corpus, corrected)
    places = [[sentence] for sentence in corpus]
    merged, added, at = Merged([]), [], 0
    while at < len(new):
        match = finder.match(at)
        parts = new[at : at + (match.parts if match else 1)]
        at += len(parts)
        if not any(is_checked(part) or is_touched(part) for part in parts):
            merged.untouched += len(parts)
            continue
        merged.checked += sum(map(is_checked, parts))
        merged.changed += len(parts) - sum(map(is_checked, parts))
        if match is None:
            finder.refuse_if_known(parts[0])
            added += parts
            continue
        start, end = match.span
        old = list(itertools.chain.from_iterable(places[start:end]))
        merged.overruled += [(s, parts[0]) for s in old if _loses_work(s, parts)]
        places[start:end] = [restorer.restored(parts, corpus[start:end])] + [[]] * (end - start - 1)
    sentences = [*itertools.chain.from_iterable(places), *added]
    return replace(merged, sentences=with_unique_ids(sentences, corpus), added=len(added))


def _marked(sentence: Sentence) -> Sentence:
    return without_doubt(sentence if is_checked(sentence) else with_checked(sentence))


def _loses_work(old: Sentence, parts: Sequence[Sentence]) -> bool:
    """Tags that came with the corpus are there to be corrected, and so is all a model wrote."""
    authors = authors_of(old)
    cells = [
        (column, word, cell)
        for column in (COLUMNS if has_record(old) or is_checked(old) else ARC)
        for word, cell in enumerate(getattr(old, column))
        if authors[column][word] == Author.USER or (is_checked(old) and cell not in (None, BLANK))
    ]
    return bool(cells) and not any(
        part.words == old.words and all(getattr(part, c)[word] == cell for c, word, cell in cells)
        for part in parts
    )


class _Finder:
    def __init__(self, corpus: Sequence[Sentence], corrected: Sequence[Sentence]) -> None:
        self._corpus, self._corrected = corpus, corrected
        self._old, self._new = list(map(letters_of, corpus)), list(map(letters_of, corrected))
        self._by_id: dict[str | None, list[int]] = defaultdict(list)
        self._parts: dict[str, list[int]] = defaultdict(list)
        self._by_letters: dict[str, list[int]] = defaultdict(list)
        for place, sentence in enumerate(corpus):
            self._by_letters[self._old[place]].append(place)
            if name := id_of(sentence):
                self._by_id[name].append(place)
                self._parts[_PART_OF_AN_ID.sub("", name)].append(place)

    def match(self, at: int) -> _Match | None:
        """By sent_id, by that of which it names a part (12 for 12a), or else by the letters."""
        name = id_of(self._corrected[at]) or ""
        ends = range(at + 1, at + _MOST_PARTS + 1)
        same = (place for end in ends for place in self._by_letters["".join(self._new[at:end])])
        # An earlier merge may have split the sentence.
        own = self._by_id[name] and self._by_id[name] + self._parts[name]
        for starts in (own, self._by_id[_PART_OF_AN_ID.sub("", name)], same):
            if best := min(filter(None, (self._fit(at, start) for start in starts)), default=None):
                return best
        return None

    def refuse_if_known(self, sentence: Sentence) -> None:
        for place in self._by_id[id_of(sentence)]:
            raise CmtbError(
                f"{sentence.where} has the sent_id {id_of(sentence)}, but is another sentence than "
                f"{self._corpus[place].where}.\nMend its sent_id, or give it a new one to add it."
            )

    def _fit(self, at: int, start: int) -> _Match | None:
        """Of as many sentences on each side as leave the fewest letters unshared."""
        if self._new[at] == self._old[start]:
            return _Match(0, 1, (start, start + 1))
        fitting = []
        for parts, count in itertools.product(range(1, _MOST_PARTS + 1), repeat=2):
            if at + parts > len(self._new) or start + count > len(self._old):
                continue
            new, old = (
                "".join(self._new[at : at + parts]),
                "".join(self._old[start : start + count]),
            )
            if abs(len(new) - len(old)) <= max(_MOST_LOST * len(old), _SLACK):
                fitting.append((unshared(new, old), parts, count, len(new) + len(old)))
        if not fitting:
            return None
        cost, parts, count, letters = min(fitting)
        fits = cost <= max(_MOST_UNSHARED * letters, min(_SLACK, letters // 2))
        return _Match(cost, parts, (start, start + count)) if fits else None


class _Restorer:
    """Some editors drop comments and MISC. Kinds that all the round lacks come from the corpus."""

    def __init__(self, corrected: Sequence[Sentence]) -> None:
        items = (item for s in corrected for misc in s.misc for item in misc.split("|"))
        comments = (line for sentence in corrected for line in _comments(sentence))
        self._known = _NEVER_RESTORED | set(map(_key, itertools.chain(items, comments)))

    def restored(self, parts: Sequence[Sentence], old: Sequence[Sentence]) -> list[Sentence]:
        old = list(map(without_doubt, old))
        words = [word for sentence in old for word in sentence.words]
        old_misc = [misc for sentence in old for misc in sentence.misc]
        misc = [misc for part in parts for misc in part.misc]
        matcher = SequenceMatcher(None, words, [w for part in parts for w in part.words], False)
        for source, target, size in matcher.get_matching_blocks():
            for step in range(size):
                own = [item for item in misc[target + step].split("|") if item != BLANK]
                lost = self._lost(old_misc[source + step].split("|"))
                misc[target + step] = "|".join([*lost, *own]) or BLANK
        cells = iter(misc)
        first, *others = (replace(p, misc=tuple(itertools.islice(cells, len(p)))) for p in parts)
        first = with_comments(first, self._lost([x for s in old for x in _comments(s)]))
        return [with_id(first, id_of(old[0]) or id_of(first)), *others]

    def _lost(self, items: Sequence[str]) -> list[str]:
        return [item for item in items if _key(item) not in self._known]


def _comments(sentence: Sentence) -> list[str]:
    return [line for _, line in sentence.other_lines if line.startswith("#")]


def _key(item: str) -> str:
    return item.lstrip("#").partition("=")[0].strip()
