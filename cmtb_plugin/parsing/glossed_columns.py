"""Features and lemmas from a word's gloss and morphemes. What is learnt is plain JSON:

table       the table of gloss labels
citations   a lexical gloss -> the corpus's forms that have it with no label
features    those that the user's trees have; this and the rest need trees
weights     see `glossed_features`
lemmas      a lemmatizer that starts from a word's stem, and not from its form
by_form     the tags for which the form is the better start
"""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from functools import lru_cache
from typing import Any

from cmtb_plugin.corpus.glosses import GlossTable, gloss_of, glosses_of, stem_morph
from cmtb_plugin.corpus.sentence import BLANK, Sentence
from cmtb_plugin.parsing.glossed_features import Word, features_of, learn_features, values_by_name
from cmtb_plugin.parsing.lemmas import Lemmatizer, learn_lemmas, lemma_of

Stored = dict[str, Any]

_LEAST_LIKENESS = 0.5
"""Two forms with one gloss that are less alike than this are synonyms."""
_MOST_CITATIONS = 8


def from_corpus(glossed: Iterable[Sentence], table: GlossTable) -> Stored:
    """For `Card.glosses`, before there are trees."""
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for sentence in glossed:
        for word, text in zip(sentence.words, glosses_of(sentence), strict=True):
            if text and (gloss := table.read(text)).reading and not gloss.labels:
                counts[gloss.reading][word.lower()] += 1
    citations = {
        reading: [form for form, _ in forms.most_common(_MOST_CITATIONS)]
        for reading, forms in counts.items()
    }
    return {"table": table.to_json(), "citations": citations}


def with_trees(stored: Stored | None, trees: Sequence[Sentence]) -> Stored | None:
    """With the conventions of the user's trees, if they have glosses. Give all trees each time."""
    trees = [tree for tree in trees if any(glosses_of(tree))]
    if not trees:
        return stored
    stored = stored or from_corpus(trees, GlossTable.for_corpus(trees))
    columns = GlossedColumns(stored)
    learnt: Stored = {}
    if any(features != BLANK for tree in trees for features in tree.features):
        learnt["features"], learnt["weights"] = learn_features(
            (word, () if features == BLANK else tuple(features.split("|")))
            for tree in trees
            for index, (tag, features) in enumerate(zip(tree.tags, tree.features, strict=True))
            if tag != BLANK and (word := columns.word(tree, index, tag))
        )
    stems = [
        replace(tree, words=tuple(columns.stem(tree, index) for index in range(len(tree))))
        for tree in trees
    ]
    gains: Counter[str] = Counter()
    unchanged: Counter[str] = Counter()
    for tag, form, stem, lemma in {
        entry
        for tree, stemmed in zip(trees, stems, strict=True)
        for entry in zip(tree.tags, tree.words, stemmed.words, tree.lemmas, strict=True)
    }:
        gains[tag] += (stem.lower() == lemma.lower()) - (form.lower() == lemma.lower())
        unchanged[tag] += 0 if lemma == BLANK else 1 if stem.lower() == lemma.lower() else -1
    if lemmas := learn_lemmas(stems):
        for tag in +unchanged:
            # Where most stems are their lemmas, the rest are exceptions that teach no rule.
            lemmas["prefixes"][tag] = lemmas["suffixes"][tag] = {}
        learnt.update(lemmas=lemmas, by_form=sorted(tag for tag, gain in gains.items() if gain < 0))
    return {**stored, **learnt}


class GlossedColumns:
    """Both methods give None for a word without a gloss."""

    def __init__(self, stored: Stored) -> None:
        self._stored, self._table = stored, GlossTable.from_json(stored["table"])
        self._values = values_by_name(stored.get("features", ()))
        self._features = lru_cache(100_000)(self._choose_features)

    def features(self, sentence: Sentence, index: int, tag: str) -> str | None:
        word = self.word(sentence, index, tag)
        return word and ("|".join(self._features(word)) or BLANK)

    def lemma(
        self, sentence: Sentence, index: int, tag: str, by_form: Lemmatizer | None = None
    ) -> str | None:
        """`by_form` is `Card.lemmas`. A form that the trees have keeps its lemma."""
        if not gloss_of(sentence, index):
            return None
        form, stem = sentence.words[index], self.stem(sentence, index)
        if by_form and (
            form in by_form["words"].get(tag, ()) or tag in self._stored.get("by_form", ())
        ):
            return lemma_of(by_form, form, tag)
        if tag == "PROPN" and form.istitle():
            stem = stem.title()
        return lemma_of(self._stored["lemmas"], stem, tag) if "lemmas" in self._stored else stem

    def word(self, sentence: Sentence, index: int, tag: str) -> Word | None:
        gloss = gloss_of(sentence, index)
        return Word(sentence.words[index], tag, self._table.read(gloss)) if gloss else None

    def stem(self, sentence: Sentence, index: int) -> str:
        """Its stem's morph; or else a like form with its gloss and no labels; or else its form."""
        form, text = sentence.words[index], gloss_of(sentence, index)
        if morph := stem_morph(sentence, index, self._table):
            return form if morph == form.strip("=") else morph
        gloss = self._table.read(text or "")
        if gloss.lexical and not gloss.reading.istitle():
            for citation in self._stored["citations"].get(gloss.reading, ()):
                own, other = (
                    unicodedata.normalize("NFD", word) for word in (form.lower(), citation)
                )
                if SequenceMatcher(None, own, other).ratio() >= _LEAST_LIKENESS:
                    return citation
        return form

    def _choose_features(self, word: Word) -> tuple[str, ...]:
        if not self._values:
            return word.gloss.features
        return features_of(word, self._values, self._stored["weights"])
