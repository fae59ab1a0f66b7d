"""The file of `cmtb export`: a bundle of JSON values, arrays and ONNX graphs, and no code."""

import io
import json
import sys
from dataclasses import dataclass
from typing import Any

import numpy as np

from cmtb_plugin.errors import CmtbError
from cmtb_plugin.export.piece_table import PieceTable
from cmtb_plugin.lexicon.tables import FORMAT_VERSION as LEXICON_VERSION
from cmtb_plugin.lexicon.tables import Lexicon
from cmtb_plugin.parsing.card import Card
from cmtb_plugin.parsing.engine import Inventory
from cmtb_plugin.storage.atomic import PathLike
from cmtb_plugin.storage.bundle import (
    Bundle,
    load_bundle,
    nest,
    read_bundle,
    save_bundle,
    unnest,
    write_bundle,
)

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

FORMAT_VERSION = 2
KIND = "parser"

_STEPS = "steps of "


@dataclass(kw_only=True)
class ModelFile:
    language: str
    inventory: Inventory
    card: Card
    graphs: dict[str, bytes]
    """By the step that each takes. export/tracing.py lists them."""
    lexicon: Lexicon | None = None
    """Of the small network. The other fields are of the large one."""
    reader: dict[str, Any] | None = None
    pieces: PieceTable | None = None
    scripts: list[str] | None = None
    """Those that the table of pieces is cut to, if it is cut."""

    def _check_whole(self) -> None:
        is_large = self.reader is not None or self.pieces is not None
        steps = {"embed", "read", "label", *["encode"] * is_large}
        if missing := sorted(steps - self.graphs.keys()):
            raise ValueError(f"it has no graph {missing[0]!r}")
        if is_large and (self.reader is None or self.pieces is None):
            raise ValueError("it has only one of a tokenizer and a table of pieces")

    def save(self, path: PathLike) -> None:
        bundle = {
            "language": self.language,
            "inventory": vars(self.inventory),
            "card": vars(self.card),
            "scripts": self.scripts,
            "reader": _packed(json.dumps(self.reader, ensure_ascii=False).encode()),
            **nest("graph", {name: _packed(graph) for name, graph in self.graphs.items()}),
            **nest("pieces", vars(self.pieces) if self.pieces else {}),
        }
        if self.lexicon:
            file = io.BytesIO()
            write_bundle(file, "lexicon", LEXICON_VERSION, _in_8_bits(self.lexicon.to_bundle()))
            bundle["lexicon"] = _packed(file.getvalue())
        save_bundle(path, KIND, FORMAT_VERSION, bundle)

    @classmethod
    def load(cls, path: PathLike) -> "ModelFile":
        bundle = load_bundle(path, KIND, FORMAT_VERSION)
        pieces = unnest("pieces", bundle)
        try:
            stored = cls(
                language=bundle["language"],
                inventory=Inventory(**bundle["inventory"]),
                card=Card(**bundle["card"]),
                graphs={name: zstd.decompress(x) for name, x in unnest("graph", bundle).items()},
                lexicon=_lexicon(bundle["lexicon"], path) if "lexicon" in bundle else None,
                reader=json.loads(zstd.decompress(bundle["reader"])),
                pieces=PieceTable(**pieces) if pieces else None,
                scripts=bundle["scripts"],
            )
            stored._check_whole()
        except KeyError as error:
            raise unusable(path, f"it has no {error}") from error
        except (TypeError, ValueError, zstd.ZstdError) as error:
            raise unusable(path, error) from error
        return stored


def unusable(path: PathLike, cause: object) -> CmtbError:
    return CmtbError(f"{path} is no usable cmtb parser ({cause}).\nExport it again.")


def _lexicon(packed: Any, path: PathLike) -> Lexicon:
    file = io.BytesIO(zstd.decompress(packed))
    bundle = read_bundle(file, path, "lexicon", LEXICON_VERSION)
    # Format 1 has no steps.
    for name in [name for name in bundle if name.startswith(_STEPS)]:
        bundle[name.removeprefix(_STEPS)] = bundle[name.removeprefix(_STEPS)] * bundle.pop(name)
    return Lexicon.from_bundle(bundle)


def _in_8_bits(lexicon: Bundle) -> Bundle:
    """Its tables of vectors, with what 1 stands for in each row."""
    rounded: Bundle = {}
    for name, table in lexicon.items():
        if name.endswith((".vectors", ".spelling")):
            steps = np.abs(table).max(axis=1, keepdims=True).astype(np.float32) / 127 + 1e-12
            rounded |= {name: np.rint(table / steps).astype(np.int8), _STEPS + name: steps}
    return lexicon | rounded


def _packed(content: bytes) -> np.ndarray:
    """Rounded weights shrink by a quarter, and Zstandard unpacks them five times as fast as zip."""
    return np.frombuffer(zstd.compress(content, 1), np.uint8)
