"""Aligners by name: building, saving, loading, and running them through the cache."""

import itertools
import logging
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from cmtb_plugin.alignment.base import (
    MAX_WORDS,
    UNALIGNED,
    Aligner,
    Alignment,
    Alignments,
    is_alignable,
    is_too_long,
)
from cmtb_plugin.alignment.grid import starts_of
from cmtb_plugin.alignment.trees.tree_model import MAX_TREE_WORDS, TreeAligner
from cmtb_plugin.alignment.trees.tree_to_string import TreeToString, TreeToStringClone
from cmtb_plugin.alignment.trees.tree_to_tree import TreeToTree, TreeToTreeClone
from cmtb_plugin.alignment.words.encoder import Encoder
from cmtb_plugin.alignment.words.hmm import Hmm
from cmtb_plugin.alignment.words.ibm import Ibm1, Ibm2
from cmtb_plugin.alignment.words.ibm2_table import Ibm2Table
from cmtb_plugin.alignment.words.ibm3 import Ibm3
from cmtb_plugin.corpus.parallel import SentencePair, counted, pairs_fingerprint
from cmtb_plugin.errors import CmtbError, check_choice
from cmtb_plugin.pretrained.loading import model_fingerprint
from cmtb_plugin.settings import configure, settings_of
from cmtb_plugin.storage.atomic import PathLike
from cmtb_plugin.storage.bundle import Bundle, load_bundle, nest, save_bundle, unnest
from cmtb_plugin.storage.cache import cached

logger = logging.getLogger(__name__)

_MODELS: list[type[Aligner]] = [
    Ibm1, Ibm2, Ibm3, Hmm, TreeToString, TreeToStringClone, TreeToTree, TreeToTreeClone, Encoder,
    Ibm2Table,
]  # fmt: skip
ALIGNERS = {model.name: model for model in _MODELS}
DEFAULT_FOR_TREES = TreeToStringClone.name
DEFAULT_FOR_TEXT = Hmm.name

AlignerChoice = str | Mapping[str, Any]
"""A name, or settings with the name under "type"."""

_FORMAT_VERSION = 2
_TREE_SETTINGS_OF_FORMAT_1 = {"vote": False, "word_power": 1.0}
_CACHE_VERSION = 2


def make_aligner(choice: AlignerChoice) -> Aligner:
    settings = dict(choice) if isinstance(choice, Mapping) else {"type": choice}
    name = settings.pop("type", DEFAULT_FOR_TREES)
    check_choice("aligner", name, ALIGNERS)
    return configure(ALIGNERS[name], name, settings)


def default_for(pairs: Sequence[SentencePair]) -> str:
    return DEFAULT_FOR_TREES if any(pair.source_tree for pair in pairs) else DEFAULT_FOR_TEXT


def aligner_key(aligner: Aligner) -> list[object]:
    """What a cache key holds of an aligner that is yet to be trained."""
    settings = settings_of(aligner)
    encoder = settings.get("encoder")
    return [_CACHE_VERSION, aligner.name, settings, encoder and model_fingerprint(encoder)]


def save_aligner(aligner: Aligner, path: PathLike) -> None:
    choice = {"type": aligner.name, **settings_of(aligner)}
    bundle = {"choice": choice, **nest("state", aligner.state())}
    save_bundle(path, "aligner", _FORMAT_VERSION, bundle)


def load_aligner(path: PathLike) -> Aligner:
    bundle = load_bundle(path, "aligner", _FORMAT_VERSION)
    choice = bundle["choice"]
    if issubclass(ALIGNERS.get(choice["type"], Aligner), TreeAligner):
        choice = _TREE_SETTINGS_OF_FORMAT_1 | choice
    aligner = make_aligner(choice)
    aligner.restore(unnest("state", bundle))
    return aligner


def train_and_align(
    aligner: Aligner, pairs: Sequence[SentencePair], bitext: Sequence[SentencePair] = ()
) -> Alignments:
    """Train on `pairs` and `bitext`, and align `pairs`."""
    aligner.check(pairs)
    if not any(map(is_alignable, itertools.chain(pairs, bitext))):
        too_long = [pair for pair in pairs if is_too_long(pair)]
        cause = "every pair has an empty side"
        if too_long:
            cause = (
                f"sentence {pairs.index(too_long[0]) + 1} is over the limit of {MAX_WORDS} words"
            )
        raise CmtbError(f"there is no pair to learn from: {cause}.")
    logger.info("Training %s on %d pairs.", aligner.name, len(pairs) + len(bitext))
    aligner.train([*pairs, *bitext])
    return aligner.align(pairs)


def cached_alignments(
    aligner: Aligner, pairs: Sequence[SentencePair], bitext: Sequence[SentencePair] = ()
) -> Alignments:
    """As `train_and_align`, but a second call reads the result and leaves `aligner` untrained."""
    key = [*aligner_key(aligner), pairs_fingerprint(pairs), pairs_fingerprint(bitext)]
    bundle = cached(
        "alignments", _CACHE_VERSION, key, lambda: _pack(train_and_align(aligner, pairs, bitext))
    )
    return _unpack(bundle)


def report_limits(
    alignments: Alignments, pairs: Sequence[SentencePair], bitext: Sequence[SentencePair] = ()
) -> None:
    """Say which pairs were too long for the model."""
    if numbers := [n for n, pair in enumerate(pairs, 1) if is_too_long(pair)]:
        logger.warning(
            "Left unaligned, over the limit of %d words: %s.",
            MAX_WORDS,
            counted(numbers, "sentence"),
        )
    if alignments.fallbacks:
        logger.warning(
            "Aligned by a word model, over the tree models' limit of %d words or without a "
            "derivation: %s.",
            MAX_TREE_WORDS,
            counted([index + 1 for index in alignments.fallbacks], "sentence"),
        )
    if skipped := sum(map(is_too_long, bitext)):
        logger.warning(
            "Lines of extra parallel text skipped, over the limit of %d words: %d.",
            MAX_WORDS,
            skipped,
        )


def _pack(alignments: Alignments) -> Bundle:
    items = [UNALIGNED, *alignments.items]
    bundle = {
        "shapes": np.array([item.forward.shape for item in items]),
        "forward": np.concatenate([item.forward.ravel() for item in items]),
        "fallbacks": alignments.fallbacks,
    }
    if any(item.reverse is not item.forward for item in items):
        bundle["reverse"] = np.concatenate([item.reverse.ravel() for item in items])
    return bundle


def _unpack(bundle: Bundle) -> Alignments:
    shapes = bundle["shapes"][1:]
    starts = starts_of(shapes.prod(axis=1)).tolist()

    def matrices(cells: np.ndarray) -> list[np.ndarray]:
        return [
            cells[start : start + n * m].reshape(n, m)
            for start, (n, m) in zip(starts, shapes.tolist(), strict=False)
        ]

    forward = matrices(bundle["forward"])
    reverse = matrices(bundle["reverse"]) if "reverse" in bundle else forward
    return Alignments(list(map(Alignment, forward, reverse)), bundle["fallbacks"])
