"""A trained parser that makes trees for another to learn from."""

import functools
import logging
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import numpy as np
import torch

from cmtb_plugin.corpus.lines import Words
from cmtb_plugin.corpus.sentence import Sentence, Tree
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.network.multilingual import MultilingualEmbedder
from cmtb_plugin.parser.archive import DamagedArchive, archive_path, load_model
from cmtb_plugin.parser.model import CrossLingualParser
from cmtb_plugin.parser.quick_model import QuickModel
from cmtb_plugin.parser.stage import trained_archive
from cmtb_plugin.parsing.batching import parse_all
from cmtb_plugin.parsing.encoder_inputs import View
from cmtb_plugin.pretrained.devices import chosen_device, on_device
from cmtb_plugin.progress import progress
from cmtb_plugin.storage.cache import fingerprint
from cmtb_plugin.storage.memo import Memo
from cmtb_plugin.storage.stages import content_of
from cmtb_plugin.voting.ballots import ArcVote, Ballot, TagVote
from cmtb_plugin.voting.models import ballots_of

logger = logging.getLogger(__name__)

_CACHE_VERSION = 3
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
            return _loaded(self._archive, self.fingerprint, device)
        except DamagedArchive:
            if isinstance(self._origin, str):
                raise
        logger.warning("The cache entry %s is damaged and is built again.", self._archive)
        self._archive.unlink()
        del self._archive, self.fingerprint
        return _loaded(self._archive, self.fingerprint, device)

    def parse(self, text: Sequence[Words], language: str) -> list[Tree]:
        """Trees with tags."""

        def parse(sentences: list[Sentence]) -> list[Any]:
            trees = parse_all(self.model, sentences, language, False)
            return [[getattr(tree, name) for name in _COLUMNS] for tree in trees]

        sentences = list(map(Sentence.from_words, text))
        found = self._remembered("parses", parse, sentences, language, None)
        return [
            sentence.as_tree(**dict(zip(_COLUMNS, map(tuple, columns), strict=True)))
            for sentence, columns in zip(sentences, found, strict=True)
        ]

    def vote(
        self,
        sentences: Sequence[Sentence],
        language: str,
        view: View = View(),  # noqa: B008
    ) -> list[Ballot]:
        def vote(sentences: list[Sentence]) -> list[Any]:
            return [ballot[:2] for ballot in ballots_of(self.model, sentences, language)]

        return [
            Ballot(
                [[TagVote(*vote) for vote in votes] for votes in tags],
                [[ArcVote(*vote) for vote in votes] for votes in arcs],
            )
            for tags, arcs in self._remembered("ballots", vote, sentences, language, view)
        ]

    def quick_model(
        self, name: str, language: str, view: View, spelling: np.ndarray | None, encoder: bool
    ) -> QuickModel:
        if not isinstance(self.model.text_field_embedder, MultilingualEmbedder):
            raise CmtbError(f"{self._archive} is no base: it has no encoder.")
        return QuickModel.from_base(self.model, name, language, view, spelling, encoder)

    def _remembered(
        self,
        step: str,
        work: Callable[[list[Sentence]], list[Any]],
        sentences: Sequence[Sentence],
        language: str,
        view: View | None,
    ) -> list[Any]:
        """Each sentence is worked on once and cached, so an interrupt loses little."""
        memo = Memo(step, _CACHE_VERSION, [self.fingerprint, language])
        keys = [fingerprint([s.words, s.tags, view and _as_shown(s, view)]) for s in sentences]
        known = memo.find(keys)
        new = {key: s for key, s in zip(keys, sentences, strict=True) if key not in known}
        waiting = sorted(new, key=lambda key: len(new[key]))
        with progress(None, f"parsing {language}", "sentences", total=len(new)) as bar:
            for start in range(0, len(waiting), _SENTENCES_AT_A_TIME):
                part = waiting[start : start + _SENTENCES_AT_A_TIME]
                with teaching(self.model, view):
                    found = dict(zip(part, work([new[key] for key in part]), strict=True))
                memo.add(found)
                known |= found
                bar.update(len(part))
        return [known[key] for key in keys]

    @functools.cached_property
    def _archive(self) -> Path:
        origin = self._origin
        return archive_path(origin) if isinstance(origin, str) else trained_archive(origin)

    @functools.cached_property
    def fingerprint(self) -> str:
        return content_of(self._archive)


def teaching(model: CrossLingualParser, view: View | None = None) -> AbstractContextManager[None]:
    """Meanwhile a sentence passes through an encoder once, whichever model has that encoder."""
    embedder = model.text_field_embedder
    return embedder.teaching(view) if isinstance(embedder, MultilingualEmbedder) else nullcontext()


def _as_shown(sentence: Sentence, view: View) -> object:
    glosses = view.glosses(sentence)
    mixed = view.mixed(sentence.words, glosses)
    return [mixed, glosses, view.glosses_alone] if any(glosses) or mixed != sentence.words else None


@functools.lru_cache(maxsize=1)
def _loaded(archive: Path, content: str, device: str) -> CrossLingualParser:
    """The readers of several languages share one copy."""
    # Building a model draws random numbers, and whether the cache is warm must change no result.
    with torch.random.fork_rng(devices=[]), on_device(device):
        return load_model(archive).eval()
