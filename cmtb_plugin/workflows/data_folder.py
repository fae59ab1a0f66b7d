"""Laying out a data folder, and checking one."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import pycountry

from cmtb_plugin.corpus.conll import read_trees
from cmtb_plugin.corpus.folder import DataFolder
from cmtb_plugin.corpus.lines import read_lines
from cmtb_plugin.corpus.parallel import Languages, counted, read_translations
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.segmentation.reading import read_pairs
from cmtb_plugin.storage.atomic import PathLike, text_output
from cmtb_plugin.storage.download import download

UD_SERVER = "https://raw.githubusercontent.com/UniversalDependencies"
UD_RELEASE = "2.16"
SPLITS = ("train", "dev", "test")

_TREEBANK_NAME = re.compile(r"(?:UD_)?([A-Za-z_]+)-([A-Za-z0-9]+)")


def fetch_treebank(
    root: Path, name: str, language: str | None, release: str, server: str = UD_SERVER
) -> list[Path]:
    """Put the splits that a UD treebank has under its language's code, as UD spells that."""
    match = _TREEBANK_NAME.fullmatch(name)
    if match is None:
        raise CmtbError(f"{name!r} is no treebank's name; write it as in UD_English-EWT.")
    language = language or _code_of(match[1])
    address = f"{server.rstrip('/')}/UD_{match[1]}-{match[2]}/r{release.removeprefix('r')}"
    # Before release 2.2, a language's first treebank had no name in its files' names.
    for stem in (f"{language}_{match[2].lower()}", language):
        found = {split: download(f"{address}/{stem}-ud-{split}.conllu") for split in SPLITS}
        if files := {f"{language}/{split}.conllu": path for split, path in found.items() if path}:
            return add_files(root, files)
    raise CmtbError(
        f"{address} has no file {language}_{match[2].lower()}-ud-*.conllu.\n"
        "Check the treebank's name and the release, or give UD's code for the language with --lang."
    )


def add_files(root: Path, files: Mapping[str, PathLike]) -> list[Path]:
    """Copy files in under these names, as plain UTF-8, once all are known to be readable."""
    contents = {}
    for name, path in files.items():
        if name.endswith(".conllu"):
            read_trees(path)
        contents[name] = [line + "\n" for _, line in read_lines(path)]
    written = []
    for name, lines in contents.items():
        compressed = root / f"{name}.gz"
        written.append(compressed if compressed.exists() else root / name)
        with text_output(written[-1]) as file:
            file.writelines(lines)
    return written


@dataclass(frozen=True)
class Finding:
    level: str
    """"ok"; "note" for what training can do without; "error"."""
    message: str


def check_folder(root: Path, language: str | None, source_language: str) -> Iterator[Finding]:
    if not root.is_dir():
        raise CmtbError(f"{root} is no folder.")
    present = sorted(path.name for path in root.iterdir() if path.is_dir() and path.name[0] != ".")
    languages = [language] if language else [code for code in present if code != source_language]
    if not languages:
        yield _attempt(_check_treebank, DataFolder(root, source_language, source_language))
        yield Finding("note", f"{root} has no folder for a target language yet.")
    for code in languages:
        folder = DataFolder(root, code, source_language)
        checks = (_check_treebank, _check_translations, _check_bitext, _check_gold_trees)
        yield from dict.fromkeys(_attempt(check, folder) for check in checks)


def _attempt(check: Callable[[DataFolder], Finding], folder: DataFolder) -> Finding:
    try:
        finding = check(folder)
    except CmtbError as error:
        finding = Finding("error", " ".join(str(error).splitlines()))
    return Finding(finding.level, f"{folder.language}: {finding.message}")


def _check_treebank(folder: DataFolder) -> Finding:
    return Finding("ok", f"{len(read_trees(folder.treebank())):,} trees in {folder.treebank()}.")


def _check_translations(folder: DataFolder) -> Finding:
    path = folder.translations()
    if path is None:
        name = folder.root / folder.language / "translations.txt"
        return Finding("note", f"{name} is missing: run `cmtb translate`, or name a translator.")
    lines = read_translations(path, len(read_trees(folder.treebank())), folder.treebank())
    if empty := [number for number, line in enumerate(lines, 1) if not line.strip()]:
        return Finding("note", f"{path} is empty at {counted(empty, 'line')}.")
    return Finding("ok", f"{len(lines):,} translations in {path}.")


def _check_bitext(folder: DataFolder) -> Finding:
    for files in folder.bitext():
        pairs = read_pairs(files, Languages(folder.source_language, folder.language, True))
        if empty := [n for n, pair in enumerate(pairs, 1) if not (pair.source and pair.target)]:
            return Finding(
                "note", f"the parallel text has an empty side at {counted(empty, 'line')}."
            )
        return Finding("ok", f"{len(pairs):,} pairs of parallel text.")
    return Finding("note", "no parallel text, which would improve links and vectors.")


def _check_gold_trees(folder: DataFolder) -> Finding:
    paths = [folder.find(f"{folder.language}/{split}.conllu") for split in ("dev", "test")]
    if sizes := [f"{len(read_trees(path)):,} in {path}" for path in paths if path]:
        return Finding("ok", f"trees to score on: {', '.join(sizes)}.")
    return Finding("note", "no dev.conllu or test.conllu, so a parser cannot be scored.")


def _code_of(name: str) -> str:
    entry = pycountry.languages.get(name=name.replace("_", " "))
    if entry is None:
        raise CmtbError(f"ISO 639 has no language named {name}; give UD's code with --lang.")
    return str(getattr(entry, "alpha_2", entry.alpha_3))
