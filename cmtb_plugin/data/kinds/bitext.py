"""Parallel text with one pivot."""

import os
from collections.abc import Iterator, Sequence

from typing_extensions import Self

from cmtb_plugin.catalogue.languages import display_name
from cmtb_plugin.corpus.bitexts import read_parallel
from cmtb_plugin.corpus.formats import format_of
from cmtb_plugin.corpus.lines import read_lines
from cmtb_plugin.corpus.parallel import read_sides
from cmtb_plugin.data.folder import DataFolder
from cmtb_plugin.data.kinds.parallel import Items, PairedText
from cmtb_plugin.data.resource import Contents, Request


class Bitext(PairedText):
    flag = "bitext"
    nargs = "+"
    help = (
        "parallel text: two files of lines or two USFM books or folders, the source first; "
        "or one TMX file, sheet, or file of 'source ||| target' lines"
    )
    noun = "parallel text"

    @classmethod
    def find(cls, folder: DataFolder) -> list[Self]:
        return [cls(pair, files) for pair in folder.pairs() for files in pair.bitext()]

    @classmethod
    def given(cls, arguments: Sequence[str], request: Request) -> Iterator[tuple[Self, Contents]]:
        formats = {format_of(path, request.options) for path in arguments if os.path.isfile(path)}
        if len(arguments) == 2 and formats & {"conllu", "brackets"}:
            folder, encoding = request.folder(), request.options.encoding
            sides = [[line for _, line in read_lines(path, encoding)] for path in arguments]
        else:
            pivot, pairs = read_parallel(
                arguments, request.language, request.pivot, request.options
            )
            folder, sides = request.folder(pivot), list(map(list, zip(*pairs, strict=True)))
        files = folder.place_for_bitext()
        yield cls(folder, files), dict(zip(files, sides, strict=True))

    def read_both(self) -> tuple[Items, Items]:
        return read_sides(self.files)

    @property
    def place(self) -> str:
        return super().place.rpartition(".")[0]

    @property
    def description(self) -> str:
        return f"parallel text with {display_name(self.folder.source_language)}"

    def amount(self) -> str:
        return f"{len(self.content):,} pairs with {display_name(self.folder.source_language)}"
