"""Work that is timed in today's code and in the first release, so it uses only what both have.

python version_script.py (step | small) FOLDER PRECISION. The figures go to FOLDER/seconds.json.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

import torch
from allennlp.common import Params
from allennlp.data import Batch, Vocabulary
from allennlp.models import Model
from allennlp.training.optimizers import Optimizer

from cmtb_plugin import read_conllu, read_trees
from cmtb_plugin.corpus.conll import format_conllu
from cmtb_plugin.data.folder import LIBRARY
from cmtb_plugin.parser.fields import to_instance
from cmtb_plugin.parser.training import train


def seconds_of(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def step(folder: Path, precision: str) -> dict[str, float]:
    """Of the default encoder, on FOLDER/batch*.conllu. Leaves a run's files in FOLDER."""
    jsonnet = folder / "config.jsonnet"
    jsonnet.write_text(f"(import {json.dumps(str(LIBRARY))}).config('en', 'src', 'encoder')")
    config = Params.from_file(jsonnet, json.dumps({"model.precision": precision}))
    config.to_file(folder / "config.json")
    batches = [list(map(to_instance, read_trees(x))) for x in sorted(folder.glob("batch*"))]
    vocab = Vocabulary.from_instances(instance for batch in batches for instance in batch)
    model = Model.from_params(config["model"], vocab=vocab).train()
    tuned = {name: weight for name, weight in model.named_parameters() if weight.requires_grad}
    settings = config["trainer"]["optimizer"]
    optimizer = Optimizer.from_params(settings, model_parameters=list(tuned.items()))

    def learn(batches: list) -> None:
        for batch in map(Batch, batches):
            batch.index_instances(vocab)
            optimizer.zero_grad()
            model(**batch.as_tensor_dict())["loss"].backward()
            torch.nn.utils.clip_grad_norm_(tuned.values(), 5)
            optimizer.step()

    first, *others = batches
    learn([first])
    found = {name: seconds_of(lambda: learn(others)) / len(others) for name in ("new", "seen")}
    vocab.save_to_files(folder / "vocabulary")
    torch.save(model.state_dict(), folder / "best.th")
    return found | {"tuned": sum(weight.numel() for weight in tuned.values())}


def small(folder: Path, precision: str) -> dict[str, float]:
    """The default network learns the embedded sample in FOLDER/run, and parses FOLDER/text."""
    parser = train(
        {"language": "sv", "steps": 100}, folder, f"{{'model.precision': '{precision}'}}"
    )

    def parse() -> str:
        return "".join(map(format_conllu, parser.stream(read_conllu(folder / "text.conllu"))))

    return {"parse": min(seconds_of(parse) for _ in range(3))}


if __name__ == "__main__":
    work, folder, precision = sys.argv[1:]
    figures = {"step": step, "small": small}[work](Path(folder), precision)
    Path(folder, "seconds.json").write_text(json.dumps(figures))
