"""Downloading treebanks from the repositories of Universal Dependencies."""

import logging
import re
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from cmtb_plugin.catalogue.languages import code_of_ud_name, ud_code
from cmtb_plugin.catalogue.treebanks import TRAIN_PARTS, UD_RELEASE, default_sources
from cmtb_plugin.data.folder import language_folder
from cmtb_plugin.data.release import (
    READMES,
    RELEASE_FOLDER,
    find_treebanks,
    is_non_commercial,
    read_metadata,
)
from cmtb_plugin.data.resource import Contents
from cmtb_plugin.data.treebank_files import conllu_lines, readme_lines
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.storage.download import download

logger = logging.getLogger(__name__)

UD_SERVER = "https://raw.githubusercontent.com/UniversalDependencies"
SPLITS = ("train", "dev", "test")

_TREEBANK_NAME = re.compile(r"(?:UD_)?([A-Za-z_]+)-([A-Za-z0-9]+)")


@dataclass(frozen=True)
class Repository:
    """One treebank at one release."""

    name: str
    language: str
    address: str

    @classmethod
    def named(
        cls, name: str, language: str | None, release: str = UD_RELEASE, server: str = UD_SERVER
    ) -> "Repository":
        match = _TREEBANK_NAME.fullmatch(name)
        if match is None:
            raise CmtbError(f"{name!r} is no treebank's name; write it as in UD_English-EWT.")
        language = ud_code(language) if language else code_of_ud_name(match[1])
        if language is None:
            raise CmtbError(f"no language is known as {match[1]}; give UD's code with --lang.")
        name = f"UD_{match[1]}-{match[2]}"
        return cls(name, language, f"{server.rstrip('/')}/{name}/r{release.removeprefix('r')}")

    @property
    def stem(self) -> str:
        return f"{self.language}_{self.name.partition('-')[2].lower()}"

    def splits(self, wanted: Sequence[str], folder: Path) -> dict[str, list[Path]]:
        """The files of each wanted split that the treebank has, downloaded into `folder`."""
        # Before release 2.2, a language's first treebank had no name in its files' names.
        for stem in (self.stem, self.language):
            found = {split: self._split(stem, split, folder) for split in wanted}
            if any(found.values()):
                return {split: files for split, files in found.items() if files}
        return {}

    def readme(self, folder: Path) -> Path:
        for name in READMES:
            if path := self._file(name, folder):
                return path
        raise CmtbError(f"{self.address} has no README, so its licence is not known.")

    def _file(self, name: str, folder: Path) -> Path | None:
        path = folder / self.name / name
        return path if download(f"{self.address}/{name}", path) else None

    def _split(self, stem: str, split: str, folder: Path) -> list[Path]:
        start = f"{stem}-ud-{split}"
        if whole := self._file(f"{start}.conllu", folder):
            return [whole]
        for parts in TRAIN_PARTS.get(self.name, []) if split == "train" else []:
            found = {part: self._file(f"{start}-{part}.conllu", folder) for part in parts}
            if files := [path for path in found.values() if path]:
                if lacking := [part for part, path in found.items() if path is None]:
                    raise CmtbError(
                        f"{self.address}/{start}-{lacking[0]}.conllu is missing, though other "
                        "parts exist.\nChoose another release with --release."
                    )
                return files
        return []


def treebank_files(root: Path, repositories: Sequence[Repository]) -> Contents:
    """Each split in its language's folder. Treebanks of one language are joined in order."""
    with tempfile.TemporaryDirectory() as folder:
        files = _downloaded(root, repositories, Path(folder))
        return {place: conllu_lines(paths) for place, paths in files.items()}


def _downloaded(
    root: Path, repositories: Sequence[Repository], folder: Path
) -> dict[Path, list[Path]]:
    files: dict[Path, list[Path]] = {}
    for repository in dict.fromkeys(repositories):
        found = repository.splits(SPLITS, folder)
        if not found:
            raise CmtbError(
                f"{repository.address} has no file {repository.stem}-ud-*.conllu.\n"
                "Check the treebank's name and the release, or give UD's code for the language "
                "with --lang."
            )
        if lacking := [split for split in SPLITS if split not in found]:
            hint = " The test sets of 2.0 are in --release 2.0-test."
            hinted = "test" in lacking and repository.address.endswith("/r2.0")
            logger.warning(
                "%s has no %s set.%s", repository.address, " and no ".join(lacking), hint * hinted
            )
        home = language_folder(root, repository.language)
        for split, paths in found.items():
            files.setdefault(home / f"{split}.conllu", []).extend(paths)
    return files


def source_files(
    root: Path, repositories: Sequence[Repository], commercial: bool, replacing: bool
) -> Iterator[Contents]:
    """Training trees and READMEs, laid out as a release, one treebank at a time.

    Those that the folder has are not fetched again, so a second run goes on where the first ended.
    """
    release = root / RELEASE_FOLDER
    present = set() if replacing else {treebank.name for treebank in find_treebanks(release)}
    wanted = [repository for repository in repositories if repository.name not in present]
    if found := len(repositories) - len(wanted):
        logger.warning("%s has %d of these already; --replace fetches them anew.", release, found)
    for repository in wanted:
        with tempfile.TemporaryDirectory() as folder:
            contents = _source(repository, Path(folder), commercial)
        if isinstance(contents, str):
            logger.warning("Left out %s: %s.", repository.name, contents)
        else:
            found += 1
            yield {release / repository.name / name: lines for name, lines in contents.items()}
    if not found:
        raise CmtbError("no treebank was fetched.\nCheck the names, the release and the server.")
    if commercial and (kept := [t.name for t in find_treebanks(release) if t.non_commercial]):
        raise CmtbError(
            f"{release} still holds non-commercial treebanks from before: {', '.join(kept)}.\n"
            "Move their folders away, or training will use them."
        )


def _source(repository: Repository, folder: Path, commercial: bool) -> dict[str, list[str]] | str:
    """The lines of its two files, or the reason to leave it out."""
    listed = default_sources().get(repository.name)
    if commercial and is_non_commercial(listed):
        return f"its licence is {listed}"
    train = repository.splits(["train"], folder)
    if not train:
        return f"{repository.address} has no train set"
    readme = repository.readme(folder)
    licence, has_text, _ = read_metadata([readme])
    if not has_text:
        return "it comes without its words"
    if commercial and (licence is None or is_non_commercial(licence)):
        return f"its licence is {licence or 'not stated'}"
    return {
        readme.name: readme_lines(readme),
        f"{repository.stem}-ud-train.conllu": conllu_lines(train["train"]),
    }
