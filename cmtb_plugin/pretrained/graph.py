"""A network in the ONNX format, run by ONNX Runtime on the CPU."""

import os
from collections.abc import Mapping
from types import ModuleType

import numpy as np

from cmtb_plugin.errors import CmtbError, import_optional, is_out_of_memory

_ONLY_FATAL_ERRORS = 4


class Graph:
    def __init__(self, content: bytes, short_steps: bool = False) -> None:
        """Between `short_steps`, threads spin. Beside a busy program that wastes a core."""
        # A weight that is kept in another file names it under this key, which ONNX spells out.
        if b"location" in content:
            raise CmtbError("its network refers to another file")
        runtime = onnx_runtime()
        options = runtime.SessionOptions()
        options.log_severity_level = _ONLY_FATAL_ERRORS
        options.intra_op_num_threads = _threads()
        # Batches come in ever new shapes, for which a plan of memory is made in vain.
        options.enable_mem_pattern = False
        options.add_session_config_entry("session.load_model_format", "ONNX")
        options.add_session_config_entry("session.intra_op.allow_spinning", str(int(short_steps)))
        # Each graph has its own threads, which would spin on the cores that the next one needs.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        try:
            self._session = runtime.InferenceSession(content, options, ["CPUExecutionProvider"])
        except Exception as error:
            if is_out_of_memory(error):
                raise
            raise CmtbError(f"ONNX Runtime cannot load its network: {error}") from error
        # The session would keep this copy of its weights only to try again on another device.
        self._session.disable_fallback()
        self._session._model_bytes = None
        self._inputs = [value.name for value in self._session.get_inputs()]
        self._outputs = [value.name for value in self._session.get_outputs()]

    def __call__(self, arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        """Arrays that the graph has no use for are passed over."""
        try:
            found = self._session.run(self._outputs, {name: arrays[name] for name in self._inputs})
        except Exception as error:
            if "allocate memory" in str(error) or "bad_alloc" in str(error):
                raise MemoryError from error
            raise
        return dict(zip(self._outputs, found, strict=True))


def onnx_runtime() -> ModuleType:
    # Unless told so before it starts, ONNX Runtime reports its use to its makers.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    return import_optional("onnxruntime", "Run `pip install onnxruntime`.")


def _threads() -> int:
    """The variable that PyTorch obeys. With 0, there is a thread for each core."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return int(asked) if asked.isdecimal() else 0
