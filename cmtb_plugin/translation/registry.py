"""Translators by name."""

from collections.abc import Mapping
from typing import Any

from cmtb_plugin.errors import check_choice
from cmtb_plugin.settings import configure
from cmtb_plugin.translation.apertium import Apertium
from cmtb_plugin.translation.base import Translator
from cmtb_plugin.translation.hugging_face import HuggingFace

TRANSLATORS: dict[str, type[Translator]] = {kind.name: kind for kind in (HuggingFace, Apertium)}
OPUS_MT = "opus-mt"

TranslatorChoice = str | Mapping[str, Any]
""""opus-mt", "apertium", a model's name or folder, or settings with the kind under "type"."""


def translator_settings(choice: TranslatorChoice) -> dict[str, Any]:
    if isinstance(choice, Mapping):
        return dict(choice)
    if choice in TRANSLATORS:
        return {"type": choice}
    return {} if choice == OPUS_MT else {"model": choice}


def make_translator(choice: TranslatorChoice) -> Translator:
    settings = translator_settings(choice)
    name = settings.pop("type", HuggingFace.name)
    check_choice("translator", name, TRANSLATORS)
    return configure(TRANSLATORS[name], name, settings)
