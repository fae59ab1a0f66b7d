"""`cmtb tune` on each language's `few` trees, scored on its test set; see docs/benchmarks.md.

Every run is kept in the results folder at once, and is made again only for another model or
other code.
"""

import argparse
import functools
import json
import random
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import tuning_report
from benchmarks.common import data_file
from benchmarks.tuning_report import CURVE, CURVE_LANGUAGES, LANGUAGES, POOL_LANGUAGES, SEEDS
from cmtb_plugin.annotation.suggesting import choose
from cmtb_plugin.corpus.conll import format_conllu, parse_conllu, read_trees
from cmtb_plugin.corpus.sentence import Sentence, Tree
from cmtb_plugin.corpus.starter import BASE
from cmtb_plugin.evaluation.parse_scores import score_trees
from cmtb_plugin.parser.archive import load_with_config
from cmtb_plugin.parser.model import CrossLingualParser
from cmtb_plugin.parser.teacher import teaching
from cmtb_plugin.parser.tunable import Tunable
from cmtb_plugin.parsing.batching import parse_all
from cmtb_plugin.parsing.doubt import ARC_PROBABILITY, LABEL_PROBABILITY, stated_probabilities
from cmtb_plugin.storage.atomic import text_output
from cmtb_plugin.storage.code import code_fingerprint
from cmtb_plugin.storage.stages import content_of
from cmtb_plugin.tuning.calibration import calibration_error
from cmtb_plugin.tuning.corrections import Corrections
from cmtb_plugin.tuning.tuning import tune

PARTS = ("auto", "base", "curve", "suggest", "udpipe")
CHOSEN_WORDS = 500

Figures = dict[str, float]

_load = functools.lru_cache(maxsize=2)(load_with_config)


class Runs:
    """Those of one language."""

    def __init__(self, language: str, results: Path, split: str) -> None:
        self.language, self._path = language, results / f"{language}.json"
        self._found = json.loads(self._path.read_text()) if self._path.exists() else {}
        self._split, self._code = split, code_fingerprint("tuning", "parser.tunable")[:12]
        self.few, self._test = (
            read_trees(data_file(language, f"{name}.conllu")) for name in ("few", split)
        )

    def run(self, name: str, model: Path | None, work: Callable[[], Figures]) -> None:
        origin = {
            "model": model and content_of(model)[:12],
            "split": self._split,
            "code": self._code,
        }
        if not origin.items() <= self._found.get(name, {}).items():
            self._found[name] = origin | {
                key: round(x, 4) for key, x in work().items() if not np.isnan(x)
            }
            print(self.language, name, self._found[name], flush=True)
            with text_output(self._path) as file:
                print(json.dumps(self._found, indent=1, sort_keys=True), file=file)

    def parse(self, model: CrossLingualParser, gold: Sequence[Sentence]) -> list[Tree]:
        with teaching(model):
            return parse_all(model, list(map(bare, gold)), self.language, True)

    def untuned(self, model: Path) -> Figures:
        return figures(self._test, self.parse(_load(model).model, self._test))

    def tuned(
        self, model: Path, trees: Sequence[Sentence], hold_out: bool = False, seed: int = 1
    ) -> Figures:
        """Holding out changes the temperatures alone, so only a run for calibration needs it."""
        start, began = _load(model), time.process_time()
        tuned = Tunable(start, trees, self.language, seed)
        tune(tuned, Corrections(list(trees)), hold_out, seed)
        seconds = time.process_time() - began
        found = figures(self._test, self.parse(tuned.model, self._test))
        own = score_trees(trees, self.parse(tuned.model, trees), punctuation=True)
        found["Features, recall on its own trees"] = own.features.recall
        return found | {"CPU seconds": seconds, "trees": len(trees), "words": sum(map(len, trees))}

    def chosen(self, model: Path, way: str, seed: int) -> Figures:
        order: Iterable[int] = random.Random(seed).sample(range(len(self.few)), len(self.few))
        if way == "suggest":
            order = choose(self.parse(_load(model).model, self.few), [])
        return self.tuned(model, first_words(self.few[place] for place in order), seed=seed)

    def udpipe(self) -> Figures:
        """Its default tagger and parser, which get every column of the trees."""
        from ufal import udpipe

        reader, sentences = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
        reader.setText("".join(map(format_conllu, self.few)))
        while reader.nextSentence(sentence := udpipe.Sentence()):
            sentences.append(sentence)
        options = "none", udpipe.Trainer.DEFAULT, udpipe.Trainer.DEFAULT
        trained = udpipe.Trainer.train(
            "morphodita_parsito", sentences, udpipe.Sentences(), *options
        )
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "model").write_bytes(trained)
            model = udpipe.Model.load(str(Path(folder, "model")))
        steps = udpipe.Pipeline.DEFAULT, udpipe.Pipeline.DEFAULT
        text = "".join(format_conllu(bare(tree)) for tree in self._test)
        lines = udpipe.Pipeline(model, "conllu", *steps, "conllu").process(text).split("\n")
        parsed = [sentence.as_tree() for sentence in parse_conllu(enumerate(lines, 1), "UDPipe")]
        return scores(self._test, parsed)


def bare(tree: Sentence) -> Sentence:
    return Sentence.from_words(tree.words)


def first_words(trees: Iterable[Tree]) -> list[Sentence]:
    """The last tree is annotated in part, so that every choice has the same number of words."""
    taken: list[Sentence] = []
    left = CHOSEN_WORDS
    for tree in trees:
        if len(tree) >= left:
            columns = ("lemmas", "tags", "features", "heads", "labels")
            blank = bare(tree)
            part = {x: getattr(tree, x)[:left] + getattr(blank, x)[left:] for x in columns}
            return [*taken, replace(blank, **part)]
        taken.append(tree)
        left -= len(tree)
    return taken


def scores(gold: Sequence[Tree], parsed: Sequence[Tree]) -> Figures:
    found = score_trees(gold, parsed, punctuation=True)
    named = {name: found.named()[name] for name in ("UAS", "LAS", "UPOS")}
    return named | {"Features, F1": found.features.f1}


def figures(gold: Sequence[Tree], parsed: Sequence[Tree]) -> Figures:
    found = scores(gold, parsed)
    for column, key in (("heads", ARC_PROBABILITY), ("labels", LABEL_PROBABILITY)):
        stated = np.concatenate([stated_probabilities(tree, key) for tree in parsed])
        true, own = ([x for tree in side for x in getattr(tree, column)] for side in (gold, parsed))
        right = [a == b for a, b in zip(true, own, strict=True)]
        found[f"ECE {column}"] = calibration_error(stated, right)
    return found


def measure(runs: Runs, parts: Sequence[str], auto: Path | None, base: Path | None) -> None:
    def run(name: str, work: Callable[..., Figures], model: Path, *others: Any) -> None:
        runs.run(name, model, lambda: work(model, *others))

    if auto and "auto" in parts:
        run("auto", runs.untuned, auto)
        run("auto + tune", runs.tuned, auto, runs.few, True)
    if base and "base" in parts:
        run("base + tune", runs.tuned, base, runs.few)
    if auto and "curve" in parts and runs.language in CURVE_LANGUAGES:
        shuffled = random.Random(1).sample(runs.few, len(runs.few))
        for count in CURVE:
            run(f"{count} trees", runs.tuned, auto, shuffled[:count])
    if auto and "suggest" in parts and runs.language in POOL_LANGUAGES:
        for seed in SEEDS:
            for way in ("suggest", "random"):
                run(f"{way} {seed}", runs.chosen, auto, way, seed)
    if "udpipe" in parts:
        runs.run("UDPipe 1", None, runs.udpipe)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=Path, help="the folder of benchmarks.languages")
    parser.add_argument("--base", type=Path, default=BASE, help="default: the shipped one")
    parser.add_argument("--languages", nargs="*", default=LANGUAGES, choices=LANGUAGES)
    parser.add_argument("--parts", nargs="*", default=PARTS, choices=PARTS)
    parser.add_argument("--split", default="test", choices=("dev", "test"))
    parser.add_argument("--results", type=Path, default=Path(__file__).parent / "results/tuning")
    parser.add_argument("--plot", type=Path, help="where to draw the curve")
    options = parser.parse_args()
    for language in options.languages if options.parts else ():
        auto = options.models and options.models / f"{language}-auto" / "model.tar.gz"
        if auto and not auto.exists():
            print(f"{auto} is missing, so its runs are left out.")
            auto = None
        measure(Runs(language, options.results, options.split), options.parts, auto, options.base)
    tuning_report.report(options.results, options.plot)


if __name__ == "__main__":
    main()
