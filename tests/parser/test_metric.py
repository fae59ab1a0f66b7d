from cmtb_plugin.parser.metric import AttachmentScores
from tests.evaluation.test_scores import FOUND, GOLD


def test_the_metric_adds_up_its_batches_until_it_is_reset():
    metric = AttachmentScores()
    metric([FOUND], [GOLD])
    metric([GOLD], [GOLD])
    assert metric.get_metric(reset=True) == {"UAS": 7 / 8, "LAS": 6 / 8, "LAS_full": 5 / 8}
    assert metric.get_metric() == {}
