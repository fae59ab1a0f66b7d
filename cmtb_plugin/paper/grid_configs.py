"""The config of a run in a grid, and the fingerprint of all that the run depends on."""

import json
from pathlib import Path
from typing import Any

from cmtb_plugin import __version__
from cmtb_plugin.corpus.starter import LIBRARY, SAMPLE
from cmtb_plugin.data.folder import DataFolder
from cmtb_plugin.errors import CmtbError, import_optional
from cmtb_plugin.paper.results import MIXED_SYSTEMS, Inputs, Run
from cmtb_plugin.storage.cache import file_fingerprint, fingerprint


def config_arguments(run: Run, data: Path) -> dict[str, Any]:
    """The arguments of `cmtb.config`."""
    reader = {"ratio": run.ratio, "aligner": run.aligner, **dict.fromkeys(run.without, False)}
    if run.system in MIXED_SYSTEMS:
        reader["rank_all_words"] = run.rank_all_words
    arguments = {
        **{key: getattr(run, key) for key in ("language", "system", "size", "steps", "seed")},
        "data": str(data),
        # Scores are on gold tags. Only PartProj has words without a tag to train on.
        "tagger": run.system == "partproj",
        "reader": {key: value for key, value in reader.items() if value is not None},
    }
    if run.double_steps:
        arguments["steps"] = 2 * (run.steps or _steps_of(_evaluate(arguments)))
    return arguments


def scored_files(data: Path, language: str) -> dict[str, Path]:
    found = {s: DataFolder(data, language).own(f"{s}.conllu") for s in ("dev", "test")}
    return {split: path for split, path in found.items() if path}


def inputs_of(run: Run, data: Path) -> Inputs:
    """Neither part changes when the data moves, or the library changes for other runs alone."""
    config = json.dumps(_evaluate(config_arguments(run, data)))
    placeless = config.replace(json.dumps(str(data)), '"data"')
    return Inputs(_data_fingerprint(data, run.language), fingerprint([__version__, placeless]))


def _data_fingerprint(data: Path, language: str) -> str:
    folder = DataFolder(data, language)
    try:
        bitext = [side for sides in folder.bitext() for side in sides]
        files = {"trees": folder.treebank(), "translations": folder.translations()}
        files |= scored_files(data, language)
    except CmtbError:
        # The runs of this language say what is wrong, and those of the others go on.
        return "incomplete"
    named = [*files.items(), *(("bitext", side) for side in bitext)]
    return fingerprint((role, file_fingerprint(path)) for role, path in named if path)


def _evaluate(arguments: dict[str, Any]) -> dict[str, Any]:
    jsonnet = import_optional("_jsonnet", "Run `cmtb setup`.")
    listed = ", ".join(f"{name}={json.dumps(value)}" for name, value in arguments.items())
    call = f"(import {json.dumps(str(LIBRARY))}).config({listed})"
    variables = {"CMTB_DATA": arguments["data"], "CMTB_SAMPLE": str(SAMPLE)}
    return json.loads(jsonnet.evaluate_snippet("run", call, ext_vars=variables))


def _steps_of(config: dict[str, Any]) -> int:
    return config["data_loader"]["batches_per_epoch"] * config["trainer"]["num_epochs"]
