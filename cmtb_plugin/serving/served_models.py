"""The models of a server: their names, and how requests take turns at them."""

import asyncio
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import pycountry

from cmtb_plugin.catalogue.languages import display_name, normal_code
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.parsing.batching import in_parts
from cmtb_plugin.storage.atomic import PathLike

if TYPE_CHECKING:
    from cmtb_plugin import Parser

Result = TypeVar("Result")

_WORDS_IN_A_TURN = 2_000
_ARCHIVE_SUFFIX = re.compile(r"(\.tar)?\.(gz|tgz|tar|zip|cmtb)$")


class Models:
    """A model is named by its language and its file, as in `wo-tuned`. The first is the default."""

    def __init__(self, parsers: Iterable[tuple[PathLike, "Parser"]]) -> None:
        self._parsers: dict[str, Parser] = {}
        self._aliases: dict[str, str] = {}
        for path, parser in parsers:
            stem = _stem(Path(path))
            name = first_choice = f"{parser.language}-{stem.removeprefix(f'{parser.language}-')}"
            number = 1
            while name in self._parsers:
                number += 1
                name = f"{first_choice}-{number}"
            self._parsers[name] = parser
            parts = name.split("-")
            language = display_name(parser.language).lower().replace(" ", "_")
            prefixes = ["-".join(parts[:length]) for length in range(len(parts))]
            for alias in (*prefixes, stem, language):
                self._aliases.setdefault(alias, name)
        self.names = list(self._parsers)
        # Neither models nor tokenisers are made for several threads, and a model uses all cores.
        self._worker = ThreadPoolExecutor(1)

    def find(self, wanted: str) -> tuple[str, "Parser"]:
        """As in UDPipe, the start of a name or a language's code will do, or none at all."""
        by_library_code = pycountry.languages.get(bibliographic=wanted)
        code = normal_code(by_library_code.alpha_3 if by_library_code else wanted.lower())
        name = wanted if wanted in self._parsers else self._aliases.get(wanted)
        name = name or self._aliases.get(code)
        if name is None:
            raise CmtbError(f"unknown model {wanted!r}.\nThe choices are: {', '.join(self.names)}.")
        return name, self._parsers[name]

    async def in_turn(self, work: Callable[..., Result], *arguments: Any) -> Result:
        """Run `work` once all that was asked for earlier is done."""
        return await asyncio.wrap_future(self._worker.submit(work, *arguments))


def turns(sentences: Iterable[Sentence]) -> Iterator[list[Sentence]]:
    """Parts of a text, between which the requests of others are served."""
    return in_parts(sentences, _WORDS_IN_A_TURN)


def annotate(
    parser: "Parser", sentences: Sequence[Sentence], tag: bool, parse: bool
) -> Sequence[Sentence]:
    """A model tags and parses in one go, so what was not asked for is put back as it came."""
    if not (tag or parse):
        return sentences
    trees = parser.parse_sentences([one.without_tags() if tag else one for one in sentences])
    pairs = zip(sentences, trees, strict=True)
    if not parse:
        return [_with_tags_of(tree, given) for given, tree in pairs]
    return trees if tag else [_with_tags_of(given, tree) for given, tree in pairs]


def _with_tags_of(tagged: Sentence, sentence: Sentence) -> Sentence:
    return replace(sentence, lemmas=tagged.lemmas, tags=tagged.tags, features=tagged.features)


def _stem(path: Path) -> str:
    """Every run calls its archive `model`, so the run's folder says more."""
    path = path.absolute()
    stem = _ARCHIVE_SUFFIX.sub("", path.name)
    return path.parent.name or stem if stem == "model" else stem
