"""The command of a model's wheel: those commands of cmtb that parse, with the model filled in."""

import sys
from collections.abc import Sequence
from pathlib import Path

from cmtb_plugin.cli import main as cmtb
from cmtb_plugin.errors import CmtbError

_TAKING_A_MODEL = ("parse", "suggest", "review", "serve", "info")
_COMMANDS = (*_TAKING_A_MODEL, "tokenize", "merge", "score", "show")


def main(name: str, model: Path, arguments: Sequence[str]) -> int:
    command, *rest = arguments or ["--help"]
    choices = ", ".join(_COMMANDS)
    if command in ("-h", "--help"):
        print(
            f"usage: {name} COMMAND ...\n\nThe commands are: {choices}.\n"
            f"Each has --help. Leave out the model, which is {model}."
        )
        return 0
    if command not in (*_COMMANDS, "--version"):
        problem = f"{name} has no command {command!r}.\nThe choices are: {choices}."
        print(CmtbError(f"{problem} Others need cmtb-plugin itself.").report(), file=sys.stderr)
        return 1
    own = [str(model)] * (command in _TAKING_A_MODEL)
    own += ["--model", str(model)] * (command == "tokenize")
    return cmtb.main([command, *own, *rest])
