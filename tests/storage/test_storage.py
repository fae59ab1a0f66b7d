import io
import os
import sys
import textwrap
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from cmtb_plugin.errors import CmtbError
from cmtb_plugin.storage.atomic import atomic_path, text_output
from cmtb_plugin.storage.bundle import load_bundle, read_bundle, save_bundle, write_bundle
from cmtb_plugin.storage.cache import cached
from tests.support import TRANSLATIONS, TREEBANK, run


def test_an_error_keeps_the_old_file_and_leaves_no_other(write):
    path = write("out.txt", "old")
    with pytest.raises(KeyboardInterrupt), text_output(path) as file:
        file.write("new")
        raise KeyboardInterrupt
    assert [(file.name, file.read_text()) for file in path.parent.iterdir()] == [("out.txt", "old")]


def test_a_full_disk_is_explained_and_keeps_the_old_output(write):
    """A limit on the size of files stands in for the disk."""
    path, links = write("mixed.conllu", "old"), write("links", "0-0\n" * 320)
    command = ["cmtb", "mix", TREEBANK, TRANSLATIONS, "--lang=sv", "--tokenized", "--links", links]
    finished = run(
        "sh", "-c", 'ulimit -f 8; exec "$@"', "sh", *command, "--output", path, "--replace"
    )
    assert finished.returncode == 1
    assert finished.stderr == f"error: cannot write {path}: File too large.\n"
    assert path.read_text() == "old"


@pytest.mark.parametrize("step", ["alignments", "lexicon"])
def test_a_kill_while_an_entry_is_written_leaves_nothing_that_counts(step, cache, cmtb, tmp_path):
    command = ["mix", "--model=hmm"] if step == "alignments" else ["vectors"]
    command += [str(TREEBANK), str(TRANSLATIONS), "--lang=sv", "--tokenized"]
    script = f"""
        import os, numpy
        from cmtb_plugin.cli.main import main

        def die(file, **arrays):
            file.write(b"PK")
            file.flush()
            os.kill(os.getpid(), 9)

        numpy.savez = die
        main({command!r})
    """
    assert run(sys.executable, "-c", textwrap.dedent(script)).returncode == -9
    assert list(cache.glob(f"{step}/.partial*")) and not list(cache.glob(f"{step}/[!.]*.npz"))
    status, out, err = cmtb(*command)
    assert status == 0 and out and "damaged" not in err


def test_an_entry_is_built_once_however_many_ask(cache):
    builds = []

    def build():
        builds.append(1)
        time.sleep(0.1)
        return {"value": len(builds)}

    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: cached("step", 1, ["key"], build), range(4)))
    assert results == [{"value": 1}] * 4
    assert cached("step", 2, ["key"], build) == {"value": 2}


def test_a_damaged_entry_is_built_again(cache, caplog):
    cached("step", 1, [], lambda: {"values": np.zeros(100)})
    (entry,) = cache.glob("step/*.npz")
    entry.write_bytes(entry.read_bytes().replace(bytes(800), bytes(799) + b"\1"))
    assert cached("step", 1, [], lambda: {"values": 2}) == {"values": 2}
    assert "damaged" in caplog.text


def test_a_bundle_of_another_kind_or_a_later_version_is_refused(tmp_path):
    save_bundle(tmp_path / "file", "aligner", 2, {})
    with pytest.raises(CmtbError, match="Upgrade cmtb"):
        load_bundle(tmp_path / "file", "aligner", 1)
    with pytest.raises(CmtbError, match="the lexicon file is wanted"):
        load_bundle(tmp_path / "file", "lexicon", 2)


def test_a_bundle_never_unpickles(tmp_path):
    save_bundle(tmp_path / "file", "aligner", 1, {"objects": np.array([{"a": 1}], object)})
    with pytest.raises(CmtbError, match="allow_pickle"):
        load_bundle(tmp_path / "file", "aligner", 1)


def test_no_flipped_bit_changes_what_a_bundle_gives():
    """`long` outlasts zipfile's read-ahead, which would reach the checksum by chance."""
    bundle = {"name": "x", "long": np.zeros(9000, "u1"), "last": np.arange(3)}
    file = io.BytesIO()
    write_bundle(file, "step", 1, bundle)
    whole = file.getvalue()
    zeros = whole.index(bytes(9000))
    for place in [*range(zeros + 1), *range(zeros + 8999, len(whole))]:
        for bit in (1, 128):
            damaged = whole[:place] + bytes([whole[place] ^ bit]) + whole[place + 1 :]
            try:
                found = read_bundle(io.BytesIO(damaged), "file", "step", 1)
            except CmtbError as error:
                assert "damaged" in str(error)
            else:
                np.testing.assert_equal(found, bundle)


def test_a_file_name_in_latin_1_can_be_written_and_stored(tmp_path):
    name = os.fsdecode(b"caf\xe9")
    with text_output(tmp_path / "out") as file:
        file.write(name)
    save_bundle(tmp_path / "file", "aligner", 1, {"name": name})
    assert (tmp_path / "out").read_text() == r"caf\udce9"
    assert load_bundle(tmp_path / "file", "aligner", 1) == {"name": name}


def test_a_file_is_synced_as_windows_allows(tmp_path, monkeypatch):
    """There, fsync fails on a file that is not open for writing. So does an empty write here."""
    synced = []
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.append(os.write(descriptor, b"")))
    with text_output(tmp_path / "out") as file:
        file.write("new")
    assert synced and (tmp_path / "out").read_text() == "new"


def test_every_name_of_an_open_file_is_written_from_where_it_stands(write, tmp_path):
    log = write("log", "earlier ")
    with log.open("a") as stream:
        name = f"/dev/fd/{stream.fileno()}"
        (tmp_path / "link").symlink_to(name)
        with text_output(name) as file:
            file.write("text ")
        with atomic_path(tmp_path / "link") as partial:
            partial.write_bytes(b"bytes")
    assert log.read_text() == "earlier text bytes"
