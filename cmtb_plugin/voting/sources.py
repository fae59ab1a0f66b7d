"""An even sample of many treebanks, for the base."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import replace

from cmtb_plugin.corpus.conll import read_conllu
from cmtb_plugin.corpus.glosses import GlossTable
from cmtb_plugin.corpus.sentence import BLANK, Sentence, Tree
from cmtb_plugin.data.release import Treebank
from cmtb_plugin.data.sources import USUAL_PIVOT, first_words
from cmtb_plugin.mixing.gloss_lines import gloss_lines
from cmtb_plugin.parsing.encoder_inputs import View
from cmtb_plugin.voting.training_set import TrainingSet
from cmtb_plugin.voting.universal import universal

_PIVOT_SHARES = 5
"""Most parallel text is with English, and all that is projected from it rests on its parses."""
_MOST_WORDS_READ = 100_000
"""Of one treebank, so that a release of many million words is read in a minute."""
_LONGEST = 70
_LANGUAGES_OF_GLOSSES = {"en": 60, "ru": 10, "fr": 8, "es": 6, "pt": 2}
"""Their shares of the gloss lines, in per cent."""
_SHARE_OF_VERB_FINAL_LINES = 14
"""Their own order shows what made-up grammars may miss."""
_MOST_SEEDS = 8


def sources_training_set(
    treebanks: Sequence[Treebank], words: int, gloss_share: float = 0.0
) -> TrainingSet:
    """With gloss lines of `gloss_share` times as many words, by which it learns to read those."""
    sample = sample_sources(treebanks, words)
    listed = [
        {
            "name": treebank.name,
            "language": treebank.language,
            "licence": treebank.licence,
            "non_commercial": treebank.non_commercial,
            "contributors": treebank.contributors,
            "words": sum(map(len, trees)),
        }
        for treebank, trees in sample.items()
    ]
    trees = [universal(tree) for own in sample.values() for tree in own]
    view = None
    if gloss_share:
        lines = _gloss_lines(sample, gloss_share * sum(map(len, trees)))
        trees, view = trees + lines, View(gloss_table=GlossTable().to_json(), glosses_alone=True)
    return TrainingSet.of(trees, view=view, card={"report": {"sources": listed}})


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
        sample[treebank] = [own.as_tree() for own in first_words(read[treebank], due)]
        words -= sum(map(len, sample[treebank]))
        del shares[treebank]
    return {treebank: sample[treebank] for treebank in treebanks}


def _gloss_lines(sample: Mapping[Treebank, list[Tree]], words: float) -> list[Tree]:
    by_language: dict[str, list[Tree]] = {}
    for treebank, trees in sample.items():
        lemmatised = [replace(t, lemmas=t.words) if set(t.lemmas) == {BLANK} else t for t in trees]
        by_language.setdefault(treebank.language, []).extend(lemmatised)
    final = [code for code, trees in by_language.items() if _is_verb_final(trees)]
    shares = {code: _SHARE_OF_VERB_FINAL_LINES / len(final) for code in final}
    shares |= {code: n for code, n in _LANGUAGES_OF_GLOSSES.items() if by_language.get(code)}
    found: list[Sentence] = []
    for code, share in shares.items():
        seeds = range(_MOST_SEEDS)
        lines = (line for seed in seeds for line in gloss_lines(by_language[code], code, seed))
        found += first_words(lines, words * share / sum(shares.values()))
    return [replace(universal(line), misc=line.misc) for line in found]


def _is_verb_final(trees: Sequence[Tree]) -> bool:
    objects = [
        number < head
        for tree in trees
        for number, (head, label) in enumerate(zip(tree.heads, tree.labels, strict=True), 1)
        if label == "obj"
    ]
    return sum(objects) > 0.7 * len(objects)


def _shuffled(treebank: Treebank, words: float) -> list[Sentence]:
    whole = (sentence for path in treebank.files for sentence in read_conllu(path))
    sentences = [s for s in first_words(whole, max(words, _MOST_WORDS_READ)) if len(s) <= _LONGEST]
    random.Random(treebank.name).shuffle(sentences)
    return list(first_words(sentences, words))
