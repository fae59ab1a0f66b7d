import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from cmtb_plugin.corpus.lines import read_lines
from cmtb_plugin.corpus.word_tables import (
    read_clusters,
    read_vectors,
    write_clusters,
    write_vectors,
)
from cmtb_plugin.errors import CmtbError
from tests.support import REAL_DATA, generators, needs_real_data

VECTORS = "heron 0.5 1 -2\npike 0 0.25 3\n"


@pytest.mark.parametrize(
    "text",
    [
        VECTORS,
        "2 3\n" + VECTORS,
        ("2 3\n" + VECTORS).replace("\n", " \n"),
        "\ufeff" + VECTORS.replace("\n", "\r\n") + "\r\n",
    ],
)
def test_odd_vector_files_read_like_the_clean_one(text, write):
    words, vectors = read_vectors(write("a.vec", text))
    assert (words, vectors.tolist()) == (["heron", "pike"], [[0.5, 1, -2], [0, 0.25, 3]])


@pytest.mark.parametrize("word", ["40 000", "\u00a0", "a\x85b"])
def test_a_word_may_hold_spaces(word, write):
    assert read_vectors(write("a.vec", f"{VECTORS}{word} 1 2 3\n"))[0] == ["heron", "pike", word]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (VECTORS + "eel 1 2\n", "line 3: 2 dimensions where 3"),
        (VECTORS + "eel 0.5 1 2 3\n", "line 3: 4 dimensions where 3"),
        ("5 3\n" + VECTORS, "announces 5 words, but 2 follow"),
    ],
)
def test_a_bad_vector_file_is_named(text, message, write):
    with pytest.raises(CmtbError, match=rf"a\.vec.*{message}"):
        read_vectors(write("a.vec", text))


@given(st.lists(st.text("aö1#_", min_size=1), min_size=1, unique=True), generators)
def test_tables_are_read_back(tmp_path_factory, words, generator):
    folder = tmp_path_factory.mktemp("tables")
    vectors = generator.normal(size=(len(words), 2)).astype(np.float32)
    clusters = {word: f"{generator.integers(8):03b}" for word in words}
    write_vectors(words, vectors, folder / "vectors.gz")
    write_clusters(clusters.items(), folder / "clusters")
    assert read_vectors(folder / "vectors.gz")[0] == words
    assert_allclose(read_vectors(folder / "vectors.gz")[1], vectors, atol=1e-5)
    assert read_clusters(folder / "clusters") == clusters


@needs_real_data
@pytest.mark.parametrize("language", ["en", "fr"])
def test_real_clusters_load_whole(language):
    path = REAL_DATA / "formats" / f"{language}.clusters.gz"
    assert len(read_clusters(path)) == sum(1 for _ in read_lines(path))
