"""Putting a user's files in their places in a data folder."""

import logging
import os
import re
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from xopen import xopen

from cmtb_plugin.corpus.lines import display_name, read_lines
from cmtb_plugin.data.findings import Finding, enforce
from cmtb_plugin.data.folder import check_name, file_or_place
from cmtb_plugin.data.language import KINDS
from cmtb_plugin.data.pivots import with_chosen_pivots
from cmtb_plugin.data.profiles import known_languages
from cmtb_plugin.data.release import find_treebanks
from cmtb_plugin.data.resource import Contents, Request, Resource, check_resources
from cmtb_plugin.data.sources import release_folder
from cmtb_plugin.data.treebank_files import conllu_lines
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.storage.atomic import atomic_path

logger = logging.getLogger(__name__)


class _Addition(NamedTuple):
    resource: Resource[Any]
    contents: Contents
    origins: Sequence[str]

    def moved(self, resource: Resource[Any]) -> "_Addition":
        places = dict(zip(self.resource.files, resource.files, strict=True))
        contents = {places[path]: lines for path, lines in self.contents.items()}
        return _Addition(resource, contents, self.origins)


def add_files(
    given: Mapping[str, Sequence[str]], request: Request, name: str | None, replacing: bool
) -> list[Path]:
    """`given` has the arguments of each flag. All is checked before anything is written."""
    contents = _treebanks(given, request)
    request = request._replace(pending=list(contents))
    present, additions, copies = _present(request), [], []
    for kind in KINDS:
        for found in kind.given(given[kind.flag], request) if kind.flag in given else ():
            addition = _Addition(*found, given[kind.flag])
            if kind.takes_a_name and name:
                addition = addition.moved(_unzipped(addition.resource).named(check_name(name)))
            elif kind.takes_a_name:
                addition, copy = _placed(addition, present, replacing)
                copies += copy
            additions.append(addition)
            contents |= addition.contents
    if additions:
        _check(additions, contents, [r for r in present if r.path not in copies], request)
    written = store(contents, replacing)
    for path in copies:
        path.unlink()
    return written


def store(contents: Contents, replacing: bool) -> list[Path]:
    """Write all the files or none. Other content is lost only when `replacing`."""
    files = {file_or_place(path): lines for path, lines in contents.items()}
    if not replacing and (
        changed := [str(p) for p, lines in files.items() if p.exists() and _lines(p) != lines]
    ):
        raise CmtbError(
            f"other content would be lost in {', '.join(changed)}.\n"
            "Nothing was written. Give --replace to overwrite it."
        )
    with ExitStack() as renames:
        for path, lines in files.items():
            partial = renames.enter_context(atomic_path(path))
            _write(partial, lines)
            # A full disk may show only now, and must do so before the first file is renamed.
            with partial.open("r+b") as written:
                os.fsync(written.fileno())
    return list(files)


def _treebanks(given: Mapping[str, Sequence[str]], request: Request) -> Contents:
    folder = request.folder()
    places = {
        "train": folder.place_of_train,
        "source": lambda: folder.place_of_pair("source.conllu"),
        "dev": lambda: folder.home / "dev.conllu",
        "test": lambda: folder.home / "test.conllu",
    }
    return {
        place(): conllu_lines(given[flag], request.options)
        for flag, place in places.items()
        if flag in given
    }


def _present(request: Request) -> list[Resource[Any]]:
    """A folder that is still being filled may lack the counterpart of a file."""
    found = []
    for kind in KINDS:
        try:
            found += kind.find(request.folder())
        except CmtbError:
            continue
    return found


def _placed(
    addition: _Addition, present: Sequence[Resource[Any]], replacing: bool
) -> tuple[_Addition, list[Path]]:
    """In the place of an earlier version, or else beside the others; and any copy left over."""
    new = addition.resource
    alike = [r for r in present if type(r) is type(new) and r.path.parent == new.path.parent]
    alike = [r for r in alike if _codes(r) == _codes(new)]
    same = [r for r in alike if _holds(r, addition)]
    versions = [r for r in alike if r not in same and _overlaps(r, addition)]
    if same and not replacing:
        return addition.moved(same[0]), []
    if versions and replacing:
        return addition.moved(versions[0]), []
    if versions:
        raise CmtbError(
            f"{display_name(addition.origins[-1])} mostly repeats {versions[0].path}.\n"
            "Nothing was written. Give --replace to overwrite that, or --name to keep both."
        )
    usual = [file_or_place(path) for path in new.files]
    if replacing or not any(path.exists() for path in usual):
        return addition, [path for r in same for path in r.files if path not in usual]
    stem = re.sub(r"\W+", "-", Path(addition.origins[-1]).name.partition(".")[0]).strip("-")
    stem = stem if stem and not stem.isdecimal() else "more"
    taken = {r.path.name.partition(".")[0] for r in present}
    names = [stem, *(f"{stem}-{number}" for number in range(2, len(taken) + 3))]
    logger.warning("This is added beside %s. To overwrite that, give --replace.", usual[-1])
    return addition.moved(_unzipped(new).named(next(n for n in names if n not in taken))), []


def _codes(resource: Resource[Any]) -> list[str]:
    return [Path(path.name.removesuffix(".gz")).suffix for path in resource.files]


def _unzipped(resource: Resource[Any]) -> Resource[Any]:
    files = tuple(path.with_name(path.name.removesuffix(".gz")) for path in resource.files)
    return replace(resource, files=files)


def _holds(stored: Resource[Any], addition: _Addition) -> bool:
    return list(map(_lines, stored.files)) == list(addition.contents.values())


def _overlaps(stored: Resource[Any], addition: _Addition) -> bool:
    """Whether most of the smaller one is in the other. Of CoNLL-U, ids and stops do not count."""

    def content(lines: Sequence[str]) -> set[str]:
        sentences = "\n".join(lines).split("\n\n")
        if stored.is_raw:
            return set(filter(str.strip, lines))
        return {" ".join(re.findall(r"(?m)^\d+\t([^\t]*)", text)) for text in sentences} - {""}

    old, new = content(_lines(stored.path) or []), content([*addition.contents.values()][-1])
    return 2 * len(old & new) > min(len(old), len(new))


def _check(
    additions: Sequence[_Addition],
    contents: Contents,
    present: Sequence[Resource[Any]],
    request: Request,
) -> None:
    """The checker reads the new files from a temporary folder, and names the user's."""
    replaced = set(map(file_or_place, contents))
    others = with_chosen_pivots([r for r in present if r.path not in replaced], 0)
    known = known_languages(find_treebanks(release_folder(request.root)))
    with tempfile.TemporaryDirectory() as folder:
        staged = {path: Path(folder, f"{n}-{path.name}") for n, path in enumerate(contents)}
        names = {str(copy): str(path) for path, copy in staged.items()}
        new = []
        for resource, own, origins in additions:
            files = tuple(staged.get(path, path) for path in resource.files)
            for path in set(resource.files) & set(staged):
                _write(staged[path], contents[path])
            if len(origins) in (1, len(own)):
                shown = map(display_name, [*origins] * (len(own) // len(origins)))
                names |= dict(zip((str(staged[path]) for path in own), shown, strict=True))
            # Translations may come before their treebank.
            if all(path.exists() for path in files):
                new.append(replace(resource, files=files))
        pattern = re.compile("|".join(map(re.escape, sorted(names, reverse=True))))
        enforce(
            Finding(level, pattern.sub(lambda match: names[match[0]], message))
            for resource, (level, message) in check_resources([*others, *new], known)
            if resource in new
        )


def _lines(path: Path) -> list[str] | None:
    try:
        return [line for _, line in read_lines(path)]
    except CmtbError:
        return None


def _write(path: Path, lines: Sequence[str]) -> None:
    with xopen(path, "wt", encoding="utf-8", newline="\n", threads=0) as file:
        file.writelines(line + "\n" for line in lines)
