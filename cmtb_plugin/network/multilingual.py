"""Words to inputs, by a pretrained multilingual encoder that is tuned with the parser."""

import contextlib
import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import torch
import transformers
from transformers.modeling_utils import no_init_weights

from cmtb_plugin.errors import CmtbError, check_range
from cmtb_plugin.network import unpadded
from cmtb_plugin.network.frozen import FrozenLayers, typical_pieces
from cmtb_plugin.network.rounded_table import RoundedTable
from cmtb_plugin.network.tensors import Placed, as_json_tensor, bytes_of, on
from cmtb_plugin.network.word_layers import GlossLabels, Spelling, Standardized
from cmtb_plugin.parsing.batch import Arrays, Batch
from cmtb_plugin.parsing.encoder_inputs import EncoderInputs, View
from cmtb_plugin.pretrained.devices import on_device
from cmtb_plugin.pretrained.loading import load_pretrained, window_of
from cmtb_plugin.pretrained.pieces import PADDING

_LAYER_NUMBER = re.compile(r"\.(\d+)\.")
_LARGEST_TABLE = 200_000_000
"""The numbers in a table of pieces. A larger one is rounded to 8 bits."""


class MultilingualEmbedder(Placed):
    """A word is the mean of its pieces in the encoder's last layer, projected to `output_dim`.

    `layers` is how many are kept, or under 1 their share of all.
    AllenNLP drops the key `pretrained_file` when it loads an archive. The encoder and its
    tokenizer are then rebuilt from what is saved with the weights, with no download.
    """

    reader: EncoderInputs
    reads_encoder = True
    """A quick model may do without, and read the spelling alone."""

    def __init__(
        self,
        pretrained_file: str | None = None,
        layers: float = 2 / 3,
        frozen_layers: int | None = None,
        output_dim: int = 384,
        dropout: float = 0.0,
        spelling_dim: int = 0,
        gloss_dim: int = 0,
        int8: bool = False,
        standardize: bool = False,
    ) -> None:
        super().__init__()
        check_range("dropout", dropout, 0, 0.99)
        self._frozen_layers, self._output_dim, self._dropout = frozen_layers, output_dim, dropout
        self.description: dict[str, Any] = {}
        self._int8, self._is_teaching = int8, False
        self._standardize = standardize
        self._frozen: dict[tuple[int, bool], FrozenLayers] = {}
        self.gloss_labels = GlossLabels(gloss_dim, output_dim) if gloss_dim else None
        self.spelling = Spelling(spelling_dim, output_dim) if spelling_dim else None
        if pretrained_file is not None:
            config = load_pretrained("AutoConfig", pretrained_file)
            depth = config.num_hidden_layers
            layers = max(round(layers * depth), 1) if 0 < layers < 1 else round(layers)
            check_range("layers", layers, 1, depth)
            check_range("frozen_layers", frozen_layers or 0, 0)
            changes = self._dropouts(config.to_dict())
            with on_device("cpu"):  # Only the trainer takes a model to a GPU.
                network = load_pretrained(
                    "AutoModel", pretrained_file, num_hidden_layers=layers, **changes
                )
            if (table := network.get_input_embeddings().weight).numel() > _LARGEST_TABLE:
                network.set_input_embeddings(RoundedTable.of(table))
                network.config.rounded_table = True
            self._assemble(network, _describe(pretrained_file, network))
            if isinstance(self.projection, Standardized):
                pieces = typical_pieces(network, self.reader)
                with torch.no_grad():
                    self.projection.fit(self.eval()._encode(pieces, pieces != PADDING))
                self.train()

    def get_output_dim(self) -> int:
        return self._output_dim

    def forward(self, batch: Batch) -> torch.Tensor:
        """(sentences, words, dimensions)"""
        return self.embed(**on(self.device, self.inputs(batch)))

    def inputs(self, batch: Batch) -> Arrays:
        if not self.description:
            raise CmtbError("multilingual_encoder needs pretrained_file: a model's name or folder.")
        return self.reader.inputs(batch)

    def embed(
        self, pieces: torch.Tensor, places: torch.Tensor, is_word: torch.Tensor, **ids: torch.Tensor
    ) -> torch.Tensor:
        if not self.reads_encoder:
            return self._added(self.projection.bias.expand(*is_word.shape, -1), **ids)
        is_piece = pieces != PADDING
        states, places = self._encode(pieces, is_piece).float(), places[is_piece]
        # Place 0 gathers the marks at the windows' ends.
        sums = states.new_zeros((1 + is_word.numel(), states.shape[1])).index_add(0, places, states)
        counts = torch.bincount(places, minlength=len(sums)).clamp(min=1)
        return self.from_pooled((sums / counts[:, None])[1:].view(*is_word.shape, -1), **ids)

    def from_pooled(self, pooled: torch.Tensor, **ids: torch.Tensor) -> torch.Tensor:
        """From the mean of each word's pieces, and the `spellings` and `gloss_labels` if any."""
        return self._added(self.projection(pooled).float(), **ids)

    def add_spelling(self, dimensions: int) -> None:
        if self.spelling is None:
            self.spelling = Spelling(dimensions, self._output_dim).to(self.device)
            self.reader = replace(self.reader, spelling=True)

    def _added(
        self,
        words: torch.Tensor,
        spellings: torch.Tensor | None = None,
        gloss_labels: torch.Tensor | None = None,
    ) -> torch.Tensor:
        words = words if self.spelling is None else words + self.spelling(spellings)
        return words if self.gloss_labels is None else words + self.gloss_labels(gloss_labels)

    def adopt(self, view: View) -> None:
        self.description = self.description | view.to_json()
        self.reader = self.reader.with_view(view)

    @contextlib.contextmanager
    def teaching(self, view: View | None = None, int8: bool | None = None) -> Iterator[None]:
        """What is encoded meanwhile is remembered, for a second parse and for a student."""
        before = self.reader, self._int8, self._is_teaching
        if view is not None:
            self.reader = self.reader.with_view(view)
        self._int8, self._is_teaching = self._int8 if int8 is None else int8, True
        try:
            yield
        finally:
            self.reader, self._int8, self._is_teaching = before

    def take_encoder_of(self, other: "MultilingualEmbedder") -> None:
        """Its kind of network, its tokenizer and its view, but not its weights."""
        if not self.description:
            self._rebuild(other.description)
        self.projection.load_state_dict(dict(other.projection.named_buffers()), strict=False)
        self.adopt(other.reader.view)

    def get_extra_state(self) -> torch.Tensor:
        return as_json_tensor(self.description)

    def set_extra_state(self, state: torch.Tensor) -> None:
        # PyTorch calls this before it loads the weights of the module's children.
        description = json.loads(bytes_of(state))
        if not self.description:
            self._rebuild(description)
        # A checkpoint has the view that its training has adopted.
        self.adopt(
            View(**{key: description[key] for key in View().to_json() if key in description})
        )

    def _rebuild(self, description: dict[str, Any]) -> None:
        settings = description["config"]
        config = transformers.AutoConfig.for_model(**settings | self._dropouts(settings))
        with no_init_weights():
            network = transformers.AutoModel.from_config(config, trust_remote_code=False)
        table = network.get_input_embeddings().weight
        if settings.get("rounded_table"):
            network.set_input_embeddings(RoundedTable(*table.shape))
        else:
            # Converting the unset table to 16 bits would touch all its pages.
            table.data = torch.empty_like(table, dtype=torch.half)
        self._assemble(network, description)

    def _encode(self, pieces: torch.Tensor, is_piece: torch.Tensor) -> torch.Tensor:
        """(all pieces, dimensions)"""
        network = self.network
        if not unpadded.runs_unpadded(network.config):
            inputs = network.get_input_embeddings()(pieces.clamp(min=0)).float()
            return network(inputs_embeds=inputs, attention_mask=is_piece)[0][is_piece]
        layers = network.encoder.layer
        if not (self._is_teaching or (self.training and not self._dropout)):
            return unpadded.through(layers, unpadded.embedded(network, pieces, is_piece), is_piece)
        depth = len(layers) if self._is_teaching else self._frozen_depth
        if (key := (depth, self._int8)) not in self._frozen:
            self._frozen = {key: FrozenLayers.of(network, depth, self.reader, self._int8)}
        return unpadded.through(layers[depth:], self._frozen[key](pieces, is_piece), is_piece)

    def _dropouts(self, settings: dict[str, Any]) -> dict[str, float]:
        """Fused attention has no module for its dropout, so the config is what sets it."""
        return {
            name: self._dropout
            for name, value in settings.items()
            if re.search("dropout|pdrop", name) and type(value) in (int, float)
        }

    def _assemble(self, network: Any, description: dict[str, Any]) -> None:
        config, depth = network.config, network.config.num_hidden_layers
        frozen = depth // 2 if self._frozen_layers is None else self._frozen_layers
        self._frozen_depth = frozen = min(frozen, depth)
        numbered = {
            weight: int(number[1])
            for name, weight in network.named_parameters()
            if (number := _LAYER_NUMBER.search(name))
        }
        network.requires_grad_(False)
        # ALBERT's layers share their weights, which count as the highest layer that has them.
        sharing = depth / (max(numbered.values(), default=0) + 1)
        for weight, layer in numbered.items():
            weight.requires_grad_((layer + 1) * sharing > frozen)
        # The table of pieces is most of an archive, and is never tuned.
        if not isinstance(table := network.get_input_embeddings(), RoundedTable):
            table.half()
        self.network, self.description = network, description
        linear = Standardized if self._standardize else torch.nn.Linear
        self.projection = linear(config.hidden_size, self._output_dim)
        self.reader = EncoderInputs(
            **{key: value for key, value in description.items() if key != "config"},
            window=window_of(config),
            spelling=self.spelling is not None,
            gloss_labels=self.gloss_labels is not None,
        )
        self.to(self.device).train(self.training)


def _describe(name: str, network: Any) -> dict[str, Any]:
    """All but the weights that it takes to run the encoder."""
    tokenizer = load_pretrained("AutoTokenizer", name)
    if not tokenizer.is_fast or network.config.is_encoder_decoder:
        raise CmtbError(f"{name!r} is no encoder with a fast tokenizer, as XLM-R and BERT are.")
    # A generic fast tokenizer knows its marks only when it is run on a text.
    marked = tokenizer("a", return_special_tokens_mask=True)
    ids, is_mark = marked["input_ids"], marked["special_tokens_mask"]
    return {
        "config": network.config.to_dict() | {"_name_or_path": ""},
        "tokenizer": tokenizer.backend_tokenizer.to_str(),
        "unknown": tokenizer.unk_token_id,
        "marks": [ids[: is_mark.index(0)], ids[len(ids) - is_mark[::-1].index(0) :]],
    }
