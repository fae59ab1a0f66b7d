"""A trained parser that makes trees for another to learn from."""

import contextlib
import functools
import logging
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import torch

from cmtb_plugin.corpus.lines import Words
from cmtb_plugin.corpus.sentence import Sentence, Tree
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.lexicon.glossary import glossed
from cmtb_plugin.network.multilingual import MultilingualEmbedder
from cmtb_plugin.parser.archive import DamagedArchive, archive_path, load_model
from cmtb_plugin.parser.model import CrossLingualParser
from cmtb_plugin.parser.stage import trained_archive
from cmtb_plugin.parsing.batching import parse_all
from cmtb_plugin.parsing.doubt import ARC_PROBABILITY, stated_probabilities
from cmtb_plugin.pretrained.devices import chosen_device, on_device
from cmtb_plugin.progress import progress
from cmtb_plugin.storage.cache import fingerprint
from cmtb_plugin.storage.memo import Memo
from cmtb_plugin.storage.stages import content_of
from cmtb_plugin.voting.parses import Parse

logger = logging.getLogger(__name__)

_CACHE_VERSION = 2
_SENTENCES_AT_A_TIME = 250
_COLUMNS = ("tags", "features", "heads", "labels")


class Teacher:
    """From a model's path, or from a config that is trained when the teacher is first needed."""

    def __init__(self, origin: Any) -> None:
        if not isinstance(origin, str | Mapping):
            raise CmtbError(f"teacher is {origin!r}, not the path of a model or a whole config.")
        self._origin = origin

    @functools.cached_property
    def model(self) -> CrossLingualParser:
        return self.model_on(chosen_device())

    def model_on(self, device: str) -> CrossLingualParser:
        """A teacher that has to be trained first is trained wherever its own config says."""
        try:
            return _loaded(self._archive, self._fingerprint, device)
        except DamagedArchive:
            if isinstance(self._origin, str):
                raise
        logger.warning("The cache entry %s is damaged and is built again.", self._archive)
        self._archive.unlink()
        del self._archive, self._fingerprint
        return _loaded(self._archive, self._fingerprint, device)

    def parse(self, text: Sequence[Words], language: str) -> list[Tree]:
        """Trees with tags."""
        return [parse.tree for parse in self.read(list(map(Sentence.from_words, text)), language)]

    def read(
        self,
        sentences: Sequence[Sentence],
        language: str,
        glossary: Mapping[str, str] | None = None,
    ) -> list[Parse]:
        """Each sentence is parsed once and cached, so an interrupt loses little."""
        memo = Memo("parses", _CACHE_VERSION, [self._fingerprint, language])
        keys = [
            fingerprint([s.words, s.tags, glossed(s.words, glossary) if glossary else None])
            for s in sentences
        ]
        known = memo.find(keys)
        new = {key: s for key, s in zip(keys, sentences, strict=True) if key not in known}
        waiting = list(new)
        with progress(None, f"parsing {language}", "sentences", total=len(new)) as bar:
            for start in range(0, len(waiting), _SENTENCES_AT_A_TIME):
                part = waiting[start : start + _SENTENCES_AT_A_TIME]
                with self._reading(glossary):
                    trees = parse_all(self.model, [new[key] for key in part], language, True)
                found = dict(zip(part, map(_stored, trees), strict=True))
                memo.add(found)
                known |= found
                bar.update(len(part))
        return [_restored(s, *known[key]) for key, s in zip(keys, sentences, strict=True)]

    @contextlib.contextmanager
    def _reading(self, glossary: Mapping[str, str] | None) -> Iterator[None]:
        embedder = self.model.text_field_embedder
        if isinstance(embedder, MultilingualEmbedder):
            with embedder.teaching(glossary):
                yield
        else:
            yield

    @functools.cached_property
    def _archive(self) -> Path:
        origin = self._origin
        return archive_path(origin) if isinstance(origin, str) else trained_archive(origin)

    @functools.cached_property
    def _fingerprint(self) -> str:
        return content_of(self._archive)


def _stored(tree: Tree) -> list[Any]:
    confidence = stated_probabilities(tree, ARC_PROBABILITY)
    return [confidence, *(getattr(tree, name) for name in _COLUMNS)]


def _restored(sentence: Sentence, confidence: list[float], *columns: list[Any]) -> Parse:
    tree = sentence.as_tree(**dict(zip(_COLUMNS, map(tuple, columns), strict=True)))
    return Parse(tree, confidence)


@functools.lru_cache(maxsize=1)
def _loaded(archive: Path, content: str, device: str) -> CrossLingualParser:
    """The readers of several languages share one copy."""
    # Building a model draws random numbers, and whether the cache is warm must change no result.
    with torch.random.fork_rng(devices=[]), on_device(device):
        return load_model(archive).eval()
