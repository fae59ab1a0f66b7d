"""Scripts that put no spaces between words, cut by the word lists of ICU."""

import functools
import itertools
import re
import threading

import icu
import regex

from cmtb_plugin.corpus.lines import Words

UNSPACED = (
    r"[[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
    r"ーｰﾞﾟ〆]&&[\p{L}\p{M}\p{Nl}]]"
)
# Tibetan ends each syllable with a dot, the tsheg, which UD leaves on the word.
UNSPACED_RUN = rf"{UNSPACED}[{UNSPACED}\p{{M}}\u200c\u200d་༌]*"

_RUNS = regex.compile(UNSPACED_RUN, regex.V1)
_SPACE_BETWEEN_RUNS = regex.compile(
    rf"[{UNSPACED}་](?:\s\p{{P}}){{0,4}}\s{{0,8}}[\s\u200b](?={UNSPACED})", regex.V1
)
# A quick first test, which rules out the alphabets of Europe and most punctuation.
_FROM_THAI_ON = re.compile("[\u0e00-\u19ff\u2e80-\U0003ffff]")
# The common letters of Thai, Khmer, Burmese, Japanese and Chinese, which `re` matches much faster.
_PLAIN_RUN = re.compile(
    "[\u0e01-\u0e3a\u0e40-\u0e4e\u1000-\u103f\u1780-\u17d3\u3041-\u3096\u30a1-\u30fa\u4e00-\u9fef]+"
)
_LEAST_SPACES = 2
_SYLLABLE = regex.compile("[^་༌]+[་༌]*")
# Thai and Lao write "say it twice" with a sign, which UD makes a word.
_REPETITION = regex.compile("([ๆໆ])")
# An iterator holds the text that it works on, so threads take turns.
_lock = threading.Lock()


def has_unspaced_script(text: str) -> bool:
    return bool(_FROM_THAI_ON.search(text) and _RUNS.search(text))


def is_plain_run(text: str) -> bool:
    """True only for one run of such letters, though not for every one."""
    return _PLAIN_RUN.fullmatch(text) is not None


def needs_word_list(text: str) -> bool:
    """Whether the text has such a script, and does not already have spaces between its words.

    Thai and Burmese put spaces between phrases. Those are told from spaces between words by
    their number: the word list finds more word ends within the phrases than there are spaces.
    """
    if not has_unspaced_script(text):
        return False
    most_spaces = len(text.split()) + text.count("\u200b")
    found = 0
    for run in _RUNS.finditer(text):
        found += len(listed_words(run[0])) - 1
        if found > most_spaces:
            return True
    return len(_SPACE_BETWEEN_RUNS.findall(text)) < max(found, _LEAST_SPACES)


@functools.lru_cache(maxsize=4096)
def listed_words(run: str) -> Words:
    """The words of a run of letters. ICU has no list for Tibetan, which is cut into syllables."""
    if "་" in run:
        return tuple(_SYLLABLE.findall(run))
    if ("ๆ" in run or "ໆ" in run) and len(run) > 1:
        return tuple(w for part in _REPETITION.split(run) if part for w in listed_words(part))
    units = icu.UnicodeString(run)  # ICU's offsets count the units of UTF-16.
    with _lock:
        breaks = _word_breaks()
        breaks.setText(units)
        offsets = [0, *breaks]
    if len(units) == len(run):
        return tuple([run[start:end] for start, end in itertools.pairwise(offsets)])
    return tuple(str(units[start:end]) for start, end in itertools.pairwise(offsets))


@functools.cache
def _word_breaks() -> icu.BreakIterator:
    return icu.BreakIterator.createWordInstance(icu.Locale.getRoot())
