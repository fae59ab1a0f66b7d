import pytest

from cmtb_plugin.annotation.merging import merge
from cmtb_plugin.annotation.sentence_ids import id_of
from cmtb_plugin.corpus.authorship import is_checked, with_checked
from cmtb_plugin.corpus.conll import read_conllu, write_conllu
from cmtb_plugin.errors import CmtbError
from tests.corpus.test_authorship import commented, edited, recorded
from tests.support import tree_of


def plain(name, words, *comments):
    tree = tree_of(words, range(len(words.split())))
    return commented(tree, *[f"# sent_id = {name}"] * bool(name), f"# text = {words}", *comments)


def parse(name, words, *comments):
    return recorded(plain(name, words, *comments))


CORPUS = [
    parse("1", "katten sover i solen"),
    parse("2", "vi läser en bok och de skriver brev"),
    parse("3", "hunden skäller högt"),
    parse("4", "barnen leker vid sjön"),
]


def outline(sentences):
    return [(id_of(s), len(s), is_checked(s)) for s in sentences]


def test_corrected_sentences_take_their_places_and_are_marked():
    corrected = [edited(CORPUS[3], 4, heads=2), edited(CORPUS[0], 3, heads=1), CORPUS[1]]
    merged = merge(CORPUS, corrected)
    expected = [with_checked(corrected[1]), *CORPUS[1:3], with_checked(corrected[0])]
    assert merged.sentences == expected
    assert (merged.checked, merged.untouched, merged.overruled) == (2, 1, [])


@pytest.mark.parametrize(
    ("first", "second", "named"), [("2", "2", "2-2"), ("2a", "2b", "2b"), ("2", "2-bis", "2-bis")]
)
def test_a_split_and_mended_sentence_replaces_the_whole_one(first, second, named):
    halves = [plain(first, "vi läser en bok"), plain(second, "och de skrivar brev")]
    once = merge(CORPUS, halves).sentences
    assert outline(once)[1:4] == [("2", 4, True), (named, 4, True), ("3", 3, False)]
    again = merge(once, halves)
    assert outline(again.sentences) == outline(once) and not again.overruled


def test_joined_sentences_replace_both():
    merged = merge(CORPUS, [plain("3", "hunden skäller högt barnen leker vid sjön")])
    assert outline(merged.sentences) == [("1", 4, False), ("2", 8, False), ("3", 7, True)]


def test_a_sentence_is_found_by_its_letters_or_else_added():
    merged = merge(CORPUS, [plain("1", "barnen leker vid sjön"), plain("9", "det regnar")])
    assert outline(merged.sentences)[3:] == [("4", 4, True), ("9", 2, True)]
    assert merged.sentences[:3] == CORPUS[:3] and merged.added == 1


@pytest.mark.parametrize("words", ["solen skiner över staden i dag", "vi läser en bok och de"])
def test_another_text_or_a_mere_part_under_a_known_id_is_refused(words):
    with pytest.raises(CmtbError, match="has the sent_id 2, but is another sentence"):
        merge(CORPUS, [plain("2", words)])


def test_comments_and_misc_that_an_editor_dropped_come_back():
    glossed = parse("1", "katten sover i solen", "# text_en = the cat sleeps in the sun")
    glossed = glossed.with_misc("Gloss", ["cat", "sleep", "in", "sun"])
    (merged,) = merge([glossed], [plain("1", "katt en sover i solen")]).sentences
    assert merged.misc == ("_", "_", "Gloss=sleep", "Gloss=in", "Gloss=sun")
    assert merged.comment("text_en") == "the cat sleeps in the sun"


def test_the_command_replaces_other_work_only_when_told(cmtb, tmp_path):
    corpus, first, second = (tmp_path / f"{name}.conllu" for name in ("corpus", "1", "2"))
    write_conllu(CORPUS, corpus)
    write_conllu([edited(CORPUS[0], 3, heads=1)], first)
    write_conllu([edited(CORPUS[0], 4, heads=1)], second)
    for _ in range(2):
        assert "1 merged as checked" in cmtb("merge", corpus, first, "-o", corpus).err
    refused = cmtb("merge", corpus, second, "-o", corpus)
    assert refused.status == 1 and f"other work of yours, in {corpus}, sentence 1" in refused.err
    assert next(read_conllu(corpus)).heads == (0, 1, 1, 3)
    cmtb("merge", corpus, second, "-o", corpus, "--replace")
    assert next(read_conllu(corpus)).heads == (0, 1, 2, 1)
