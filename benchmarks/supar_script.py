"""Runs SuPar 1.1.4 from the folder that it is installed in.

With 0 layers it has the size of our small network, and is trained. Else it has so many of XLM-R's.
"""

import functools
import os
import sys
import time
from pathlib import Path

import torch

folder, passes, precision, layers = (
    Path(sys.argv[1]),
    int(sys.argv[2]),
    sys.argv[3],
    int(sys.argv[4]),
)
sys.path.insert(0, str(folder))
answers, sys.stdout = sys.stdout, sys.stderr
# SuPar pickles its models; these are written just below.
os.environ["TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD"] = "1"

from supar import BiaffineDependencyParser  # noqa: E402

settings = {
    **dict.fromkeys(["dev", "test"], f"{folder}/dev.conllx"),
    "train": f"{folder}/train.conllx",
    "encoder": "lstm", "feat": ["tag"], "embed": None, "n_embed": 132, "n_feat_embed": 50,
    "n_pretrained": 132,  # At another value it widens its input, even without vectors.
    "n_lstm_hidden": 128, "n_lstm_layers": 2, "n_arc_mlp": 128, "n_rel_mlp": 48,
    "embed_dropout": 0.15, "encoder_dropout": 0.15, "mlp_dropout": 0.15,
    "lr": 5e-3, "mu": 0.9, "nu": 0.9, "eps": 1e-12, "weight_decay": 0, "decay": 0.75,
    "decay_steps": 5000, "checkpoint": False,
}  # fmt: skip
if layers:
    from transformers import AutoConfig

    whole = AutoConfig.from_pretrained
    AutoConfig.from_pretrained = functools.partial(whole, num_hidden_layers=layers)
    settings |= {"encoder": "bert", "bert": "FacebookAI/xlm-roberta-base", "n_arc_mlp": 192}
parser = BiaffineDependencyParser.build(f"{folder}/model", build=True, **settings)
if not layers:
    parser.train(epochs=passes, batch_size=1000, verbose=False, **settings)


def parse(name: str, **options: object) -> float:
    start = time.process_time()
    with torch.autocast("cpu", torch.bfloat16, enabled=precision == "bfloat16"):
        parser.predict(f"{folder}/test.conllx", f"{folder}/{name}.conllx", verbose=False, **options)
    return time.process_time() - start


if not layers:
    parse("trees", tree=True)
# Mending arcs into a tree takes longer the less a model has learnt, so it is left out of the time.
choices = [{"tree": False, "buckets": n, "batch_size": size} for n, size in ((8, 5000), (32, 2000))]
fastest = min(choices, key=lambda options: parse("timed", **options))
for _ in sys.stdin:
    print(parse("timed", **fastest), file=answers, flush=True)
