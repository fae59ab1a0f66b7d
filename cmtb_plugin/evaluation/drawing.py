"""Self-contained HTML pages of trees and of code mixing."""

import html
import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import numpy as np

from cmtb_plugin.alignment.base import Alignment
from cmtb_plugin.corpus.lines import Words
from cmtb_plugin.corpus.sentence import Tree
from cmtb_plugin.mixing.code_mix import Mixing, code_mix
from cmtb_plugin.mixing.operations import MixedWord, words_of

_LETTER_WIDTH, _WORD_GAP, _LEAST_WIDTH = 9, 16, 58
_LEVEL_HEIGHT = 22
_FAINTEST_LINK = 0.05


class _Word(NamedTuple):
    text: str
    kind: str
    x: float


class _Arc(NamedTuple):
    label: str
    head_x: float
    x: float
    height: int


class _Row(NamedTuple):
    words: list[_Word]
    arcs: list[_Arc]
    width: float
    height: int


def trees_page(trees: Sequence[Tree], title: str) -> str:
    from spacy import displacy

    options = {"compact": True, "distance": 100, "bg": "transparent"}
    drawings = [
        displacy.render(_for_displacy(tree), manual=True, jupyter=False, options=options)
        for tree in trees
    ]
    return _render("trees", title=title, sentences=zip(trees, drawings, strict=True))


def mixing_page(
    trees: Sequence[Tree],
    translations: Sequence[Words],
    alignments: Sequence[Alignment],
    mixing: Mixing,
    title: str,
) -> str:
    sentences = zip(trees, translations, alignments, strict=True)
    return _render("mixing", title=title, sentences=[_mixing(*item, mixing) for item in sentences])


def _for_displacy(tree: Tree) -> dict[str, Any]:
    """displaCy escapes a word's text, but neither its tag nor a label."""
    words = [{"text": w, "tag": html.escape(t)} for w, t in zip(tree.words, tree.tags, strict=True)]
    arcs = [
        {
            "start": min(word, head - 1),
            "end": max(word, head - 1),
            "label": html.escape(label),
            "dir": "left" if word < head else "right",
        }
        for word, (head, label) in enumerate(zip(tree.heads, tree.labels, strict=True))
        if head
    ]
    return {"words": words, "arcs": arcs}


def _mixing(tree: Tree, translation: Words, alignment: Alignment, mixing: Mixing) -> dict[str, Any]:
    mixed = code_mix(tree, alignment, mixing) or words_of(tree)
    kept, used = {word.source for word in mixed}, {word.target for word in mixed}
    source = _row(
        [(text, "source" if i in kept else "deleted") for i, text in enumerate(tree.words)],
        words_of(tree),
    )
    target = _row([(t, "target" if j in used else "unused") for j, t in enumerate(translation)], [])
    result = _row(
        [
            (tree.words[w.source], "source")
            if w.target is None
            else (translation[w.target], "target")
            for w in mixed
        ],
        mixed,
    )
    links = [
        (source.words[i].x, target.words[j].x, float(alignment.mean[i, j]))
        for i, j in np.argwhere(alignment.mean > _FAINTEST_LINK)
    ]
    return {"source": source, "target": target, "mixed": result, "links": links}


def _row(texts: Sequence[tuple[str, str]], words: Sequence[MixedWord]) -> _Row:
    """Lay out words from left to right, with each arc just above those that it spans."""
    widths = [max(_LETTER_WIDTH * len(text) + _WORD_GAP, _LEAST_WIDTH) for text, _ in texts]
    centres = [
        end - width / 2 for end, width in zip(itertools.accumulate(widths), widths, strict=True)
    ]
    places = {word: place for place, word in enumerate(words)}
    ends = [(places[w.head], places[w], w.label) for w in words if w.head]
    levels, arcs = [0] * len(texts), []
    for head, word, label in sorted(ends, key=lambda end: abs(end[0] - end[1])):
        left, right = sorted((head, word))
        level = 1 + max(levels[left:right])
        levels[left:right] = [level] * (right - left)
        arcs.append(
            _Arc(
                label,
                centres[head] + (6 if head < word else -6),
                centres[word],
                level * _LEVEL_HEIGHT,
            )
        )
    placed = [_Word(*text, centre) for text, centre in zip(texts, centres, strict=True)]
    return _Row(placed, arcs, sum(widths), (max(levels, default=0) + 1) * _LEVEL_HEIGHT)


def _render(view: str, **values: Any) -> str:
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
    return environment.get_template("page.html.jinja").render(view=view, **values)
