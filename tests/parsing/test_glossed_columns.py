import json
from dataclasses import replace

from cmtb_plugin.corpus.glosses import GlossTable
from cmtb_plugin.parsing.glossed_columns import GlossedColumns, from_corpus, with_trees
from tests.glossed import CORPUS, glossed

START = from_corpus([*CORPUS, glossed("mirak/canoe")], GlossTable())
NEW = glossed("mirakri/canoe-PL zagos/dig-PST/zag-os lusu/pot-DU/lusu bo")
TAGS = ("NOUN", "VERB", "NOUN", "X")


def columns_of(stored):
    columns = GlossedColumns(json.loads(json.dumps(stored)))
    return [
        (columns.lemma(NEW, n, tag), columns.features(NEW, n, tag)) for n, tag in enumerate(TAGS)
    ]


def test_without_trees_the_table_and_the_stems_decide():
    assert columns_of(START) == [
        ("mirak", "Number=Plur"), ("zag", "Tense=Past"), ("lusu", "Number=Dual"), (None, None),
    ]  # fmt: skip


def test_the_conventions_of_the_users_trees_are_learnt():
    trees = [
        replace(
            s,
            lemmas=(s.words[0], "=ka", s.words[2][:-2], s.words[3][:-2] + "an", "."),
            features=("Number=Sing", "_", "Number=Plur", "Aspect=Perf|VerbForm=Fin", "_"),
        )
        for s in CORPUS[::4]
    ]
    assert columns_of(with_trees(START, trees))[:2] == [
        ("mirak", "Number=Plur"), ("zagan", "Aspect=Perf|VerbForm=Fin"),
    ]  # fmt: skip


def test_trees_without_glosses_change_nothing():
    assert with_trees(None, [glossed("a b", features="Case=Nom _")]) is None
