"""Plain text to sentences that are ready to be parsed and written as CoNLL-U."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

from cmtb_plugin.corpus.lines import MAX_LINE_LENGTH, Lines, display_name, line_error
from cmtb_plugin.corpus.sentence import BLANK, Place, Sentence
from cmtb_plugin.errors import check_choice
from cmtb_plugin.segmentation.segmenter import Segmenter
from cmtb_plugin.segmentation.tokenizer import given_words, tokenizer_for
from cmtb_plugin.segmentation.tokens import Token
from cmtb_plugin.storage.atomic import PathLike

LAYOUTS = {
    "paragraphs": "a line holds one or more sentences",
    "wrapped": "a paragraph runs over several lines, up to a blank one",
    "sentences": "a line is one sentence",
    "tokenized": "a line is one sentence, with spaces between its words",
}
_ESCAPES = {" ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n"}


def read_raw_text(
    lines: Lines, path: PathLike, language: str | Segmenter, layout: str
) -> Iterator[Sentence]:
    check_choice("text layout", layout, LAYOUTS)
    if layout == "tokenized":
        found: Iterator[tuple[int, list[Token]]] = (
            (line_number, [Token(word, (word,)) for word in given_words(text)])
            for line_number, text in lines
            if text.strip()
        )
    else:
        paragraphs = _unwrap(lines, path) if layout == "wrapped" else lines
        found = _segmented(paragraphs, tokenizer_for(language), split=layout != "sentences")
    for number, (line_number, tokens) in enumerate(found, 1):
        yield sentence_of(tokens, Place(display_name(path), number, line_number))


def sentence_of(tokens: Sequence[Token], place: Place | None = None) -> Sentence:
    """A sentence with `# text`, its spacing in MISC, and a range line for each multiword token."""
    text = "".join(token.text + " " * token.space_after for token in tokens).rstrip(" ")
    other_lines = [(0, f"# sent_id = {place.sentence}")] if place else []
    other_lines.append((0, f"# text = {text}"))
    words: list[str] = []
    misc: list[str] = []
    for token in tokens:
        spacing = BLANK if token.after == " " and not token.before else _spacing(token)
        if len(token.words) > 1:
            span = f"{len(words) + 1}-{len(words) + len(token.words)}"
            other_lines.append((len(words), "\t".join([span, token.text, *[BLANK] * 7, spacing])))
            spacing = BLANK
        words.extend(token.words)
        misc.extend([spacing] * len(token.words))
    return replace(
        Sentence.from_words(words), misc=tuple(misc), other_lines=tuple(other_lines), place=place
    )


def _spacing(token: Token) -> str:
    items = [] if token.space_after else ["SpaceAfter=No"]
    if token.after not in ("", " "):
        items.append(f"SpacesAfter={_escaped(token.after)}")
    if token.before:
        items.append(f"SpacesBefore={_escaped(token.before)}")
    return "|".join(items)


def _escaped(gap: str) -> str:
    return "".join(_ESCAPES.get(character) or f"\\u{ord(character):04X}" for character in gap)


def _segmented(
    paragraphs: Lines, segmenter: Segmenter, split: bool
) -> Iterator[tuple[int, list[Token]]]:
    """Each sentence with its line. What stands between two paragraphs goes to the first."""
    # The last sentence of a paragraph waits until the next one shows what comes after it.
    held: tuple[int, list[Token]] | None = None
    between: list[str] = []
    for line_number, text in paragraphs:
        sentences = segmenter.sentences(text, split)
        if not sentences:
            between += [text, "\n"]
            continue
        first = sentences[0][0]
        gap = "".join(between) + first.before
        sentences[0][0] = first._replace(before="" if held else gap)
        if held:
            held[1][-1] = held[1][-1]._replace(after=gap)
            yield held
        yield from ((line_number, tokens) for tokens in sentences[:-1])
        held = line_number, sentences[-1]
        between = [held[1][-1].after, "\n"]
    if held:
        # A text ends with a line end, which goes without saying.
        gap = "".join(between).rstrip("\n")
        held[1][-1] = held[1][-1]._replace(after=f"{gap}\n" if gap else " ")
        yield held


def _unwrap(lines: Lines, path: PathLike) -> Lines:
    for is_text, group in itertools.groupby(lines, key=lambda line: bool(line[1].strip())):
        if is_text:
            first, paragraph = next(group)
            for _, line in group:
                paragraph += "\n" + line
                if len(paragraph) > MAX_LINE_LENGTH:
                    raise line_error(
                        path, first, f"the paragraph is over {MAX_LINE_LENGTH:,} characters long."
                    )
            yield first, paragraph
        else:
            yield from group
