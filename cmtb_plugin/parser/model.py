"""The parser as an AllenNLP model."""

import functools
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar, Optional

import numpy as np
import torch
from allennlp.data import Vocabulary
from allennlp.models import Model
from allennlp.modules import Seq2SeqEncoder, TextFieldEmbedder
from allennlp.nn import InitializerApplicator
from allennlp_models.structured_prediction.models import BiaffineDependencyParser

from cmtb_plugin.catalogue.languages import check_language
from cmtb_plugin.catalogue.scripts import scripts_in
from cmtb_plugin.corpus.sentence import Sentence, Tree
from cmtb_plugin.errors import CmtbError, check_range
from cmtb_plugin.network.biaffine import Biaffine, Reading
from cmtb_plugin.network.lexical import LexicalEmbedder
from cmtb_plugin.network.losses import Answers, choice_loss, feature_loss
from cmtb_plugin.network.precision import Precision
from cmtb_plugin.network.tensors import Stored
from cmtb_plugin.parser.fields import (
    FEATURES,
    INNER_LABELS,
    LABELS,
    ROOT_LABELS,
    TAGS,
    SentenceField,
    names_in,
)
from cmtb_plugin.parser.messages import CheckedKeys, plain_errors
from cmtb_plugin.parser.metric import AttachmentScores
from cmtb_plugin.parser.modules import Tagger
from cmtb_plugin.parsing.batch import Batch
from cmtb_plugin.parsing.card import Card
from cmtb_plugin.parsing.decoding import decode
from cmtb_plugin.parsing.engine import FIRST_TAG, NO_TAG, Inventory, Scores, arc_ends
from cmtb_plugin.pretrained.threads import share_cores
from cmtb_plugin.voting.training_set import TrainingSet

FORMAT_VERSION = 3
ENCODER = "text_field_embedder.network."
"""How the names of a pretrained encoder's weights start."""


@Model.register("cross_lingual_biaffine")
class CrossLingualParser(CheckedKeys, BiaffineDependencyParser, Biaffine):
    """The stock parser's layers, with its input, label scoring, decoder and metric replaced."""

    vocab: Vocabulary
    text_field_embedder: Any

    default_predictor = "cmtb"
    # Format 1 has no card.
    authorized_missing_keys: ClassVar[list[str]] = [r"^_card\."]

    def __init__(
        self,
        vocab: Vocabulary,
        text_field_embedder: TextFieldEmbedder,
        encoder: Seq2SeqEncoder,
        language: str,
        tagger: Optional[Tagger] = None,  # noqa: UP045 (AllenNLP cannot build `Tagger | None`)
        word_dropout: float = 0.0,
        tag_dropout: float = 0.0,
        tag_noise: float = 0.0,
        precision: str = "auto",
        initializer: InitializerApplicator = InitializerApplicator(),  # noqa: B008
        **kwargs: Any,
    ) -> None:
        super().__init__(vocab, text_field_embedder, encoder, **kwargs)
        check_range("word_dropout", word_dropout, 0, 0.99)
        check_range("tag_dropout", tag_dropout, 0, 0.99)
        check_range("tag_noise", tag_noise, 0, 1)
        self._word_dropout, self._tag_dropout = word_dropout, tag_dropout
        self._tag_noise = tag_noise
        self.language, self.tagger = check_language(language), tagger
        self._card = Stored({})
        teachers: list[Any] = [x for _, x in initializer._initializers if hasattr(x, "hand_over")]
        with plain_errors():
            for teacher in teachers:
                teacher.hand_over(self)
            initializer(self)  # Only now does it reach the tagger.
        # It cancels in the softmax, and distributed training refuses a weight without a gradient.
        self.arc_attention._bias.requires_grad_(False)
        self._start = self._own_weights() if teachers else {}
        self._precision = Precision(precision)
        self._scores = AttachmentScores()

    @functools.cached_property
    def inventory(self) -> Inventory:
        names = functools.partial(names_in, self.vocab)
        labels = names(LABELS)
        return Inventory(
            tags=names(TAGS)[FIRST_TAG:],
            features=names(FEATURES) if self.tagger and self.tagger._features else [],
            labels=labels,
            root_labels=names(ROOT_LABELS) or labels,
            inner_labels=names(INNER_LABELS) or labels,
            has_tagger=self.tagger is not None,
            reads_tags=self._pos_tag_embedding is not None,
        )

    @property
    def card(self) -> Card:
        return Card(**self._card.value)

    @card.setter
    def card(self, card: Card) -> None:
        self._card.value = dict(vars(card))

    def forward(self, sentences: list[SentenceField]) -> dict[str, Any]:
        with plain_errors():
            batch = Batch([field.sentence for field in sentences], self.language)
            weights = np.concatenate([field.weights for field in sentences], 1, dtype=np.float32)
            reading, is_word = self._read(batch)
            loss = self._loss(batch, reading, is_word, torch.from_numpy(weights).to(is_word.device))
            if self.training:
                return {"loss": loss}
            gold = [sentence.as_tree() for sentence in batch.sentences]
            trees = decode(self, batch, self._as_scores(reading, is_word))
        self._scores(trees, gold)
        return {
            "loss": loss,
            "predicted_heads": [tree.heads for tree in trees],
            "predicted_dependencies": [tree.labels for tree in trees],
        }

    @torch.inference_mode()
    def score(self, batch: Batch) -> Scores:
        if self.training:
            self.eval()
        return self._as_scores(*self._read(batch))

    def parse(
        self, sentences: Sequence[Sentence], language: str, probabilities: bool = False
    ) -> list[Tree]:
        """One batch. Heads and labels are replaced, and missing tags filled in."""
        batch = Batch(sentences, language)
        return decode(self, batch, self.score(batch), probabilities)

    def get_metrics(self, reset: bool = False) -> dict[str, float]:
        return self._scores.get_metric(reset)

    def make_output_human_readable(self, output_dict: dict[str, Any]) -> dict[str, Any]:
        return output_dict

    def get_extra_state(self) -> torch.Tensor:
        return torch.tensor(FORMAT_VERSION)

    def set_extra_state(self, state: torch.Tensor) -> None:
        with plain_errors():
            if int(state) > FORMAT_VERSION:
                raise CmtbError(
                    f"the model has format {int(state)}, but this release reads up to "
                    f"{FORMAT_VERSION}.\nUpgrade cmtb."
                )

    def adopt(self, training_set: TrainingSet) -> None:
        attachments, embedder = training_set.attachments, self.text_field_embedder
        scripts = scripts_in(word for own in training_set.examples for word in own.sentence.words)
        card = replace(self.card, **attachments.card)
        self.card = replace(card, scripts=sorted({*self.card.scripts, *(card.scripts or scripts)}))
        if isinstance(embedder, LexicalEmbedder):
            embedder.adopt(attachments.lexicon)
            return
        if attachments.view is not None:
            embedder.adopt(attachments.view)
        if attachments.spelling is not None and embedder.spelling is not None:
            embedder.spelling.start_from(attachments.spelling)

    @torch.no_grad()
    def average_with_start(self, kept: float) -> None:
        """So it forgets less of what it knew before this training (Wortsman et al. 2022)."""
        for name, start in self._start.items() if kept else ():
            weight = self.get_parameter(name)
            weight.lerp_(start.to(weight.device), kept)

    def _own_weights(self) -> dict[str, torch.Tensor]:
        """The table of spellings starts at zero, and what projects it starts as noise."""
        return {
            name: weight.detach().clone()
            for name, weight in self.named_parameters()
            if weight.requires_grad and "spelling.projection" not in name
        }

    def _read(self, batch: Batch) -> tuple[Reading, torch.Tensor]:
        share_cores()
        device, given = self._head_sentinel.device, self.inventory.given_tags(batch)
        tag = self.training or bool(self.inventory.features) or bool((given == NO_TAG).any())
        is_word = torch.from_numpy(batch.is_word).to(device)
        with self._precision.autocast(device):
            words = self.text_field_embedder(batch)
            return self.read(words, is_word, torch.from_numpy(given).to(device), tag), is_word

    def _label_scores(
        self, reading: Reading, is_word: torch.Tensor, heads: torch.Tensor
    ) -> torch.Tensor:
        with self._precision.autocast(is_word.device):
            return self.label_scores(reading.states, is_word, heads)

    def _loss(
        self, batch: Batch, reading: Reading, is_word: torch.Tensor, weights: torch.Tensor
    ) -> torch.Tensor:
        """`weights` is (3, words): those of arcs, of tags and of features."""
        answers = Answers.of(batch, self.inventory, is_word.device)
        labels = self._label_scores(reading, is_word, answers.heads.clamp(min=0))
        loss = choice_loss(self.arc_scores(reading, is_word)[is_word], answers.heads, weights[0])
        loss = loss + choice_loss(labels, answers.labels, weights[0])
        if self.training and reading.tags is not None:
            loss = loss + choice_loss(reading.tags[is_word], answers.tags, weights[1])
        if self.training and reading.features is not None:
            scores, features = reading.features[is_word], self.inventory.features
            loss = loss + feature_loss(scores, batch, features, weights[2])
        return loss

    @torch.inference_mode()
    def _as_scores(self, reading: Reading, is_word: torch.Tensor) -> Scores:
        @torch.inference_mode()
        def labels(heads: np.ndarray, words: np.ndarray | None = None) -> np.ndarray:
            if words is None:
                chosen = torch.from_numpy(heads).to(is_word.device)
                return self._label_scores(reading, is_word, chosen).cpu().numpy()
            ends = arc_ends(is_word.cpu().numpy(), heads, words)
            states = reading.states[tuple(torch.from_numpy(x).to(is_word.device) for x in ends)]
            alone = is_word.new_ones(len(heads), 1)
            roots = torch.zeros(len(heads), dtype=torch.long, device=is_word.device)
            return self._label_scores(reading._replace(states=states), alone, roots).cpu().numpy()

        tags, features = (
            None if scores is None else scores[is_word].cpu().numpy()
            for scores in (reading.tags, reading.features)
        )
        return Scores(self.arc_scores(reading, is_word).cpu().numpy(), labels, tags, features)
