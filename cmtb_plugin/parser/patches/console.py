"""What a user sees of the `allennlp` command: a few lines and one bar. The rest is in out.log."""

import logging
import math
import os
import signal
import sys
from pathlib import Path
from types import TracebackType
from typing import Any

from allennlp.common.util import SigTermReceived, _handle_sigterm
from allennlp.training import TrainerCallback
from tqdm import tqdm

from cmtb_plugin import progress as bars
from cmtb_plugin.errors import explained
from cmtb_plugin.parser.messages import config_error
from cmtb_plugin.parser.runs import GO_ON, is_ours, is_stage
from cmtb_plugin.startup import is_allennlp_command

logger = logging.getLogger(__name__)


def take_over() -> None:
    """For the `allennlp` command, once it has imported the plugin."""
    explain_errors()
    if signal.getsignal(signal.SIGTERM) is _handle_sigterm:
        signal.signal(signal.SIGTERM, _terminate)
    # The processes of a distributed run import plugins only after they have begun to log.
    quieten()
    if sys.argv[1:2] in (["train"], ["predict"]) and _log_of_run() is None:
        # In training, these handlers last only until the run's own log is opened.
        for handler in logging.getLogger().handlers:
            handler.setLevel(max(handler.level, logging.WARNING))


class _Terminated(KeyboardInterrupt):
    """AllenNLP's own is an Exception, which logging swallows, so that training would go on."""


def _terminate(*arguments: object) -> None:
    raise _Terminated


class _Console(logging.Handler):
    def filter(self, record: logging.LogRecord) -> bool:
        """Progress has a bar of its own, and other libraries' warnings are for their authors."""
        is_own = record.name.startswith("cmtb_plugin") and record.name != bars.logger.name
        return is_own or record.levelno >= logging.ERROR

    def emit(self, record: logging.LogRecord) -> None:
        mark = f"{record.levelname.lower()}: " if record.levelno >= logging.WARNING else ""
        tqdm.write(mark + self.format(record).rstrip(), sys.stderr)


def is_quiet() -> bool:
    return any(isinstance(handler, _Console) for handler in logging.getLogger().handlers)


def quieten() -> None:
    """If AllenNLP is logging a run of our parser, leaves its hundreds of lines to the file."""
    root, log = logging.getLogger(), _log_of_run()
    if log is None or os.environ.keys() & {"ALLENNLP_LOG_LEVEL", "ALLENNLP_DEBUG"}:
        return
    # Of the processes of a distributed run, only the first has the console.
    printing = [handler for handler in root.handlers if type(handler) is logging.StreamHandler]
    if printing:
        root.handlers[:] = [*(h for h in root.handlers if h not in printing), _Console()]
        if not is_stage(log.parent):
            logger.info("The whole log is in %s.", log)
    if is_allennlp_command():
        logging.captureWarnings(True)


def explain_errors() -> None:
    """From now on, what a user can mend ends the process with a message and no traceback."""
    earlier_hook = sys.excepthook

    def hook(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        if isinstance(error, KeyboardInterrupt | SigTermReceived):
            # A stage leaves the word to the run that has started it.
            if (log := _log_of_run()) and not is_stage(log.parent):
                print(f"\nInterrupted: training did not finish.\n{GO_ON}", file=sys.stderr)
        elif message := explained(error) or config_error(error):
            print(message.report(), file=sys.stderr)
        else:
            earlier_hook(kind, error, trace)

    sys.excepthook = hook


class TrainingBar(TrainerCallback):
    """One bar for the whole training, where AllenNLP has one for each epoch."""

    _bar: tqdm | None = None

    def on_start(self, trainer: Any, is_primary: bool = True, **kwargs: Any) -> None:
        super().on_start(trainer, is_primary, **kwargs)
        if not (is_primary and is_quiet()):
            return
        try:
            steps = math.ceil(len(trainer.data_loader) / trainer._num_gradient_accumulation_steps)
        except TypeError:  # A loader that reads as it goes has no length.
            steps = 0
        done = steps * trainer._start_after_epochs_completed
        done += trainer._start_after_batches_in_epoch_completed
        total = steps * trainer._num_epochs or None
        self._bar = bars.progress(None, "training", "steps", total=total, initial=done, delay=0)

    def on_batch(self, *arguments: Any, **kwargs: Any) -> None:
        if self._bar is not None and kwargs["is_training"]:
            self._bar.update()

    def on_epoch(self, trainer: Any, metrics: dict[str, Any], *others: Any, **kwargs: Any) -> None:
        if self._bar is not None:
            shown = {"loss": "training_loss", "LAS": "validation_LAS"}
            found = {name: metrics[key] for name, key in shown.items() if key in metrics}
            self._bar.set_postfix(found, refresh=False)

    def on_end(self, *arguments: Any, **kwargs: Any) -> None:
        if self._bar is not None:
            self._bar.close()


def _log_of_run() -> Path | None:
    """The file that AllenNLP logs to, while it trains our parser."""
    for handler in logging.getLogger().handlers:
        if isinstance(handler, logging.FileHandler):
            log = Path(handler.baseFilename)
            if is_ours(log.parent):
                return log
    return None
