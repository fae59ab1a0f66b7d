"""The few functions of AllenNLP 2.10 that the plugin replaces, because it has no hook for them.

Each replacement calls the original, or does the same job under the same signature. Other models
are trained and logged as before. AllenNLP is no longer developed, so the names stay as they are.
"""

import functools
import logging
import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from allennlp.commands import predict, train
from allennlp.common import Params, Tqdm, params
from allennlp.common import logging as run_logging
from allennlp.data import vocabulary
from allennlp.models import archival
from allennlp.training import GradientDescentTrainer, gradient_descent_trainer
from allennlp.training import util as training_util
from torch.utils.serialization import config as serialization

from cmtb_plugin.corpus.starter import BASE, LIBRARY, SAMPLE
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.parser import run_folder, runs
from cmtb_plugin.parser.checkpointer import AtomicCheckpointer
from cmtb_plugin.parser.messages import plain_errors
from cmtb_plugin.parser.model import CrossLingualParser
from cmtb_plugin.parser.patches import console
from cmtb_plugin.parser.stage import key_of_run
from cmtb_plugin.parsing.replacing import may_hold_work
from cmtb_plugin.storage.atomic import check_writable

logger = logging.getLogger(__name__)


@functools.cache
def install() -> None:
    _wrap(params, "_environment_variables", _with_defaults)
    _wrap(params, "evaluate_file", _with_library)
    _wrap(training_util, "create_serialization_dir", _claim_folder)
    _wrap(GradientDescentTrainer, "_maybe_restore_checkpoint", _restore_with_model)
    _wrap(train, "archive_model", _archive_if_finished)
    for module in (archival, params, predict, vocabulary):
        _wrap(module, "cached_path", _local_as_it_is)
    _wrap(archival, "cached_path", _find_finished)
    _wrap(archival, "_load_dataset_readers", _without_training_reader)
    _wrap(archival, "_load_model", _with_mapped_weights)
    _wrap(predict, "_PredictManager", _guard_predictions)
    _wrap(run_logging, "prepare_global_logging", _log_to_file)
    _wrap(Tqdm, "tqdm", _bar_unless_quiet)
    # The original never reads the checksum, and leaves its folder behind when it fails.
    archival.extracted_archive = runs.unpacked  # type: ignore[assignment]
    gradient_descent_trainer.DEFAULT_CALLBACKS += (console.TrainingBar,)  # type: ignore[assignment]


def _wrap(owner: object, name: str, wrapper: Callable[..., Any]) -> None:
    original = getattr(owner, name)
    setattr(owner, name, lambda *arguments, **options: wrapper(original, *arguments, **options))


def _with_defaults(original: Callable[[], dict[str, str]]) -> dict[str, str]:
    """The variables that a config can read. The process's own environment is left alone."""
    defaults = {"CMTB_DATA": str(SAMPLE), "CMTB_TREEBANKS": ""}
    # By CMTB_SAMPLE the configs know the sample, which needs few steps.
    return {**defaults, **original(), "CMTB_SAMPLE": str(SAMPLE), "CMTB_BASE": str(BASE)}


def _with_library(original: Callable[..., str], file: str, **options: Any) -> str:
    """A config that has no cmtb.libsonnet beside it imports the installed one."""
    return original(file, jpathdir=str(LIBRARY.parent), **options)


def _claim_folder(
    original: Callable[..., None], config: Params, folder: str, recover: bool, force: bool
) -> None:
    """The original takes no lock, deletes all that the folder holds, and resumes only if told."""
    keys = config.as_dict(quiet=True)
    if not runs.trains_our_parser(keys):
        return original(config, folder, recover, force)
    with plain_errors():
        run_folder.claim(Path(folder), keys, key_of_run(keys), recover, force)
    # Unless told to recover, a distributed run builds the vocabulary again, in an empty place.
    if "distributed" in keys and not recover:
        shutil.rmtree(Path(folder, "vocabulary"), ignore_errors=True)
    return None


def _restore_with_model(original: Callable[[Any], None], trainer: Any) -> None:
    if isinstance(trainer._checkpointer, AtomicCheckpointer):
        trainer._checkpointer.model = trainer.model
    original(trainer)


def _archive_if_finished(original: Callable[..., str], folder: str, **options: Any) -> None:
    """The original takes minutes for an encoder, and a kill leaves half a file."""
    run = Path(folder)
    if not runs.is_ours(run):
        original(folder, **options)
    # Only after Ctrl-C are weights named, to store a half-trained model under the final name.
    elif "weights" not in options:
        from cmtb_plugin.parser.readers.corrected import write_model

        with plain_errors():
            path = write_model(run, options["include_in_archive"] or ())
        run_folder.finish(run)
        if not runs.is_stage(run):
            logger.info("The model is %s.", path)


def _local_as_it_is(original: Callable[..., str], path: Any, **options: Any) -> str:
    """The original makes a cache in the home folder for any path, and fails where it cannot."""
    is_local = os.path.isdir(path) if options.get("extract_archive") else os.path.exists(path)
    return str(path) if is_local else original(path, **options)


def _find_finished(original: Callable[[Any], str], archive: Any) -> str:
    """This is the first call of `load_archive`, whichever command or program loads a model."""
    path = Path(archive)
    if runs.is_ours(path) and not runs.weights_are_loose(path):
        archive = path = path / runs.ARCHIVE
    runs.check_finished(path)
    return original(archive)


def _without_training_reader(original: Callable[..., Any], config: Params, folder: str) -> Any:
    """A stored model opens even if the reader that trained it has since changed or gone."""
    if runs.is_ours(Path(folder)):
        own = {"type": "conllu_or_text", "language": config["model"]["language"]}
        given = config.as_dict(quiet=True).get("validation_dataset_reader")
        config = Params({"dataset_reader": given or own})
    return original(config, folder)


def _with_mapped_weights(
    original: Callable[..., Any], config: Params, weights: str, folder: str, device: int
) -> Any:
    """Read whole, an encoder's weights would be in memory twice."""
    mapped = {"load.mmap": runs.is_ours(Path(folder))}
    with serialization.patch(mapped):  # type: ignore[attr-defined]
        return original(config, weights, folder, device)


def _guard_predictions(
    original: Callable[..., Any], predictor: Any, source: str, output: str | None, *others: Any
) -> Any:
    """The original empties its output at once, whatever that holds."""
    if output and os.path.isfile(output) and isinstance(predictor._model, CrossLingualParser):
        with plain_errors():
            check_writable(output)
            is_input = os.path.exists(source) and os.path.samefile(source, output)
            if is_input or may_hold_work(output, [source]):
                problem = "is the input" if is_input else "is CoNLL-U that may hold your work"
                raise CmtbError(f"{output} {problem}.\nGive the output another name.")
    return original(predictor, source, output, *others)


def _log_to_file(original: Callable[..., None], folder: str, *others: Any, **options: Any) -> None:
    """The original prints the whole log, and puts in a hook that prints every traceback."""
    original(folder, *others, **options)
    if runs.is_ours(Path(folder)):
        console.quieten()
        console.explain_errors()


def _bar_unless_quiet(original: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    return original(*arguments, **{"disable": console.is_quiet(), **options})
