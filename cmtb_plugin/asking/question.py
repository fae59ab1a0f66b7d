"""A sentence to ask about, and what may be shown of it."""

import unicodedata
from dataclasses import dataclass

import regex

from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.storage.cache import fingerprint

ID_PATTERN = r"\bq[0-9a-f]{8}\b"

_NO_LETTER = regex.compile(r"[^\p{L}\p{M}\p{N}]+")
_TRANSLATION = regex.compile(r"#\s*text_(?P<language>[a-z]{2,3})\s*=\s*(?P<text>\S.*)")


@dataclass(frozen=True)
class Question:
    sentence: Sentence
    """With its `# text`. A translation is in a comment such as `# text_en`."""
    keep_words: bool = False
    """Whether a linguist has split the words. If not, they are only the segmenter's guess."""
    lemmas: bool = False
    features: bool = False
    subtypes: tuple[str, ...] = ()
    """The labels with a subtype that the examples show. Other subtypes are cut off."""

    @property
    def id(self) -> str:
        return id_of(self.sentence.text)


def spelling(text: str) -> str:
    """The same for one sentence, however it is spaced, punctuated or capitalised."""
    return _NO_LETTER.sub("", unicodedata.normalize("NFC", text.casefold()))


def id_of(text: str) -> str:
    """The corpus's own ids are not used, since they often name a speaker or a recording."""
    return "q" + fingerprint([spelling(text)])[:8]


def translation_of(sentence: Sentence) -> str | None:
    """In English, if there is a choice."""
    comments = filter(None, (_TRANSLATION.fullmatch(line) for _, line in sentence.other_lines))
    found = {comment["language"]: comment["text"] for comment in comments}
    return found.get("en") or found.get("eng") or next(iter(found.values()), None)
