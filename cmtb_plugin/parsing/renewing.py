"""Parsing again: all that a model wrote is renewed, and all that is the user's stays."""

import hashlib
import itertools
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from cmtb_plugin.corpus.authorship import (
    ARC,
    COLUMNS,
    Author,
    Authors,
    authors_of,
    emptied,
    has_record,
    is_changed,
    is_checked,
    new_words,
    with_checked,
    with_record,
)
from cmtb_plugin.corpus.sentence import BLANK, Sentence, Tree
from cmtb_plugin.parsing.columns import untagged
from cmtb_plugin.parsing.engine import Engine, Inventory

Parse = Callable[[Sequence[Sentence], bool], list[Tree]]
"""Fills the cells that are _. Unless its second argument is true, it replaces all arcs."""


def renew(
    sentences: Sequence[Sentence],
    parse: Parse,
    engine: Engine,
    keep: bool = False,
    record: bool = False,
) -> list[Tree]:
    """A sentence that has a record gets a new one, and with `record` so does every other."""
    approved = set(engine.card.approved)
    trees: dict[int, Tree] = {}
    waiting: dict[bool, list[tuple[int, Sentence, Authors | None]]] = {False: [], True: []}
    for place, sentence in enumerate(sentences):
        if is_final(sentence, approved):
            trees[place] = sentence.as_tree()
        elif is_checked(sentence):
            # Or else the mark would vouch for what the model adds.
            given = with_checked(sentence, "partly")
            waiting[True].append((place, given, _first_authors(given, True, Author.USER)))
        elif has_record(sentence):
            given, authors = _for_renewal(sentence, keep, engine.inventory.has_tagger)
            waiting[_has_arcs(given)].append((place, given, authors))
        else:
            first = _first_authors(sentence, keep, Author.INPUT) if record else None
            waiting[keep].append((place, sentence, first))
    for keeps, group in waiting.items():
        parsed = parse([given for _, given, _ in group], keeps) if group else []
        for (place, given, own), tree in zip(group, parsed, strict=True):
            if own is not None:
                new = new_words(sentences[place]) if has_record(sentences[place]) else ()
                tree = with_record(_with_gaps_of(given, tree, own), own, new)
            trees[place] = tree
    return [trees[place] for place in range(len(sentences))]


def is_final(sentence: Sentence, approved: Collection[str]) -> bool:
    """Whether it has a whole tree that the user has checked, or has tuned this model on."""
    is_users = is_checked(sentence) or (
        bool(approved) and has_record(sentence) and tree_key(sentence) in approved
    )
    return is_users and None not in sentence.heads and BLANK not in sentence.labels


def to_be_retagged(sentence: Sentence, inventory: Inventory) -> Sentence:
    """Tags and features that came with the input are given up. What the user has written since a
    parse is not."""
    if is_checked(sentence):
        return sentence
    if not has_record(sentence):
        return untagged(sentence, inventory)
    authors = authors_of(sentence)
    for column in ("tags", "features") if inventory.features else ("tags",):
        authors[column] = [Author.MODEL if by == Author.INPUT else by for by in authors[column]]
    return with_record(sentence, authors, new_words(sentence))


def afresh(sentence: Sentence) -> Sentence:
    """As if nobody had annotated it."""
    nobodys = {column: [Author.MODEL] * len(sentence) for column in COLUMNS}
    return with_checked(emptied(sentence, nobodys), None)


def tree_key(sentence: Sentence) -> str:
    """For `Card.approved`. The text cannot be read from it."""
    cells = sentence.words, sentence.tags, sentence.heads, sentence.labels
    return hashlib.sha256(ascii(cells).encode()).hexdigest()[:10]


def _has_arcs(sentence: Sentence) -> bool:
    return any(head is not None for head in sentence.heads) or set(sentence.labels) != {BLANK}


def _first_authors(sentence: Sentence, keep: bool, giver: Author) -> Authors:
    """Of the parse of a sentence without a record. Arcs that are kept are the user's."""
    authors = {}
    for column in COLUMNS:
        own = (Author.USER if keep else Author.MODEL) if column in ARC else giver
        of_gaps = {None: Author.MODEL, BLANK: Author.MODEL}
        authors[column] = list(map(of_gaps.get, getattr(sentence, column), itertools.repeat(own)))
    return authors


def _for_renewal(sentence: Sentence, keep: bool, has_tagger: bool) -> tuple[Sentence, Authors]:
    """What the model is handed, and whose each cell of its parse will be."""
    authors = authors_of(sentence)
    if keep and is_changed(sentence, ARC):
        kept = _first_authors(sentence, True, Author.USER)
        authors |= {column: kept[column] for column in ARC}
    # A model without a tagger needs the last one's tags.
    renewed = {name: own for name, own in authors.items() if has_tagger or name != "tags"}
    return emptied(sentence, renewed), authors


def _with_gaps_of(given: Sentence, tree: Tree, authors: Authors) -> Tree:
    """Features that the user has taken off a word stay off."""
    if Author.USER not in authors["features"]:
        return tree
    cells = zip(given.features, tree.features, authors["features"], strict=True)
    return replace(
        tree, features=tuple(old if by == Author.USER else new for old, new, by in cells)
    )
