"""Two ways to run a sequence-to-sequence model."""

import logging
import tempfile
from collections.abc import Callable
from typing import Any, Protocol

from cmtb_plugin.compiled import thread_count
from cmtb_plugin.errors import import_optional
from cmtb_plugin.pretrained.devices import chosen_device, gpu_number, on_device
from cmtb_plugin.pretrained.loading import load_pretrained

logger = logging.getLogger(__name__)

Pieces = list[list[int]]

_PIECES_IN_A_BATCH = 1_024


class Engine(Protocol):
    def generate(
        self, tokenizer: Any, inputs: Pieces, first_piece: int | None, beam: int
    ) -> Pieces: ...


class TorchEngine:
    def __init__(self, name: str) -> None:
        self._model = load_pretrained("AutoModelForSeq2SeqLM", name)

    def generate(
        self, tokenizer: Any, inputs: Pieces, first_piece: int | None, beam: int
    ) -> Pieces:
        size = max(_PIECES_IN_A_BATCH // max(map(len, inputs)), 1)
        outputs: Pieces = []
        for start in range(0, len(inputs), size):
            batch = inputs[start : start + size]
            padded = tokenizer.pad({"input_ids": batch}, return_tensors="pt")
            outputs += self._model.generate(
                **padded.to(self._model.device),
                num_beams=beam,
                do_sample=False,
                max_length=_longest_output(batch),
                forced_bos_token_id=first_piece,
            ).tolist()
        return outputs


class CTranslate2Engine:
    """In int8. Converting takes seconds, so the converted model is not kept."""

    def __init__(self, name: str) -> None:
        ctranslate2 = import_optional("ctranslate2", "Install cmtb-plugin[ctranslate2].")

        class Converter(ctranslate2.converters.TransformersConverter):  # type: ignore[name-defined]
            # CTranslate2's own call passes arguments that AllenNLP's transformers does not know.
            def load_model(self, model_class: type, name: str, **options: Any) -> Any:
                with on_device("cpu"):
                    return load_pretrained(model_class.__name__, name)

        with tempfile.TemporaryDirectory() as folder:
            Converter(name).convert(folder, quantization="int8", force=True)
            self._translator = _start_ctranslate2(ctranslate2, folder)

    def generate(
        self, tokenizer: Any, inputs: Pieces, first_piece: int | None, beam: int
    ) -> Pieces:
        prefix = None if first_piece is None else tokenizer.convert_ids_to_tokens([first_piece])
        results = self._translator.translate_batch(
            [tokenizer.convert_ids_to_tokens(ids) for ids in inputs],
            target_prefix=prefix and [prefix] * len(inputs),
            beam_size=beam,
            batch_type="tokens",
            max_batch_size=_PIECES_IN_A_BATCH,
            max_decoding_length=_longest_output(inputs),
        )
        return [tokenizer.convert_tokens_to_ids(result.hypotheses[0]) for result in results]


ENGINES: dict[str, Callable[[str], Engine]] = {
    "ctranslate2": CTranslate2Engine,
    "torch": TorchEngine,
}


def _start_ctranslate2(ctranslate2: Any, folder: str) -> Any:
    """CTranslate2 needs the system's own cuBLAS 12, so a GPU that PyTorch can use may fail it."""
    device = chosen_device()
    if device != "cpu":
        try:
            translator = ctranslate2.Translator(folder, "cuda", device_index=gpu_number(device))
            # cuBLAS is loaded by the first product of matrices, and no earlier.
            translator.translate_batch([["</s>"]], max_decoding_length=1)
            return translator
        except (RuntimeError, ValueError) as error:
            logger.warning(
                "Translating on the CPU, since CTranslate2 cannot use %s: %s\n"
                "To use the GPU, set the translator's engine to torch.",
                device,
                error,
            )
    return ctranslate2.Translator(folder, "cpu", inter_threads=thread_count(), intra_threads=1)


def _longest_output(inputs: Pieces) -> int:
    """Stops a model that repeats itself, within the 512 positions that Marian has."""
    return min(2 * max(map(len, inputs)) + 10, 510)
