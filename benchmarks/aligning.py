"""Error rates and speed of the aligners, beside their peers."""

import argparse
import functools
import os
import resource
import sys
from collections.abc import Sequence
from statistics import mean
from typing import Any

from benchmarks.aligner_peers import PEERS, Pairs, Ways
from benchmarks.common import corpus, data_file, folder, print_table, timed
from cmtb_plugin.alignment.registry import AlignerChoice, make_aligner, train_and_align
from cmtb_plugin.alignment.symmetrize import to_links
from cmtb_plugin.alignment.words.encoder import DEFAULT_ENCODER
from cmtb_plugin.corpus.links import read_links
from cmtb_plugin.corpus.parallel import Languages, SentencePair, pair_trees
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.evaluation.link_scores import read_scope, score_links
from cmtb_plugin.segmentation.reading import read_bitext, read_pairs

CLONE = "tree-to-string-clone"
MODELS: dict[str, AlignerChoice] = {
    **{name: name for name in ("ibm1", "ibm2", "ibm2-table", "ibm3", "hmm", "tree-to-string")},
    CLONE: CLONE,
    "no-vote": {"type": CLONE, "vote": False},
    "encoder": "encoder",
    "hmm with encoder": {"type": "hmm", "encoder": DEFAULT_ENCODER},
}
# Gildea's error rates, on his own English-Korean data.
GILDEA: list[tuple[dict[str, Any], int]] = [
    ({"type": "ibm1"}, 37),
    ({"type": "ibm2-table"}, 35),
    ({"type": "ibm3"}, 43),
    ({"type": "tree-to-string"}, 42),
    ({"type": CLONE}, 36),
    ({"type": CLONE, "insertion_probability": 0.5}, 32),
    ({"type": "tree-to-tree"}, 49),
    ({"type": "tree-to-tree-clone"}, 36),
]
PLAIN_TREES = {"plain": True, "model1_iterations": 5, "iterations": 5}
SETS = {"dev": ("sv", "es", "it", "pt"), "test": ("sv", "es", "fr", "de", "ko")}


def links_by(model: AlignerChoice, pairs: Pairs, bitext: Pairs, way: str | None = None) -> Ways:
    if isinstance(model, str) and model in PEERS:
        return PEERS[model](pairs, bitext)
    aligner = make_aligner(model)
    found = train_and_align(aligner, pairs, bitext).items
    way = way or aligner.symmetrization
    return {way: [to_links(alignment, way, aligner.threshold) for alignment in found]}


@functools.cache
def labelled_pairs(language: str, split: str, english_model: str) -> tuple[Pairs, Pairs]:
    """With gold trees where there are some, and else with the English model's."""
    own, stem = folder(language), f"links-{split}"
    has_trees = own.find(f"{language}/{stem}.en.conllu") is not None
    files = [data_file(language, f"{stem}.{x}{'.conllu' * has_trees}") for x in ("en", language)]
    pairs = read_pairs(files, Languages("en", language, tokenized=True))
    if not has_trees:
        from cmtb_plugin import load_parser

        sentences = (Sentence.from_words(pair.source) for pair in pairs)
        trees = load_parser(english_model).parse_sentences(sentences)
        pairs = pair_trees(trees, [pair.target for pair in pairs])
    return pairs, read_bitext(own.bitext(), Languages("en", language))


def error_rate(
    model: AlignerChoice, language: str, split: str, english_model: str, way: str | None = None
) -> float:
    """A peer gets the better of its ways to symmetrise, on each set."""
    pairs, bitext = labelled_pairs(language, split, english_model)
    gold = read_links(data_file(language, f"links-{split}.gold"), len(pairs))
    scope_path = folder(language).find(f"{language}/links-{split}.scope")
    scope = read_scope(scope_path, len(pairs)) if scope_path else None
    start = cpu_seconds()
    ways = links_by(model, pairs, bitext, way)
    rate = min(score_links(gold, links, scope).aer for links in ways.values())
    print(f"{language}, {model}: {rate:.2f} in {cpu_seconds() - start:.0f} s", file=sys.stderr)
    return rate


def accuracy(split: str, english_model: str, names: Sequence[str]) -> None:
    rows = []
    for name in names:
        rates = [error_rate(MODELS.get(name, name), x, split, english_model) for x in SETS[split]]
        rows.append([name, *rates, mean(rates[:4])])
    print_table(["AER", *SETS[split], "Mean of the first four"], rows)


def gildea() -> None:
    """Plain models link in one direction, as Gildea's do, and train five iterations each."""
    korean = functools.partial(error_rate, language="ko", split="test", english_model="")
    rows = []
    for tuned, printed in GILDEA:
        plain = tuned | PLAIN_TREES if tuned["type"].startswith("tree") else tuned
        if tuned["type"] == "ibm3":  # sil-thot has its own table of words.
            rates = [korean(plain, way="forward"), None]
        else:
            rates = [korean(x, way="forward") for x in (plain | {"smoothing": 0}, plain)]
        rows.append([", ".join(map(str, tuned.values())), printed, *rates, korean(tuned)])
    print_table(["AER, English-Korean", "Gildea", "Plain", "Plain, smoothed words", "Tuned"], rows)


def cpu_seconds() -> float:
    """Of this process and of those that it has run, as eflomal is one."""
    return sum(os.times()[:4])


def speed() -> None:
    """Training on EWT with its French translations, and aligning it."""
    pairs: list[SentencePair] = [pair for pair in corpus("fr").pairs if pair.target]

    def row(name: str) -> list[object]:
        if name not in PEERS:
            links_by(name, pairs[:50], [])  # Compiles the kernels.
        start = cpu_seconds()
        _, seconds = timed(functools.partial(links_by, name, pairs, []))
        return [name, cpu_seconds() - start, seconds]

    ours = [row("hmm"), row(CLONE)]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print_table(["Aligner", "CPU seconds", "Seconds"], [*ours, *map(row, PEERS)])
    print(f"Peak memory of ours: {peak:.2f} GB")


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("table", choices=["dev", "test", "gildea", "speed"])
    arguments.add_argument("english_model", nargs="?", default="runs/src_en")
    arguments.add_argument("--models", nargs="+", default=[*PEERS, *MODELS])
    options = arguments.parse_args()
    if options.table in SETS:
        accuracy(options.table, options.english_model, options.models)
    else:
        {"gildea": gildea, "speed": speed}[options.table]()
