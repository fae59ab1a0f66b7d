"""Cutting an encoder's pieces to those that a language's scripts need."""

import json
from collections.abc import Collection

from cmtb_plugin.catalogue.languages import ANY_LANGUAGE
from cmtb_plugin.catalogue.scripts import count_scripts, likely_scripts, script_of
from cmtb_plugin.export.piece_table import COMMON_PIECES
from cmtb_plugin.parsing.card import Card

_LEAST_SHARE = 0.01


def scripts_in(text: str) -> set[str]:
    """A stray name in another script does not count."""
    counts = count_scripts(text)
    return {script for script, count in counts.items() if count >= _LEAST_SHARE * counts.total()}


def scripts_of_language(language: str, card: Card, words: Collection[str]) -> set[str]:
    """The usual ones, and those that the model has met. Empty if the usual ones are not known."""
    usual = set() if language == ANY_LANGUAGE else likely_scripts(language)
    # The ASCII in a segmenter may be no more than the names of its settings.
    learned = "".join(c for c in json.dumps(card.segmenter, ensure_ascii=False) if not c.isascii())
    return usual and usual | scripts_in(learned) | scripts_in("".join(words))


def cut_tokenizer(
    tokenizer: str, scripts: Collection[str], common: int = COMMON_PIECES
) -> tuple[str, list[int]] | None:
    """The new tokenizer, and the old number of each of its pieces. None if it cannot be cut.

    Words in `scripts` are split as before. Others are spelled with single letters and with the
    first `common` pieces, which keep their numbers.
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
    kept = [
        number
        for number, text in sorted(texts.items())
        if number < common
        or number in added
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
