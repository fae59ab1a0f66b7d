"""What the small network reads of each word. Stored models depend on these very features."""

import unicodedata
import weakref
import zlib

import numpy as np

from cmtb_plugin.catalogue.languages import normal_code
from cmtb_plugin.corpus.lines import lookup_form
from cmtb_plugin.errors import check_choice
from cmtb_plugin.lexicon.tables import Lexicon
from cmtb_plugin.parsing.batch import Arrays, Batch

SPELLING_BUCKETS = 1 << 13

_MOST_WORDS_REMEMBERED = 50_000
_Rows = dict[str, dict[str, bytes]]
_remembered: weakref.WeakKeyDictionary[Lexicon, _Rows] = weakref.WeakKeyDictionary()
_remembered_without_lexicon: _Rows = {}


def word_inputs(batch: Batch, lexicon: Lexicon | None) -> Arrays:
    """`spellings`, and with a lexicon `vectors` and `clusters`, for each distinct word.

    `types` is (sentences, words): each word's row in those.
    """
    # A stored lexicon may know a language by another of its codes.
    known = {normal_code(code): code for code in (lexicon.tables if lexicon else [batch.language])}
    check_choice("language for this model", normal_code(batch.language), known)
    types = batch.word_types(known)
    rows = [_rows(words, language, lexicon) for language, words in types.by_language.items()]
    table = np.frombuffer(b"".join(rows), _row_type(lexicon))
    return {"types": types.places} | {name: table[name].copy() for name in table.dtype.names or ()}


def _row_type(lexicon: Lexicon | None) -> np.dtype:
    fields = [("vectors", "f4", (lexicon.dimensions,)), ("clusters", "i8", ())] if lexicon else []
    return np.dtype([("spellings", "i8", (4,)), *fields])


def _rows(words: list[str], language: str, lexicon: Lexicon | None) -> bytes:
    """Most words of a batch were in an earlier one, and are remembered."""
    by_language = _remembered.setdefault(lexicon, {}) if lexicon else _remembered_without_lexicon
    if len(by_language.get(language, ())) > _MOST_WORDS_REMEMBERED:
        by_language[language] = {}
    known = by_language.setdefault(language, {})
    if new := [word for word in words if word not in known]:
        table = np.empty(len(new), _row_type(lexicon))
        table["spellings"] = [_spelling_ids(word, language) for word in new]
        if lexicon:
            table["vectors"], table["clusters"] = lexicon.look_up(new, language)
        known.update(zip(new, table.view(f"V{table.itemsize}").tolist(), strict=True))
    return b"".join(map(known.__getitem__, words))


def _spelling_ids(word: str, language: str) -> tuple[int, ...]:
    """Case and kinds of character, which all languages share, and each language's own endings."""
    categories = [unicodedata.category(letter) for letter in unicodedata.normalize("NFC", word)]
    form = lookup_form(word)
    features = [f"{categories[0]} {sorted(set(categories[1:]))}"]
    features += [f"{language} {length} {form[-length:]}" for length in (1, 2, 3)]
    return tuple(zlib.crc32(feature.encode()) % SPELLING_BUCKETS for feature in features)
