"""Who may write to the folder of a run, whether training goes on there, and what it may delete."""

import itertools
import json
import logging
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock, Timeout

from cmtb_plugin.errors import CmtbError
from cmtb_plugin.parser.runs import ARCHIVE, BEST, CONFIG, LOG, META, METRICS
from cmtb_plugin.storage.atomic import text_output
from cmtb_plugin.storage.cache import file_fingerprint
from cmtb_plugin.storage.streams import naming_write_errors

logger = logging.getLogger(__name__)

TRAINING_SET = "training-set.conllu"

_LOCK, _RECORD = ".training.lock", ".training.json"
_CHECKPOINTS = "model_state_e*.th"
_WORKING_FILES = (_CHECKPOINTS, "training_state_e*.th", BEST, "best_w*.th")
_OWN_FILES = (
    ARCHIVE, *_WORKING_FILES, CONFIG, META, "vocabulary", METRICS, "metrics_epoch_*.json",
    LOG, "out_worker*.log",
)  # fmt: skip
"""All that a training deletes. Whatever else lies in the folder is the user's."""
_FOLDER_KEYS = ("_path", "base", "start", "teacher", "treebanks", "pretrained_file", "directory")
"""The ends of the keys that may name a folder. Under any other, "wo" is no path."""
_START_ANEW = "Name another folder after -s, or add --force to train anew in this one."

_locks: dict[tuple[int, Path], BaseFileLock] = {}


def claim(run: Path, config: Mapping[str, Any], key: str, recover: bool, force: bool) -> None:
    """Make the folder ready for this process alone. `key` stands for all that the result needs.

    An interrupted run with the same key keeps its checkpoint, from which the trainer goes on.
    """
    if recover and force:
        raise CmtbError("--recover goes on and --force starts anew.\nGive one of the two.")
    inputs = _inputs_in(run, config)
    _refuse_foreign(run, force)
    _lock(run)
    try:
        if not force and _resumes(run, config, key, recover):
            logger.info("Going on from the last checkpoint in %s.", run)
        else:
            _clear(run, inputs)
        _delete(run, [".partial-*"])
        _note(run, key=key)
    except BaseException:
        release(run)
        raise


def finish(run: Path) -> None:
    """The archive holds all the weights, so no other copy stays."""
    _delete(run, _WORKING_FILES)
    release(run)


def release(run: Path) -> None:
    if lock := _locks.pop((os.getpid(), run.resolve()), None):
        lock.release(force=True)


def note_written(file: Path) -> None:
    """For a file of the run that a user may edit. It is replaced only while it stays as it is."""
    _note(file.parent, **{file.name: file_fingerprint(file)})


def _inputs_in(run: Path, config: Mapping[str, Any]) -> set[str]:
    """The names of the folder's entries that the training reads. None may be one that it writes."""
    home, names = run.resolve(), set()
    own = {entry.name for entry in _matching(run, _OWN_FILES)}
    for key, text in _texts_in(config):
        if not (text and os.path.exists(text) and Path(text).resolve().is_relative_to(home)):
            continue
        name = next(iter(Path(text).resolve().relative_to(home).parts), None)
        if name in own or (name is None and key.endswith(_FOLDER_KEYS)):
            raise CmtbError(
                f"the training reads {text}, as {key}, and would write over it.\n"
                "Name another folder after -s."
            )
        names.add(name or "")
    return names


def _texts_in(value: Any, key: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, Mapping):
        for name, item in value.items():
            yield from _texts_in(item, name)
    elif isinstance(value, list):
        for item in value:
            yield from _texts_in(item, key)


def _refuse_foreign(run: Path, force: bool) -> None:
    if run.exists() and not run.is_dir():
        raise CmtbError(f"{run} is a file.\nName a folder after -s.")
    if (run / _RECORD).exists() or ((run / CONFIG).exists() and (run / META).exists()):
        return
    in_the_way = _matching(run, _OWN_FILES if force else ["[!.]*"])
    if found := sorted(entry.name for entry in in_the_way):
        raise CmtbError(
            f"{run} is no folder of a run, and holds {found[0]}.\nName a new folder after -s."
        )


def _lock(run: Path) -> None:
    """Held until the model is written, or the process ends."""
    release(run)
    lock = FileLock(run / _LOCK, thread_local=False)
    with naming_write_errors(run):
        run.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(timeout=0)
        except Timeout:
            raise CmtbError(
                f"another training is running in {run}.\n"
                "Wait for it, stop it, or name another folder after -s."
            ) from None
    _locks[os.getpid(), run.resolve()] = lock


def _resumes(run: Path, config: Mapping[str, Any], key: str, recover: bool) -> bool:
    has_checkpoint = any(run.glob(_CHECKPOINTS))
    if (run / ARCHIVE).exists() and not (recover and has_checkpoint):
        raise CmtbError(f"{run} holds a finished model.\n{_START_ANEW}")
    if not has_checkpoint:
        return False
    earlier = _read(run / _RECORD).get("key")
    if earlier == key:
        return True
    if _read(run / CONFIG) != config:
        raise CmtbError(f"{run} holds an interrupted training of another config.\n{_START_ANEW}")
    if earlier and not recover:
        raise CmtbError(
            f"{run} holds an interrupted training, whose data or code has changed since.\n"
            f"{_START_ANEW}"
        )
    return True


def _clear(run: Path, inputs: set[str]) -> None:
    trees = run / TRAINING_SET
    if trees.is_file() and TRAINING_SET not in inputs:
        if _read(run / _RECORD).get(TRAINING_SET) == file_fingerprint(trees):
            trees.unlink()
        else:
            names = (run / f"kept-{number}-{TRAINING_SET}" for number in itertools.count(1))
            kept = trees.rename(next(name for name in names if not name.exists()))
            logger.warning("%s may hold your edits, and is kept as %s.", trees, kept)
    _delete(run, _OWN_FILES)


def _matching(run: Path, patterns: Iterable[str]) -> list[Path]:
    return [entry for pattern in patterns for entry in run.glob(pattern)]


def _delete(run: Path, patterns: Iterable[str]) -> None:
    for entry in _matching(run, patterns):
        if entry.is_dir() and not entry.is_symlink():
            shutil.rmtree(entry)
        else:
            entry.unlink()


def _read(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError):
        return {}


def _note(run: Path, **facts: str) -> None:
    known = _read(run / _RECORD)
    with text_output(run / _RECORD) as file:
        json.dump(known | facts, file)
