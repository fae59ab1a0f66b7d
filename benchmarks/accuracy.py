"""Parsing scores of trained models, and the word F1 of the tokenizer.

python -m benchmarks.accuracy dev|test RUN...
"""

import sys
from pathlib import Path

from benchmarks.common import data_file, print_table
from cmtb_plugin import Parser, load_parser, read_trees, score_trees


def named_scores(parser: Parser, split: str) -> dict[str, float]:
    """From gold tags, from gold words and from raw text, without punctuation."""
    gold = read_trees(data_file(parser.language, f"{split}.conllu"))
    given = score_trees(gold, parser.parse_sentences(gold))
    own = score_trees(gold, parser.parse_sentences(tree.without_tags() for tree in gold))
    # One paragraph, so the parser has to find the sentences too.
    raw = score_trees(gold, parser.parse(" ".join(tree.text for tree in gold)))
    return {
        "UAS": given.uas,
        "LAS": given.las,
        "LAS_full": given.las_full,
        "LAS, own tags": own.las,
        "LAS, raw": raw.las,
        "UPOS, raw": raw.upos,
        "Words, raw": raw.words,
    }


def main() -> None:
    _, split, *runs = sys.argv
    scored = [{"Run": Path(run).name, **named_scores(load_parser(run), split)} for run in runs]
    print_table(list(scored[0]), [list(row.values()) for row in scored], digits=2)


if __name__ == "__main__":
    main()
