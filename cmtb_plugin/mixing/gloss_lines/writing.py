"""An ordered line as a tree, with made-up forms, and with the gaps that real glossing has."""

from cmtb_plugin.corpus.glosses import UNKNOWN_STEM, GlossTable
from cmtb_plugin.corpus.sentence import BLANK, Sentence, Tree
from cmtb_plugin.mixing.gloss_lines.grammar import Grammar
from cmtb_plugin.mixing.gloss_lines.phrases import Phrase

_SYLLABLES = [
    onset + vowel
    for onset in [*"ptkbdgmnnslrwyhkmtŋʔʃ", "ch", "kw", "nd", "ts", ""]
    for vowel in [*"aaaeiiouuɛəáàã", "aa", "an", "ik"]
]
_CONTENT_TAGS = ("NOUN", "VERB", "ADJ", "PROPN", "ADV")


def written(line: list[Phrase], grammar: Grammar, table: GlossTable) -> Tree:
    numbers = {phrase: number for number, phrase in enumerate(line, 1)}
    # The glosses that are guessed for plain text lack many stems.
    gaps = grammar.choice("gaps", {0.0: 11, 0.05: 4, 0.2: 3, 0.45: 2})
    forms, misc, features = [], [], []
    for phrase in line:
        form = phrase.stem if phrase.tag == "PUNCT" else _made_up(phrase, grammar)
        stem = form if phrase.tag == "PROPN" and grammar.now(0.5) else phrase.stem
        if grammar.now(gaps if phrase.tag in _CONTENT_TAGS else gaps / 5):
            stem = UNKNOWN_STEM
        gloss = "-".join([*reversed(phrase.prefixes), stem.replace(" ", "_"), *phrase.suffixes])
        lost = stem == UNKNOWN_STEM and (gloss == stem or grammar.now(0.3))
        if phrase.clitic and grammar.has("marked clitics", 0.8):
            gloss = f"{gloss}=" if (phrase.place or 0) < 0 else f"={gloss}"
        glossed = phrase.tag != "PUNCT" and not lost
        forms.append(form)
        misc.append(f"Gloss={gloss}" if glossed else BLANK)
        features.append("|".join(table.read(gloss).features if glossed else ()) or BLANK)
    return Sentence.from_words(forms, [phrase.tag for phrase in line]).as_tree(
        heads=tuple(numbers[phrase.head] if phrase.head else 0 for phrase in line),
        labels=tuple(phrase.label for phrase in line),
        features=tuple(features),
        misc=tuple(misc),
    )


def _made_up(phrase: Phrase, grammar: Grammar) -> str:
    length = 1 + (phrase.tag in _CONTENT_TAGS) + min(len(phrase.prefixes + phrase.suffixes), 2)
    form = "".join(grammar.random.choices(_SYLLABLES, k=length))
    return form.capitalize() if phrase.tag == "PROPN" else form
