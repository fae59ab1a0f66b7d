"""What the small network reads of each word. Stored models depend on these very features."""

import functools
import unicodedata
import zlib

import numpy as np

from cmtb_plugin.catalogue.languages import normal_code
from cmtb_plugin.corpus.lines import lookup_form
from cmtb_plugin.errors import check_choice
from cmtb_plugin.lexicon.tables import Lexicon
from cmtb_plugin.parsing.batch import Arrays, Batch

SPELLING_BUCKETS = 1 << 13


def word_inputs(batch: Batch, lexicon: Lexicon | None) -> Arrays:
    """`spellings`, and with a lexicon `vectors` and `clusters`, for each distinct word.

    `types` is (sentences, words): each word's row in those.
    """
    # A stored lexicon may know a language by another of its codes.
    known = {normal_code(code): code for code in (lexicon.tables if lexicon else [batch.language])}
    check_choice("language for this model", normal_code(batch.language), known)
    types = batch.word_types(known)
    spellings = [
        _spelling_ids(word, language)
        for language, words in types.by_language.items()
        for word in words
    ]
    inputs = {"types": types.places, "spellings": np.array(spellings, np.int64)}
    if lexicon:
        found = [lexicon.look_up(words, language) for language, words in types.by_language.items()]
        inputs["vectors"], inputs["clusters"] = map(np.concatenate, zip(*found, strict=True))
    return inputs


@functools.lru_cache(maxsize=20_000)
def _spelling_ids(word: str, language: str) -> tuple[int, ...]:
    """Case and kinds of character, which all languages share, and each language's own endings."""
    categories = [unicodedata.category(letter) for letter in unicodedata.normalize("NFC", word)]
    form = lookup_form(word)
    features = [f"{categories[0]} {sorted(set(categories[1:]))}"]
    features += [f"{language} {length} {form[-length:]}" for length in (1, 2, 3)]
    return tuple(zlib.crc32(feature.encode()) % SPELLING_BUCKETS for feature in features)
