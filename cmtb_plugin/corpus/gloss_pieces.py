"""Cutting a gloss into pieces, and telling its grammatical labels from its lexical part.

Case is the first clue: `ERG` is a label, known or not. `Erg` and `erg` are labels if the table
has them. A spelling that is also an ordinary word, such as `top`, is settled by its neighbours.
"""

import itertools
import re
import unicodedata
from collections.abc import Container, Iterator
from dataclasses import dataclass

ARGUMENT_LETTERS = frozenset("SAOPE")
"""Beside a person: subject, agent, object, patient, and the ergative set of Mayan grammars."""

_TOKEN = re.compile(r"[^-‐‑–=~<>\s._:;,\\/+&@|()\[\]{}?*!\"«»“”]+")
_MORPHEME_BREAK = re.compile(r"[-‐‑–=~<>]")
_CASE_RUNS = re.compile(r"9+|A+(?!a)|A+a+|a+")
_LOOK_ALIKES = str.maketrans("АВЕКМНОРСТХΑΒΕΙΚΜΝΟΡΤΧ", "ABEKMHOPCTXABEIKMNOPTX")
_LONGEST_RUN_OF_LABELS = 24


@dataclass
class Piece:
    text: str
    gap: str
    """The marks between the last piece and this one."""
    morpheme: int
    bracketed: bool
    is_label: bool = False


@dataclass(frozen=True)
class Spellings:
    """What a table knows of how labels are written."""

    known: Container[str]
    """In capitals."""
    ordinary: Container[str]
    """Spellings of labels that are also words or names."""
    stated: dict[str, bool]
    """Whether it is a label, for each spelling that the user has settled."""

    def pieces(self, gloss: str) -> list[Piece]:
        pieces = list(self._cut(gloss))
        for piece in pieces:
            piece.is_label = self.stated.get(piece.text, self._is_sure_label(piece.text))
        capitals = any(p.is_label and p.text.isupper() and len(p.text) > 1 for p in pieces)
        # From the end, so that of two doubtful pieces the first is left as the stem.
        for index in reversed(range(len(pieces))):
            piece = pieces[index]
            if not piece.is_label and piece.text not in self.stated:
                piece.is_label = self._is_label_here(pieces, index, capitals, "=" in gloss)
        return pieces

    def _is_sure_label(self, text: str) -> bool:
        if text.isdecimal():
            return text in "1234" and len(text) == 1
        if text in self.ordinary:
            return False
        if len(text) == 1:
            return text.isupper() and (text.isascii() or text in self.known)
        return text.upper() in self.known or (text.isupper() and text != "OK")

    def _is_label_here(self, pieces: list[Piece], index: int, capitals: bool, clitic: bool) -> bool:
        piece = pieces[index]
        text, before = piece.text, pieces[:index]
        others = before + pieces[index + 1 :]
        if text.isdecimal():
            return bool(others) and len(text) <= 2
        fused = [p for p in others if p.morpheme == piece.morpheme]
        if len(text) == 1 and before and not piece.gap and before[-1].text.isdecimal():
            return True
        if text.upper() not in self.known:
            stem_first = any(p.text.islower() or p.is_label for p in before)
            attached = piece.gap.strip() in (".", "-", ":", "") and " " not in piece.gap[-1:]
            classed = bool(before) and before[-1].text.isdecimal() and bool(piece.gap)
            return text.istitle() and stem_first and attached and not capitals and not classed
        is_word = [not p.is_label and not p.text.isdecimal() for p in others]
        stems = list(itertools.compress(others, is_word))
        if any(stem.morpheme == piece.morpheme for stem in stems):
            return not text.islower() and bool(before) and piece.gap == "."
        within_compound = any(is_word[:index]) and any(is_word[index:])
        if text.islower() and (capitals or within_compound):
            return False
        with_person = any(p.is_label and p.text.isdecimal() for p in fused) and not text.isupper()
        return bool(stems) or with_person or (clitic and not others and len(text) > 2)

    def _cut(self, gloss: str) -> Iterator[Piece]:
        gloss = "".join(map(_full_size, unicodedata.normalize("NFC", gloss)))
        end = morpheme = depth = 0
        last = ""
        for token in _TOKEN.finditer(gloss):
            gap, end = gloss[end : token.start()], token.end()
            morpheme += bool(_MORPHEME_BREAK.search(gap))
            depth += sum(map(gap.count, "([{")) - sum(map(gap.count, ")]}"))
            after_person = gap == "." and bool(re.fullmatch("[123][A-Z]+", last))
            last = token[0].strip("'’‘")
            for text in self._cut_token(last, after_person):
                yield Piece(text, gap, morpheme, depth > 0)
                gap = ""

    def _cut_token(self, token: str, after_person: bool) -> list[str]:
        """Finds the breaks that only a change of case shows, as in `1SingGen` and `MIDAPPL1do`."""
        if token.isupper() and re.search("[A-Z]", token):
            token = token.translate(_LOOK_ALIKES)
        if token in self.stated or token.upper() in self.known:
            return [token]
        shape = "".join("9" if c.isdecimal() else "A" if c.isupper() else "a" for c in token)
        texts: list[str] = []
        for run in _CASE_RUNS.finditer(shape):
            text, capitals = token[run.start() : run.end()], run[0].count("A")
            if 0 < capitals < len(text) and text.upper() not in self.known:
                whole = capitals > 1 and text[:capitals] in self.known
                if not whole and text[capitals - 1 :].upper() in self.known:
                    capitals -= 1
                elif capitals == 1 and not (after_person and text[0] in ARGUMENT_LETTERS):
                    capitals = 0
                texts += [*self._cut_run(text[:capitals], False), text[capitals:]]
            else:
                fused = bool(texts) and texts[-1].isdecimal()
                texts += self._cut_run(text, fused) if text.isupper() or fused else [text]
            after_person = False
        return [text for text in texts if any(map(str.isalnum, text))]

    def _cut_run(self, run: str, after_digit: bool) -> list[str]:
        """The fewest known labels that spell the run, or else the run."""
        if len(run) > _LONGEST_RUN_OF_LABELS or run in self.stated:
            return [run]
        shortest = 1 if after_digit and (run.isupper() or len(run) <= 3) else 3
        best: dict[int, list[str]] = {0: []}
        for end in range(1, len(run) + 1):
            ways = [
                [*best[start], part]
                for start in best
                if (part := run[start:end].upper()) in self.known
                and (len(part) >= shortest or part in ("SG", "PL", "DU"))
            ]
            if ways:
                best[end] = min(ways, key=len)
        found = best.get(len(run), [])
        return found if len(found) > 1 else [run]


def _full_size(letter: str) -> str:
    """A small capital as a capital."""
    if letter.isascii():
        return letter
    name = unicodedata.name(letter, "")
    return name[-1] if name[:-1] == "LATIN LETTER SMALL CAPITAL " else letter
