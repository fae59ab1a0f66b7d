"""Raw text to the sentences, tokens and words of Universal Dependencies."""

import functools
import itertools
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import icu

from cmtb_plugin.catalogue.languages import check_language, ud_code
from cmtb_plugin.corpus.lines import Words
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.segmentation.conventions import CONVENTIONS, Conventions
from cmtb_plugin.segmentation.default import Default
from cmtb_plugin.segmentation.exceptions import Exceptions, read_exceptions
from cmtb_plugin.segmentation.learning.from_model import sound_splits
from cmtb_plugin.segmentation.learning.from_text import TextRules, learn_from_text
from cmtb_plugin.segmentation.learning.from_trees import Layer, Stack
from cmtb_plugin.segmentation.letters import Marks, learn_letters
from cmtb_plugin.segmentation.sentence_ends import with_long_runs_cut, with_starts_at_spaces
from cmtb_plugin.segmentation.tokens import Pieces, Token, composed
from cmtb_plugin.segmentation.unspaced import needs_word_list
from cmtb_plugin.storage.atomic import PathLike
from cmtb_plugin.storage.cache import fingerprint

FORMAT_VERSION = 2
RULES_VERSION = 7
"""Raise this whenever the same segmenter comes to split a text in another way."""

# Corpora such as Europarl come with "l ' homme" for "l'homme".
_LOOSE_ELISION = re.compile(r"(?<=\w) ' (?=\w)")
_ELIDING_LANGUAGES = ("ca", "fr", "it")
# Calling `Token` would run Python code for every token.
_token_of = functools.partial(tuple.__new__, Token)


class Segmenter:
    """The default, as plain text and then trees correct it. Exceptions have the last word."""

    def __init__(
        self,
        language: str,
        from_text: TextRules | None = None,
        layers: Sequence[Layer] = (),
        exceptions: Mapping[str, Sequence[str]] | None = None,
        marks: Marks | None = None,
    ) -> None:
        self.language = check_language(language)
        self.from_text = from_text or TextRules()
        self.layers = tuple(layers)
        self.exceptions = Exceptions(exceptions or {})
        self.marks = dict(marks or {})
        rules = self.from_text.added_to(_rules_of(self.language, self.marks))
        self.stack = Stack(Default(self.language, rules), self.layers)

    def with_letters_of(self, lines: Iterable[str]) -> "Segmenter":
        """A segmenter that knows nothing of its language learns letters from the text at hand."""
        if self.layers or any(self.from_text) or ud_code(self.language) in CONVENTIONS:
            return self
        marks = learn_letters(lines) | self.marks
        if marks == self.marks:
            return self
        return Segmenter(self.language, exceptions=self.exceptions.stored, marks=marks)

    def words(self, text: str) -> Words:
        """The words of one sentence."""
        if self.language in _ELIDING_LANGUAGES:
            text = _LOOSE_ELISION.sub("'", text)
        text = composed(text)
        tokens = self._pieces(text, needs_word_list(text)).texts
        return tuple(itertools.chain.from_iterable(self._words(tokens)))

    def sentences(self, text: str, split: bool = True) -> list[list[Token]]:
        """The tokens of each sentence of a paragraph; one sentence at most without `split`."""
        text = composed(text)
        by_word_list = needs_word_list(text)
        before, texts, gaps = pieces = self._pieces(text, by_word_list)
        if not texts:
            return []
        starts = self.starts(pieces, by_word_list) if split else [0]
        sentences = []
        for start, end in itertools.pairwise([*starts, len(texts)]):
            own = texts[start:end]
            fields = zip(own, self._words(own), gaps[start:end], itertools.repeat(""))
            sentences.append(list(map(_token_of, fields)))
        if before:
            sentences[0][0] = sentences[0][0]._replace(before=before)
        return sentences

    def starts(self, pieces: Pieces, by_word_list: bool = False) -> list[int]:
        """The tokens that start a sentence, whatever has cut the text into them."""
        starts = self.stack.starts(pieces, by_word_list)
        if by_word_list:
            starts = with_starts_at_spaces(pieces, starts)
        return with_long_runs_cut(pieces, starts)

    def _pieces(self, text: str, by_word_list: bool) -> Pieces:
        return self.exceptions.imposed_on(self.stack.pieces(text, by_word_list), text)

    def _words(self, tokens: list[str]) -> list[Words]:
        words = self.stack.words(tokens)
        if self.exceptions.stored:
            words = [self.exceptions.words(t) or w for t, w in zip(tokens, words, strict=True)]
        return words

    def to_json(self) -> dict[str, Any]:
        return {
            "version": FORMAT_VERSION,
            "language": self.language,
            "text": {name: sorted(words) for name, words in self.from_text._asdict().items()},
            "marks": self.marks,
            "layers": [layer.to_json() for layer in self.layers],
            "exceptions": self.exceptions.stored,
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Segmenter":
        try:
            if stored["version"] > FORMAT_VERSION:
                raise CmtbError(
                    f"the segmenter has format {stored['version']}, and this cmtb reads up to "
                    f"{FORMAT_VERSION}.\nUpgrade cmtb."
                )
            text = {name: frozenset(words) for name, words in stored.get("text", {}).items()}
            layers = stored["layers"] if stored["version"] > 1 else [stored.get("trees")]
            return cls(
                stored["language"],
                TextRules(**text),
                [Layer.from_json(layer) for layer in layers if layer],
                stored.get("exceptions"),
                stored.get("marks"),
            )
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise CmtbError(f"the stored segmenter is damaged ({error!r}).") from error

    def __reduce__(self) -> tuple[Any, ...]:
        # Worker processes get a copy, and the caches within cannot be pickled.
        return Segmenter.from_json, (self.to_json(),)

    @functools.cached_property
    def fingerprint(self) -> str:
        """The same for two segmenters only if they split every text alike."""
        return fingerprint([RULES_VERSION, icu.ICU_VERSION, self.to_json()])


def make_segmenter(
    language: str,
    text: Iterable[str] = (),
    trees: Sequence[Sentence] = (),
    exceptions: PathLike | None = None,
    start: Segmenter | None = None,
    *,
    glossed: Sequence[Sentence] = (),
    model_labelled: Sequence[Sentence] = (),
) -> Segmenter:
    """`start`, or else the language's default, corrected by what it is given.

    The lines of `text` teach first, then model-labelled trees, glossed text and the user's `trees`.
    """
    start = start or Segmenter(language)
    tokens, stated = read_exceptions(exceptions) if exceptions else ({}, {})
    lines = text.splitlines() if isinstance(text, str) else list(text)
    own = [*glossed, *trees]
    forms = (" ".join(sentence.words) for sentence in own)
    marks = learn_letters(lines) | learn_letters(forms) | start.marks | stated
    rules = _rules_of(check_language(language), marks)
    from_text = learn_from_text(lines, rules).merged(start.from_text)
    stack = Segmenter(language, from_text, start.layers, marks=marks).stack
    # A model that was given a sentence's words has not split them, and it never chose its ends.
    given = {sentence.words for sentence in own}
    if split := [sentence for sentence in model_labelled if sentence.words not in given]:
        taught = stack.taught(sound_splits(split, stack), with_ends=False)
        stack = min(taught, stack, key=lambda candidate: candidate.errors(own))
    layers = stack.taught(glossed).taught(trees).layers
    return Segmenter(language, from_text, layers, start.exceptions.stored | tokens, marks)


def _rules_of(language: str, marks: Marks) -> Conventions:
    return replace(CONVENTIONS.get(ud_code(language), Conventions()), marks=marks)
