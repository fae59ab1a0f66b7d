"""Knowing a sentence again by its letters, after it has been split, joined or mended."""

from difflib import SequenceMatcher

from cmtb_plugin.corpus.lines import lookup_form
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.corpus.surface import surface_tokens


def letters_of(sentence: Sentence) -> str:
    """Those of its tokens, in lower case and without spaces."""
    return without_spaces("".join(token.form for token in surface_tokens(sentence)))


def without_spaces(text: str) -> str:
    return lookup_form("".join(text.split()))


def unshared(first: str, second: str) -> int:
    """How many letters of the two have no match in the other. A wrong letter counts twice."""
    blocks = SequenceMatcher(None, first, second, autojunk=False).get_matching_blocks()
    return len(first) + len(second) - 2 * sum(block.size for block in blocks)
