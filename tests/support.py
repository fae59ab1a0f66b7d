"""Builders and strategies that tests share."""

import functools
import json
import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from hypothesis import strategies as st

from cmtb_plugin.alignment.base import Alignment
from cmtb_plugin.corpus.conll import read_trees
from cmtb_plugin.corpus.parallel import Languages
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.segmentation.reading import read_pairs

ROOT = Path(__file__).parent.parent
SAMPLE = ROOT / "fixtures" / "sample"
FORMATS = ROOT / "fixtures" / "formats"
TREEBANK = SAMPLE / "en" / "train.conllu"
TRANSLATIONS = SAMPLE / "sv" / "translations.txt"
DEV = SAMPLE / "sv" / "dev.conllu"

# Read on import, before the tests point CMTB_DATA at the sample.
REAL_DATA = Path(os.environ.get("CMTB_DATA") or ROOT.parent / "shared" / "data")
needs_real_data = pytest.mark.skipif(
    not (REAL_DATA / "formats").is_dir(), reason="needs the benchmark data in CMTB_DATA"
)

WINDOW = 20
"""The pieces that the fixture `encoder` reads at once."""

SMALL_NETWORK = json.dumps(
    {
        "model.encoder.hidden_size": 32,
        "model.tagger.encoder.hidden_size": 32,
        "model.arc_feedforward.input_dim": 64,
        "model.tag_feedforward.input_dim": 64,
    }
)

CLEAN = """\
# sent_id = 1
1\tThe\tthe\tDET\t_\t_\t2\tdet\t_\t_
2\theron\theron\tNOUN\t_\t_\t3\tnsubj\t_\t_
3\twaits\twait\tVERB\t_\t_\t0\troot\t_\t_

# sent_id = 2
1\tIt\tit\tPRON\t_\t_\t4\tnsubj\t_\t_
2\tcan\tcan\tAUX\t_\t_\t4\taux\t_\t_
3\tnot\tnot\tPART\t_\t_\t4\tadvmod\t_\t_
4\tswim\tswim\tVERB\t_\t_\t0\troot\t_\t_

# sent_id = 3
1\tWe\twe\tPRON\t_\t_\t2\tnsubj\t_\t_
2\tsaw\tsee\tVERB\t_\t_\t0\troot\t_\t_
3\tforty\tforty\tNUM\t_\t_\t2\tobj\t_\t_

"""
CLEAN_SWEDISH = "Hägern väntar\nDen kan inte simma\nVi såg fyrtio\n"
CLEAN_LINKS = "1-0 2-1\n0-0 1-1 2-2 3-3\n0-0 1-1 2-2\n"


def tree_of(words, heads, labels=None, tags=None):
    words = words.split() if isinstance(words, str) else words
    labels = labels.split() if labels else ["dep" if head else "root" for head in heads]
    sentence = Sentence.from_words(words, tags.split() if tags else ["X"] * len(words))
    return sentence.as_tree(heads=tuple(heads), labels=tuple(labels))


def chain(length):
    return tree_of([f"w{index}" for index in range(length)], range(length))


def alignment_of(source_length, target_length, confidences):
    cells = np.zeros((source_length, target_length), np.float32)
    for link, confidence in confidences.items():
        cells[link] = confidence
    return Alignment(cells, cells)


def sample_pairs():
    return read_pairs([TREEBANK, TRANSLATIONS], Languages("en", "sv"))


def syntax(path):
    return [(tree.words, tree.tags, tree.heads, tree.labels) for tree in read_trees(path)]


def run(*command, **options):
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)


def validate(path, language):
    finished = run("udvalidate", "--lang", language, "--level", 2, path)
    assert finished.returncode == 0, finished.stdout + finished.stderr


_watches = []


@functools.cache
def _start_auditing():
    """An audit hook can never be removed, so all tests share one."""

    def note(event, arguments):
        if _watches and event == "open" and isinstance(arguments[0], str | bytes | os.PathLike):
            os.write(_watches[-1], os.fsencode(os.path.abspath(arguments[0])) + b"\n")

    sys.addaudithook(note)


@contextmanager
def opened_files(folder):
    """A set that ends up with the files of `folder` that this process or its forks have opened."""
    _start_auditing()
    opened = set()
    with tempfile.TemporaryFile("a+b", buffering=0) as notes:
        _watches.append(notes.fileno())
        try:
            yield opened
        finally:
            _watches.pop()
        notes.seek(0)
        paths = map(Path, map(os.fsdecode, notes.read().splitlines()))
        opened.update(path for path in paths if path.is_relative_to(folder) and path.is_file())


@st.composite
def trees(draw, max_words=8, prefix="e"):
    """Any tree, projective or not."""
    order = draw(st.permutations(range(1, draw(st.integers(1, max_words)) + 1)))
    heads = {order[0]: 0}
    for place, word in enumerate(order[1:], 1):
        heads[word] = order[draw(st.integers(0, place - 1))]
    heads = [heads[word] for word in sorted(heads)]
    labels = [draw(st.sampled_from(["det", "obj", "amod"])) if head else "root" for head in heads]
    return tree_of([f"{prefix}{index}" for index in range(len(heads))], heads, " ".join(labels))


generators = st.integers(0, 2**32 - 1).map(np.random.default_rng)
