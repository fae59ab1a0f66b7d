"""Hugging Face models, by name or folder."""

from pathlib import Path
from types import ModuleType
from typing import Any

from cmtb_plugin.errors import CmtbError, import_optional
from cmtb_plugin.pretrained.devices import chosen_device
from cmtb_plugin.storage.cache import file_fingerprint

_MAX_WINDOW = 512


def load_pretrained(loader: str, name: str, **options: Any) -> Any:
    """`transformers.<loader>.from_pretrained`. A model goes to the `chosen_device`.

    A name on the Hub may end in "@" and a revision: a commit, a tag or a branch.
    """
    transformers = import_optional("transformers", "Run `cmtb setup`.")
    # Loading only an encoder's first layers is meant, and no cause for a page of warnings.
    transformers.logging.set_verbosity_error()
    has_weights = not loader.endswith(("Config", "Tokenizer"))
    place, revision = _place_and_revision(name)
    try:
        loaded = getattr(transformers, loader).from_pretrained(place, revision=revision, **options)
    except MemoryError:
        raise
    except Exception as error:  # The readers of tokenizers and safetensors raise nothing narrower.
        explanation = _too_new(transformers, place, revision) or (
            f"{_first_line(error)}\n"
            "Give the name of a Hugging Face model, or a folder that holds one."
        )
        raise CmtbError(f"cannot load the model {name!r}: {explanation}") from error
    if has_weights:
        device = chosen_device()
        try:
            loaded.eval().to(device)
        except RuntimeError as error:
            raise CmtbError(
                f"cannot put the model {name!r} on {device}: {_first_line(error)}\n"
                "Choose another device, such as cpu."
            ) from error
    return loaded


def window_of(config: Any) -> int:
    """The pieces of text that an encoder takes at once."""
    positions = getattr(config, "max_position_embeddings", _MAX_WINDOW)
    # RoBERTa reserves two positions, and two more pieces mark the window's ends.
    return min(positions, _MAX_WINDOW) - 4


def model_fingerprint(name: str) -> str:
    """What a cache key holds of a model: a folder's content, or else the name."""
    return file_fingerprint(name) if Path(name).is_dir() else name


def _place_and_revision(name: str) -> tuple[str, str]:
    place, _, revision = name.partition("@")
    return (name, "main") if Path(name).is_dir() else (place, revision or "main")


def _too_new(transformers: ModuleType, place: str, revision: str) -> str | None:
    try:
        config, _ = transformers.PretrainedConfig.get_config_dict(
            place, revision=revision, local_files_only=True
        )
    except (OSError, ValueError):
        return None
    kind = config.get("model_type")
    if kind is None or kind in transformers.CONFIG_MAPPING:
        return None
    return (
        f"its type, {kind}, is unknown to transformers {transformers.__version__}.\n"
        "AllenNLP needs that release, so do not upgrade it. Choose a model of an older type, "
        "such as XLM-R or mBERT."
    )


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]
