"""Raw text to the sentences, tokens and words of Universal Dependencies."""

import functools
import itertools
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import icu

from cmtb_plugin.catalogue.languages import check_language, ud_code
from cmtb_plugin.corpus.lines import Words
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.segmentation.conventions import CONVENTIONS, Conventions
from cmtb_plugin.segmentation.default import Default
from cmtb_plugin.segmentation.exceptions import Exceptions, read_exceptions
from cmtb_plugin.segmentation.learning.from_text import TextLessons, learn_from_text
from cmtb_plugin.segmentation.learning.from_trees import TreeLessons
from cmtb_plugin.segmentation.sentence_ends import with_starts_at_spaces
from cmtb_plugin.segmentation.tokens import Pieces, Token, composed
from cmtb_plugin.segmentation.unspaced import needs_word_list
from cmtb_plugin.storage.atomic import PathLike
from cmtb_plugin.storage.cache import fingerprint

FORMAT_VERSION = 1
RULES_VERSION = 6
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
        from_text: TextLessons | None = None,
        from_trees: TreeLessons | None = None,
        exceptions: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        self.language = check_language(language)
        self.from_text = from_text or TextLessons()
        self.from_trees = from_trees
        self.exceptions = Exceptions(exceptions or {})
        self.default = Default(self.language, self.from_text.added_to(_rules_of(self.language)))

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
        starts = self.default.starts(pieces)
        if self.from_trees:
            starts = self.from_trees.ends.starts(pieces, starts, by_word_list)
        return with_starts_at_spaces(pieces, starts) if by_word_list else starts

    def _pieces(self, text: str, by_word_list: bool) -> Pieces:
        pieces = self.default.pieces(text, by_word_list)
        if self.from_trees:
            pieces = self.from_trees.cuts.cut(pieces, by_word_list)
            pieces = self.from_trees.phrases.imposed_on(pieces, text)
        return self.exceptions.imposed_on(pieces, text)

    def _words(self, tokens: list[str]) -> list[Words]:
        words = self.default.words(tokens)
        if self.from_trees:
            words = self.from_trees.words.words(tokens, words)
        if self.exceptions.stored:
            words = [self.exceptions.words(t) or w for t, w in zip(tokens, words, strict=True)]
        return words

    def to_json(self) -> dict[str, Any]:
        return {
            "version": FORMAT_VERSION,
            "language": self.language,
            "text": {name: sorted(words) for name, words in self.from_text._asdict().items()},
            "trees": self.from_trees.to_json() if self.from_trees else None,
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
            trees = TreeLessons.from_json(stored["trees"]) if stored.get("trees") else None
            return cls(stored["language"], TextLessons(**text), trees, stored.get("exceptions"))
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
) -> Segmenter:
    """The language's default, with what the lines of `text` and the `trees` teach.

    `start` hands on its exceptions and what it learned from text. What it learned from trees is
    kept too, unless there are new ones.
    """
    start = start or Segmenter(language)
    listed = start.exceptions.stored | (read_exceptions(exceptions) if exceptions else {})
    lines = text.splitlines() if isinstance(text, str) else text
    from_text = learn_from_text(lines, _rules_of(check_language(language))).merged(start.from_text)
    from_trees = start.from_trees
    if any(map(len, trees)):
        from_trees = TreeLessons.learn(trees, Segmenter(language, from_text).default)
    return Segmenter(language, from_text, from_trees, listed)


def _rules_of(language: str) -> Conventions:
    return CONVENTIONS.get(ud_code(language), Conventions())
