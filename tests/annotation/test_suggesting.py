from collections import Counter

from cmtb_plugin.annotation.suggesting import choose, sample_new
from tests.parsing.fakes import partial
from tests.support import tree_of


def parse_of(words, probability=0.5):
    length = len(words.split())
    return tree_of(words, range(length)).with_misc("ArcProb", [str(probability)] * length)


def test_doubt_counts_for_more_than_length():
    parsed = [
        parse_of("a b c d e f g h i j k l", 0.9),
        parse_of("m n o p", 0.3),
        parse_of("q", 0.1),
    ]
    assert list(choose(parsed, [])) == [1, 2, 0]


def test_a_sentence_like_one_that_is_chosen_or_done_waits():
    parsed = [parse_of("a b c d", 0.4), parse_of("d c b a", 0.41), parse_of("e f g h", 0.45)]
    assert list(choose(parsed, [])) == [0, 2, 1]
    assert next(choose(parsed, [partial("b a c d")])) == 2


def test_repeated_and_done_sentences_are_left_out_however_they_are_split():
    parsed = [parse_of("can not go"), parse_of("a b"), parse_of("A b"), parse_of("de el sur")]
    done = [partial("Cannot go"), partial("del sur", other_lines=((0, "# text = de el sur"),))]
    assert list(choose(parsed, done)) == [1]


def test_a_sample_is_spread_over_the_whole_text():
    sentences = [partial(str(number)) for number in range(2001)]
    sample, count = sample_new(sentences, sentences[2000:], 400)
    assert (len(set(sample)), count) == (400, 2000)
    quarters = Counter(int(sentence.words[0]) // 500 for sentence in sample)
    assert all(70 < quarters[quarter] < 130 for quarter in range(4))
