"""Plain text to sentences that are ready to be parsed and written as CoNLL-U."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

from cmtb_plugin.corpus.lines import MAX_LINE_LENGTH, Lines, display_name, line_error, split_tokens
from cmtb_plugin.corpus.sentence import BLANK, Place, Sentence
from cmtb_plugin.errors import check_choice
from cmtb_plugin.segmentation.tokenizer import Token, tokenizer_for
from cmtb_plugin.storage.atomic import PathLike

LAYOUTS = {
    "paragraphs": "a line holds one or more sentences",
    "wrapped": "a paragraph runs over several lines, up to a blank one",
    "sentences": "a line is one sentence",
    "tokenized": "a line is one sentence, with spaces between its words",
}


def read_raw_text(lines: Lines, path: PathLike, language: str, layout: str) -> Iterator[Sentence]:
    check_choice("text layout", layout, LAYOUTS)
    numbers = itertools.count(1)
    for line_number, text in _unwrap(lines, path) if layout == "wrapped" else lines:
        if not text.strip():
            continue
        if layout == "tokenized":
            sentences = [[Token(word, (word,), True) for word in split_tokens(text)]]
        else:
            sentences = tokenizer_for(language).sentences(text, split=layout != "sentences")
        for tokens in sentences:
            yield sentence_of(tokens, Place(display_name(path), next(numbers), line_number))


def sentence_of(tokens: Sequence[Token], place: Place | None = None) -> Sentence:
    """A sentence with `# text`, SpaceAfter and a range line for each contraction."""
    text = "".join(token.text + " " * token.space_after for token in tokens).rstrip(" ")
    other_lines = [(0, f"# sent_id = {place.sentence}")] if place else []
    other_lines.append((0, f"# text = {text}"))
    words: list[str] = []
    misc: list[str] = []
    for token in tokens:
        spacing = BLANK if token.space_after or token is tokens[-1] else "SpaceAfter=No"
        if len(token.words) > 1:
            span = f"{len(words) + 1}-{len(words) + len(token.words)}"
            other_lines.append((len(words), "\t".join([span, token.text, *[BLANK] * 7, spacing])))
            spacing = BLANK
        words.extend(token.words)
        misc.extend([spacing] * len(token.words))
    return replace(
        Sentence.from_words(words), misc=tuple(misc), other_lines=tuple(other_lines), place=place
    )


def _unwrap(lines: Lines, path: PathLike) -> Lines:
    for is_text, group in itertools.groupby(lines, key=lambda line: bool(line[1].strip())):
        if is_text:
            first, paragraph = next(group)
            for _, line in group:
                paragraph += " " + line
                if len(paragraph) > MAX_LINE_LENGTH:
                    raise line_error(
                        path, first, f"the paragraph is over {MAX_LINE_LENGTH:,} characters long."
                    )
            yield first, paragraph
