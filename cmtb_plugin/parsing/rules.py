"""What level 3 of UD's validator asks of a tree, in every language.

A set of heads, labels or tags is an int with one bit for each. Words count from 1.
"""

import functools
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from cmtb_plugin.corpus.sentence import BLANK, universal_label
from cmtb_plugin.corpus.universal import UNIVERSAL_LABELS, UNIVERSAL_TAGS


def _but(names: str) -> str:
    return " ".join(UNIVERSAL_TAGS - {"PUNCT", *names.split()})


_TAGS_OF = {
    "advmod": "ADV ADJ CCONJ DET PART SYM",
    "aux": "AUX",
    "case": _but("PROPN ADJ PRON DET NUM AUX"),
    "cc": _but("NOUN PROPN ADJ PRON DET NUM VERB AUX INTJ"),
    "cop": "AUX PRON DET SYM",
    "det": "DET PRON",
    "expl": "PRON DET PART",
    "fixed": _but("PROPN"),
    "goeswith": "",
    "mark": _but("NOUN PROPN ADJ PRON DET NUM AUX INTJ"),
    "nummod": "NUM NOUN SYM",
    "punct": "PUNCT",
    "root": " ".join(UNIVERSAL_TAGS),
}
"""Any other label takes any tag but PUNCT. For goeswith, see `Traits.note_broken`."""
_OF_ANY_FUNCTION_WORD = "goeswith reparandum conj punct"
_DEPENDENTS_OF = {
    "aux": f"{_OF_ANY_FUNCTION_WORD} fixed cc",
    "case": f"{_OF_ANY_FUNCTION_WORD} fixed cc advmod obl",
    "cc": f"{_OF_ANY_FUNCTION_WORD} fixed",
    "clf": f"{_OF_ANY_FUNCTION_WORD} fixed cc advmod obl",
    "cop": f"{_OF_ANY_FUNCTION_WORD} fixed cc",
    "det": f"{_OF_ANY_FUNCTION_WORD} fixed cc advmod obl det case clf flat compound discourse "
    "parataxis",
    "fixed": _OF_ANY_FUNCTION_WORD,
    "goeswith": "",
    "mark": f"{_OF_ANY_FUNCTION_WORD} fixed cc advmod obl",
    "punct": "punct",
}
"""Any other label takes any dependent."""
_OF_OTHER_SCHEMES = frozenset({"dobj", "nsubjpass", "subj", "comp", "mod"})
"""From UD's version 1, and from SUD."""
_MOST_STRAY_LABELS = 2

HEAD, LABEL, TAG = range(3)
EVERY = -1

Domain = tuple[int, int, int]
"""The heads, labels and tags that are left to a word."""
Conflict = list[tuple[int, int, int]]
"""What cannot all be true. Each item says that a word has a HEAD, LABEL or TAG of some set."""


class Analysis(NamedTuple):
    """Item 0 of each list stands for the root, whose head is -1."""

    heads: list[int]
    labels: list[int]
    tags: list[int]


def is_ud(labels: Iterable[str]) -> bool:
    """Whether these are the labels of UD 2. A slip in a user's trees makes no other scheme."""
    stray = set(map(universal_label, labels)) - UNIVERSAL_LABELS - {BLANK}
    return len(stray) <= _MOST_STRAY_LABELS and stray.isdisjoint(_OF_OTHER_SCHEMES)


class Rules:
    """The rules, for the numbers of these labels and tags. A tag that UD lacks fits any label."""

    def __init__(self, labels: tuple[str, ...], tags: tuple[str, ...]) -> None:
        self.label_names, self.tag_names = labels, tags
        self.kinds = list(map(universal_label, labels))
        other_tags = _bits(tags, set(tags) - UNIVERSAL_TAGS)
        self.tags_of = tuple(
            self.tags(_TAGS_OF.get(x, _but(""))) | other_tags * (x != "goeswith")
            for x in self.kinds
        )
        self.dependents_of = tuple(
            self.labels(_DEPENDENTS_OF[x]) if x in _DEPENDENTS_OF else EVERY for x in self.kinds
        )
        self.same_kind = [self.labels(kind) for kind in self.kinds]
        self.root, self.punct, self.det = map(self.labels, ("root", "punct", "det"))
        self.advmod, self.obl, self.fixed = map(self.labels, ("advmod", "obl", "fixed"))
        self.goeswith = self.labels("goeswith")
        self.head_first = self.labels("conj fixed flat goeswith appos")
        self.subjects = self.labels("nsubj csubj") & ~_bits(labels, ("nsubj:outer", "csubj:outer"))
        self.objects = self.labels("obj")
        self.of_possessives = self.labels("appos acl nmod")
        self.of_clauses = self.labels("cop nsubj csubj")
        self.nominal_roles = self.labels("nsubj obj iobj obl vocative dislocated expl nmod")
        self.nominals, self.proper = self.tags("NOUN PROPN PRON"), self.tags("PROPN")

    def labels(self, universal: str) -> int:
        """With their subtypes."""
        return _bits(self.kinds, universal.split())

    def tags(self, names: str) -> int:
        return _bits(self.tag_names, names.split())

    def labels_under(self, word: int, head: int) -> int:
        if head == 0:
            return self.root
        if head > word:
            return ~(self.root | self.head_first)
        return ~self.root if head == word - 1 else ~(self.root | self.goeswith)


rules_for = functools.lru_cache(maxsize=32)(Rules)


@functools.lru_cache(maxsize=1_000)
def labels_fitting(tags: int, tags_of: tuple[int, ...]) -> int:
    return sum(1 << label for label, own in enumerate(tags_of) if own & tags)


class Traits:
    """What the user has fixed in one sentence, and how its words' features bend the rules."""

    def __init__(self, rules: Rules, has_arcs: bool = False) -> None:
        self.rules, self.has_arcs = rules, has_arcs
        self.domains: dict[int, Domain] = {}
        """For the words whose label or tag is the user's."""
        self.tags_of: dict[int, tuple[int, ...]] = {}
        """For the words that do not go by `Rules.tags_of`."""
        self.proper: dict[int, int] = {}
        self.negations: dict[int, int] = {}
        self.possessives: dict[int, int] = {}
        """Each gives the tags under which a word counts as such."""

    def note_given(self, word: int, features: str) -> None:
        rules = self.rules
        if outer := self._note(word, features, EVERY):
            self.tags_of[word] = tuple(EVERY if tags & outer else 0 for tags in rules.tags_of)
            self.proper[word] = EVERY if outer & rules.proper else 0

    def note_guessed(self, word: int, features: str, tag: int) -> None:
        """Such features go with their tag, and an ExtPos goes if the label has no use for it."""
        if outer := self._note(word, features, 1 << tag):
            self.tags_of[word] = tuple(x | 1 << tag if x & outer else x for x in self.rules.tags_of)

    def note_broken(self, word: int) -> None:
        """The word may be the later part of one that a typo has broken."""
        pairs = zip(self.rules.kinds, self.rules.tags_of, strict=True)
        self.tags_of[word] = tuple(self.rules.tags("X") if x == "goeswith" else y for x, y in pairs)

    def _note(self, word: int, features: str, tags: int) -> int:
        """Gives the ExtPos: the tag as which the word and its fixed expression act."""
        values = dict(item.partition("=")[::2] for item in features.split("|"))
        if values.get("Polarity") == "Neg":
            self.negations[word] = tags & self.rules.tags("PART ADV")
        if values.get("Poss") == "Yes":
            self.possessives[word] = tags
        return self.rules.tags(values.get("ExtPos", ""))


def tree_conflicts(heads: list[int], moved: Iterable[int]) -> Iterator[Conflict]:
    """A second root, or a cycle. There was neither before these words got their heads."""
    if heads.count(0) > 1:
        first = heads.index(0)
        yield [(first, HEAD, 1), (heads.index(0, first + 1), HEAD, 1)]
    for word in moved:
        passed = 0
        while word > 0 and not passed >> word & 1:
            passed, word = passed | 1 << word, heads[word]
        if word:
            cycle = [word]
            while heads[cycle[-1]] != word:
                cycle.append(heads[cycle[-1]])
            members = sum(1 << member for member in cycle)
            yield [(member, HEAD, members) for member in cycle]


def family_conflicts(tree: Analysis, head: int, traits: Traits) -> Iterator[Conflict]:
    """Those among a word and its dependents."""
    rules, (heads, labels, tags) = traits.rules, tree
    label, tag, below = labels[head], 1 << tags[head], 1 << head
    dependents, word, present, repeated = [], 0, 0, 0
    for _ in range(heads.count(head)):
        word = heads.index(head, word + 1)
        dependents.append(word)
        kind = rules.same_kind[labels[word]]
        repeated |= present & (rules.subjects if kind & rules.subjects else kind)
        present |= 1 << labels[word]

    def having(kinds: int) -> list[Conflict]:
        return [[(x, HEAD, below), (x, LABEL, kinds)] for x in dependents if kinds >> labels[x] & 1]

    if present & ~rules.dependents_of[label]:
        for word in dependents:
            yield from _leaf_conflicts(tree, word, traits)
    for kinds in (rules.subjects, rules.objects):
        if repeated & kinds:
            found = having(kinds)
            yield from (a + b for n, b in enumerate(found) for a in found[:n])
    if present & rules.fixed and tag & (proper := traits.proper.get(head, rules.proper)):
        yield from ([(head, TAG, proper), *found] for found in having(rules.fixed))
    is_nominal = tag & rules.nominals and 1 << label & rules.nominal_roles
    if is_nominal and present & rules.obl and not present & rules.of_clauses:
        nominal = [(head, TAG, rules.nominals), (head, LABEL, rules.nominal_roles)]
        nominal += [(word, LABEL, ~rules.of_clauses) for word in dependents]
        yield from (found + nominal for found in having(rules.obl))


def _leaf_conflicts(tree: Analysis, word: int, traits: Traits) -> Iterator[Conflict]:
    """A function word has hardly any dependents. It may be negated, and a possessive has more."""
    rules, head = traits.rules, tree.heads[word]
    kind, allowed = rules.same_kind[tree.labels[head]], rules.dependents_of[tree.labels[head]]
    conflict = [(head, LABEL, kind), (word, HEAD, 1 << head)]
    for whose, tags, more in (
        (word, traits.negations.get(word), rules.advmod * (kind != rules.punct)),
        (head, traits.possessives.get(head), rules.of_possessives * (kind == rules.det)),
    ):
        if tags and tags >> tree.tags[whose] & 1:
            allowed |= more
        elif tags:
            conflict.append((whose, TAG, ~tags))
    if not allowed >> tree.labels[word] & 1:
        yield [*conflict, (word, LABEL, ~allowed)]


def punctuation_conflicts(tree: Analysis, mark: int, rules: Rules) -> Iterator[Conflict]:
    """Its arc passes only over its head's phrase, and parts no word from that word's head."""
    heads, head = tree.heads, tree.heads[mark]
    step = 1 if head > mark else -1
    if not head or head == mark + step or not rules.punct >> tree.labels[mark] & 1:
        return
    between, is_mark = range(mark + step, head, step), (mark, LABEL, rules.punct)
    phrase = {head, mark}
    for word in between:
        path = path_up(heads, word, phrase)
        if path[-1]:
            phrase.update(path)
        else:
            outside, beyond = sum(1 << x for x in path), (-1 << word if step > 0 else ~(-1 << word))
            yield [
                is_mark,
                (mark, HEAD, beyond & ~outside),
                *((x, HEAD, outside) for x in path[:-1]),
            ]
            return
    behind = range(1, mark) if step > 0 else range(mark + 1, len(heads))
    crossing = [word for word in between if heads[word] in behind]
    crossing += [word for word in behind if heads[word] in between]
    if crossing:
        path = path_up(heads, head, ())
        above = sum(1 << x for x in path)
        kept = [is_mark, (mark, HEAD, 1 << head), *((x, HEAD, above) for x in path[:-1])]
        yield from ([*kept, (x, HEAD, 1 << heads[x])] for x in crossing if heads[x] not in path)


def path_up(heads: list[int], word: int, ends: Collection[int]) -> list[int]:
    """From the word through its heads to one of `ends`, or else to 0."""
    path = [word]
    while word and word not in ends:
        word = heads[word]
        path.append(word)
    return path


def _bits(names: Sequence[str], chosen: Collection[str]) -> int:
    return sum(1 << number for number, name in enumerate(names) if name in chosen)


class Suspects(NamedTuple):
    """For all words of a batch, whether a rule may be broken there. None is anywhere else."""

    words: np.ndarray
    families: np.ndarray
    marks: np.ndarray


def suspects(
    rules: Rules, is_word: np.ndarray, heads: np.ndarray, labels: np.ndarray, tags: np.ndarray
) -> Suspects:
    """A quick look at a whole batch, by the rules without their exceptions."""
    sentences, places = is_word.nonzero()
    numbers, width = places + 1, max(len(rules.kinds), len(rules.tag_names))
    parents = np.arange(len(heads)) - numbers + np.where(heads, heads, numbers)

    def among(choices: int, found: np.ndarray = labels) -> np.ndarray:
        return _table((choices,), width)[0][found]

    def count(chosen: np.ndarray) -> np.ndarray:
        return np.bincount(parents[chosen], minlength=len(heads))

    words = ~_table(rules.tags_of, width)[labels, tags]
    words |= (among(rules.root) != (heads == 0)) | among(rules.head_first) & (heads > numbers)
    is_nominal = among(rules.nominals, tags) & among(rules.nominal_roles)
    families = (
        (count(~_table(rules.dependents_of, width)[labels[parents], labels]) > 0)
        | (np.maximum(count(among(rules.subjects)), count(among(rules.objects))) > 1)
        | (count(among(rules.fixed)) > 0) & among(rules.proper, tags)
        | (count(among(rules.obl)) > 0) & is_nominal
    )
    # A mark is safe if no arc crosses its own, the root's arc included.
    marks = among(rules.punct) & (heads > 0)
    padded = np.zeros(is_word.shape, np.int16)
    padded[is_word] = heads
    low, high = (end(heads, numbers)[marks, None] for end in (np.minimum, np.maximum))
    ends = np.arange(1, is_word.shape[1] + 1), padded[sentences[marks]]
    inside, outside = [(low < x) & (x < high) for x in ends], [(x < low) | (high < x) for x in ends]
    marks[marks] = (inside[0] & outside[1] | outside[0] & inside[1]).any(axis=1)
    return Suspects(words, families, marks)


@functools.lru_cache(maxsize=512)
def _table(sets: tuple[int, ...], width: int) -> np.ndarray:
    return np.array([[chosen >> number & 1 for number in range(width)] for chosen in sets], bool)
