"""Downloading treebanks from the repositories of Universal Dependencies."""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from cmtb_plugin.catalogue.languages import code_of_ud_name, ud_code
from cmtb_plugin.catalogue.treebanks import TRAIN_PARTS, UD_RELEASE, default_sources
from cmtb_plugin.data.adding import Contents, readme_lines, tree_lines
from cmtb_plugin.data.folder import language_folder
from cmtb_plugin.data.release import (
    READMES,
    RELEASE_FOLDER,
    find_treebanks,
    is_non_commercial,
    read_metadata,
)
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

    def splits(self, wanted: Sequence[str]) -> dict[str, list[Path]]:
        """The files of each wanted split that the treebank has."""
        # Before release 2.2, a language's first treebank had no name in its files' names.
        for stem in (self.stem, self.language):
            if found := {split: files for split in wanted if (files := self._split(stem, split))}:
                return found
        return {}

    def readme(self) -> tuple[str, Path]:
        for name in READMES:
            if path := download(f"{self.address}/{name}"):
                return name, path
        raise CmtbError(f"{self.address} has no README, so its licence is not known.")

    def _split(self, stem: str, split: str) -> list[Path]:
        start = f"{self.address}/{stem}-ud-{split}"
        if whole := download(f"{start}.conllu"):
            return [whole]
        for parts in TRAIN_PARTS.get(self.name, []) if split == "train" else []:
            found = {part: download(f"{start}-{part}.conllu") for part in parts}
            if files := [path for path in found.values() if path]:
                if lacking := [part for part, path in found.items() if path is None]:
                    raise CmtbError(
                        f"{start}-{lacking[0]}.conllu is missing, though other parts exist.\n"
                        "Choose another release with --release."
                    )
                return files
        return []


def treebank_files(root: Path, repositories: Sequence[Repository]) -> Contents:
    """Each split in its language's folder. Treebanks of one language are joined in order."""
    files: dict[Path, list[Path]] = {}
    for repository in dict.fromkeys(repositories):
        found = repository.splits(SPLITS)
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
    return {place: tree_lines(paths) for place, paths in files.items()}


def source_files(
    root: Path, repositories: Sequence[Repository], commercial: bool
) -> Iterator[Contents]:
    """Training trees and READMEs, laid out as a release, one treebank at a time."""
    release, licences, found = root / RELEASE_FOLDER, default_sources(), False
    for repository in repositories:
        name = repository.name
        if commercial and is_non_commercial(licences.get(name)):
            logger.warning("Left out %s: its licence is %s.", name, licences[name])
            continue
        train = repository.splits(["train"])
        if not train:
            logger.warning("Left out %s: %s has no train set.", name, repository.address)
            continue
        readme_name, readme = repository.readme()
        licence, has_text = read_metadata([readme])
        if not has_text:
            logger.warning("Left out %s: it comes without its words.", name)
        elif commercial and (licence is None or is_non_commercial(licence)):
            logger.warning("Left out %s: its licence is %s.", name, licence or "not stated")
        else:
            found = True
            yield {
                release / name / readme_name: readme_lines(readme),
                release / name / f"{repository.stem}-ud-train.conllu": tree_lines(train["train"]),
            }
    if not found:
        raise CmtbError("no treebank was fetched.\nCheck the names, the release and the server.")
    if commercial and (kept := [t.name for t in find_treebanks(release) if t.non_commercial]):
        raise CmtbError(
            f"{release} still holds non-commercial treebanks from before: {', '.join(kept)}.\n"
            "Move their folders away, or training will use them."
        )
