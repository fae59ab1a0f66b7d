import pytest

from cmtb_plugin.pretrained import threads


@pytest.mark.parametrize(("variable", "expected"), [(None, [4, 3, 1, 4]), ("4", [4, 4, 4, 4])])
def test_threads_follow_the_free_cores_unless_they_are_set(variable, expected, monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    if variable:
        monkeypatch.setenv("OMP_NUM_THREADS", variable)
    count, use = [4], [threads._Use(-100, 4, 0)]
    monkeypatch.setattr("torch.get_num_threads", lambda: count[-1])
    monkeypatch.setattr("torch.set_num_threads", count.append)
    monkeypatch.setattr(threads, "_use", lambda: use[-1])
    monkeypatch.setattr(threads, "_threads", lambda own=threads._Threads(): own)  # noqa: B008
    found = []
    for taken in (0.2, 1, 4, 0):
        use.append(threads._Use(use[-1].moment + 10, 4, use[-1].by_others + 10 * taken))
        threads.share_cores()
        found.append(count[-1])
    assert found == expected
