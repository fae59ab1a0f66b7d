"""The readers of the recipes `base` and `auto`."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from allennlp.common import Params
from allennlp.data import DatasetReader

from cmtb_plugin.catalogue.languages import check_language, display_name, same_language
from cmtb_plugin.corpus.conll import read_annotated, write_conllu
from cmtb_plugin.corpus.starter import BASE
from cmtb_plugin.data.language import describe_resources, read_language, resource_files
from cmtb_plugin.data.release import Treebank, is_shareable
from cmtb_plugin.data.sources import find_sources
from cmtb_plugin.errors import CmtbError, check_range
from cmtb_plugin.parser import run_folder
from cmtb_plugin.parser.readers.base import TrainingReader, check_sample
from cmtb_plugin.parser.stage import stage_path
from cmtb_plugin.parser.teacher import Teacher
from cmtb_plugin.pretrained.devices import on_device
from cmtb_plugin.settings import configure, settings_of
from cmtb_plugin.storage.code import code_fingerprint
from cmtb_plugin.storage.stages import content_of
from cmtb_plugin.voting.auto import auto_training_set
from cmtb_plugin.voting.plan import new_base, plan, shipped_base
from cmtb_plugin.voting.settings import AutoSettings
from cmtb_plugin.voting.sources import sources_training_set
from cmtb_plugin.voting.training_set import TrainingSet, cached_training_set, read_examples

logger = logging.getLogger(__name__)

_SETTINGS = [own.name for own in fields(AutoSettings)]
_FEWEST_WORDS_IN_A_PASS = 15_000
"""A smaller training set is repeated, or training would end within its warm-up."""


class _ReaderOfSources(TrainingReader):
    def __init__(
        self,
        treebanks: str | None = None,
        leave_out: list[str] = [],  # noqa: B006
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._folder = Path(treebanks) if treebanks else None
        self._leave_out = list(map(check_language, leave_out))

    def _sources(self, data_path: Path) -> tuple[list[Treebank], list[Treebank]]:
        """Those to use, and those that are left out."""
        if not data_path.is_dir():
            raise CmtbError(f"{data_path} is no data folder.\nMake one with `cmtb data add`.")
        found = find_sources(data_path, self._folder)
        out = [treebank for treebank in found if self._is_left_out(treebank.language)]
        return [treebank for treebank in found if treebank not in out], out

    def _is_left_out(self, language: str | None) -> bool:
        return bool(language and any(same_language(language, own) for own in self._leave_out))


@DatasetReader.register("sources")
class SourcesReader(_ReaderOfSources):
    """An even sample of `words` words from many treebanks, and gloss lines that are made of it."""

    def __init__(
        self, words: int = 400_000, gloss_share: float = 0.0, shareable: bool = False, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        check_range("words", words, 1)
        check_range("gloss_share", gloss_share, 0, 1)
        self._words, self._gloss_share, self._shareable = words, gloss_share, shareable

    def inputs(self, data_path: Path) -> list[Path]:
        return [path for treebank in self._needed(data_path) for path in treebank.files]

    def build(self, data_path: Path) -> TrainingSet:
        return sources_training_set(self._needed(data_path), self._words, self._gloss_share)

    def _needed(self, data_path: Path) -> list[Treebank]:
        found = self._sources(data_path)[0]
        if used := [own for own in found if is_shareable(own.licence) or not self._shareable]:
            return used
        if found:
            raise CmtbError("shareable is set, but no treebank's README gives such a licence.")
        raise CmtbError(
            f"{self._folder or data_path} has no treebank of another language to learn from.\n"
            f"Get some with `cmtb data fetch {data_path} --sources`, or give a trained base."
        )


@DatasetReader.register("auto")
class AutoReader(_ReaderOfSources):
    """Trees for the language's own text, made with the help of the parser `base`."""

    def __init__(
        self,
        language: str,
        base: Any,
        settings: Any = {},  # noqa: B006
        without: list[str] = [],  # noqa: B006
        trees: str | None = None,
        corrected: Any = (),
        tokenize_like: Any = (),
        exceptions: str | None = None,
        device: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._language, self._origin, self._base = check_language(language), base, Teacher(base)
        self._settings = configure(AutoSettings, "auto", settings)
        self._corrected, self._tokenize_like = _paths(corrected), _paths(tokenize_like)
        self._without, self._trees = without, trees
        self._exceptions, self._device = exceptions, device

    @classmethod
    def config_keys(cls) -> list[str]:
        return sorted({*super().config_keys(), *_SETTINGS} - {"settings"})

    @classmethod
    def as_arguments(cls, params: Params) -> Params:
        """A config gives the settings among the reader's other keys."""
        given = dict(params.as_dict(quiet=True))
        settings = {name: given.pop(name) for name in _SETTINGS if name in given}
        return Params(given | {"settings": settings})

    def inputs(self, data_path: Path) -> list[Path]:
        sources = [path for treebank in self._sources(data_path)[0] for path in treebank.files]
        return [*self._own_files(data_path), *sources, *_paths(self._trees)]

    def build(self, data_path: Path) -> TrainingSet:
        edited = read_examples(self._trees) if self._trees else None
        with on_device(self._device):
            built = self._voted(data_path)
        if edited:
            # Averaging with the base would undo what the user has changed.
            built = replace(built, examples=edited).attaching(kept=0.0)
        elif self.serialization_dir:
            path = Path(self.serialization_dir, run_folder.TRAINING_SET)
            if not path.exists():
                write_conllu(built.sentences(), path)
                run_folder.note_written(path)
            logger.info("The trees to learn from are in %s.", path)
        return built.at_least(_FEWEST_WORDS_IN_A_PASS)

    def _own_files(self, data_path: Path) -> list[Path]:
        named = [*self._corrected, *self._tokenize_like, *_paths(self._exceptions)]
        return [*resource_files(data_path, self._language, self._without), *named]

    def _voted(self, data_path: Path) -> TrainingSet:
        sources, left_out = self._sources(data_path)
        self._announce(data_path, sources, left_out)
        own_trees, others = (
            [tree for path in paths for tree in read_annotated(path)]
            for paths in (self._corrected, self._tokenize_like)
        )
        # Faults of the user's files come out before a base is trained or an encoder downloaded.
        data = read_language(
            data_path, self._language, treebanks=sources, pivots=self._settings.pivots,
            trees=others or own_trees, exceptions=self._exceptions, without=self._without,
        )  # fmt: skip
        files, of_the_base = self._own_files(data_path), self._of_the_base(sources)
        key = [
            self._language, settings_of(self._settings), self._base.fingerprint,
            code_fingerprint("voting.auto", "data.language", "parser.quick_model"),
            data.used, data.segmenter.fingerprint, len(own_trees), [*map(content_of, files)],
        ]  # fmt: skip
        built = cached_training_set(
            key, lambda: auto_training_set(data, self._base, self._settings, own_trees)
        )
        card = built.attachments.card
        return built.attaching(card=card | {"report": card["report"] | of_the_base})

    def _of_the_base(self, sources: Sequence[Treebank]) -> dict[str, Any]:
        """Its sources, with the licences that their READMEs give today."""
        listed = self._base.model.card.report.get("sources", [])
        if seen := [own["name"] for own in listed if self._is_left_out(own.get("language"))]:
            logger.warning(
                "The base has learned from %s, in your language. Scores on that treebank flatter.",
                ", ".join(seen),
            )
        now = {
            own.name: {"licence": own.licence, "non_commercial": own.non_commercial}
            for own in sources
            if isinstance(self._origin, Mapping)
        }
        return {"sources": [own | now.get(own["name"], {}) for own in listed]}

    def _announce(
        self, data_path: Path, sources: Sequence[Treebank], left_out: Sequence[Treebank]
    ) -> None:
        check_sample(data_path, self._language)
        for treebank in left_out:
            logger.warning(
                "%s is a treebank of %s itself, and is left out. To learn from it, give its trees "
                "as `corrected`, or set own_treebank=true.",
                treebank.name,
                display_name(treebank.language),
            )
        if self._origin == str(BASE):
            base = shipped_base(data_path, sources)
        elif isinstance(self._origin, Mapping) and not stage_path(self._origin).exists():
            base = new_base(data_path, sources)
        else:
            base = "The base is trained already."
        found = describe_resources(data_path, self._language, self._without)
        logger.info("%s", plan(self._language, data_path, found, base))


def _paths(given: Any) -> list[Path]:
    return list(map(Path, [given] if isinstance(given, str) else given or ()))
