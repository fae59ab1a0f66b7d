"""What AllenNLP imports. It registers everything; of a user's own program it changes nothing."""

from cmtb_plugin.parser import (  # noqa: F401
    checkpointer,
    model,
    modules,
    optimizing,
    predictor,
    starting,
)
from cmtb_plugin.parser.patches import console, replacements
from cmtb_plugin.parser.readers import auto, corrected, files, paper  # noqa: F401

replacements.install()

if console.is_allennlp_command():
    console.take_over()
