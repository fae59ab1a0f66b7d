import json
import logging
import re
import signal
import sys

import pytest
from allennlp.common import Params
from allennlp.common.util import install_sigterm_handler

from cmtb_plugin.parser.patches.console import take_over
from cmtb_plugin.startup import is_allennlp_command
from tests.parser.command import allennlp, config_of
from tests.support import CLEAN, FORMATS, SAMPLE, run

HOST = """
import logging, os, sys
import allennlp_models.structured_prediction  # What libraries do on import is their own affair.

def state():
    return dict(os.environ), sys.excepthook, logging.getLogger().handlers[:]

before = state()
import cmtb_plugin.parser.plugin
cmtb_plugin.load_parser(sys.argv[1]).parse("Vi läser.")
assert state() == before, set(state()[0].items()) ^ set(before[0].items())
"""


def test_importing_and_loading_leave_a_program_as_it_is(monkeypatch):
    monkeypatch.delenv("CMTB_DATA")
    finished = run(sys.executable, "-c", HOST, FORMATS / "model-1.tar.gz")
    assert finished.returncode == 0, finished.stderr[-3000:]


@pytest.mark.parametrize(
    ("program", "expected"),
    [
        ("/env/bin/allennlp", True),
        ("/env/lib/allennlp/__main__.py", True),
        ("/home/allennlp/parse.py", False),
        ("-c", False),
    ],
)
def test_the_command_is_told_from_a_user_s_program(program, expected, monkeypatch):
    monkeypatch.setattr(sys, "argv", [program])
    assert is_allennlp_command() == expected


def test_a_sigterm_that_comes_during_logging_is_not_lost(request):
    class Signalling(logging.Formatter):
        def format(self, record):
            signal.raise_signal(signal.SIGTERM)

    before = signal.getsignal(signal.SIGTERM)
    request.addfinalizer(lambda: signal.signal(signal.SIGTERM, before))
    install_sigterm_handler()
    take_over()
    handler = logging.StreamHandler()
    handler.setFormatter(Signalling())
    with pytest.raises(KeyboardInterrupt):
        handler.emit(logging.makeLogRecord({}))


def test_configs_get_defaults_for_the_variables_that_are_not_set(write, monkeypatch):
    names = ["CMTB_DATA", "CMTB_SAMPLE", "CMTB_TREEBANKS"]
    config = write("c.jsonnet", f"{{[name]: std.extVar(name) for name in {json.dumps(names)}}}")
    sample = str(SAMPLE.resolve())
    monkeypatch.delenv("CMTB_DATA")
    assert list(Params.from_file(config).values()) == [sample, sample, ""]
    for name in names:
        monkeypatch.setenv(name, "mine")
    assert list(Params.from_file(config).values()) == ["mine", sample, "mine"]


def test_training_prints_a_few_lines_and_logs_the_rest(trained):
    output, log = (trained.parent / "output").read_text(), (trained / "out.log").read_text()
    lines = output.splitlines()
    messages = [line for line in lines if line.strip() and not re.search(r"\[\d\d:\d\d", line)]
    assert len(messages) < 10 and not re.search(" - INFO - |Warning|\r", output)
    assert messages[-1] == f"The model is {trained / 'model.tar.gz'}."
    for text in (output, log):
        assert re.search(r"training: 100% 250/250 \[[\d:]+<00:00", text)
    assert "trainer.num_epochs = 5" in log and "Training on the embedded sample" in log


def test_the_whole_log_is_printed_on_request(tmp_path, monkeypatch):
    monkeypatch.setenv("ALLENNLP_LOG_LEVEL", "INFO")
    config = config_of("cmtb.config('sv', 'delex')", tmp_path)
    finished = allennlp("train", config, "-s", tmp_path / "run", "--dry-run")
    assert "trainer.num_epochs = 5" in finished.stdout


def test_a_mistake_in_jsonnet_gets_one_message(tmp_path):
    finished = allennlp("train", config_of("cmtb.config('sv', 'mixed')", tmp_path), "-s", tmp_path)
    assert finished.returncode == 1 and "Traceback" not in finished.stderr
    assert "error: unknown system 'mixed'" in finished.stderr


@pytest.mark.parametrize(("output", "message"), [("mine.conllu", "your work"), ("in", "the input")])
def test_predict_replaces_neither_corrected_trees_nor_its_input(output, message, write, tmp_path):
    files = {"mine.conllu": CLEAN, "in": '{"sentence": "Vi läser."}'}
    for name, content in files.items():
        write(name, content)
    model = FORMATS / "model-1.tar.gz"
    finished = allennlp("predict", model, tmp_path / "in", "--output-file", tmp_path / output)
    assert finished.returncode == 1 and message in finished.stderr
    assert (tmp_path / output).read_text("utf-8") == files[output]
