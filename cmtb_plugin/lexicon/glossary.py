"""Code mixing as text is read: a word that an encoder does not know gives way to its gloss."""

from collections.abc import Mapping, Sequence

from cmtb_plugin.corpus.lines import lookup_form


def glossed(words: Sequence[str], glossary: Mapping[str, str]) -> tuple[str, ...]:
    """One gloss for one word, so that a tree over either is a tree over the other."""
    if not glossary:
        return tuple(words)
    return tuple(_in_case_of(word, glossary.get(lookup_form(word))) for word in words)


def _in_case_of(word: str, gloss: str | None) -> str:
    if gloss is None:
        return word
    return gloss[0].upper() + gloss[1:] if word[0].isupper() else gloss
