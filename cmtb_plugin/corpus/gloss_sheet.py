"""A corpus's gloss labels as a sheet, which the user corrects in a spreadsheet."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from cmtb_plugin.corpus.glosses import GlossTable, Meaning, glosses_of
from cmtb_plugin.corpus.lines import display_name, line_error, read_lines
from cmtb_plugin.corpus.sentence import BLANK, Sentence
from cmtb_plugin.corpus.tables import text_table
from cmtb_plugin.corpus.universal import UNIVERSAL_TAGS
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.storage.atomic import PathLike

COLUMNS = ("label", "count", "means", "features", "tag", "word", "example")
NO_LABEL = "lexical"
"""Under `means`, for a word or a name that only looks like a label."""

_FEATURE = re.compile(r"([A-Za-z][A-Za-z0-9]*(?:\[[a-z0-9]+\])?)=([A-Za-z0-9,]+)")


def gloss_table(sentences: Sequence[Sentence], sheet: PathLike | None = None) -> GlossTable:
    """The table for this corpus, with what the user has changed in the sheet."""
    table = GlossTable.for_corpus(sentences)
    return table if sheet is None else table.edited(_changes(sheet, table))


def label_sheet(sentences: Sequence[Sentence], table: GlossTable) -> str:
    """Tab-separated text with a row for each label as it is spelt, the commonest first."""
    counts: Counter[str] = Counter()
    examples: dict[str, str] = {}
    uses = Counter(
        pair for s in sentences for pair in zip(s.words, glosses_of(s), strict=True) if pair[1]
    )
    for (word, gloss), count in uses.most_common():
        for piece in table.pieces(gloss or ""):
            if (piece.is_label and not piece.text.isdecimal()) or piece.text in table.own:
                counts[piece.text] += count
                # The quotation mark keeps a spreadsheet from taking =ra for a formula.
                examples.setdefault(piece.text, f"“{word}” {gloss}")
    text = io.StringIO()
    writer = csv.writer(text, "excel-tab", lineterminator="\n")
    writer.writerow(COLUMNS)
    for spelling in [*dict(counts.most_common()), *(s for s in table.own if s not in counts)]:
        lexical = spelling in table.own and table.own[spelling] is None
        label, features, tag, word = Meaning(NO_LABEL) if lexical else table.meaning(spelling)
        cells = [spelling, str(counts[spelling]), label, "|".join(features), tag or "", word]
        cells.append(examples.get(spelling, ""))
        writer.writerow(re.sub("^(?=[-=+@])", "'", cell) for cell in cells)
    return text.getvalue()


def _changes(path: PathLike, table: GlossTable) -> dict[str, Meaning | None]:
    """Rows that say what the table says are no change: those labels still depend on context."""
    stated: dict[str, Meaning | None] = {}
    for number, row in _rows(path):
        spelling = row["label"]
        if not re.fullmatch(r"[^-=~<>\s._:;,\\/+&|()\[\]]+", spelling):
            raise line_error(
                path, number, f"{spelling!r} is not one label.\nGive each label a row of its own."
            )
        try:
            meaning = _meaning(row, table)
        except ValueError as error:
            raise line_error(path, number, str(error)) from None
        if stated.setdefault(spelling, meaning) != meaning:
            raise line_error(path, number, f"an earlier row gives {spelling} another meaning.")
    return {
        spelling: meaning
        for spelling, meaning in stated.items()
        if meaning != table.meaning(spelling)
    }


def _meaning(row: dict[str, str], table: GlossTable) -> Meaning | None:
    guess = table.meaning(row["label"])
    means = row.get("means", "")
    if means.lower() == NO_LABEL:
        return None
    meant = table.meaning(means.upper()) if means and means.upper() != guess.label else guess
    tag = row.get("tag", guess.tag or "").upper() or None
    if tag and tag not in UNIVERSAL_TAGS:
        raise ValueError(f"{tag} is no tag of UD.\nUse one of {' '.join(sorted(UNIVERSAL_TAGS))}.")
    items = re.sub(r"\s*=\s*", "=", row.get("features", "|".join(guess.features)))
    features = []
    for item in filter(None, re.split(r"[|;\s]+|,\s*(?=[\w\[\]]+=)", items)):
        if not (match := _FEATURE.fullmatch(item)):
            raise ValueError(f"{item!r} is no feature.\nWrite features as Case=Erg|Number=Plur.")
        features.append("=".join(part[0].upper() + part[1:] for part in match.groups()))
    listed, word = tuple(sorted(features)), row.get("word", guess.word)
    # Cells that the user has left as they were follow a change under `means`.
    return Meaning(
        meant.label,
        meant.features if listed == guess.features else listed,
        meant.tag if tag == guess.tag else tag,
        meant.word if word == guess.word else word,
    )


def _rows(path: PathLike) -> Iterator[tuple[int, dict[str, str]]]:
    """Those below the header, with their line numbers."""
    header: list[str] = []
    for row in text_table(display_name(path), list(read_lines(path)), ";,").rows:
        cells = ["" if cell == BLANK else cell.removeprefix("'") for cell in row.cells]
        names = [cell.lower() for cell in cells]
        if "label" in names and set(names) & set(COLUMNS[2:-1]):
            header = names
        elif header and not cells[0].startswith("#"):
            yield row.number, dict(zip(header, cells + [""] * len(header), strict=False))
    if not header:
        raise CmtbError(
            f"{display_name(path)}: no row names the columns.\n"
            f"Keep the row that has {', '.join(COLUMNS)}."
        )
