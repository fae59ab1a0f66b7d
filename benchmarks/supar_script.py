"""Runs SuPar 1.1.4 from the folder that it is installed in, at the size of our default network."""

import os
import sys
import time
from pathlib import Path

folder, passes = Path(sys.argv[1]), int(sys.argv[2])
sys.path.insert(0, str(folder))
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
parser = BiaffineDependencyParser.build(f"{folder}/model", build=True, **settings)
parser.train(epochs=passes, batch_size=1000, verbose=False, **settings)
for _ in range(2):
    start = time.perf_counter()
    parser.predict(f"{folder}/test.conllx", f"{folder}/parsed.conllx", verbose=False)
    (folder / "seconds").write_text(str(time.perf_counter() - start))
