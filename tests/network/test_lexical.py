from dataclasses import replace

from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.parsing.batch import Batch


def test_a_word_s_language_chooses_its_vector(exact_model):
    sentence = Sentence.from_words(["i", "i", "i"])
    marked = replace(sentence, misc=("Lang=en", "SpaceAfter=No|Lang=sv", "_"))
    english, swedish, unmarked = exact_model.text_field_embedder(Batch([marked], "sv"))[0]
    assert swedish.equal(unmarked) and not swedish.equal(english)
