"""Where sentences end, as the trees have it."""

from collections.abc import Iterator

from cmtb_plugin.segmentation.learning.choices import (
    Option,
    Weights,
    answered,
    fit,
    score,
    yes_or_no,
)
from cmtb_plugin.segmentation.tokens import Pieces, fold, shape


class LearnedEnds:
    def __init__(self, weights: Weights) -> None:
        self.stored = {"weights": weights}
        self._weights = weights

    @classmethod
    def learn(
        cls, pieces: Pieces, right: list[int], default: list[int], by_word_list: bool
    ) -> "LearnedEnds":
        """From the sentences run together, with their right starts and the default's."""
        starts = set(right)
        places = _places(pieces, default, by_word_list)
        return cls(fit(answered(start, index in starts) for index, start in places))

    def starts(self, pieces: Pieces, default: list[int], by_word_list: bool) -> list[int]:
        if not self._weights:
            return default
        places = _places(pieces, default, by_word_list)
        return [0, *(index for index, start in places if score(start, self._weights) > 0)]


def _places(pieces: Pieces, default: list[int], by_word_list: bool) -> Iterator[tuple[int, Option]]:
    """A sentence may start after a mark and a space; in Thai and its like, after any space."""
    _, texts, gaps = pieces
    starts = set(default)
    for index in range(1, len(texts)):
        by_default = index in starts
        last, first = texts[index - 1 : index + 1]
        if not (by_default or (gaps[index - 1] and (by_word_list or not last[-1].isalnum()))):
            continue
        earlier = texts[index - 2] if index > 1 else " "
        second = texts[index + 1] if index + 1 < len(texts) else " "
        ending, opening = f"{by_default} {shape(last[-1])}", shape(first[0])
        features = [
            f"a {ending}",
            f"b {ending} {opening}",
            f"c {ending} {opening} {shape(second[0])}",
            f"d {ending} {opening} {shape(earlier[0])} {min(len(earlier), 4)}",
            f"e {by_default} {fold(last)}",
            f"f {by_default} {fold(last)} {opening}",
            f"g {ending} {first}",
            f"h {by_default} {fold(earlier)} {fold(last)}",
            f"i {ending} {first} {second}",
        ]
        yield index, yes_or_no(by_default, features)
