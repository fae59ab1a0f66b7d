"""Dependency parsers for languages without a treebank. Each name loads when it is first used."""

import importlib
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from cmtb_plugin.corpus.conll import read_conllu, read_trees, write_conllu
    from cmtb_plugin.corpus.sentence import Sentence, Tree
    from cmtb_plugin.errors import CmtbError
    from cmtb_plugin.evaluation.parse_scores import score_trees
    from cmtb_plugin.loading import load_parser
    from cmtb_plugin.paper.api import align, mix
    from cmtb_plugin.parsing.parser import Parser

__all__ = [
    "CmtbError", "Parser", "Sentence", "Tree", "align", "load_parser", "mix", "read_conllu",
    "read_trees", "score_trees", "write_conllu",
]  # fmt: skip

_MODULES = {
    "corpus.conll": ("read_conllu", "read_trees", "write_conllu"),
    "corpus.sentence": ("Sentence", "Tree"),
    "errors": ("CmtbError",),
    "evaluation.parse_scores": ("score_trees",),
    "parsing.parser": ("Parser",),
    "loading": ("load_parser",),
    "paper.api": ("align", "mix"),
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(importlib.import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
