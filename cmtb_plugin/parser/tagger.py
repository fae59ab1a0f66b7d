"""A tagger that learns from the same trees as the parser, for words that come without tags."""

import torch
from allennlp.common import FromParams
from allennlp.data import Vocabulary
from allennlp.modules import InputVariationalDropout, Seq2SeqEncoder

from cmtb_plugin.errors import CmtbError, check_range
from cmtb_plugin.parser.fields import TAGS
from cmtb_plugin.parser.messages import CheckedKeys

FIRST_TAG = 2
"""The vocabulary starts with padding and with the unknown tag, which stands for none given."""


class Tagger(CheckedKeys, torch.nn.Module, FromParams):
    """`practice` is the share of training sentences whose given tags the parser does not see."""

    def __init__(
        self,
        vocab: Vocabulary,
        encoder: Seq2SeqEncoder,
        dropout: float = 0.0,
        practice: float = 0.3,
    ) -> None:
        super().__init__()
        check_range("practice", practice, 0, 1)
        tags = vocab.get_vocab_size(TAGS) - FIRST_TAG
        if not tags:
            raise CmtbError("the training trees have no tags in UPOS for the tagger to learn.")
        self.encoder, self.practice = encoder, practice
        self._dropout = InputVariationalDropout(dropout)
        self._projection = torch.nn.Linear(encoder.get_output_dim(), tags)

    def forward(self, words: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        """Scores, (sentences, words, tags from FIRST_TAG on)."""
        return self._projection(self._dropout(self.encoder(words, mask))).float()
