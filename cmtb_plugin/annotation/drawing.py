"""Self-contained HTML pages of trees, and of how predicted trees differ from gold ones."""

import functools
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

from cmtb_plugin.annotation.arc_layout import Arc, Line, Word, direction_of, lay_out
from cmtb_plugin.annotation.differences import Difference, commonest
from cmtb_plugin.corpus.sentence import BLANK, Sentence
from cmtb_plugin.corpus.surface import surface_tokens
from cmtb_plugin.errors import CmtbError, check_range

_PROBABILITIES = {"head": "ArcProb", "label": "LabelProb"}


@dataclass(frozen=True)
class Style:
    width: int = 1_100
    """In pixels; a longer sentence goes on in the next line."""
    doubt: float = 0.5
    """An arc stands out if its head or its label is less probable than this."""


class Figure(NamedTuple):
    """One sentence as the templates take it: its trees are lists of lines, each with a caption."""

    number: int
    name: str
    text: str
    direction: str
    trees: list[tuple[str, list[Line]]]


def trees_page(sentences: Sequence[Sentence], title: str, style: Style | None = None) -> str:
    figures = tree_figures(sentences, style or Style())
    return render("annotation/trees.html.jinja", title=title, figures=figures)


def tree_figures(sentences: Sequence[Sentence], style: Style) -> list[Figure]:
    """Heads and labels may be unknown."""
    return [
        _figure(number, one, [("", lay_out(_words(one), _arcs(one, style), style.width))])
        for number, one in enumerate(sentences, 1)
    ]


def differences_page(
    found: Sequence[Difference], total: int, title: str, limit: int, style: Style
) -> str:
    """The confusions of all differences, and drawings of the first `limit`."""
    return render(
        "annotation/differences.html.jinja",
        title=title,
        total=total,
        found=found,
        figures={one.number: _difference_figure(one, style) for one in found[:limit]},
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
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent.parent),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )


def _figure(number: int, sentence: Sentence, trees: list[tuple[str, list[Line]]]) -> Figure:
    name = sentence_name(sentence, number)
    return Figure(number, name, sentence.text, direction_of(sentence.words), trees)


def _difference_figure(difference: Difference, style: Style) -> Figure:
    gold = difference.gold
    words = _words(gold)
    for index in difference.unmatched:
        words[index] = words[index]._replace(style="unmatched")
    for index, confusion in difference.tags.items():
        words[index] = words[index]._replace(other_tag=confusion.predicted)
    arcs = [
        arc._replace(style="missed" if arc.word in difference.arcs else "agreed")
        for arc in _arcs(gold, Style(doubt=0))
    ]
    if difference.same_words:
        arcs += [
            arc._replace(style=f"wrong {arc.style}", below=True)
            for arc in _arcs(difference.predicted[0], style, blank=difference.arcs)
            if arc.word in difference.arcs
        ]
        return _figure(difference.number, gold, [("", lay_out(words, arcs, style.width))])
    trees = [("Gold", lay_out(words, arcs, style.width))] + [
        ("Predicted, split otherwise", lay_out(_words(one), _arcs(one, style), style.width))
        for one in difference.predicted
    ]
    return _figure(difference.number, gold, trees)


def _words(sentence: Sentence) -> list[Word]:
    marked = _highlighted(sentence, "tokens")
    words = []
    for token in surface_tokens(sentence):
        whole = f"{token.words.start + 1}-{token.words.stop}"
        for index in token.words:
            columns = {
                "part of": token.form if token.line is not None else BLANK,
                "lemma": sentence.lemmas[index],
                "features": sentence.features[index],
                "MISC": sentence.misc[index],
            }
            hint = "\n".join(f"{key}: {text}" for key, text in columns.items() if text != BLANK)
            style = "marked" if {str(index + 1), whole} & marked else ""
            style = style or ("loose" if sentence.heads[index] is None else "")
            tag = sentence.tags[index]
            words.append(Word(sentence.words[index], style, tag * (tag != BLANK), hint=hint))
    return words


def _arcs(sentence: Sentence, style: Style, blank: Collection[int] = ()) -> list[Arc]:
    """A word with neither head nor label gets no arc, unless it is among `blank`."""
    marked = _highlighted(sentence, "deprels")
    arcs = []
    for index, (head, label) in enumerate(zip(sentence.heads, sentence.labels, strict=True)):
        if head is None and label == BLANK and index not in blank:
            continue
        probabilities = _probabilities(sentence, index)
        least = min(probabilities.values(), default=1)
        doubtful = least < style.doubt or str(index + 1) in marked
        text = "?" if label == BLANK else label
        arcs.append(
            Arc(
                head - 1 if head else None,
                index,
                f"{text} {least:.0%}" if doubtful and probabilities else text,
                "headless" if head is None else "doubtful" if doubtful else "",
                ", ".join(f"{name} {value:.0%}" for name, value in probabilities.items()),
            )
        )
    return arcs


def _highlighted(sentence: Sentence, kind: str) -> set[str]:
    """The IDs in one of ConlluEditor's comments."""
    return set((sentence.comment(f"highlight {kind}") or "").split())


def _probabilities(sentence: Sentence, index: int) -> dict[str, float]:
    found = {}
    for name, key in _PROBABILITIES.items():
        if (text := sentence.misc_value(index, key)) is not None:
            try:
                found[name] = float(text)
                check_range(key, found[name], 0, 1)
            except (ValueError, CmtbError) as error:
                raise CmtbError(
                    f"{sentence.where_is(index)}: {key} is {text!r}, not a number from 0 to 1."
                ) from error
    return found
