"""The option `--device`, for every command that may load a neural model."""

import os
from argparse import ArgumentParser, Namespace

from cmtb_plugin.pretrained.devices import on_device


def add_device(parser: ArgumentParser) -> None:
    """Adds `--device`, and runs the parser's command on that device."""
    command = parser.get_default("run")

    def run_on_device(options: Namespace) -> None:
        with on_device(options.device):
            command(options)

    parser.set_defaults(run=run_on_device)
    parser.add_argument(
        "--device",
        metavar="NAME",
        help="where neural models run: cpu, cuda or cuda:N; default: the first GPU, if any",
    )


def keep_few_kernels() -> None:
    """oneDNN and PyTorch each keep a kernel for 1,024 shapes of batch: a gigabyte in all."""
    for capacity in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(capacity, "32")
