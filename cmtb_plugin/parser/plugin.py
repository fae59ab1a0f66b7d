"""What AllenNLP imports: it registers everything, and gives CMTB_DATA its default."""

import os
import sys
from types import TracebackType

from cmtb_plugin.corpus.folder import SAMPLE
from cmtb_plugin.parser import (  # noqa: F401
    checkpointer,
    mixing_readers,
    model,
    modules,
    optimizing,
    predictor,
    readers,
    recipe_readers,
    teacher,
)
from cmtb_plugin.parser.messages import archive_error, config_error

os.environ.setdefault("CMTB_DATA", str(SAMPLE))
# By this the configs know the sample, which needs few steps.
os.environ["CMTB_SAMPLE"] = str(SAMPLE)

_earlier_hook = sys.excepthook


def _explain(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    if explained := archive_error(error, trace) or config_error(error):
        print(explained.report(), file=sys.stderr)
    else:
        _earlier_hook(kind, error, trace)


sys.excepthook = _explain
