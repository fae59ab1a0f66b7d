"""Text to pieces, by Unicode's classes of characters.

Every pattern here looks only a bounded way past what it matches, so time is linear in the text.
"""

import functools
import itertools
import re

import regex

from cmtb_plugin.corpus.lines import Words
from cmtb_plugin.segmentation.conventions import Conventions
from cmtb_plugin.segmentation.letters import masking
from cmtb_plugin.segmentation.tokens import APOSTROPHES, HYPHENS, Pieces, fold
from cmtb_plugin.segmentation.unspaced import UNSPACED, UNSPACED_RUN, is_plain_run, listed_words

REMEMBERED_CHUNKS = 100_000
MAX_WORD_LENGTH = 100
"""Rules about words leave longer ones alone."""

# Direction marks, the soft hyphen and their like. Within a word they are a part of it.
_INVISIBLE = r"\u00ad\u061c\u200e\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff"
_GAP = rf"\s\u200b\x00-\x1f\x7f-\x9f{_INVISIBLE}"
_JOINERS = r"\u200c\u200d\ufe0e\ufe0f"
_NO_GAP = (
    rf"(?<=\w)[{_INVISIBLE}]+(?=\w)"
    r"|(?<=\d)[\u00a0\u202f](?=\d{3}(?!\d))"
    r"|(?<=[\u1820-\u18aa])\u202f(?=[\u1820-\u18aa])"  # Mongolian, before a suffix.
)
_CHUNK = re.compile(rf"([^{_GAP}{_JOINERS}][^{_GAP}]*(?:(?:{_NO_GAP})[^{_GAP}]+)*)")

_CLINGING = r"[\p{M}\p{Emoji_Modifier}\u200c\u200d\U000e0020-\U000e007f]"
_ADDRESS = (
    r"(?:(?:https?|ftp)://|www\.)[[\p{L}\p{M}\p{N}!-~]--[<>\"]]*[\p{L}\p{M}\p{N}/=]"
    r"|[A-Za-z0-9][A-Za-z0-9._+-]{0,63}@[A-Za-z0-9-]{1,63}(?:\.[A-Za-z0-9-]{1,63})+"
)
_MARKS = (
    r"[:;]-?(?:\)|[(DP]$)|&#?\w{2,6};|[.!?…]+|''|``|,,|:+|፡+"
    r"|(?P<mark>[-=_*~#+<>/\\|^—–।])(?P=mark)*|\p{Regional_Indicator}{2}"
)
_WITHIN_WORD = (
    rf"[{_INVISIBLE}\u00a0\u202f]+"
    rf"|(?<=[\p{{L}}\p{{M}}\d])[{APOSTROPHES}´`·՚՛՜՞׳״](?=\p{{L}})"
    r"|(?<=\p{Hebrew})\"(?=\p{Hebrew}\p{Hebrew}?\p{Hebrew}?(?!\p{Hebrew}))"
    r"|(?<=\d)[.,:/'’٫٬](?=\d)"
    # Names of sites and files, and "t.ex", but no sentence end that lacks its space.
    r"|(?<=\p{L})\.(?=[\p{Ll}--\p{Georgian}])"
    r"|(?<=(?<![\p{L}\p{M}])(?:\p{L}\p{M}{0,2}){1,2})\.(?=(?:\p{L}\p{M}{0,2}){1,3}(?![\p{L}\p{M}]))"
    # A colon marks an ending, as in "EU:s", or a long vowel.
    r"|:['’]?(?=\p{Ll})|(?<=\p{Lu})&(?=\p{Lu})|(?<!\d)=(?=\p{L})"
)
# Tone letters, the modifier colon and their like; raised digits; the private letters of a font.
_MODIFIERS = r"\u02c2-\u02ff\ua700-\ua721\ua789\ua78a"
_TONES = r"¹²³⁰⁴-⁹⁻"
_HYPHEN = regex.compile(f"([{HYPHENS}])")


class Cutter:
    def __init__(self, conventions: Conventions) -> None:
        self._conventions = conventions
        self._prefix = regex.compile(rf"(?:{conventions.prefixes or '(?!)'})(?=[\p{{L}}\d])")
        self._suffix = regex.compile(
            rf"(?<=[\p{{L}}\p{{M}}\d])(?:{conventions.suffixes or '(?!)'})$"
        )
        self._masked = masking(conventions.marks) if conventions.marks else None
        self._cut_chunk = [
            functools.lru_cache(REMEMBERED_CHUNKS)(functools.partial(self._pieces_of, by_word_list))
            for by_word_list in (False, True)
        ]

    def cut(self, text: str, by_word_list: bool) -> Pieces:
        """Periods and apostrophes at the edge of a word come apart: only the context can tell."""
        parts = _CHUNK.split(text)
        chunks = list(map(self._cut_chunk[by_word_list], parts[1::2]))
        return Pieces.of_chunks(parts[0], chunks, parts[2::2])

    def _pieces_of(self, by_word_list: bool, chunk: str) -> Words:
        """Most chunks are one word or one run, and are spared the long pattern."""
        if self._masked and "://" not in chunk and (masked := self._masked(chunk)) != chunk:
            lengths = map(len, self._by_pattern(by_word_list, masked))
            ends = itertools.accumulate(lengths, initial=0)
            return tuple(chunk[start:end] for start, end in itertools.pairwise(ends))
        if by_word_list:
            return listed_words(chunk) if is_plain_run(chunk) else self._by_pattern(True, chunk)
        if chunk.isalpha():
            return self._without_clitics(chunk)
        if _is_plain_word(chunk):
            return self._words_in(chunk)
        if chunk[-1] in ",." and _is_plain_word(chunk[:-1]):
            return (*self._cut_chunk[False](chunk[:-1]), chunk[-1])
        return self._by_pattern(False, chunk)

    def _by_pattern(self, by_word_list: bool, chunk: str) -> Words:
        pieces: list[str] = []
        for match in _piece_pattern(by_word_list).finditer(chunk):
            if match.lastgroup == "run":
                pieces += listed_words(match[0])
            elif match.lastgroup == "word":
                pieces += self._words_in(match[0])
            elif self._conventions.repeats_apart and not match[0].strip("!?"):
                pieces += match[0]
            else:
                pieces.append(match[0])
        return tuple(pieces)

    def _words_in(self, word: str) -> Words:
        rules = self._conventions
        if not rules.hyphens_apart or fold(word) in rules.whole:
            return self._without_clitics(word)
        parts = [part for part in _HYPHEN.split(word) if part]
        if len(parts) > 2 and fold(parts[0]) in rules.bound:
            parts[:3] = ["".join(parts[:3])]
        return tuple(piece for part in parts for piece in self._without_clitics(part))

    def _without_clitics(self, word: str) -> Words:
        rules = self._conventions
        # Every prefix ends in a mark.
        if not rules.suffixes and (not rules.prefixes or word.isalpha()):
            return (word,)
        form = fold(word)
        if form in rules.whole or not len(form) == len(word) <= MAX_WORD_LENGTH:
            return (word,)
        if prefix := self._prefix.match(form):
            return (word[: prefix.end()], *self._without_clitics(word[prefix.end() :]))
        if rules.suffixes and (suffix := self._suffix.search(form)):
            return (*self._without_clitics(word[: suffix.start()]), word[suffix.start() :])
        return (word,)


def _is_plain_word(text: str) -> bool:
    """Whether it has only letters, and single hyphens or apostrophes between them."""
    return all(map(str.isalpha, text.replace("'", "-").replace("’", "-").split("-")))


@functools.cache
def _piece_pattern(by_word_list: bool) -> regex.Pattern[str]:
    letter = rf"[\p{{L}}\p{{M}}\p{{Nd}}\p{{Nl}}\p{{Co}}{_MODIFIERS}\u200c\u200d\u180e་]"
    run = "(?!)"
    if by_word_list:
        letter, run = f"[{letter}--{UNSPACED}]", UNSPACED_RUN
    # A hyphen may end a word, as in "pre- and postwar".
    ending = rf"(?<=\p{{L}})(?:[{HYPHENS}](?=,?$)|[׳՚՛՜՞])|(?<=\b\p{{Lu}}{{1,2}})\$|(?<=\b[nN])°"
    # The Leipzig rules write a clitic with an equals sign towards its host.
    opening, ending = r"(?<!\w)=(?=\p{L})", rf"{ending}|(?<!\d)=(?=[.,;:!?]*$)"
    part = rf"{letter}+(?:(?<!\d)[{_TONES}]+{letter}*)*"
    word = rf"(?:{opening})?{part}(?:(?:[{HYPHENS}]|_+|{_WITHIN_WORD}){part})*(?:{ending})?"
    # An emoji is one piece with its skin tone, and with the emoji that are joined to it.
    mark = rf"(?:{_MARKS}|.)(?:\u200d\p{{Extended_Pictographic}}|{_CLINGING}|[{_INVISIBLE}])*"
    return regex.compile(
        rf"{_ADDRESS}|(?P<run>{run})|(?P<word>{word})|{mark}", regex.V1 | regex.DOTALL
    )
