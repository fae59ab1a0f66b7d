"""All that touches AllenNLP."""

import importlib.util

from cmtb_plugin.errors import CmtbError

if not all(map(importlib.util.find_spec, ("allennlp", "allennlp_models"))):
    raise CmtbError("this needs AllenNLP, which is not installed yet.\nRun `cmtb setup`.")
