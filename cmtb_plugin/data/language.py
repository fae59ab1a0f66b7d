"""All that a data folder holds for learning a language. Trees to score on are never among it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from cmtb_plugin.corpus.conll import format_conllu
from cmtb_plugin.corpus.gloss_sheet import gloss_table
from cmtb_plugin.corpus.glosses import GlossTable
from cmtb_plugin.corpus.lines import Words
from cmtb_plugin.corpus.parallel import SentencePair
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.corpus.word_list import Entry
from cmtb_plugin.data.findings import enforce
from cmtb_plugin.data.folder import DataFolder
from cmtb_plugin.data.kinds.bitext import Bitext
from cmtb_plugin.data.kinds.glossed import LABEL_SHEET, GlossedText
from cmtb_plugin.data.kinds.model_labelled import ModelLabelled
from cmtb_plugin.data.kinds.multi import SharedText
from cmtb_plugin.data.kinds.text import PlainText
from cmtb_plugin.data.kinds.translations import Translations
from cmtb_plugin.data.kinds.word_list import WordList
from cmtb_plugin.data.pivots import with_chosen_pivots
from cmtb_plugin.data.profiles import known_languages
from cmtb_plugin.data.release import Treebank
from cmtb_plugin.data.resource import Passage, Resource, check_resources
from cmtb_plugin.errors import check_choice
from cmtb_plugin.segmentation.segmenter import Segmenter, make_segmenter
from cmtb_plugin.storage.cache import cached, file_fingerprint, fingerprint

KINDS: tuple[type[Resource[Any]], ...] = (
    Translations,
    Bitext,
    SharedText,
    PlainText,
    WordList,
    GlossedText,
    ModelLabelled,
)

_CACHE_VERSION = 1
_LINES_FOR_THE_SEGMENTER = 20_000
"""Of each resource."""


@dataclass(frozen=True)
class LanguageData:
    language: str
    segmenter: Segmenter
    pairs: dict[str, list[SentencePair]] = field(default_factory=dict)
    """By pivot."""
    text: list[Words] = field(default_factory=list)
    """Sentences that have no translation."""
    entries: dict[str, list[Entry]] = field(default_factory=dict)
    """By pivot."""
    glossed: list[Sentence] = field(default_factory=list)
    gloss_table: GlossTable = field(default_factory=GlossTable)
    model_labelled: list[Sentence] = field(default_factory=list)
    labellers: list[str] = field(default_factory=list)
    """The models that wrote those trees, as far as they say."""
    used: list[str] = field(default_factory=list)
    """A line for each resource."""


def find_resources(root: Path, language: str, without: Collection[str] = ()) -> list[Resource[Any]]:
    """`without` names kinds by their flags. A file that lacks its counterpart is an error."""
    for flag in without:
        check_choice("kind of resource", flag, [kind.flag for kind in KINDS])
    folder = DataFolder(root, language)
    return [found for kind in KINDS if kind.flag not in without for found in kind.find(folder)]


def resource_files(root: Path, language: str, without: Collection[str] = ()) -> list[Path]:
    resources = find_resources(root, language, without)
    return list(dict.fromkeys(path for resource in resources for path in resource.inputs()))


def describe_resources(root: Path, language: str, without: Collection[str] = ()) -> list[str]:
    return list(dict.fromkeys(r.description for r in find_resources(root, language, without)))


def read_language(
    root: Path,
    language: str,
    *,
    treebanks: Sequence[Treebank] = (),
    pivots: int = 2,
    trees: Sequence[Sentence] = (),
    exceptions: str | None = None,
    without: Collection[str] = (),
    segmenter: Segmenter | None = None,
) -> LanguageData:
    """The resources, checked and split into words.

    The `treebanks` show up text in a wrong language. Of a shared text, English and `pivots` other
    languages are read. `trees` and `exceptions` teach the segmenter, unless one is given.
    """
    resources = with_chosen_pivots(find_resources(root, language, without), pivots)
    enforce(finding for _, finding in check_resources(resources, known_languages(treebanks)))
    data = LanguageData(language, Segmenter(language))
    for resource in resources:
        data.used.append(f"{resource.place}: {resource.amount()}")
        if not resource.is_raw:
            resource.add_to(data, resources)
    sheet = DataFolder(root, language).own(LABEL_SHEET) if data.glossed else None
    data = replace(
        data,
        segmenter=segmenter or _taught_segmenter(data, resources, trees, exceptions),
        gloss_table=gloss_table(data.glossed, sheet),
    )
    for resource in resources:
        if resource.is_raw:
            resource.add_to(data, resources)
    return data


def read_passages(root: Path, language: str) -> list[list[Passage]]:
    """The lines of each resource of raw text, unchecked. A shared text has one translation."""
    resources = [
        resource.limited_to(sorted(resource.pivots, key=lambda pivot: pivot != "en")[:1])
        if isinstance(resource, SharedText)
        else resource
        for resource in find_resources(root, language)
    ]
    return [r.passages() for r in resources if r.is_raw and r.is_running_text]


def _taught_segmenter(
    data: LanguageData,
    resources: Sequence[Resource[Any]],
    trees: Sequence[Sentence],
    exceptions: str | None,
) -> Segmenter:
    texts = [resource.lines() for resource in resources if resource.is_running_text]
    lines = [line for text in texts for line in text[:_LINES_FOR_THE_SEGMENTER]]
    key = [
        data.segmenter.fingerprint,
        fingerprint([lines]),
        exceptions and file_fingerprint(exceptions),
        *(fingerprint(map(format_conllu, s)) for s in (data.model_labelled, data.glossed, trees)),
    ]

    def build() -> dict[str, Any]:
        return make_segmenter(
            data.language,
            lines,
            trees,
            exceptions,
            glossed=data.glossed,
            model_labelled=data.model_labelled,
        ).to_json()

    return Segmenter.from_json(cached("segmenters", _CACHE_VERSION, key, build))
