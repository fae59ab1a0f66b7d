"""The decoder against UD's validator itself."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

from cmtb_plugin.annotation.validating import validate
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.parsing import search
from cmtb_plugin.parsing.arcs import _TAG_WEIGHT
from cmtb_plugin.parsing.columns import with_id_and_text
from cmtb_plugin.parsing.decoder import decode_batch
from cmtb_plugin.parsing.parser import Parser
from cmtb_plugin.parsing.valid_trees import _COST_OF_MOVING
from tests.parsing.fakes import UD_LABELS, FakeEngine, RandomEngine, partial
from tests.parsing.test_decoder import TREES

FEW_LABELS = ["root", "nsubj", "obj", "obl", "conj", "case", "det", "punct", "nmod"]
FEW_TAGS = ["NOUN", "ADP", "DET", "PUNCT"]


def sentences(lengths, seed=0):
    return [
        with_id_and_text(Sentence.from_words([f"{seed}w{n}w{i}" for i in range(length)]), n)
        for n, length in enumerate(lengths)
    ]


def errors(trees):
    return [problem for problem in validate(trees) if problem.is_error]


def validity(trees):
    named = [
        replace(tree, other_lines=((0, f"# sent_id = {n}"), (0, f"# text = {tree.text}")))
        for n, tree in enumerate(trees)
    ]
    refused = {id(problem.sentence) for problem in errors(named)}
    return [id(tree) not in refused for tree in named]


def unruled(engine, sentence):
    """The best heads, then the best label under each, and the best tags."""
    arcs, labels, tags, _ = engine.tables(sentence)
    heads, own = decode_batch(arcs[None], np.array([len(arcs)]))[0].tolist(), engine.inventory
    rows = [dict(zip(own.labels, labels[w, head], strict=True)) for w, head in enumerate(heads)]
    return sentence.as_tree(
        heads=tuple(heads),
        labels=tuple(
            max(own.inner_labels if head else own.root_labels, key=row.get)
            for head, row in zip(heads, rows, strict=True)
        ),
        tags=tuple(own.tags[tag] for tag in tags.argmax(axis=1)),
    )


@pytest.mark.parametrize(
    "engine",
    [
        RandomEngine(lemmas={"words": {}, "lowered": [], "suffixes": {}, "prefixes": {}}),
        RandomEngine(FEW_LABELS, FEW_TAGS),
        RandomEngine(["root", "nsubj", "conj", "aux"], ["PUNCT", "NOUN"], features=[]),
    ],
    ids=["all of UD", "few labels", "too few labels"],
)
def test_random_scores_give_valid_trees_with_and_without_given_tags(engine):
    plain, generator = sentences([*range(1, 13)] * 2 + [30]), np.random.default_rng(0)
    tags = [*engine.inventory.tags, "PUNCT", "_"]
    tagged = [replace(s, tags=tuple(generator.choice(tags, len(s)).tolist())) for s in plain]
    assert np.mean(validity([unruled(engine, sentence) for sentence in plain])) < 0.4
    for given in (plain, tagged):
        trees = Parser(engine).parse_sentences(given)
        assert errors(trees) == []
        for old, new in zip(given, trees, strict=True):
            assert all(x in ("_", y) for x, y in zip(old.tags, new.tags, strict=True))


def test_a_tree_is_valid_even_if_every_search_gives_up(monkeypatch):
    for name in ("_WORDS_SEARCHED", "_FEWEST_TREES", "_GREEDY_TREES"):
        monkeypatch.setattr(search, name, 1)
    given = [replace(s, tags=("PUNCT", "_", "_") * 4) for s in sentences([12] * 20)]
    assert errors(Parser(RandomEngine()).parse_sentences(given)) == []


def test_a_valid_best_tree_is_not_changed():
    engine, given = RandomEngine(features=[]), sentences([2, 3, 4] * 40)
    best = [unruled(engine, sentence) for sentence in given]
    pairs = zip(best, Parser(engine).parse_sentences(given), strict=True)
    kept = [
        (old, new)
        for (old, new), is_valid in zip(pairs, validity(best), strict=True)
        if is_valid and "goeswith" not in old.labels
    ]
    assert len(kept) > 20 and all(old == new for old, new in kept)


def better_trees(engine, tree):
    """Every analysis that scores more, by enumeration."""
    arcs, labels, tags, _ = engine.tables(replace(tree, tags=("_",) * len(tree)))
    tags, first = _TAG_WEIGHT * tags, unruled(engine, tree.without_tags())
    for word in np.flatnonzero(np.array(first.labels) == "punct"):
        labels[word, 1:] = labels[word, first.heads[word]]
    label_names, tag_names = engine.inventory.labels, engine.inventory.tags

    def options(word, head):
        allowed = [n for n, name in enumerate(label_names) if (name == "root") == (head == 0)]
        base = arcs[word, head] - labels[word, head, allowed].max()
        base -= _COST_OF_MOVING * (head != first.heads[word])
        return {
            (label_names[label], tag_names[tag]): base + labels[word, head, label] + tags[word, tag]
            for label in allowed
            for tag in range(len(tag_names))
        }

    table = {(w, h): options(w, h) for w in range(len(tree)) for h in range(len(tree) + 1)}
    cells = enumerate(zip(tree.heads, tree.labels, tree.tags, strict=True))
    found = sum(table[word, head][label, tag] for word, (head, label, tag) in cells) + 1e-4
    for heads in TREES[len(tree)].tolist():
        rows = [table[word, head] for word, head in enumerate(heads)]
        slack = sum(max(row.values()) for row in rows) - found
        near = [[x for x in row if row[x] > max(row.values()) - slack] for row in rows]
        for chosen in itertools.product(*near):
            if sum(row[x] for row, x in zip(rows, chosen, strict=True)) > found:
                labelled, tagged = zip(*chosen, strict=True)
                yield replace(tree, heads=tuple(heads), labels=labelled, tags=tagged)


def test_no_valid_tree_of_a_tiny_sentence_scores_more():
    engine = RandomEngine(FEW_LABELS, FEW_TAGS, features=[])
    trees = Parser(engine).parse_sentences(sentences([2, 3, 3, 3, 4] * 6))
    better = [other for tree in trees for other in better_trees(engine, tree)]
    assert len(better) > 200 and not any(validity(better))


def test_gaps_in_a_valid_tree_are_filled_validly_and_the_rest_stays():
    generator = np.random.default_rng(0)
    gold = Parser(RandomEngine(features=[])).parse_sentences(sentences([*range(2, 10)] * 5))

    def with_gaps(cells, blank):
        return tuple(blank if generator.random() < 0.5 else cell for cell in cells)

    given = [
        replace(
            Sentence(**vars(tree)),
            heads=with_gaps(tree.heads, None),
            labels=with_gaps(tree.labels, "_"),
            tags=with_gaps(tree.tags, "_"),
        )
        for tree in gold
    ]
    trees = Parser(RandomEngine(), keep=True).parse_sentences(given)
    assert errors(trees) == []
    for (old, new), column in itertools.product(
        zip(given, trees, strict=True), ["heads", "labels", "tags"]
    ):
        pairs = zip(getattr(old, column), getattr(new, column), strict=True)
        assert all(x in (None, "_", y) for x, y in pairs)


@pytest.mark.parametrize("seed", range(5))
def test_the_users_errors_stay_and_the_model_adds_none(seed):
    (sentence,) = sentences([9], seed)
    given = replace(
        sentence,
        heads=(3, 3, 0, 5, *[None] * 5),
        labels=("nsubj", "nsubj", "root", "conj", "_", "aux", "_", "_", "_"),
        tags=("_",) * 5 + ("NOUN", "_", "_", "_"),
    )
    trees = Parser(RandomEngine(), keep=True).parse_sentences([given])
    found = [problem.rule for problem in errors(trees)]
    assert found == ["too-many-subjects", "right-to-left-conj", "rel-upos-aux"]


def test_the_parts_of_a_broken_word_get_what_ud_asks_of_them():
    engine = RandomEngine(lemmas={"words": {}, "lowered": [], "suffixes": {}, "prefixes": {}})
    given = [replace(s, labels=("_", "_", "goeswith", "_")) for s in sentences([4] * 10)]
    trees = Parser(engine, keep=True).parse_sentences(given)
    assert errors(trees) == [] and {tree.heads[2] for tree in trees} == {2}


def test_given_features_bend_the_rules_as_in_the_validator():
    arcs = {("a", 4): 50, ("b", 1): 50, ("c", 4): 50, ("d", 0): 50}
    engine = RandomEngine(features=[])
    wanted = {"a": "aux", "b": "advmod", "c": "advmod", "d": "root"}

    def tables(sentence):
        return (
            np.array([[arcs.get((w, h), 0.0) for h in range(5)] for w in "abcd"]),
            np.array([[[9.0 * (x == wanted[w]) for x in UD_LABELS]] * 5 for w in "abcd"]),
            np.zeros((4, 17)),
            None,
        )

    engine.tables = tables
    bare = with_id_and_text(partial("a b c d", tags=("AUX", "PART", "ADP", "VERB")), 1)
    marked = replace(bare, features=("_", "Polarity=Neg", "ExtPos=ADV", "_"))
    plain, bent = Parser(engine).parse_sentences([bare, marked])
    assert bent.labels == tuple(wanted.values()) and validity([plain, bent]) == [True, True]


@pytest.mark.parametrize(
    "labels", [["subj", "comp:obj", "mod"], ["nsubj", "dobj"], ["A", "B", "C"]]
)
def test_a_model_of_another_scheme_is_left_alone(labels):
    engine, given = (
        RandomEngine(["root", "conj", "punct", *labels], features=[]),
        sentences([9] * 5),
    )
    assert Parser(engine).parse_sentences(given) == [unruled(engine, s) for s in given]


def test_scores_that_are_no_numbers_still_give_a_tree():
    for engine in (RandomEngine(spread=np.nan), FakeEngine(noise=np.nan)):
        assert Parser(engine).parse_sentences(sentences([6]))[0].heads.count(0) == 1
