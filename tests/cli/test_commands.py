import io
import json
import sys
from dataclasses import replace
from html.parser import HTMLParser

import pytest

from cmtb_plugin.corpus.conll import format_conllu, read_conllu, read_trees
from cmtb_plugin.corpus.word_tables import read_clusters, read_vectors
from tests.support import (
    CLEAN,
    CLEAN_LINKS,
    CLEAN_SWEDISH,
    DEV,
    SAMPLE,
    TRANSLATIONS,
    TREEBANK,
    chain,
    run,
    syntax,
    validate,
)

BITEXT = ["--bitext", SAMPLE / "sv" / "bitext.en", SAMPLE / "sv" / "bitext.sv"]


@pytest.fixture
def clean(write):
    return write("en.conllu", CLEAN), write("sv.txt", CLEAN_SWEDISH), write("links", CLEAN_LINKS)


def test_help_imports_nothing_heavy():
    script = "import sys, cmtb_plugin.cli.main as cli; cli.build_parser(); print(*sys.modules)"
    modules = set(run(sys.executable, "-c", script).stdout.split())
    assert "argparse" in modules and not modules & {"numpy", "torch", "spacy", "allennlp"}


def test_align_writes_a_line_for_every_pair_and_a_saved_aligner_gives_the_same(
    cmtb, write, tmp_path
):
    text = write("text", "We have a dog . ||| Vi har en hund .\n\n ||| Hej\n")
    first = cmtb("align", text, *BITEXT, "--lang=sv", "--save", tmp_path / "aligner")
    assert first.out == "0-0 1-1 2-2 3-3 4-4\n\n\n" and "2 lines (2, 3)" in first.err
    assert cmtb("align", text, "--lang=sv", "--load", tmp_path / "aligner").out == first.out


def test_align_takes_bracketed_trees_and_gives_posteriors(cmtb, write):
    trees = write("trees", "(S (NP (PRP We)) (VP (VBP have) (NP (DT a) (NN dog))))\n")
    _, out, err = cmtb("align", trees, write("sv", "Vi har en hund\n"), *BITEXT, "--posteriors")
    found = json.loads(out)
    assert "tree-to-string-clone" in err and found["links"] == "0-0 1-1 2-2 3-3"
    assert [sum(row) for row in found["posteriors"]] == pytest.approx([1] * 4, abs=1e-3)


def test_an_over_long_sentence_is_named_when_aligning(cmtb, write):
    long = chain(1100)
    status, _, err = cmtb(
        "align", write("a", format_conllu(long)), write("b", " ".join(long.words))
    )
    assert status == 1 and "sentence 1 is over the limit of 400 words" in err


def test_mix_with_given_links(cmtb, clean, tmp_path):
    treebank, translations, links = clean
    flags = "--lang=sv", "--tokenized", "--ratio=1", "--links", links
    _, out, err = cmtb("mix", treebank, translations, *flags, "-o", tmp_path / "out.gz")
    assert [
        " ".join(t.words) for t in read_trees(tmp_path / "out.gz")
    ] == CLEAN_SWEDISH.splitlines()
    assert not out and "9 substituted by 9 target words, 1 deleted" in err


def test_an_empty_translation_is_reported_and_shifts_nothing(cmtb, clean, write):
    text = write("gap.txt", CLEAN_SWEDISH.replace("Den kan inte simma", ""))
    links = write("gap.align", CLEAN_LINKS.replace("0-0 1-1 2-2 3-3", ""))
    _, out, err = cmtb("mix", clean[0], text, "--lang=sv", "--links", links, "--ratio=1")
    assert "# text = It can not swim" in out and "# text = Vi såg fyrtio" in out
    assert "left untranslated: 1 line (2)" in err


def test_a_mixed_treebank_is_valid_ud(cmtb, tmp_path):
    cmtb(
        "mix", TREEBANK, TRANSLATIONS, "--lang=sv", *BITEXT, "--add-source", "-o", tmp_path / "out"
    )
    validate(tmp_path / "out", "sv")
    assert syntax(tmp_path / "out")[320:] == syntax(TREEBANK)


def test_a_mistake_gives_one_message_and_no_output(cmtb, clean, write, tmp_path):
    outcome = cmtb("mix", clean[0], write("short", "a\n"), "--lang=sv", "-o", tmp_path / "out")
    assert outcome.status == 1 and outcome.err.startswith(f"error: {tmp_path}/short has 1 lines")
    assert not (tmp_path / "out").exists()


def test_vectors(cmtb, tmp_path):
    cmtb(
        "vectors",
        TREEBANK,
        TRANSLATIONS,
        "--lang=sv",
        "--dimensions=8",
        "--clusters=4",
        "-o",
        tmp_path,
    )
    words, vectors = read_vectors(tmp_path / "sv.vec")
    assert "och" in words and vectors.shape == (len(words), 8)
    assert set(read_clusters(tmp_path / "sv.clusters").values()) == {"00", "01", "10", "11"}


def test_parse_changes_only_heads_and_labels_and_ignores_the_given_ones(cmtb, trained, write):
    text = CLEAN.replace("2\tcan\t", "2-3\tcannot" + "\t_" * 8 + "\n2\tcan\t")
    variants = [text, text.replace("4\taux", "0\troot"), text.replace("2\tdet", "_\t_")]
    (out,) = {cmtb("parse", trained, write("in.conllu", v), "--no-record").out for v in variants}

    def other_columns(conllu):
        # UD requires the text, so it is added where it is missing.
        rows = [line.split("\t") for line in conllu.splitlines() if not line.startswith("# text")]
        return [row[:6] + row[8:] for row in rows]

    assert other_columns(out) == other_columns(text)


def test_parse_reads_standard_input_and_writes_valid_ud(cmtb, trained, monkeypatch, tmp_path):
    text = 'Hon sa: "Kom hit!" Vi gick hem (sent).\r\n\r\nDet kostar 12\u00a0000 kr.'
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode("utf-8-sig"))))
    cmtb("parse", trained, "--probabilities", "-o", tmp_path / "out")
    validate(tmp_path / "out", "sv")
    trees = read_trees(tmp_path / "out")
    assert [tree.text for tree in trees][:2] == ['Hon sa: "Kom hit!"', "Vi gick hem (sent)."]
    assert 0 < float(trees[0].misc_value(0, "ArcProb")) <= 1


def test_an_over_long_sentence_does_not_cost_the_rest(cmtb, trained, write, tmp_path):
    path = write("in.conllu", "".join(map(format_conllu, [chain(1100), chain(50_000), chain(2)])))
    # Its arcs alone would take 10 GB.
    limited = 'ulimit -d 4000000 -t 120; exec "$@"'
    finished = run(
        "bash", "-c", limited, "-", "cmtb", "parse", trained, path, "-o", tmp_path / "out"
    )
    assert finished.returncode == 1
    assert "sentence 2 (line 1102): left without heads" in finished.stderr
    assert [s.heads.count(0) for s in read_conllu(tmp_path / "out")] == [1, 0, 1]


def test_score_takes_parses_of_raw_text(cmtb, trained, write, tmp_path):
    text = write("dev.txt", " ".join(tree.text for tree in read_trees(DEV)))
    cmtb("parse", trained, text, "-o", tmp_path / "out")
    scores = json.loads(cmtb("score", DEV, tmp_path / "out", "--json").out)
    assert scores["Words"] > 97 and 40 < scores["LAS"] < scores["UAS"] < 100


def test_score_links(cmtb, clean):
    assert cmtb("score-links", clean[2], clean[2]).out.split()[4:6] == ["AER", "0.00"]


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.classes, self.text = set(), [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.classes.append(dict(attributes).get("class"))

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize("mixing", [False, True])
def test_users_text_stays_text_in_a_page(cmtb, clean, write, mixing):
    markup = '"><script>&amp;'
    trees = read_trees(clean[0])
    trees[0] = replace(trees[0], **dict.fromkeys(["words", "tags", "labels"], (markup,) * 3))
    treebank = write("<b>.conllu", "".join(map(format_conllu, trees)))
    flags = [clean[1], "--lang=sv", "--links", clean[2]] if mixing else []
    page = Page(cmtb("show", treebank, *flags).out)
    assert not page.tags & {"script", "b", "link", "img"} and page.text.count(markup) >= 5
    if mixing:
        # One of the deleted words is the legend's.
        assert (page.classes.count("link"), page.classes.count("deleted")) == (9, 2)
