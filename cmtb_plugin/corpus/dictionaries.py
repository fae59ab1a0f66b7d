"""A user's dictionary, in any of its formats, as the entries of word lists."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from cmtb_plugin.catalogue.languages import same_language
from cmtb_plugin.corpus.formats import Input, open_file
from cmtb_plugin.corpus.headings import find_columns, sheets_to_read
from cmtb_plugin.corpus.lexicons import Sense, read_lift, read_mdf
from cmtb_plugin.corpus.lines import one_line
from cmtb_plugin.corpus.options import DEFAULT, ReadOptions
from cmtb_plugin.corpus.parts_of_speech import universal_tag
from cmtb_plugin.corpus.word_list import Entry, complete_rows, word_table
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.storage.atomic import PathLike

logger = logging.getLogger(__name__)

_LONGEST_DEFINITION = 4
"""In words. A longer one explains its word, and does not translate it."""
_MOST_SENSES = 50
_ASIDE = re.compile(r"(?:^|\s)(?:\([^()]*\)|\[[^\[\]]*\])")
_BETWEEN_SENSES = re.compile(r"[;\n؛；、，،]|,(?!\d)|\s/\s|(?<!\S)\d{1,2}[.)](?=\s)")
_JOINT = re.compile(r"_|(?<=[^\W\d_]{2})\.(?=[^\W\d_])")
_SHOWN = 5


def read_dictionary(
    path: PathLike, language: str, pivot: str | None = None, options: ReadOptions = DEFAULT
) -> dict[str, list[Entry]]:
    """The entries for each pivot language of the file, or only for the given one."""
    file = open_file(path, options)
    if file.format == "lift":
        senses = read_lift(file, language, options.columns)
    elif file.format == "mdf" or (file.format == "toolbox" and options.columns):
        senses = read_mdf(file, pivot, options.columns)
    elif file.format == "sheet" or file.may_be_table:
        senses = list(_table_senses(file, language, pivot, options))
    else:
        raise file.refusal("a word list: LIFT, MDF, a spreadsheet, or text with tabs or commas")
    found: dict[str, list[Entry]] = defaultdict(list)
    unused = []
    for sense in senses:
        entries = list(_entries(sense, file))
        unused += sense.forms[:1] * (not entries)
        for code, entry in entries:
            found[code].append(entry)
    found = {code: entries for code, entries in found.items() if not same_language(code, language)}
    if not found:
        raise CmtbError(f"{file.name} holds no word with a translation.")
    _report(file.name, "skipped without a gloss or a short definition", unused)
    unknown = [x.pos for x in senses if x.pos and not universal_tag(x.pos) and not _is_affix(x)]
    _report(file.name, "given no tag, since the part of speech is not known", unknown)
    kept = {
        pivot or code: list(dict.fromkeys(entries))
        for code, entries in found.items()
        if pivot is None or same_language(code, pivot)
    }
    if not kept:
        raise CmtbError(
            f"{file.name} has no translations in {pivot}, but in {', '.join(found)}.\n"
            f"Leave out --source-lang, or name their place with --column translation-{pivot}=NAME."
        )
    return kept


def _table_senses(
    file: Input, language: str, pivot: str | None, options: ReadOptions
) -> Iterator[Sense]:
    if file.format == "sheet":
        tables = sheets_to_read(file, language, options.columns)
    else:
        tables = [word_table(file.name, file.lines, ";,|=: ")]
    for table in filter(lambda table: table.rows, tables):
        rows, own, others, pos = find_columns(table, language, pivot, options.columns)
        for row in complete_rows(table, rows, own, list(others.values()), "word"):
            glosses = {code: [row.cell(n)] for code, n in others.items() if row.cell(n)}
            yield Sense([row.cell(own)], row.cell(pos), glosses)


def _entries(sense: Sense, file: Input) -> Iterator[tuple[str, Entry]]:
    tag = None if _is_affix(sense) else universal_tag(sense.pos)
    forms = [form for cell in sense.forms for form in _senses_in(cell)]
    for code in dict.fromkeys([*sense.glosses, *sense.definitions]):
        glosses = _translations(sense.glosses.get(code, ()))
        short = _translations(sense.definitions.get(code, ()))
        glosses = glosses or [x for x in short if len(x.split()) <= _LONGEST_DEFINITION]
        if min(len(forms), len(glosses)) > _MOST_SENSES:
            raise CmtbError(f"{file.name}: {forms[0]} has over {_MOST_SENSES} forms and senses.")
        for gloss in glosses:
            is_infinitive = code == "en" and tag in (None, "VERB")
            bare = gloss.removeprefix("to ") if is_infinitive else gloss
            yield from ((code, Entry(bare, form, tag)) for form in forms)


def _translations(cells: Sequence[str]) -> list[str]:
    """With "wake.up" and "wake_up" as two words. A label such as 1SG.POSS stays."""
    parts = [
        part for cell in cells for part in _senses_in(re.sub(r"(?<=\w\w)/(?=\w\w)", ";", cell))
    ]
    return [part if part == part.upper() else one_line(_JOINT.sub(" ", part)) for part in parts]


def _senses_in(cell: str) -> list[str]:
    """Three for "1. big, large (of things) 2. old". A cell of marks alone is one."""
    parts = [one_line(part) for part in _BETWEEN_SENSES.split(_ASIDE.sub("", cell))]
    return [part for part in parts if any(map(str.isalnum, part))] or [one_line(cell)]


def _is_affix(sense: Sense) -> bool:
    return bool(sense.forms) and all(form != form.strip("-") for form in sense.forms)


def _report(name: str, outcome: str, items: Sequence[str]) -> None:
    if items:
        common = [item for item, _ in Counter(items).most_common(_SHOWN + 1)]
        listed = ", ".join(common[:_SHOWN]) + ", ..." * (len(common) > _SHOWN)
        count = f"{len(items):,} sense{'s' * (len(items) > 1)}"
        logger.warning("%s: %s: %s (%s).", name, outcome, count, listed)
