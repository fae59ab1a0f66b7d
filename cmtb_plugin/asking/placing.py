"""Finding an answer's words in the sentence. What is stored always spells the sentence itself."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from typing import NamedTuple

from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.segmentation.learning.gold import text_of, tokens_of
from cmtb_plugin.segmentation.raw_text import sentence_of
from cmtb_plugin.segmentation.tokens import Token, composed

_PLAIN_MARKS = str.maketrans("’‘ʼ`´“”„«»–—‐‑", "'''''\"\"\"\"\"----")


class Placed(NamedTuple):
    sentence: Sentence
    """Where the answer strays from the text, it has the question's words."""
    sources: list[int | None]
    """For each of its words, the index of that word in the answer."""


def place_words(sentence: Sentence, words: Sequence[str]) -> Placed:
    """For a sentence whose words are settled."""
    sources: list[int | None] = [None] * len(sentence)
    ours, theirs = (list(map(_folded, side)) for side in (sentence.words, words))
    for own, other, size in SequenceMatcher(None, ours, theirs, False).get_matching_blocks():
        sources[own : own + size] = range(other, other + size)
    return Placed(sentence, sources)


def place_tokens(sentence: Sentence, tokens: Sequence[Token]) -> Placed:
    """For a sentence that the answer splits in its own way."""
    guessed = tokens_of(sentence)
    text = text_of(guessed)
    offsets = [offset for offset, character in enumerate(text) if not character.isspace()]
    guesses = dict(zip(_spans(guessed), guessed, strict=True))

    def written(span: range) -> str:
        return text[offsets[span.start] : offsets[span.stop - 1] + 1]

    found = {
        span: number
        for span, number in _spans_in(_folded(text), tokens).items()
        if span in guesses or " " not in written(span)
    }
    found = {span: found[span] for span in _between_guesses(list(found), list(guesses))}
    covered = set(itertools.chain.from_iterable(found))
    firsts = list(itertools.accumulate((len(token.words) for token in tokens), initial=0))
    placed: list[Token] = []
    sources: list[int | None] = []
    gaps = [span for span in guesses if span.start not in covered]
    for span in sorted([*found, *gaps], key=lambda span: span.start):
        if span in found:
            words = tokens[found[span]].words
            sources += range(firsts[found[span]], firsts[found[span] + 1])
        else:
            words = guesses[span].words
            sources += [None] * len(words)
        is_spaced = span.stop == len(offsets) or text[offsets[span.stop] - 1].isspace()
        form = written(span)
        placed.append(Token(form, words if len(words) > 1 else (form,), " " * is_spaced))
    split = sentence_of(placed)
    comments = [item for item in sentence.other_lines if item[1].startswith("#")]
    ranges = [item for item in split.other_lines if not item[1].startswith("#")]
    return Placed(replace(split, other_lines=(*comments, *ranges)), sources)


def _folded(text: str) -> str:
    """One character for each that is no space. Models change case, quotes and dashes freely."""
    return "".join(c.lower()[0] for c in composed(text) if not c.isspace()).translate(_PLAIN_MARKS)


def _spans(tokens: Sequence[Token]) -> list[range]:
    ends = itertools.accumulate((len(_folded(token.text)) for token in tokens), initial=0)
    return list(itertools.starmap(range, itertools.pairwise(ends)))


def _spans_in(text: str, tokens: Sequence[Token]) -> dict[range, int]:
    """The tokens that stand whole in the text, by their places there."""
    answer = "".join(_folded(token.text) for token in tokens)
    matches = SequenceMatcher(None, answer, text, False).get_matching_blocks()
    return {
        range(span.start - start + place, span.stop - start + place): number
        for number, span in enumerate(_spans(tokens))
        for start, place, size in matches
        if start <= span.start < span.stop <= start + size
    }


def _between_guesses(spans: list[range], guesses: list[range]) -> list[range]:
    """Each unbroken run, cut back to the edges of guessed tokens, which then fill the gaps."""
    edges = {0, *(guess.stop for guess in guesses)}
    kept: list[range] = []
    run: list[range] = []
    for span in spans:
        if not run or run[-1].stop != span.start:
            run = []
        if run or span.start in edges:
            run.append(span)
        if run and span.stop in edges:
            kept += run
            run = []
    return kept
