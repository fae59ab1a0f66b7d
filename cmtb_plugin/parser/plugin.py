"""What AllenNLP imports. It registers everything; of a user's own program it changes nothing."""

from cmtb_plugin.parser import (  # noqa: F401
    checkpointer,
    console,
    corrected_reader,
    mixing_readers,
    model,
    modules,
    optimizing,
    predictor,
    readers,
    recipe_readers,
    replacements,
    starting,
)

replacements.install()

if console.is_allennlp_command():
    console.take_over()
