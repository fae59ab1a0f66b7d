"""Self-contained HTML pages of trees and of their differences, and one tree as SVG or LaTeX."""

import base64
import functools
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

from cmtb_plugin.annotation.arc_layout import (
    Diagram,
    Line,
    direction_of,
    lines_of,
    text_width,
    wrapped_text,
)
from cmtb_plugin.annotation.diagrams import arcs_of, diagram_of, translations_of
from cmtb_plugin.annotation.differences import Difference, commonest
from cmtb_plugin.annotation.latex import latex_of
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.parsing.doubt import DOUBTFUL_BELOW

_WIDTHS = (340, 480, 660, 900, 1_240, 1_840)
"""A page holds a tree as it is wrapped at each of these, and its style sheet shows one."""
_STEP = 40
_MOST_SHRINKING = 0.9
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass(frozen=True)
class Style:
    width: int | None = None
    """In pixels, at which a sentence goes on in the next line. By default, that of the window."""
    doubt: float = DOUBTFUL_BELOW
    """An arc stands out if its head or its label is less probable than this."""


class Layout(NamedTuple):
    """One way of wrapping a tree, for windows of `least` pixels or more."""

    lines: list[Line]
    width: float
    least: int


class Figure(NamedTuple):
    """One sentence as the templates take it. Each of its trees has a caption and its layouts."""

    number: int
    name: str
    text: str
    direction: str
    translations: list[str]
    trees: list[tuple[str, list[Layout]]]
    downloads: dict[str, str]
    """By suffix, the tree as the address of a file."""


def trees_page(sentences: Sequence[Sentence], title: str, limit: int, style: Style) -> str:
    figures = tree_figures(sentences[:limit], style)
    template = "annotation/trees.html.jinja"
    return render(template, title=title, figures=figures, total=len(sentences), doubt=style.doubt)


def tree_figures(sentences: Sequence[Sentence], style: Style) -> list[Figure]:
    figures, usual = [], _direction(sentences)
    for number, sentence in enumerate(sentences, 1):
        diagram, translations = diagram_of(sentence, style.doubt, usual), translations_of(sentence)
        downloads = {
            "svg": _address("image/svg+xml", svg_of(diagram, translations, style.width)),
            "tex": _address("application/x-tex", latex_of(diagram, translations)),
        }
        figures.append(_figure(number, sentence, [("", diagram)], style, downloads))
    return figures


def one_tree(sentences: Sequence[Sentence], index: int, kind: str, style: Style) -> str:
    """`kind` is "svg" or "latex"."""
    diagram = diagram_of(sentences[index], style.doubt, _direction(sentences))
    translations = translations_of(sentences[index])
    if kind == "latex":
        return latex_of(diagram, translations)
    return svg_of(diagram, translations, style.width)


def svg_of(diagram: Diagram, translations: Sequence[str], width: int | None = None) -> str:
    lines = lines_of(diagram, width or math.inf)
    widest = max(line.width for line in lines)
    room = max(widest, min(width or math.inf, _WIDTHS[1]))
    texts = [
        (text, direction_of(translation.split()))
        for translation in translations
        for text in wrapped_text(translation, room)
    ]
    widest = max([widest, *(text_width(text) for text, _ in texts)])
    drawn = render("annotation/tree.svg.jinja", lines=lines, texts=texts, width=widest)
    return _NOT_XML.sub("\ufffd", drawn) + "\n"


def differences_page(
    found: Sequence[Difference], total: int, title: str, limit: int, style: Style
) -> str:
    """The confusions of all differences, and drawings of the first `limit`."""
    usual = _direction(one.gold for one in found)
    return render(
        "annotation/differences.html.jinja",
        title=title,
        total=total,
        doubt=style.doubt,
        found=found,
        figures={
            one.number: _figure(one.number, one.gold, _compared(one, style.doubt, usual), style, {})
            for one in found[:limit]
        },
        arcs=commonest((one, wrong) for one in found for wrong in one.arcs.values()),
        tags=commonest((one, wrong) for one in found for wrong in one.tags.values()),
        unmatched=sum(len(one.unmatched) for one in found),
        name=lambda one: sentence_name(one.gold, one.number),
    )


def sentence_name(sentence: Sentence, number: int) -> str:
    return sentence.comment("sent_id") or str(number)


def render(template: str, **values: Any) -> str:
    """`template` is a path within the package. All values are escaped."""
    return _templates().get_template(template).render(**values)


@functools.cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent.parent),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    templates.globals |= {"window_widths": range(_STEP, _WIDTHS[-1] + 1, _STEP)}
    templates.filters |= {"marks": _marks, "unwrapped_from": _unwrapped_from}
    return templates


def _direction(sentences: Iterable[Sentence]) -> str:
    return direction_of(word for sentence in sentences for word in sentence.words)


def _address(kind: str, content: str) -> str:
    return f"data:{kind};base64,{base64.b64encode(content.encode()).decode()}"


def _figure(
    number: int,
    sentence: Sentence,
    diagrams: list[tuple[str, Diagram]],
    style: Style,
    downloads: dict[str, str],
) -> Figure:
    name, direction = sentence_name(sentence, number), diagrams[0][1].direction
    trees = [(caption, list(_layouts(diagram, style.width))) for caption, diagram in diagrams]
    translations = translations_of(sentence)
    return Figure(number, name, sentence.text, direction, translations, trees, downloads)


def _layouts(diagram: Diagram, width: int | None) -> Iterator[Layout]:
    """From the narrowest on."""
    count = 0
    for room in [width] if width else _WIDTHS:
        lines = lines_of(diagram, room)
        widest = max(line.width for line in lines)
        if not count or (len(lines) < count and widest <= room):
            least = math.ceil(_MOST_SHRINKING * widest / _STEP) * _STEP
            yield Layout(lines, widest, least if count else 0)
            count = len(lines)
        if count == 1:
            return


def _marks(figures: Iterable[Figure]) -> set[str]:
    """What the legend has to explain."""
    marks: set[str] = set()
    for line in (x for figure in figures for _, tree in figure.trees for x in tree[0].lines):
        marks.update(placed.word.style for placed in line.words)
        marks.update(style for placed in line.arcs for style in placed.arc.style.split())
        marks.update(line.rows, ("probabilities" for placed in line.arcs if placed.arc.hint))
    return marks


def _unwrapped_from(figures: Iterable[Figure]) -> int | None:
    """The width of the narrowest window in which no tree is wrapped, if there is one."""
    widest = [tree[-1] for figure in figures for _, tree in figure.trees]
    return max(x.least for x in widest) if all(len(x.lines) == 1 for x in widest) else None


def _compared(difference: Difference, doubt: float, direction: str) -> list[tuple[str, Diagram]]:
    gold = diagram_of(difference.gold, 0, direction)
    words = list(gold.words)
    for index in difference.unmatched:
        words[index] = words[index]._replace(style="unmatched")
    for index, confusion in difference.tags.items():
        words[index] = words[index]._replace(other_tag=confusion.predicted)
    arcs = [
        arc._replace(style="missed" if arc.word in difference.arcs else "agreed")
        for arc in gold.arcs
    ]
    if not difference.same_words:
        others = [diagram_of(one, doubt, direction) for one in difference.predicted]
        captions = ["Gold", *["Predicted, split otherwise"] * len(others)]
        return list(zip(captions, [gold._replace(words=words, arcs=arcs), *others], strict=True))
    arcs += [
        arc._replace(style=f"wrong {arc.style}", below=True)
        for arc in arcs_of(difference.predicted[0], doubt, blank=difference.arcs)
        if arc.word in difference.arcs
    ]
    return [("", gold._replace(words=words, arcs=arcs))]
