import bz2
import gzip
import io
import lzma
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cmtb_plugin.corpus.lines import MAX_LINE_LENGTH, lines_of, read_lines
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.errors import CmtbError
from tests.support import CLEAN

COMPRESSORS = [gzip.compress, bz2.compress, lzma.compress]


@pytest.fixture(params=["file", "string"])
def lines(request, write):
    def lines(text):
        if request.param == "string":
            return [line for _, line in lines_of(text, "text")]
        return [line for _, line in read_lines(write("text", text.encode(errors="surrogatepass")))]

    return lines


@pytest.fixture
def pipe(monkeypatch):
    return lambda content: monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r\r\n", "\r"])
def test_every_kind_of_line_end_gives_the_same_lines(end, lines):
    assert lines("\ufeffa b\n\nc\u2028d\n".replace("\n", end)) == ["a b", "", "c\u2028d"]


def test_a_carriage_return_inside_a_line_is_a_space(lines):
    assert lines("a\rb\nc\rd\r\ne\rf") == ["a b", "c d", "e f"]


def test_a_long_file_may_end_its_lines_with_carriage_returns(lines):
    assert lines(("x" * 999 + "\r") * 2500) == ["x" * 999] * 2500


@pytest.mark.parametrize("marks", [0, 1, 40])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("excess", [1, 100_000])
def test_nothing_gets_a_line_past_the_limit(marks, end, excess, lines):
    with pytest.raises(CmtbError, match="text, line 2: the line is over the limit"):
        lines("a" + end + "\ufeff" * marks + "x" * (MAX_LINE_LENGTH + excess) + end)


def test_a_mark_and_a_line_end_do_not_count_towards_the_limit(lines):
    assert lines("\ufeff" + "x" * MAX_LINE_LENGTH + "\r\ny") == ["x" * MAX_LINE_LENGTH, "y"]


@pytest.mark.parametrize("character", ["\ud800", "\udce4", "\udfff", "\0"], ids=ascii)
def test_what_is_no_text_is_refused(character, lines):
    with pytest.raises(CmtbError, match="text, line 2"):
        lines(f"a\nb{character}\n")
    with pytest.raises(CmtbError, match="no word or tag"):
        Sentence.from_words([f"b{character}"])


@given(st.text("a \r\n\ufeff\x85"))
def test_a_string_has_the_lines_of_its_file(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "lines"
    path.write_bytes(text.encode())
    assert list(lines_of(text, "text")) == list(read_lines(path))


@pytest.mark.parametrize("compress", [bytes, *COMPRESSORS])
def test_standard_input_may_be_compressed_and_is_read_once(compress, pipe):
    pipe(compress(b"a\nb\n"))
    assert list(read_lines("-")) == [(1, "a"), (2, "b")]
    with pytest.raises(CmtbError, match="only once"):
        list(read_lines("-"))


@pytest.mark.parametrize("compress", COMPRESSORS)
def test_damage_to_a_compressed_file_never_passes(compress, pipe):
    whole = compress(CLEAN.encode())
    for place in range(12, len(whole) - 1, 3):
        pipe(whole[:place] + bytes([whole[place] ^ 0xFF]) + whole[place + 1 :])
        with pytest.raises(CmtbError, match="standard input"):
            list(read_lines("-"))
