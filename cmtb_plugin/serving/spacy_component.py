"""The spaCy component `cmtb_parser`.

spaCy imports this module whenever it builds any pipeline, so AllenNLP is loaded only later.
"""

import bisect
import itertools
from collections.abc import Callable
from typing import Any

from spacy.language import Language
from spacy.parts_of_speech import IDS as SPACY_TAGS
from spacy.tokens import Doc, Token

from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.segmentation.tokens import Pieces
from cmtb_plugin.serving.spacy_tokenizer import WORDS


@Language.factory(
    "cmtb_parser",
    default_config={"use_tags": False},
    assigns=["token.head", "token.dep", "token.pos", "token.is_sent_start"],
)
def make_component(nlp: Language, name: str, model: str, use_tags: bool) -> "ParserComponent":
    return ParserComponent(model, use_tags)


class ParserComponent:
    """Sets heads, labels and tags. With `use_tags`, the tags that a Doc has are kept and used."""

    def __init__(self, model: str, use_tags: bool = False) -> None:
        from cmtb_plugin.loading import load_parser

        self._parser = load_parser(model)
        self._use_tags = use_tags

    def __call__(self, doc: Doc) -> Doc:
        words = [_words_of(token) for token in doc]
        sentences = self._sentences(doc, [token for token in doc if words[token.i]])
        trees = self._parser.parse_sentences(
            Sentence.from_words(
                [word for token in tokens for word in words[token.i]],
                [
                    (self._use_tags and len(words[token.i]) == 1 and token.pos_) or "_"
                    for token in tokens
                    for _ in words[token.i]
                ],
            )
            for tokens in sentences
        )
        # Setting heads through the array leaves spaCy to find the sentences from them, once.
        parse: Any = doc.to_array(["HEAD", "DEP", "POS"])
        offsets = parse.view("int64")[:, 0]
        for tokens, tree in zip(sentences, trees, strict=True):
            owners = [token.i for token in tokens for _ in words[token.i]]
            # A token of several words stands for the one that is nearest to the root.
            for number in reversed(tree.top_down()):
                index, head = owners[number - 1], tree.heads[number - 1]
                offsets[index] = owners[head - 1] - index if head else 0
                parse[index, 1] = doc.vocab.strings.add(tree.labels[number - 1] if head else "ROOT")
                parse[index, 2] = SPACY_TAGS.get(tree.tags[number - 1], SPACY_TAGS["X"])
        for token in doc:
            if not words[token.i]:
                offsets[token.i] = max(sentences[0][0].i - token.i, -1) if sentences else 0
                parse[token.i, 1:] = doc.vocab.strings.add("dep"), SPACY_TAGS["SPACE"]
        return doc.from_array(["HEAD", "DEP", "POS"], parse) if len(doc) else doc

    def _sentences(self, doc: Doc, tokens: list[Token]) -> list[list[Token]]:
        """The tokens of each sentence, without spaces. Boundaries that the Doc has are kept."""
        if not tokens:
            return []
        if doc.has_annotation("SENT_START"):
            return [list(group) for _, group in itertools.groupby(tokens, _sentence_finder(doc))]
        gaps = [
            " " * (token.idx + len(token) < following.idx)
            for token, following in itertools.pairwise(tokens)
        ]
        pieces = Pieces("", [token.text for token in tokens], [*gaps, ""])
        starts = self._parser.segmenter.starts(pieces)
        return [tokens[start:end] for start, end in itertools.pairwise([*starts, len(tokens)])]


def _sentence_finder(doc: Doc) -> Callable[[Token], int]:
    starts = [span.start for span in doc.sents]
    return lambda token: bisect.bisect(starts, token.i)


def _words_of(token: Token) -> list[str]:
    if Token.has_extension(WORDS) and (words := token._.get(WORDS)) is not None:
        return list(words)
    return [] if token.is_space else [token.text]
