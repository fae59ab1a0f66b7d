"""The speed of parsing and training, beside peers: CPU time on one thread.

python -m benchmarks.speed [TABLE...] [--large ARCHIVE] [--small ARCHIVE]
"""

import argparse
import copy
import functools
import os
import tempfile
from pathlib import Path
from typing import Any

import conllu
import threadpoolctl
import torch
from allennlp.common import Params
from allennlp.data import Batch, Instance, Vocabulary
from allennlp.models import Model
from allennlp_models.structured_prediction import UniversalDependenciesDatasetReader
from xopen import xopen

from benchmarks import exported, parser_peers
from benchmarks.common import corpus, cpu_seconds, data_file, print_table
from benchmarks.speed_models import PRECISIONS, Models, batches_of, config_of
from cmtb_plugin import Tree, read_trees, score_trees
from cmtb_plugin.alignment.registry import DEFAULT_FOR_TREES, make_aligner
from cmtb_plugin.mixing.code_mix import Mixing, mix_treebank
from cmtb_plugin.parser.fields import to_instance
from cmtb_plugin.parser.training import train


def stock_config(ours: dict[str, Any]) -> dict[str, Any]:
    """The same sizes, at its fastest: with PyTorch's own LSTM."""
    encoder = ours["encoder"]
    table = {"type": "embedding", "embedding_dim": encoder["input_size"] - 50, "sparse": False}
    shared = ["pos_tag_embedding", "arc_representation_dim", "tag_representation_dim", "dropout"]
    return {
        **{key: ours[key] for key in [*shared, "arc_feedforward", "tag_feedforward"]},
        "type": "biaffine_parser",
        "text_field_embedder": {"token_embedders": {"tokens": table}},
        "encoder": {**encoder, "type": "lstm", "bidirectional": True},
    }


def against_stock(models: Models) -> None:
    """The training of the small network without its tagger. Both get the same batches."""
    config = config_of("src_sv")["model"]
    del config["tagger"]
    lexicon = models.in_pytorch("small").model.text_field_embedder.lexicon
    batches = batches_of(models.english, 1_000, 10)
    reader = UniversalDependenciesDatasetReader()

    def stock_instance(tree: Tree) -> Instance:
        arcs = list(zip(tree.labels, tree.heads, strict=True))
        return reader.text_to_instance(list(tree.words), list(tree.tags), arcs)

    def speed(precision: str, is_ours: bool) -> float:
        instance = to_instance if is_ours else stock_instance
        settings = config | {"precision": precision} if is_ours else stock_config(config)
        vocab = Vocabulary.from_instances(map(instance, models.english))
        model = Model.from_params(Params(copy.deepcopy(settings)), vocab=vocab)
        if is_ours:
            model.text_field_embedder.adopt(lexicon)
        else:  # Autocast has no rule for its bilinear layer.
            model.tag_bilinear.register_forward_pre_hook(lambda _, xs: tuple(x.float() for x in xs))
        optimizer = torch.optim.Adam(model.parameters(), 5e-3)
        instances = [Batch(map(instance, batch)) for batch in batches]
        halved = precision == "bfloat16" and not is_ours
        autocast = functools.partial(torch.autocast, "cpu", torch.bfloat16, halved)

        def one_pass() -> None:
            for batch in instances:
                batch.index_instances(vocab)
                optimizer.zero_grad()
                with autocast():
                    loss = model(**batch.as_tensor_dict())["loss"]
                loss.backward()
                optimizer.step()

        return sum(len(tree) for batch in batches for tree in batch) / cpu_seconds(one_pass, 2)

    speeds = {name: (speed(name, True), speed(name, False)) for name in PRECISIONS}
    rows = [[name, ours, stock, ours / stock] for name, (ours, stock) in speeds.items()]
    print_table(["Training, words a second", "cmtb", "Stock", "Ratio"], rows)


def against_peers(models: Models) -> None:
    """LAS on Swedish test, when all are trained briefly on the Swedish mixed treebank."""
    swedish, test = corpus("sv"), read_trees(data_file("sv", "test.conllu"))
    alignments = swedish.alignments(make_aligner(DEFAULT_FOR_TREES))
    trees = mix_treebank(
        swedish.trees, swedish.translations, alignments, swedish.languages, Mixing()
    ).trees
    steps = parser_peers.PASSES * sum(map(len, trees)) // 1_000
    parses = {"cmtb": train({"language": "sv", "steps": steps}, models.work).parse_sentences(test)}
    for peer in parser_peers.PEERS:
        parses |= {name: own.parses for name, own in peer(trees, test, models.work).items()}
    print_table(["Parser", "LAS"], [[name, score_trees(test, x).las] for name, x in parses.items()])


def mixing(_: Models) -> None:
    """From the files to mixed trees, with tokens and posteriors in the cache."""

    def mix() -> None:
        french = corpus("fr")
        alignments = french.alignments(make_aligner(DEFAULT_FOR_TREES))
        mix_treebank(french.trees, french.translations, alignments, french.languages, Mixing())

    def read() -> None:
        with xopen(corpus("fr").treebank, encoding="utf-8") as file:
            conllu.parse(file.read())

    ours, theirs = cpu_seconds(mix), cpu_seconds(read)
    print_table(
        ["Mixing EWT, seconds", "Reading it with conllu", "Ratio"],
        [[ours, theirs, ours / theirs]],
        2,
    )


def main() -> None:
    tables = {
        "large": exported.large, "small": exported.small, "start": exported.start,
        "accuracy": exported.accuracy, "stock": against_stock, "peers": against_peers,
        "mixing": mixing,
    }  # fmt: skip
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help=f"{', '.join(tables)}; default: the first five")
    parser.add_argument(
        "--large", type=Path, help="a model of cmtb.auto; else its rows are left out"
    )
    parser.add_argument("--small", type=Path, help="a model of the laptop size; default: mix_sv's")
    options = parser.parse_args()
    if unknown := set(options.tables) - tables.keys():
        parser.error(f"there is no table {unknown.pop()}")
    os.environ |= dict.fromkeys(["OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as temporary, threadpoolctl.threadpool_limits(1):
        models = Models(Path(temporary), options.large, options.small)
        for table in options.tables or list(tables)[0 if options.large else 1 : 5]:
            tables[table](models)


if __name__ == "__main__":
    main()
