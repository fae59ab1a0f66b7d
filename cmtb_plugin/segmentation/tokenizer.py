"""Raw text to the words of Universal Dependencies, by spaCy's rules. Nothing is downloaded."""

import functools
import logging
import re
import sys
import unicodedata
from collections.abc import Sequence
from importlib.metadata import version
from typing import TYPE_CHECKING, NamedTuple

from cmtb_plugin.catalogue.languages import ANY_LANGUAGE, check_language
from cmtb_plugin.corpus.lines import Words, split_tokens
from cmtb_plugin.progress import progress
from cmtb_plugin.segmentation.contractions import split_contractions
from cmtb_plugin.storage.bundle import Bundle
from cmtb_plugin.storage.cache import cached, fingerprint

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Span

logger = logging.getLogger(__name__)

_CACHE_VERSION = 1
# spaCy remembers every word that it has seen, so a long stream gets a new tokenizer at times.
_MAX_REMEMBERED_WORDS = 100_000
_NO_BREAK_SPACE = "\u00a0"
_SPACE_IN_NUMBER = re.compile(r"(?<=\d)[\u00a0\u202f](?=\d{3}(?!\d))")
# A private-use character stands in for that space while spaCy works.
_GLUE = "\uf8f0"
# Corpora such as Europarl come with "l ' homme" for "l'homme".
_LOOSE_ELISION = re.compile(r"(?<=\w) ' (?=\w)")
_ELIDING_LANGUAGES = ("ca", "fr", "it")


class Token(NamedTuple):
    text: str
    words: Words
    space_after: bool


class Tokenizer:
    def __init__(self, language: str) -> None:
        self.language = check_language(language)
        self._pipeline = _blank_pipeline(language)

    def words(self, text: str) -> Words:
        """The words of one sentence."""
        if self.language in _ELIDING_LANGUAGES:
            text = _LOOSE_ELISION.sub("'", text)
        texts = [token.text.replace(_GLUE, _NO_BREAK_SPACE) for token in self._span(text)]
        return tuple(word for words in split_contractions(texts, self.language) for word in words)

    def sentences(self, text: str, split: bool = True) -> list[list[Token]]:
        """The tokens of each sentence of a paragraph; one sentence at most without `split`."""
        span = self._span(text)
        if not len(span):
            return []
        texts = [token.text.replace(_GLUE, _NO_BREAK_SPACE) for token in span]
        spaces = [bool(token.whitespace_) for token in span[:-1]] + [True]
        starts = sentence_starts(texts, spaces) if split else [0]
        return [
            list(
                map(
                    Token,
                    texts[start:end],
                    split_contractions(texts[start:end], self.language),
                    spaces[start:end],
                )
            )
            for start, end in zip(starts, [*starts[1:], len(texts)], strict=True)
        ]

    def _span(self, text: str) -> "Span":
        if len(self._pipeline.vocab) > _MAX_REMEMBERED_WORDS:
            self._pipeline = _blank_pipeline(self._pipeline.lang or ANY_LANGUAGE)
        text = _SPACE_IN_NUMBER.sub(_GLUE, unicodedata.normalize("NFC", text))
        return self._pipeline.tokenizer(" ".join(text.split()))[:]


@functools.cache
def tokenizer_for(language: str) -> Tokenizer:
    return Tokenizer(language)


def tokenize_lines(lines: Sequence[str], language: str, tokenized: bool = False) -> list[Words]:
    """The words of each line, through the cache. Tokenised lines are only split at spaces."""
    if tokenized:
        return [split_tokens(line) for line in lines]

    def build() -> Bundle:
        tokenizer = tokenizer_for(language)
        bar = progress(lines, f"tokenising {language}", "lines")
        return {"lines": [" ".join(tokenizer.words(line)) for line in bar]}

    key = [check_language(language), version("spacy"), fingerprint(lines)]
    joined = cached("tokens", _CACHE_VERSION, key, build)["lines"]
    return [tuple(map(sys.intern, line.split(" "))) if line else () for line in joined]


def _blank_pipeline(language: str) -> "Language":
    import spacy  # Takes seconds, since it imports torch.

    try:
        return spacy.blank(language)
    except ImportError:
        logger.warning(
            "spaCy has no tokenizer of its own for %r here, so its multilingual one is used.",
            language,
        )
        return spacy.blank(ANY_LANGUAGE)


def sentence_starts(texts: Sequence[str], spaces: Sequence[bool]) -> list[int]:
    """A sentence ends at a full stop or its like, with the marks that cling to it.

    spaCy's own sentencizer gives an opening quotation mark to the sentence before.
    """
    from spacy.pipeline import Sentencizer

    stops = {*Sentencizer.default_punct_chars, "…"}
    starts = [0]
    ended = False
    for index, text in enumerate(texts):
        is_mark = not any(character.isalnum() for character in text)
        if ended and (not is_mark or (spaces[index - 1] and _opens(text, spaces[index]))):
            # Scripts with stops of their own, such as Chinese, put no space after them.
            set_apart = spaces[index - 1] or not texts[index - 1].isascii()
            if set_apart and not text[0].islower():
                starts.append(index)
            ended = False
        if is_mark and text[-1] in stops:
            ended = True
        elif text in (",", ";", ":"):
            ended = False
    return starts


def _opens(mark: str, space_after: bool) -> bool:
    return mark in ("«", "(", "-", "–", "—") or not (space_after or mark in ("»", ")"))
