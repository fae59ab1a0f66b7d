"""A trained parser, grown to hold all that a user's trees have, as something to fit and to save."""

import contextlib
import copy
import json
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
from allennlp.common import Params
from allennlp.common.params import remove_keys_from_params
from allennlp.data import Vocabulary
from allennlp.models import Model

from cmtb_plugin.corpus.sentence import BLANK, Sentence
from cmtb_plugin.network.multilingual import MultilingualEmbedder
from cmtb_plugin.parser.archive import Loaded
from cmtb_plugin.parser.fields import SentenceField
from cmtb_plugin.parser.model import CrossLingualParser
from cmtb_plugin.parser.runs import CONFIG, write_archive
from cmtb_plugin.parser.starting import FromTeacher
from cmtb_plugin.storage.atomic import PathLike
from cmtb_plugin.tuning.fitting import Schedule, fit

_SPELLING_DIM = 32


class Tunable:
    """`start` is left as it is. A pretrained encoder is never changed."""

    def __init__(self, start: Loaded, trees: Sequence[Sentence], language: str, seed: int) -> None:
        self.config, self._seed = _grown_config(start.config, trees, language), seed
        vocabulary = _grown_vocabulary(start.model.vocab, trees)
        keys = Params(copy.deepcopy(self.config["model"]))
        remove_keys_from_params(keys)
        with _seeded(seed):
            built: Any = Model.from_params(vocab=vocabulary, params=keys)
            self.model: CrossLingualParser = built
            FromTeacher(start.model).fill(self.model)
        self.model.to(next(start.model.parameters()).device).eval()
        self._encoder = getattr(self.model.text_field_embedder, "network", torch.nn.Module())
        self._encoder.requires_grad_(False)
        self._untuned = [
            (w, w.detach().clone()) for w in self.model.parameters() if w.requires_grad
        ]

    def fit(self, trees: Sequence[Sentence], schedule: Schedule, description: str) -> None:
        """Always from the start's weights."""

        def loss_of(sentences: list[Sentence]) -> torch.Tensor:
            return self.model(list(map(SentenceField, sentences)))["loss"]

        for weight, untuned in self._untuned:
            weight.data.copy_(untuned)
        self.model.train()
        self._encoder.eval()
        with _seeded(self._seed), remembering(self.model):
            fit(self.model, loss_of, trees, schedule, description)
        self.model.eval()

    def save(self, path: PathLike) -> None:
        with tempfile.TemporaryDirectory() as folder:
            run = Path(folder)
            (run / CONFIG).write_text(json.dumps(self.config, indent=4), "utf-8")
            self.model.vocab.save_to_files(str(run / "vocabulary"))
            torch.save(self.model.state_dict(), run / "best.th")
            write_archive(run, path)


def remembering(model: CrossLingualParser) -> contextlib.AbstractContextManager[None]:
    """Meanwhile a sentence passes through an encoder once, whichever model has that encoder."""
    embedder = model.text_field_embedder
    has_encoder = isinstance(embedder, MultilingualEmbedder)
    return embedder.teaching() if has_encoder else contextlib.nullcontext()


def _grown_vocabulary(old: Vocabulary, trees: Sequence[Sentence]) -> Vocabulary:
    """As `extend_from_instances` makes it, but that prints a progress bar."""
    counts: dict[str, Any] = defaultdict(Counter)
    for tree in trees:
        SentenceField(tree).count_vocab_items(counts)
    grown = copy.deepcopy(old)
    for namespace, own in counts.items():
        grown.add_tokens_to_namespace([name for name, _ in own.most_common()], namespace)
    return grown


def _grown_config(old: dict[str, Any], trees: Sequence[Sentence], language: str) -> dict[str, Any]:
    config = copy.deepcopy(old)
    model, embedder = config["model"], config["model"]["text_field_embedder"]
    model["language"] = language
    config["validation_dataset_reader"] = {"type": "conllu_or_text", "language": language}
    if model.get("tagger") and any(set(tree.features) != {BLANK} for tree in trees):
        model["tagger"]["features"] = True
    if embedder["type"] == "multilingual_encoder" and not embedder.get("spelling_dim"):
        embedder["spelling_dim"] = _SPELLING_DIM
    return config


@contextlib.contextmanager
def _seeded(seed: int) -> Iterator[None]:
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        yield
