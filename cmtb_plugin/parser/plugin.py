"""What AllenNLP imports. It registers everything; of a user's own program it changes nothing."""

from allennlp.training import gradient_descent_trainer

from cmtb_plugin.parser import (  # noqa: F401
    checkpointer,
    model,
    modules,
    optimizing,
    predictor,
    starting,
)
from cmtb_plugin.parser.patches import console, replacements
from cmtb_plugin.parser.readers import auto, base, corrected, files, paper, student  # noqa: F401

replacements.install()
# AllenNLP has no other way to give a model what its reader has built.
gradient_descent_trainer.DEFAULT_CALLBACKS += (base.Handover,)  # type: ignore[assignment]

if console.is_allennlp_command():
    console.take_over()
