"""One model's scores in several languages, from gold words.

python -m benchmarks.transfer dev|test RUN LANGUAGE...
"""

import statistics
import sys

from benchmarks.common import data_file, print_table, timed
from cmtb_plugin import Parser, load_parser, read_trees, score_trees


def scores(parser: Parser, split: str) -> list[float]:
    gold = read_trees(data_file(parser.language, f"{split}.conllu"))
    given = score_trees(gold, parser.parse_sentences(gold))
    parsed, seconds = timed(lambda: parser.parse_sentences(tree.without_tags() for tree in gold))
    own = score_trees(gold, parsed)
    return [given.uas, given.las, own.las, own.upos, sum(map(len, gold)) / seconds]


if __name__ == "__main__":
    split, run, *languages = sys.argv[1:]
    model = load_parser(run).model
    rows = {language: scores(Parser(model, language), split) for language in languages}
    rows["Mean"] = list(map(statistics.mean, zip(*rows.values(), strict=True)))
    print_table(
        ["Language", "UAS", "LAS", "LAS, own tags", "UPOS", "Words a second"],
        [[name, *row] for name, row in rows.items()],
        digits=2,
    )
