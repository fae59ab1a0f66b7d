"""The readers of the recipes `base` and `auto`."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from allennlp.data import DatasetReader, Instance

from cmtb_plugin.catalogue.languages import check_language, display_name, same_language
from cmtb_plugin.corpus.conll import read_partial_trees, write_conllu
from cmtb_plugin.data.folder import DataFolder
from cmtb_plugin.data.release import Treebank
from cmtb_plugin.data.resources import Resources, find_resources
from cmtb_plugin.data.sources import find_sources
from cmtb_plugin.data.survey import survey
from cmtb_plugin.errors import CmtbError, check_range
from cmtb_plugin.parser.fields import to_instances
from cmtb_plugin.parser.messages import CheckedKeys, plain_errors
from cmtb_plugin.parser.stage import stage_path
from cmtb_plugin.parser.teacher import Teacher
from cmtb_plugin.pretrained.devices import on_device
from cmtb_plugin.voting.auto import AutoSettings, auto_training_set
from cmtb_plugin.voting.plan import plan
from cmtb_plugin.voting.sources import sources_training_set
from cmtb_plugin.voting.training_set import TrainingSet

logger = logging.getLogger(__name__)

_TRAINING_SET = "training-set.conllu"


class _ReaderOfSources(CheckedKeys, DatasetReader):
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
        out = [t for t in found if any(same_language(t.language, x) for x in self._leave_out)]
        return [treebank for treebank in found if treebank not in out], out


@DatasetReader.register("sources")
class SourcesReader(_ReaderOfSources):
    """An even sample of `words` words from many treebanks."""

    def __init__(self, words: int = 400_000, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        check_range("words", words, 1)
        self._words = words

    def inputs(self, data_path: Path) -> list[Path]:
        return [path for treebank in self._needed(data_path) for path in treebank.files]

    def _read(self, file_path: str) -> Iterator[Instance]:
        with plain_errors():
            return to_instances(sources_training_set(self._needed(Path(file_path)), self._words))

    def _needed(self, data_path: Path) -> list[Treebank]:
        if used := self._sources(data_path)[0]:
            return used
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
        words: int = AutoSettings.words,
        pivots: int = AutoSettings.pivots,
        code_mixing: bool = AutoSettings.code_mixing,
        tokenize_like: Any = (),
        exceptions: str | None = None,
        device: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._language, self._origin, self._base = check_language(language), base, Teacher(base)
        self._settings = AutoSettings(words=words, pivots=pivots, code_mixing=code_mixing)
        self._examples = [tokenize_like] if isinstance(tokenize_like, str) else list(tokenize_like)
        self._exceptions, self._device = exceptions, device

    def inputs(self, data_path: Path) -> list[Path]:
        sources = [path for treebank in self._sources(data_path)[0] for path in treebank.files]
        named = [*self._examples, *([self._exceptions] if self._exceptions else [])]
        return [*find_resources(data_path, self._language).files(), *sources, *map(Path, named)]

    def _read(self, file_path: str) -> Iterator[Instance]:
        with plain_errors(), on_device(self._device):
            training_set = self._training_set(Path(file_path))
            if self.serialization_dir:
                path = Path(self.serialization_dir, _TRAINING_SET)
                write_conllu(training_set.sentences(), path)
                logger.info("The trees to learn from are in %s.", path)
            return to_instances(training_set)

    def _training_set(self, data_path: Path) -> TrainingSet:
        sources, left_out = self._sources(data_path)
        resources = find_resources(data_path, self._language)
        self._announce(data_path, resources, sources, left_out)
        trees = [tree for path in self._examples for tree in read_partial_trees(path)]
        # Faults of the user's files come out before the base has cost them half an hour.
        parsable = [] if sources else [own["language"] for own in self._bases_sources()]
        found = survey(
            self._language, resources, sources, self._settings.pivots, parsable, trees,
            self._exceptions,
        )  # fmt: skip
        listed = self._bases_sources()
        if seen := [own["name"] for own in listed if own["language"] in self._leave_out]:
            logger.warning("The base has learned from %s, in your language.", ", ".join(seen))
        built = auto_training_set(found, self._base.read, self._settings)
        card = built.extras.card | {"report": built.extras.card["report"] | {"sources": listed}}
        return replace(built, extras=replace(built.extras, card=card))

    def _bases_sources(self) -> list[dict[str, Any]]:
        return list(self._base.model.card.report.get("sources", []))

    def _announce(
        self,
        data_path: Path,
        resources: Resources,
        sources: Sequence[Treebank],
        left_out: Sequence[Treebank],
    ) -> None:
        if DataFolder(data_path, self._language).is_sample:
            logger.warning(
                "Training on the embedded sample, which only shows the way. "
                "Set CMTB_DATA to a data folder for a real parser."
            )
        for treebank in left_out:
            logger.warning(
                "%s is a treebank of %s itself, and is left out. To learn from it, give its trees "
                "as `corrected`, or set own_treebank=true.",
                treebank.name,
                display_name(treebank.language),
            )
        has_base = not isinstance(self._origin, Mapping) or stage_path(self._origin).exists()
        new_base = None if has_base else sources
        logger.info("%s", plan(self._language, data_path, resources, new_base, self._settings))
