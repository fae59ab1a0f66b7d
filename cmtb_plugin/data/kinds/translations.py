"""Translations of a source treebank's sentences."""

from collections.abc import Iterator, Sequence

from typing_extensions import Self

from cmtb_plugin.catalogue.languages import display_name
from cmtb_plugin.corpus.conll import read_trees
from cmtb_plugin.corpus.parallel import read_translations
from cmtb_plugin.data.folder import DataFolder
from cmtb_plugin.data.kinds.parallel import Items, PairedText
from cmtb_plugin.data.kinds.text import text_lines
from cmtb_plugin.data.resource import Contents, Request


class Translations(PairedText):
    flag = "translations"
    help = "one line for each source tree"
    noun = "translations of a treebank"
    takes_a_name = False

    @classmethod
    def find(cls, folder: DataFolder) -> list[Self]:
        return [
            cls(pair, (pair.treebank(), path))
            for pair in folder.pairs()
            if (path := pair.translations())
        ]

    @classmethod
    def given(cls, arguments: Sequence[str], request: Request) -> Iterator[tuple[Self, Contents]]:
        folder = request.folder()
        path = folder.place_of_pair("translations.txt")
        lines = list(text_lines(arguments[0], request.options))
        treebanks = [folder.place_of_pair("source.conllu"), folder.place_of_train()]
        for treebank in treebanks:
            if treebank in request.pending or treebank.exists():
                break
        yield cls(folder, (treebank, path)), {path: lines}

    def read_both(self) -> tuple[Items, Items]:
        trees = read_trees(self.files[0])
        return trees, read_translations(self.path, len(trees), self.files[0], trees)

    @property
    def description(self) -> str:
        return f"translations of {display_name(self.folder.source_language)} trees"

    def amount(self) -> str:
        return f"{len(self.content):,} {self.description}"
