"""Which existing files an output may replace without being told to."""

import os
from collections.abc import Iterable

from cmtb_plugin.corpus.formats import open_input
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.parsing.users_work import holds_only_models_writing


def may_hold_work(path: str, inputs: Iterable[str]) -> bool:
    """What a model has written, or has copied from one of the inputs, can be written again."""
    if not (is_conllu(path) and os.path.getsize(path)):
        return False
    others = [file for file in inputs if is_conllu(file) and not os.path.samefile(file, path)]
    return not holds_only_models_writing(path, others)


def is_conllu(path: str) -> bool:
    try:
        return os.path.isfile(path) and open_input(path)[0] == "conllu"
    except CmtbError:
        return False
