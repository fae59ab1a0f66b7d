"""An earlier stage of a recipe: a whole `allennlp train`, run once and kept in the cache."""

import json
import os
import runpy
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from cmtb_plugin.errors import CmtbError
from cmtb_plugin.storage.cache import entry_path, file_fingerprint, locked

_CACHE_VERSION = 1


def trained_archive(config: Mapping[str, Any]) -> Path:
    """The model of `config`. A stage that was interrupted goes on from its last checkpoint."""
    key = [json.dumps(config, sort_keys=True), *map(file_fingerprint, _inputs(config))]
    archive = entry_path("models", _CACHE_VERSION, key).with_suffix(".tar.gz")
    if not archive.exists():
        # Training takes over a process's logging, seeds and distributed group.
        command = [sys.executable, "-m", __name__, str(archive)]
        if subprocess.run(command, input=json.dumps(config).encode()).returncode:
            raise CmtbError(
                "training the teacher failed, as the lines above say.\n"
                f"The same command goes on from {_folder_of(archive)}; delete that to start anew."
            )
    return archive


def _inputs(config: Mapping[str, Any]) -> list[Path]:
    """The files that a config names, and of a data folder only the languages that it names."""
    data = Path(str(config.get("train_data_path")))
    named = {path for text in _texts(config) if text for path in (Path(text), data / text)}
    return sorted(filter(os.path.exists, named - {data} if data.is_dir() else named))


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _texts(item)


def _folder_of(archive: Path) -> Path:
    return archive.with_name(archive.name.removesuffix(".tar.gz"))


def _train(config: str, archive: Path) -> None:
    folder = _folder_of(archive)
    with locked(archive):
        if archive.exists():
            return
        folder.mkdir(exist_ok=True)
        (folder / "config.json").write_text(config, "utf-8")
        run = folder / "run"
        start = "--recover" if any(run.glob("model_state_*.th")) else "--force"
        sys.argv[1:] = ["train", str(folder / "config.json"), "-s", str(run), start]
        sys.argv += ["--include-package", "cmtb_plugin"]
        runpy.run_module("allennlp", run_name="__main__")
        (run / "model.tar.gz").replace(archive)
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    _train(sys.stdin.read(), Path(sys.argv[1]))
