"""`allennlp train` as a function, for a config made from the jsonnet library."""

import contextlib
import json
import logging
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from allennlp.commands.train import train_model
from allennlp.common import Params

import cmtb_plugin.parser.plugin  # noqa: F401
from cmtb_plugin.parser.model import CrossLingualParser
from cmtb_plugin.parser.run_folder import release
from cmtb_plugin.parsing.parser import Parser


def train(arguments: Mapping[str, Any], folder: Path, overrides: str = "") -> Parser:
    """Train `config(**arguments)`. All output goes to files in `folder`."""
    listed = ", ".join(f"{name}={json.dumps(value)}" for name, value in arguments.items())
    config = folder / "config.jsonnet"
    config.write_text(f"(import 'cmtb.libsonnet').config({listed})\n", "utf-8")
    root = logging.getLogger()
    before = root.handlers[:], root.level, sys.excepthook
    with (
        (folder / "output.log").open("w", encoding="utf-8") as log,
        contextlib.redirect_stdout(log),
        contextlib.redirect_stderr(log),
    ):
        try:
            model = train_model(Params.from_file(config, overrides), folder / "run", force=True)
        finally:
            # AllenNLP takes over the logging of the whole process, and never gives it back.
            root.handlers[:], level, sys.excepthook = before
            root.setLevel(level)
            logging.getLogger("tqdm").handlers.clear()
            release(folder / "run")
    assert isinstance(model, CrossLingualParser)
    return Parser(model)
