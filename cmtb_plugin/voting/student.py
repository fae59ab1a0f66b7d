"""A student's training set: all the text that there is in a language, parsed by a teacher."""

import logging
import random
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path

from cmtb_plugin.corpus.lines import Words
from cmtb_plugin.corpus.parallel import Languages
from cmtb_plugin.corpus.sentence import Tree
from cmtb_plugin.data.language import read_language
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.lexicon.build import LexiconSettings, cached_lexicon
from cmtb_plugin.parsing.card import Card
from cmtb_plugin.segmentation.segmenter import Segmenter
from cmtb_plugin.voting.training_set import TrainingSet

logger = logging.getLogger(__name__)

_LONGEST = 100
"""A longer one is mostly several sentences, or a list, and the teacher's tree of it is poor."""
_MOST_HELD_BACK, _SHARE_HELD_BACK = 200, 0.04
_INHERITED = ("lemmas", "glosses", "corrected", "approved", "unused_labels", "scripts")


def student_text(
    root: Path, language: str, segmenter: Segmenter
) -> tuple[list[Words], list[Words]]:
    """The sentences to learn from, shuffled, and a few that are held back to try the student on."""
    data = read_language(root, language, pivots=0, segmenter=segmenter)
    found = [*data.text, *(pair.target for pairs in data.pairs.values() for pair in pairs)]
    found += [sentence.words for sentence in (*data.glossed, *data.model_labelled)]
    fitting = [words for words in dict.fromkeys(found) if 0 < len(words) <= _LONGEST]
    if not fitting:
        raise CmtbError(
            f"{root} has no text in {language} with a sentence of up to {_LONGEST} words.\n"
            "Add some with `cmtb data add`."
        )
    # By their own hashes, so that a little more text holds back much the same sentences.
    fitting.sort(key=lambda words: zlib.crc32(" ".join(words).encode()))
    count = min(int(_SHARE_HELD_BACK * len(fitting)), _MOST_HELD_BACK)
    held_back, learnt = fitting[:count], fitting[count:]
    random.Random(0).shuffle(learnt)
    return learnt, held_back


def student_training_set(
    text: Sequence[Words],
    language: str,
    parse: Callable[[Sequence[Words], str], list[Tree]],
    teacher: Card,
    segmenter: Segmenter,
    lexicon: LexiconSettings | None,
) -> TrainingSet:
    """Vectors are built from the teacher's trees alone, so no other language is needed."""
    logger.info("The teacher parses %d sentences in %s.", len(text), language)
    trees = [tree.with_misc("Lang", [language] * len(tree)) for tree in parse(text, language)]
    built = cached_lexicon(trees, Languages(language, language), lexicon) if lexicon else None
    method = f"A student of another model, whose parses of {len(trees):,} sentences it has learnt."
    # The teacher's sources and their licences hold for its student. Its accuracy does not.
    report = {k: v for k, v in teacher.report.items() if k in ("sources", "resources", "labellers")}
    card = {name: getattr(teacher, name) for name in _INHERITED}
    card |= {"segmenter": segmenter.to_json(), "report": report | {"method": [method]}}
    return TrainingSet.of(trees, lexicon=built, card=card)
