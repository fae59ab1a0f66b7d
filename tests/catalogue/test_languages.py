import pycountry
import pytest

from cmtb_plugin.catalogue.languages import (
    check_language,
    code_of_ud_name,
    display_name,
    family,
    same_language,
)
from cmtb_plugin.catalogue.treebanks import default_sources


def test_both_iso_codes_of_a_language_give_one_code():
    for entry in pycountry.languages:
        if hasattr(entry, "alpha_2"):
            expected = "sme" if entry.alpha_2 == "se" else entry.alpha_2
            assert check_language(entry.alpha_3) == check_language(entry.alpha_2) == expected


@pytest.mark.parametrize("code", ["ajp", "qpm", "kpv", "qab", "xx"])
def test_other_codes_stay(code):
    assert check_language(code) == code


def test_a_standard_variety_is_the_language_that_ud_files_it_under():
    assert same_language("nob", "no") and same_language("cmn", "zho")
    assert not same_language("nn", "nb") and not same_language("yue", "zh")


def test_families_and_names_never_fail():
    assert family("fin") == ("Uralic", "Finnic") and family("nn") == family("sv")
    assert family("xx") == family("?") == ()
    assert list(map(display_name, ["ell", "zu", "xx", ""])) == ["Greek", "Zulu", "xx", ""]


def test_every_default_source_has_a_known_family():
    for name in default_sources():
        assert family(code_of_ud_name(name[3:].partition("-")[0])), name
