"""What is the user's in the files that they give a model to learn from."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from cmtb_plugin.corpus.authorship import (
    ARC,
    Author,
    authors_of,
    emptied,
    has_record,
    is_changed,
    is_checked,
    is_touched,
    with_checked,
    without_record,
)
from cmtb_plugin.corpus.checked import checked_among
from cmtb_plugin.corpus.conll import read_annotated
from cmtb_plugin.corpus.copies import without_copies
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.parsing.batch import check_length
from cmtb_plugin.parsing.renewing import tree_key
from cmtb_plugin.storage.atomic import PathLike
from cmtb_plugin.voting.training_set import Example, Weights

HOW_TO_CHECK = "Mark those that you have checked with '# checked = yes', or give --checked."


@dataclass(frozen=True)
class Corrections:
    checked: list[Sentence]
    """Whole or partial trees in which all is the user's. Only these can judge a model.

    They have neither a record nor a mark, so that parsing replaces their arcs.
    """
    changed: list[Example] = field(default_factory=list)
    """Of parses that are not checked throughout, what the user has written."""
    untouched: int = 0
    approved: frozenset[str] = frozenset()
    """For `Card.approved`."""

    @property
    def sentences(self) -> list[Sentence]:
        return [*self.checked, *(example.sentence for example in self.changed)]

    @property
    def examples(self) -> list[Example]:
        return [*map(Example.of, self.checked), *self.changed]

    def __str__(self) -> str:
        trees = [sentence for sentence in self.checked if arcs_in([sentence])]
        others = len(self.checked) - len(trees)
        return " and ".join(
            [size_of(trees)] * bool(trees)
            + [f"{_counted(others, 'sentence')} without heads"] * bool(others)
            + [f"your changes in {_counted(len(self.changed), 'parse')}"] * bool(self.changed)
        )


def read_corrections(paths: Iterable[PathLike], which: str | None = None) -> Corrections:
    """`which` says which parses are checked throughout, as for `checked_among`."""
    marked = []
    for file in (without_copies(read_annotated(path)) for path in paths):
        for sentence, counts in zip(file, checked_among(file, which), strict=True):
            marked.append(with_checked(sentence) if counts else sentence)
    checked, changed, approved, untouched = [], [], set(), 0
    for sentence in without_copies(marked):
        if is_checked(sentence):
            checked.append(with_checked(without_record(sentence), None))
        elif has_record(sentence) and is_touched(sentence):
            changed.append(_users_changes(sentence))
        else:
            untouched += 1
            continue
        check_length(sentence)
        # The user may have approved the rest of a tree that they changed, so it is not to be lost.
        if has_record(sentence) and (is_checked(sentence) or is_changed(sentence, ARC)):
            approved.add(tree_key(sentence))
    if not checked and not changed:
        raise CmtbError(
            f"no sentence is yours: all {untouched:,} are as a model wrote them.\n{HOW_TO_CHECK}"
        )
    return Corrections(checked, changed, untouched, frozenset(approved))


def _users_changes(sentence: Sentence) -> Example:
    authors = authors_of(sentence)
    weights = (
        tuple(float(author != Author.MODEL) for author in authors[column])
        for column in ("heads", "tags", "features")
    )
    return Example(emptied(sentence, authors), Weights(*weights))


def sentence_key(sentence: Sentence) -> str:
    """The same however the words are split or annotated. The text cannot be read from it."""
    letters = "".join("".join(sentence.words).split())
    return hashlib.sha256(letters.encode()).hexdigest()[:10]


def arcs_in(trees: Sequence[Sentence]) -> int:
    return sum(head is not None for tree in trees for head in tree.heads)


def size_of(trees: Sequence[Sentence]) -> str:
    return f"{_counted(len(trees), 'tree')} of {_counted(sum(map(len, trees)), 'word')}"


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
