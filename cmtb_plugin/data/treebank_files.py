"""Treebanks, checked and ready to be stored in a data folder."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from cmtb_plugin.corpus.conll import parse_conllu
from cmtb_plugin.corpus.formats import open_file
from cmtb_plugin.corpus.lines import read_lines
from cmtb_plugin.corpus.options import DEFAULT, ReadOptions
from cmtb_plugin.data.release import READMES, RELEASE_FOLDER, find_treebanks
from cmtb_plugin.data.resource import Contents
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.storage.atomic import PathLike


def release_files(root: Path, origin: Path) -> Iterator[Contents]:
    """The training trees and README of each treebank in `origin`, which may be one itself."""
    treebanks = find_treebanks(origin)
    if not treebanks:
        raise CmtbError(
            f"{origin} holds no treebank with training trees.\n"
            "Name a folder such as UD_English-EWT, or one that holds such folders."
        )
    for treebank in treebanks:
        place, home = treebank.files[0].parent, root / RELEASE_FOLDER / treebank.name
        stem = treebank.files[0].name.partition("-ud-")[0]
        readmes = [place / name for name in READMES if (place / name).is_file()]
        yield {home / path.name: readme_lines(path) for path in readmes} | {
            home / f"{stem}-ud-train.conllu": conllu_lines(treebank.files)
        }


def readme_lines(path: Path) -> list[str]:
    return [line for _, line in read_lines(path)]


def conllu_lines(
    paths: Sequence[PathLike], options: ReadOptions = DEFAULT, partial: bool = False
) -> list[str]:
    """Treebanks joined in order. Each is read once, since it may be a pipe."""
    joined: list[str] = []
    for path in paths:
        file = open_file(path, options)
        if file.format not in ("conllu", "text"):
            raise file.refusal("CoNLL-U")
        lines = list(file.lines)
        if not sum(1 for s in parse_conllu(iter(lines), path) if partial or s.as_tree()):
            raise CmtbError(f"{file.name} holds no sentence.")
        if joined and joined[-1].strip():
            joined.append("")
        joined += [line for _, line in lines]
    return joined
