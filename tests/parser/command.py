"""The `allennlp` command in a fork of the tests' process, which spares ten seconds of imports."""

import functools
import importlib
import logging
import multiprocessing
import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from allennlp.commands import main
from allennlp.common.plugins import import_plugins
from allennlp.common.util import install_sigterm_handler

from cmtb_plugin.parser import plugin
from cmtb_plugin.parser.patches import console


@functools.cache
def _import_once():
    """What each fork would otherwise import for itself."""
    import_plugins()
    for name in ("torch._dynamo", "sklearn.cluster"):
        importlib.import_module(name)


def config_of(call, folder):
    path = folder / "config.jsonnet"
    path.write_text(f"local cmtb = import 'cmtb.libsonnet';\n{call}\n")
    return path


class Command(multiprocessing.get_context("fork").Process):
    """With a folder for its output, it also leads a process group of its own."""

    def __init__(self, arguments, output=None):
        super().__init__()
        self.arguments, self.output = list(map(str, arguments)), output
        _import_once()
        self.start()

    def run(self):
        if self.output:
            os.setsid()
            for descriptor, name in ((1, "stdout"), (2, "stderr")):
                os.dup2(os.open(self.output / name, os.O_WRONLY | os.O_CREAT), descriptor)
                setattr(sys, name, os.fdopen(descriptor, "w", 1, "utf-8", closefd=False))
        sys.argv = ["allennlp", *self.arguments, "--include-package", plugin.__name__]
        sys.excepthook = sys.__excepthook__
        signal.signal(signal.SIGINT, signal.default_int_handler)
        logging.basicConfig(level=logging.INFO, force=True)
        install_sigterm_handler()
        console.take_over()
        try:
            main(prog="allennlp")
        except SystemExit:
            raise
        except BaseException:
            sys.excepthook(*sys.exc_info())
            sys.exit(1)

    def wait_for(self, condition):
        while not condition():
            assert self.is_alive(), self.finished().stderr[-3000:]
            time.sleep(0.01)

    def finished(self):
        self.join()
        texts = ((self.output / name).read_text("utf-8") for name in ("stdout", "stderr"))
        return subprocess.CompletedProcess(self.arguments, self.exitcode, *texts)


@contextmanager
def started(*arguments):
    with tempfile.TemporaryDirectory() as output:
        command = Command(arguments, Path(output))
        try:
            yield command
        finally:
            command.kill()
            command.join()


def allennlp(*arguments):
    with started(*arguments) as command:
        return command.finished()


def forked_module(module, arguments):
    """Stands in for `run_module`, by which a stage starts `allennlp`."""
    command = Command(arguments)
    command.join()
    return command.exitcode
