"""Text whose lines were broken to fit a page, joined again."""

import itertools
from collections.abc import Callable, Sequence

import regex

from cmtb_plugin.corpus.lines import MAX_LINE_LENGTH, Lines, line_error
from cmtb_plugin.storage.atomic import PathLike

_WIDTHS = range(30, 140)
_FULL = 0.75
"""Of the width. A shorter line was ended by its writer."""
_FEWEST_BROKEN_LINES = 4
_ENDS_IN_A_STOP = regex.compile(r"[\p{Sentence_Terminal}…][\p{Pe}\p{Pf}\"']*\s*$")
_STOP_WITHIN = regex.compile(r"\p{L}{3}\p{M}*\p{Sentence_Terminal} +[\p{Lu}\p{Lo}]")
_LONGEST_PART = 40
_PART = rf"[\p{{L}}\p{{M}}]{{1,{_LONGEST_PART}}}"
_HYPHENATED = regex.compile(rf"(?<![\p{{L}}\p{{M}}])({_PART})([-‐\u00ad]) *(\n *)?(?=({_PART}))")


def page_width(lines: Sequence[str]) -> int | None:
    """The width of a text that is plainly wrapped: its sentences run on from full lines."""
    width = max((len(line.rstrip()) for line in lines), default=0)
    if width not in _WIDTHS:
        return None
    followed = [(a, b) for a, b in itertools.pairwise(lines) if a.strip() and b.strip()]
    broken = sum(runs_on(a, width) and not b.lstrip()[0].isupper() for a, b in followed)
    # A list of sentences that is sorted by length has full lines too, but no stops within them.
    stops = sum(bool(_STOP_WITHIN.search(line)) for line in lines)
    is_wrapped = broken >= max(_FEWEST_BROKEN_LINES, len(followed) / 2) and 8 * stops > broken
    return width if is_wrapped else None


def runs_on(line: str, width: int) -> bool:
    is_full = _FULL * width <= len(line.rstrip()) <= width / _FULL
    return is_full and not _ENDS_IN_A_STOP.search(line)


def unwrap(lines: Lines, path: PathLike, goes_on: Callable[[str], bool] = bool) -> Lines:
    """Paragraphs, which end at a blank line, or at one that does not go on."""
    first, paragraph = 0, ""
    for number, line in lines:
        if line.strip():
            first, paragraph = (first, f"{paragraph}\n{line}") if paragraph else (number, line)
        if len(paragraph) > MAX_LINE_LENGTH:
            raise line_error(
                path, first, f"the paragraph is over {MAX_LINE_LENGTH:,} characters long."
            )
        if paragraph and not (line.strip() and goes_on(line)):
            yield first, _with_whole_words(paragraph)
            paragraph = ""
        if not line.strip():
            yield number, line
    if paragraph:
        yield first, _with_whole_words(paragraph)


def _with_whole_words(paragraph: str) -> str:
    """A word that was broken at a line's end loses its hyphen, unless that seems to be its own."""
    if not regex.search(r"[-‐\u00ad] *\n", paragraph):
        return paragraph
    matches = _HYPHENATED.finditer(paragraph)
    with_own_hyphen = {match[1].lower() for match in matches if match[0][-1] in "-‐"}

    def joined(match: regex.Match[str]) -> str:
        start, hyphen, line_end, rest = match.groups()
        if not line_end:
            return str(match[0])
        is_own = start.lower() == rest.lower() or start.lower() in with_own_hyphen
        return str(start + hyphen * (hyphen != "\u00ad" and (is_own or rest.istitle())))

    return str(_HYPHENATED.sub(joined, paragraph))
