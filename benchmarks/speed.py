"""Words a second in training, parsing and mixing, beside peers.

python -m benchmarks.speed [stock] [peers] [mixing]
"""

import functools
import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import conllu
import torch
from allennlp.common import Params
from allennlp.data import Batch, Instance, Vocabulary
from allennlp.models import Model
from allennlp_models.structured_prediction import UniversalDependenciesDatasetReader
from xopen import xopen

from benchmarks import parser_peers
from benchmarks.common import corpus, data_file, print_table, timed
from cmtb_plugin import Parser, Tree, read_trees, score_trees
from cmtb_plugin.alignment.registry import DEFAULT_FOR_TREES, make_aligner
from cmtb_plugin.corpus.conll import format_conllu
from cmtb_plugin.corpus.folder import STARTER
from cmtb_plugin.lexicon.build import LexiconSettings, treebank_lexicon
from cmtb_plugin.mixing.code_mix import Mixing, mix_treebank
from cmtb_plugin.parser.fields import to_instance
from cmtb_plugin.parser.training import train

_TRAINING_BATCHES = 40


def batches_of(trees: list[Tree], words: int) -> list[list[Tree]]:
    batches: list[list[Tree]] = [[]]
    for tree in sorted(trees, key=len):
        if batches[-1] and (len(batches[-1]) + 1) * len(tree) > words:
            batches.append([])
        batches[-1].append(tree)
    return batches


def stock_config(ours: dict[str, Any]) -> dict[str, Any]:
    """The same sizes, with a table of words as wide as our vector, cluster and spelling."""
    encoder = ours["encoder"]
    table = {"type": "embedding", "embedding_dim": encoder["input_size"] - 50, "sparse": False}
    shared = ["pos_tag_embedding", "arc_representation_dim", "tag_representation_dim", "dropout"]
    return {
        **{key: ours[key] for key in [*shared, "arc_feedforward", "tag_feedforward"]},
        "type": "biaffine_parser",
        "text_field_embedder": {"token_embedders": {"tokens": table}},
        "encoder": {
            **{key: encoder[key] for key in ("input_size", "hidden_size", "num_layers")},
            "type": "stacked_bidirectional_lstm",
            "recurrent_dropout_probability": encoder["dropout"],
        },
    }


def against_stock() -> None:
    """Both get the same batches. They parse with the weights that this short training gives."""
    french = corpus("fr")
    lexicon = treebank_lexicon(french, LexiconSettings())
    config = Params.from_file(STARTER / "experiments" / "src_fr.jsonnet").as_dict(quiet=True)[
        "model"
    ]
    del config["tagger"]
    reader = UniversalDependenciesDatasetReader()

    def stock_instance(tree: Tree) -> Instance:
        arcs = list(zip(tree.labels, tree.heads, strict=True))
        return reader.text_to_instance(list(tree.words), list(tree.tags), arcs)

    everything = batches_of(french.trees, 1_000)
    batches = everything[:: len(everything) // _TRAINING_BATCHES]
    test = read_trees(data_file("fr", "test.conllu"))
    speeds = {}
    for name, settings, instance in (
        ("cmtb", config, functools.partial(to_instance, lexicon=lexicon)),
        ("stock", stock_config(config), stock_instance),
    ):
        vocab = Vocabulary.from_instances(map(instance, [*french.trees, *test]))
        model = Model.from_params(Params(json.loads(json.dumps(settings))), vocab=vocab)
        optimizer = torch.optim.Adam(model.parameters(), 5e-3)
        instances = [Batch(map(instance, batch)) for batch in batches]

        def one_pass(model=model, optimizer=optimizer, instances=instances) -> None:
            for batch in instances:
                batch.index_instances(model.vocab)
                optimizer.zero_grad()
                model(**batch.as_tensor_dict())["loss"].backward()
                optimizer.step()

        def parse(model=model, name=name) -> None:
            if name == "cmtb":
                Parser(model).parse_sentences(test)
            else:
                for batch in batches_of(test, 2_000):
                    model.eval().forward_on_instances(list(map(stock_instance, batch)))

        speeds[name] = [
            words / min(timed(work)[1] for _ in range(2))
            for words, work in (
                (sum(len(tree) for batch in batches for tree in batch), one_pass),
                (sum(map(len, test)), parse),
            )
        ]
    rows = zip(["Training", "Parsing"], speeds["cmtb"], speeds["stock"], strict=True)
    print_table(["Words a second", "cmtb", "Stock", "Ratio"], [[*r, r[1] / r[2]] for r in rows])


def against_peers() -> None:
    """All are trained briefly on the Swedish mixed treebank, and parse Swedish test to CoNLL-U."""
    swedish = corpus("sv")
    alignments = swedish.alignments(make_aligner(DEFAULT_FOR_TREES))
    trees = mix_treebank(
        swedish.trees, swedish.translations, alignments, swedish.languages, Mixing()
    ).trees
    test = read_trees(data_file("sv", "test.conllu"))
    steps = parser_peers.PASSES * sum(map(len, trees)) // 1_000

    def ours(trees: list[Tree], test: list[Tree], folder: Path) -> tuple[list[Tree], float]:
        parser = train({"language": "sv", "steps": steps}, folder)
        parsed = parser.parse_sentences(test)
        return parsed, timed(lambda: "".join(map(format_conllu, parser.stream(test))))[1]

    rows = []
    for name, peer in {"cmtb": ours, **parser_peers.PEERS}.items():
        with tempfile.TemporaryDirectory() as folder:
            parsed, seconds = peer(trees, test, Path(folder))
        rows.append([name, sum(map(len, test)) / seconds, score_trees(test, parsed).las])
    header = ["Parser", "Words a second", "LAS", "cmtb's speed over its"]
    print_table(header, [[*row, rows[0][1] / row[1]] for row in rows])


def mixing() -> None:
    """From the files to mixed trees, with tokens and posteriors in the cache."""

    def mix() -> None:
        french = corpus("fr")
        alignments = french.alignments(make_aligner(DEFAULT_FOR_TREES))
        mix_treebank(french.trees, french.translations, alignments, french.languages, Mixing())

    def read() -> None:
        with xopen(corpus("fr").treebank, encoding="utf-8") as file:
            conllu.parse(file.read())

    ours, theirs = (min(timed(work)[1] for _ in range(3)) for work in (mix, read))
    print_table(
        ["Mixing EWT, seconds", "Reading it with conllu", "Ratio"],
        [[ours, theirs, ours / theirs]],
        2,
    )


if __name__ == "__main__":
    TABLES = {"stock": against_stock, "peers": against_peers, "mixing": mixing}
    for table in sys.argv[1:] or TABLES:
        TABLES[table]()
