"""All that a data folder holds for learning a language, read, checked and split into words."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from cmtb_plugin.corpus.conll import read_annotated
from cmtb_plugin.corpus.glosses import GlossTable
from cmtb_plugin.corpus.lines import Words
from cmtb_plugin.corpus.parallel import SentencePair
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.corpus.word_list import Entry, read_entries
from cmtb_plugin.data.folder import DataFolder
from cmtb_plugin.data.release import Treebank
from cmtb_plugin.data.resources import Resources, find_resources
from cmtb_plugin.data.survey import survey
from cmtb_plugin.segmentation.segmenter import Segmenter


@dataclass(frozen=True)
class LanguageData:
    language: str
    segmenter: Segmenter
    pairs: dict[str, list[SentencePair]] = field(default_factory=dict)
    """By pivot."""
    text: list[Words] = field(default_factory=list)
    entries: dict[str, list[Entry]] = field(default_factory=dict)
    """By pivot."""
    glossed: list[Sentence] = field(default_factory=list)
    gloss_table: GlossTable = field(default_factory=GlossTable)
    model_labelled: list[Sentence] = field(default_factory=list)
    labellers: list[str] = field(default_factory=list)
    used: list[str] = field(default_factory=list)
    """A line for each resource."""


def read_language(
    root: Path,
    language: str,
    *,
    treebanks: Sequence[Treebank] = (),
    pivots: int = 2,
    trees: Sequence[Sentence] = (),
    exceptions: str | None = None,
    without: Collection[str] = (),
) -> LanguageData:
    resources, annotated = _found(root, language, without)
    read = {kind: read_annotated(path) for kind, path in annotated.items()}
    labelled, glossed = read.get("model-labelled", []), read.get("glossed", [])
    parsable = [] if treebanks else ["en"]
    found = survey(
        language, resources, treebanks, pivots, parsable, [*labelled, *glossed, *trees], exceptions
    )
    labellers = filter(None, (sentence.comment("labelled_by") for sentence in labelled))
    return LanguageData(
        language,
        found.segmenter,
        found.materials.pairs,
        found.materials.text,
        {"en": read_entries(resources.word_list)} if resources.word_list else {},
        glossed,
        GlossTable(),
        labelled,
        list(dict.fromkeys(labellers)),
        found.materials.used
        + [f"{kind}.conllu: {sum(map(len, own)):,} words" for kind, own in read.items()],
    )


def resource_files(root: Path, language: str, without: Collection[str] = ()) -> list[Path]:
    resources, annotated = _found(root, language, without)
    return [*resources.files(), *annotated.values()]


def describe_resources(root: Path, language: str, without: Collection[str] = ()) -> list[str]:
    return [path.name for path in resource_files(root, language, without)][:8]


def _found(
    root: Path, language: str, without: Collection[str]
) -> tuple[Resources, dict[str, Path]]:
    found, folder = find_resources(root, language), DataFolder(root, language)
    kinds = [kind for kind in ("glossed", "model-labelled") if kind not in without]
    return Resources(
        [text for text in found.parallel if ("multi" if text.shared else "bitext") not in without],
        None if "text" in without else found.text,
        None if "word-list" in without else found.word_list,
        [] if "translations" in without else found.translated,
    ), {kind: path for kind in kinds if (path := folder.own(f"{kind}.conllu"))}
