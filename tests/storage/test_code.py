import pytest

from cmtb_plugin.storage import code

FILES = {
    "voting/vote.py": '''
from own import weights
from own.base import Voter as Base

def vote(arcs):
    """Counts."""
    from own.late import late

    return Base().count(arcs) * weights.ARC + late()  # Weighted.

def unrelated():
    return weights.TAG
''',
    "weights.py": "ARC = 1.5\nTAG = 2.5\n",
    "base.py": "class Voter:\n    def count(self, arcs):\n        return open('table.tsv') and 7\n",
    "late.py": "from own.errors import check\n\ndef late():\n    return check(8)\n",
    "errors.py": "def check(value):\n    return value + 0\n",
    "table.tsv": "a\tb\n",
}


@pytest.fixture
def fingerprint_after(tmp_path, write, monkeypatch):
    def forget():
        code._definitions_in.cache_clear()
        code._definitions_under.cache_clear()

    def fingerprint_after(old, new, name="voting.vote.vote"):
        assert any(old in content for content in FILES.values())
        for path, content in FILES.items():
            write(f"own/{path}", content.replace(old, new))
        forget()
        return code.code_fingerprint(name)

    monkeypatch.setattr(code, "_ROOT", tmp_path / "own")
    yield fingerprint_after
    forget()


@pytest.mark.parametrize(
    "edit", [("* w", "/ w"), ("1.5", "1"), ("7", "6"), ("8", "9"), ("\tb", "")]
)
def test_all_code_and_tables_that_are_reached_count(edit, fingerprint_after):
    assert fingerprint_after(*edit) != fingerprint_after("", "")


@pytest.mark.parametrize(
    "edit", [("Counts", "Adds"), ("Weighted", "x"), (" = ", "="), ("2.5", "2"), ("+ 0", "+ 1")]
)
def test_comments_layout_plumbing_and_unused_code_do_not(edit, fingerprint_after):
    assert fingerprint_after(*edit) == fingerprint_after("", "")


def test_a_package_stands_for_all_that_it_defines(fingerprint_after):
    assert fingerprint_after("2.5", "2", "voting") != fingerprint_after("", "", "voting")
    with pytest.raises(LookupError):
        fingerprint_after("", "", "voting.vote.gone")
