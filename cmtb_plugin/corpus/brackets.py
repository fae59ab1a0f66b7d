"""Constituency trees in Penn Treebank brackets."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from cmtb_plugin.corpus.lines import Lines, Words, line_error
from cmtb_plugin.storage.atomic import PathLike

MAX_DEPTH = 2_000

_TOKEN = re.compile(r"[()]|[^ \t()]+")
_ESCAPES = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_TRACE = "-NONE-"


@dataclass(frozen=True)
class Constituents:
    """A tree over words, as a flat list of nodes.

    Node i is the leaf of word i. The phrases follow, each after its children, so the last node
    is the root.
    """

    words: Words
    labels: Words
    children: tuple[tuple[int, ...], ...]


@dataclass
class _OpenBracket:
    line: int
    label: str | None
    children: list[int]
    word: str | None = None


def parse_brackets(lines: Lines, path: PathLike) -> Iterator[Constituents]:
    """Trees on one line or on several. Traces are left out, since they are no words."""
    stack: list[_OpenBracket] = []
    builder = _Builder()
    for number, line in lines:
        for token in _TOKEN.findall(line):
            if token == "(":
                if len(stack) == MAX_DEPTH:
                    raise line_error(
                        path, number, f"brackets nest past the limit of {MAX_DEPTH:,}."
                    )
                if stack and stack[-1].word is not None:
                    raise line_error(path, number, f"{stack[-1].word!r} has no tag of its own.")
                if stack and stack[-1].label is None:
                    stack[-1].label = ""
                stack.append(_OpenBracket(number, None, []))
            elif not stack:
                raise line_error(path, number, f"{token!r} stands outside any bracket.")
            elif token == ")":
                nodes = builder.close(stack.pop())
                if stack:
                    stack[-1].children.extend(nodes)
                else:
                    yield builder.finish()
                    builder = _Builder()
            elif stack[-1].label is None:
                stack[-1].label = token
            elif stack[-1].word is None and not stack[-1].children:
                stack[-1].word = token
            else:
                raise line_error(path, number, f"{token!r} has no tag: write (TAG {token}).")
    if stack:
        raise line_error(path, stack[0].line, "the bracket that opens here is never closed.")


class _Builder:
    """Collects leaves as 0, 1, ... and phrases as -1, -2, ... until the words are counted."""

    def __init__(self) -> None:
        self.leaves: list[tuple[str, str]] = []
        self.phrases: list[tuple[str, list[int]]] = []

    def close(self, bracket: _OpenBracket) -> list[int]:
        label = bracket.label or ""
        if bracket.word is not None and label != _TRACE:
            self.leaves.append((_ESCAPES.get(bracket.word, bracket.word), label))
            return [len(self.leaves) - 1]
        if not bracket.children or (not label and len(bracket.children) == 1):
            return bracket.children
        self.phrases.append((re.sub(r"[-=]\d+", "", label), bracket.children))
        return [-len(self.phrases)]

    def finish(self) -> Constituents:
        last_leaf = len(self.leaves) - 1
        phrases = [
            tuple(child if child >= 0 else last_leaf - child for child in children)
            for _, children in self.phrases
        ]
        return Constituents(
            words=tuple(word for word, _ in self.leaves),
            labels=(*(tag for _, tag in self.leaves), *(label for label, _ in self.phrases)),
            children=((),) * len(self.leaves) + tuple(phrases),
        )
