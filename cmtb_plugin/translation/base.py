"""What every translator does, and translating a treebank so that an interrupt loses little."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from cmtb_plugin.corpus.parallel import Languages
from cmtb_plugin.progress import progress
from cmtb_plugin.storage.bundle import Bundle
from cmtb_plugin.storage.cache import cached

_CACHE_VERSION = 2


@dataclass(kw_only=True)
class Translator(ABC):
    """A machine translation system. Its fields are its settings."""

    name: ClassVar[str]
    sentences_in_a_part: ClassVar[int] = 256

    @abstractmethod
    def key(self, languages: Languages) -> list[object]:
        """All that the translations depend on, besides the text and the languages."""

    @abstractmethod
    def translate(self, sentences: Sequence[str], languages: Languages) -> list[str]: ...


def translate_sentences(
    translator: Translator, sentences: Sequence[str], languages: Languages
) -> list[str]:
    """One line for each sentence. Every finished part is cached, so a second run resumes."""
    # Sentences of like length waste no padding in a batch.
    distinct = sorted({_one_line(text) for text in sentences} - {""}, key=lambda s: (len(s), s))
    key = [translator.name, translator.key(languages), languages.source, languages.target]
    translations = {"": ""}
    with progress(None, "translating", "sentences", total=len(distinct)) as bar:
        for start in range(0, len(distinct), translator.sentences_in_a_part):
            part = distinct[start : start + translator.sentences_in_a_part]

            def build(part: list[str] = part) -> Bundle:
                return {"lines": list(map(_one_line, translator.translate(part, languages)))}

            lines = cached("translations", _CACHE_VERSION, [*key, part], build)["lines"]
            translations.update(zip(part, lines, strict=True))
            bar.update(len(part))
    return [translations[_one_line(text)] for text in sentences]


def _one_line(text: str) -> str:
    return " ".join(text.split())
