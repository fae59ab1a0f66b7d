"""`cmtb parse` of a file that it has parsed before, around engines without a network."""

from dataclasses import replace

import pytest

from cmtb_plugin import loading
from cmtb_plugin.corpus.authorship import (
    handed_columns,
    has_record,
    is_checked,
    is_touched,
    with_checked,
    without_record,
)
from cmtb_plugin.corpus.conll import read_conllu, read_trees, write_conllu
from cmtb_plugin.parsing.lemmas import learn_lemmas
from cmtb_plugin.parsing.parser import Parser
from cmtb_plugin.parsing.users_work import holds_only_models_writing
from tests.corpus.test_authorship import commented, edited
from tests.parsing.fakes import FakeEngine
from tests.support import CLEAN, tree_of

TEXT = "vi ser dem nu\nni hör oss ofta\nde går hem sent\n"


class Flat(FakeEngine):
    """Hangs all words on the one at `root`, and gives all of them one tag and one lemma."""

    def __init__(self, root, tag, lemma=None):
        known = replace(tree_of("vi", [0], tags=tag), lemmas=(lemma or "_",))
        super().__init__(noise=0)
        self.card = replace(self.card, lemmas=learn_lemmas([known]))
        for line in (*TEXT.splitlines(), "The heron waits", "It can not swim", "We saw forty"):
            for number, word in enumerate(line.split(), 1):
                self.arcs[word, 0 if number == root else root] = 9
                self.labels[word, root, "obl:mod"] = 9
        self.inventory = replace(self.inventory, tags=[tag, "X"])


@pytest.fixture(autouse=True)
def engines(monkeypatch):
    engines = {"old": Flat(1, "NOUN", "jag"), "new": Flat(2, "VERB")}
    monkeypatch.setattr(
        loading, "load_parser", lambda name, *others, **keys: Parser(engines[name], *others, **keys)
    )


@pytest.fixture
def corpus(cmtb, write, tmp_path):
    path = tmp_path / "corpus.conllu"
    cmtb("parse", "old", write("text.txt", TEXT), "--probabilities", "-o", path)
    return path


def edit(path, place, change):
    sentences = list(read_conllu(path))
    sentences[place] = change(sentences[place])
    write_conllu(sentences, path)
    return sentences[place]


def test_parsing_again_leaves_nothing_of_the_old_model(cmtb, corpus, write):
    assert read_trees(corpus)[0].lemmas[0] == "jag"
    fresh = cmtb("parse", "new", write("text.txt", TEXT)).out
    for flags in ((), ("--keep",), ("--retag",)):
        assert cmtb("parse", "new", corpus, *flags).out == fresh != corpus.read_text()


def test_the_user_s_cells_outlast_any_number_of_parses_in_place(cmtb, corpus):
    edit(corpus, 0, lambda s: edited(edited(s, 4, heads=3), 1, lemmas="vi", features="_"))
    for model, root in (("new", 2), ("old", 1), ("new", 2)):
        assert cmtb("parse", model, corpus, "-o", corpus).status == 0
        tree = read_trees(corpus)[0]
        assert (tree.heads[3], tree.lemmas[0], tree.tags[0]) == (3, "vi", "NOUN")
        assert tree.features[0] == "_" and tree.heads[root - 1] == 0
    assert tree.tags[1:] == ("VERB",) * 3


def test_a_checked_sentence_stays_unless_all_is_parsed_afresh(cmtb, corpus, write):
    checked = edit(corpus, 1, with_checked)
    outcome = cmtb("parse", "new", corpus, "--retag", "--probabilities", "-o", write("a", ""))
    assert list(read_conllu(corpus.with_name("a")))[1] == checked and "they are: 1" in outcome.err
    fresh = cmtb("parse", "new", write("text.txt", TEXT)).out
    assert cmtb("parse", "new", corpus, "--afresh").out == fresh
    assert "--replace" in cmtb("parse", "new", corpus, "--afresh", "-o", corpus).err


def test_what_completes_a_checked_sentence_is_not_checked(cmtb, corpus):
    edit(corpus, 0, lambda s: with_checked(edited(s, 4, heads=None, labels="_")))
    cmtb("parse", "new", corpus, "-o", corpus)
    tree = read_trees(corpus)[0]
    assert tree.heads == (0, 1, 1, 2) and not is_checked(tree)


def test_keep_keeps_all_arcs_of_a_corrected_tree(cmtb, corpus):
    edit(corpus, 0, lambda s: edited(s, 4, heads=3))
    for flags in (("--keep",), ()):
        cmtb("parse", "new", corpus, *flags, "-o", corpus)
        assert [tree.heads for tree in read_trees(corpus)[:2]] == [(0, 1, 1, 3), (2, 0, 2, 2)]


def test_retag_replaces_the_tags_of_the_input_but_not_later_corrections(cmtb, write, tmp_path):
    gold, path = write("gold.conllu", CLEAN), tmp_path / "parsed.conllu"
    cmtb("parse", "old", gold, "-o", path)
    assert handed_columns(read_trees(path)[0]) == {"tags", "lemmas"}
    edit(path, 0, lambda s: edited(s, 1, tags="PRON"))
    cmtb("parse", "new", path, "--retag", "-o", write("new.conllu", ""))
    assert read_trees(tmp_path / "new.conllu")[0].tags == ("PRON", "VERB", "VERB")


def test_a_file_without_a_record_needs_leave_to_lose_its_heads(cmtb, write):
    gold = write("gold.conllu", CLEAN)
    assert "--replace" in cmtb("parse", "old", gold, "-o", gold).err
    assert cmtb("parse", "old", gold, "--keep", "-o", gold).status == 0
    assert cmtb("parse", "old", gold, "-o", gold).status == 0
    assert read_trees(gold)[0].heads == (2, 3, 0)


def test_python_renews_a_record_and_starts_none_by_itself(corpus):
    parser = Parser(Flat(2, "VERB"))
    again, fresh = parser.parse_sentences(read_conllu(corpus)), parser.parse(TEXT)
    assert all(map(has_record, again)) and not any(map(is_touched, again))
    assert list(map(without_record, again)) == fresh


def test_the_record_can_be_left_out(cmtb, corpus):
    assert "Cmtb" not in cmtb("parse", "new", corpus, "--no-record").out


@pytest.mark.parametrize(
    "change",
    [
        lambda s: edited(s, 3, labels="xcomp"),
        lambda s: edited(s, 3, words="dom"),
        lambda s: edited(s, 3, fine_tags="PN"),
        lambda s: edited(s, 1, features="_"),
        lambda s: edited(s, 1, misc=f"Gloss=we|{s.misc[0]}"),
        lambda s: commented(s, "# ask the speaker"),
        with_checked,
        without_record,
    ],
)
def test_only_an_untouched_parse_is_replaced_unasked(cmtb, corpus, write, change):
    text = write("text.txt", TEXT)
    assert cmtb("parse", "old", text, "-o", corpus).status == 0
    edit(corpus, 0, change)
    assert "--replace" in cmtb("parse", "old", text, "-o", corpus).err
    cmtb("parse", "new", corpus, "-o", corpus)
    assert not holds_only_models_writing(corpus)


def test_what_came_with_the_input_is_safe_while_the_input_has_it(cmtb, write, tmp_path):
    gold, path = write("gold.conllu", CLEAN), tmp_path / "parsed.conllu"
    assert [cmtb("parse", model, gold, "-o", path).status for model in ("old", "new")] == [0, 0]
    assert "--replace" in cmtb("parse", "old", write("text.txt", TEXT), "-o", path).err
