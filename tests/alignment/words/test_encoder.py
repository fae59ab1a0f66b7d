import pytest
import torch
from transformers import BertConfig, BertModel, BertTokenizerFast

from cmtb_plugin.alignment.registry import make_aligner, train_and_align
from cmtb_plugin.alignment.symmetrize import to_links
from cmtb_plugin.corpus.parallel import SentencePair
from cmtb_plugin.errors import CmtbError
from tests.support import sample_pairs, tree_of

LETTERS = "abcdefghijklmnopqrst"


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    """Knows no positions, has a window of a few pieces, and takes x for b, y for c, z for d."""
    folder = tmp_path_factory.mktemp("encoder")
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *LETTERS, *"xyz"]
    (folder / "vocab.txt").write_text("\n".join(pieces))
    BertTokenizerFast(str(folder / "vocab.txt")).save_pretrained(folder)
    torch.manual_seed(0)
    model = BertModel(BertConfig(len(pieces), 64, 2, 2, 32, max_position_embeddings=12))
    with torch.no_grad():
        model.embeddings.position_embeddings.weight.zero_()
        model.embeddings.token_type_embeddings.weight.zero_()
        model.embeddings.word_embeddings.weight[-3:] = model.embeddings.word_embeddings.weight[6:9]
    model.save_pretrained(folder)
    return str(folder)


@pytest.mark.parametrize("name", ["encoder", "hmm", "tree-to-string-clone"])
def test_an_encoder_links_words_that_parallel_text_cannot(name, encoder):
    tree = tree_of("b c d", [2, 0, 2])
    pair = SentencePair(tree.words, ("x", "z", "y"), tree)
    aligner = make_aligner({"type": name, "encoder": encoder})
    (found,) = train_and_align(aligner, [pair], sample_pairs()).items
    assert to_links(found, "threshold") == {(0, 0), (1, 2), (2, 1)}


def test_a_sentence_may_be_longer_than_the_window(encoder):
    pair = SentencePair(tuple(LETTERS), tuple(reversed(LETTERS)))
    (found,) = train_and_align(make_aligner({"type": "encoder", "encoder": encoder}), [pair]).items
    assert to_links(found, "threshold") == {(i, len(LETTERS) - 1 - i) for i in range(len(LETTERS))}


def test_a_folder_without_a_model_is_named(tmp_path):
    aligner = make_aligner({"type": "encoder", "encoder": str(tmp_path)})
    with pytest.raises(CmtbError, match="cannot load the model"):
        train_and_align(aligner, [SentencePair(("a",), ("b",))])
