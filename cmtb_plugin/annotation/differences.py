"""Where predicted trees differ from gold ones, and which mistakes are the commonest."""

import bisect
import itertools
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from cmtb_plugin.corpus.sentence import BLANK, Sentence
from cmtb_plugin.corpus.surface import surface_tokens
from cmtb_plugin.errors import CmtbError

Address = tuple[int, int]
"""The index of a sentence, and that of a word in it."""
_Key = tuple[int, int, int, str]
_SHOWN_LETTERS = 20


class Confusion(NamedTuple):
    gold: str
    predicted: str
    wrong_head: bool = False


@dataclass
class Difference:
    """One gold sentence, and the indices of its words that were predicted wrongly."""

    number: int
    gold: Sentence
    predicted: list[Sentence]
    """All that share text with it: one, unless the text was split into sentences otherwise."""
    arcs: dict[int, Confusion] = field(default_factory=dict)
    tags: dict[int, Confusion] = field(default_factory=dict)
    unmatched: set[int] = field(default_factory=set)
    """Words that the prediction does not have, since it splits the text otherwise."""

    @property
    def same_words(self) -> bool:
        return not self.unmatched and list(map(len, self.predicted)) == [len(self.gold)]


def differences(gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> list[Difference]:
    """The gold sentences that differ. What the gold trees leave blank is not compared.

    Words are matched by their place in the text, so the two sides may split it differently.
    """
    words = [[_letters(word) for one in side for word in one.words] for side in (gold, predicted)]
    # With the same words, it does not matter whether both sides name the tokens that hold them.
    (gold_keys, gold_text), (keys, text) = (
        _keys(side, by_tokens=words[0] != words[1]) for side in (gold, predicted)
    )
    ends = [[own[-1][1] for own in side] for side in (gold_keys, keys)]
    if gold_text != text:
        raise _other_text((gold, predicted), (gold_text, text), ends)
    addresses = {key: (s, w) for s, own in enumerate(keys) for w, key in enumerate(own)}
    found = []
    for index, (sentence, own) in enumerate(zip(gold, gold_keys, strict=True)):
        first = bisect.bisect_right(ends[1], own[0][0])
        last = bisect.bisect_left(ends[1], own[-1][1])
        difference = Difference(index + 1, sentence, list(predicted[first : last + 1]))
        _compare(difference, [addresses.get(key) for key in own], predicted)
        if difference.arcs or difference.tags or not difference.same_words:
            found.append(difference)
    return found


def commonest(
    mistakes: Iterable[tuple[Difference, Confusion]],
) -> list[tuple[Confusion, list[Difference]]]:
    """Each confusion with its sentence for every time that it occurs, the commonest first."""
    places = defaultdict(list)
    for difference, confusion in mistakes:
        places[confusion].append(difference)
    return sorted(places.items(), key=lambda item: (-len(item[1]), item[0]))


def _compare(
    difference: Difference, matches: Sequence[Address | None], predicted: Sequence[Sentence]
) -> None:
    gold = difference.gold
    for index, match in enumerate(matches):
        if match is None:
            difference.unmatched.add(index)
            continue
        other, word = predicted[match[0]], match[1]
        head, found = gold.heads[index], other.heads[word]
        if head and found:
            wrong_head = matches[head - 1] != (match[0], found - 1)
        else:
            wrong_head = head not in (None, found)
        if wrong_head or gold.labels[index] not in (BLANK, other.labels[word]):
            difference.arcs[index] = Confusion(gold.labels[index], other.labels[word], wrong_head)
        if gold.tags[index] not in (BLANK, other.tags[word]):
            difference.tags[index] = Confusion(gold.tags[index], other.tags[word])


def _letters(form: str) -> str:
    return "".join(unicodedata.normalize("NFD", form).split()) or form


def _keys(sentences: Sequence[Sentence], by_tokens: bool) -> tuple[list[list[_Key]], str]:
    """For each word: where its token starts and ends in the text, its place there, and its form."""
    keys: list[list[_Key]] = []
    pieces, end = [], 0
    for sentence in sentences:
        keys.append([])
        for token in surface_tokens(sentence if by_tokens else replace(sentence, other_lines=())):
            pieces.append(_letters(token.form))
            start, end = end, end + len(pieces[-1])
            forms = [_letters(sentence.words[index]).lower() for index in token.words]
            keys[-1].extend((start, end, *item) for item in enumerate(forms))
    return keys, "".join(pieces)


def _other_text(
    sides: Sequence[Sequence[Sentence]], texts: Sequence[str], ends: Sequence[Sequence[int]]
) -> CmtbError:
    same = next(i for i, (a, b) in enumerate(itertools.zip_longest(*texts)) if a != b)
    lines = ["the two files do not hold the same text."]
    for sentences, text, own_ends in zip(sides, texts, ends, strict=True):
        where = sentences[min(bisect.bisect_right(own_ends, same), len(sentences) - 1)].where
        rest = unicodedata.normalize("NFC", text[same : same + _SHOWN_LETTERS])
        lines.append(f"{where} goes on with {rest!r}." if rest else f"{where} is the last.")
    return CmtbError("\n".join(lines))
