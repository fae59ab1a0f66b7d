"""Lemmas from a few trees: a dictionary, and for other words the edits of words that look alike.

A lemmatizer is plain JSON, so that a card can hold it. All its tables are by tag:

    words      form -> lemma
    lowered    the tags whose lemmas lose the capitals of their forms
    suffixes   a form's ending -> [letters to cut from the end, letters to add]
    prefixes   likewise for its beginning, with everything spelt backwards
"""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from difflib import SequenceMatcher
from typing import Any

from cmtb_plugin.corpus.sentence import BLANK, Sentence

Lemmatizer = dict[str, Any]
_Edit = tuple[int, str]

_LONGEST_ENDING = 7
_SHORTER_ENDING_WEIGHT = 1.0
"""The vote of the next shorter ending counts as this many words."""


def learn_lemmas(trees: Iterable[Sentence], start: Lemmatizer | None = None) -> Lemmatizer | None:
    """None if there is no lemma to learn from. Where the trees and `start` differ, they win."""
    counts = Counter(
        entry
        for tree in trees
        for entry in zip(tree.tags, tree.words, tree.lemmas, strict=True)
        if entry[2] != BLANK
    )
    if not counts:
        return start
    words = {tag: dict(lemmas) for tag, lemmas in (start["words"] if start else {}).items()}
    for (tag, form, lemma), _ in reversed(counts.most_common()):
        words.setdefault(tag, {})[form] = lemma
    learnt: Lemmatizer = {"words": words, "lowered": [], "suffixes": {}, "prefixes": {}}
    for tag, lemmas in words.items():
        kept = [lemma != lemma.lower() for form, lemma in lemmas.items() if form != form.lower()]
        if sum(kept) < len(kept) / 2 or not (kept or tag == "PROPN"):
            learnt["lowered"].append(tag)
        pairs = dict.fromkeys((form.lower(), lemma.lower()) for form, lemma in lemmas.items())
        edits = [(form, *found) for form, lemma in pairs if (found := _edits(form, lemma))]
        learnt["prefixes"][tag] = _rules([(form[::-1], edit) for form, edit, _ in edits])
        learnt["suffixes"][tag] = _rules([(form, edit) for form, _, edit in edits])
    return learnt


def lemma_of(lemmatizer: Lemmatizer, form: str, tag: str) -> str:
    known = lemmatizer["words"].get(tag, {})
    if form in known:
        return known[form]
    if tag in lemmatizer["lowered"] and form != form.lower():
        # Unlike str.lower, this leaves no second dot on the i of İ.
        form = form.replace("İ", "i").lower()
    if form in known:
        return known[form]
    cut_start, prefix = _rule_for(form[::-1], lemmatizer["prefixes"].get(tag, {}))
    cut_end, suffix = _rule_for(form, lemmatizer["suffixes"].get(tag, {}))
    stem = form[cut_start : len(form) - cut_end]
    lemma = (prefix[::-1] + stem + suffix).strip() if stem.strip() else form
    return unicodedata.normalize("NFC", lemma)


def _edits(form: str, lemma: str) -> tuple[_Edit, _Edit] | None:
    """Those of the beginning and of the end. None for an irregular word, such as went and go."""
    stem = SequenceMatcher(None, form, lemma).find_longest_match()
    if stem.size < min(2, len(form)):
        return None
    start, end = lemma[: stem.b], lemma[stem.b + stem.size :]
    return (stem.a, start[::-1]), (len(form) - stem.a - stem.size, end)


def _rules(examples: list[tuple[str, _Edit]]) -> dict[str, list[Any]]:
    """The likeliest edit for each ending, where that is not the one of a shorter ending."""
    votes: defaultdict[str, Counter[_Edit]] = defaultdict(Counter)
    for form, edit in examples:
        for length in range(min(len(form), _LONGEST_ENDING) + 1):
            votes[form[len(form) - length :]][edit] += 1
    shares: dict[str, dict[_Edit, float]] = {}
    rules: dict[str, list[Any]] = {}
    for ending in sorted(votes, key=len):
        shorter = shares[ending[1:]] if ending else {(0, ""): 1.0}
        total = votes[ending].total() + _SHORTER_ENDING_WEIGHT
        shares[ending] = {
            edit: (votes[ending][edit] + _SHORTER_ENDING_WEIGHT * shorter.get(edit, 0)) / total
            for edit in (*shorter, *votes[ending])
        }
        # An edit cuts no letter that the ending does not show.
        fitting = [edit for edit in shares[ending] if edit[0] <= len(ending)]
        best = max(fitting, key=shares[ending].__getitem__)
        if best != _rule_for(ending, rules):
            rules[ending] = list(best)
    return rules


def _rule_for(form: str, rules: dict[str, list[Any]]) -> _Edit:
    for start in range(max(len(form) - _LONGEST_ENDING, 0), len(form) + 1):
        if rule := rules.get(form[start:].lower()):
            return rule[0], rule[1]
    return 0, ""
