"""Hugging Face sequence-to-sequence models: Marian (OPUS-MT), NLLB, MADLAD-400 and T5."""

import functools
import importlib.util
import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from cmtb_plugin.catalogue.languages import english_name
from cmtb_plugin.catalogue.translators import NLLB, covering_model, default_model, model_codes
from cmtb_plugin.corpus.parallel import Languages
from cmtb_plugin.errors import CmtbError, check_choice, check_range
from cmtb_plugin.pretrained.devices import chosen_device
from cmtb_plugin.pretrained.loading import load_pretrained, model_fingerprint
from cmtb_plugin.translation.base import Translator
from cmtb_plugin.translation.engines import ENGINES, Engine

logger = logging.getLogger(__name__)

_MAX_PIECES = 400
_CODES_SHOWN = 12
_MARIAN_CODE = re.compile(r">>(\w+)<<")
_NLLB_CODE = re.compile(r"([a-z]{3}_[A-Z][a-z]{3})")
_MADLAD_CODE = re.compile(r"<2([a-z]{2,3}(?:_\w+)?)>")
_T5_TASK = re.compile(r"translation_(\w+_to_\w+)")


@dataclass(kw_only=True)
class HuggingFace(Translator):
    name: ClassVar[str] = "hugging-face"

    model: str | None = None
    """A name or a folder; by default OPUS-MT for the pair, or else NLLB."""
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
        if self.model is None and name == NLLB:
            _notify(
                f"OPUS-MT has no model from {languages.source} to {languages.target}, so {NLLB} "
                "translates. Its licence, CC BY-NC 4.0, forbids commercial use."
            )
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
            outputs = _engine(str(self.engine), name, chosen_device()).generate(
                tokenizer, [inputs[index] for index in fitting], first_piece, self.beam
            )
            for index, ids in zip(fitting, outputs, strict=True):
                lines[index] = tokenizer.decode(
                    ids, skip_special_tokens=True, clean_up_tokenization_spaces=False
                )
        return lines

    def _model_name(self, languages: Languages) -> str:
        name = self.model or default_model(languages.source, languages.target)
        if name is None:
            raise CmtbError(
                f"there is no default translator from {languages.source} to {languages.target}.\n"
                + _other_model(languages)
            )
        return name

    def _name_languages(
        self, tokenizer: Any, config: Any, languages: Languages
    ) -> tuple[str, int | None]:
        """What goes before each input, and the piece that each output must start with."""
        source, target = self.source_code or languages.source, self.target_code or languages.target
        name = self._model_name(languages)

        def own_code(language: str, codes: list[str]) -> str:
            return _own_code(language, codes, _other_model(languages, besides=name))

        if config.model_type == "marian":
            # Only a model with several target languages has codes.
            codes = _matches(_MARIAN_CODE, tokenizer.get_vocab())
            return (f">>{own_code(target, codes)}<< " if codes else ""), None
        if config.model_type == "m2m_100" and (
            codes := _matches(_NLLB_CODE, tokenizer.additional_special_tokens)
        ):
            tokenizer.src_lang = own_code(source, codes)
            return "", tokenizer.convert_tokens_to_ids(own_code(target, codes))
        if config.model_type in ("t5", "mt5"):
            if codes := _matches(_MADLAD_CODE, tokenizer.get_vocab()):
                return f"<2{own_code(target, codes)}> ", None
            return self._english_prompt(config, languages), None
        raise CmtbError(
            f"{name} is a {config.model_type} model.\n"
            "The choices for translating are: Marian (OPUS-MT), NLLB, MADLAD-400, T5."
        )

    def _english_prompt(self, config: Any, languages: Languages) -> str:
        tasks = _matches(_T5_TASK, config.task_specific_params or {})
        if tasks and not self.target_code:
            direction = f"{self.source_code or languages.source}_to_{languages.target}"
            check_choice("direction for this model", direction, tasks)
        source = self.source_code or _plain_name(languages.source)
        prompt = f"translate {source} to {self.target_code or _plain_name(languages.target)}: "
        if not tasks:
            _notify(
                f"{self.model} names no language, so it gets T5's prompt, {prompt!r}. "
                "Check that it was trained to follow it."
            )
        return prompt


def _plain_name(language: str) -> str:
    return english_name(language).removeprefix("Modern ")


def _matches(pattern: re.Pattern[str], texts: Any) -> list[str]:
    return sorted(match[1] for match in map(pattern.fullmatch, texts) if match)


def _own_code(language: str, codes: list[str], other_model: str = "") -> str:
    found = model_codes(language, codes)
    if len(found) == 1:
        return found[0]
    lines = [f"the model has {'several codes' if found else 'no code'} for {language!r}."]
    # The codes of a large model are too many to read.
    related = found or model_codes(language.partition("_")[0], codes)
    if shown := related or (codes if len(codes) <= _CODES_SHOWN else []):
        lines.append(f"Give source_code or target_code. The choices are: {', '.join(shown)}.")
    if other_model and not related:
        lines.append(other_model)
    raise CmtbError("\n".join(lines))


def _other_model(languages: Languages, besides: str | None = None) -> str:
    model = covering_model(languages.source, languages.target)
    if model in (None, besides):
        return "Name a model that knows both languages, or use `cmtb.auto`, which needs none."
    return f"{model} knows the language: give that as the model."


@functools.cache
def _notify(message: str) -> None:
    """Once, and not for each part of a treebank."""
    logger.warning(message)


@functools.lru_cache(maxsize=1)
def _tokenizer_and_config(name: str) -> tuple[Any, Any]:
    config = load_pretrained("AutoConfig", name)
    return load_pretrained("AutoTokenizer", name), config


@functools.lru_cache(maxsize=1)
def _engine(engine: str, name: str, device: str) -> Engine:
    """An engine takes the chosen device itself, which is here only to keep engines apart."""
    return ENGINES[engine](name)
