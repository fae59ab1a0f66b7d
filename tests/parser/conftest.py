import logging
import sys

import pytest

from cmtb_plugin.parser import stage
from tests.parser.command import forked_module


@pytest.fixture(autouse=True)
def logging_given_back(monkeypatch):
    """AllenNLP's training takes over the logging of the whole process."""
    root = logging.getLogger()
    level = root.level
    monkeypatch.setattr(root, "handlers", root.handlers[:])
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    yield
    root.setLevel(level)


@pytest.fixture
def forked_stages(monkeypatch):
    monkeypatch.setattr(stage, "run_module", forked_module)
