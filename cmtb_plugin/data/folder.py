"""The layout of a data folder.

What a language XX shares with a source language YY lies in XX/YY/. It may also lie in XX/ itself,
for one source language. A further file of a kind has a name of its own before the usual one, as in
bible.bitext.XX.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from cmtb_plugin.catalogue.languages import is_language, same_language, ud_code
from cmtb_plugin.corpus.lines import read_lines, without_stray_end
from cmtb_plugin.corpus.starter import LIBRARY, SAMPLE, STARTER  # noqa: F401
from cmtb_plugin.errors import CmtbError

SAMPLE_MARKER = ".cmtb-sample"

_NAME = re.compile(r"\w[\w.-]*")
# Common endings of file names that ISO 639 has also given to a language.
_NOT_CODES = {"bak", "csv", "doc", "ids", "log", "old", "tmp", "tmx", "tok", "tsv", "txt", "zip"}


@dataclass(frozen=True)
class DataFolder:
    """The files of one language pair. Each may have `.gz` after its name."""

    root: Path
    language: str
    source_language: str = "en"

    @property
    def is_sample(self) -> bool:
        return (self.root / SAMPLE_MARKER).exists()

    @property
    def home(self) -> Path:
        return language_folder(self.root, self.language)

    @property
    def pair_home(self) -> Path:
        return language_folder(self.home, self.source_language)

    def find(self, name: str) -> Path | None:
        """A file such as de/test.conllu, whichever of the language's codes its folder has."""
        language, _, rest = name.partition("/")
        return find_file(language_folder(self.root, language) / rest)

    def own(self, name: str) -> Path | None:
        return find_file(self.home / name)

    def treebank(self) -> Path:
        """The source trees that have translations."""
        general = f"{self.source_language}/train.conllu"
        found = self._of_pair("source.conllu") or self.find(general)
        if found is None:
            raise self.missing(general, "Fetch or add a treebank with `cmtb data`.")
        return found

    def translations(self) -> Path | None:
        return self._of_pair("translations.txt")

    def bitext(self) -> list[tuple[Path, Path]]:
        """Parallel text, with the source's side first."""
        source, target = ud_code(self.source_language), ud_code(self.language)
        texts = []
        for place in (self.home, self.pair_home) if source != target else ():
            for name, sides in _bitexts_in(place).items():
                if source in sides and target in sides:
                    texts.append((sides[source], sides[target]))
                elif source in sides or list(sides) == [target]:
                    lacking = self.language if source in sides else self.source_language
                    raise CmtbError(
                        f"{place / name}.{lacking} is missing.\n"
                        f"{sides.get(source) or sides[target]} needs its other side."
                    )
        return texts

    def pairs(self) -> list["DataFolder"]:
        """One for each language that this one may share parallel text or translations with."""
        found = [self.home_source()]
        found += [code for sides in _bitexts_in(self.home).values() for code in sides]
        return [
            DataFolder(self.root, self.language, code)
            for code in dict.fromkeys([*found, *language_folders(self.home)])
            if not same_language(code, self.language)
        ]

    def home_source(self) -> str:
        """The language of XX/source.conllu, and the one that XX/translations.txt is made from.

        Their names do not say, so the rest of the folder does. In doubt it is English.
        """
        target = ud_code(self.language)
        treebanks = {
            code: path
            for code, place in language_folders(self.root).items()
            if code != target and (path := find_file(place / "train.conllu"))
        }
        shown = set(treebanks)
        if self.own("source.conllu"):
            shown = set(coded_files(self.home).get("bitext", {})) - {target} or shown
        elif len(shown) > 1 and (translations := self.own("translations.txt")):
            shown = _as_long_as(translations, treebanks) or shown
        if not shown:
            return self.source_language
        return shown.pop() if len(shown) == 1 else "en"

    def place_of_train(self) -> Path:
        return file_or_place(language_folder(self.root, self.source_language) / "train.conllu")

    def place_of_pair(self, name: str) -> Path:
        """Where source.conllu or translations.txt is, or is to go."""
        return self._of_pair(name) or self._home_for_pair() / name

    def place_for_bitext(self) -> tuple[Path, Path]:
        home = self._home_for_pair()
        for place in (self.home, self.pair_home):
            sides = coded_files(place).get("bitext", {})
            # A target side that a third language shares must stay as it is.
            if set(sides) - {ud_code(self.language)} == {ud_code(self.source_language)}:
                home = place
        return (
            coded_place(home, "bitext", self.source_language),
            coded_place(home, "bitext", self.language),
        )

    def check_pair(self) -> None:
        if same_language(self.source_language, self.language):
            raise CmtbError(
                f"the source language and the target language are both {self.language!r}.\n"
                "Give the other language with --source-lang."
            )

    def check_sample_language(self) -> None:
        if not self.home.is_dir():
            raise CmtbError(
                f"the embedded sample has English and Swedish only, not {self.language!r}.\n"
                "Set CMTB_DATA to your data folder."
            )

    def missing(self, name: str, cure: str) -> CmtbError:
        return CmtbError(f"{self.root / name} is missing.\n{cure}")

    def _home_for_pair(self) -> Path:
        """XX/ for English, unless another language is there already; else XX/YY/."""
        self.check_pair()
        present = set(coded_files(self.home).get("bitext", {})) - {ud_code(self.language)}
        if self.own("translations.txt") or self.own("source.conllu"):
            present.add(DataFolder(self.root, self.language).home_source())
        return self.home if present | {ud_code(self.source_language)} == {"en"} else self.pair_home

    def _of_pair(self, name: str) -> Path | None:
        if same_language(self.source_language, self.language):
            return None
        if found := find_file(self.pair_home / name):
            return found
        found = self.own(name)
        return found if found and same_language(self.source_language, self.home_source()) else None


def find_file(path: Path) -> Path | None:
    """The file itself or its compressed form."""
    found = [form for form in (path, path.with_name(f"{path.name}.gz")) if form.exists()]
    if len(found) > 1:
        raise _both(*found)
    return found[0] if found else None


def file_or_place(path: Path) -> Path:
    return find_file(path) or path


def named_files(folder: Path, usual_name: str) -> list[Path]:
    """The file with the usual name, then those that have a name of their own before it."""
    names = {path.name.removesuffix(".gz") for path in _children(folder)}
    return [file_or_place(folder / name) for name in _of_kind(names, usual_name)]


def check_name(name: str) -> str:
    if not _NAME.fullmatch(name):
        raise CmtbError(f"{name!r} cannot name a text.\nUse letters and digits, as in flores.")
    return name


def language_folder(parent: Path, language: str) -> Path:
    """The folder of a language under any of its codes, or the place for a new one."""
    found = [path for path in _children(parent) if same_language(path.name, language)]
    if len(found) > 1:
        raise CmtbError(f"{found[0]} and {found[1]} are one language.\nJoin the two folders.")
    return found[0] if found else parent / language


def language_folders(parent: Path) -> dict[str, Path]:
    return {
        ud_code(path.name): path
        for path in _children(parent)
        if path.is_dir() and is_language(path.name)
    }


def coded_files(folder: Path) -> dict[str, dict[str, Path]]:
    """The files named NAME.CODE, by name and then by language."""
    files: dict[str, dict[str, Path]] = {}
    for path in _children(folder):
        name, _, code = path.name.removesuffix(".gz").rpartition(".")
        if name and is_language(code) and code not in _NOT_CODES:
            other = files.setdefault(name, {}).setdefault(ud_code(code), path)
            if other != path:
                raise _both(other, path)
    return files


def coded_place(home: Path, name: str, language: str) -> Path:
    return coded_files(home).get(name, {}).get(ud_code(language), home / f"{name}.{language}")


def _bitexts_in(folder: Path) -> dict[str, dict[str, Path]]:
    files = coded_files(folder)
    return {name: files[name] for name in _of_kind(files, "bitext")}


def _of_kind(names: Collection[str], usual_name: str) -> list[str]:
    named = sorted(name for name in names if name.endswith(f".{usual_name}"))
    return [usual_name] * (usual_name in names) + named


def _as_long_as(translations: Path, treebanks: dict[str, Path]) -> set[str]:
    """The languages whose treebank has one sentence for each line."""
    lines = [line for _, line in read_lines(translations)]
    counts = {
        code: sum(line.startswith("1\t") for _, line in read_lines(path))
        for code, path in treebanks.items()
    }
    return {code for code, count in counts.items() if len(without_stray_end(lines, count)) == count}


def _children(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*") if not path.name.startswith("."))


def _both(first: Path, second: Path) -> CmtbError:
    return CmtbError(f"both {first} and {second} exist.\nRemove one of them.")
