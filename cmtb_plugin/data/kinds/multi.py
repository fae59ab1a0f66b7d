"""One text in many languages."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from typing_extensions import Self

from cmtb_plugin.catalogue.languages import display_name, ud_code
from cmtb_plugin.corpus.formats import open_file
from cmtb_plugin.corpus.parallel import read_side, read_sides, text_of
from cmtb_plugin.data.folder import DataFolder, check_name, coded_files, coded_place
from cmtb_plugin.data.kinds.parallel import Items, ParallelText, Side
from cmtb_plugin.data.kinds.text import text_lines
from cmtb_plugin.data.resource import Contents, Request

SHARED_FOLDER = "multi"


@dataclass(frozen=True)
class SharedText(ParallelText):
    flag = "multi"
    nargs = 2
    metavar = ("NAME", "FILE")
    help = "one side of a text in many languages"
    noun = "a text in many languages"
    takes_a_name = False

    pivots: Mapping[str, Path] = field(default_factory=dict, compare=False)

    @classmethod
    def find(cls, folder: DataFolder) -> list[Self]:
        return [
            cls(folder, (own,), sides)
            for sides in coded_files(folder.root / SHARED_FOLDER).values()
            if (own := sides.pop(ud_code(folder.language), None))
        ]

    @classmethod
    def given(cls, arguments: Sequence[str], request: Request) -> Iterator[tuple[Self, Contents]]:
        name, home = check_name(arguments[0]), request.root / SHARED_FOLDER
        path = coded_place(home, name, request.language)
        # A text is replaced one side at a time, so the others may be out of date.
        sides = {} if path.exists() else coded_files(home).get(name, {})
        lines = list(text_lines(arguments[1], request.options))
        yield cls(request.folder(), (path,), sides), {path: lines}

    def limited_to(self, pivots: Sequence[str]) -> Self:
        return replace(self, pivots={p: self.pivots[p] for p in pivots if p in self.pivots})

    def read(self) -> Items:
        items = read_side(open_file(self.path)).items
        while items and not text_of(items[-1]).strip():
            items.pop()
        return items

    def sides(self) -> Iterator[Side]:
        for pivot, path in self.pivots.items():
            yield Side(pivot, path, read_sides([path, self.path])[0][: len(self.content)])

    def inputs(self) -> list[Path]:
        return [*self.pivots.values(), self.path]

    @property
    def place(self) -> str:
        return super().place.rpartition(".")[0]

    @property
    def description(self) -> str:
        return f"a text that it shares with {self._languages()}"

    def amount(self) -> str:
        return f"{len(self.content):,} pairs with {self._languages()}"

    def _languages(self) -> str:
        names = ", ".join(map(display_name, self.pivots))
        return names if 0 < len(self.pivots) <= 4 else f"{len(self.pivots)} languages"
