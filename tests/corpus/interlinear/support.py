"""Reading glossed files, and building them. All their sentences are invented."""

from cmtb_plugin.corpus.options import TIER_ROLES, Choice, ReadOptions
from cmtb_plugin.segmentation.reading import read_sentences
from tests.support import ROOT

HERON = ROOT / "fixtures" / "fieldwork" / "heron.flextext"
ANALYSIS = [
    ("tamuka", "tamu-ka", "heron-ERG"),
    ("sili", "sili", "fish"),
    ("kesita", "kesi-ta", "see-PST"),
]


def read(path, *tiers, **options):
    choices = tuple(Choice.parse(tier, TIER_ROLES) for tier in tiers)
    return list(read_sentences(path, "qaa", options=ReadOptions(tiers=choices, **options)))


def analysis(sentence):
    return [
        (word, sentence.misc_value(index, "MSeg"), sentence.misc_value(index, "Gloss"))
        for index, word in enumerate(sentence.words)
    ]


def comments(sentence):
    return dict(line[2:].split(" = ", 1) for _, line in sentence.other_lines if line[0] == "#")
