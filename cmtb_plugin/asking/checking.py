"""Checking an answer: its sound part, and its faults in words that a model can act on."""

import itertools
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from cmtb_plugin.asking.placing import Placed, place_tokens, place_words
from cmtb_plugin.asking.question import Question
from cmtb_plugin.asking.replies import Row
from cmtb_plugin.corpus.sentence import BLANK, Sentence, universal_label
from cmtb_plugin.corpus.universal import UNIVERSAL_LABELS, UNIVERSAL_TAGS
from cmtb_plugin.segmentation.tokens import Token, composed

_FEATURE = re.compile(r"[A-Z][A-Za-z0-9]*(\[[a-z0-9]+\])?=[A-Z0-9][A-Za-z0-9]*(,[A-Z0-9]\w*)*")
_MOST_ROWS = 500
"""A model that loops writes thousands."""


class Fault(NamedTuple):
    kind: str
    message: str


class Checked(NamedTuple):
    tree: Sentence | None
    """Blank wherever the answer is at fault. None if nothing of it is sound."""
    faults: list[Fault]

    @property
    def merit(self) -> tuple[bool, float]:
        """Of two answers to one question, the one with more is kept."""
        if self.tree is None:
            return False, 0
        blanks = self.tree.heads.count(None) + (self.tree.tags + self.tree.labels).count(BLANK)
        return not self.faults, 3 - blanks / len(self.tree)


class _Word(NamedTuple):
    number: int
    form: str
    lemma: str = BLANK
    tag: str = BLANK
    features: str = BLANK
    head: str = BLANK
    label: str = BLANK


def check(question: Question, rows: Sequence[Row]) -> Checked:
    rows, faults = rows[:_MOST_ROWS], list[Fault]()
    words = [_word(row, question, faults) for row in rows if row.last is None]
    if question.keep_words:
        placed = place_words(question.sentence, [word.form for word in words])
    else:
        placed = place_tokens(question.sentence, list(_tokens(rows, words)))
    faults += _faults_of_words(placed, words)
    heads = _heads(words, faults)
    numbers = {source: n for n, source in enumerate(placed.sources, 1) if source is not None}
    numbers[-1] = 0
    cells: list[tuple[str, str, str, int | None, str]] = []
    for source in placed.sources:
        if source is None:
            cells.append((BLANK, BLANK, BLANK, None, BLANK))
            continue
        word, head = words[source], heads[source]
        lemma = composed(word.lemma) if question.lemmas else BLANK
        features = _features(word, faults) if question.features else BLANK
        tag, label = _tag(word, faults), _label(word, question.subtypes, faults)
        number = None if head is None else numbers.get(head)
        cells.append((lemma, tag, features, number, BLANK if number is None else label))
    names = "lemmas", "tags", "features", "heads", "labels"
    columns: dict[str, Any] = dict(zip(names, zip(*cells, strict=True), strict=True))
    tree = replace(placed.sentence, **columns)
    is_empty = set(tree.heads) == {None} and set(tree.tags) == {BLANK}
    return Checked(None if is_empty else tree, faults)


def written(rows: Sequence[Row]) -> str:
    """The text that the rows spell."""
    inside = {n for row in rows if row.last for n in range(row.number, row.last + 1)}
    return " ".join(row.cells[0] for row in rows if row.last or row.number not in inside)


def _word(row: Row, question: Question, faults: list[Fault]) -> _Word:
    cells = row.cells
    # Models know CoNLL-U so well that they may write it whatever they are asked for.
    if len(cells) in (7, 8, 9) and cells[5].isdecimal() and cells[2].isupper():
        return _Word(row.number, *cells[:3], *cells[4:7])
    names = ["form", *["lemma"] * question.lemmas, "tag", *["features"] * question.features]
    names += ["head", "label"]
    if (extra := len(cells) - len(names)) > 0 and cells[-2].isdecimal():
        spaced = " ".join(cells[: extra + 1])
        if spaced in question.sentence.text or spaced in question.sentence.words:
            cells = (spaced, *cells[extra + 1 :])
    if len(cells) == len(names):
        return _Word(row.number, **dict(zip(names, cells, strict=True)))
    problem = f"has {len(cells) + 1} columns, not {len(names) + 1}"
    faults.append(Fault("columns", f"The line of {_quoted(cells[0])} {problem}."))
    return _Word(row.number, cells[0])


def _tokens(rows: Sequence[Row], words: Sequence[_Word]) -> Iterator[Token]:
    ranges = {row.number: row for row in rows if row.last is not None}
    index = 0
    while index < len(words):
        row, form = ranges.get(words[index].number), words[index].form
        size = max((row.last or 0) - row.number + 1, 1) if row else 1
        forms = tuple(composed(word.form) for word in words[index : index + size])
        if row and size > 1:
            # The words of "du" are "de le", but no token hides a whole phrase.
            is_sound = len(forms) == size and len("".join(forms)) <= 2 * len(row.cells[0]) + 4
            form = row.cells[0] if is_sound else ""
        yield Token(form, forms)
        index += size


def _faults_of_words(placed: Placed, words: Sequence[_Word]) -> Iterator[Fault]:
    pairs = zip(placed.sources, placed.sentence.words, strict=True)
    for is_missing, run in itertools.groupby(pairs, lambda pair: pair[0] is None):
        if is_missing:
            lacking = _quoted(" ".join(word for _, word in run))
            yield Fault("words", f"The words do not give back {lacking} as the sentence has it.")
    if extra := [word.form for index, word in enumerate(words) if index not in placed.sources]:
        yield Fault("words", f"{_quoted(' '.join(extra))} does not match the sentence's words.")


def _heads(words: Sequence[_Word], faults: list[Fault]) -> list[int | None]:
    """Indices of words, and -1 for the root. The arcs that are left fit into a tree."""

    def drop(indices: Sequence[int], problem: str) -> None:
        names = ", ".join(_quoted(words[index].form) for index in indices[:4])
        faults.append(Fault("tree", f"{problem}: {names}."))
        for index in indices:
            heads[index] = None

    counts = Counter([0, *(word.number for word in words)])
    places = {0: -1} | {word.number: index for index, word in enumerate(words)}
    places = {number: place for number, place in places.items() if counts[number] == 1}
    if len(places) <= len(words):
        faults.append(Fault("tree", "The IDs do not count the words from 1, each once."))
    heads = [places.get(int(w.head)) if re.fullmatch(r"\d{1,4}", w.head) else None for w in words]
    if lost := [index for index, head in enumerate(heads) if head is None]:
        drop(lost, "HEAD is not the ID of a word")
    roots = [index for index, head in enumerate(heads) if head == -1]
    if len(roots) > 1:
        named = [index for index in roots if words[index].label.lower() == "root"]
        drop([i for i in roots if [i] != named], "Only one word may have HEAD 0, but so have")
    for start in range(len(words)):
        path, index = [], start
        while index not in path and (head := heads[index]) is not None and head >= 0:
            path.append(index)
            index = head
        if index in path:
            drop(path[path.index(index) :], "The heads form a cycle")
    return heads


def _tag(word: _Word, faults: list[Fault]) -> str:
    if word.tag.upper() in UNIVERSAL_TAGS:
        return word.tag.upper()
    faults.append(Fault("tags", f"{_quoted(word.form)}: {_quoted(word.tag)} is no UPOS of UD."))
    return BLANK


def _label(word: _Word, subtypes: Collection[str], faults: list[Fault]) -> str:
    label = word.label.lower()
    if universal_label(label) not in UNIVERSAL_LABELS:
        problem = f"{_quoted(word.label)} is no DEPREL of UD"
    elif (universal_label(label) == "root") != (word.head == "0"):
        problem = "the word with HEAD 0, and no other, has DEPREL root"
    else:
        return label if label in subtypes else universal_label(label)
    faults.append(Fault("labels", f"{_quoted(word.form)}: {problem}."))
    return BLANK


def _features(word: _Word, faults: list[Fault]) -> str:
    sound = {}
    for feature in word.features.split("|"):
        name, _, values = feature.partition("=")
        if _FEATURE.fullmatch(feature) and name not in sound:
            sound[name] = f"{name}={','.join(sorted(set(values.split(',')), key=str.lower))}"
        elif feature != BLANK:
            problem = f"{_quoted(feature)} is not a feature such as Case=Nom, or is given twice"
            faults.append(Fault("features", f"{_quoted(word.form)}: {problem}."))
    return "|".join(sorted(sound.values(), key=str.lower)) or BLANK


def _quoted(text: str) -> str:
    return f"'{text}'" if len(text) <= 60 else f"'{text[:60]}...'"
