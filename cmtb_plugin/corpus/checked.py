"""Which sentences of a file the user has checked throughout, not only changed here and there."""

import itertools
from collections.abc import Sequence

from cmtb_plugin.corpus.authorship import ARC, checked_mark, has_record, is_changed, is_touched
from cmtb_plugin.corpus.sentence import Sentence

_FEWEST_IN_A_STRETCH = 5
"""Fewer corrected trees at the start of a long file may be mere spot checks."""


def checked_among(sentences: Sequence[Sentence], which: str | None = None) -> list[bool]:
    """`# checked` has the last word, and a sentence that no model has written counts as checked.

    Of the others, `which` names those that count: none ("marked"), "changed" or "all". By default
    it is the stretch at the start in which the user has corrected most trees.
    """
    marks = list(map(checked_mark, sentences))
    unmarked = [at for at, s in enumerate(sentences) if marks[at] is None and has_record(s)]
    if which == "marked":
        left_out = unmarked
    elif which == "changed":
        left_out = [at for at in unmarked if not is_touched(sentences[at])]
    elif which == "all":
        left_out = []
    else:
        left_out = unmarked[_stretch([is_changed(sentences[at], ARC) for at in unmarked]) :]
    for at in left_out:
        marks[at] = False
    return [mark is not False for mark in marks]


def _stretch(corrected: Sequence[bool]) -> int:
    """It goes on for as long as more than three of five trees are corrected."""
    leads = list(itertools.accumulate((2 if yes else -3 for yes in corrected), initial=0))
    # A round that is mostly corrected counts up to its last correction.
    end = len(corrected) - corrected[::-1].index(True) if leads[-1] > 0 else leads.index(max(leads))
    return end if sum(corrected[:end]) >= min(_FEWEST_IN_A_STRETCH, len(corrected) // 2 + 1) else 0
