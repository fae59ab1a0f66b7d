"""What a data folder offers for a language: its texts, and the sources that are nearest to it."""

import itertools
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.data.materials import Materials, read_materials, target_lines
from cmtb_plugin.data.misfits import Profile
from cmtb_plugin.data.ranking import Source, closeness_of_pivots, profiles_of, rank_sources
from cmtb_plugin.data.release import Treebank
from cmtb_plugin.data.resources import Resources
from cmtb_plugin.data.sources import USUAL_PIVOT
from cmtb_plugin.segmentation.segmenter import Segmenter, make_segmenter


@dataclass(frozen=True)
class Survey:
    segmenter: Segmenter
    materials: Materials
    ranking: list[Source]
    """The nearest source first."""


def survey(
    language: str,
    resources: Resources,
    treebanks: Sequence[Treebank],
    pivots: int,
    parsable: Collection[str] = (),
    trees: Sequence[Sentence] = (),
    exceptions: str | None = None,
) -> Survey:
    """Of the languages of a shared text, English and the `pivots` closest ones are read.

    These are sources, or among the `parsable` languages. `trees` only teach the segmenter.
    """
    segmenter = make_segmenter(language, target_lines(resources), trees, exceptions)
    known = profiles_of(treebanks)
    shared = [t for t in resources.parallel if t.shared and t.pivot in {*known, *parsable}]
    closeness = closeness_of_pivots(shared, segmenter)
    chosen = {USUAL_PIVOT, *(text.pivot for text in resources.parallel if not text.shared)}
    chosen.update([code for code in closeness if code != USUAL_PIVOT][:pivots])
    parallel = [text for text in resources.parallel if text.pivot in chosen]
    materials = read_materials(replace(resources, parallel=parallel), segmenter, known)
    own = Profile(_target_words(materials))
    return Survey(segmenter, materials, rank_sources(language, own, known, closeness))


def _target_words(materials: Materials) -> Iterable[str]:
    translations = (pair.target for pairs in materials.pairs.values() for pair in pairs)
    listed = (word.split() for _, word in materials.entries)
    return itertools.chain.from_iterable([*materials.text, *translations, *listed])
