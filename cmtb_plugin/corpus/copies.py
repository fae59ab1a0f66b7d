"""One sentence that comes twice: from two rounds, or from an editor that keeps each user's tree."""

import logging
from collections.abc import Sequence

from cmtb_plugin.corpus.authorship import COLUMNS, has_record, is_checked, is_touched
from cmtb_plugin.corpus.letters import letters_of
from cmtb_plugin.corpus.sentence import Sentence

logger = logging.getLogger(__name__)

_NAMED = 5


def without_copies(sentences: Sequence[Sentence]) -> list[Sentence]:
    """Copies share their sent_id and letters. The best takes the place of the first."""
    groups: dict[object, list[Sentence]] = {}
    for place, sentence in enumerate(sentences):
        name = sentence.comment("sent_id")
        groups.setdefault((name, letters_of(sentence)) if name else place, []).append(sentence)
    best, disagreeing = [], []
    for group in groups.values():
        best.append(chosen := max(reversed(group), key=_standing) if group[1:] else group[0])
        if any(getattr(s, column) != getattr(chosen, column) for s in group for column in COLUMNS):
            disagreeing.append(chosen)
    if disagreeing:
        logger.warning(
            "Sentences that come more than once, in copies that disagree: %d. A person's copy "
            "counts before a parser's, and a later before an earlier. These count:\n  %s%s",
            len(disagreeing),
            "\n  ".join(sentence.where for sentence in disagreeing[:_NAMED]),
            "\n  ..." * (len(disagreeing) > _NAMED),
        )
    return best


def _standing(sentence: Sentence) -> tuple[bool, int]:
    """ArboratorGrew names each tree's author in `# user_id`, and its time in `# timestamp`."""
    is_parsers = "parser" in (sentence.comment("user_id") or "").lower() or (
        has_record(sentence) and not is_touched(sentence)
    )
    time = (sentence.comment("timestamp") or "").partition(".")[0]
    return is_checked(sentence) or not is_parsers, int(time) if time.isdecimal() else 0
