"""A hash of the code that makes a result, for the key under which the result is kept."""

import ast
import functools
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from cmtb_plugin.storage.cache import file_fingerprint, fingerprint

_ROOT = Path(__file__).parent.parent
_PLUMBING = (
    "errors", "progress", "startup", "storage", "parser.checkpointer", "parser.messages",
    "parser.patches", "parser.run_folder", "parser.runs", "parser.stage", "pretrained.threads",
)  # fmt: skip
"""These change no result."""


def code_fingerprint(*names: str) -> str:
    """Of packages, modules or definitions, as in "voting.auto.vote", and of all that they use.

    Comments, docstrings and layout do not count, nor does a definition that none of them reaches.
    """
    waiting = [name.removeprefix(f"{_ROOT.name}.") for name in names]
    for name in waiting:
        if not _definitions_under(name):
            raise LookupError(f"{_ROOT.name} has no {name}")
    reached: dict[tuple[str, str], _Definition] = {}
    for name in waiting:
        for module, own in _definitions_under(name):
            if (module, own) not in reached and not module.startswith(_PLUMBING):
                reached[module, own] = _definitions_in(module)[own]
                waiting += reached[module, own].uses
    return fingerprint(sorted(definition.content for definition in reached.values()))


class _Definition(NamedTuple):
    content: str
    uses: list[str]


@functools.cache
def _definitions_under(name: str) -> list[tuple[str, str]]:
    """Each as its module and its own name. `name` may go on into a definition's attributes."""
    parts = name.split(".")
    for end in range(1, len(parts) + 1):
        if _ROOT.joinpath(*parts[:end]).with_suffix(".py").is_file():
            module = ".".join(parts[:end])
            return [
                (module, own) for own in _definitions_in(module) if parts[end:][:1] in ([], [own])
            ]
    files = (file.relative_to(_ROOT) for file in _ROOT.joinpath(*parts).rglob("*.py"))
    return [x for file in files for x in _definitions_under(".".join(file.with_suffix("").parts))]


@functools.cache
def _definitions_in(module: str) -> dict[str, _Definition]:
    file = _ROOT.joinpath(*module.split(".")).with_suffix(".py")
    tree = _WithoutDocstrings().visit(ast.parse(file.read_bytes()))
    imported = {
        alias.asname or alias.name: f"{node.module}.{alias.name}".partition(".")[2]
        for node in ast.walk(tree)
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith(_ROOT.name)
        for alias in node.names
    }
    statements = defaultdict(list)
    for statement in tree.body:
        for name in _defined_by(statement):
            statements[name].append(statement)
    places = imported | {name: f"{module}.{name}" for name in statements}
    tables = {path.name: path for path in file.parent.glob("*.tsv")}
    found = {name: _Definition("", [place]) for name, place in imported.items()}
    for name, own in statements.items():
        code = "\n".join(map(ast.unparse, own))
        read = [file_fingerprint(tables[table]) for table in sorted(tables) if table in code]
        paths = (path for statement in own for path in _paths_in(statement))
        uses = [".".join([places[first], *rest]) for first, *rest in paths if first in places]
        found[name] = _Definition(fingerprint([code, *read]), uses)
    return found


def _defined_by(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return [statement.name]
    targets = (x for x in ast.walk(statement) if isinstance(getattr(x, "ctx", None), ast.Store))
    return [path[0] for target in targets for path in _paths_in(target)]


def _paths_in(node: ast.AST) -> Iterator[list[str]]:
    """The names that the code mentions, each with the attribute that is taken of it, if any."""
    if isinstance(node, ast.Name):
        yield [node.id]
    elif isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
        yield [node.value.id, node.attr]
    else:
        for child in ast.iter_child_nodes(node):
            yield from _paths_in(child)


class _WithoutDocstrings(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.Expr | None:
        return None if isinstance(node.value, ast.Constant) else node
