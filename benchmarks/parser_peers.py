"""SuPar, UDPipe 1 and spaCy. Each trains, and gives an outcome for each of its settings."""

import functools
import subprocess
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import spacy
from spacy.tokens import Doc
from spacy.training import Example
from ufal import udpipe

from benchmarks.common import cpu_seconds
from cmtb_plugin import Tree, read_conllu, write_conllu
from cmtb_plugin.corpus.conll import format_conllu

PASSES = 3
"""Over the training trees. Speed hardly depends on it, but LAS does."""

Timer = Callable[[], float]
"""It parses the test set, and gives the CPU's seconds."""


class Outcome(NamedTuple):
    parses: list[Tree]
    timer: Timer


def run_supar(
    trees: list[Tree], test: list[Tree], folder: Path, precision: str = "float32", layers: int = 0
) -> dict[str, Outcome]:
    """With `layers` of an encoder it is only timed, and gives no parses."""
    folder = folder / "supar"
    if not folder.exists():
        # SuPar is installed apart, since its requirements would replace AllenNLP's.
        install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "supar==1.1.4"]
        subprocess.run([*install, "--target", folder], check=True)
    for name, sentences in (("train", trees), ("dev", trees[:50]), ("test", test)):
        write_conllu(map(_plain, sentences), folder / f"{name}.conllx")
    script = [sys.executable, Path(__file__).with_name("supar_script.py"), folder]
    # It stays until this process ends, and times a parse for each line that it is sent.
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    process = subprocess.Popen([*script, str(PASSES), precision, str(layers)], text=True, **pipes)

    def timer() -> float:
        print(file=process.stdin, flush=True)
        return float(process.stdout.readline())

    timer()
    parsed = [] if layers else _trees(folder / "trees.conllx", test)
    return {f"SuPar, {precision}": Outcome(parsed, timer)}


def run_udpipe(trees: list[Tree], test: list[Tree], folder: Path) -> dict[str, Outcome]:
    reader, sentences = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
    reader.setText("".join(format_conllu(_plain(tree)) for tree in trees))
    while reader.nextSentence(sentence := udpipe.Sentence()):
        sentences.append(sentence)
    options = "none", "none", f"iterations={PASSES};embedding_feats=0"
    model = udpipe.Trainer.train("morphodita_parsito", sentences, udpipe.Sentences(), *options)
    (folder / "model").write_bytes(model)
    loaded = udpipe.Model.load(str(folder / "model"))
    text = "".join(format_conllu(_plain(tree)) for tree in test)

    def outcome(options: str) -> Outcome:
        def parse() -> str:
            return udpipe.Pipeline(loaded, "conllu", "none", options, "conllu").process(text)

        (folder / "parsed").write_text(parse(), "utf-8")
        return Outcome(_trees(folder / "parsed", test), functools.partial(cpu_seconds, parse, 1))

    return {"UDPipe 1": outcome(""), "UDPipe 1, without its beam": outcome("beam_search=1")}


def run_spacy(trees: list[Tree], test: list[Tree], folder: Path) -> dict[str, Outcome]:
    """Its default parser, given the tags as one more feature."""
    spacy.util.fix_random_seed(1)
    nlp = spacy.blank("xx")
    embed = {
        "@architectures": "spacy.MultiHashEmbed.v2",
        "width": 96,
        "include_static_vectors": False,
    }
    embed |= {
        "attrs": ["NORM", "PREFIX", "SUFFIX", "SHAPE", "TAG"],
        "rows": [2000, 1000, 1000, 1000, 100],
    }
    encode = {"@architectures": "spacy.MaxoutWindowEncoder.v2", "width": 96, "depth": 4}
    encode |= {"window_size": 1, "maxout_pieces": 3}
    tok2vec = {"@architectures": "spacy.Tok2Vec.v2", "embed": embed, "encode": encode}
    parser = nlp.add_pipe("parser", config={"model": {"tok2vec": tok2vec}})

    def doc(tree: Tree) -> Doc:
        starts = [True] + [False] * (len(tree) - 1)
        return Doc(nlp.vocab, list(tree.words), tags=list(tree.tags), sent_starts=starts)

    def example(tree: Tree) -> Example:
        heads = [head - 1 if head else word for word, head in enumerate(tree.heads)]
        labels = ["ROOT" if label == "root" else label for label in tree.labels]
        return Example.from_dict(doc(tree), {"heads": heads, "deps": labels})

    def parse(size: int = 256) -> list[Tree]:
        parsed = []
        for tree, found in zip(test, parser.pipe(map(doc, test), batch_size=size), strict=True):
            heads = [0 if token.head == token else token.head.i + 1 for token in found]
            parsed.append(_with_arcs(tree, heads, [token.dep_.lower() for token in found]))
            format_conllu(parsed[-1])
        return parsed

    examples = list(map(example, trees))
    optimizer = nlp.initialize(lambda: examples)
    batches = len(examples) // 32
    for step in range(PASSES * batches):
        nlp.update(examples[step % batches :: batches], sgd=optimizer, drop=0.1)
    fastest = min((64, 256, 1_024), key=lambda size: cpu_seconds(lambda: parse(size), 1))
    return {"spaCy": Outcome(parse(), lambda: cpu_seconds(lambda: parse(fastest), 1))}


PEERS = run_supar, run_udpipe, run_spacy


def _plain(tree: Tree) -> Tree:
    """The words and tags that our parser sees. SuPar reads the tags from UPOS, UDPipe too."""
    blank = ("_",) * len(tree)
    return replace(tree, lemmas=blank, fine_tags=blank, features=blank, misc=blank, other_lines=())


def _trees(path: Path, test: list[Tree]) -> list[Tree]:
    found = zip(test, read_conllu(path), strict=True)
    return [_with_arcs(tree, list(parsed.heads), parsed.labels) for tree, parsed in found]


def _with_arcs(tree: Tree, heads: list, labels: list[str] | tuple[str, ...]) -> Tree:
    """A peer's further roots attach to its first, so that the result can be scored as a tree."""
    root = heads.index(0) + 1
    single = [head or root * (number != root) for number, head in enumerate(heads, 1)]
    return replace(tree, heads=tuple(single), labels=tuple(labels))
