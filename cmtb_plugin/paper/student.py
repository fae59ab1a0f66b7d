"""A training set from all the text that a data folder has in a language, parsed by a teacher."""

import logging
import random
from collections.abc import Sequence
from pathlib import Path

from cmtb_plugin.corpus.lines import Words
from cmtb_plugin.corpus.parallel import Languages
from cmtb_plugin.data.resources import find_resources
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.lexicon.build import LexiconSettings, cached_lexicon
from cmtb_plugin.paper.parsed_text import Parse
from cmtb_plugin.paper.systems import taught
from cmtb_plugin.segmentation.reading import read_sentences
from cmtb_plugin.segmentation.segmenter import Segmenter
from cmtb_plugin.voting.training_set import TrainingSet

logger = logging.getLogger(__name__)

_LONGEST = 100
"""A longer one is mostly several sentences, or a list, and the teacher's tree of it is poor."""


def text_files(root: Path, language: str) -> list[Path]:
    """The language's plain text, its side of every parallel text, and its translations."""
    resources = find_resources(root, language)
    files = [resources.text] if resources.text else []
    files += [text.files[1] for text in resources.parallel]
    files += [trees.translations for trees in resources.translated]
    if not files:
        raise CmtbError(f"{root} has no text in {language}.\nAdd some with `cmtb data add`.")
    return list(dict.fromkeys(files))


def taught_on_text(
    files: Sequence[Path],
    languages: Languages,
    segmenter: Segmenter,
    parse: Parse,
    count: int | None = None,
    lexicon: LexiconSettings | None = None,
) -> TrainingSet:
    """The teacher's trees of `count` sentences, and its segmenter for the student to keep.

    Vectors are built from these trees alone, so no other language is needed.
    """
    language = languages.target
    layout = "tokenized" if languages.tokenized else "paragraphs"
    found = (sentence for path in files for sentence in read_sentences(path, segmenter, layout))
    distinct: list[Words] = list(dict.fromkeys(sentence.words for sentence in found))
    fitting = [words for words in distinct if len(words) <= _LONGEST]
    if not fitting:
        named = ", ".join(map(str, files))
        raise CmtbError(f"there is no sentence of up to {_LONGEST} words in {named}.")
    # A larger count keeps the sentences of a smaller one, and so finds their parses in the cache.
    random.Random(0).shuffle(fitting)
    logger.info(
        "Parsing %d of the %d different sentences in %s; %d have up to %d words.",
        len(fitting[:count]), len(distinct), language, len(fitting), _LONGEST,
    )  # fmt: skip
    trees = list(taught(fitting[:count], language, parse).sentences())
    built = cached_lexicon(trees, Languages(language, language), lexicon) if lexicon else None
    return TrainingSet.of(trees, lexicon=built, card={"segmenter": segmenter.to_json()})
