"""Lemmas learnt from a few trees, scored on the dev set with its own tags."""

from benchmarks.common import data_file, print_table
from cmtb_plugin.corpus.conll import read_trees
from cmtb_plugin.corpus.sentence import BLANK
from cmtb_plugin.parsing.lemmas import learn_lemmas, lemma_of


def accuracies(language: str) -> list[float]:
    few, dev = (read_trees(data_file(language, f"{name}.conllu")) for name in ("few", "dev"))
    words = [
        word
        for tree in dev
        for word in zip(tree.words, tree.tags, tree.lemmas, strict=True)
        if word[2] != BLANK
    ]
    right = [sum(form == lemma for form, _, lemma in words)]
    for count in (20, 200):
        lemmatizer = learn_lemmas(few[:count])
        assert lemmatizer is not None
        right.append(sum(lemma_of(lemmatizer, form, tag) == lemma for form, tag, lemma in words))
    return [100 * count / len(words) for count in right]


if __name__ == "__main__":
    rows = [[language, *accuracies(language)] for language in ("wo", "sme", "myv")]
    print_table(["Language", "Copying the form", "20 trees", "200 trees"], rows)
