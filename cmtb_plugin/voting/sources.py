"""An even sample of many treebanks, for the base."""

import random
from collections.abc import Sequence
from dataclasses import replace

from cmtb_plugin.corpus.conll import read_conllu
from cmtb_plugin.corpus.sentence import BLANK, Sentence, Tree, universal_label
from cmtb_plugin.data.release import Treebank
from cmtb_plugin.data.sources import USUAL_PIVOT, first_words
from cmtb_plugin.voting.training_set import TrainingSet

_PIVOT_SHARES = 5
"""Most parallel text is with English, and all that is projected from it rests on its parses."""
_MOST_WORDS_READ = 100_000
"""Of one treebank, so that a release of many million words is read in a minute."""
_LONGEST = 70
_UNIVERSAL_FEATURES = frozenset(
    "PronType NumType Poss Reflex Abbr Foreign Gender Animacy NounClass Number Case Definite"
    " Deixis Degree VerbForm Mood Tense Aspect Voice Evident Polarity Person Polite"
    " Clusivity".split()
)


def sources_training_set(treebanks: Sequence[Treebank], words: int) -> TrainingSet:
    sample = sample_sources(treebanks, words)
    listed = [
        {
            "name": treebank.name,
            "language": treebank.language,
            "licence": treebank.licence,
            "non_commercial": treebank.non_commercial,
            "words": sum(map(len, trees)),
        }
        for treebank, trees in sample.items()
    ]
    trees = [tree for own in sample.values() for tree in own]
    return TrainingSet.of(trees, card={"report": {"sources": listed}})


def sample_sources(treebanks: Sequence[Treebank], words: int) -> dict[Treebank, list[Tree]]:
    """About `words` words in all, shared evenly among languages, and then among their treebanks.

    What a small treebank leaves of its share goes to the others.
    """
    languages = [treebank.language for treebank in treebanks]
    shares = {
        treebank: (_PIVOT_SHARES if treebank.language == USUAL_PIVOT else 1)
        / languages.count(treebank.language)
        for treebank in treebanks
    }
    # Twice the share leaves room for what others cannot fill.
    read = {
        treebank: _shuffled(treebank, 2 * words * share / sum(shares.values()))
        for treebank, share in shares.items()
    }
    sample = {}
    for treebank in sorted(read, key=lambda own: sum(map(len, read[own])) / shares[own]):
        due = words * shares[treebank] / sum(shares.values())
        sample[treebank] = list(map(universal, first_words(read[treebank], due)))
        words -= sum(map(len, sample[treebank]))
        del shares[treebank]
    return {treebank: sample[treebank] for treebank in treebanks}


def universal(sentence: Sentence) -> Tree:
    """Without the subtypes and features of one treebank's own, which others would contradict."""
    features = tuple(
        "|".join(item for item in column.split("|") if _is_universal(item)) or BLANK
        for column in sentence.features
    )
    return replace(
        Sentence.from_words(sentence.words, sentence.tags), place=sentence.place
    ).as_tree(
        heads=sentence.heads, labels=tuple(map(universal_label, sentence.labels)), features=features
    )


def _is_universal(feature: str) -> bool:
    return feature.partition("=")[0] in _UNIVERSAL_FEATURES and "," not in feature


def _shuffled(treebank: Treebank, words: float) -> list[Sentence]:
    whole = (sentence for path in treebank.files for sentence in read_conllu(path))
    sentences = [s for s in first_words(whole, max(words, _MOST_WORDS_READ)) if len(s) <= _LONGEST]
    random.Random(treebank.name).shuffle(sentences)
    return list(first_words(sentences, words))
