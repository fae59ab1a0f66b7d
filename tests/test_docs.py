import argparse
import re

from allennlp.common.from_params import infer_method_params

from cmtb_plugin.alignment.registry import ALIGNERS
from cmtb_plugin.cli.main import build_parser
from cmtb_plugin.lexicon.build import LexiconSettings
from cmtb_plugin.parser import model, modules
from cmtb_plugin.parser.readers import auto as recipe_readers
from cmtb_plugin.parser.readers import files as readers
from cmtb_plugin.parser.readers import paper as mixing_readers
from cmtb_plugin.settings import settings_of
from cmtb_plugin.translation.registry import TRANSLATORS
from tests.support import ROOT


def manual():
    return "".join(path.read_text("utf-8") for path in (ROOT / "docs").glob("*.md"))


def test_every_flag_is_documented():
    def flags(parser):
        for action in parser._actions:
            yield from action.option_strings[-1:]
            if isinstance(action, argparse._SubParsersAction):
                for command in action.choices.values():
                    yield from flags(command)

    assert set(flags(build_parser())) <= set(re.findall(r"--[a-z-]+", manual()))


def test_every_key_is_documented():
    classes = [
        mixing_readers.CodeMixedReader, mixing_readers.PartlyProjectedReader, readers.InputReader,
        readers.TreebankReader, modules.CrossLingualEmbedder, modules.FusedBiLstm, modules.Tagger,
        model.CrossLingualParser, mixing_readers.TaughtReader, readers.JoinedReader,
        modules.MultilingualEmbedder, mixing_readers.ReorderedReader, recipe_readers.AutoReader,
        recipe_readers.SourcesReader,
    ]  # fmt: skip
    keys = {key for kind in classes for key in infer_method_params(kind, kind.__init__)}
    for kind in (*ALIGNERS.values(), *TRANSLATORS.values(), LexiconSettings):
        keys.update(settings_of(kind()))
    documented = set(re.findall(r"`(\w+)`", manual()))
    assert keys - documented <= {"self", "vocab", "serialization_dir", "ddp_accelerator", "kwargs"}
