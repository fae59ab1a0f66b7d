"""Plain text."""

import itertools
import sys
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from typing_extensions import Self

from cmtb_plugin.corpus.formats import open_file
from cmtb_plugin.corpus.options import DEFAULT, ReadOptions
from cmtb_plugin.data.findings import NOTE, Finding
from cmtb_plugin.data.profiles import Known
from cmtb_plugin.data.resource import Contents, Request, Resource
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.segmentation.raw_text import read_raw_text
from cmtb_plugin.storage.atomic import PathLike
from cmtb_plugin.storage.bundle import Bundle
from cmtb_plugin.storage.cache import cached, fingerprint

if TYPE_CHECKING:
    from cmtb_plugin.data.language import LanguageData

_CACHE_VERSION = 1
_MOST_CHARACTERS = 8_000_000


class PlainText(Resource[list[str]]):
    flag = "text"
    help = "plain text in the target language"
    noun = "plain text"
    file_name = "text.txt"

    @classmethod
    def given(cls, arguments: Sequence[str], request: Request) -> Iterator[tuple[Self, Contents]]:
        yield cls.alone(request, list(text_lines(arguments[0], request.options)))

    def read(self) -> list[str]:
        lines, size = [], 0
        for line in text_lines(self.path):
            lines.append(line)
            if (size := size + len(line)) >= _MOST_CHARACTERS:
                break
        return lines

    def lines(self) -> list[str]:
        return self.content

    def amount(self) -> str:
        return f"{sum(bool(line.strip()) for line in self.content):,} lines of plain text"

    def faults(self, others: Sequence[Resource[Any]], known: Known) -> Iterator[Finding]:
        yield from super().faults(others, known)
        if sum(map(len, self.content)) >= _MOST_CHARACTERS:
            yield Finding(NOTE, f"of {self.path}, {_MOST_CHARACTERS:,} characters are read.")

    def add_to(self, data: "LanguageData", others: Sequence[Resource[Any]]) -> None:
        def build() -> Bundle:
            lines = enumerate(self.content, 1)
            sentences = read_raw_text(lines, self.path, data.segmenter, "paragraphs")
            return {"sentences": ["\t".join(sentence.words) for sentence in sentences]}

        key = [data.segmenter.fingerprint, fingerprint(self.content)]
        sentences = cached("text", _CACHE_VERSION, key, build)["sentences"]
        data.text.extend(tuple(map(sys.intern, words.split("\t"))) for words in sentences)


def text_lines(path: PathLike, options: ReadOptions = DEFAULT) -> Iterator[str]:
    """The lines of a file that has text, and no other format."""
    file = open_file(path, options)
    if file.format != "text":
        raise file.refusal("plain text")
    lines, ahead = itertools.tee(line for _, line in file.lines)
    if not any(map(str.strip, ahead)):
        raise CmtbError(f"{file.name} holds no text.\nFill it or remove it.")
    return lines
