"""Cutting an encoder's pieces to those that a language's scripts need."""

import json
from collections.abc import Collection

from tokenizers import Tokenizer

from cmtb_plugin.catalogue.scripts import script_of, scripts_in
from cmtb_plugin.export.piece_table import COMMON_PIECES
from cmtb_plugin.parsing.card import Card

_FEWEST_WORDS = 100
"""Fewer may all be names or loans in another script than the text's."""


def scripts_of_model(card: Card, words: Collection[str]) -> set[str]:
    """Those of the text that a model has learnt from, or none if that is not known for sure.

    Where the card does not name them, the `words` of its glossary and its lemmas show them.
    """
    forms = [form for known in (card.lemmas or {}).get("words", {}).values() for form in known]
    shown = {*scripts_in(words), *scripts_in(forms)}
    if card.scripts:
        return {*card.scripts, *shown}
    if len(words) + len(forms) < _FEWEST_WORDS:
        return set()
    # A segmenter holds exceptions, which can add a script but rule none out.
    split = json.dumps(card.segmenter, ensure_ascii=False) if card.segmenter else ""
    return {*shown, *scripts_in(split)}


def cut_tokenizer(
    tokenizer: str,
    scripts: Collection[str],
    words: Collection[str] = (),
    common: int = COMMON_PIECES,
) -> tuple[str, list[int]] | None:
    """The new tokenizer, and the old number of each of its pieces. None if it cannot be cut.

    `words`, and all words in `scripts`, are split as before. Others are spelled with single letters
    and with the first `common` pieces, which keep their numbers.
    """
    stored = json.loads(tokenizer)
    model = stored["model"]
    if model["type"] == "Unigram":
        texts = {number: text for number, (text, _) in enumerate(model["vocab"])}
    elif model["type"] == "WordPiece":
        texts = {number: text for text, number in model["vocab"].items()}
    else:
        # A piece of byte-pair encoding is built from others, and may end within a letter.
        return None
    allowed, joiner = {None, *scripts}, model.get("continuing_subword_prefix", "")
    added = {token["id"] for token in stored["added_tokens"]}
    split = Tokenizer.from_str(tokenizer).encode_batch([f" {word}" for word in words])
    needed = added.union(*(pieces.ids for pieces in split))
    kept = [
        number
        for number, text in sorted(texts.items())
        if number < common
        or number in needed
        or len(text.removeprefix(joiner)) == 1
        or allowed.issuperset(map(script_of, text))
    ]
    kept += sorted(added - texts.keys())
    numbers = {old: new for new, old in enumerate(kept)}
    if model["type"] == "Unigram":
        model["vocab"] = [model["vocab"][old] for old in kept if old in texts]
        model["unk_id"] = numbers.get(model["unk_id"])
    else:
        model["vocab"] = {texts[old]: numbers[old] for old in kept if old in texts}
    for token in stored["added_tokens"]:
        token["id"] = numbers[token["id"]]
    return json.dumps(stored, ensure_ascii=False, separators=(",", ":")), kept
