"""A tree for the LaTeX package tikz-dependency."""

import re
from collections.abc import Sequence

from cmtb_plugin.annotation.arc_layout import LEVEL_HEIGHT, Diagram, lines_of

_ESCAPES = str.maketrans({
    **{mark: f"\\{mark}" for mark in "#$%_{}"},
    # In deptext, \& parts the columns.
    "&": r"\symbol{38}", "\\": r"\textbackslash{}", "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}", "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}",
    '"': r"\texttt{\symbol{34}}", "`": r"\textasciigrave{}",
})  # fmt: skip
_LIGATURE = re.compile(r"([-',])(?=\1)")
_ROWS = {"text": "", "morphemes": r"\small\itshape ", "gloss": r"\small ", "tag": r"\scriptsize "}
_EX_A_LEVEL = 3


def latex_of(diagram: Diagram, translations: Sequence[str] = ()) -> str:
    """A piece of a document, for \\input."""
    (line,) = lines_of(diagram)
    order = sorted(line.words, key=lambda placed: placed.x)
    columns = {placed.number - 1: column for column, placed in enumerate(order, 1)}
    rows = [
        r" \& ".join(f"{{{font}{escaped(getattr(placed.word, name))}}}" for placed in order)
        for name, font in _ROWS.items()
        if any(getattr(word, name) for word in diagram.words)
    ]
    lines = [rf"\begin{{deptext}}[column sep={_column_gap(diagram):.1f}em]"]
    lines += [*(rf"  {row} \\" for row in rows), r"\end{deptext}"]
    for placed in sorted(line.arcs, key=lambda placed: placed.arc.word):
        arc, height = placed.arc, placed.height // LEVEL_HEIGHT * _EX_A_LEVEL
        options = f"edge height={height + 2 * (arc.head is None)}ex" + ", edge style=dashed" * bool(
            arc.style
        )
        command = "deproot" if arc.head is None else "depedge"
        ends = "".join(f"{{{columns[end]}}}" for end in (arc.head, arc.word) if end is not None)
        lines.append(rf"\{command}[{options}]{ends}{{{escaped(arc.label)}}}")
    for number, (form, words) in enumerate(diagram.tokens, 1):
        first, last = sorted((columns[words[0]], columns[words[-1]]))
        lines.append(rf"\wordgroup{{1}}{{{first}}}{{{last}}}{{token{number}}}")
        place = rf"(token{number} |- \matrixref.south)"
        lines.append(rf"\node[below, font=\small\itshape] at {place} {{{escaped(form)}}};")
    for text in translations:
        options = rf"below right, text width={max(line.width // 14, 20)}em, align=left"
        lines.append(rf"\node[{options}] at (current bounding box.south west) {{{escaped(text)}}};")
    start = "% This needs \\usepackage{tikz-dependency}.\n\\begin{dependency}\n"
    return start + "".join(f"  {text}\n" for text in lines) + "\\end{dependency}\n"


def _column_gap(diagram: Diagram) -> float:
    """In ems: enough for the label of each arc between neighbours."""
    letters = [max(len(word.text), len(word.gloss), len(word.tag)) for word in diagram.words]
    lacking = [
        0.4 * len(arc.label) + 1 - 0.25 * (letters[arc.head] + letters[arc.word])
        for arc in diagram.arcs
        if arc.head is not None and abs(arc.head - arc.word) == 1
    ]
    return max([0.8, *lacking])


def escaped(text: str) -> str:
    """So that TeX prints each character as it is, and runs none."""
    printable = re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", " ", text)
    return _LIGATURE.sub(r"\1{}", printable.translate(_ESCAPES))
