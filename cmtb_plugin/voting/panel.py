"""The panel of quick models, which learn from the first round and vote in the second.

Models that read the words, their glosses or only their spelling make different errors. So their
vote is better than each, and one model can learn most of that gain from it.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.parsing.encoder_inputs import View
from cmtb_plugin.voting.ballots import Ballot, Ballots, agreement, joined
from cmtb_plugin.voting.election import elect
from cmtb_plugin.voting.first_round import Round
from cmtb_plugin.voting.models import Base, QuickModel
from cmtb_plugin.voting.settings import AutoSettings
from cmtb_plugin.voting.training_set import Example
from cmtb_plugin.voting.trust import Trust, measure_trust, weighed

_BATCH_WORDS, _RATE = 400, 3e-3
_FEWEST_STEPS = 60
_TUNING_PASSES, _TUNING_BATCH_WORDS, _TUNING_RATE = 10, 150, 2e-3
_TUNING_STEPS = 80, 600
_WORTH_OF_VOTES = 150
"""In words. A tuned model is averaged with the untuned one, by this against the labelled words."""
_TRUST_THAT_NEEDS_NO_SPELLING = 0.9
_KNOWS_THE_WORDS = 0.5
_FEWEST_OWN_ARCS = 100
_CLEAR_DIFFERENCE = 0.03
"""In LAS on the user's own trees."""


class Panel:
    """The quick models, each with the weight of its vote."""

    def __init__(
        self,
        members: Sequence[tuple[QuickModel, float]],
        judges: "Panel | None" = None,
        knowledge: float = 1.0,
    ) -> None:
        """`knowledge` is how well its `judges` know the language's words, from 0 to 1."""
        total = sum(weight for _, weight in members)
        self._members = [(model, weight / total) for model, weight in members]
        self.judges, self.knowledge = judges or self, knowledge

    @classmethod
    def taught(
        cls,
        first: Round,
        language: str,
        spelling: np.ndarray | None,
        base: Base,
        settings: AutoSettings,
    ) -> "Panel":
        view = first.view
        mixed = replace(view, glosses_alone=True)
        kinds = {"words": (View(), 1.0)}
        if view.glossary or view.gloss_table is not None:
            kinds["mixed"] = mixed, 1.0
        if first.trust_in_words < _TRUST_THAT_NEEDS_NO_SPELLING:
            kinds["spelling"] = mixed, 1 - first.trust_in_words
        words = sum(len(example.sentence) for example in first.examples)
        steps = max(math.ceil(settings.passes * words / _BATCH_WORDS), _FEWEST_STEPS)
        members = []
        for name in [name for name in kinds if name in settings.quick_models] or ["words"]:
            view, weight = kinds[name]
            model = base.quick_model(name, language, view, spelling, encoder=name != "spelling")
            if first.examples:
                model.learn(first.examples, steps=steps, batch_words=_BATCH_WORDS, rate=_RATE)
            members.append((model, weight))
        if first.examples:
            return cls(members)
        # Untaught, the first is the base itself, and the one that reads spelling knows nothing.
        return cls(members, cls(members[:1]), first.trust_in_words)

    def vote(self, sentences: Sequence[Sentence]) -> Ballots:
        return joined(
            [[ballot.weighing(weight)] for ballot in model.vote(sentences)]
            for model, weight in self._members
        )

    def elect(
        self, first: Sequence[Example], more: Sequence[Sentence], weight_of_first: float
    ) -> list[Example]:
        """New trees for the first round's sentences, whose old ones vote too, and for more."""
        sentences = [*(example.sentence.without_tags() for example in first), *more]
        earlier = [[Ballot.of(example, weight_of_first)] for example in first]
        return elect(sentences, joined([self.vote(sentences), earlier + [[] for _ in more]]))

    def tuned(self, examples: Sequence[Example], trust: Trust) -> "Panel":
        words = sum(len(example.sentence) for example in examples)
        fewest, most = _TUNING_STEPS
        steps = min(max(math.ceil(_TUNING_PASSES * words / _TUNING_BATCH_WORDS), fewest), most)
        kept = 1 - (trust.arcs + trust.tags) / 2 * words / (words + _WORTH_OF_VOTES)
        members = [(model.copy(), weight) for model, weight in self._members]
        for model, _ in members:
            model.learn(
                examples, steps=steps, batch_words=_TUNING_BATCH_WORDS, rate=_TUNING_RATE, kept=kept
            )
        return Panel(members)

    def score(self, trees: Sequence[Sentence]) -> float:
        """The LAS of its vote."""
        bare = [tree.without_tags() for tree in trees]
        elected = [Ballot.of(example) for example in elect(bare, self.vote(bare))]
        return agreement(list(map(Example.of, trees)), elected)


def with_labelled_trees(
    panel: Panel, labelled: Sequence[Sentence], own_trees: Sequence[Sentence]
) -> tuple[Panel, list[Example], Trust, str]:
    """The panel as those trees teach it, the trees with their weights, and what was found."""
    untagged = panel.judges.vote([tree.without_tags() for tree in labelled])
    tagged = panel.judges.vote(labelled)
    trust = measure_trust(labelled, untagged, tagged)
    # A judge that cannot tag the language still finds the teacher's arcs only from sound tags.
    trust = replace(trust, tags=max(trust.tags, trust.arcs * (panel.knowledge < _KNOWS_THE_WORDS)))
    found = (
        f"Where the other voters are surest, the model-labelled trees agree with "
        f"{trust.arc_agreement:.0%} of their arcs and {trust.tag_agreement:.0%} of their tags, "
        "beyond chance."
    )

    def taught(trust: Trust) -> tuple[Panel, list[Example]]:
        if max(trust.arcs, trust.tags) == 0:
            return panel, []
        judges = (
            [ballot._replace(tags=other.tags) for ballot, other in zip(a, b, strict=True)]
            for a, b in zip(tagged, untagged, strict=True)
        )
        examples = [weighed(t, trust, own) for t, own in zip(labelled, judges, strict=True)]
        return panel.tuned(examples, trust), examples

    result = None
    if sum(head is not None for tree in own_trees for head in tree.heads) >= _FEWEST_OWN_ARCS:
        whole = replace(trust, arcs=1.0, tags=1.0)
        result = taught(whole)
        before, after = panel.judges.score(own_trees), result[0].score(own_trees)
        found += f" On your own trees they take LAS from {100 * before:.0f} to {100 * after:.0f}."
        if after > before + _CLEAR_DIFFERENCE:
            trust = whole
        elif after < before - _CLEAR_DIFFERENCE:
            trust = replace(trust, arcs=0.0, tags=0.0)
        result = result if trust == whole else None
    return *(result or taught(trust)), trust, f"{found} {trust.verdict}"
