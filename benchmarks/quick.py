"""A quick experiment: `cmtb.auto` with some settings changed, scored on dev.

python -m benchmarks.quick wo --set mixed_weight=0 --without model-labelled

It is the product's own training, but the encoder's states are kept in the cache. So only the first
experiment on a language is slow.
"""

import argparse
import json
import os
import tempfile
import time
from pathlib import Path
from typing import Any

from allennlp.commands.train import train_model
from allennlp.common import Params

from benchmarks.auto_runs import config_file, dev_scores
from cmtb_plugin import load_parser
from cmtb_plugin.corpus.starter import BASE
from cmtb_plugin.network.kept_states import VARIABLE
from cmtb_plugin.parser import plugin  # noqa: F401


def experiment(language: str, run: Path, overrides: str = "", **arguments: Any) -> dict[str, Any]:
    """`arguments` are those of `cmtb.auto`."""
    os.environ[VARIABLE] = "1"
    start = time.process_time()
    config = Params.from_file(config_file(run, "auto", language=language, **arguments), overrides)
    model = train_model(config, run, force=True)
    if arguments.get("corrected"):
        model = load_parser(run).model
    found = dev_scores(model, language) | {"evidence": model.card.report["signs"]}
    return found | {"CPU seconds": round(time.process_time() - start)}


def setting(text: str) -> tuple[str, Any]:
    key, _, value = text.partition("=")
    try:
        return key, json.loads(value)
    except ValueError:
        return key, value


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("languages", nargs="+", metavar="XX")
    parser.add_argument("--base", default=str(BASE), help="default: the shipped one")
    parser.add_argument("--data", help="default: CMTB_DATA, whose dev sets are used in any case")
    parser.add_argument("--set", nargs="+", type=setting, default=[], metavar="KEY=JSON")
    parser.add_argument("--without", nargs="+", default=[], metavar="KIND")
    parser.add_argument("--overrides", default="", help="as for allennlp train")
    parser.add_argument("--corrected", metavar="FILE", help="trees to tune on afterwards")
    parser.add_argument("--trees", metavar="FILE", help="an edited training-set.conllu")
    parser.add_argument("--runs", type=Path, help="a folder in which to keep the runs")
    options = parser.parse_args()
    given = {name: getattr(options, name) for name in ("base", "data", "corrected", "trees")}
    arguments = {name: value for name, value in given.items() if value}
    reader = dict(options.set) | {"without": options.without}
    for language in options.languages:
        with tempfile.TemporaryDirectory() as folder:
            run = Path(options.runs or folder, language)
            found = experiment(language, run, options.overrides, reader=reader, **arguments)
        print(language, json.dumps(found), flush=True)


if __name__ == "__main__":
    main()
