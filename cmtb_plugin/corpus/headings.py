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
    at = _header(table, language, choices)
    header = None if at is None else table.rows[at]
    rows = _body(table, at)
    width = max(len(row.cells) for row in table.rows)
    values = [[row.cell(column) for row in rows if row.cell(column)] for column in range(width)]
    names = [one_line(header.cell(n)) if header else "" for n in range(width)]
    names = [name or f"column {n}" for n, name in enumerate(names, 1)]

    def error(fault: str) -> CmtbError:
        listed = [f"{n + 1}: {names[n]} ({x[0][:30]!r})" for n, x in enumerate(values) if x]
        return CmtbError(
            f"{table.name} {fault}.\nIts columns are {', '.join(listed)}.\n"
            "Choose by heading or number, as in --column words=2 --column translation-en=1."
        )

    headings = {n: _heading(names[n], language) for n in range(width) if header and values[n]}
    chosen = {n: x for n, x in headings.items() if x}
    for choice in choices:
        chosen = {n: x for n, x in chosen.items() if x.role != _role(choice)}
    for choice in filter(lambda choice: choice.name, choices):
        found = [n for n, x in enumerate(names) if choice.name.lower() in (x.lower(), str(n + 1))]
        if not found:
            raise error(f"has no column {choice.name!r}")
        named = headings.get(found[0])
        chosen[found[0]] = _Heading(
            _role(choice), choice.language or (named and named.language) or None, True
        )

    def having(role: str) -> list[int]:
        ranked = sorted(chosen, key=lambda n: (not chosen[n].language, not chosen[n].is_sure))
        return [n for n in ranked if chosen[n].role == role]

    free = [n for n, x in enumerate(values) if n not in chosen and not is_numbering(x)]
    tagged = [n for n in free if _holds_tags(values[n]) and (n > 1 or len(free) > 2)]
    pos = next(iter(having("pos") or tagged), None)
    free = [n for n in free if n != pos]
    words, translations = having("words")[:1], having("translation")
    translations = [n for n in translations if chosen[n].language] or translations[:1]
    wanted = (not words) + (not translations)
    if len(free) > wanted:
        free = [n for n in free if 2 * len(values[n]) > len(rows)]
    if wanted and len(free) != wanted:
        raise error("does not show which columns hold the language and its translation")
    own = words[0] if words else free[-1]
    by_language = {chosen[n].language or "": n for n in reversed(translations)} or {"": free[0]}
    if (other := by_language.pop("", None)) is not None:
        is_known = bool(choices) or (own in chosen and chosen[own].is_sure)
        code, is_swapped = _pivot_of(values[other], [] if is_known else values[own], pivot)
        if code != "en" and not (pivot or is_known or header):
            raise error("has no column in English.\nName its other language with --source-lang")
        own, other = (other, own) if is_swapped else (own, other)
        by_language[code] = other
    parts = [f"{display_name(language)} from {names[own]}"]
    parts += [f"{display_name(code)} from {names[n]}" for code, n in by_language.items()]
    parts += [f"parts of speech from {names[pos]}"] if pos is not None else []
    left = [
        names[n] for n, x in enumerate(values) if x and n not in (own, pos, *by_language.values())
    ]
    rest = f" Not taken: {', '.join(left)}. --column ROLE=NAME chooses others." if left else ""
    logger.warning("%s: %s.%s", table.name, "; ".join(parts), rest)
    return Columns(rows, own, by_language, pos)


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
        is_header = len(kinds) > 1 and (is_first or is_sure) and len(kinds - {("other", None)}) > 0
        if (
            named & set(map(str.lower, cells))
            or is_header
            or (is_first and is_sure and len(kinds) == len(found))
        ):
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
