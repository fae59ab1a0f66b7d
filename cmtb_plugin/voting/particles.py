"""Function words that the translations have no word for, and that links therefore cannot teach.

Such a word is frequent, no tag gets many of its votes, and it keeps to one side of verbs or of
nouns. It is made an auxiliary of that verb, or a determiner of that noun.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from cmtb_plugin.corpus.lines import lookup_form
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.voting.training_set import Example, Weights

_FEWEST_OCCURRENCES = 15
_MOST_VOTES_FOR_A_TAG = 0.15
_LEAST_SHARE_OF_A_HOST = 0.55
_FIRM_VOTE = 0.5
"""An occurrence with this much for one tag is another word of the same spelling."""
_WEIGHT = 0.5
_TAG_BESIDE = {"VERB": "AUX", "AUX": "AUX", "NOUN": "DET", "PROPN": "DET"}

Votes = Sequence[Mapping[str, float]]


class Role(NamedTuple):
    tag: str
    host: int
    """1 for the next word, -1 for the one before."""


def find_particles(tagged: Sequence[Sentence], votes: Sequence[Votes]) -> dict[str, Role]:
    occurrences: Counter[str] = Counter()
    tags: defaultdict[str, Counter[str]] = defaultdict(Counter)
    roles: defaultdict[str, Counter[Role]] = defaultdict(Counter)
    for sentence, own in zip(tagged, votes, strict=True):
        for index, form in enumerate(map(lookup_form, sentence.words)):
            occurrences[form] += 1
            tags[form].update(own[index])
            roles[form].update(_roles(sentence, index))
    return {
        form: role
        for form, count in occurrences.items()
        if count >= _FEWEST_OCCURRENCES and any(map(str.isalpha, form))
        if max(tags[form].values(), default=0) < _MOST_VOTES_FOR_A_TAG * count
        for role, times in roles[form].most_common(1)
        if times >= _LEAST_SHARE_OF_A_HOST * count
    }


def with_particles(example: Example, votes: Votes, particles: Mapping[str, Role]) -> Example:
    sentence = example.sentence
    tags, heads, labels = list(sentence.tags), list(sentence.heads), list(sentence.labels)
    weights, of_tags, of_features = map(list, example.weights)
    for index, word in enumerate(sentence.words):
        role = particles.get(lookup_form(word))
        if role is None or max(votes[index].values(), default=0) >= _FIRM_VOTE:
            continue
        of_features[index] *= tags[index] == role.tag
        tags[index], of_tags[index] = role.tag, _WEIGHT
        if role in _roles(sentence, index):
            head = index + 1 + role.host
            # An auxiliary has no dependents: they go to its own head.
            head = (tags[head - 1] == "AUX" and heads[head - 1]) or head
            if head != index + 1:
                heads = [None if above == index + 1 else above for above in heads]
                heads[index], labels[index], weights[index] = head, role.tag.lower(), _WEIGHT
    changed = replace(sentence, tags=tuple(tags), heads=tuple(heads), labels=tuple(labels))
    return Example(changed, Weights(tuple(weights), tuple(of_tags), tuple(of_features)))


def _roles(sentence: Sentence, index: int) -> Iterator[Role]:
    for host in (-1, 1):
        is_inside = 0 <= index + host < len(sentence)
        if is_inside and (tag := _TAG_BESIDE.get(sentence.tags[index + host])):
            yield Role(tag, host)
