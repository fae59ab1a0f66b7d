import random
import shutil

import pytest

from cmtb_plugin.corpus.conll import format_conllu, read_trees
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.corpus.word_list import Entry
from cmtb_plugin.data import pivots as choosing
from cmtb_plugin.data.language import (
    describe_resources,
    read_language,
    read_passages,
    resource_files,
)
from cmtb_plugin.data.ranking import rank_sources
from cmtb_plugin.data.sources import find_sources
from cmtb_plugin.errors import CmtbError
from tests.data.support import ENGLISH, GLOSSED, SWEDISH, WORDS
from tests.segmentation.support import corrected
from tests.segmentation.test_learning import GOOD_TEACHER
from tests.support import DEV, SAMPLE, TREEBANK, opened_files

LABELLED = "".join(f"# labelled_by = Big\n{format_conllu(tree)}" for tree in GOOD_TEACHER)


@pytest.fixture
def look(write, tmp_path):
    """What is read of a folder that has these files."""

    def look(files, language="sv", **options):
        for name, lines in files.items():
            write(name, lines if isinstance(lines, str) else "\n".join(lines) + "\n")
        return read_language(tmp_path, language, treebanks=find_sources(tmp_path), **options)

    return look


@pytest.fixture
def full(look, tmp_path):
    shutil.copytree(SAMPLE, tmp_path, dirs_exist_ok=True)
    files = {
        "sv/text.txt": ["Vi sover. De äter zoy."],
        "sv/more.text.txt": ["Hon läser."],
        "sv/dictionary.tsv": list(map("\t".join, WORDS)),
        "sv/fr/dictionary.tsv": ["chat\tkatten\tNOUN"],
        "sv/glossed.conllu": GLOSSED,
        "sv/gloss-labels.tsv": ["label\tfeatures", "XYZ\tCase=Erg"],
        "sv/model-labelled.conllu": LABELLED,
        "multi/tale.sv": ["Ett zoy.", "Två."],
        "multi/tale.hi": ["एक", "दो"],
    }
    return look(files)


def test_every_kind_of_resource_is_read_and_named(full, tmp_path):
    assert full.text == [
        ("Vi", "sover", "."),
        ("De", "äter", "zo", "di", "."),
        ("Hon", "läser", "."),
    ]
    assert full.entries == {
        "en": [Entry(*pair) for pair in WORDS],
        "fr": [Entry("chat", "katten", "NOUN")],
    }
    assert [pair.source_tree is not None for pair in full.pairs["en"]].count(True) == 320
    assert len(full.pairs["en"]) == 570 and full.pairs["hi"][0].target == ("Ett", "zo", "di", ".")
    assert len(full.glossed) == 1 and full.gloss_table.read("cat-XYZ").features == ("Case=Erg",)
    assert len(full.model_labelled) == len(GOOD_TEACHER) and full.labellers == ["Big"]
    assert len(full.used) == 9 and "model-labelled trees by Big" in full.used[-1]
    assert "a word list with French" in describe_resources(tmp_path, "sv")


def test_the_cache_key_has_every_file_that_is_read_and_no_trees_to_score_on(full, tmp_path):
    with opened_files(tmp_path) as opened:
        files = resource_files(tmp_path, "sv")
        describe_resources(tmp_path, "sv")
    assert not opened
    with opened_files(tmp_path) as opened:
        read_language(tmp_path, "sv")
    assert opened == set(files) and tmp_path / "sv/dev.conllu" not in files


def test_kinds_can_be_left_out(full, tmp_path):
    data = read_language(tmp_path, "sv", without=["model-labelled", "bitext", "glossed"])
    assert not data.model_labelled and not data.glossed and len(data.pairs["en"]) == 320
    assert data.segmenter.words("zoy") == ("zoy",)
    with pytest.raises(CmtbError, match="choices are: translations, bitext"):
        read_language(tmp_path, "sv", without=["trees"])


def test_the_users_trees_or_segmenter_win_over_the_model_labelled_ones(full, tmp_path):
    own = read_language(tmp_path, "sv", trees=corrected("Vi zoy|.")).segmenter
    assert own.words("zoy") == ("zoy",)
    assert ("De", "äter", "zoy", ".") in read_language(tmp_path, "sv", segmenter=own).text


def test_passages_are_the_lines_as_they_are_written(full, tmp_path):
    *_, shared, text, _ = read_passages(tmp_path, "sv")
    assert shared[0] == ("Ett zoy.", {"hi": "एक"}) and text == [("Vi sover. De äter zoy.", {})]


def test_a_folder_of_the_first_releases_opens_whole(look):
    """Its files have any of the language's codes, and two pivots share one side."""
    files = {
        "swe/bitext.eng": ["One.", "", "Three."],
        "swe/bitext.de": ["Eins.", "Zwei.", "Drei."],
        "swe/bitext.swe": ["Ett.", "Två.", "Tre.", ""],
        "swe/bitext.origin": ["a", "b", "c"],
        "swe/nb/bitext.nb": "".join(map(format_conllu, read_trees(TREEBANK)[:2])),
        "swe/nb/bitext.sv": SWEDISH[:2],
        "swe/fi/source.conllu": format_conllu(read_trees(TREEBANK)[0]),
        "swe/fi/translations.txt": SWEDISH[:1],
        "swe/text.txt": ["Fyra."],
        "swe/dictionary.tsv": ["# From a list", "five fem"],
        "multi/tale.swe": ["Sex."],
        "multi/tale.en": ["Six."],
    }
    data = look(files)
    assert {p: len(own) for p, own in data.pairs.items()} == {"fi": 1, "en": 3, "de": 3, "no": 2}
    assert data.pairs["no"][1].source_tree == read_trees(TREEBANK)[1]
    assert data.text == [("Fyra", ".")] and data.entries == {"en": [Entry("five", "fem")]}


def test_a_line_without_stops_gives_sentences_that_can_be_parsed(look):
    text = look({"sv/text.txt": ["vi " * 2001]}).text
    assert sum(map(len, text)) == 2001 and max(map(len, text)) <= 50


def test_the_pivot_is_one_that_parses_well_and_links_the_languages_small_words(look):
    def jumbled(line):
        return " ".join(random.Random(line).sample(line.split(), len(line.split())))

    alike = [line.replace("n", "m").replace("a", "o") for line in SWEDISH]
    fused = [
        " ".join(map("".join, zip(w[::2], w[1::2], strict=False))) for w in map(str.split, alike)
    ]
    sides = {"sv": SWEDISH, "en": ENGLISH, "nl": alike, "he": alike, "wo": alike, "fi": fused}
    sides["de"] = list(map(jumbled, ENGLISH))
    files = {f"multi/news.{code}": lines for code, lines in sides.items()}
    assert look(files, pivots=1).pairs.keys() == {"en", "nl"}


def test_not_every_language_of_a_shared_text_is_tried(look, monkeypatch):
    shares = dict.fromkeys("bg cs pl ru et fi ca es fr pt tr ug da de".split(), 0.1)
    shares |= {"ca": 0.5, "tr": 0.4, "pt": 0.6}
    tried = []
    monkeypatch.setattr(
        choosing, "linked_share", lambda _, code: tried.append(code) or shares[code]
    )
    data = look({f"multi/tale.{code}": [code] for code in [*shares, "wo"]}, "wo", pivots=1)
    assert list(data.pairs) == ["pt"] and not {"cs", "pl", "ru", "fi", "de"} & set(tried)


def test_no_shared_text_is_dropped(look):
    files = {f"multi/news.{code}": [code] for code in ("sv", "en", "de")}
    files |= {"multi/tale.sv": ["Ett"], "multi/tale.wo": ["Benn"]}
    assert look(files, pivots=1).pairs.keys() == {"en", "de", "wo"}
    assert look(files, pivots=0).text == [("Ett",)]


def test_a_relative_with_like_spelling_ranks_first(write, tmp_path):
    write("ud/UD_English-X/en_x-ud-train.conllu", TREEBANK.read_bytes())
    write("ud/UD_Danish-X/da_x-ud-train.conllu", DEV.read_text("utf-8").replace("ä", "æ"))
    write("ud/UD_Turkish-X/tr_x-ud-train.conllu", "1\tEvet\t_\tINTJ\t_\t_\t0\troot\t_\t_\n\n")
    write("sv/text.txt", "\n".join(SWEDISH))
    ranking = rank_sources(tmp_path, "sv", find_sources(tmp_path))
    assert [source.language for source in ranking] == ["da", "en", "tr"]
    assert "Germanic" in ranking[0].reasons and "alike in spelling" in ranking[0].reasons


@pytest.mark.parametrize(("language", "refused"), [("nn", False), ("qaa", False), ("fi", True)])
def test_a_text_with_a_sources_words_is_refused_only_for_a_distant_language(
    look, caplog, language, refused
):
    trees = "".join(format_conllu(Sentence.from_words(line.split())) for line in SWEDISH)
    files = {"ud/UD_Swedish-X/sv_x-ud-train.conllu": trees, f"{language}/text.txt": SWEDISH}
    if refused:
        with pytest.raises(CmtbError, match="looks like Swedish, not Finnish"):
            look(files, language)
    else:
        assert look(files, language).text and "looks like Swedish" in caplog.text


def test_a_pivot_that_is_not_the_one_named_gets_a_warning(look, caplog):
    other = [line.translate(CYRILLIC) for line in SWEDISH]
    look({"myv/bitext.en": SWEDISH, "myv/bitext.myv": other}, "myv")
    assert "few of the common words of English" in caplog.text
    words = sorted(set(" ".join(SWEDISH).split()))
    files = {"ud/UD_Swedish-X/sv_x-ud-train.conllu": DEV.read_text("utf-8")}
    look(files | {"kpv/dictionary.tsv": [f"{word}\tж" for word in words]}, "kpv")
    assert "--source-lang sv" in caplog.text


CYRILLIC = str.maketrans("aeinrstdlk", "аеинрстдлк")


def test_texts_in_two_spellings_get_a_warning(look, caplog):
    other = [line.translate(CYRILLIC) for line in SWEDISH]
    look({"sv/bitext.en": ENGLISH, "sv/bitext.sv": SWEDISH, "sv/text.txt": other})
    assert "do not look like one language" in caplog.text


@pytest.mark.parametrize(("own", "twin"), [("ә", "ə"), ("ș", "ş"), ("а", "a"), ("ک", "ك")])
def test_look_alike_letters_are_named_and_a_word_list_gets_those_of_the_text(
    look, caplog, own, twin
):
    text = f"b{own}d l{own}r m{own}k"
    listed = [f"{gloss}\t{word}" for gloss, word in zip("xyz", text.split(), strict=True)]
    files = {"qaa/text.txt": [text], "qaa/dictionary.tsv": "\n".join(listed).replace(own, twin)}
    assert [entry.word for entry in look(files, "qaa").entries["en"]] == text.split()
    assert f"U+{ord(twin):04X}" in caplog.text
    look({"qaa/more.text.txt": [text.replace(own, twin)]}, "qaa")
    assert "spell with look-alike letters" in caplog.text


def test_like_letters_that_a_language_tells_apart_are_kept(look):
    text = "bәd lәr mәk bəl kər"
    listed = ["v\tbəd", "w\tlər", "x\tbəl", "y\tkər"]
    entries = look({"qaa/text.txt": [text], "qaa/dictionary.tsv": listed}, "qaa").entries["en"]
    assert [entry.word for entry in entries] == ["bəd", "lər", "bəl", "kər"]
