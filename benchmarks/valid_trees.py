"""What UD's rules cost and gain, and how right a model's features are, on dev sets.

python -m benchmarks.valid_trees MODEL XX... [--words N]
"""

import argparse
import time
from collections.abc import Sequence
from unittest import mock

import numpy as np

from benchmarks.common import data_file, print_table
from cmtb_plugin import Parser, Sentence, load_parser, read_conllu, score_trees
from cmtb_plugin.annotation.validating import validate
from cmtb_plugin.parsing.batching import batches, in_parts
from cmtb_plugin.parsing.columns import with_id_and_text
from cmtb_plugin.parsing.decoding import decode
from cmtb_plugin.segmentation.raw_text import read_raw_text


def both_ways(parser: Parser, sentences: Sequence[Sentence]) -> tuple[list, list, float]:
    """The trees without and with the rules, and the percentage that the rules add to the time."""
    trees: tuple[dict, dict] = {}, {}
    seconds = np.zeros(3)
    for places, batch in batches(sentences, parser.language):
        times = [time.process_time()]
        scores = parser.model.score(batch)
        times.append(time.process_time())
        with mock.patch("cmtb_plugin.parsing.arcs.is_ud", lambda labels: False):
            trees[0].update(zip(places, decode(parser.model, batch, scores), strict=True))
        times.append(time.process_time())
        trees[1].update(zip(places, decode(parser.model, batch, scores), strict=True))
        seconds += np.diff([*times, time.process_time()])
    free, ruled = ([own[place] for place in sorted(own)] for own in trees)
    return free, ruled, 100 * (seconds[2] - seconds[1]) / seconds[:2].sum()


def valid_share(trees: Sequence[Sentence]) -> float:
    named = [with_id_and_text(tree, number) for number, tree in enumerate(trees)]
    refused = {id(problem.sentence) for problem in validate(named) if problem.is_error}
    return 100 * (1 - len(refused) / len(trees))


def row(parser: Parser, words: int) -> list[float]:
    dev = read_conllu(data_file(parser.language, "dev.conllu"))
    gold = [sentence.as_tree() for sentence in next(in_parts(dev, words))]
    *from_words, cost = both_ways(parser, [Sentence.from_words(tree.words) for tree in gold])
    lines = enumerate((tree.text for tree in gold), 1)
    raw = list(read_raw_text(lines, "dev", parser.segmenter, "paragraphs"))
    from_text = both_ways(parser, raw)[:2]
    free, ruled = (score_trees(gold, trees) for trees in from_words)
    has_features = any(set(tree.features) != {"_"} for tree in gold)
    features = ruled.features[:2] if has_features else (np.nan, np.nan)
    return [*map(valid_share, (*from_words, *from_text)), free.las, ruled.las, cost, *features]


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("model")
    arguments.add_argument("languages", nargs="+")
    arguments.add_argument("--words", type=int, default=1_000, help="of each dev set")
    options = arguments.parse_args()
    model = load_parser(options.model).model
    rows = {code: row(Parser(model, code), options.words) for code in options.languages}
    rows["Mean"] = np.ma.masked_invalid(list(rows.values())).mean(axis=0).tolist()
    header = ["", "Valid, no rules", "Valid", "From text, no rules", "From text"]
    header += ["LAS, no rules", "LAS", "More time, %", "Features: precision", "Recall"]
    print_table(header, [[name, *values] for name, values in rows.items()], 2)


if __name__ == "__main__":
    main()
