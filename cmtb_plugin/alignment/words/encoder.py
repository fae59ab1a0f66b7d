"""Links from the similarity of words in a multilingual encoder (Dou and Neubig 2021)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from scipy.special import softmax

from cmtb_plugin.alignment.base import Aligner, Alignment, Alignments
from cmtb_plugin.alignment.grid import LinkValues, starts_of
from cmtb_plugin.corpus.lines import Words
from cmtb_plugin.corpus.parallel import SentencePair
from cmtb_plugin.errors import check_range
from cmtb_plugin.pretrained.loading import load_pretrained, model_fingerprint, window_of
from cmtb_plugin.progress import progress
from cmtb_plugin.storage.bundle import Bundle
from cmtb_plugin.storage.cache import cached, fingerprint

DEFAULT_ENCODER = "sentence-transformers/LaBSE"

_CACHE_VERSION = 1
_PIECES_IN_A_BATCH = 2_000
_PAIRS_AT_A_TIME = 1_000
# Chosen on links-dev: how sharply cosines become probabilities, and how the two sources of
# evidence are weighed when an encoder informs a trained model.
_SHARPNESS = 30.0
_EVIDENCE_POWER = 2.0
_LEXICAL_POWER = 0.4
_EVIDENCE_FLOOR = 1e-4
_NULL_EVIDENCE = 0.03


@dataclass(kw_only=True)
class Encoder(Aligner):
    """Needs no training. A word's link counts as far as the other word returns it."""

    name: ClassVar[str] = "encoder"
    threshold = 0.15

    encoder: str = DEFAULT_ENCODER
    encoder_layer: int | None = None

    def _train(self, pairs: Sequence[SentencePair]) -> None:
        pass

    def _align(self, pairs: Sequence[SentencePair]) -> Alignments:
        mutual = map(_mutual, word_similarities(pairs, self.encoder, self.encoder_layer))
        return Alignments([Alignment(links, links) for links in mutual])

    def state(self) -> Bundle:
        return {}

    def restore(self, state: Bundle) -> None:
        pass


def with_encoder_evidence(weights: LinkValues, similarities: Sequence[np.ndarray]) -> LinkValues:
    """A block's lexical weights, informed by the similarities of its pairs."""
    mutual = np.concatenate([_mutual(pair).ravel() for pair in similarities])
    evidence = ((mutual + _EVIDENCE_FLOOR) / _NULL_EVIDENCE) ** _EVIDENCE_POWER
    return weights._replace(linked=weights.linked**_LEXICAL_POWER * evidence)


def word_similarities(
    pairs: Sequence[SentencePair], name: str, layer: int | None
) -> list[np.ndarray]:
    """Cosines, (source words, target words), at `layer` or two thirds up. Cached."""

    def build() -> Bundle:
        encoder = _WordEncoder(name, layer)
        cosines: list[np.ndarray] = []
        with progress(None, "encoding", "pairs", total=len(pairs)) as bar:
            for start in range(0, len(pairs), _PAIRS_AT_A_TIME):
                some = pairs[start : start + _PAIRS_AT_A_TIME]
                source = encoder.encode([pair.source for pair in some])
                target = encoder.encode([pair.target for pair in some])
                cosines.extend((e @ f.T).ravel() for e, f in zip(source, target, strict=True))
                bar.update(len(some))
        return {"cosines": np.concatenate(cosines)}

    key = [model_fingerprint(name), layer, fingerprint((p.source, p.target) for p in pairs)]
    cosines = cached("similarities", _CACHE_VERSION, key, build)["cosines"]
    starts = starts_of([len(pair.source) * len(pair.target) for pair in pairs])
    return [
        cells.reshape(len(pair.source), -1)
        for pair, cells in zip(pairs, np.split(cosines, starts[1:-1]), strict=True)
    ]


def _mutual(cosines: np.ndarray) -> np.ndarray:
    scores = cosines * _SHARPNESS
    return np.minimum(softmax(scores, axis=0), softmax(scores, axis=1))


class _WordEncoder:
    def __init__(self, name: str, layer: int | None) -> None:
        self._tokenizer = load_pretrained("AutoTokenizer", name)
        depth = load_pretrained("AutoConfig", name).num_hidden_layers
        layer = max(2 * depth // 3, 1) if layer is None else layer
        check_range("encoder_layer", layer, 1, depth)
        self._model = load_pretrained("AutoModel", name, num_hidden_layers=layer)
        self._window = window_of(self._model.config)

    def encode(self, sentences: Sequence[Words]) -> list[np.ndarray]:
        """Unit vectors, (words, dimensions): the mean of each word's pieces."""
        types = sorted({word for words in sentences for word in words})
        split = self._tokenizer(types, add_special_tokens=False)["input_ids"]
        unknown = [self._tokenizer.unk_token_id]
        pieces = {word: ids or unknown for word, ids in zip(types, split, strict=True)}
        windows = []
        for words in sentences:
            ids = [piece for word in words for piece in pieces[word]]
            windows += [ids[at : at + self._window] for at in range(0, len(ids), self._window)]
        states: list[Any] = [None] * len(windows)
        for index, vectors in self._run(windows):
            states[index] = vectors
        starts = starts_of([len(pieces[word]) for words in sentences for word in words])
        vectors = np.add.reduceat(np.concatenate(states), starts[:-1])
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return np.split(vectors, starts_of([len(words) for words in sentences])[1:-1])

    def _run(self, windows: Sequence[list[int]]) -> Iterator[tuple[int, np.ndarray]]:
        import torch

        waiting = sorted(range(len(windows)), key=lambda index: -len(windows[index]))
        while waiting:
            size = max(_PIECES_IN_A_BATCH // len(windows[waiting[0]]), 1)
            batch, waiting = waiting[:size], waiting[size:]
            marked = [self._tokenizer.build_inputs_with_special_tokens(windows[i]) for i in batch]
            inputs = self._tokenizer.pad({"input_ids": marked}, return_tensors="pt")
            with torch.inference_mode():
                states = self._model(**inputs.to(self._model.device))[0].float().cpu().numpy()
            for index, vectors in zip(batch, states, strict=True):
                yield index, vectors[1 : len(windows[index]) + 1]
