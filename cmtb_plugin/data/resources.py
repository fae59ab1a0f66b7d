"""All that a data folder holds for learning a language. Trees to score on are never among it."""

from dataclasses import dataclass, field
from pathlib import Path

from cmtb_plugin.catalogue.languages import ud_code
from cmtb_plugin.data.folder import DataFolder, coded_files

SHARED_FOLDER = "multi"


@dataclass(frozen=True)
class ParallelText:
    name: str
    """Its place in the data folder, such as wo/fr/bitext or multi/flores."""
    pivot: str
    """The other language, whose side can be parsed."""
    files: tuple[Path, Path]
    """The pivot's side, then the target's."""
    shared: bool
    """Whether every text of this name has the same target side."""


@dataclass(frozen=True)
class TranslatedTrees:
    source: str
    treebank: Path
    translations: Path


@dataclass(frozen=True)
class Resources:
    parallel: list[ParallelText] = field(default_factory=list)
    text: Path | None = None
    word_list: Path | None = None
    translated: list[TranslatedTrees] = field(default_factory=list)

    def files(self) -> list[Path]:
        paths = [path for text in self.parallel for path in text.files]
        paths += [path for path in (self.text, self.word_list) if path]
        paths += [
            path for trees in self.translated for path in (trees.treebank, trees.translations)
        ]
        return list(dict.fromkeys(paths))


def find_resources(root: Path, language: str) -> Resources:
    """Files are found and not read. One that lacks its counterpart is an error."""
    folder = DataFolder(root, language)
    pairs = [DataFolder(root, language, source) for source in folder.source_languages()]
    parallel = [
        ParallelText(
            (files[0].parent / "bitext").relative_to(root).as_posix(),
            ud_code(pair.source_language),
            files,
            shared=False,
        )
        for pair in pairs
        for files in pair.bitext()
    ]
    translated = [
        TranslatedTrees(ud_code(pair.source_language), pair.treebank(), translations)
        for pair in pairs
        if (translations := pair.translations())
    ]
    return Resources(
        parallel + _shared_texts(root, language),
        folder.own("text.txt"),
        folder.own("dictionary.tsv"),
        translated,
    )


def _shared_texts(root: Path, language: str) -> list[ParallelText]:
    texts = []
    for name, sides in coded_files(root / SHARED_FOLDER).items():
        if target := sides.get(ud_code(language)):
            texts += [
                ParallelText(f"{SHARED_FOLDER}/{name}", pivot, (path, target), shared=True)
                for pivot, path in sides.items()
                if path != target
            ]
    return texts
