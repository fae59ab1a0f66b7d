"""Source trees as gloss lines of made-up languages, by which a base learns to read real ones.

Each line has a random grammar of its own. A tree is cut to the length of speech, its function
words become labels, it gains the particles of talk, and its words take the grammar's order.
"""

import random
from collections.abc import Sequence

from cmtb_plugin.corpus.glosses import GlossTable
from cmtb_plugin.corpus.sentence import Tree
from cmtb_plugin.mixing.gloss_lines.clauses import inflect_clause
from cmtb_plugin.mixing.gloss_lines.grammar import Grammar
from cmtb_plugin.mixing.gloss_lines.nominals import inflect_nominal
from cmtb_plugin.mixing.gloss_lines.order import in_order
from cmtb_plugin.mixing.gloss_lines.phrases import Phrase
from cmtb_plugin.mixing.gloss_lines.shortening import utterances
from cmtb_plugin.mixing.gloss_lines.speech import add_particles, as_narrative
from cmtb_plugin.mixing.gloss_lines.writing import written


def gloss_lines(trees: Sequence[Tree], language: str, seed: int) -> list[Tree]:
    """One or more lines for most trees. The forms are made up, and MISC has `Gloss`.

    The languages that linguists gloss in are put into other orders. Any other keeps its own.
    """
    generator, table = random.Random(f"{language} {seed}"), GlossTable()
    lines = []
    for tree in trees:
        for root in utterances(Phrase.of(tree), generator):
            grammar = Grammar(language, generator)
            root = as_narrative(root, grammar)
            for phrase in root.top_down():
                if phrase.is_clause:
                    inflect_clause(phrase, grammar)
                if phrase.is_nominal:
                    inflect_nominal(phrase, grammar)
            add_particles(root, grammar)
            lines.append(written(in_order(root, grammar), grammar, table))
    return lines
