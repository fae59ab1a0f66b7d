"""The option `--device`, for every command that may load a neural model."""

from argparse import ArgumentParser


def add_device(parser: ArgumentParser) -> None:
    """Adds `--device`, whose value is for `pretrained.devices.on_device`."""
    parser.add_argument(
        "--device",
        help="where neural models run: cpu, cuda or cuda:N (default: the first GPU, if any)",
    )
