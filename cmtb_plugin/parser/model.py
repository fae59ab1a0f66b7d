"""The biaffine parser of Dozat and Manning (2017), on cross-lingual inputs."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Optional

import numpy as np
import torch
from allennlp.data import Vocabulary
from allennlp.models import Model
from allennlp.modules import Seq2SeqEncoder, TextFieldEmbedder
from allennlp.nn import InitializerApplicator
from allennlp_models.structured_prediction.models import BiaffineDependencyParser
from torch.nn.functional import cross_entropy

from cmtb_plugin.catalogue.languages import check_language
from cmtb_plugin.corpus.sentence import BLANK, Sentence, Tree
from cmtb_plugin.errors import CmtbError, check_range
from cmtb_plugin.parser.embedder import CrossLingualEmbedder
from cmtb_plugin.parser.fields import (
    INNER_LABELS,
    LABELS,
    ROOT_LABELS,
    TAGS,
    Batch,
    SentenceField,
    check_length,
)
from cmtb_plugin.parser.messages import CheckedKeys, plain_errors
from cmtb_plugin.parser.metric import AttachmentScores
from cmtb_plugin.parser.precision import Precision
from cmtb_plugin.parser.tagger import FIRST_TAG, Tagger
from cmtb_plugin.runtime.decoder import decode_batch

FORMAT_VERSION = 1
ARC_PROBABILITY = "ArcProb"

_IGNORED = -100
_IMPOSSIBLE = -1e4


class _Scores(NamedTuple):
    arcs: torch.Tensor
    """(sentences, words, 1 + words): each word's heads, the root first."""
    states: torch.Tensor
    """(sentences, 1 + words, dimensions)"""
    given_tags: torch.Tensor
    tags: torch.Tensor | None


@Model.register("cross_lingual_biaffine")
class CrossLingualParser(CheckedKeys, BiaffineDependencyParser):
    """The stock parser's layers, with its input, label scoring, decoder and metric replaced.

    A word with no tag, or with one that training has not seen, gets the tagger's expected tag.
    """

    default_predictor = "cmtb"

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
        self._tag_noise = tag_noise
        self.language, self.tagger = check_language(language), tagger
        initializer(self)  # Only now does it reach the tagger.
        self._word_dropout, self._tag_dropout = word_dropout, tag_dropout
        # It cancels in the softmax, and distributed training refuses a weight without a gradient.
        self.arc_attention._bias.requires_grad_(False)
        self._precision = Precision(precision)
        self._scores = AttachmentScores()
        labels = vocab.get_token_to_index_vocabulary(LABELS)
        # Row 0 holds the labels that a root may have, and row 1 those of other words.
        allowed = [
            [label in vocab.get_token_to_index_vocabulary(namespace) for label in labels]
            for namespace in (ROOT_LABELS, INNER_LABELS)
        ]
        self.register_buffer("_label_bias", _IMPOSSIBLE * ~torch.tensor(allowed), persistent=False)

    def forward(self, sentences: list[SentenceField]) -> dict[str, Any]:
        plain = [field.sentence for field in sentences]
        with plain_errors():
            if self.training and isinstance(self.text_field_embedder, CrossLingualEmbedder):
                self.text_field_embedder.adopt(sentences[0].lexicon)
            batch = self._batch(plain, self.language)
            scores = self._score(batch)
            if self.training:
                return {"loss": self._loss(batch, scores)}
            gold = [sentence.as_tree() for sentence in plain]
            trees = self._decode(batch, scores, probabilities=False)
        self._scores(trees, gold)
        return {
            "loss": self._loss(batch, scores),
            "predicted_heads": [tree.heads for tree in trees],
            "predicted_dependencies": [tree.labels for tree in trees],
        }

    @torch.inference_mode()
    def parse(
        self, sentences: Sequence[Sentence], language: str, probabilities: bool = False
    ) -> list[Tree]:
        """One batch. Heads and labels are replaced, and missing tags filled in."""
        batch = self._batch(sentences, language)
        return self._decode(batch, self._score(batch), probabilities)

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

    def _batch(self, sentences: Sequence[Sentence], language: str) -> Batch:
        for sentence in sentences:
            check_length(sentence)
        return Batch(sentences, language, self._head_sentinel.device)

    def _score(self, batch: Batch) -> _Scores:
        tag_ids = self.vocab.get_token_to_index_vocabulary(TAGS)
        given = batch.padded(tag_ids.get(tag, FIRST_TAG - 1) for tag in batch.column("tags"))
        with self._precision.autocast(batch.device):
            words = self._drop_whole(self.text_field_embedder(batch), self._word_dropout)
            tag_scores = None
            if self.tagger and (self.training or (given == FIRST_TAG - 1).any()):
                tag_scores = self.tagger(words, batch.mask)
            if self._pos_tag_embedding is not None:
                tags = self._embed_tags(batch, given, tag_scores)
                words = torch.cat([words, self._drop_whole(tags, self._tag_dropout)], dim=2)
            states = self.encoder(self._input_dropout(words), batch.mask)
            sentinel = self._head_sentinel.expand(len(states), 1, -1).to(states.dtype)
            states = self._dropout(torch.cat([sentinel, states], dim=1))
            children = self._dropout(self.child_arc_feedforward(states[:, 1:]))
            heads = self._dropout(self.head_arc_feedforward(states))
            # What `arc_attention` computes, less the terms that are the same for all of a word's
            # heads, and with one matrix product for the whole batch.
            weight = self.arc_attention._weight_matrix
            children = torch.nn.functional.linear(children, weight[:-1, :-1].T, weight[-1, :-1])
        arcs = children.float() @ heads.float().transpose(1, 2)
        is_head = torch.nn.functional.pad(batch.mask, (1, 0), value=True)[:, None]
        is_self = torch.eye(is_head.shape[2], dtype=torch.bool, device=batch.device)[1:]
        return _Scores(arcs.masked_fill(~is_head | is_self, _IMPOSSIBLE), states, given, tag_scores)

    def _embed_tags(
        self, batch: Batch, given: torch.Tensor, scores: torch.Tensor | None
    ) -> torch.Tensor:
        embedded, missing = self._pos_tag_embedding(self._misled(given)), given == FIRST_TAG - 1
        if scores is None or self.tagger is None:
            if missing.any():
                sentence, word = missing.nonzero()[0].tolist()
                raise CmtbError(
                    f"{batch.sentences[sentence].where_is(word)}: the tag is missing or unknown, "
                    "and this model has no tagger."
                )
            return embedded
        if self.training:
            missing = missing | (torch.rand(len(given), 1).to(given.device) < self.tagger.practice)
        expected = scores.detach().softmax(dim=2) @ self._pos_tag_embedding.weight[FIRST_TAG:]
        return torch.where(missing[:, :, None], expected.to(embedded.dtype), embedded)

    def _misled(self, tags: torch.Tensor) -> torch.Tensor:
        """Treebanks disagree on tags, so training swaps some at random for words to overrule."""
        if not (self.training and self._tag_noise):
            return tags
        others = torch.randint_like(tags, FIRST_TAG, self.vocab.get_vocab_size(TAGS))
        return torch.where(torch.rand(tags.shape).to(tags.device) < self._tag_noise, others, tags)

    def _drop_whole(self, inputs: torch.Tensor, share: float) -> torch.Tensor:
        """Words and tags are dropped whole and apart, so that each must do without the other."""
        if not (self.training and share):
            return inputs
        return inputs * torch.nn.functional.dropout(torch.ones_like(inputs[:, :, :1]), share)

    def _label_scores(
        self, batch: Batch, states: torch.Tensor, heads: torch.Tensor
    ) -> torch.Tensor:
        """(all words of the batch, labels), for the arc from `heads` to each word."""
        sentences, words = batch.mask.nonzero(as_tuple=True)
        starts, weight = sentences * states.shape[1], self.tag_bilinear.weight
        with self._precision.autocast(batch.device):
            as_child, as_head = (
                self._dropout(layer(states)).flatten(0, 1).index_select(0, starts + positions)
                for layer, positions in (
                    (self.child_tag_feedforward, words + 1),
                    (self.head_tag_feedforward, heads),
                )
            )
            by_label = as_child @ weight.permute(2, 1, 0).flatten(1)
            # (words, 1, dimensions) @ (words, dimensions, labels)
            scores = (as_head[:, None] @ by_label.unflatten(1, (-1, len(weight))))[:, 0]
        return scores.float() + self.tag_bilinear.bias

    def _loss(self, batch: Batch, scores: _Scores) -> torch.Tensor:
        """A word without a head, or with a label that training has not seen, adds nothing."""
        label_ids = self.vocab.get_token_to_index_vocabulary(LABELS)
        heads = batch.padded(
            (_IGNORED if h is None else h for h in batch.column("heads")), _IGNORED
        )
        labels = batch.padded(label_ids.get(label, _IGNORED) for label in batch.column("labels"))
        labels = labels.masked_fill(heads == _IGNORED, _IGNORED)[batch.mask]
        label_scores = self._label_scores(batch, scores.states, heads[batch.mask].clamp(min=0))
        loss = _mean_loss(scores.arcs, heads) + _mean_loss(label_scores, labels)
        if self.training and scores.tags is not None:
            tags = scores.given_tags - FIRST_TAG
            loss = loss + _mean_loss(scores.tags, tags.masked_fill(tags < 0, _IGNORED))
        return loss

    def _decode(self, batch: Batch, scores: _Scores, probabilities: bool) -> list[Tree]:
        all_heads = decode_batch(scores.arcs.detach().cpu().numpy(), batch.lengths)
        heads = torch.from_numpy(all_heads[batch.is_word]).to(batch.device)
        label_scores = self._label_scores(batch, scores.states, heads)
        label_ids = (label_scores + self._label_bias[heads.clamp(max=1)]).argmax(dim=1)
        columns: dict[str, list[Any]] = {
            "heads": heads.tolist(),
            "labels": self._names(label_ids, LABELS),
        }
        if scores.tags is not None:
            guesses = self._names(scores.tags[batch.mask].argmax(dim=1) + FIRST_TAG, TAGS)
            tags = zip(batch.column("tags"), guesses, strict=True)
            columns["tags"] = [guess if tag == BLANK else tag for tag, guess in tags]
        ends = np.cumsum(batch.lengths).tolist()
        spans = list(map(slice, [0, *ends], ends))
        trees = [
            sentence.as_tree(**{name: tuple(values[span]) for name, values in columns.items()})
            for sentence, span in zip(batch.sentences, spans, strict=True)
        ]
        if not probabilities:
            return trees
        chosen = scores.arcs[batch.mask].softmax(dim=1).gather(1, heads[:, None]).flatten()
        texts = [f"{value:.4f}" for value in chosen.tolist()]
        return [t.with_misc(ARC_PROBABILITY, texts[s]) for t, s in zip(trees, spans, strict=True)]

    def _names(self, ids: torch.Tensor, namespace: str) -> list[str]:
        names = self.vocab.get_index_to_token_vocabulary(namespace)
        return list(map(names.__getitem__, ids.tolist()))


def _mean_loss(scores: torch.Tensor, answers: torch.Tensor) -> torch.Tensor:
    total = cross_entropy(scores.flatten(0, -2), answers.flatten(), reduction="sum")
    return total / (answers != _IGNORED).sum().clamp(min=1)
