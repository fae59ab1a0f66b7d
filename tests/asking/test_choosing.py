import itertools
import random
from dataclasses import replace

from cmtb_plugin.asking.choosing import choose, choose_examples
from cmtb_plugin.corpus.conll import read_trees
from cmtb_plugin.corpus.sentence import Sentence
from tests.support import TREEBANK

ENGLISH = list(
    {tree.text: Sentence.from_words(tree.words) for tree in read_trees(TREEBANK)}.values()
)


def first(count, pool, done=()):
    chosen = choose([pool], done, lambda sentence: sentence not in done)
    return list(itertools.islice(chosen, count))


def test_the_lazy_choice_is_that_of_ranking_all_anew_for_each_sentence():
    pool, done = ENGLISH[:60], []
    for _ in range(8):
        done += first(1, pool, done)
    assert done == first(8, pool)


def test_the_choice_covers_more_of_the_text_than_any_of_twenty_random_ones():
    def covered(sentences):
        known = set([word.lower() for sentence in sentences for word in sentence.words][:150])
        return sum(word.lower() in known for sentence in ENGLISH for word in sentence.words)

    samples = (random.Random(seed).sample(ENGLISH, 40) for seed in range(20))
    assert covered(first(40, ENGLISH)) > max(map(covered, samples))


def test_glosses_come_first_then_translations_and_fragments_last():
    def sentence(letter, end="."):
        return Sentence.from_words([f"{letter}a", f"{letter}b", f"{letter}c", end])

    translated = replace(sentence("t"), other_lines=((0, "# text_fr = a b c"),))
    wanted = [sentence("g").with_misc("Gloss", "abcd"), translated, sentence("p")]
    wanted.append(sentence("f", "fd"))
    assert first(4, wanted[::-1]) == wanted


def test_a_text_without_translations_gets_its_turn():
    def text(letter, *comments):
        sentences = (Sentence.from_words([f"{letter}{n}{x}" for x in "abcde"]) for n in range(200))
        return [replace(sentence, other_lines=comments) for sentence in sentences]

    chosen = choose([text("p"), text("t", (0, "# text_en = a b c"))], [], bool)
    letters = "".join(sentence.words[0][0] for sentence in itertools.islice(chosen, 200))
    assert letters.startswith("t" * 20) and 20 < letters.count("p") < 100


def test_examples_show_many_labels_in_few_words():
    trees = read_trees(TREEBANK)
    examples = choose_examples(trees, 50)
    shown, at_the_start = ({x for t in some for x in t.labels} for some in (examples, trees[:7]))
    assert sum(map(len, examples)) <= 50 <= sum(map(len, trees[:7]))
    assert len(shown) > len(at_the_start)
