"""The spaCy component `cmtb_parser`.

spaCy imports this module whenever it builds any pipeline, so AllenNLP is loaded only later.
"""

from typing import Any

from spacy.language import Language
from spacy.parts_of_speech import IDS as SPACY_TAGS
from spacy.tokens import Doc

from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.segmentation.tokenizer import tokenizer_for
from cmtb_plugin.segmentation.tokens import Pieces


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
        from cmtb_plugin.workflows.loading import load_parser

        self._parser = load_parser(model)
        self._use_tags = use_tags

    def __call__(self, doc: Doc) -> Doc:
        sentences = _sentences(doc)
        trees = self._parser.parse_sentences(
            Sentence.from_words(
                [doc[index].text for index in indices],
                [(self._use_tags and doc[index].pos_) or "_" for index in indices],
            )
            for indices in sentences
        )
        # Setting heads through the array leaves spaCy to find the sentences from them, once.
        parse: Any = doc.to_array(["HEAD", "DEP", "POS"])
        offsets = parse.view("int64")[:, 0]
        for indices, tree in zip(sentences, trees, strict=True):
            for index, head, label, tag in zip(
                indices, tree.heads, tree.labels, tree.tags, strict=True
            ):
                offsets[index] = indices[head - 1] - index if head else 0
                parse[index, 1] = doc.vocab.strings.add(label if head else "ROOT")
                parse[index, 2] = SPACY_TAGS.get(tag, SPACY_TAGS["X"])
        words = [token.i for token in doc if not token.is_space]
        for token in doc:
            if token.is_space:
                offsets[token.i] = max(words[0] - token.i, -1) if words else 0
                parse[token.i, 1:] = doc.vocab.strings.add("dep"), SPACY_TAGS["SPACE"]
        return doc.from_array(["HEAD", "DEP", "POS"], parse) if len(doc) else doc


def _sentences(doc: Doc) -> list[list[int]]:
    """The indices of each sentence's words. Boundaries that the Doc has are kept."""
    if doc.has_annotation("SENT_START"):
        spans = [[token.i for token in span if not token.is_space] for span in doc.sents]
    else:
        words = [token for token in doc if not token.is_space]
        spaced = [bool(t.whitespace_) or t.i + 1 == len(doc) or t.nbor().is_space for t in words]
        pieces = Pieces("", [token.text for token in words], [" " * space for space in spaced])
        starts = tokenizer_for("xx").starts(pieces)
        ends = [*starts[1:], len(words)]
        spans = [[t.i for t in words[start:end]] for start, end in zip(starts, ends, strict=True)]
    return [indices for indices in spans if indices]
