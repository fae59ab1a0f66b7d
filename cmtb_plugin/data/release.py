"""The training trees in a folder that is laid out as a release of Universal Dependencies."""

import re
from dataclasses import dataclass
from pathlib import Path

from cmtb_plugin.catalogue.languages import ud_code
from cmtb_plugin.errors import CmtbError

RELEASE_FOLDER = "ud"
READMES = ("README.md", "README.txt")

_TRAIN_FILE = re.compile(r"([a-z]+)(?:_\w+)?-ud-train(?:-\w+)*\.conllu(?:\.gz)?")
_METADATA = re.compile(
    r"^\s*(License|Includes text|Contributors):[ \t]*(\S.*?)\s*$", re.MULTILINE | re.I
)
_SHAREABLE = re.compile(r"CC[ -]?(BY(-SA)? [234]\.\d|0( 1\.0)?)|public domain", re.IGNORECASE)
_NON_COMMERCIAL = re.compile(r"\bNC\b|non-?commercial", re.IGNORECASE)


@dataclass(frozen=True)
class Treebank:
    name: str
    """Its folder's name, such as UD_English-EWT."""
    language: str
    files: tuple[Path, ...]
    """The training trees: one file, or its parts in order."""
    licence: str | None
    non_commercial: bool
    contributors: str | None = None


def find_treebanks(folder: Path) -> list[Treebank]:
    """Those that have training trees with their words; the folder may be one itself.

    Only READMEs are opened.
    """
    treebanks: dict[str, Treebank] = {}
    # UD's archive unpacks into one folder, such as ud-treebanks-v2.16.
    for place in (folder, *folder.glob("UD_*"), *folder.glob("*/UD_*")):
        if place.name.startswith("UD_") and place.is_dir() and (treebank := _treebank(place)):
            if other := treebanks.get(place.name):
                raise CmtbError(
                    f"{place.name} is both in {other.files[0].parent.parent} and in "
                    f"{place.parent}.\nName a folder that holds one release."
                )
            treebanks[place.name] = treebank
    return [treebanks[name] for name in sorted(treebanks)]


def read_metadata(readmes: list[Path]) -> tuple[str | None, bool, str | None]:
    """A treebank's licence, whether its files have the words, and its contributors."""
    text = "\n".join(path.read_text("utf-8-sig", errors="replace") for path in readmes)
    # The metadata end the file, so they win over a line of prose that starts alike.
    metadata = {key.lower(): value for key, value in _METADATA.findall(text)}
    has_text = metadata.get("includes text", "").lower() != "no"
    return metadata.get("license"), has_text, metadata.get("contributors")


def is_non_commercial(licence: str | None) -> bool:
    return bool(licence and _NON_COMMERCIAL.search(licence))


def is_shareable(licence: str | None) -> bool:
    """Whether what is made of a treebank may be used for any purpose, under CC BY-SA 4.0."""
    return bool(licence and _SHAREABLE.fullmatch(licence))


def _treebank(place: Path) -> Treebank | None:
    readmes = [place / name for name in READMES if (place / name).is_file()]
    files, (licence, has_text, contributors) = _train_files(place), read_metadata(readmes)
    if not (files and has_text):
        return None
    # UD gives both written standards of Norwegian the code `no`.
    nynorsk = place.name.startswith("UD_Norwegian-Nynorsk")
    language = "nn" if nynorsk else ud_code(re.split("[_-]", files[0].name)[0])
    return Treebank(place.name, language, files, licence, is_non_commercial(licence), contributors)


def _train_files(place: Path) -> tuple[Path, ...]:
    # A file that is there both compressed and not counts once, as do parts beside their whole.
    files = {
        path.name.removesuffix(".gz"): path
        for path in sorted(place.iterdir(), reverse=True)
        if _TRAIN_FILE.fullmatch(path.name)
    }
    whole = [name for name in files if name.endswith("-train.conllu")]
    return tuple(files[name] for name in sorted(whole or files))
