"""Hugging Face models, by name or folder."""

from pathlib import Path
from typing import Any

from cmtb_plugin.errors import CmtbError, import_optional
from cmtb_plugin.storage.cache import file_fingerprint

_FIRST_WITH_SAFETENSORS = (4, 23)
_MAX_WINDOW = 512


def load_pretrained(loader: str, name: str, **options: Any) -> Any:
    """`transformers.<loader>.from_pretrained`. A model goes to the GPU if there is one."""
    transformers = import_optional("transformers", "Run `cmtb setup`.")
    torch = import_optional("torch", "Install cmtb again, with its dependencies.")
    # Loading only an encoder's first layers is meant, and no cause for a page of warnings.
    transformers.logging.set_verbosity_error()
    try:
        loaded = getattr(transformers, loader).from_pretrained(name, **options)
    except (OSError, ValueError, KeyError, RuntimeError) as error:
        cure = "Give the name of a Hugging Face model, or a folder that holds one."
        if tuple(map(int, transformers.__version__.split(".")[:2])) < _FIRST_WITH_SAFETENSORS:
            cure += (
                f"\ntransformers {transformers.__version__}, which AllenNLP brings on Python 3.10, "
                "cannot load models that come as safetensors only; use Python 3.11 for those."
            )
        cause = str(error).strip().partition("\n")[0]
        raise CmtbError(f"cannot load the model {name!r}: {cause}\n{cure}") from error
    if isinstance(loaded, torch.nn.Module):
        loaded.eval().to("cuda" if torch.cuda.is_available() else "cpu")
    return loaded


def window_of(config: Any) -> int:
    """The pieces of text that an encoder takes at once."""
    positions = getattr(config, "max_position_embeddings", _MAX_WINDOW)
    # RoBERTa reserves two positions, and two more pieces mark the window's ends.
    return min(positions, _MAX_WINDOW) - 4


def model_fingerprint(name: str) -> str:
    """What a cache key holds of a model: a folder's content, or else the name."""
    return file_fingerprint(name) if Path(name).is_dir() else name
