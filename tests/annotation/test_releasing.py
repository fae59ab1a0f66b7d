import datetime
import json
from dataclasses import replace

import pytest

from cmtb_plugin.annotation.release.readme import metadata_of, next_release, repository_name
from cmtb_plugin.annotation.release.selecting import select
from cmtb_plugin.annotation.release.splitting import split
from cmtb_plugin.annotation.sentence_ids import id_of
from cmtb_plugin.corpus.authorship import with_checked
from cmtb_plugin.corpus.conll import read_trees, write_conllu
from tests.corpus.test_authorship import commented, edited, recorded
from tests.support import REAL_DATA, needs_real_data, run, tree_of

SENTENCE = replace(
    tree_of("hon har sett den lilla katten", [3, 3, 0, 6, 6, 3],
            "nsubj aux root det amod obj", "PRON AUX VERB DET ADJ NOUN"),
    lemmas=("hon", "ha", "se", "den", "liten", "katt"),
)  # fmt: skip
AUTHOR = "--genre", "Fiction,spoken", "--contributor", "Berg, Åsa", "--contact", "asa@example.org"


def named(sentence, name, *comments):
    return commented(sentence, *comments, f"# sent_id = {name}")


def treebank(words, in_a_document=None):
    """Of sentences with a hundred words."""
    starts = range(0, words // 100, in_a_document // 100) if in_a_document else ()
    return [
        named(tree_of([f"w{n}"] * 100, range(100)), n, *["# newdoc"] * (n in starts))
        for n in range(words // 100)
    ]


def sizes(found):
    return {part: sum(map(len, own)) for part, own in found.parts.items()}


def parts_by_id(found):
    return {id_of(sentence): part for part, own in found.parts.items() for sentence in own}


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (19_000, {"test": 19_000}),
        (40_000, {"train": 27_000, "dev": 3_000, "test": 10_000}),
        (150_000, {"train": 130_000, "dev": 10_000, "test": 10_000}),
    ],
)
def test_the_split_has_ud_s_sizes_and_whole_documents(words, expected):
    found = split(treebank(words, 1_000), {})
    assert sizes(found) == expected
    assert len({(int(n) // 10, part) for n, part in parts_by_id(found).items()}) == words // 1_000


def test_one_long_text_is_split_into_blocks_from_all_over_it():
    found = split(treebank(40_000), {})
    assert not found.by_document and 10_000 <= sizes(found)["test"] < 10_300
    assert {int(id_of(sentence)) // 100 for sentence in found.parts["dev"]} == {0, 1, 2, 3}


def test_a_growing_treebank_is_split_once_and_then_keeps_its_parts():
    grown = treebank(60_000)
    first = split(grown[:300], split(grown[:150], {}).parts)
    assert sizes(first)["test"] < 10_300
    second = split(grown[::-1], first.parts)
    assert parts_by_id(first).items() <= parts_by_id(second).items()
    assert sizes(second)["dev"] >= 4_900


def test_only_checked_whole_trees_are_selected_and_they_lose_our_marks():
    parse = recorded(SENTENCE.with_misc("ArcProb", ["0.4"] * 6))
    selection = select(
        [
            [
                named(parse, "parsed", "# newdoc id = story"),
                named(with_checked(parse), "a b", "# highlight deprels = 2"),
                named(edited(parse, 4, heads=5), "begun"),
                named(SENTENCE, "asked", "# labelled_by = a model"),
                named(edited(SENTENCE, 4, heads=None), "partial"),
            ],
            [named(edited(SENTENCE, 1, words="han"), "a b")],
        ]
    )
    assert list(map(id_of, selection.unchecked)) == ["parsed", "begun", "asked"]
    assert list(map(id_of, selection.incomplete)) == ["partial"]
    first, second = selection.released
    assert [line for _, line in first.other_lines] == [
        "# newdoc id = story",
        "# sent_id = a_b",
        "# text = hon har sett den lilla katten",
    ]
    assert (set(first.misc), id_of(second)) == ({"_"}, "a_b-2")


def test_a_repository_passes_the_validator_and_keeps_the_author_s_prose(cmtb, tmp_path):
    trees, folder = tmp_path / "mine.conllu", tmp_path / "UD_Swedish-Small"
    write_conllu([*[SENTENCE] * 20, recorded(SENTENCE)], trees)
    command = "release", trees, "--lang", "swe", "--name", "Small", "-o", folder
    out = cmtb(*command, "--license", "cc-by-4.0").out
    assert "nobody has checked them: 1" in out and "pass all five levels" in out
    assert all(flag in out for flag in ("--genre", "--contributor", "--contact", "TODO"))
    files = ["CONTRIBUTING.md", "LICENSE.txt", "README.md", "sv_small-ud-test.conllu"]
    assert sorted(path.name for path in folder.iterdir()) == files
    assert run("udvalidate", "--lang", "sv", "--level", 5, folder / files[-1]).returncode == 0
    readme = folder / "README.md"
    readme.write_text(readme.read_text().replace("TODO:", "We"))
    assert "--replace" in cmtb(*command).err
    assert json.loads(cmtb(*command, *AUTHOR, "--replace", "--json").out)["obstacles"] == []
    assert "We thank" in readme.read_text() and "| test | 20 | 120 |" in readme.read_text()
    assert "/by/4.0" in (folder / "LICENSE.txt").read_text()
    assert metadata_of(readme.read_text()).items() >= {
        ("License", "CC BY 4.0"), ("Genre", "fiction spoken"), ("Contributors", "Berg, Åsa"),
        ("Lemmas", "manual native"), ("Features", "not available"),
    }  # fmt: skip


def test_a_new_language_is_told_what_to_register_and_what_to_mend(cmtb, tmp_path):
    own = edited(edited(SENTENCE, 1, features="Number=Sing|Case=Erg"), 4, labels="det:art")
    write_conllu([own, edited(SENTENCE, 6, labels="nsubj")], tmp_path / "mine.conllu")
    command = "release", tmp_path / "mine.conllu", "--lang", "qaa", "--name", "Own", "--json"
    report = json.loads(cmtb(*command, "-o", tmp_path / "out").out)
    assert [(x["kind"], x["name"], x["words"]) for x in report["to_register"]] == [
        ("auxiliaries", "ha", 2),
        ("features", "Case=Erg on PRON", 1),
        ("features", "Number=Sing on PRON", 1),
        ("labels", "det:art", 1),
    ]
    assert report["to_register"][-1]["example"] == "hon har sett [den] lilla katten"
    ((place, rule, _),) = (error.values() for error in report["errors"])
    assert (place, rule) == (f"{tmp_path / 'mine.conllu'}, line 10", "too-many-subjects")
    assert "UD lacks the language" in report["obstacles"][0]
    assert "20 sentences" in report["obstacles"][1]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--name", "my-bank"), "English letters only"),
        (("--name", "Own", "--genre", "songs"), "unknown genre"),
        (("--name", "Own", "--license", "GPL"), "unknown licence"),
        (("--name", "Own"), "nobody has checked them: 1"),
    ],
)
def test_mistakes_are_explained_before_anything_is_written(cmtb, tmp_path, flags, message):
    write_conllu([recorded(SENTENCE)], tmp_path / "a.conllu")
    outcome = cmtb("release", tmp_path / "a.conllu", "--lang", "sv", *flags, "-o", tmp_path / "out")
    assert outcome.status == 1 and message in outcome.err and not (tmp_path / "out").exists()


def test_names_and_versions_are_ud_s():
    assert repository_name("sme", "Giella") == "UD_North_Sami-Giella"
    assert next_release(datetime.date(2025, 4, 30)) == ("v2.16", datetime.date(2025, 5, 15))
    assert next_release(datetime.date(2025, 11, 2)) == ("v2.18", datetime.date(2026, 5, 15))


@needs_real_data
def test_a_gold_treebank_passes_level_five_whole(cmtb, tmp_path):
    gold = REAL_DATA / "gya" / "dev.conllu.gz"
    cmtb("release", gold, "--lang", "gya", "--name", "Own", "-o", tmp_path)
    released = tmp_path / "gya_own-ud-test.conllu"
    assert run("udvalidate", "--lang", "gya", "--level", 5, released).returncode == 0
    assert [tree.misc for tree in read_trees(released)] == [tree.misc for tree in read_trees(gold)]
