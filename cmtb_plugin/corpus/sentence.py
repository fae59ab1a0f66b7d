"""Sentences and dependency trees, held by column."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from cmtb_plugin.corpus.lines import NOT_TEXT, Words
from cmtb_plugin.errors import CmtbError

BLANK = "_"

Kind = TypeVar("Kind", bound="Sentence")


@dataclass(frozen=True)
class Place:
    """Where a sentence was read: its file, its number there, and the line of its first word."""

    file: str
    sentence: int
    line: int

    def __str__(self) -> str:
        return f"{self.file}, sentence {self.sentence} (line {self.line})"


@dataclass(frozen=True)
class Sentence:
    """The columns of CoNLL-U. Heads count words from 1; 0 is the root and None is unknown."""

    words: Words
    lemmas: Words
    tags: Words
    fine_tags: Words
    features: Words
    heads: tuple[int | None, ...]
    labels: Words
    enhanced: Words
    misc: Words
    other_lines: tuple[tuple[int, str], ...] = ()
    """Comments, ranges and empty nodes, each with the number of words before it."""
    place: Place | None = field(default=None, compare=False)

    @classmethod
    def from_words(cls, words: Sequence[str], tags: Sequence[str] | None = None) -> "Sentence":
        if isinstance(words, str) or isinstance(tags, str):
            raise CmtbError("words and tags are given as lists, not as one string.")
        if tags is not None and len(tags) != len(words):
            raise CmtbError(f"there are {len(words)} words but {len(tags)} tags.")
        for text in (*words, *(tags or ())):
            if not isinstance(text, str) or not text or not set(text).isdisjoint("\t\r\n"):
                raise CmtbError(f"{text!r} is no word or tag: give text without tabs or line ends.")
            if NOT_TEXT.search(text):
                raise CmtbError(f"{text!r} is no word or tag: it holds a lone surrogate or a NUL.")
        blank = (BLANK,) * len(words)
        unknown = (None,) * len(words)
        return Sentence(
            tuple(words), blank, tuple(tags or blank), blank, blank, unknown, blank, blank, blank
        )

    def __len__(self) -> int:
        return len(self.words)

    @property
    def where(self) -> str:
        return str(self.place or f"the sentence {' '.join(self.words[:6])!r}")

    def where_is(self, index: int) -> str:
        """The file and line of the word with this 0-based index."""
        if self.place is None:
            return f"{self.where}, word {index + 1}"
        between = sum(0 < position <= index for position, _ in self.other_lines)
        return f"{self.place.file}, line {self.place.line + index + between}"

    def comment(self, key: str) -> str | None:
        """The value of the comment `# key = value`."""
        for _, line in self.other_lines:
            name, equals, value = line.partition("=")
            if equals and name.startswith("#") and name[1:].strip() == key:
                return value.strip()
        return None

    def misc_value(self, index: int, key: str) -> str | None:
        items = (item.partition("=") for item in self.misc[index].split("|"))
        return next((value for name, _, value in items if name == key), None)

    @property
    def text(self) -> str:
        """The `# text` comment, or else the words joined as SpaceAfter says."""
        return self.comment("text") or "".join(
            word if self.misc_value(index, "SpaceAfter") == "No" else f"{word} "
            for index, word in enumerate(self.words)
        ).rstrip(" ")

    def as_tree(self, **columns: Any) -> "Tree":
        return Tree(**{**vars(self), **columns})

    def without_tags(self: Kind) -> Kind:
        return replace(self, tags=(BLANK,) * len(self))

    def with_misc(self: Kind, key: str, values: Sequence[str]) -> Kind:
        misc = tuple(
            set_misc(old, key, value) for old, value in zip(self.misc, values, strict=True)
        )
        return replace(self, misc=misc)


@dataclass(frozen=True)
class Tree(Sentence):
    """A sentence whose heads are known to form one single-rooted tree."""

    heads: tuple[int, ...]

    @classmethod
    def unchecked(cls, sentence: Sentence, **columns: Any) -> "Tree":
        """For a decoder, whose heads form a tree by construction."""
        tree = object.__new__(cls)
        vars(tree).update(vars(sentence), **columns)
        return tree

    def __post_init__(self) -> None:
        for index, head in enumerate(self.heads):
            if head is None:
                raise CmtbError(f"{self.where_is(index)}: HEAD is _, but a tree is needed here.")
            if not 0 <= head <= len(self):
                raise CmtbError(
                    f"{self.where_is(index)}: HEAD is {head}, but there are {len(self)} words."
                )
        roots = [f"{n} ({self.words[n - 1]})" for n, head in enumerate(self.heads, 1) if head == 0]
        if len(roots) > 1:
            raise CmtbError(
                f"{self.where}: {len(roots)} roots, words {' and '.join(roots[:5])}.\n"
                "A tree has exactly one word with HEAD 0."
            )
        reached = self.top_down()
        if not roots or len(reached) < len(self):
            cut_off = min(set(range(1, len(self) + 1)) - set(reached), default=1)
            raise CmtbError(f"{self.where}: the heads above word {cut_off} form a cycle.")

    def dependents(self) -> list[list[int]]:
        """The numbers of each word's dependents; item 0 holds the root."""
        dependents: list[list[int]] = [[] for _ in range(len(self) + 1)]
        for number, head in enumerate(self.heads, 1):
            dependents[head].append(number)
        return dependents

    def top_down(self) -> list[int]:
        """Word numbers, each head before its dependents."""
        dependents = self.dependents()
        order = dependents[0]
        for number in order:
            order.extend(dependents[number])
        return order


def set_misc(misc: str, key: str, value: str) -> str:
    kept = [item for item in misc.split("|") if item != BLANK and item.partition("=")[0] != key]
    return "|".join([*kept, f"{key}={value}"])


def universal_label(label: str) -> str:
    return label.partition(":")[0]
