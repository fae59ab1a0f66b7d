"""Plain text to sentences that are ready to be parsed and written as CoNLL-U."""

import functools
import itertools
import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace

from cmtb_plugin.corpus.lines import Lines, display_name
from cmtb_plugin.corpus.sentence import BLANK, Place, Sentence
from cmtb_plugin.errors import check_choice
from cmtb_plugin.segmentation.segmenter import Segmenter
from cmtb_plugin.segmentation.sentence_ends import LONGEST_SENTENCE
from cmtb_plugin.segmentation.tokenizer import given_words, tokenizer_for
from cmtb_plugin.segmentation.tokens import Token, is_word
from cmtb_plugin.segmentation.wrapping import page_width, runs_on, unwrap
from cmtb_plugin.storage.atomic import PathLike

logger = logging.getLogger(__name__)

LAYOUTS = {
    "paragraphs": "a line holds one or more sentences",
    "wrapped": "a paragraph runs over several lines, up to a blank one",
    "sentences": "a line is one sentence",
    "tokenized": "a line is one sentence, with spaces between its words",
}
_LINES_TO_LOOK_AT = 200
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
        start = list(itertools.islice(lines, _LINES_TO_LOOK_AT))
        texts = [text for _, text in start]
        lines = itertools.chain(start, lines)
        if layout == "wrapped":
            lines = unwrap(lines, path)
        elif layout == "paragraphs" and (width := page_width(texts)):
            logger.warning(
                "%s is wrapped, so its full lines are joined. To keep each line as a sentence, "
                "choose the layout 'sentences'.",
                display_name(path),
            )
            lines = unwrap(lines, path, functools.partial(runs_on, width=width))
        segmenter = tokenizer_for(language).with_letters_of(texts)
        found = _segmented(lines, path, segmenter, split=layout != "sentences")
    for number, (line_number, tokens) in enumerate(found, 1):
        yield sentence_of(tokens, Place(display_name(path), number, line_number))


def sentence_of(tokens: Sequence[Token], place: Place | None = None) -> Sentence:
    """A sentence with `# text`, its spacing in MISC, and a range line for each multiword token."""
    # UD has no way to note a gap that is no space, so even a direction mark counts as one.
    text = "".join(token.text + " " * bool(token.after) for token in tokens).rstrip(" ")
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
    items = [] if token.after else ["SpaceAfter=No"]
    if token.after not in ("", " "):
        items.append(f"SpacesAfter={_escaped(token.after)}")
    if token.before:
        items.append(f"SpacesBefore={_escaped(token.before)}")
    return "|".join(items)


def _escaped(gap: str) -> str:
    return "".join(_ESCAPES.get(character) or f"\\u{ord(character):04X}" for character in gap)


def _segmented(
    paragraphs: Lines, path: PathLike, segmenter: Segmenter, split: bool
) -> Iterator[tuple[int, list[Token]]]:
    """Each sentence with its line. What stands between two paragraphs goes to the first."""
    # The last sentence of a paragraph waits until the next one shows what comes after it.
    held: tuple[int, list[Token]] | None = None
    between: list[str] = []
    warned = False
    for line_number, text in paragraphs:
        sentences = segmenter.sentences(text, split)
        if not sentences:
            between += [text, "\n"]
            continue
        if not warned and (warned := _lacks_stops(sentences)):
            logger.warning(
                "%s, line %d: over %d words without punctuation are cut into stretches. For "
                "better trees, give each sentence a stop or a line of its own.",
                display_name(path),
                line_number,
                LONGEST_SENTENCE,
            )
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


def _lacks_stops(sentences: list[list[Token]]) -> bool:
    runs = itertools.groupby(sentences[:-1], key=lambda tokens: is_word(tokens[-1].text))
    return any(bare and sum(map(len, run)) >= LONGEST_SENTENCE for bare, run in runs)
