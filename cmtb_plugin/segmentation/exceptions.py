"""A user's own list of words to keep whole, and of tokens with their parts."""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence

import regex

from cmtb_plugin.corpus.lines import Words, line_error, read_lines
from cmtb_plugin.segmentation.cutting import MAX_WORD_LENGTH
from cmtb_plugin.segmentation.letters import ROLES
from cmtb_plugin.segmentation.tokens import Pieces, cased_like, composed, fold
from cmtb_plugin.segmentation.unspaced import UNSPACED
from cmtb_plugin.storage.atomic import PathLike

_SEPARATOR = re.compile(r"\s+=(?:\s+|$)|\s*\t\s*")
_MARKS = re.compile(rf"({'|'.join(ROLES)}) ?:\s+(.+)", re.IGNORECASE)
_LEFT_OVER = re.compile(r"\S(?:.*\S)?")
_SPACED_LETTER = regex.compile(rf"[[\p{{L}}\p{{M}}\p{{N}}]--{UNSPACED}]", regex.V1)
_NO_EDGE = regex.compile(r"\p{M}|\u200d|(?<=\u200d)")


class Exceptions:
    """Each token with its words, or with none if it stays whole.

    A token in lower case stands for its capitalised spellings too.
    """

    def __init__(self, entries: Mapping[str, Sequence[str]]) -> None:
        self.stored = {token: list(words) for token, words in entries.items()}
        self._entries = {_plain(token): tuple(words) for token, words in entries.items()}
        self._lengths: dict[str, list[int]] = {}
        for token in sorted(entries, key=len, reverse=True):
            for first in {token[0], token[0].upper()[0], *("'’‘" if token[0] in "'’‘" else "")}:
                lengths = self._lengths.setdefault(first, [])
                if len(token) not in lengths:
                    lengths.append(len(token))
        self._start = re.compile("|".join(map(re.escape, self._lengths)))

    def words(self, token: str) -> Words | None:
        """The token's words, if it is listed."""
        if (words := self._entries.get(_plain(token))) is not None:
            return words or (token,)
        if (words := self._entries.get(fold(token))) is not None:
            return cased_like(token, words) if words else (token,)
        return None

    def imposed_on(self, pieces: Pieces, text: str) -> Pieces:
        """The pieces of the text, cut again so that each listed token is one piece."""
        found = list(self._find(text, pieces)) if self._entries else []
        if not found:
            return pieces
        rest = list(text)
        for start, end in found:
            rest[start:end] = "\n" * (end - start)
        blanked = "".join(rest)
        for start, end in pieces.spans():
            found += [match.span() for match in _LEFT_OVER.finditer(blanked, start, end)]
        return Pieces.at(sorted(found), text)

    def _find(self, text: str, pieces: Pieces) -> Iterator[tuple[int, int]]:
        """The longest listed token at each place, from left to right."""
        edges = set(itertools.chain.from_iterable(pieces.spans()))

        def is_edge(at: int, own: str) -> bool:
            # "del" is not found in "del-tree", but "il-" is found in "il-qattus".
            return at in edges or not (_SPACED_LETTER.match(own) or _NO_EDGE.match(text, at))

        end = 0
        for match in self._start.finditer(text):
            start = match.start()
            if start < end or not is_edge(start, match[0]):
                continue
            for length in self._lengths[match[0]]:
                token = text[start : start + length]
                if (
                    len(token) == length
                    and self.words(token)
                    and is_edge(start + length, token[-1])
                ):
                    end = start + length
                    yield start, end
                    break


def read_exceptions(path: PathLike) -> tuple[dict[str, list[str]], dict[str, str]]:
    """The tokens with their words, and the marks with their roles.

    A line is `word`, `token = word word` or `letters: + :`. A tab does for the equals sign.
    """
    entries: dict[str, list[str]] = {}
    marks: dict[str, str] = {}
    for number, line in read_lines(path):
        line = composed(line).strip()
        if not line or line == "#" or line.startswith("# "):
            continue
        if stated := _MARKS.fullmatch(line):
            own = "".join(stated[2].split())
            marks |= {mark: stated[1].lower() for mark in own if not mark.isalnum()}
            continue
        token, *rest = _SEPARATOR.split(line, maxsplit=1)
        words = "".join(rest).split()
        fault = ""
        if rest and words == token.split():
            token, words = " ".join(words), []
        elif rest and (not words or "=" in words):
            fault = "one token and its words are expected.\nWrite a line such as: del = de el"
        elif len(token.split()) > 1:
            fault = (
                f"{token!r} has a space in it.\nFor a token and its words, write: del = de el\n"
                "For one word with a space, write it on both sides: he deus = he deus"
            )
        elif len(words) == 1:
            fault = f"{token!r} would become another word.\nGive two words or more, or none."
        if len(token) > MAX_WORD_LENGTH:
            fault = f"the token is over the limit of {MAX_WORD_LENGTH} characters."
        elif not fault and entries.setdefault(token, words) != words:
            fault = f"{token!r} is listed before with other words.\nKeep one of the two lines."
        if fault:
            raise line_error(path, number, fault)
    return entries, marks


def _plain(token: str) -> str:
    return token.replace("’", "'").replace("‘", "'")
