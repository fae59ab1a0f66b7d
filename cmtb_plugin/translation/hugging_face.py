"""Hugging Face sequence-to-sequence models: Marian (OPUS-MT), NLLB and T5."""

import functools
import importlib.util
import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from cmtb_plugin.catalogue.languages import english_name, three_letter_code
from cmtb_plugin.corpus.parallel import Languages
from cmtb_plugin.errors import CmtbError, check_choice, check_range
from cmtb_plugin.pretrained.loading import load_pretrained, model_fingerprint
from cmtb_plugin.translation.base import Translator
from cmtb_plugin.translation.engines import ENGINES, Engine

logger = logging.getLogger(__name__)

_MAX_PIECES = 400
_MARIAN_CODE = re.compile(r">>(\w+)<<")
_NLLB_CODE = re.compile(r"([a-z]{3}_[A-Z][a-z]{3})")
_T5_TASK = re.compile(r"translation_(\w+_to_\w+)")


@dataclass(kw_only=True)
class HuggingFace(Translator):
    name: ClassVar[str] = "hugging-face"

    model: str | None = None
    """A name or a folder; by default OPUS-MT for the pair."""
    source_code: str | None = None
    target_code: str | None = None
    """The model's own names for the languages, where they do not follow from ISO 639."""
    beam: int = 1
    engine: str | None = None
    """By default ctranslate2 if it is installed, and else torch."""

    def __post_init__(self) -> None:
        check_range("beam", self.beam, 1)
        if self.engine is None:
            self.engine = "ctranslate2" if importlib.util.find_spec("ctranslate2") else "torch"
        check_choice("translation engine", self.engine, ENGINES)

    def key(self, languages: Languages) -> list[object]:
        model = model_fingerprint(self._model_name(languages))
        return [model, self.source_code, self.target_code, self.beam, self.engine]

    def translate(self, sentences: Sequence[str], languages: Languages) -> list[str]:
        name = self._model_name(languages)
        tokenizer, config = _tokenizer_and_config(name)
        prompt, first_piece = self._name_languages(tokenizer, config, languages)
        inputs = tokenizer([prompt + sentence for sentence in sentences])["input_ids"]
        fitting = [index for index, ids in enumerate(inputs) if len(ids) <= _MAX_PIECES]
        for index in sorted(set(range(len(inputs))) - set(fitting)):
            logger.warning(
                "Left untranslated, over the limit of %d word pieces: %.60r",
                _MAX_PIECES,
                sentences[index],
            )
        lines = [""] * len(sentences)
        if fitting:
            outputs = _engine(str(self.engine), name).generate(
                tokenizer, [inputs[index] for index in fitting], first_piece, self.beam
            )
            for index, ids in zip(fitting, outputs, strict=True):
                lines[index] = tokenizer.decode(
                    ids, skip_special_tokens=True, clean_up_tokenization_spaces=False
                )
        return lines

    def _model_name(self, languages: Languages) -> str:
        return self.model or f"Helsinki-NLP/opus-mt-{languages.source}-{languages.target}"

    def _name_languages(
        self, tokenizer: Any, config: Any, languages: Languages
    ) -> tuple[str, int | None]:
        """What goes before each input, and the piece that each output must start with."""
        source, target = self.source_code or languages.source, self.target_code or languages.target
        if config.model_type == "marian":
            # Only a model with several target languages has codes.
            codes = _matches(_MARIAN_CODE, tokenizer.get_vocab())
            return (f">>{_own_code(target, codes)}<< " if codes else ""), None
        if config.model_type == "m2m_100" and (
            codes := _matches(_NLLB_CODE, tokenizer.additional_special_tokens)
        ):
            tokenizer.src_lang = _own_code(source, codes)
            return "", tokenizer.convert_tokens_to_ids(_own_code(target, codes))
        if config.model_type in ("t5", "mt5"):
            tasks = _matches(_T5_TASK, config.task_specific_params or {})
            if tasks and not self.target_code:
                check_choice("direction for this model", f"{source}_to_{target}", tasks)
            source = self.source_code or english_name(source)
            return f"translate {source} to {self.target_code or english_name(target)}: ", None
        raise CmtbError(
            f"{self._model_name(languages)} is a {config.model_type} model.\n"
            "The choices for translating are: Marian (OPUS-MT), NLLB, T5."
        )


def _matches(pattern: re.Pattern[str], texts: Any) -> list[str]:
    return sorted(match[1] for match in map(pattern.fullmatch, texts) if match)


def _own_code(language: str, codes: list[str]) -> str:
    if language in codes:
        return language
    start = three_letter_code(language) if len(language) <= 3 else language
    found = [code for code in codes if code.partition("_")[0] == start]
    if len(found) != 1:
        raise CmtbError(
            f"the model has {'several codes' if found else 'no code'} for {language!r}.\n"
            f"Give source_code or target_code. The choices are: {', '.join(found or codes)}."
        )
    return found[0]


@functools.lru_cache(maxsize=1)
def _tokenizer_and_config(name: str) -> tuple[Any, Any]:
    config = load_pretrained("AutoConfig", name)
    return load_pretrained("AutoTokenizer", name), config


@functools.lru_cache(maxsize=1)
def _engine(engine: str, name: str) -> Engine:
    return ENGINES[engine](name)
