from types import SimpleNamespace

import pytest

from cmtb_plugin.parsing.card import Card
from cmtb_plugin.parsing.engine import Inventory
from cmtb_plugin.parsing.model_report import as_text, facts_of


def described(**report):
    inventory = Inventory(["NOUN"], [], ["root"], ["root"], ["root"])
    model = SimpleNamespace(language="wo", inventory=inventory, card=Card(report=report))
    return " ".join(as_text(facts_of(model)).split())


@pytest.mark.parametrize(
    ("evidence", "said", "unsaid"),
    [
        ({"agreement": 0.6}, "Probably 50% to 70%", "learnt nothing"),
        ({"agreement": 0.1}, "may have learnt nothing", "before"),
        ({"agreement": 0.1, "trust": 1}, "before the model-labelled trees", "learnt nothing"),
        ({"plain_confidence": 0.67}, "which is no use", "Probably"),
        ({"plain_confidence": 0.67, "trust": 1}, "No estimate", "no use"),
    ],
)
def test_accuracy_is_a_range_and_a_useless_model_is_called_so(evidence, said, unsaid):
    assert said in described(signs=evidence) and unsaid not in described(signs=evidence)


def test_the_language_model_that_labelled_the_trees_is_named():
    assert "Trees by the language model big-one" in described(labellers=["big-one"])
