"""Links between glossed sentences and their free translations (Xia and Lewis 2007).

Stems that match link first. Then words that keep meeting in the corpus, such as the gloss `hare`
and the translation's `rabbit`, and last a verb or noun that is the only one left on each side.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cmtb_plugin.corpus.glosses import Glosses
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.voting.voters.glosses.stems import likeness, plain

_CONTENT_TAGS = ("NOUN", "PROPN", "VERB", "ADJ", "ADV", "NUM")
_LEAST_LIKENESS = 0.3
_LEAST_DICE = 0.25
_LAST_OF_ITS_TAG = 0.6


class Pair(NamedTuple):
    """Both sides have their likeliest tags."""

    sentence: Sentence
    glosses: Glosses
    translation: Sentence


def link(pairs: Sequence[Pair], language: str) -> list[np.ndarray]:
    """For each pair, (the translation's words, the sentence's words): how sure each link is."""
    links = [_one_to_one(_matches(pair, language)) for pair in pairs]
    meetings: Counter[tuple[str, str]] = Counter()
    of_words: Counter[str] = Counter()
    of_glosses: Counter[str] = Counter()
    for pair, own in zip(pairs, links, strict=True):
        words, glosses = (set(side.values()) for side in _unlinked(pair, own))
        of_words.update(words)
        of_glosses.update(glosses)
        meetings.update((word, gloss) for word in words for gloss in glosses)
    for pair, own in zip(pairs, links, strict=True):
        words_left, glosses_left = _unlinked(pair, own)
        dice = np.zeros_like(own)
        for row, word in words_left.items():
            for column, gloss in glosses_left.items():
                shared = 2 * (meetings[word, gloss] - 1) / (of_words[word] + of_glosses[gloss])
                dice[row, column] = min(0.4 + shared, 0.9) * (shared >= _LEAST_DICE)
        own += _one_to_one(dice)
        _link_last_of_tags(pair, own)
    return links


def _matches(pair: Pair, language: str) -> np.ndarray:
    words = [plain(word) for word in pair.translation.words]
    is_content = [tag in _CONTENT_TAGS for tag in pair.translation.tags]
    scores = np.zeros((len(words), len(pair.sentence)))
    for column, (form, gloss) in enumerate(zip(pair.sentence.words, pair.glosses, strict=True)):
        if not any(map(str.isalnum, form)):
            continue
        parts = plain(gloss.reading).split() if gloss else []
        if gloss and not gloss.lexical and gloss.tag not in ("PRON", "DET", "CCONJ", "PART"):
            parts = parts[:0] if gloss.tag == "AUX" else parts
        for row, word in enumerate(words):
            best = max((likeness(part, word, language) for part in parts), default=0.0)
            # Of `go out` it is `go` that counts, and names are often left unglossed.
            best *= 1.0 if is_content[row] or len(parts) == 1 else 0.35
            best *= 0.8 if gloss and not gloss.lexical else 1.0
            if len(word) > 3 and pair.translation.tags[row] in ("PROPN", "NOUN"):
                best = max(best, likeness(plain(form), word, ""))
            scores[row, column] = best
    return scores * (scores >= _LEAST_LIKENESS)


def _one_to_one(scores: np.ndarray) -> np.ndarray:
    """The best links first. Repeated words pair off by their places, and less surely."""
    links = np.zeros_like(scores)
    rows, columns = np.nonzero(scores)
    apart = np.abs((rows + 0.5) / scores.shape[0] - (columns + 0.5) / scores.shape[1])
    for number in np.argsort(0.1 * apart - scores[rows, columns], kind="stable"):
        row, column = rows[number], columns[number]
        if not (links[row].any() or links[:, column].any()):
            score = scores[row, column]
            rivals = max((scores[row] >= score).sum(), (scores[:, column] >= score).sum())
            links[row, column] = score if rivals == 1 else 0.75 * score
    return links


def _unlinked(pair: Pair, links: np.ndarray) -> tuple[dict[int, str], dict[int, str]]:
    """The translation's content words and the lexical glosses that have no link, by place."""
    words = {
        row: plain(pair.translation.words[row])[:5]
        for row in np.flatnonzero(~links.any(axis=1)).tolist()
        if pair.translation.tags[row] in _CONTENT_TAGS
    }
    glosses = {
        column: gloss.reading if gloss else pair.sentence.words[column]
        for column in np.flatnonzero(~links.any(axis=0)).tolist()
        if ((gloss := pair.glosses[column]) is None or gloss.lexical)
        and pair.sentence.tags[column] != "PUNCT"
    }
    return words, glosses


def _link_last_of_tags(pair: Pair, links: np.ndarray) -> None:
    words, glosses = _unlinked(pair, links)
    for tags in (("VERB",), ("NOUN", "PROPN"), ("ADJ",)):
        rows = [row for row in words if pair.translation.tags[row] in tags]
        columns = [column for column in glosses if pair.sentence.tags[column] in tags]
        if len(rows) == len(columns) == 1:
            links[rows[0], columns[0]] = _LAST_OF_ITS_TAG
