"""What the validator's levels 4 and 5 want the author to register with UD, and what to mend."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from cmtb_plugin.annotation.validating import Problem, validate
from cmtb_plugin.catalogue.languages import ud_code
from cmtb_plugin.corpus.sentence import Sentence

_FORMS = "https://quest.ms.mff.cuni.cz/udvalidator/cgi-bin/unidep/langspec"
FORMS = {
    "features": f"{_FORMS}/specify_feature.pl",
    "labels": f"{_FORMS}/specify_deprel.pl",
    "auxiliaries": f"{_FORMS}/specify_auxiliary.pl",
    "copulas": f"{_FORMS}/specify_auxiliary.pl",
    "words with spaces": f"{_FORMS}/specify_token_with_space.pl",
}
"""Where each kind is registered."""
_KINDS = {
    "unknown-deprel": "labels",
    "aux-lemma": "auxiliaries",
    "cop-lemma": "copulas",
    "invalid-word-with-space": "words with spaces",
}


class Unregistered(NamedTuple):
    kind: str
    name: str
    """Such as "Case=Erg on NOUN", "obl:tmod", or a lemma."""
    words: int
    sentence: Sentence
    word: int
    """Its use in the shortest sentence, counted from 0."""


class Findings(NamedTuple):
    is_known: bool
    """Whether UD has the language."""
    unregistered: list[Unregistered]
    errors: list[Problem]


def check(sentences: Sequence[Sentence], language: str) -> Findings:
    """By the lists that came with the validator."""
    from udtools.data import Data

    lists, code = Data(), ud_code(language)
    is_known = lists.is_known_language(code)
    errors, uses = [], {}
    for problem in validate(sentences, code, 5):
        kind = "features" if problem.rule.startswith("feature-") else _KINDS.get(problem.rule)
        if kind is None or problem.word is None:
            errors += [problem] * problem.is_error
            continue
        sentence, word = problem.sentence, problem.word
        own = lists.get_feats_for_language(sentence.misc_value(word, "Lang") or code)
        for name in _names(kind, sentence, word, own):
            # A new language is given UD's own labels.
            if is_known or kind != "labels" or ":" in name:
                uses[kind, name, id(sentence), word] = sentence
    counts = Counter((kind, name) for kind, name, _, _ in uses)
    found = {
        (kind, name): Unregistered(kind, name, counts[kind, name], sentence, word)
        for (kind, name, _, word), sentence in sorted(uses.items(), key=lambda x: -len(x[1]))
    }
    return Findings(is_known, [found[key] for key in sorted(found)], errors)


def _names(kind: str, sentence: Sentence, word: int, features: dict[str, Any]) -> Iterator[str]:
    if kind == "labels":
        yield sentence.labels[word]
    elif kind == "words with spaces":
        yield from (x for x in {sentence.words[word], sentence.lemmas[word]} if len(x.split()) > 1)
    elif kind == "features":
        tag = sentence.tags[word]
        for name, _, values in (x.partition("=") for x in sentence.features[word].split("|")):
            listed = features.get(name, {})
            permitted = listed["byupos"].get(tag, {}) if listed.get("permitted") else {}
            yield from (f"{name}={x} on {tag}" for x in values.split(",") if not permitted.get(x))
    else:
        yield sentence.lemmas[word]
