"""A base without its encoder, in a file of a few megabytes. The shipped base is one.

The encoder is frozen, so it is enough to name it. `python -m cmtb_plugin.parser.packed_base RUN
FILE` packs the base of a run, and writes its licence and credits beside it too.
"""

import importlib
import json
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from allennlp.common import Params
from allennlp.data import Vocabulary
from allennlp.models import Model, load_archive

from cmtb_plugin.data.release import is_shareable
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.parser.model import ENCODER, CrossLingualParser
from cmtb_plugin.parser.runs import CONFIG, archive_path
from cmtb_plugin.parsing.card import Card
from cmtb_plugin.parsing.encoder_inputs import View
from cmtb_plugin.storage.atomic import text_output
from cmtb_plugin.storage.bundle import load_bundle, nest, save_bundle, unnest

_FORMAT_VERSION = 1
_LICENCE = """\
The weights of this base are by the developers of cmtb, under the licence CC BY-SA 4.0
(https://creativecommons.org/licenses/by-sa/4.0/). They were trained on these treebanks of
Universal Dependencies (https://universaldependencies.org), and hold none of their sentences.
"""


def pack_base(run: Path, path: Path) -> str:
    """Returns the licence and credits that the file carries."""
    # An archive's config no longer names its encoder once it is loaded.
    config = json.loads((run / CONFIG).read_bytes())
    model: Any = load_archive(archive_path(run)).model
    embedder = model.text_field_embedder
    has_origin = "pretrained_file" in config["model"]["text_field_embedder"]
    if not has_origin or any(weight.requires_grad for weight in embedder.network.parameters()):
        raise CmtbError("only a model of cmtb.base can do without its encoder.")
    notice = _notice(model.card.report["sources"])
    weights = {
        name: weight.cpu().half().numpy()
        for name, weight in model.state_dict().items()
        if weight.is_floating_point() and not name.startswith(ENCODER)
    }
    spaces = sorted(model.vocab.get_namespaces())
    bundle = {
        "notice": notice,
        "model": {key: value for key, value in config["model"].items() if key != "initializer"},
        "vocabulary": {own: list(model.vocab.get_token_to_index_vocabulary(own)) for own in spaces},
        "view": embedder.reader.view.to_json(),
        "card": vars(model.card),
    }
    save_bundle(path, "base", _FORMAT_VERSION, bundle | nest("weights", weights))
    return notice


def unpack_base(path: Path) -> tuple[CrossLingualParser, dict[str, Any]]:
    """With its config. The encoder is downloaded, unless that was done before."""
    bundle = load_bundle(path, "base", _FORMAT_VERSION)
    config, vocabulary = {"model": bundle["model"]}, Vocabulary(tokens_to_add=bundle["vocabulary"])
    model = Model.from_params(vocab=vocabulary, params=Params(config).duplicate()["model"])
    assert isinstance(model, CrossLingualParser)
    stored = unnest("weights", bundle)
    weights = {name: torch.from_numpy(own.astype(np.float32)) for name, own in stored.items()}
    model.load_state_dict(weights, strict=False)
    model.text_field_embedder.adopt(View(**bundle["view"]))
    model.card = Card(**bundle["card"])
    return model, config


def _notice(sources: Sequence[Mapping[str, Any]]) -> str:
    if bound := [own["name"] for own in sources if not is_shareable(own["licence"])]:
        raise CmtbError(
            f"the licences of {', '.join(bound)} do not allow sharing under CC BY-SA.\n"
            "Train the base with shareable=true."
        )
    lines = (
        f"\n{own['name']}, {own['licence']}: {own['words']:,} words\n"
        f"    {own['contributors'] or 'The contributors of this treebank'}\n"
        for own in sources
    )
    return _LICENCE + "".join(lines)


if __name__ == "__main__":
    importlib.import_module("cmtb_plugin.parser.plugin")
    trained, packed = map(Path, sys.argv[1:])
    with text_output(packed.with_suffix(".txt")) as file:
        file.write(pack_base(trained, packed))
