"""The network's modules under the names and keys that configs have for them."""

from allennlp.common import FromParams
from allennlp.data import Vocabulary
from allennlp.modules import Seq2SeqEncoder, TextFieldEmbedder

from cmtb_plugin.network import bilstm, lexical, multilingual, tagger
from cmtb_plugin.parser.fields import FEATURES, TAGS
from cmtb_plugin.parser.messages import CheckedKeys
from cmtb_plugin.parsing.engine import FIRST_TAG


@TextFieldEmbedder.register("cross_lingual")
class CrossLingualEmbedder(CheckedKeys, lexical.LexicalEmbedder, TextFieldEmbedder):  # type: ignore[misc]
    pass


@TextFieldEmbedder.register("multilingual_encoder")
class MultilingualEmbedder(CheckedKeys, multilingual.MultilingualEmbedder, TextFieldEmbedder):  # type: ignore[misc]
    pass


@Seq2SeqEncoder.register("fused_bilstm")
class FusedBiLstm(CheckedKeys, bilstm.FusedBiLstm, Seq2SeqEncoder):
    pass


class Tagger(CheckedKeys, tagger.Tagger, FromParams):
    def __init__(
        self,
        vocab: Vocabulary,
        encoder: Seq2SeqEncoder,
        dropout: float = 0.0,
        practice: float = 0.3,
        features: bool = False,
    ) -> None:
        tags = vocab.get_vocab_size(TAGS) - FIRST_TAG
        known = vocab.get_vocab_size(FEATURES) if features else 0
        super().__init__(encoder, encoder.get_output_dim(), tags, known, dropout, practice)
