"""One run of `cmtb experiment`."""

import json
import tempfile
from pathlib import Path

from cmtb_plugin.corpus.conll import read_trees
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.paper.grid_configs import config_arguments, scored_files
from cmtb_plugin.paper.results import Run, Summary, summarize
from cmtb_plugin.pretrained.devices import chosen_device, gpu_number


def train_and_score(run: Run, data: Path) -> dict[str, Summary]:
    # Only the workers need AllenNLP.
    from cmtb_plugin.parser.training import train

    gold = {split: read_trees(path) for split, path in scored_files(data, run.language).items()}
    if not gold:
        raise CmtbError(f"{data / run.language} has no dev.conllu or test.conllu to score on.")
    gpu = gpu_number(chosen_device())
    arguments = config_arguments(run, data) | {"cuda": gpu >= 0}
    with tempfile.TemporaryDirectory() as folder:
        parser = train(arguments, Path(folder), json.dumps({"trainer.cuda_device": gpu}))
    return {split: summarize(trees, parser.parse_sentences(trees)) for split, trees in gold.items()}
