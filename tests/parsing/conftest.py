import pytest


@pytest.fixture
def without_rules(monkeypatch):
    """As for a model of another scheme than UD."""
    monkeypatch.setattr("cmtb_plugin.parsing.arcs.is_ud", lambda labels: False)
