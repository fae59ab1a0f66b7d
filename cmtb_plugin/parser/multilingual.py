"""Words to inputs, by a pretrained multilingual encoder that is tuned with the parser."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

import tokenizers
import torch
import transformers
from allennlp.modules import TextFieldEmbedder
from torch.nn.utils.rnn import pad_sequence
from transformers.modeling_utils import no_init_weights

from cmtb_plugin.errors import CmtbError, check_range
from cmtb_plugin.parser.fields import Batch, as_byte_tensor
from cmtb_plugin.parser.messages import CheckedKeys
from cmtb_plugin.pretrained.loading import load_pretrained, window_of

_PIECES_AT_EACH_END = 6
"""A longer word, as a rule an address or a code, loses its middle."""
_PIECES_AT_A_TIME = 4_000
_SPACES = ("▁", "Ġ")
"""Pieces that are a space alone, which running text does not have before punctuation."""


@TextFieldEmbedder.register("multilingual_encoder")
class MultilingualEmbedder(CheckedKeys, TextFieldEmbedder):
    """A word is the mean of its pieces in the encoder's last layer, projected to `output_dim`.

    AllenNLP drops the key `pretrained_file` when it loads an archive. The encoder and its
    tokenizer are then rebuilt from what is saved with the weights, with no download.
    """

    def __init__(
        self,
        pretrained_file: str | None = None,
        layers: int | None = None,
        frozen_layers: int | None = None,
        output_dim: int = 384,
        dropout: float = 0.0,
    ) -> None:
        super().__init__()
        check_range("dropout", dropout, 0, 0.99)
        self._frozen_layers, self._output_dim, self._dropout = frozen_layers, output_dim, dropout
        self._description: dict[str, Any] = {}
        self.register_buffer("_on_device", torch.zeros(0), persistent=False)
        if pretrained_file is not None:
            depth = load_pretrained("AutoConfig", pretrained_file).num_hidden_layers
            layers = max(2 * depth // 3, 1) if layers is None else layers
            check_range("layers", layers, 1, depth)
            check_range("frozen_layers", frozen_layers or 0, 0, layers)
            network = load_pretrained("AutoModel", pretrained_file, num_hidden_layers=layers)
            self._assemble(network, _describe(pretrained_file, network))

    def get_output_dim(self) -> int:
        return self._output_dim

    def forward(self, batch: Batch) -> torch.Tensor:  # type: ignore[override]
        """(sentences, words, dimensions)"""
        if not self._description:
            raise CmtbError("multilingual_encoder needs pretrained_file: a model's name or folder.")
        pieces = {word: self._pieces(word) for word in set(batch.column("words"))}
        width = batch.mask.shape[1]
        windows = [
            window
            for row, sentence in enumerate(batch.sentences)
            for window in self._windows([pieces[word] for word in sentence.words], 1 + row * width)
        ]
        # Place 0 gathers the padding and the marks at the windows' ends.
        sums = torch.zeros((1 + batch.mask.numel(), self._output_dim), device=batch.device)
        counts = torch.zeros(len(sums), device=batch.device)
        for group in _of_like_length(windows):
            padded = pad_sequence(group, batch_first=True, padding_value=-1).to(batch.device)
            ids, places = padded.clamp(min=0).unbind(dim=2)
            inputs = self.network.get_input_embeddings()(ids).float()
            states = self.network(inputs_embeds=inputs, attention_mask=padded[:, :, 0] >= 0)[0]
            sums = sums.index_add(
                0, places.flatten(), self.projection(states).flatten(0, 1).float()
            )
            counts += torch.bincount(places.flatten(), minlength=len(counts))
        return (sums / counts.clamp(min=1)[:, None])[1:].view(*batch.mask.shape, -1)

    def get_extra_state(self) -> torch.Tensor:
        return as_byte_tensor(json.dumps(self._description).encode())

    def set_extra_state(self, state: torch.Tensor) -> None:
        # PyTorch calls this before it loads the weights of the module's children.
        if not self._description:
            description = json.loads(state.cpu().numpy().tobytes())
            config = transformers.AutoConfig.for_model(**description["config"])
            with no_init_weights():
                network = transformers.AutoModel.from_config(config, trust_remote_code=False)
            self._assemble(network, description)

    def _assemble(self, network: Any, description: dict[str, Any]) -> None:
        config, frozen = network.config, self._frozen_layers
        frozen = config.num_hidden_layers // 2 if frozen is None else frozen
        for name, weight in network.named_parameters():
            layer = re.search(r"\.(\d+)\.", name)
            weight.requires_grad_(layer is not None and int(layer[1]) >= frozen)
        for module in network.modules():
            if isinstance(module, torch.nn.Dropout):
                module.p = self._dropout
        # The table of pieces is most of an archive, and is never tuned.
        network.get_input_embeddings().half()
        self.network, self._description = network, description
        self.projection = torch.nn.Linear(config.hidden_size, self._output_dim)
        self._tokenizer = tokenizers.Tokenizer.from_str(description["tokenizer"])
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self.to(self.get_buffer("_on_device").device).train(self.training)

    def _pieces(self, word: str) -> list[int]:
        # Tokenizers of bytes know the start of a word by the space before it.
        split = self._tokenizer.encode(f" {word}", add_special_tokens=False)
        ids = [i for i, text in zip(split.ids, split.tokens, strict=True) if text not in _SPACES]
        del ids[_PIECES_AT_EACH_END:-_PIECES_AT_EACH_END]
        return ids or [self._description["unknown"]]

    def _windows(self, words: Sequence[list[int]], first_place: int) -> Iterator[torch.Tensor]:
        """(pieces, 2): each piece with its word's place. Windows overlap by half."""
        pieces = [(piece, place) for place, word in enumerate(words, first_place) for piece in word]
        before, after = ([(mark, 0) for mark in end] for end in self._description["marks"])
        size = window_of(self.network.config)
        for start in range(0, max(len(pieces) - (size + 1) // 2, 1), size // 2):
            yield torch.tensor(before + pieces[start : start + size] + after)


def _describe(name: str, network: Any) -> dict[str, Any]:
    """All but the weights that it takes to run the encoder."""
    tokenizer = load_pretrained("AutoTokenizer", name)
    if not tokenizer.is_fast or network.config.is_encoder_decoder:
        raise CmtbError(f"{name!r} is no encoder with a fast tokenizer, as XLM-R and BERT are.")
    marked = tokenizer.build_inputs_with_special_tokens([-1])
    return {
        "config": network.config.to_dict() | {"_name_or_path": ""},
        "tokenizer": tokenizer.backend_tokenizer.to_str(),
        "unknown": tokenizer.unk_token_id,
        "marks": [marked[: marked.index(-1)], marked[marked.index(-1) + 1 :]],
    }


def _of_like_length(windows: Sequence[torch.Tensor]) -> Iterator[list[torch.Tensor]]:
    """Sentences of equal length differ much in pieces, and padding costs as much as a piece."""
    waiting = sorted(windows, key=len, reverse=True)
    while waiting:
        longest = len(waiting[0])
        fitting = waiting[: max(_PIECES_AT_A_TIME // longest, 1)]
        group = [window for window in fitting if 3 * len(window) >= 2 * longest]
        yield group
        waiting = waiting[len(group) :]
