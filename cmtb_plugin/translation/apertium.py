"""Apertium's rule-based translation, through its command."""

import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from cmtb_plugin.catalogue.languages import three_letter_code
from cmtb_plugin.corpus.parallel import Languages
from cmtb_plugin.errors import CmtbError, check_choice
from cmtb_plugin.translation.base import Translator

# Apertium takes a blank line for the end of a sentence; it moves words across a single line end.
_BOUNDARY = "\n\n"


@dataclass(kw_only=True)
class Apertium(Translator):
    name: ClassVar[str] = "apertium"
    sentences_in_a_part: ClassVar[int] = 2_000

    modes: Sequence[str] = ()
    """Such as ["eng-spa", "spa-ita"], applied in turn. By default, the mode for the pair."""

    def key(self, languages: Languages) -> list[object]:
        return [self._modes(languages), _run(["-V"])]

    def translate(self, sentences: Sequence[str], languages: Languages) -> list[str]:
        lines = list(sentences)
        for mode in self._modes(languages):
            lines = _apply(mode, lines)
        return lines

    def _modes(self, languages: Languages) -> list[str]:
        installed = _run(["-l"]).split()
        codes = languages.source, languages.target
        modes = list(self.modes)
        if not modes:
            short = "-".join(codes)
            modes = [short if short in installed else "-".join(map(three_letter_code, codes))]
        for mode in modes:
            check_choice("Apertium mode", mode, installed)
        return modes


def _apply(mode: str, sentences: list[str]) -> list[str]:
    text = _BOUNDARY.join(sentences) + _BOUNDARY
    lines = _run(["-u", mode], text).removesuffix(_BOUNDARY).split(_BOUNDARY)
    if len(lines) == len(sentences):
        return lines
    if len(sentences) == 1:
        return [" ".join(lines)]
    # Some sentence has swallowed its boundary; halving finds it.
    middle = len(sentences) // 2
    return _apply(mode, sentences[:middle]) + _apply(mode, sentences[middle:])


def _run(arguments: list[str], text: str = "") -> str:
    if shutil.which("apertium") is None:
        raise CmtbError(
            "Apertium is not installed.\n"
            "Install it with a language pair, such as Debian's apertium-eng-spa."
        )
    finished = subprocess.run(
        ["apertium", *arguments], input=text, capture_output=True, encoding="utf-8"
    )
    if finished.returncode:
        cause = (finished.stderr or finished.stdout).strip()
        raise CmtbError(f"`apertium {' '.join(arguments)}` failed: {cause}")
    return finished.stdout
