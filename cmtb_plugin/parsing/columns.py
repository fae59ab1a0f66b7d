"""What parsing does to the rest of a sentence: its tags, enhanced graph and comments."""

import logging
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace

from cmtb_plugin.corpus.sentence import BLANK, Kind, Sentence
from cmtb_plugin.corpus.surface import surface_tokens
from cmtb_plugin.corpus.universal import UNIVERSAL_TAGS
from cmtb_plugin.parsing.engine import Inventory

logger = logging.getLogger(__name__)

_TAGS_NAMED = 8


def warn_of_unknown_tags(sentences: Iterable[Sentence], inventory: Inventory) -> Iterator[Sentence]:
    """The same sentences. One warning at the end names the tags of another set."""
    known = {BLANK, *UNIVERSAL_TAGS, *inventory.tags}
    unknown: set[str] = set()
    where = ""
    for sentence in sentences:
        if not known.issuperset(sentence.tags):
            where = where or sentence.where
            unknown.update(set(sentence.tags) - known)
        yield sentence
    if unknown and inventory.has_tagger:
        named = ", ".join(sorted(unknown)[:_TAGS_NAMED]) + ", ..." * (len(unknown) > _TAGS_NAMED)
        logger.warning(
            "%s and on: the model does not know the tags %s. They are kept, but do not help it. "
            "Give UD's tags, such as NOUN, or replace them with --retag.",
            where, named,
        )  # fmt: skip


def untagged(sentence: Kind, inventory: Inventory) -> Kind:
    """Without tags, and without features if the model can give new ones."""
    blank = (BLANK,) * len(sentence)
    return replace(
        sentence, tags=blank, features=blank if inventory.features else sentence.features
    )


def without_enhanced_graph(sentence: Kind) -> Kind:
    """Empty nodes go with DEPS, since no other column can attach them."""
    if sentence.enhanced.count(BLANK) == len(sentence):
        return sentence
    lines = tuple(item for item in sentence.other_lines if not _is_empty_node(item[1]))
    if len(lines) < len(sentence.other_lines):
        logger.warning("%s: its empty nodes are left out, with the old DEPS.", sentence.where)
    return replace(sentence, enhanced=(BLANK,) * len(sentence), other_lines=lines)


def with_comments(sentence: Kind, comments: Iterable[str]) -> Kind:
    """With more lines of comment, after those that stand before its first word."""
    lines = sentence.other_lines
    end = sum(position == 0 and line.startswith("#") for position, line in lines)
    return replace(sentence, other_lines=(*lines[:end], *((0, c) for c in comments), *lines[end:]))


def with_id_and_text(sentence: Sentence, number: int) -> Sentence:
    """With the two comments that UD requires, where they are missing."""
    has_id, has_text = (sentence.comment(key) is not None for key in ("sent_id", "text"))
    if has_id and has_text:
        return sentence
    text = "".join(
        token.form + " " * ("SpaceAfter=No" not in token.misc.split("|"))
        for token in surface_tokens(sentence)
    ).rstrip(" ")
    # The bare number might be the sent_id of another sentence, even of a later one.
    added = [] if has_id else [f"# sent_id = {number}-{zlib.crc32(text.encode()) >> 16:04x}"]
    return with_comments(sentence, added if has_text else [*added, f"# text = {text}"])


def _is_empty_node(line: str) -> bool:
    return not line.startswith("#") and "." in line.partition("\t")[0]
