"""A glossary for code mixing: the words whose translation the links or a word list agree on."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np

from cmtb_plugin.corpus.lines import lookup_form
from cmtb_plugin.corpus.word_list import Entry
from cmtb_plugin.data.sources import USUAL_PIVOT
from cmtb_plugin.voting.pivots import Linked, Pivot

_FEWEST_LINKS = 1.5
"""A word that was linked once may be any word of that sentence."""
_LEAST_SHARE = 0.15
"""Of a word's occurrences that go to its gloss."""
_WEAKEST_LINK = 0.2
_WEIGHT_OF_AN_ENTRY = 1.5


def glossaries(pivots: Iterable[Pivot]) -> dict[str, dict[str, str]]:
    """One for each pivot. English fills the gaps of the others."""
    own = {p.language: make_glossary(p.linked.values(), p.entries) for p in pivots}
    return {code: own.get(USUAL_PIVOT, {}) | found for code, found in own.items() if found}


def make_glossary(linked: Iterable[Linked], entries: Iterable[Entry] = ()) -> dict[str, str]:
    """Target words in their lookup forms, each with one word of the pivot."""
    glosses: defaultdict[str, defaultdict[str, float]] = defaultdict(lambda: defaultdict(float))
    occurrences: Counter[str] = Counter()
    spellings: Counter[str] = Counter()
    for own in linked:
        source, forms = own.pair.source, list(map(lookup_form, own.pair.target))
        occurrences.update(forms)
        spellings.update(source)
        links = own.alignment.mean
        rows, columns = np.nonzero(links > _WEAKEST_LINK)
        strong = zip(rows.tolist(), columns.tolist(), links[rows, columns].tolist(), strict=True)
        for i, j, link in strong:
            glosses[forms[j]][lookup_form(source[i])] += link
    # Of a word's several entries, the one that is commonest in the pivot's text wins.
    for source_word, word, _ in entries:
        if " " not in word + source_word:
            commonness = 1 - 1 / (2 + spellings[source_word])
            glosses[lookup_form(word)][lookup_form(source_word)] += _WEIGHT_OF_AN_ENTRY + commonness
    glossary = {}
    for form, found in sorted(glosses.items()):
        gloss = max(found, key=found.__getitem__)
        is_word = any(map(str.isalpha, form)) and any(map(str.isalpha, gloss))
        if is_word and found[gloss] >= max(_FEWEST_LINKS, _LEAST_SHARE * occurrences[form]):
            glossary[form] = max(gloss, gloss.capitalize(), key=spellings.__getitem__)
    return glossary
