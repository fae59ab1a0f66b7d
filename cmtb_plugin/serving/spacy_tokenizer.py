"""The spaCy tokenizer `cmtb_tokenizer`, which splits text as `cmtb parse` does."""

import bisect
import itertools
import json
import unicodedata
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Token
from spacy.util import registry
from spacy.vocab import Vocab

from cmtb_plugin.corpus.lines import Words
from cmtb_plugin.segmentation.segmenter import Segmenter, make_segmenter
from cmtb_plugin.storage.atomic import PathLike

WORDS = "cmtb_words"
"""The extension that holds a token's words, where they are not just its text."""


@registry.tokenizers("cmtb_tokenizer")
def make_tokenizer(
    model: str | None = None, language: str | None = None, exceptions: str | None = None
) -> Callable[[Language], "SpacyTokenizer"]:
    def make(nlp: Language) -> SpacyTokenizer:
        start = None
        if model:
            from cmtb_plugin.loading import load_parser

            start = load_parser(model, language, device="cpu").segmenter
        code = start.language if start else language or nlp.lang or "xx"
        return SpacyTokenizer(nlp.vocab, make_segmenter(code, exceptions=exceptions, start=start))

    return make


class SpacyTokenizer:
    """A Doc must spell its text, so "verlo" is two tokens, but "del" is one with two words."""

    def __init__(self, vocab: Vocab, segmenter: Segmenter) -> None:
        self.vocab = vocab
        self.segmenter = segmenter

    def __call__(self, text: str) -> Doc:
        if not Token.has_extension(WORDS):
            Token.set_extension(WORDS, default=None)
        parts = list(self._parts(text))
        spelt = _as_spelt_in(text, [normal for normal, _, _ in parts])
        texts: list[str] = []
        spaces: list[bool] = []
        starts: list[bool | int | None] = []
        own_words: dict[int, Words] = {}
        has_word = False
        for part, (_, words, starts_sentence) in zip(spelt, parts, strict=True):
            if not words and part[:1] == " " and texts and not spaces[-1]:
                spaces[-1], part = True, part[1:]
            if part:
                if words != (part,):
                    own_words[len(texts)] = words
                starts.append(not texts or (starts_sentence and has_word))
                texts.append(part)
                spaces.append(False)
                has_word = has_word or bool(words)
        doc = Doc(self.vocab, words=texts, spaces=spaces, sent_starts=starts)
        for index, words in own_words.items():
            doc[index]._.set(WORDS, list(words))
        return doc

    def _parts(self, text: str) -> Iterator[tuple[str, Words, bool]]:
        """Tokens and gaps in NFC, each with its words and whether it starts a sentence."""
        gap = ""
        for number, line in enumerate(text.split("\n")):
            sentences = self.segmenter.sentences(line)
            gap += "\n" * bool(number) + (sentences[0][0].before if sentences else line)
            for tokens in sentences:
                for token in tokens:
                    yield gap, (), False
                    first = token is tokens[0]
                    if "".join(token.words) == token.text:
                        yield from ((w, (w,), first and not n) for n, w in enumerate(token.words))
                    else:
                        yield token.text, token.words, first
                    gap = token.after
        yield gap, (), False

    def to_bytes(self, **_: Any) -> bytes:
        return json.dumps(self.segmenter.to_json()).encode()

    def from_bytes(self, stored: bytes, **_: Any) -> "SpacyTokenizer":
        self.segmenter = Segmenter.from_json(json.loads(stored))
        return self

    def to_disk(self, path: PathLike, **_: Any) -> None:
        Path(path).write_bytes(self.to_bytes())

    def from_disk(self, path: PathLike, **_: Any) -> "SpacyTokenizer":
        return self.from_bytes(Path(path).read_bytes())


def _as_spelt_in(text: str, parts: list[str]) -> list[str]:
    """The stretches of the text whose NFC forms are the parts."""
    if "".join(parts) == text:
        return parts
    offsets = list(itertools.accumulate(map(_decomposed_length, text), initial=0))
    ends = itertools.accumulate(map(_decomposed_length, parts), initial=0)
    cuts = [bisect.bisect_left(offsets, end) for end in ends]
    return [text[start:end] for start, end in itertools.pairwise(cuts)]


def _decomposed_length(text: str) -> int:
    return len(unicodedata.normalize("NFD", text))
