"""The biaffine parser of Dozat and Manning (2017): from embedded words to scores."""

from typing import Any, NamedTuple

import torch
from torch.nn.functional import linear, pad

from cmtb_plugin.network.dropout import drop_words
from cmtb_plugin.network.tagger import Tagger
from cmtb_plugin.parsing.engine import FIRST_TAG, IMPOSSIBLE, NO_TAG


class Reading(NamedTuple):
    """What the network makes of a batch before any head is chosen."""

    as_dependent: torch.Tensor
    """(sentences, words, dimensions)"""
    as_head: torch.Tensor
    """(sentences, 1 + words, dimensions), with the root first."""
    states: torch.Tensor
    """(sentences, 1 + words, dimensions)"""
    tags: torch.Tensor | None
    features: torch.Tensor | None


class Biaffine(torch.nn.Module):
    """A mix-in over the layers of AllenNLP's parser, whose names the weights in archives have.

    A word with no tag, or with one that training has not seen, gets the tagger's expected tag.
    """

    encoder: Any
    tagger: Tagger | None
    child_arc_feedforward: Any
    head_arc_feedforward: Any
    arc_attention: Any
    child_tag_feedforward: Any
    head_tag_feedforward: Any
    tag_bilinear: Any
    _head_sentinel: Any
    _pos_tag_embedding: Any
    _input_dropout: Any
    _dropout: Any
    _word_dropout: float
    _tag_dropout: float
    _tag_noise: float

    def read(
        self, words: torch.Tensor, is_word: torch.Tensor, given_tags: torch.Tensor, tag: bool = True
    ) -> Reading:
        """Without `tag`, the tagger is spared, and every word must have its tag given."""
        # Words and tags are dropped whole and apart, so that each must do without the other.
        words = drop_words(words, self._word_dropout, self.training)
        tags, features = self.tagger(words, is_word) if self.tagger and tag else (None, None)
        if self._pos_tag_embedding is not None:
            embedded = self._embed_tags(given_tags, tags)
            words = torch.cat([words, drop_words(embedded, self._tag_dropout, self.training)], 2)
        states = self.encoder(self._input_dropout(words), is_word)
        sentinel = self._head_sentinel.expand(states.shape[0], 1, -1).to(states.dtype)
        states = self._dropout(torch.cat([sentinel, states], dim=1))
        dependents = self._dropout(self.child_arc_feedforward(states[:, 1:]))
        heads = self._dropout(self.head_arc_feedforward(states))
        # What `arc_attention` computes, less the terms that are the same for all of a word's
        # heads, and with one matrix product for the whole batch.
        weight = self.arc_attention._weight_matrix
        dependents = linear(dependents, weight[:-1, :-1].T, weight[-1, :-1])
        return Reading(dependents, heads, states, tags, features)

    def arc_scores(self, reading: Reading, is_word: torch.Tensor) -> torch.Tensor:
        """(sentences, words, 1 + words), in 32 bits whatever autocast the trainer has set."""
        with torch.autocast(is_word.device.type, enabled=False):
            arcs = reading.as_dependent.float() @ reading.as_head.float().transpose(1, 2)
        is_head = pad(is_word, (1, 0), value=True)
        numbers = torch.arange(is_head.shape[1], device=is_word.device)
        is_self = numbers[1:, None] == numbers
        return arcs.masked_fill(~is_head[:, None] | is_self, IMPOSSIBLE)

    def label_scores(
        self, states: torch.Tensor, is_word: torch.Tensor, heads: torch.Tensor
    ) -> torch.Tensor:
        """(all words of the batch, labels), for the arc from `heads` to each word."""
        sentences, words = is_word.nonzero(as_tuple=True)
        as_dependent = self._dropout(self.child_tag_feedforward(states))
        as_head = self._dropout(self.head_tag_feedforward(states))
        return bilinear(
            self.tag_bilinear,
            _pick(as_head, sentences, heads),
            _pick(as_dependent, sentences, words + 1),
        )

    def _embed_tags(self, given: torch.Tensor, scores: torch.Tensor | None) -> torch.Tensor:
        embedded, missing = self._pos_tag_embedding(self._misled(given)), given == NO_TAG
        if scores is None or self.tagger is None:
            return embedded
        if self.training:
            missing = missing | (torch.rand(len(given), 1).to(given.device) < self.tagger.practice)
        expected = scores.detach().softmax(dim=2) @ self._pos_tag_embedding.weight[FIRST_TAG:]
        return torch.where(missing[:, :, None], expected.to(embedded.dtype), embedded)

    def _misled(self, tags: torch.Tensor) -> torch.Tensor:
        """Treebanks disagree on tags, so training swaps some at random for words to overrule."""
        if not (self.training and self._tag_noise):
            return tags
        others = torch.randint_like(tags, FIRST_TAG, len(self._pos_tag_embedding.weight))
        return torch.where(torch.rand(tags.shape).to(tags.device) < self._tag_noise, others, tags)


def _pick(states: torch.Tensor, sentences: torch.Tensor, words: torch.Tensor) -> torch.Tensor:
    """`states[sentences, words]`, with a gradient that is quicker and the same in every run."""
    return states.flatten(0, 1).index_select(0, sentences * states.shape[1] + words)


def bilinear(layer: torch.nn.Bilinear, left: torch.Tensor, right: torch.Tensor) -> torch.Tensor:
    """`layer(left, right)`, which PyTorch computes label by label, as two matrix products."""
    labels, left_width, _ = layer.weight.shape
    by_label = (right @ layer.weight.permute(2, 1, 0).flatten(1)).view(-1, left_width, labels)
    # (words, 1, dimensions) @ (words, dimensions, labels)
    return (left[:, None] @ by_label)[:, 0].float() + layer.bias
