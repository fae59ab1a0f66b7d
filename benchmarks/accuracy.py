"""Parsing scores of trained models, and the word F1 of the tokenizer.

python -m benchmarks.accuracy dev|test RUN...
"""

import sys

from benchmarks.common import data_file, print_table
from cmtb_plugin import load_parser, read_trees, score_trees


def row(run: str, split: str) -> list[object]:
    parser = load_parser(run)
    gold = read_trees(data_file(parser.language, f"{split}.conllu"))
    given = score_trees(gold, parser.parse_sentences(gold))
    own = score_trees(gold, parser.parse_sentences(tree.without_tags() for tree in gold))
    # One paragraph, so the parser has to find the sentences too.
    raw = score_trees(gold, parser.parse(" ".join(tree.text for tree in gold)))
    name = run.rstrip("/").rpartition("/")[2]
    return [name, given.uas, given.las, given.las_full, own.las, raw.las, raw.upos, raw.words]


if __name__ == "__main__":
    header = [
        "Run",
        "UAS",
        "LAS",
        "LAS_full",
        "LAS, own tags",
        "LAS, raw",
        "UPOS, raw",
        "Words, raw",
    ]
    print_table(header, [row(run, sys.argv[1]) for run in sys.argv[2:]], digits=2)
