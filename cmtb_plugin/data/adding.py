"""Putting a user's files in their places in a data folder."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from cmtb_plugin.catalogue.languages import same_language, ud_code
from cmtb_plugin.corpus.conll import parse_conllu
from cmtb_plugin.corpus.lines import display_name, read_lines
from cmtb_plugin.corpus.word_list import read_word_list
from cmtb_plugin.data.folder import DataFolder, coded_files, find_file, language_folder
from cmtb_plugin.data.release import READMES, RELEASE_FOLDER, find_treebanks
from cmtb_plugin.data.resources import SHARED_FOLDER
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.storage.atomic import PathLike, text_output

Contents = dict[Path, list[str]]
"""The lines that each file is to have."""


def own_files(folder: DataFolder, given: Mapping[str, PathLike]) -> Contents:
    """`given` is keyed by train, source, translations, dev, test, text and word_list."""
    contents = {}
    for kind, path in given.items():
        if kind == "train":
            home = language_folder(folder.root, folder.source_language)
            contents[home / "train.conllu"] = tree_lines([path])
        elif kind == "source":
            contents[_pair_place(folder, "source.conllu")] = tree_lines([path])
        elif kind == "translations":
            contents[_pair_place(folder, "translations.txt")] = text_lines(path)
        elif kind == "text":
            contents[folder.home / "text.txt"] = text_lines(path)
        elif kind == "word_list":
            contents[folder.home / "dictionary.tsv"] = list(map("\t".join, read_word_list(path)))
        else:
            contents[folder.home / f"{kind}.conllu"] = tree_lines([path])
    return contents


def parallel_files(folder: DataFolder, source: PathLike, target: PathLike) -> Contents:
    home = _pair_home(folder)
    for place in (folder.home, folder.pair_home):
        sides = coded_files(place).get("bitext", {})
        # A target side that a third language shares must stay as it is.
        if set(sides) - {ud_code(folder.language)} == {ud_code(folder.source_language)}:
            home = place
    return {
        _coded_place(home, "bitext", folder.source_language): text_lines(source),
        _coded_place(home, "bitext", folder.language): text_lines(target),
    }


def shared_file(folder: DataFolder, name: str, path: PathLike) -> Contents:
    """One language's side of a text that exists in many."""
    if not re.fullmatch(r"\w[\w.-]*", name):
        raise CmtbError(f"{name!r} cannot name a text.\nUse letters and digits, as in flores.")
    return {_coded_place(folder.root / SHARED_FOLDER, name, folder.language): text_lines(path)}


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
            home / f"{stem}-ud-train.conllu": tree_lines(treebank.files)
        }


def readme_lines(path: Path) -> list[str]:
    return [line for _, line in read_lines(path)]


def tree_lines(paths: Sequence[PathLike]) -> list[str]:
    """Treebanks joined in order. Each is read once, since it may be a pipe."""
    joined: list[str] = []
    for path in paths:
        lines = list(read_lines(path))
        if not sum(1 for sentence in parse_conllu(iter(lines), path) if sentence.as_tree()):
            raise CmtbError(f"{display_name(path)} holds no sentence.")
        if joined and joined[-1].strip():
            joined.append("")
        joined += [line for _, line in lines]
    return joined


def text_lines(path: PathLike) -> list[str]:
    lines = [line for _, line in read_lines(path)]
    if not any(map(str.strip, lines)):
        raise CmtbError(f"{display_name(path)} holds no text.")
    return lines


def store(contents: Contents, replace: bool) -> list[Path]:
    """Write all the files, or none if one would lose other content without `replace`."""
    files = {find_file(path) or path: lines for path, lines in contents.items()}
    if not replace:
        changed = [
            str(path)
            for path, lines in files.items()
            if path.exists() and [line for _, line in read_lines(path)] != lines
        ]
        if changed:
            raise CmtbError(
                f"other content would be lost in {', '.join(changed)}.\n"
                "Nothing was written there. Give --replace to overwrite it."
            )
    for path, lines in files.items():
        with text_output(path) as file:
            file.writelines(line + "\n" for line in lines)
    return list(files)


def _pair_place(folder: DataFolder, name: str) -> Path:
    if find_file(folder.pair_home / name):
        return folder.pair_home / name
    if folder.own(name) and same_language(folder.source_language, folder.home_source()):
        return folder.home / name
    return _pair_home(folder) / name


def _pair_home(folder: DataFolder) -> Path:
    """XX/ for English, unless another language is there already; else XX/YY/."""
    if same_language(folder.source_language, folder.language):
        raise CmtbError(
            f"the source language and the target language are both {folder.language!r}.\n"
            "Give the other language with --source-lang."
        )
    present = set(coded_files(folder.home).get("bitext", {})) - {ud_code(folder.language)}
    if folder.own("translations.txt") or folder.own("source.conllu"):
        present.add(DataFolder(folder.root, folder.language).home_source())
    if present | {ud_code(folder.source_language)} == {"en"}:
        return folder.home
    return folder.pair_home


def _coded_place(home: Path, name: str, language: str) -> Path:
    return coded_files(home).get(name, {}).get(ud_code(language), home / f"{name}.{language}")
