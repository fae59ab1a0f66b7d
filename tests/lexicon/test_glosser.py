import json
from dataclasses import replace

import pytest

from cmtb_plugin.lexicon.glosser import Glosser
from tests.glossed import CORPUS, glossed

UNSEGMENTED = [replace(s, misc=tuple(own.split("|")[0] for own in s.misc)) for s in CORPUS]
EXTRA = glossed("mirak/canoe lusu/pot bo/rain bo/and bo/and")


@pytest.mark.parametrize("corpus", [CORPUS, UNSEGMENTED])
def test_new_words_are_glossed_by_their_stems_and_endings(corpus):
    glosser = Glosser.from_json(json.loads(json.dumps(Glosser.learn([*corpus, EXTRA]).to_json())))
    words = ["Tamu", "bo", "lùsú", "mirakri", "zagimos", "."]
    assert list(map(glosser.gloss, words)) == ["dog", "and", "pot", "canoe-PL", "***-PST", None]


def test_without_a_corpus_nothing_is_glossed():
    assert Glosser.learn([]).gloss("tamu") is None
