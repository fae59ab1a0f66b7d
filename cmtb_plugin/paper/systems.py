"""The systems of Zhang et al. (2019): a translated treebank to a training set.

A `ParsedText` serves as the corpus where there is parallel text and a parser, but no treebank.
"""

import logging
from collections.abc import Iterator
from dataclasses import replace

from cmtb_plugin.alignment.base import Aligner
from cmtb_plugin.alignment.treebank import TranslatedTreebank
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.mixing.code_mix import Mixing, mix_treebank, unmixed
from cmtb_plugin.mixing.projection import density, project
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


def with_source(training_set: TrainingSet, corpus: TranslatedTreebank) -> TrainingSet:
    """The paper's Src+Tgt and Src+Mix."""
    source = map(Example.of, unmixed(corpus.trees, corpus.languages))
    return replace(training_set, examples=[*training_set.examples, *source])


def _projected(corpus: TranslatedTreebank, aligner: Aligner, share: float) -> Iterator[Sentence]:
    pairs = zip(corpus.trees, corpus.translations, corpus.alignments(aligner), strict=True)
    return filter(None, (project(*pair, share) for pair in pairs))
