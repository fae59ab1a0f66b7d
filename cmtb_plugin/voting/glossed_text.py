"""Glossed sentences as voters and the new parser get them."""

from collections.abc import Sequence
from dataclasses import replace

from cmtb_plugin.corpus.glosses import glosses_of
from cmtb_plugin.corpus.sentence import BLANK, Sentence
from cmtb_plugin.data.language import LanguageData
from cmtb_plugin.lexicon.glosser import Glosser
from cmtb_plugin.voting.training_set import Example

_FOLDS = 5


def only_glossed(sentence: Sentence) -> Sentence:
    """With its glosses, translations and the corpus's own parts of speech, and no other column."""
    return replace(
        Sentence.from_words(sentence.words),
        fine_tags=sentence.fine_tags,
        misc=tuple(f"Gloss={gloss}" if gloss else BLANK for gloss in glosses_of(sentence)),
        other_lines=tuple(x for x in sentence.other_lines if x[1].startswith("# text_")),
    )


def with_guessed_glosses(examples: Sequence[Example], data: LanguageData) -> list[Example]:
    """The glossed ones again, as a glosser that has not seen them would gloss them.

    So the parser learns how far to believe the guesses that it gets for plain text.
    """
    glossed = [own for own in examples if any(glosses_of(own.sentence))]
    found = []
    for fold in range(_FOLDS):
        part = glossed[fold::_FOLDS]
        held_out = {example.sentence.words for example in part}
        others = [sentence for sentence in data.glossed if sentence.words not in held_out]
        glosser = Glosser.learn(others, data.gloss_table)
        for example in part:
            # A word stands for itself where there is no guess, or the real glosser would be asked.
            guesses = [glosser.gloss(w) or w.replace("|", "/") for w in example.sentence.words]
            found.append(example._replace(sentence=example.sentence.with_misc("Gloss", guesses)))
    return found
