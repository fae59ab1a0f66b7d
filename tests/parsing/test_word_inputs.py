from numpy.testing import assert_array_equal

from cmtb_plugin.export.model_file import ModelFile
from cmtb_plugin.parsing import word_inputs as module
from cmtb_plugin.parsing.batch import Batch
from tests.parsing.fakes import partial
from tests.support import FORMATS


def test_remembered_words_have_the_inputs_of_new_ones(monkeypatch):
    monkeypatch.setattr(module, "_MOST_WORDS_REMEMBERED", 4)
    lexicon = ModelFile.load(FORMATS / "parser-1.cmtb").lexicon
    for text in ("barn ser barn", "ser qxzy barn", "Vi ser 12 qxzy", "barn barn Vi"):
        for second in ("sv", "en"):
            words = text.split()
            languages = ["sv", second, *["sv"] * (len(words) - 2)]
            misc = tuple("Lang=en" if code == "en" else "_" for code in languages)
            found = module.word_inputs(Batch([partial(text, misc=misc)], "sv"), lexicon)
            for word, language, row in zip(words, languages, found["types"][0], strict=True):
                vectors, clusters = lexicon.look_up([word], language)
                assert_array_equal(found["vectors"][row], vectors[0])
                assert found["clusters"][row] == clusters[0]
                assert tuple(found["spellings"][row]) == module._spelling_ids(word, language)
