import pycountry
import pytest

from cmtb_plugin.catalogue import translators
from cmtb_plugin.catalogue.translators import (
    MADLAD,
    NLLB,
    covering_model,
    default_model,
    model_codes,
)

NLLB_CODES = translators._table()[NLLB, "*"]


@pytest.mark.parametrize(
    ("source", "target", "model"),
    [
        ("en", "de", "Helsinki-NLP/opus-mt-en-de"),
        ("fr", "yo", "Helsinki-NLP/opus-mt-fr-yo"),
        ("en", "pt", "Helsinki-NLP/opus-mt-tc-big-en-pt"),
        # The model's name has another code than the user's.
        ("sv", "rn", "Helsinki-NLP/opus-mt-sv-run"),
        ("nb", "da", "Helsinki-NLP/opus-mt-no-da"),
        *[("en", code, NLLB) for code in "ko pl ja fa ka wo kmr".split()],
        ("en", "br", None),
        ("br", "en", None),
        ("en", "xx", None),
        ("en", "qaa", None),
        ("en", "en", None),
    ],
)
def test_the_default_is_a_model_that_exists(source, target, model):
    assert default_model(source, target) == model


def test_a_model_too_large_to_be_the_default_is_still_recommended():
    assert [covering_model("en", code) for code in ("ko", "br", "sme", "hsb")] == [
        NLLB, MADLAD, MADLAD, None,
    ]  # fmt: skip


def test_every_code_in_the_tables_is_a_language():
    codes = {code for (_, source), targets in translators._table().items() for code in targets}
    codes |= {*translators._USUAL_MEMBERS, *translators._USUAL_MEMBERS.values()}
    look_up = pycountry.languages.get
    languages = {code.partition("_")[0] for code in codes}
    # ISO has withdrawn ajp since NLLB was trained.
    assert {c for c in languages if not (look_up(alpha_2=c) or look_up(alpha_3=c))} <= {"ajp"}


def test_a_macrolanguage_is_its_standard_member_in_the_usual_script():
    expected = {
        "ar": "arb_Arab", "fa": "pes_Arab", "sw": "swh_Latn", "ms": "zsm_Latn", "lv": "lvs_Latn",
        "sq": "als_Latn", "az": "azj_Latn", "uz": "uzn_Latn", "mn": "khk_Cyrl", "ne": "npi_Deva",
        "or": "ory_Orya", "ps": "pbt_Arab", "ku": "kmr_Latn", "qu": "quy_Latn", "om": "gaz_Latn",
        "mg": "plt_Latn", "yi": "ydd_Hebr", "no": "nob_Latn", "zh": "zho_Hans", "ay": "ayr_Latn",
        "ff": "fuv_Latn", "cmn": "zho_Hans", "ekk": "est_Latn", "fil": "tgl_Latn",
    }  # fmt: skip
    assert {code: model_codes(code, NLLB_CODES) for code in expected} == {
        code: [own] for code, own in expected.items()
    }


@pytest.mark.parametrize(
    ("language", "codes", "found"),
    [
        ("ar", "acm ara ara_Latn arb", "ara"),
        ("vi", "vie vie_Hani", "vie"),
        ("zh", "cjy_Hans cmn cmn_Hans cmn_Hant yue", "cmn_Hans"),
        ("zh", "zh zh_Hant zh_Latn", "zh"),
        ("fa", "pes pes_Latn", "pes"),
        ("nb", "nn no", "no"),
        ("nn", "no nob", ""),
        ("sr", "hrv srp_Cyrl srp_Latn", "srp_Cyrl srp_Latn"),
        ("zho_Hant", "zho_Hans zho_Hant", "zho_Hant"),
    ],
)
def test_an_exact_code_goes_first_and_a_real_choice_is_left_open(language, codes, found):
    assert model_codes(language, codes.split()) == found.split()
