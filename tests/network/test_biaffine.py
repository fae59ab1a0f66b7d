import torch
from torch.testing import assert_close

from cmtb_plugin.corpus.conll import read_trees
from cmtb_plugin.parsing.batch import Batch
from tests.support import DEV


def test_arc_and_label_scores_equal_those_of_the_stock_layers(exact_model):
    model = exact_model
    tree = read_trees(DEV)[0]
    reading, is_word = model._read(Batch([tree], "sv"))
    states, heads = reading.states, torch.tensor(tree.heads)
    arcs = model.arc_attention(
        model.child_arc_feedforward(states[:, 1:]), model.head_arc_feedforward(states)
    ).masked_fill(torch.eye(len(tree) + 1, dtype=torch.bool)[1:], -1e4)
    assert_close(model.arc_scores(reading, is_word).softmax(2), arcs.softmax(2), atol=1e-4, rtol=0)
    labels = model.tag_bilinear(
        model.head_tag_feedforward(states[0, heads]), model.child_tag_feedforward(states[0, 1:])
    )
    assert_close(model.label_scores(states, is_word, heads), labels, atol=1e-4, rtol=0)
