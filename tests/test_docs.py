import argparse
import re

from allennlp.common.from_params import infer_method_params

from cmtb_plugin.alignment.registry import ALIGNERS
from cmtb_plugin.cli.main import build_parser
from cmtb_plugin.lexicon.build import LexiconSettings
from cmtb_plugin.parser import model, modules
from cmtb_plugin.parser.readers import auto, files, paper, student
from cmtb_plugin.settings import settings_of
from cmtb_plugin.translation.registry import TRANSLATORS
from cmtb_plugin.voting.settings import AutoSettings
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
        paper.CodeMixedReader, paper.PartlyProjectedReader, files.InputReader, files.TreebankReader,
        files.JoinedReader, student.TaughtReader, auto.AutoReader, auto.SourcesReader,
        modules.CrossLingualEmbedder, modules.FusedBiLstm, modules.Tagger,
        modules.MultilingualEmbedder, model.CrossLingualParser,
    ]  # fmt: skip
    keys = {key for kind in classes for key in infer_method_params(kind, kind.__init__)}
    for kind in (*ALIGNERS.values(), *TRANSLATORS.values(), LexiconSettings, AutoSettings):
        keys.update(settings_of(kind()))
    documented = set(re.findall(r"`(\w+)`", manual()))
    assert keys - documented <= {
        "self",
        "vocab",
        "serialization_dir",
        "ddp_accelerator",
        "kwargs",
        "settings",
    }


def test_every_link_leads_to_a_page_and_a_heading():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    broken = []
    for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")):
        for name, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {name}#{anchor}")
    assert not broken
