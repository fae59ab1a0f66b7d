"""Real projects' files, against the counts and first records that come with them."""

import csv
import json
from collections import Counter

from cmtb_plugin.corpus.bibles import read_verses
from cmtb_plugin.corpus.bitexts import read_parallel
from cmtb_plugin.corpus.dictionaries import read_dictionary
from cmtb_plugin.corpus.formats import open_file
from cmtb_plugin.corpus.interlinear.elan import read_elan
from cmtb_plugin.corpus.interlinear.flex import read_flex
from cmtb_plugin.corpus.interlinear.toolbox import read_toolbox
from cmtb_plugin.corpus.lexicons import read_lift, read_mdf
from cmtb_plugin.corpus.options import ReadOptions
from cmtb_plugin.segmentation.reading import read_glossed
from tests.support import REAL_DATA, needs_real_data

pytestmark = needs_real_data

FOLDER = REAL_DATA / "formats" / "fieldwork"


def files(kind):
    with (FOLDER / "sources.tsv").open(encoding="utf-8") as table:
        rows = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))
    found = [row for row in rows if row["file"].startswith(kind)]
    assert found
    for row in found:
        options = ReadOptions("cp1252" if "cp1252" in row["file"] else None)
        file = open_file(FOLDER / row["file"], options)
        yield file, json.loads(row["counts"]), json.loads(row["first_record"]), options


def words_of(phrases):
    return [word for phrase in phrases for word in phrase.words]


def morphs_of(phrases):
    return [morph for word in words_of(phrases) for morph in word.morphs]


def test_flex():
    for file, counts, first, _ in files("flextext"):
        phrases, sentences = read_flex(file), read_glossed([file.path], "xx")
        assert len(sentences) == counts["sentences"]
        assert len({phrase.title for phrase in phrases}) == counts["texts"]
        assert sum(map(len, sentences)) == counts["words"] + counts["punctuation"]
        assert len(morphs_of(phrases)) == counts["morphemes"]
        assert sum(bool(x.gloss) for x in morphs_of(phrases)) == counts["glossed_morphemes"]
        for tag, count in counts["translations"].items():
            assert sum(bool(x.comment(f"text_{tag.split('-')[0]}")) for x in sentences) == count
        assert list(sentences[0].words) == first["words"]
        assert [[x.form for x in word.morphs] for word in phrases[0].words] == first["morphemes"]
        assert [[x.gloss for x in word.morphs] for word in phrases[0].words] == first["glosses"]


def test_elan():
    for file, counts, first, _ in files("elan"):
        phrases, sentences = read_elan(file, "xx"), read_glossed([file.path], "xx")
        assert len(sentences) == counts["sentences"]["n"]
        assert sum(map(len, sentences)) == counts["words"]["n"]
        assert len(morphs_of(phrases)) == counts["morphemes"]["n"]
        assert sum(bool(x.comment("text_en")) for x in sentences) == counts["translations"]["n"]
        assert list(sentences[0].words) == first["words"]
        assert [x.form for x in morphs_of(phrases[:1])] == first["morphemes"]
        assert [x.gloss for x in morphs_of(phrases[:1])] == first["glosses"]
        # Several glosses of one morpheme are joined by stops.
        stops = sum(x.gloss.count(".") for x in morphs_of(phrases) if "turkish" in file.name)
        assert sum(bool(x.gloss) for x in morphs_of(phrases)) + stops == counts["glosses"]["n"]


def test_toolbox():
    for (file, counts, first, options), code in zip(
        files("toolbox"), ("en", "es", "de"), strict=True
    ):
        phrases = [phrase for phrase in read_toolbox(file, "xx") if phrase.words]
        sentences = read_glossed([file.path], "xx", options)
        assert len(sentences) == counts["sentences"]
        assert sum("Gloss=" in misc for x in sentences for misc in x.misc) == counts["words"]
        for key, name in (("MSeg", "morphemes"), ("MGloss", "glosses")):
            lines = [x.misc_value(index, key) for x in sentences for index in range(len(x))]
            assert sum(len(line.split("-")) for line in lines if line) == counts[name]
        assert sum(bool(x.comment(f"text_{code}")) for x in sentences) == counts["translations"]
        assert sentences[0].text.split() == first["words"]
        assert [x[:2] for x in morphs_of(phrases[:1])] == list(
            zip(first["morphemes"], first["glosses"], strict=True)
        )


def test_sigmorphon():
    for (file, counts, first, _), code in zip(files("sigmorphon"), ("en", "en", "es"), strict=True):
        sentences = read_glossed([file.path], "xx")
        assert sum(bool(x.comment(f"text_{code}")) for x in sentences) == counts["translations"]
        assert sum(len(x.text.split()) for x in sentences) == counts["t_tokens"]
        assert sum("Gloss=" in misc for x in sentences for misc in x.misc) == counts["g_tokens"]
        assert (len(sentences), sentences[0].text) == (counts["sentences"], first["t"])


def test_lift():
    for file, counts, first, _ in files("lift"):
        senses = read_lift(file, "xx")
        assert len({id(sense.forms) for sense in senses}) == counts["entries"]
        assert len(senses) == counts["senses"]
        blank = file.path.read_text("utf-8").count('<grammatical-info value=""')
        assert sum(bool(x.pos) for x in senses) + blank == counts["senses_with_pos"]
        assert Counter(code for x in senses for code in x.glosses) == counts["glosses"]
        entry = read_dictionary(file.path, "xx")["en"][0]
        assert entry[:2] == (first["glosses"][0][1], first["headword"][0][1])


def test_mdf():
    for file, counts, _, _ in files("mdf"):
        senses, markers = read_mdf(file, None), counts["markers"]
        assert len({id(sense.forms) for sense in senses}) == counts["entries"] + markers.get(
            "se", 0
        )
        for code, marker in (("en", "ge"), ("id", "gn")):
            assert sum(len(x.glosses.get(code, ())) for x in senses) == markers.get(marker, 0)


def test_usfm():
    for file, counts, first, _ in files("usfm"):
        verses = read_verses(file)
        assert (verses[-1].chapter, len(verses)) == (counts["chapters"], counts["verse_markers"])
        assert sum(not verse.text for verse in verses) == counts["empty"]
        assert [x.reference[4:] for x in verses if x.last > x.first] == counts["ranges"]
        assert sum(len(verse.text.split()) for verse in verses) == counts["whitespace_tokens"]
        assert verses[0].text == first[1]


def test_ebible():
    for file, counts, first, _ in [*files("ebible/hausa"), *files("ebible/ahr")]:
        pairs = read_parallel([FOLDER / "ebible" / "engwebp.txt", file.path], "xx").pairs
        assert (len(pairs), pairs[0][1]) == (counts["with_text"], first[1])


def test_a_book_pairs_as_its_extracted_lines_do():
    english = FOLDER / "ebible" / "engwebp.txt"
    by_verse = read_parallel([english, FOLDER / "usfm" / "42MRKahr.SFM"], "ahr")
    assert by_verse == read_parallel([english, FOLDER / "ebible" / "ahr.txt"], "ahr")


def test_tmx():
    for file, counts, first, _ in files("tmx"):
        pivot, pairs = read_parallel([file.path], "fr")
        assert (pivot, len(pairs), pairs[0]) == ("en", counts["units"], tuple(first.values()))
