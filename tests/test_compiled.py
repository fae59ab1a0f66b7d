import errno

import pytest
from numba.core import caching

from cmtb_plugin import compiled


def double(number):
    return 2 * number


def full_disk(*_):
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize(
    "fault",
    [(caching.CacheImpl, "_locator_classes", []), (caching.IndexDataCacheFile, "save", full_disk)],
    ids=["no folder", "full disk"],
)
def test_a_kernel_runs_where_its_code_cannot_be_stored(fault, monkeypatch, caplog, tmp_path):
    monkeypatch.setattr(caching.config, "CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(*fault)
    compiled._warn_of_no_cache.cache_clear()
    assert compiled.kernel(double)(21) == 42
    assert "NUMBA_CACHE_DIR" in caplog.text


def test_a_kernel_is_compiled_once(monkeypatch, tmp_path):
    monkeypatch.setattr(caching.config, "CACHE_DIR", str(tmp_path))
    first, second = compiled.kernel(double), compiled.kernel(double)
    assert first(1) == second(1) == 2
    assert (len(first.stats.cache_hits), len(second.stats.cache_hits)) == (0, 1)
