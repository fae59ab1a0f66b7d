"""Which of a language model's word splits are fit to learn from.

A weak model leaves punctuation on its words, runs words together, or chops them up. It may do so
consistently, and then cross-validation would take its habits for the language's.
"""

import itertools
import logging
from collections import Counter, defaultdict
from collections.abc import Sequence

import regex

from cmtb_plugin.corpus.lines import Words
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.segmentation.learning.from_trees import Stack
from cmtb_plugin.segmentation.learning.gold import pieces_of, text_of, tokens_of
from cmtb_plugin.segmentation.tokens import Pieces, Token, fold
from cmtb_plugin.segmentation.unspaced import has_unspaced_script, needs_word_list

logger = logging.getLogger(__name__)

_MOST_FAULTY_OF_NEW = 0.4
_FAULTY_BY_CHANCE = 0.05
_LEAST_CONSISTENCY = 0.6
_LEAST_AGREEMENT_WITH_WORD_LIST = 0.75
_MOST_WORDS_IN_A_TOKEN = 8
_FUNCTION_TAGS = frozenset(["ADP", "AUX", "CCONJ", "DET", "PART", "PRON", "PUNCT", "SCONJ"])
_CLAUSE_MARK = regex.compile(r"[\p{Terminal_Punctuation}\p{Ps}\p{Pe}\"“”«»]")
_LETTERS = regex.compile(r"[\p{L}\p{M}]{2}")


def sound_splits(sentences: Sequence[Sentence], below: Stack) -> list[Sentence]:
    """The sentences to learn from: none, if too many of those that say something new are faulty."""
    sound, new, faulty = [], 0, 0
    readings: dict[str, Counter[Words]] = defaultdict(Counter)
    for sentence in filter(len, sentences):
        tokens = tokens_of(sentence)
        text = text_of(tokens)
        usual = below.pieces(text, needs_word_list(text))
        is_sound = _keeps_to(tokens, usual) and _splits_off_clitics(tokens, sentence.tags)
        if is_sound:
            sound.append(sentence)
        new += [t.words for t in tokens] != below.words(usual.texts)
        faulty += not is_sound
        for run in _runs(tokens):
            words = tuple(fold(word) for token in run for word in token.words)
            readings[fold("".join(token.text for token in run))][words] += 1
    allowed = max(_MOST_FAULTY_OF_NEW * new, _FAULTY_BY_CHANCE * len(sentences))
    if faulty > allowed or _consistency(readings) < _LEAST_CONSISTENCY:
        logger.warning("The model-labelled trees split words too erratically to learn that from.")
        return []
    return sound


def _keeps_to(tokens: list[Token], usual: Pieces) -> bool:
    """Whether spaces and punctuation part the words, and most ends of ICU's words are kept."""
    own = {end for _, end in pieces_of(tokens).spans()}
    ends = [end for _, end in usual.spans()]
    in_runs = set()
    for end, gap, pair in zip(ends, usual.gaps, itertools.pairwise(usual.texts), strict=False):
        edge = pair[0][-1] + pair[1][0]
        if not gap and has_unspaced_script(edge) and _LETTERS.match(edge):
            in_runs.add(end)
        elif end not in own and (gap or _CLAUSE_MARK.search(edge)):
            return False
    agreement = 2 * len(own.intersection(ends)) / (len(own) + len(ends))
    return not in_runs or agreement >= _LEAST_AGREEMENT_WITH_WORD_LIST


def _splits_off_clitics(tokens: list[Token], tags: Words) -> bool:
    """Whether each written word that is split has one content word at most."""
    remaining = iter(tags)
    for run in _runs(tokens):
        own = [next(remaining) for token in run for _ in token.words]
        content = sum(tag not in _FUNCTION_TAGS for tag in own)
        if content > 1 or len(own) > _MOST_WORDS_IN_A_TOKEN:
            return False
    return True


def _runs(tokens: list[Token]) -> list[list[Token]]:
    """The tokens of each written word: only a cut between two letters lies within one."""
    runs = [[tokens[0]]]
    for last, token in itertools.pairwise(tokens):
        edge = last.text[-1] + token.text[0]
        if last.after or not _LETTERS.match(edge) or has_unspaced_script(edge):
            runs.append([])
        runs[-1].append(token)
    return runs


def _consistency(readings: dict[str, Counter[Words]]) -> float:
    """How often a word that is split once is split in the same way when it comes again."""
    alike = again = 0.0
    for counts in readings.values():
        for words, count in counts.items():
            if len(words) > 1 and counts.total() > 1:
                alike += count * (count - 1) / (counts.total() - 1)
                again += count
    return (alike + 1) / (again + 1)
