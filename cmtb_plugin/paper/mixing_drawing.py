"""A self-contained HTML page that shows how trees are code-mixed."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from cmtb_plugin.alignment.base import Alignment
from cmtb_plugin.annotation.arc_layout import Arc, Line, Word, lay_out
from cmtb_plugin.annotation.drawing import render, sentence_name
from cmtb_plugin.corpus.lines import Words
from cmtb_plugin.corpus.sentence import Tree
from cmtb_plugin.mixing.code_mix import Mixing, code_mix
from cmtb_plugin.mixing.operations import MixedWord, words_of

_FAINTEST_LINK = 0.05


def mixing_page(
    trees: Sequence[Tree],
    translations: Sequence[Words],
    alignments: Sequence[Alignment],
    mixing: Mixing,
    title: str,
) -> str:
    sentences = [
        {"name": sentence_name(item[0], number), **_mixing(*item, mixing)}
        for number, item in enumerate(zip(trees, translations, alignments, strict=True), 1)
    ]
    return render("paper/mixing.html.jinja", title=title, sentences=sentences)


def _mixing(tree: Tree, translation: Words, alignment: Alignment, mixing: Mixing) -> dict[str, Any]:
    mixed = code_mix(tree, alignment, mixing) or words_of(tree)
    kept, used = {word.source for word in mixed}, {word.target for word in mixed}
    source = _line(
        [Word(text, "source" if i in kept else "deleted") for i, text in enumerate(tree.words)],
        words_of(tree),
    )
    target = _line(
        [Word(text, "target" if j in used else "unused") for j, text in enumerate(translation)], []
    )
    result = _line(
        [
            Word(tree.words[word.source], "source")
            if word.target is None
            else Word(translation[word.target], "target")
            for word in mixed
        ],
        mixed,
    )
    links = [
        (source.words[i].x, target.words[j].x, float(alignment.mean[i, j]))
        for i, j in np.argwhere(alignment.mean > _FAINTEST_LINK)
    ]
    return {"source": source, "target": target, "mixed": result, "links": links}


def _line(texts: Sequence[Word], words: Sequence[MixedWord]) -> Line:
    """Never wrapped, since links must reach from one line to the other."""
    places = {word: place for place, word in enumerate(words)}
    arcs = [Arc(places[word.head], places[word], word.label) for word in words if word.head]
    return lay_out(texts, arcs)[0]
