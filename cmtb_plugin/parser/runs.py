"""The folder of a run of `allennlp train`, and its model.tar.gz as a file."""

import gzip
import json
import logging
import shutil
import tarfile
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from isal import igzip, isal_zlib

from cmtb_plugin.errors import CmtbError
from cmtb_plugin.storage.atomic import PathLike, atomic_path
from cmtb_plugin.storage.cache import cache_folder
from cmtb_plugin.storage.streams import naming_write_errors

logger = logging.getLogger(__name__)

ARCHIVE, BEST, CONFIG = "model.tar.gz", "best.th", "config.json"
LOG, META, METRICS = "out.log", "meta.json", "metrics.json"
STAGES = "models"
"""The cache's folder for the runs of earlier stages."""
GO_ON = "Give the same `allennlp train` command again, and it goes on."

_WEIGHTS = "weights.th"
_MODEL_TYPE = "cross_lingual_biaffine"
_CHUNK = 1 << 20
_LARGEST_COMPRESSED = 30_000_000
"""Weights shrink by a tenth at most, which for an encoder is not worth minutes."""


class DamagedArchive(CmtbError):
    """The file's own bytes are wrong. No lack of memory, room or rights is reported as this."""


def is_ours(run: Path) -> bool:
    """Whether the folder is a run that trains this plugin's parser."""
    try:
        return trains_our_parser(json.loads((run / CONFIG).read_bytes()))
    except (OSError, ValueError):
        return False


def trains_our_parser(config: Any) -> bool:
    try:
        return bool(config["model"]["type"] == _MODEL_TYPE)
    except (LookupError, TypeError):
        return False


def is_stage(run: Path) -> bool:
    return run.resolve().is_relative_to((cache_folder() / STAGES).resolve())


def check_finished(archive: Path) -> None:
    """Says so if this is the place for the model of a run that was cut short or still runs."""
    run = archive.parent
    if archive.name == ARCHIVE and (run / LOG).exists() and is_ours(run):
        if not archive.exists():
            raise CmtbError(f"the training in {run} did not finish, so it has no model.\n{GO_ON}")
        if not (run / METRICS).exists():
            logger.warning("The training in %s did not finish: this model is half trained.", run)


def archive_path(path: PathLike) -> Path:
    """`path` is the archive or its run's folder."""
    archive = Path(path, ARCHIVE) if Path(path).is_dir() else Path(path)
    if not archive.is_file():
        check_finished(archive)
        raise CmtbError(f"{archive} is missing.\nGive the model.tar.gz of `allennlp train`.")
    return archive


def weights_are_loose(folder: Path) -> bool:
    """Whether the folder is an unpacked archive, or a run whose archive is still to be written."""
    is_trained = (folder / METRICS).exists() or not (folder / LOG).exists()
    has_weights = (folder / _WEIGHTS).exists() or (folder / BEST).exists()
    return is_trained and has_weights and not (folder / ARCHIVE).exists()


def write_archive(run_folder: PathLike, path: PathLike, also: Iterable[str] = ()) -> Path:
    """Packs the run's config.json, vocabulary and best.th, and what the patterns `also` match."""
    run = Path(run_folder)
    members = {CONFIG: run / CONFIG, _WEIGHTS: run / BEST, "vocabulary": run / "vocabulary"}
    for member in members.values():
        if not member.exists():
            raise CmtbError(f"{member} is missing, so no model can be written.")
    for pattern in (META, *also):
        members |= {found.relative_to(run).as_posix(): found for found in run.glob(pattern)}
    level = 0 if members[_WEIGHTS].stat().st_size > _LARGEST_COMPRESSED else 6
    with (
        atomic_path(path) as partial,
        partial.open("wb") as file,
        gzip.GzipFile("", "wb", level, file) as stream,
        tarfile.TarFile(fileobj=stream, mode="w", copybufsize=_CHUNK, dereference=True) as archive,
    ):
        for name, member in members.items():
            archive.add(member, name)
    return Path(path)


@contextmanager
def unpacked(archive: PathLike, cleanup: bool = True) -> Iterator[str]:
    """A temporary folder with the archive's files. It is never left behind by an error."""
    with naming_write_errors("a temporary folder"):
        folder, keep = tempfile.mkdtemp(), False
    try:
        _unpack(archive, Path(folder))
        yield folder
        keep = not cleanup
    finally:
        if not keep:
            shutil.rmtree(folder, ignore_errors=True)


def _unpack(path: PathLike, folder: Path) -> None:
    try:
        with (
            igzip.open(path) as stream,
            tarfile.TarFile(fileobj=stream, copybufsize=_CHUNK) as archive,
        ):
            # The filter keeps every file inside the folder. Python has it since 3.10.12 and 3.11.4.
            archive.extraction_filter = getattr(tarfile, "data_filter", None)
            archive.extractall(folder)
            # The checksum comes last, where tarfile does not read.
            while stream.read(_CHUNK):
                pass
    except (gzip.BadGzipFile, EOFError, isal_zlib.error, tarfile.TarError) as error:  # type: ignore[misc]
        raise _damaged(path, str(error)) from error
    except OSError as error:
        raise CmtbError(
            f"cannot unpack {path} into {folder.parent}: {error.strerror}.\n"
            "To unpack it elsewhere, set TMPDIR."
        ) from error
    for name in (CONFIG, _WEIGHTS):
        if not (folder / name).is_file():
            raise _damaged(path, f"it has no {name}")


def _damaged(path: PathLike, sign: str) -> DamagedArchive:
    return DamagedArchive(
        f"{path} is damaged, or is no model archive ({sign}).\nCopy it again, or train it again."
    )
