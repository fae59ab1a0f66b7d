"""All that touches AllenNLP."""

import importlib.util
import warnings

from cmtb_plugin.errors import CmtbError

if not all(map(importlib.util.find_spec, ("allennlp", "allennlp_models"))):
    raise CmtbError("this needs AllenNLP, which is not installed yet.\nRun `cmtb setup`.")

# AllenNLP's dependencies use deprecated parts of PyTorch, which no user can do anything about.
warnings.filterwarnings("ignore", category=FutureWarning, module=r"fairscale|torch\.jit")
