"""What a data folder holds, lacks or has wrong."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from cmtb_plugin.catalogue.languages import display_name, is_language, same_language
from cmtb_plugin.corpus.conll import read_trees
from cmtb_plugin.corpus.lines import read_lines
from cmtb_plugin.corpus.parallel import counted, read_sides, read_translations
from cmtb_plugin.corpus.word_list import read_word_list
from cmtb_plugin.data.folder import DataFolder, language_folders
from cmtb_plugin.data.misfits import misfit
from cmtb_plugin.data.release import RELEASE_FOLDER, find_treebanks
from cmtb_plugin.data.resources import SHARED_FOLDER, ParallelText, Resources, find_resources
from cmtb_plugin.errors import CmtbError


@dataclass(frozen=True)
class Finding:
    level: str
    """"ok"; "note" for what training can do without; "error"."""
    message: str


def check_folder(root: Path, language: str | None, source_language: str) -> Iterator[Finding]:
    if not root.is_dir():
        raise CmtbError(f"{root} is no folder.")
    yield from _attempt("sources", _check_release, root, language)
    for path in sorted(root.glob("[!.]*")):
        known = is_language(path.name) or path.name in (RELEASE_FOLDER, SHARED_FOLDER)
        if path.is_dir() and not known:
            yield Finding("note", f"{path} is not used: its name is no language's code.")
    languages = [language] if language else _targets(root, source_language)
    if not languages:
        folder = DataFolder(root, source_language, source_language)
        yield from _attempt(source_language, _check_treebank, folder)
        yield Finding("note", f"{root} has no folder for a target language yet.")
    for code in languages:
        folder = DataFolder(root, code, source_language)
        checks = (_check_treebank, _check_resources, _check_gold_trees)
        yield from dict.fromkeys(f for check in checks for f in _attempt(code, check, folder))


def _targets(root: Path, source_language: str) -> list[str]:
    return [
        place.name
        for code, place in language_folders(root).items()
        if not same_language(code, source_language) and not _is_only_a_treebank(place)
    ]


def _is_only_a_treebank(place: Path) -> bool:
    names = {path.name.partition(".")[0] for path in place.glob("[!.]*")}
    return "train" in names and names <= {"train", "dev", "test"}


def _attempt(
    subject: str, check: Callable[..., Iterable[Finding]], *arguments: object
) -> Iterator[Finding]:
    try:
        for finding in check(*arguments):
            yield Finding(finding.level, f"{subject}: {finding.message}")
    except CmtbError as error:
        yield Finding("error", f"{subject}: {_one_line(error)}")


def _one_line(error: CmtbError) -> str:
    return " ".join(str(error).splitlines())


def _release_folder(root: Path) -> Path:
    return Path(os.environ.get("CMTB_TREEBANKS") or root / RELEASE_FOLDER)


def _check_release(root: Path, language: str | None) -> Iterator[Finding]:
    place = _release_folder(root)
    treebanks = find_treebanks(place)
    if not treebanks:
        cure = "Many treebanks make cmtb.auto better: run `cmtb data fetch --sources`."
        yield Finding("note", f"no treebank in {place}. {cure}")
        return
    restricted = sum(treebank.non_commercial for treebank in treebanks)
    yield Finding(
        "ok", f"treebanks in {place}: {len(treebanks)}; for non-commercial use only: {restricted}."
    )
    for treebank in treebanks:
        if treebank.licence is None:
            yield Finding("note", f"{treebank.name} has no README that gives its licence.")
        if language and same_language(treebank.language, language):
            yield Finding("note", f"{treebank.name} is a treebank of the target language itself.")


def _check_treebank(folder: DataFolder) -> Iterator[Finding]:
    try:
        path = folder.treebank()
    except CmtbError as error:
        if not find_treebanks(_release_folder(folder.root)):
            raise
        yield Finding("note", f"{_one_line(error)} cmtb.auto does without it.")
    else:
        yield Finding("ok", f"{len(read_trees(path)):,} trees in {path}.")


def _check_resources(folder: DataFolder) -> Iterator[Finding]:
    resources = find_resources(folder.root, folder.language)
    # Each file is checked alone, so that one run names every fault.
    checks: list[tuple[Callable[..., Finding], tuple[object, ...]]] = [
        (_check_translations, (trees.treebank, trees.translations))
        for trees in resources.translated
    ]
    texts: dict[tuple[str, str], list[ParallelText]] = {}
    for text in resources.parallel:
        texts.setdefault((text.name, "" if text.shared else text.pivot), []).append(text)
    checks += [(_check_parallel, (group,)) for group in texts.values()]
    checks += [(_check_text, (resources.text,))] if resources.text else []
    checks += [(_check_word_list, (resources.word_list,))] if resources.word_list else []
    for check, arguments in checks:
        try:
            yield check(*arguments)
        except CmtbError as error:
            yield Finding("error", _one_line(error))
    yield from _advice(folder, resources)


def _check_translations(treebank: Path, path: Path) -> Finding:
    trees = read_trees(treebank)
    lines = read_translations(path, len(trees), treebank, trees)
    if empty := [number for number, line in enumerate(lines, 1) if not line.strip()]:
        return Finding("note", f"{path} is empty at {counted(empty, 'line')}.")
    return Finding("ok", f"{len(lines):,} translations in {path}.")


def _check_parallel(texts: list[ParallelText]) -> Finding:
    """One text, with one pivot or with many."""
    doubts = []
    for text in texts:
        pairs = list(zip(*read_sides(text.files), strict=True))
        if doubt := _doubt([(a, b) for a, b in pairs if isinstance(a, str) and isinstance(b, str)]):
            doubts.append(f"{text.files[0]} and {text.files[1]} {doubt}")
    pivots = display_name(texts[0].pivot) if len(texts) == 1 else f"{len(texts)} languages"
    found = f"{len(pairs):,} pairs with {pivots} in {texts[0].name}."
    more = f" Other languages with such a doubt: {len(doubts) - 1}." * (len(doubts) > 1)
    return Finding("note", f"{found} {doubts[0]}{more}") if doubts else Finding("ok", found)


def _doubt(pairs: list[tuple[str, str]]) -> str | None:
    if fault := misfit(pairs):
        return fault
    if empty := [n for n, (a, b) in enumerate(pairs, 1) if not (a.strip() and b.strip())]:
        return f"have an empty side at {counted(empty, 'line')}."
    return None


def _check_text(path: Path) -> Finding:
    lines = sum(bool(line.strip()) for _, line in read_lines(path))
    if not lines:
        raise CmtbError(f"{path} holds no text.\nFill it or remove it.")
    return Finding("ok", f"{lines:,} lines of plain text in {path}.")


def _check_word_list(path: Path) -> Finding:
    return Finding("ok", f"{len(read_word_list(path)):,} entries in {path}.")


def _advice(folder: DataFolder, resources: Resources) -> Iterator[Finding]:
    """The kinds of resource, each with the flag of `cmtb data add` that adds it."""
    kinds = [
        ("parallel text", "--bitext", resources.parallel),
        ("plain text", "--text", resources.text),
        ("a word list", "--word-list", resources.word_list),
        ("translations of a treebank", "--translations", resources.translated),
    ]
    used = ", ".join(name for name, _, found in kinds if found) or "the source treebanks alone"
    lacking = ", ".join(f"{name} ({flag})" for name, flag, found in kinds if not found)
    more = f" `cmtb data add` can add {lacking}." * bool(lacking)
    yield Finding("note", f"cmtb.auto will use {used}.{more}")
    if folder.translations() is None:
        yield Finding(
            "note",
            f"no translations from {display_name(folder.source_language)}, which cmtb.config "
            "needs: run `cmtb translate`, or name a translator.",
        )


def _check_gold_trees(folder: DataFolder) -> Iterator[Finding]:
    paths = [folder.own(f"{split}.conllu") for split in ("dev", "test")]
    if sizes := [f"{len(read_trees(path)):,} in {path}" for path in paths if path]:
        yield Finding("ok", f"trees to score on: {', '.join(sizes)}.")
    else:
        yield Finding("note", "no dev.conllu or test.conllu, so a parser cannot be scored.")
