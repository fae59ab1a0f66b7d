"""What a data folder holds, lacks or has wrong."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from cmtb_plugin.catalogue.languages import display_name, is_language, same_language
from cmtb_plugin.corpus.conll import read_conllu, read_trees
from cmtb_plugin.data.findings import ERROR, NOTE, OK, Finding
from cmtb_plugin.data.folder import DataFolder, language_folders
from cmtb_plugin.data.kinds.glossed import GlossedText, write_label_sheet
from cmtb_plugin.data.kinds.multi import SHARED_FOLDER
from cmtb_plugin.data.language import KINDS, find_resources
from cmtb_plugin.data.profiles import Known, known_languages
from cmtb_plugin.data.release import RELEASE_FOLDER, Treebank, find_treebanks
from cmtb_plugin.data.resource import check_resources
from cmtb_plugin.data.sources import release_folder
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.progress import progress
from cmtb_plugin.storage.cache import cached, file_fingerprint

_CACHE_VERSION = 1


def check_folder(root: Path, language: str | None, source_language: str) -> Iterator[Finding]:
    if not root.is_dir():
        raise CmtbError(f"{root} is no folder.")
    sound: list[Treebank] = []
    yield from _attempt("sources", _check_release, root, language, sound)
    for path in sorted(root.glob("[!.]*")):
        is_used = is_language(path.name) or path.name in (RELEASE_FOLDER, SHARED_FOLDER)
        if path.is_dir() and not is_used:
            yield Finding(NOTE, f"{path} is not used: its name is no language's code.")
    languages = [language] if language else _targets(root, source_language)
    if not languages:
        folder = DataFolder(root, source_language, source_language)
        yield from _attempt(source_language, _check_treebank, folder)
        yield Finding(NOTE, f"{root} has no folder for a target language yet.")
    known = known_languages(sound)
    for code in languages:
        folder = DataFolder(root, code, source_language)
        yield from dict.fromkeys(
            [
                *_attempt(code, _check_treebank, folder),
                *_attempt(code, _check_resources, folder, known),
                *_attempt(code, _check_gold_trees, folder),
            ]
        )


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
    findings: list[Finding] = []
    try:
        findings.extend(check(*arguments))
    except CmtbError as error:
        findings.append(Finding(ERROR, str(error)))
    for level, message in findings:
        yield Finding(level, f"{subject}: {' '.join(message.splitlines())}")


def _check_release(root: Path, language: str | None, sound: list[Treebank]) -> Iterator[Finding]:
    """Those that can be read are put in `sound`."""
    place = release_folder(root)
    treebanks = find_treebanks(place)
    if not treebanks:
        return
    restricted = sum(treebank.non_commercial for treebank in treebanks)
    yield Finding(
        OK, f"treebanks in {place}: {len(treebanks)}; for non-commercial use only: {restricted}."
    )
    for treebank in progress(treebanks, "reading the sources", "treebanks"):
        try:
            if not sum(map(_count_of_trees, treebank.files)):
                raise CmtbError(f"{treebank.files[0]} holds no sentence.")
            sound.append(treebank)
        except CmtbError as error:
            yield Finding(ERROR, str(error))
        if treebank.licence is None:
            yield Finding(NOTE, f"{treebank.name} has no README that gives its licence.")
        if language and same_language(treebank.language, language):
            yield Finding(NOTE, f"{treebank.name} is a treebank of the target language itself.")


def _count_of_trees(path: Path) -> int:
    def count() -> dict[str, int]:
        return {"trees": sum(1 for sentence in read_conllu(path) if sentence.as_tree())}

    return int(cached("checked", _CACHE_VERSION, [file_fingerprint(path)], count)["trees"])


def _check_treebank(folder: DataFolder) -> Iterator[Finding]:
    try:
        path = folder.treebank()
    except CmtbError:
        lacking = f"no treebank of {display_name(folder.source_language)}"
        yield Finding(NOTE, f"{lacking} (--train), which only cmtb.config needs.")
    else:
        yield Finding(OK, f"{len(read_trees(path)):,} trees in {path}.")
        if folder.translations() is None and folder.language != folder.source_language:
            cure = "run `cmtb translate`, or name a translator."
            yield Finding(NOTE, f"no translations of them, which cmtb.config needs: {cure}")


def _check_resources(folder: DataFolder, known: Known) -> Iterator[Finding]:
    resources = find_resources(folder.root, folder.language)
    findings = list(check_resources(resources, known))
    sound = []
    for resource in resources:
        own = [finding for about, finding in findings if about is resource]
        if all(finding.level != ERROR for finding in own):
            sound.append(resource)
            yield Finding(OK, f"{resource.amount()} in {resource.place}.")
        yield from own
    if glossed := [s for text in sound if isinstance(text, GlossedText) for s in text.content]:
        yield write_label_sheet(folder, glossed)
    kinds = {type(resource) for resource in resources}
    used = ", ".join(kind.noun for kind in KINDS if kind in kinds) or "the base alone"
    lacking = ", ".join(f"{kind.noun} (--{kind.flag})" for kind in KINDS if kind not in kinds)
    more = f" `cmtb data add` can add {lacking}." * bool(lacking)
    yield Finding(NOTE, f"cmtb.auto will use {used}.{more}")


def _check_gold_trees(folder: DataFolder) -> Iterator[Finding]:
    paths = [folder.own(f"{split}.conllu") for split in ("dev", "test")]
    if sizes := [f"{len(read_trees(path)):,} in {path}" for path in paths if path]:
        yield Finding(OK, f"trees to score on: {', '.join(sizes)}.")
    else:
        yield Finding(NOTE, "no dev.conllu or test.conllu, so a parser cannot be scored.")
