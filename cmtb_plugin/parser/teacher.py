"""A trained parser that makes trees for another to learn from, or gives it its first weights."""

import functools
import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from allennlp.data import Vocabulary
from allennlp.nn import Initializer

from cmtb_plugin.corpus.lines import Words
from cmtb_plugin.corpus.sentence import Sentence, Tree
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.parser.archive import archive_path, load_model
from cmtb_plugin.parser.messages import plain_errors
from cmtb_plugin.parser.model import CrossLingualParser
from cmtb_plugin.parser.stage import trained_archive
from cmtb_plugin.progress import progress
from cmtb_plugin.runtime.batching import parse_all
from cmtb_plugin.storage.bundle import Bundle
from cmtb_plugin.storage.cache import cached, file_fingerprint

logger = logging.getLogger(__name__)

_CACHE_VERSION = 1
_SENTENCES_AT_A_TIME = 1_000
_COLUMNS = ("tags", "heads", "labels")


class Teacher:
    """From a model's path, or from a config that is trained when the teacher is first needed."""

    def __init__(self, origin: Any) -> None:
        if not isinstance(origin, str | Mapping):
            raise CmtbError(f"teacher is {origin!r}, not the path of a model or a whole config.")
        self._origin = origin

    @functools.cached_property
    def model(self) -> CrossLingualParser:
        try:
            return _loaded(self._archive, self._fingerprint)
        except CmtbError:
            if isinstance(self._origin, str) or "_fingerprint" not in vars(self):
                raise
        logger.warning("The cache entry %s is damaged and is built again.", self._archive)
        self._archive.unlink()
        del self._archive, self._fingerprint
        return _loaded(self._archive, self._fingerprint)

    def parse(self, text: Sequence[Words], language: str) -> list[Tree]:
        """Trees with tags. Each part is cached, so an interrupt loses little."""
        trees: list[Tree] = []
        with progress(None, f"parsing {language}", "sentences", total=len(text)) as bar:
            for start in range(0, len(text), _SENTENCES_AT_A_TIME):
                part = text[start : start + _SENTENCES_AT_A_TIME]
                trees += self._parse_part(part, language)
                bar.update(len(part))
        return trees

    def _parse_part(self, text: Sequence[Words], language: str) -> list[Tree]:
        sentences = list(map(Sentence.from_words, text))

        def build() -> Bundle:
            trees = parse_all(self.model, sentences, language, False)
            return {"trees": [[getattr(tree, name) for name in _COLUMNS] for tree in trees]}

        key = [self._fingerprint, language, text]
        stored = cached("parses", _CACHE_VERSION, key, build)["trees"]
        return [
            sentence.as_tree(**dict(zip(_COLUMNS, map(tuple, columns), strict=True)))
            for sentence, columns in zip(sentences, stored, strict=True)
        ]

    @functools.cached_property
    def _archive(self) -> Path:
        origin = self._origin
        return archive_path(origin) if isinstance(origin, str) else trained_archive(origin)

    @functools.cached_property
    def _fingerprint(self) -> str:
        return file_fingerprint(self._archive)


@functools.lru_cache(maxsize=1)
def _loaded(archive: Path, content: str) -> CrossLingualParser:
    """The readers of several languages share one copy."""
    # Building a model draws random numbers, and whether the cache is warm must change no result.
    with torch.random.fork_rng(devices=[]):
        return load_model(archive).eval()


@Vocabulary.register("of_teacher", constructor="of_teacher")
class TeachersVocabulary(Vocabulary):
    @classmethod
    def of_teacher(cls, teacher: Any) -> Vocabulary:
        with plain_errors():
            return Teacher(teacher).model.vocab


@Initializer.register("from_teacher")
class FromTeacher(Initializer):
    """Goes with the vocabulary `of_teacher`, by which tags and labels keep their numbers."""

    def __init__(self, teacher: Any) -> None:
        self._weights = dict(Teacher(teacher).model.named_parameters())

    def __call__(self, tensor: torch.Tensor, **keys: Any) -> None:
        name = keys["parameter_name"]
        if name not in self._weights or self._weights[name].shape != tensor.shape:
            raise CmtbError(f"the teacher has another network: its {name} differs or is missing.")
        tensor.data.copy_(self._weights[name])
