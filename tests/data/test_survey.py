import random
import shutil

import pytest

from cmtb_plugin.corpus.conll import read_trees
from cmtb_plugin.data.resources import find_resources
from cmtb_plugin.data.sources import find_sources
from cmtb_plugin.data.survey import survey
from cmtb_plugin.errors import CmtbError
from tests.support import DEV, SAMPLE, TRANSLATIONS, TREEBANK

ENGLISH = [tree.text for tree in read_trees(TREEBANK)]
SWEDISH = TRANSLATIONS.read_text("utf-8").splitlines()
WORDS = [("cat", "katten"), ("dog", "hunden"), ("we", "vi"), ("not", "inte"), ("and", "och")]
WORDS += [("is", "är"), ("she", "hon"), ("he", "han"), ("on", "på"), ("with", "med"), ("a", "en")]


@pytest.fixture
def look(write, tmp_path):
    """The survey of a folder that has English trees, and these files of lines."""

    def look(files, language="sv", pivots=1):
        write("ud/UD_English-X/en_x-ud-train.conllu", TREEBANK.read_bytes())
        for name, lines in files.items():
            write(name, "\n".join(lines) + "\n")
        resources = find_resources(tmp_path, language)
        return survey(language, resources, find_sources(tmp_path), pivots, ["de", "nl"])

    return look


def test_every_kind_of_resource_is_read_and_named(look, tmp_path):
    shutil.copytree(SAMPLE, tmp_path, dirs_exist_ok=True)
    entries = list(map("\t".join, WORDS))
    found = look({"sv/text.txt": ["Vi sover. De äter."], "sv/dictionary.tsv": entries}).materials
    assert found.text == [("Vi", "sover", "."), ("De", "äter", ".")] and found.entries == WORDS
    assert [pair.source_tree is not None for pair in found.pairs["en"]].count(True) == 320
    assert len(found.pairs["en"]) == 570 and len(found.used) == 4


def test_of_a_shared_text_english_and_the_closest_language_are_read(look):
    def jumbled(line):
        return " ".join(random.Random(line).sample(line.split(), len(line.split())))

    sides = {"sv": SWEDISH, "en": ENGLISH, "nl": [line.replace("ä", "e") for line in SWEDISH]}
    sides["nl"] = [line.replace("n", "m") for line in sides["nl"]]
    sides["de"] = list(map(jumbled, ENGLISH))
    found = look({f"multi/news.{code}": lines for code, lines in sides.items()})
    assert found.materials.pairs.keys() == {"en", "nl"}


def test_a_relative_with_like_spelling_ranks_first(look, write):
    write("ud/UD_Danish-X/da_x-ud-train.conllu", DEV.read_text("utf-8").replace("ä", "æ"))
    write("ud/UD_Turkish-X/tr_x-ud-train.conllu", "1\tEvet\t_\tINTJ\t_\t_\t0\troot\t_\t_\n\n")
    ranking = look({"sv/text.txt": SWEDISH}).ranking
    assert [source.language for source in ranking] == ["da", "en", "tr"]
    assert "Germanic" in ranking[0].reasons and "alike in spelling" in ranking[0].reasons


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"sv/bitext.en": ENGLISH, "sv/bitext.sv": SWEDISH[::-1]}, "misaligned from about line"),
        ({"sv/bitext.en": ENGLISH, "sv/bitext.sv": ENGLISH}, "mostly the same text"),
        ({"sv/bitext.en": SWEDISH, "sv/bitext.sv": ENGLISH}, "looks like English"),
        ({"sv/bitext.en": ENGLISH}, "bitext.sv"),
        ({"sv/text.txt": ENGLISH}, "looks like English"),
        ({"sv/text.txt": [" "]}, "holds no text"),
        ({"sv/dictionary.tsv": [f"{b}\t{a}" for a, b in WORDS]}, "columns swapped"),
    ],
)
def test_a_wrong_resource_is_refused_with_its_cause(look, files, message):
    with pytest.raises(CmtbError, match=message):
        look(files)


def test_texts_in_two_spellings_get_a_warning(look, caplog):
    cyrillic = str.maketrans("aeinrstdlk", "аеинрстдлк")
    other = [line.translate(cyrillic) for line in SWEDISH]
    look({"sv/bitext.en": ENGLISH, "sv/bitext.sv": SWEDISH, "sv/text.txt": other})
    assert "do not look like one language" in caplog.text
