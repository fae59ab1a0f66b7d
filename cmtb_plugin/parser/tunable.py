"""A trained parser, grown to hold all that a user's trees have, as something to fit and to save.

A tuned model's archive also holds the model as it was before any tuning, in the folder `untuned`,
so that each round can start from there.
"""

import contextlib
import copy
import json
import shutil
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
from allennlp.common import Params
from allennlp.common.params import remove_keys_from_params
from allennlp.data import Vocabulary
from allennlp.models import Model

from cmtb_plugin.catalogue.languages import check_language, same_language
from cmtb_plugin.corpus.sentence import BLANK, Sentence
from cmtb_plugin.corpus.starter import BASE
from cmtb_plugin.network.fitting import fit
from cmtb_plugin.parser.archive import Loaded, load_with_config
from cmtb_plugin.parser.checkpointer import save_state
from cmtb_plugin.parser.fields import SentenceField
from cmtb_plugin.parser.model import CrossLingualParser
from cmtb_plugin.parser.runs import BEST, CONFIG, unpacked, write_archive
from cmtb_plugin.parser.starting import FromTeacher
from cmtb_plugin.parser.teacher import teaching
from cmtb_plugin.parsing.card import Card
from cmtb_plugin.storage.atomic import PathLike
from cmtb_plugin.storage.streams import naming_write_errors
from cmtb_plugin.tuning.corrections import Corrections
from cmtb_plugin.tuning.schedule import Schedule
from cmtb_plugin.tuning.tuning import missing_from, taught_words
from cmtb_plugin.voting.training_set import Example, shown

_UNTUNED = "untuned"
_SPELLING_DIM = 32
_MOST_MISSING = 0.2
"""Of a tuned model's sentences. The user may have split or dropped a few since."""


class Tunable:
    """`start` is left as it is. A pretrained encoder is never changed."""

    def __init__(
        self,
        start: Loaded,
        trees: Sequence[Sentence],
        language: str | None = None,
        seed: int = 1,
        untuned: Loaded | None = None,
    ) -> None:
        """`untuned` is what the start was tuned from, if it was."""
        language = check_language(language or start.model.language)
        self.start, self._untuned, self._seed = start.model, untuned or start, seed
        self.starts_again = start is untuned
        self.config = _grown_config(start.config, trees, language)
        with _seeded(seed):
            self.model = _built(self.config, _grown_vocabulary(start.model.vocab, trees))
            FromTeacher(start.model).fill(self.model)
        self.model.to(next(start.model.parameters()).device).eval()
        self._encoder = getattr(self.model.text_field_embedder, "network", torch.nn.Module())
        self._encoder.requires_grad_(False)
        self._unfitted = [
            (w, w.detach().clone()) for w in self.model.parameters() if w.requires_grad
        ]

    @classmethod
    def open(
        cls, model: Path, corrections: Corrections, language: str | None = None, seed: int = 1
    ) -> "Tunable":
        """From an archive, or from a folder with its files. If that model is tuned, and the
        corrections include its own, the one that it was tuned from is the start."""
        is_unpacked = model.is_dir() or model.suffix == BASE.suffix
        with contextlib.nullcontext(model) if is_unpacked else unpacked(model) as folder:
            start = load_with_config(Path(folder))
            stored = Path(folder, _UNTUNED)
            untuned = _untuned_model(stored, start.model) if stored.is_dir() else None
        own, card = start.model.language, start.model.card
        if untuned and same_language(language or own, own):
            inherited = missing_from(corrections, untuned.model.card)
            if missing_from(corrections, card) - inherited <= _MOST_MISSING * len(card.corrected):
                start = untuned
        return cls(start, corrections.sentences, language or own, seed, untuned)

    def set_card(self, card: Card) -> None:
        self.model.card = card

    def fit(self, examples: Sequence[Example], schedule: Schedule, description: str) -> None:
        for weight, unfitted in self._unfitted:
            weight.data.copy_(unfitted)
        fields = [SentenceField(sentence, weights) for sentence, weights, _ in shown(examples)]
        self.model.train()
        self._encoder.eval()
        with _seeded(self._seed), teaching(self.model):
            fit(
                self.model,
                lambda batch: self.model(batch)["loss"],
                fields,
                description,
                steps=schedule.steps(sum(map(len, fields))),
                batch_words=schedule.batch_words,
                rate=schedule.rate,
                spelling_rate=schedule.spelling_rate,
                kept=schedule.share_of_start(sum(map(taught_words, examples))),
            )
        self.model.eval()

    @contextlib.contextmanager
    def remembering(self) -> Iterator[None]:
        with teaching(self.start), teaching(self.model):
            yield

    def save(self, path: PathLike, also: Iterable[tuple[str, Path]] = ()) -> None:
        """`also` has further files or folders for the archive, each with its name there."""
        state, (old, old_config) = self.model.state_dict(), self._untuned
        tuned = {name for name, weight in self.model.named_parameters() if weight.requires_grad}
        # None stands for what no tuning changes, such as the encoder.
        old_state = {
            name: None if name not in tuned and _is_fixed(name, value, state) else value
            for name, value in old.state_dict().items()
        }
        with naming_write_errors("a temporary folder"), tempfile.TemporaryDirectory() as folder:
            _store(Path(folder), self.config, self.model.vocab, state)
            _store(Path(folder, _UNTUNED), old_config, old.vocab, old_state)
            for name, source in also:
                Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
                (shutil.copytree if source.is_dir() else shutil.copy)(source, Path(folder, name))
            write_archive(folder, path, {x.name for x in Path(folder).iterdir()} - {BEST})


def _is_fixed(name: str, value: torch.Tensor, state: dict[str, torch.Tensor]) -> bool:
    return name.startswith("text_field_embedder.") and name in state and state[name].equal(value)


def _store(folder: Path, config: dict[str, Any], vocabulary: Vocabulary, state: object) -> None:
    folder.mkdir(exist_ok=True)
    (folder / CONFIG).write_text(json.dumps(config, indent=4), "utf-8")
    vocabulary.save_to_files(str(folder / "vocabulary"))
    save_state(state, folder / BEST)


def _untuned_model(folder: Path, tuned: CrossLingualParser) -> Loaded:
    config, shared = json.loads((folder / CONFIG).read_bytes()), tuned.state_dict()
    model = _built(config, Vocabulary.from_files(folder / "vocabulary"))
    stored = torch.load(folder / BEST, "cpu", weights_only=True)
    model.load_state_dict({name: shared[name] if x is None else x for name, x in stored.items()})
    return Loaded(model.to(next(tuned.parameters()).device).eval(), config)


def _built(config: dict[str, Any], vocabulary: Vocabulary) -> CrossLingualParser:
    keys = Params(copy.deepcopy(config["model"]))
    remove_keys_from_params(keys)
    model = Model.from_params(vocab=vocabulary, params=keys)
    assert isinstance(model, CrossLingualParser)
    return model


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
