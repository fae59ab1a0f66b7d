"""A phrase's words as the tokens of CoNLL-U: punctuation apart, and spaces as in the text."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import regex

from cmtb_plugin.corpus.interlinear.phrases import BOUNDARIES, Phrase, Word, has_letters

# Apostrophes, hyphens and a leading ! are letters in many spellings, so they stay.
_OPENING = r"""["“„«»‹¿¡(\[{]"""
_CLOSING = r"""(?:[\p{Terminal_Punctuation}…"”“«»›)\]}])"""
_LEADING = regex.compile(rf"{_OPENING}+")
_TRAILING = regex.compile(rf"(?r){_CLOSING}(?:{_CLOSING}|['’])*")
_ONE_MARK = regex.compile(r"\.+|[?!]+|\S")
_BRACKETS = {")": "(", "]": "[", "}": "{"}


class Token(NamedTuple):
    word: Word
    space_after: bool


def tokens_of(phrase: Phrase) -> list[Token]:
    words = [_with_form(word) for word in phrase.words]
    words = [word for word in words if word.form]
    tokens = _spaced_like(words, phrase.text) or _spaced_by_rule(words)
    return [part for token in tokens for part in _without_marks(token)]


def _with_form(word: Word) -> Word:
    spelt = word.form or "".join(morph.form.strip(BOUNDARIES) for morph in word.morphs)
    return word if word.form else replace(word, form=spelt)


def _spaced_like(words: Sequence[Word], text: str) -> list[Token] | None:
    """With the punctuation that only the text has. None if the text has other words."""
    folded = "".join(letter.lower()[0] for letter in text)
    spans: list[tuple[Word, int]] = []
    position = 0
    for word in (*words, None):
        form = "".join(letter.lower()[0] for letter in word.form) if word else ""
        start = folded.find(form, position) if word else len(text)
        if start < 0 or has_letters(text[position:start]):
            return None
        marks = _ONE_MARK.finditer(text, position, start)
        spans += [(Word(mark[0], is_token=True), mark.end()) for mark in marks]
        position = start + len(form)
        spans += [(word, position)] if word else []
    if any(unicodedata.category(word.form[0]) == "Mn" for word, _ in spans):
        return None
    return [Token(word, text[end : end + 1] in ("", " ")) for word, end in spans]


def _spaced_by_rule(words: Sequence[Word]) -> list[Token]:
    """FLEx keeps no spaces. Other formats' words stand between spaces."""
    space_after = [True] * len(words)
    is_quoting = False
    for index, word in enumerate(words):
        if word.is_token and not has_letters(word.form):
            opens = all(unicodedata.category(x) in ("Ps", "Pi") or x in "¿¡" for x in word.form)
            if opens or (word.form == '"' and not is_quoting and index + 1 < len(words)):
                space_after[index] = index + 1 == len(words)
            elif index and (_TRAILING.match(word.form) or word.form == "’"):
                space_after[index - 1] = False
            is_quoting ^= word.form.count('"') % 2 == 1
    return list(map(Token, words, space_after))


def _without_marks(token: Token) -> Iterator[Token]:
    word = token.word
    if word.is_token or not has_letters(word.form):
        yield token
        return
    before, form, after = _edges(word.form)
    # A mark that the morphemes have and the glosses lack is a letter, as a colon for length is.
    if word.morphs and word.morphs[-1].gloss and after[:1] in (":", "?"):
        last = word.morphs[-1]
        if last.form.endswith(after[0]) and not last.gloss.endswith(after[0]):
            form, after = form + after[0], after[1:]

    def bare(text: str) -> str:
        return text.removeprefix(before).removesuffix(after) or text

    morphs = [x._replace(form=bare(x.form), gloss=bare(x.gloss)) for x in word.morphs]
    parts = [
        *(Word(mark) for mark in _ONE_MARK.findall(before)),
        replace(word, form=form, morphs=morphs, gloss=bare(word.gloss)),
        *(Word(mark) for mark in _ONE_MARK.findall(after)),
    ]
    yield from (Token(part, False) for part in parts[:-1])
    yield Token(parts[-1], token.space_after)


def _edges(form: str) -> tuple[str, str, str]:
    """The punctuation before a word, the word, and that after it. "ta(n)" is all word."""
    leading, trailing = _LEADING.match(form), _TRAILING.match(form)
    start, end = leading.end() if leading else 0, trailing.start() if trailing else len(form)
    for closing, opening in _BRACKETS.items():
        if form[end : end + 1] == closing and opening in form[start:end]:
            end += 1
        if start and form[start - 1] == opening and closing in form[start:end]:
            start -= 1
    return form[:start], form[start:end], form[end:]
