"""Where the shipped configs, the sample and the base are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent
# setup.py copies both folders into a built package. A checkout has only the originals.
_IS_BUILT = (_PACKAGE / "starter" / "experiments").is_dir()

STARTER = _PACKAGE / "starter" if _IS_BUILT else _PACKAGE.parent
"""The folder that holds `experiments`."""
SAMPLE = STARTER / ("sample" if _IS_BUILT else "fixtures/sample")
LIBRARY = STARTER / "experiments" / "cmtb.libsonnet"
BASE = _PACKAGE / "pretrained" / "multilingual.base"
