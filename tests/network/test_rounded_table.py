import copy

import torch

from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.network import multilingual
from cmtb_plugin.network.multilingual import MultilingualEmbedder
from cmtb_plugin.network.rounded_table import RoundedTable
from cmtb_plugin.parsing.batch import Batch


def test_no_number_moves_by_more_than_half_a_step_of_its_row():
    vectors = torch.randn(2500, 16, generator=torch.Generator().manual_seed(0))
    vectors *= torch.arange(2500)[:, None]
    errors = (RoundedTable.of(vectors)(torch.arange(2500)) - vectors).abs()
    assert (errors <= vectors.abs().amax(dim=1, keepdim=True) / 253).all()


def test_a_large_table_is_rounded_and_is_loaded_so(encoder, monkeypatch):
    batch = Batch([Sentence.from_words(["The", "dog", "sover"])], "en")
    exact = MultilingualEmbedder(str(encoder)).eval()
    monkeypatch.setattr(multilingual, "_LARGEST_TABLE", 0)
    rounded, loaded = MultilingualEmbedder(str(encoder)).eval(), MultilingualEmbedder()
    rounded.projection = copy.deepcopy(exact.projection)
    loaded.load_state_dict(rounded.state_dict())
    assert loaded.network.get_input_embeddings().weight.dtype == torch.int8
    assert torch.equal(loaded.eval()(batch), rounded(batch))
    torch.testing.assert_close(rounded(batch), exact(batch), atol=0.05, rtol=0)
