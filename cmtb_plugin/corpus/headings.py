"""Which column of a table holds the language itself, its translations, and parts of speech."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from cmtb_plugin.catalogue.languages import display_name, same_language
from cmtb_plugin.corpus.columns import is_numbering
from cmtb_plugin.corpus.formats import Input
from cmtb_plugin.corpus.lines import one_line
from cmtb_plugin.corpus.options import Choice
from cmtb_plugin.corpus.parts_of_speech import universal_tag
from cmtb_plugin.corpus.pivot_languages import (
    CONTACT_LANGUAGES,
    guess_language,
    language_named,
    language_of_tag,
    names_of,
    probability_of,
)
from cmtb_plugin.corpus.tables import Row, Table, read_sheets, usual_width
from cmtb_plugin.errors import CmtbError

logger = logging.getLogger(__name__)

# For each role, the headings that are hardly ever an entry, and then those that may be one.
_HEADINGS = {
    "words": (
        "headwords?|lexemes?|lemma|vernacular|lx|(lexeme|citation) form|lexical unit|transcription|"
        "lexème|vedette|lexema|лексема|лемма",
        "words?|forms?|entry|term|text|sentences?|target|original|mots?|forme|phrase|palabras?|"
        "palavras?|frase|oración|forma|wort|satz|слово|предложение|текст|kata",
    ),
    "translation": (
        "gloss(es)?|ge|free translation|glose|glosa|glosse|глосса",
        "translations?|meanings?|definitions?|senses?|source|pivot|traduction|sens|définition|"
        "traducción|significado|definición|tradução|übersetzung|bedeutung|перевод|значение|arti|"
        "terjemahan",
    ),
    "pos": (
        "u?pos|ps|parts? of speech|word class|grammatical (info|category)|partie du discours|"
        "catégorie grammaticale|categoría gramatical|classe gramatical|wortart|часть речи|"
        "kelas kata",
        "category|class|tag|type|catégorie|categoría|categoria|nature",
    ),
    "other": (
        "",
        "id|no|nr|num|number|ref|notes?|comments?|examples?|date|speaker|ipa|pronunciation|count|"
        "frequency|score|notas?|remarques?|примечание",
    ),
}
_ROWS_BEFORE_A_HEADER = 10
_ROWS_TO_GUESS_FROM = 20
_LONGEST_HEADING = 60


class Columns(NamedTuple):
    """Numbered from 0."""

    rows: list[Row]
    """Those under the header."""
    words: int
    translations: dict[str, int]
    """By language."""
    pos: int | None


@dataclass(frozen=True)
class _Heading:
    role: str
    language: str | None = None
    is_sure: bool = False


def sheets_to_read(file: Input, language: str, choices: Sequence[Choice]) -> list[Table]:
    """Those with a header that is understood, or else the first that has several columns."""
    sheets = read_sheets(file)
    wide = [sheet for sheet in sheets if any(sum(map(bool, x.cells)) > 1 for x in sheet.rows)]
    taken = [sheet for sheet in wide if _header(sheet, language, choices) is not None] or wide[:1]
    if not taken:
        raise CmtbError(f"{file.name} has no sheet with two columns.")
    for sheet in sheets:
        if sheet not in taken:
            logger.warning("%s: skipped, since no header names its languages.", sheet.name)
    return taken


def find_columns(
    table: Table, language: str, pivot: str | None, choices: Sequence[Choice] = ()
) -> Columns:
    """By the user's choices, then by the header. Failing those, the pivot language comes first."""
    layout = _Layout(table, language, choices)
    pos = layout.take_pos()
    own, by_language, other = layout.take_sides()
    if other is not None:
        is_known = bool(choices or by_language) or layout.is_sure(own)
        code, is_swapped = _pivot_of(
            layout.values[other], [] if is_known else layout.values[own], pivot
        )
        if code != "en" and not (pivot or is_known or layout.headings):
            raise layout.error(
                "has no column in English.\nName its other language with --source-lang"
            )
        own, other = (other, own) if is_swapped else (own, other)
        by_language.setdefault(code, other)
    taken = {own: display_name(language)} | {n: display_name(x) for x, n in by_language.items()}
    layout.report(taken | ({} if pos is None else {pos: "parts of speech"}))
    return Columns(layout.rows, own, by_language, pos)


class _Layout:
    """A table's columns, with what is known of each."""

    def __init__(self, table: Table, language: str, choices: Sequence[Choice]) -> None:
        at = _header(table, language, choices)
        self.table, self.rows = table, _body(table, at)
        columns = range(max(len(row.cells) for row in table.rows))
        self.values = [[row.cell(n) for row in self.rows if row.cell(n)] for n in columns]
        titles = ["" if at is None else one_line(table.rows[at].cell(n)) for n in columns]
        self.names = [title or f"column {n}" for n, title in enumerate(titles, 1)]
        given = {n: x for n in columns if self.values[n] and (x := _heading(titles[n], language))}
        self.headings = {n: x for n, x in given.items() if x.role not in map(_role, choices)}
        for choice in (choice for choice in choices if choice.name):
            found = [n for n in columns if choice.name.lower() in (titles[n].lower(), str(n + 1))]
            if not found:
                raise self.error(f"has no column {choice.name!r}")
            code = given[found[0]].language if found[0] in given else None
            self.headings[found[0]] = _Heading(_role(choice), choice.language or code, True)
        self.free = [
            n for n in columns if n not in self.headings and not is_numbering(self.values[n])
        ]

    def take_pos(self) -> int | None:
        tagged = [
            n for n in self.free if _holds_tags(self.values[n]) and (n > 1 or len(self.free) > 2)
        ]
        pos = next(iter(self._having("pos") or tagged), None)
        self.free = [n for n in self.free if n != pos]
        return pos

    def take_sides(self) -> tuple[int, dict[str, int], int | None]:
        """The language's own column, translations by language, and one in an unnamed language."""
        words, translations = self._having("words"), self._having("translation")
        wanted, free = (not words) + (not translations), self.free
        if len(free) > wanted:
            free = [n for n in free if 2 * len(self.values[n]) > len(self.rows)]
        if wanted and len(free) != wanted:
            raise self.error("does not show which columns hold the language and its translation")
        by_language: dict[str, int] = {}
        unnamed = []
        for n in translations:
            if code := self.headings[n].language:
                by_language.setdefault(code, n)
            elif self.is_sure(n) or not by_language:
                unnamed.append(n)
        other = next(iter(unnamed if translations else free), None)
        return words[0] if words else free[-1], by_language, other

    def is_sure(self, column: int) -> bool:
        return column in self.headings and self.headings[column].is_sure

    def report(self, taken: dict[int, str]) -> None:
        parts = [f"{what} from {self.names[n]}" for n, what in taken.items()]
        left = [self.names[n] for n, values in enumerate(self.values) if values and n not in taken]
        rest = f" Not taken: {', '.join(left)}. --column ROLE=NAME chooses others." if left else ""
        logger.warning("%s: %s.%s", self.table.name, "; ".join(parts), rest)

    def error(self, fault: str) -> CmtbError:
        listed = [
            f"{n + 1}: {self.names[n]} ({x[0][:30]!r})" for n, x in enumerate(self.values) if x
        ]
        return CmtbError(
            f"{self.table.name} {fault}.\nIts columns are {', '.join(listed)}.\n"
            "Choose by heading or number, as in --column words=2 --column translation-en=1."
        )

    def _having(self, role: str) -> list[int]:
        """Those that name their language first, and then the sure ones."""
        found = [n for n, heading in self.headings.items() if heading.role == role]
        return sorted(found, key=lambda n: (not self.headings[n].language, not self.is_sure(n)))


def _role(choice: Choice) -> str:
    return "words" if choice.role == "text" else choice.role


def _pivot_of(first: list[str], second: list[str], pivot: str | None) -> tuple[str, bool]:
    """The language of translations that have no heading, and whether they are the `second`."""
    expected = pivot or "en"
    is_foreign = sum(map(str.isascii, first)) < len(first) / 2
    if expected not in CONTACT_LANGUAGES or (len(first) < _ROWS_TO_GUESS_FROM and not is_foreign):
        return expected, False
    if probability_of(expected, first) < 0.1 and probability_of(expected, second) > 0.9:
        return expected, True
    return pivot or guess_language(first), False


def _header(table: Table, language: str, choices: Sequence[Choice]) -> int | None:
    """Its index among the rows. A title may stand above it."""
    named = {choice.name.lower() for choice in choices if not choice.name.isdecimal()} - {""}
    is_first = True
    for index, row in enumerate(table.rows[:_ROWS_BEFORE_A_HEADER]):
        cells = [one_line(cell) for cell in row.cells if cell]
        if len(cells) < 2:
            continue
        found = [x for cell in cells if (x := _heading(cell, language))]
        kinds = {(x.role, x.language) for x in found}
        is_sure = any(x.is_sure for x in found)
        # An entry such as "word, mot" has the same heading twice.
        are_distinct = len(kinds) > 1 or (is_first and is_sure and len(found) == 1)
        if named & set(map(str.lower, cells)) or (are_distinct and (is_first or is_sure)):
            return index
        is_first = False
    return None


def _heading(cell: str, own: str) -> _Heading | None:
    """For "English", "Gloss (French)" or "POS", but not for "English teacher"."""
    text = " ".join(re.findall(r"[^\W\d_]+", cell.lower()))
    if kind := _kind(text):
        return kind
    own_names = {
        " ".join(re.findall(r"[^\W\d_]+", x)) for x in (*names_of(own), display_name(own).lower())
    }
    words = text.split() if len(text) < _LONGEST_HEADING else []
    for cut in range(len(words) + 1):
        head, tail = " ".join(words[:cut]), " ".join(words[cut:])
        for name, rest in ((head, tail), (tail, head)):
            code = own if name in own_names else language_named(name)
            is_sure = code is not None
            if not code and (tag := language_of_tag(name)) in (own, *CONTACT_LANGUAGES):
                code = tag
            kind = _kind(rest)
            if name and code and (not rest or (kind and kind.role in ("words", "translation"))):
                return _Heading(
                    "words" if same_language(code, own) else "translation", code, is_sure
                )
    return None


def _kind(text: str) -> _Heading | None:
    for role, patterns in _HEADINGS.items():
        for is_sure, pattern in zip((True, False), patterns, strict=True):
            if text and re.fullmatch(pattern, text):
                return _Heading(role, None, is_sure)
    return None


def _body(table: Table, header: int | None) -> list[Row]:
    """The rows under the header, once each is known to be cut into cells rightly."""
    rows = table.rows if header is None else table.rows[header + 1 :]
    width = usual_width(table) if header is None else len(table.rows[header].cells)
    first = next((row.number for row in rows if len(row.cells) > 1), 0)
    for row in rows:
        if table.separator and len(row.cells) == 1 and row.number > first:
            raise table.error(
                row,
                "1 column where 2 are expected.\n"
                "Put a tab, a comma or a semicolon between the columns, the same on every line.",
            )
        if table.separator not in (None, "\t") and any(row.cells[width:]):
            raise table.error(
                row,
                f"{len(row.cells)} columns where {width} are expected.\n"
                f'Put double quotes around a cell that has "{table.separator}" in it.',
            )
    if not rows:
        raise CmtbError(f"{table.name} holds nothing but a header.")
    # Files that were joined have the header again.
    return [row for row in rows if header is None or row.cells != table.rows[header].cells]


def _holds_tags(values: Sequence[str]) -> bool:
    return 3 * sum(universal_tag(value) is not None for value in values) > 2 * len(values)
