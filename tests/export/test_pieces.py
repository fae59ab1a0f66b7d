import numpy as np
import pytest
from tokenizers import Tokenizer, models, pre_tokenizers

from cmtb_plugin.catalogue.scripts import named_scripts, scripts_in
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.export.piece_table import COMMON_PIECES, PieceTable
from cmtb_plugin.export.pieces import cut_tokenizer, scripts_of_model
from cmtb_plugin.parsing.card import Card

TEXTS = ["<unk>", "да", "кот", "cat", "42", *"коты", *"cats"]


def unigram():
    return Tokenizer(models.Unigram([(text, -1.0) for text in TEXTS], 0, False))


def word_piece():
    texts = [*TEXTS, "##ты", *(f"##{text}" for text in TEXTS if len(text) == 1)]
    return Tokenizer(models.WordPiece({t: n for n, t in enumerate(texts)}, unk_token="<unk>"))


@pytest.mark.parametrize("make", [unigram, word_piece])
def test_a_cut_tokenizer_splits_its_scripts_as_before_and_spells_others(make):
    whole = make()
    whole.add_special_tokens(["<mask>"])
    stored, kept = cut_tokenizer(whole.to_str(), ["Latn"], common=2)
    cut = Tokenizer.from_str(stored)
    for word in ("cats", "42", "да", "<mask>", "?"):
        assert [kept[piece] for piece in cut.encode(word).ids] == whole.encode(word).ids
    spelled = [whole.id_to_token(kept[piece]) for piece in cut.encode("коты").ids]
    assert [text.removeprefix("##") for text in spelled] == list("коты")


@pytest.mark.parametrize("make", [unigram, word_piece])
def test_given_words_keep_their_pieces_in_any_script(make):
    whole = make()
    whole.pre_tokenizer = pre_tokenizers.Whitespace()
    stored, kept = cut_tokenizer(whole.to_str(), ["Latn"], ["кот"], common=1)
    assert [kept[piece] for piece in Tokenizer.from_str(stored).encode("кот").ids] == [2]
    assert TEXTS.index("да") not in kept


def test_byte_pairs_are_not_cut():
    assert cut_tokenizer(Tokenizer(models.BPE({"a": 0}, [])).to_str(), ["Latn"]) is None


def test_a_model_has_the_scripts_of_its_text_and_none_by_a_guess():
    words = [f"khim{number}" for number in range(100)]
    assert scripts_of_model(Card(scripts=["Copt"]), []) == {"Copt"}
    assert scripts_of_model(Card(), words) == {"Latn"}
    assert scripts_of_model(Card(lemmas={"words": {"X": {"кот": "кот"}}}), words) == {
        "Latn",
        "Cyrl",
    }
    assert scripts_of_model(Card(segmenter={"whole": ["كتاب"]}), words) == {"Latn", "Arab"}
    assert scripts_of_model(Card(segmenter={"whole": ["Dr."]}), words[:5]) == set()
    assert scripts_in(["a" * 200, "я, 12"]) == ["Latn"]


def test_scripts_are_named_in_english_or_by_code():
    assert named_scripts("Cyrillic") == named_scripts("cyrl") == {"Cyrl"}
    with pytest.raises(CmtbError, match="unknown script 'Elvish'"):
        named_scripts("Elvish")


def test_the_table_keeps_to_its_size_by_rounding_rare_pieces_more():
    count, width, room = COMMON_PIECES + 4_000, 32, 352_000
    generator = np.random.default_rng(0)
    vectors = generator.normal(3, 1, (count, width)) * np.geomspace(0.1, 10, width)
    table = PieceTable.of(vectors, room)
    assert table.fine.nbytes + table.coarse.nbytes == room
    order = generator.permutation(count)
    errors = np.abs(table.look_up(order) - vectors[order]) / vectors.std(axis=0)
    assert errors[order < len(table.fine)].mean() < 0.01
    assert errors[order >= len(table.fine)].mean() < 0.1
