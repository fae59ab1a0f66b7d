"""What every kind of resource has: a place, a flag, a reader, checks and a description."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Generic, NamedTuple, TypeVar

from typing_extensions import Self

from cmtb_plugin.catalogue.languages import display_name, family, same_language
from cmtb_plugin.corpus.options import DEFAULT, ReadOptions
from cmtb_plugin.data.findings import ERROR, WARNING, Finding
from cmtb_plugin.data.folder import DataFolder, named_files
from cmtb_plugin.data.profiles import Known, Profile, look_alikes, named_letters
from cmtb_plugin.data.sources import USUAL_PIVOT
from cmtb_plugin.errors import CmtbError

if TYPE_CHECKING:
    from cmtb_plugin.data.language import LanguageData

Content = TypeVar("Content")
Contents = dict[Path, list[str]]
"""The lines that each file is to have."""

_LIKENESS_OF_ONE_LANGUAGE = 0.25
"""Two texts in one language share more of their trigrams than this, whatever their subjects."""
_COMMON_WORDS_OF_ONE_LANGUAGE = 0.85
_COMMON_WORDS_OF_ANOTHER = 0.5
_SHARE_OF_A_HABIT = 0.01
"""Of a text's words. Any large text has a few stray letters of another alphabet."""


class Passage(NamedTuple):
    """A line as it is written, with its translations by pivot."""

    text: str
    translations: dict[str, str]


class Request(NamedTuple):
    """What `cmtb data add` was told beside the files."""

    root: Path
    language: str
    pivot: str | None = None
    options: ReadOptions = DEFAULT
    pending: Collection[Path] = ()
    """The places of the treebanks that the same command adds."""

    def folder(self, pivot: str | None = None) -> DataFolder:
        return DataFolder(self.root, self.language, pivot or self.pivot or USUAL_PIVOT)


@dataclass(frozen=True)
class Resource(ABC, Generic[Content]):
    """A subclass is a kind of resource, and an instance is one that a data folder holds."""

    flag: ClassVar[str]
    """Of `cmtb data add`, without its dashes."""
    nargs: ClassVar[int | str] = 1
    metavar: ClassVar[str | tuple[str, ...]] = "FILE"
    help: ClassVar[str]
    noun: ClassVar[str]
    file_name: ClassVar[str]
    """In the language's folder. A further resource of the kind has its own name before that."""
    takes_a_name: ClassVar[bool] = True
    is_raw: ClassVar[bool] = True
    """Whether the segmenter splits it. What comes split is read first, and teaches that."""

    folder: DataFolder
    """With the pivot as its source language."""
    files: tuple[Path, ...]
    """The language's own is the last."""

    @classmethod
    def find(cls, folder: DataFolder) -> list[Self]:
        """Opens nothing."""
        return [cls(folder, (path,)) for path in named_files(folder.home, cls.file_name)]

    @classmethod
    @abstractmethod
    def given(cls, arguments: Sequence[str], request: Request) -> Iterator[tuple[Self, Contents]]:
        """What the user's files become. Each is read once, since it may be a pipe."""

    @abstractmethod
    def read(self) -> Content: ...

    @abstractmethod
    def lines(self) -> list[str]:
        """Its text in the language, as it is written."""

    @abstractmethod
    def amount(self) -> str:
        """Such as "2,000 pairs with French"."""

    @abstractmethod
    def add_to(self, data: "LanguageData", others: Sequence["Resource[Any]"]) -> None: ...

    @classmethod
    def alone(cls, request: Request, lines: list[str]) -> tuple[Self, Contents]:
        """For `given`, where the resource is one file in the language's folder."""
        path = request.folder().home / cls.file_name
        return cls(request.folder(), (path,)), {path: lines}

    @functools.cached_property
    def content(self) -> Content:
        return self.read()

    @functools.cached_property
    def profile(self) -> Profile:
        return Profile(self.lines())

    @property
    def path(self) -> Path:
        return self.files[-1]

    @property
    def place(self) -> str:
        return self.path.relative_to(self.folder.root).as_posix().removesuffix(".gz")

    @property
    def description(self) -> str:
        """Opens nothing."""
        return self.noun

    @property
    def is_running_text(self) -> bool:
        return True

    def inputs(self) -> list[Path]:
        return list(self.files)

    def passages(self) -> list[Passage]:
        return [Passage(line, {}) for line in self.lines() if line.strip()]

    def named(self, name: str) -> Self:
        files = tuple(path.with_name(f"{name}.{path.name}") for path in self.files)
        return replace(self, files=files)

    def faults(self, others: Sequence["Resource[Any]"], known: Known) -> Iterator[Finding]:
        """`others` are the language's resources that can be read, this one among them."""
        texts = [other for other in others if other.is_running_text and other is not self]
        if self.profile.is_enough_to_judge:
            yield from self._wrong_language(texts, known)
        # Each pair of texts is compared once.
        earlier = others[: others.index(self)]
        for other in (text for text in texts if text in earlier):
            if _are_unlike(self.profile, other.profile):
                yield Finding(
                    WARNING,
                    f"{self.path} and {other.path} do not look like one language in one spelling. "
                    "If they are not, move away the one that is unlike the text to be parsed.",
                )
            elif letters := look_alikes(self.profile, other.profile, _SHARE_OF_A_HABIT):
                yield Finding(
                    WARNING,
                    f"{self.path} and {other.path} spell with look-alike letters: the first has "
                    f"{named_letters(letters)}. Replace them in one, or their words never match.",
                )

    def _wrong_language(self, texts: list["Resource[Any]"], known: Known) -> Iterator[Finding]:
        """A close relative may share all common words, so an error needs a second reason."""
        language = self.folder.language
        shares = {code: self.profile.common_words_in(other) for code, other in known.items()}
        code = max(shares, key=shares.__getitem__)
        if shares[code] < _COMMON_WORDS_OF_ONE_LANGUAGE or same_language(code, language):
            return
        is_distant = family(language) and (code == USUAL_PIVOT or family(code) != family(language))
        is_odd_one = any(
            text.profile.is_enough_to_judge
            and text.profile.common_words_in(known[code]) < _COMMON_WORDS_OF_ANOTHER
            and text.profile.likeness(known[code]) < self.profile.likeness(known[code]) / 2
            for text in texts
        )
        found = f"{self.path} looks like {display_name(code)}"
        if is_distant or is_odd_one:
            cure = "Put it in that language's place, or move it away."
            yield Finding(ERROR, f"{found}, not {display_name(language)}.\n{cure}")
        else:
            yield Finding(
                WARNING, f"{found}. That is right only if {display_name(language)} is so close."
            )


def check_resources(
    resources: Sequence[Resource[Any]], known: Known
) -> Iterator[tuple[Resource[Any], Finding]]:
    """The one checker, for `data add`, `data check` and training."""
    readable = []
    for resource in resources:
        try:
            resource.lines()
            readable.append(resource)
        except CmtbError as error:
            yield resource, Finding(ERROR, str(error))
    for resource in readable:
        try:
            yield from ((resource, finding) for finding in resource.faults(readable, known))
        except CmtbError as error:
            yield resource, Finding(ERROR, str(error))


def _are_unlike(first: Profile, second: Profile) -> bool:
    is_judged = first.is_enough_to_judge and second.is_enough_to_judge
    return is_judged and first.likeness(second) < _LIKENESS_OF_ONE_LANGUAGE
