"""Interlinear glossed text, and the sheet of its gloss labels."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from typing_extensions import Self

from cmtb_plugin.corpus.conll import format_conllu, read_annotated
from cmtb_plugin.corpus.gloss_sheet import gloss_table, label_sheet
from cmtb_plugin.corpus.glosses import glosses_of
from cmtb_plugin.corpus.lines import read_lines
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.data.findings import NOTE, OK, Finding
from cmtb_plugin.data.folder import DataFolder
from cmtb_plugin.data.profiles import Known
from cmtb_plugin.data.resource import Contents, Request, Resource
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.segmentation.reading import read_glossed
from cmtb_plugin.storage.atomic import text_output, watching

if TYPE_CHECKING:
    from cmtb_plugin.data.language import LanguageData

LABEL_SHEET = "gloss-labels.tsv"


class GlossedText(Resource[list[Sentence]]):
    flag = "glossed"
    nargs = "+"
    help = "interlinear text from FLEx, ELAN or Toolbox, or CoNLL-U with Gloss; files or a folder"
    noun = "glossed text"
    file_name = "glossed.conllu"
    is_raw = False

    @classmethod
    def given(cls, arguments: Sequence[str], request: Request) -> Iterator[tuple[Self, Contents]]:
        sentences = read_glossed(arguments, request.language, request.options)
        yield cls.alone(request, "".join(map(format_conllu, sentences)).split("\n")[:-1])

    def read(self) -> list[Sentence]:
        sentences = read_annotated(self.path)
        if not any(any(glosses_of(sentence)) for sentence in sentences):
            raise CmtbError(f"{self.path} holds no gloss.\nGive each word its Gloss= in MISC.")
        return sentences

    def lines(self) -> list[str]:
        return [sentence.text for sentence in self.content]

    def inputs(self) -> list[Path]:
        return [self.path, *filter(None, [self.folder.own(LABEL_SHEET)])]

    def amount(self) -> str:
        glossed = sum(bool(gloss) for sentence in self.content for gloss in glosses_of(sentence))
        return f"{len(self.content):,} sentences with {glossed:,} glossed words"

    def faults(self, others: Sequence[Resource[Any]], known: Known) -> Iterator[Finding]:
        yield from super().faults(others, known)
        if sheet := self.folder.own(LABEL_SHEET):
            gloss_table([], sheet)

    def add_to(self, data: "LanguageData", others: Sequence[Resource[Any]]) -> None:
        data.glossed.extend(self.content)


def write_label_sheet(folder: DataFolder, sentences: Sequence[Sentence]) -> Finding:
    """A sheet that exists only gains rows at its end, so no edit is lost."""
    sheet = folder.own(LABEL_SHEET)
    path = sheet or folder.home / LABEL_SHEET
    with watching(path):
        header, *rows = label_sheet(sentences, gloss_table(sentences, sheet)).split("\n")[:-1]
        kept = [line for _, line in read_lines(sheet)] if sheet else [header]
        listed = {line.partition("\t")[0].strip('"') for line in kept}
        new = [row for row in rows if row.partition("\t")[0] not in listed]
        if not new:
            return Finding(OK, f"{len(rows):,} gloss labels in {path}.")
        if not kept[0].startswith(header):
            return Finding(NOTE, f"{path} has its own layout, so new labels are not added to it.")
        # The system lets root write to any folder.
        if not path.parent.stat().st_mode & 0o222:
            return Finding(NOTE, f"{path.parent} is read-only, so no {LABEL_SHEET} is written.")
        try:
            with text_output(path) as file:
                # By the byte-order mark, a spreadsheet knows the text for UTF-8.
                file.write("\ufeff" + "".join(f"{line}\n" for line in [*kept, *new]))
        except CmtbError as error:
            return Finding(NOTE, f"the gloss labels are not written out: {error}")
    return Finding(NOTE, f"wrote {len(new):,} gloss labels to {path}. Correct our guesses there.")
