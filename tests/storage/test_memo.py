import random

import pytest

from cmtb_plugin.errors import CmtbError
from cmtb_plugin.storage.memo import Memo

VALUES = {f"key {number}": [number, "å" * 20, 0.5] for number in range(40)}


def test_runs_share_what_they_have_in_common(cache):
    Memo("step", 1, ["a"]).add(VALUES)
    assert Memo("step", 1, ["a"]).find(["key 3", "other"]) == {"key 3": VALUES["key 3"]}
    assert not Memo("step", 2, ["a"]).find(["key 3"]) and not Memo("step", 1, ["b"]).find(["key 3"])


def test_damage_never_changes_a_value(cache, caplog):
    memo = Memo("step", 1, [])
    memo.add(VALUES)
    whole, generator = memo.path.read_bytes(), random.Random(0)
    places = generator.sample([place for place, byte in enumerate(whole) if byte], 150)
    flipped = [whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in places]
    for content in [*flipped, whole[: len(whole) // 2], b"text" * 100]:
        memo.path.write_bytes(content)
        assert memo.find(list(VALUES)).items() <= VALUES.items()
    assert "A part of the cache entry" in caplog.text
    memo.add(VALUES)
    assert memo.find(list(VALUES)) == VALUES


def test_an_entry_that_cannot_be_opened_is_not_called_damaged(cache):
    memo = Memo("step", 1, [])
    memo.path.mkdir(parents=True)
    with pytest.raises(CmtbError, match=r"cannot use the cache entry .*unable to open"):
        memo.find(["key"])
