"""The sentences that can be released, without cmtb's own marks."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from cmtb_plugin.annotation.release.splitting import starts_document
from cmtb_plugin.annotation.sentence_ids import id_of, with_id, with_unique_ids
from cmtb_plugin.corpus.authorship import (
    has_record,
    is_checked,
    is_touched,
    with_checked,
    without_record,
)
from cmtb_plugin.corpus.checked import checked_among
from cmtb_plugin.corpus.copies import without_copies
from cmtb_plugin.corpus.sentence import BLANK, Sentence
from cmtb_plugin.parsing.doubt import ARC_PROBABILITY, without_doubt

_LABELLER = "labelled_by"
_OWN_COMMENT = re.compile(rf"#\s*(highlight deprels|{_LABELLER})\s*=.*")


class Selection(NamedTuple):
    released: list[Sentence]
    unchecked: list[Sentence]
    incomplete: list[Sentence]
    """Checked, but with a word that lacks its tag, head or label."""


def select(files: Iterable[Sequence[Sentence]], which: str | None = None) -> Selection:
    """`which` is as for `checked_among`. But a sentence that only a model has written is released
    only where the user says outright that it is checked."""
    marked = []
    for file in map(without_copies, files):
        for sentence, counts in zip(file, checked_among(file, which), strict=True):
            if counts and which != "all" and not is_checked(sentence):
                counts = not _is_a_models(sentence)
            marked.append(with_checked(sentence, "yes" if counts else "no"))
    selection = Selection([], [], [])
    document: list[tuple[int, str]] = []
    for sentence in without_copies(marked):
        # The start of a document passes on to its first sentence that is released.
        document = [x for x in sentence.other_lines if starts_document(x[1])] or document
        if not is_checked(sentence):
            selection.unchecked.append(sentence)
        elif None in sentence.heads or BLANK in (*sentence.tags, *sentence.labels):
            selection.incomplete.append(sentence)
        else:
            lines = [x for x in document if x not in sentence.other_lines], sentence.other_lines
            selection.released.append(_clean(replace(sentence, other_lines=(*lines[0], *lines[1]))))
            document = []
    return selection._replace(released=with_unique_ids(selection.released))


def _is_a_models(sentence: Sentence) -> bool:
    if has_record(sentence):
        return not is_touched(sentence)
    return bool(sentence.comment(_LABELLER) or sentence.misc_value(0, ARC_PROBABILITY))


def _clean(sentence: Sentence) -> Sentence:
    sentence = with_checked(without_doubt(without_record(sentence)), None)
    # UD keeps the slash for parallel treebanks.
    sentence = with_id(sentence, re.sub(r"[\s/]+", "_", id_of(sentence) or ""))
    return replace(
        sentence,
        features=tuple("|".join(sorted(x.split("|"), key=str.lower)) for x in sentence.features),
        other_lines=tuple(x for x in sentence.other_lines if not _OWN_COMMENT.fullmatch(x[1])),
    )
