"""Where tokens end within a chunk, the stretch of text between two spaces."""

import functools
import itertools
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

import regex

from cmtb_plugin.corpus.lines import Words
from cmtb_plugin.segmentation.cutting import MAX_WORD_LENGTH, REMEMBERED_CHUNKS
from cmtb_plugin.segmentation.learning.choices import (
    Example,
    Option,
    Weights,
    answered,
    fit,
    score,
    yes_or_no,
)
from cmtb_plugin.segmentation.tokens import Pieces, fold, shape
from cmtb_plugin.segmentation.unspaced import has_unspaced_script

# Thai and Lao write some vowels before their consonant, and no word starts with the others.
_LETTER = regex.compile(r"\p{Logical_Order_Exception}?\X[ะาๅະາ]?", regex.DOTALL)
_LEAST_CUTS_WITHIN_WORDS = 5
_SURE_CUT = yes_or_no(True, ())


class LearnedCuts:
    """`within_words` allows cuts between two letters of a script that has spaces."""

    def __init__(self, weights: Weights, vocabulary: Sequence[str], within_words: bool) -> None:
        self.stored = {
            "weights": weights,
            "vocabulary": list(vocabulary),
            "within_words": within_words,
        }
        self._weights = weights
        self._is_known = frozenset(vocabulary).__contains__
        self._within_words = within_words
        self._cut_chunk = functools.lru_cache(REMEMBERED_CHUNKS)(self._pieces_of)

    @classmethod
    def learn(cls, sentences: Sequence[tuple[Pieces, Pieces, bool]]) -> "LearnedCuts":
        """From each sentence's right pieces, the default's, and whether that used a word list."""
        counts = Counter(fold(text) for right, _, _ in sentences for text in right.texts)
        missed = sum(_missed_cuts(right, default) for right, default, _ in sentences)
        within_words = missed >= _LEAST_CUTS_WITHIN_WORDS
        examples = (e for sentence in sentences for e in _examples(*sentence, counts, within_words))
        return cls(fit(examples), sorted(counts), within_words)

    def cut(self, default: Pieces, by_word_list: bool) -> Pieces:
        if not self._weights:
            return default
        found = list(_chunks(default))
        chunks = [self._cut_chunk(chunk, after, by_word_list) for _, chunk, after, _ in found]
        return Pieces.of_chunks(default.before, chunks, [gap for _, _, _, gap in found])

    def _pieces_of(self, chunk: Words, following: str, by_word_list: bool) -> Words:
        places = _places(chunk, following, by_word_list, self._within_words, self._is_known)
        text = "".join(chunk)
        cuts = [0, *(at for at, cut in places if score(cut, self._weights) > 0), len(text)]
        return tuple([text[start:end] for start, end in itertools.pairwise(cuts)])


def _chunks(pieces: Pieces) -> Iterator[tuple[int, Words, str, str]]:
    """Each chunk's first index, its pieces, the shape of what follows it, and the gap between."""
    _, texts, gaps = pieces
    start = 0
    for end, gap in enumerate(gaps, 1):
        if gap or end == len(texts):
            # What follows matters only to a chunk that ends in a mark.
            matters = end < len(texts) and not texts[end - 1][-1].isalpha()
            yield start, tuple(texts[start:end]), shape(texts[end][0]) if matters else "", gap
            start = end


def _places(
    chunk: Words,
    following: str,
    by_word_list: bool,
    within_words: bool,
    is_known: Callable[[str], bool],
) -> Iterator[tuple[int, Option]]:
    """Each offset where the chunk may be cut, with the option of cutting it there."""
    text = "".join(chunk)
    between_letters = by_word_list or (within_words and not has_unspaced_script(text))
    if len(chunk) == 1 and text.isalpha() and not between_letters:
        return
    folded = fold(text)
    letters = f"   {folded if len(folded) == len(text) else text}   "
    shapes = f"   {shape(text)} {following} "
    forms = ["", *map(fold, chunk), "", ""]
    end = 3
    for index, piece in enumerate(chunk, 1):
        start, end = end, end + len(piece)
        last, form, next_one, further = forms[index - 1 : index + 3]
        has_form = is_known(form)
        # A word list seldom joins letters wrongly in a word that the trees have too.
        is_settled = by_word_list and has_form and shapes[start:end].isalpha()
        for offset in () if is_settled else _inner_offsets(piece, between_letters):
            at = start + offset
            left, right = letters[start:at], letters[at:end]
            has_left, has_right = is_known(left), is_known(right)
            known = has_left or is_known(last + left), has_right or is_known(right + next_one)
            if by_word_list and not any(known) and shapes[at - 1 : at + 1] == "xx":
                continue
            features = [
                _named("-k", has_form, known, min(len(left), 3), min(len(right), 3)),
                _named("-j", has_form, has_left, has_right, known),
                f"-l {left}",
                f"-r {right}",
                f"-w {left} {right}",
            ]
            yield at - 3, yes_or_no(False, features + _around(at, letters, shapes, "-"))
        if not next_one:
            return
        has_both, has_next = is_known(form + next_one), is_known(next_one)
        has_three = is_known(last + form + next_one) or is_known(form + next_one + further)
        edge = shapes[end - 1 : end + 1]
        # Nor does it part two such words wrongly, unless the trees show them joined.
        if is_settled and has_next and edge == "xx" and not (has_both or has_three):
            yield end - 3, _SURE_CUT
            continue
        features = [
            _named("+k", (has_both, has_form, has_next)),
            _named("+n", min(len(form), 5), min(len(next_one), 5), edge),
            f"+l {form} {edge[1]}",
            f"+r {next_one} {edge[0]}",
            f"+w {form} {next_one}",
            _named("+K", (has_both, has_form, has_next), min(len(form), 4), min(len(next_one), 4)),
            f"+L {form} {has_next}",
            f"+R {next_one} {has_form}",
            _named("+t", has_three),
        ]
        yield end - 3, yes_or_no(True, features + _around(end, letters, shapes, "+"))


@functools.lru_cache(REMEMBERED_CHUNKS)
def _named(*values: object) -> str:
    """The name of a feature that has few values, which is quicker looked up than written."""
    return " ".join(map(str, values))


def _around(at: int, letters: str, shapes: str, default: str) -> list[str]:
    return [
        f"{default}s {shapes[at - 1 : at + 1]}",
        f"{default}S {shapes[at - 2 : at + 2]}",
        f"{default}T {shapes[at - 1 : at + 3]}",
        f"a {letters[at - 2 : at]}",
        f"b {letters[at - 1 : at + 1]}",
        f"c {letters[at : at + 2]}",
        f"d {letters[at - 3 : at]}",
        f"e {letters[at - 2 : at + 1]}",
        f"f {letters[at - 1 : at + 2]}",
        f"g {letters[at : at + 3]}",
    ]


@functools.lru_cache(REMEMBERED_CHUNKS)
def _inner_offsets(piece: str, between_letters: bool) -> tuple[int, ...]:
    # A cut beside a no-break space or an invisible character would put it at a token's edge.
    if len(piece) > MAX_WORD_LENGTH or not piece.isprintable():
        return ()
    kinds = shape(piece)
    return tuple(
        at
        for at in itertools.accumulate(map(len, _LETTER.findall(piece)[:-1]))
        if between_letters or not kinds[at - 1 : at + 1].isalpha()
    )


def _missed_cuts(right: Pieces, default: Pieces) -> int:
    """How many right cuts between two letters the default lacks, in scripts with spaces."""
    ends = {end for _, end in default.spans()}
    return sum(
        not gap and end not in ends and shape(pair).isalpha() and not has_unspaced_script(pair)
        for (_, end), gap, (text, following) in zip(
            right.spans(), right.gaps, itertools.pairwise(right.texts), strict=False
        )
        for pair in [text[-1] + following[0]]
    )


def _examples(
    right: Pieces, default: Pieces, by_word_list: bool, counts: Counter[str], within_words: bool
) -> Iterator[Example]:
    own = Counter(map(fold, right.texts))

    def is_known(form: str) -> bool:
        # New text has unknown words, so a sentence is shown only the words of the others.
        return counts[form] > own[form]

    ends = {end for _, end in right.spans()}
    spans = default.spans()
    for first, chunk, following, _ in _chunks(default):
        for at, cut in _places(chunk, following, by_word_list, within_words, is_known):
            yield answered(cut, spans[first][0] + at in ends)
