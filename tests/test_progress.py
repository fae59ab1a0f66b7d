import logging
import re

from cmtb_plugin.progress import progress


def test_a_log_gets_a_few_whole_lines_with_the_time_left(capsys, caplog):
    caplog.set_level(logging.INFO)
    with progress(None, "counting", "lines", total=10, initial=4, delay=0, mininterval=0) as bar:
        for _ in range(3):
            bar.update()
    first, last = capsys.readouterr().err.splitlines()
    assert " 4/10 " in first and re.match(r"counting: +70% 7/10 \[[\d:]+<\d\d:\d\d", last)
    assert caplog.messages == [first, last]


def test_quick_work_shows_nothing(capsys):
    assert list(progress(range(3), "counting", "lines")) == [0, 1, 2]
    assert capsys.readouterr().err == ""
