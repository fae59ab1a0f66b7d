import shutil

import pytest
import torch
from transformers import (
    AutoConfig,
    AutoModel,
    BertModel,
    BertTokenizerFast,
    PreTrainedTokenizerFast,
)

from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.network import frozen, unpadded
from cmtb_plugin.network.frozen import typical_pieces
from cmtb_plugin.network.multilingual import MultilingualEmbedder
from cmtb_plugin.parsing.batch import Batch
from tests.support import WINDOW


def embedded(embedder, *sentences):
    batch = Batch([Sentence.from_words(s.split(" ")) for s in sentences], "en")
    with torch.no_grad():
        return embedder.eval()(batch)


def test_a_word_is_the_mean_of_its_pieces_whatever_shares_its_batch(encoder):
    embedder = MultilingualEmbedder(str(encoder))
    inputs = BertTokenizerFast.from_pretrained(encoder)("the katt sleeps", return_tensors="pt")
    with torch.no_grad():
        states = BertModel.from_pretrained(encoder, num_hidden_layers=2)(**inputs)[0][0]
        owners = inputs.word_ids()
        means = [states[[owner == word for owner in owners]].mean(dim=0) for word in range(3)]
        expected = embedder.projection(torch.stack(means))
    found = embedded(
        embedder, "a", "the katt sleeps", "a zyxw " * 20 + "\u200b", "the kattx sleeps"
    )
    torch.testing.assert_close(found[1, :3], expected, atol=5e-3, rtol=0)


@pytest.mark.parametrize("length", [WINDOW, WINDOW + 1, 2 * WINDOW, 2 * WINDOW + 1, 97])
def test_every_word_of_a_long_sentence_is_read(encoder, length):
    embedder, words = MultilingualEmbedder(str(encoder)), ["a"] * length
    plain = embedded(embedder, " ".join(words))[0]
    others = [" ".join([*words[:at], "b", *words[at + 1 :]]) for at in range(length)]
    changes = (embedded(embedder, *others) - plain).abs().sum(dim=2)
    assert changes.argmax(dim=1).tolist() == list(range(length))


def tiny(kind, pieces=50):
    torch.manual_seed(0)
    config = AutoConfig.for_model(
        kind, vocab_size=pieces, hidden_size=16, embedding_size=16, num_hidden_layers=3,
        num_attention_heads=2, intermediate_size=16, hidden_dropout_prob=0.1,
        attention_probs_dropout_prob=0.1,
    )  # fmt: skip
    return AutoModel.from_config(config)


def saved(kind, encoder, tmp_path):
    """The folder of another type of encoder, with the tokenizer of `encoder`."""
    folder = shutil.copytree(encoder, tmp_path / kind)
    tiny(kind, AutoConfig.from_pretrained(encoder).vocab_size).save_pretrained(folder)
    return str(folder)


@pytest.mark.parametrize("kind", ["bert", "roberta", "xlm-roberta", "camembert"])
def test_the_unpadded_layers_equal_those_of_transformers(kind):
    network = tiny(kind).eval()
    assert unpadded.runs_unpadded(network.config)
    is_piece = torch.arange(7) < torch.tensor([3, 7, 1, 5])[:, None]
    pieces = torch.randint(3, 50, is_piece.shape).masked_fill(
        ~is_piece, network.config.pad_token_id
    )
    expected = network(pieces, attention_mask=is_piece)[0][is_piece]
    states = unpadded.embedded(network, pieces, is_piece)
    torch.testing.assert_close(unpadded.through(network.encoder.layer, states, is_piece), expected)


@pytest.mark.parametrize("kind", ["albert", "bert", "deberta-v2"])
def test_the_upper_layers_are_tuned_unless_all_are_frozen(kind, encoder, tmp_path):
    def tuned(**keys):
        embedder = MultilingualEmbedder(folder, **keys).train()
        embedder(Batch([Sentence.from_words(["we", "sleep"])], "en")).square().sum().backward()
        return [name for name, w in embedder.network.named_parameters() if w.grad is not None]

    folder = saved(kind, encoder, tmp_path)
    assert any("attention" in name for name in tuned())
    assert not tuned(layers=2, frozen_layers=2)


@pytest.mark.parametrize("keys", [{"frozen_layers": 1}, {"frozen_layers": 2, "int8": True}])
def test_frozen_layers_serve_training_in_bfloat16_on_any_cpu(keys, encoder):
    embedder = MultilingualEmbedder(str(encoder), layers=2, **keys).train()
    batch = Batch([Sentence.from_words(["we", "sleep"]), Sentence.from_words(["a"])], "en")
    with torch.autocast("cpu", torch.bfloat16):
        new, remembered = embedder(batch), embedder(batch)
    assert new.equal(remembered)
    torch.testing.assert_close(new, embedded(embedder, "we sleep", "a"), atol=0.1, rtol=0)


@pytest.mark.parametrize("kind", ["albert", "bert", "deberta-v2"])
@pytest.mark.parametrize("dropout", [0, 0.3])
def test_the_key_dropout_holds_for_the_whole_encoder(kind, dropout, encoder, tmp_path):
    trained = MultilingualEmbedder(saved(kind, encoder, tmp_path), dropout=dropout)
    loaded = MultilingualEmbedder(dropout=dropout)
    loaded.load_state_dict(trained.state_dict())
    batch = Batch([Sentence.from_words(["we", "sleep", "here"])], "en")
    for embedder in (trained.train(), loaded.train()):
        assert embedder(batch).equal(embedder(batch)) == (dropout == 0)
        assert embedder.network.config.attention_probs_dropout_prob == dropout


def test_a_generic_fast_tokenizer_keeps_its_marks(encoder, tmp_path):
    folder = shutil.copytree(encoder, tmp_path / "generic")
    bert = BertTokenizerFast.from_pretrained(encoder)
    for name in ("tokenizer_config.json", "special_tokens_map.json", "vocab.txt"):
        (folder / name).unlink()
    generic = PreTrainedTokenizerFast(tokenizer_object=bert.backend_tokenizer, unk_token="[UNK]")
    generic.save_pretrained(folder)
    marks = MultilingualEmbedder(str(folder)).reader.marks
    assert marks == [[bert.cls_token_id], [bert.sep_token_id]]


def test_the_usual_size_of_states_is_found_on_real_words(encoder):
    embedder = MultilingualEmbedder(str(encoder))
    pieces = typical_pieces(embedder.network, embedder.reader)
    tokens = BertTokenizerFast.from_pretrained(encoder).convert_ids_to_tokens(pieces[0].tolist())
    assert tokens[:3] == ["[CLS]", "the", "old"] and "[PAD]" not in tokens


@pytest.mark.parametrize(("layers", "kept"), [(0.6, 2), (0.1, 1), (1, 1), (3, 3)])
def test_layers_are_a_number_or_a_share(layers, kept, encoder):
    assert len(MultilingualEmbedder(str(encoder), layers).network.encoder.layer) == kept


def test_teaching_and_then_training_each_pass_every_layer_once(encoder):
    embedder = MultilingualEmbedder(str(encoder), layers=3, frozen_layers=1)
    expected = embedded(embedder, "we sleep")
    with embedder.teaching():
        torch.testing.assert_close(embedded(embedder, "we sleep"), expected, atol=0.01, rtol=0)
    found = embedder.train()(Batch([Sentence.from_words(["we", "sleep"])], "en"))
    torch.testing.assert_close(found, expected, atol=0.01, rtol=0)


def test_states_that_are_kept_on_disk_are_not_computed_again(encoder, cache, monkeypatch):
    monkeypatch.setenv("CMTB_KEEP_STATES", "1")
    found = []
    for _ in range(2):
        monkeypatch.setattr(frozen, "_latest", {})
        torch.manual_seed(0)
        embedder = MultilingualEmbedder(str(encoder))
        with embedder.teaching():
            found.append(embedded(embedder, "we sleep", "a"))
        monkeypatch.setattr(frozen.FrozenLayers, "_encode", None)
    assert found[0].equal(found[1])
