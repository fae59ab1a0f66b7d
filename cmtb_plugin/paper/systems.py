"""The systems of Zhang et al. (2019), and two more: a translated treebank to a training set.

A `ParsedText` serves as the corpus where there is parallel text and a parser, but no treebank.
"""

import logging
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace

from cmtb_plugin.alignment.base import Aligner
from cmtb_plugin.alignment.treebank import TranslatedTreebank
from cmtb_plugin.corpus.lines import Words
from cmtb_plugin.corpus.sentence import Sentence, Tree
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.lexicon.tables import Lexicon
from cmtb_plugin.mixing.code_mix import Mixing, mix_treebank, unmixed
from cmtb_plugin.mixing.projection import density, project
from cmtb_plugin.mixing.word_order import in_target_order
from cmtb_plugin.paper.parsed_text import Parse
from cmtb_plugin.voting.training_set import Example, TrainingSet

logger = logging.getLogger(__name__)


def mixed(corpus: TranslatedTreebank, aligner: Aligner, mixing: Mixing) -> TrainingSet:
    """The paper's Mix. Ratio 1 gives its Tgt, and ratio 0 its Src, which needs no translations."""
    if mixing.ratio == 0:
        return TrainingSet.of(unmixed(corpus.trees, corpus.languages))
    alignments = corpus.alignments(aligner)
    result = mix_treebank(corpus.trees, corpus.translations, alignments, corpus.languages, mixing)
    logger.info("Mixed %s", result.summary())
    return TrainingSet.of(result.trees)


def partly_projected(
    corpus: TranslatedTreebank, aligner: Aligner, share: float, min_density: float = 0.0
) -> TrainingSet:
    """The paper's PartProj: the translations, with those arcs whose two words have links."""
    projected = [own for own in _projected(corpus, aligner, share) if density(own) >= min_density]
    if not projected:
        raise CmtbError("no translation gets enough arcs.\nLower min_density, or raise share.")
    logger.info(
        "Projected arcs onto %d of %d translations; the rest have too few arcs with links.",
        len(projected),
        len(corpus.trees),
    )
    return TrainingSet.of(projected)


def reordered(
    trees: Sequence[Tree], corpus: TranslatedTreebank, aligner: Aligner, share: float
) -> TrainingSet:
    """The source language's `trees`, in the word order that the corpus's projected arcs show."""
    ordered = in_target_order(trees, _projected(corpus, aligner, share))
    # Treebanks come sorted by genre, and a reader's `max_instances` takes the first trees.
    random.Random(corpus.languages.target).shuffle(ordered)
    return TrainingSet.of(unmixed(ordered, corpus.languages))


def taught(text: Sequence[Words], language: str, parse: Parse) -> TrainingSet:
    """A teacher's own trees of the target language's text."""
    trees = parse(text, language)
    return TrainingSet.of(tree.with_misc("Lang", [language] * len(tree)) for tree in trees)


def with_source(training_set: TrainingSet, corpus: TranslatedTreebank) -> TrainingSet:
    """The paper's Src+Tgt and Src+Mix."""
    source = map(Example, unmixed(corpus.trees, corpus.languages))
    return replace(training_set, examples=[*training_set.examples, *source])


def with_lexicon(training_set: TrainingSet, lexicon: Lexicon) -> TrainingSet:
    return replace(training_set, extras=replace(training_set.extras, lexicon=lexicon))


def _projected(corpus: TranslatedTreebank, aligner: Aligner, share: float) -> Iterator[Sentence]:
    pairs = zip(corpus.trees, corpus.translations, corpus.alignments(aligner), strict=True)
    return filter(None, (project(*pair, share) for pair in pairs))
