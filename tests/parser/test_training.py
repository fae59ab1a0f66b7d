import json
import math
import re
import shutil
import socket

import pytest
import torch
from allennlp.commands.train import train_model
from allennlp.common import Params
from allennlp.data import DatasetReader

from cmtb_plugin import load_parser, read_trees, score_trees
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.parser.checkpointer import AtomicCheckpointer
from cmtb_plugin.parser.fields import SentenceField, sentence_in
from cmtb_plugin.parser.messages import config_error
from cmtb_plugin.parser.training import train
from tests.parser.command import allennlp, config_of
from tests.support import CLEAN, DEV, ROOT, SAMPLE, SMALL_NETWORK, TRANSLATIONS, TREEBANK

CONFIG = ROOT / "experiments" / "mix_sv.jsonnet"
BRIEFLY = json.loads(SMALL_NETWORK) | {"data_loader.batches_per_epoch": 3, "trainer.num_epochs": 2}


def read(path, **keys):
    reader = DatasetReader.from_params(Params({"type": "code_mixed", "language": "sv", **keys}))
    return [sentence_in(instance) for instance in reader.read(path)]


def languages(sentences):
    return {item for sentence in sentences for item in sentence.misc}


def test_the_readme_s_command_says_that_it_trains_on_the_sample(trained):
    assert "Training on the embedded sample" in (trained.parent / "output").read_text()


@pytest.mark.parametrize("path", sorted((ROOT / "experiments").glob("*.jsonnet")), ids=str)
def test_no_config_has_validation_data(path):
    config = Params.from_file(path).as_dict(quiet=True)
    assert path.stem.endswith(config["model"]["language"])
    assert not {"validation_data_path", "test_data_path"} & set(config)


def test_the_reader_s_systems():
    source, target = read(SAMPLE, ratio=0), read(SAMPLE, ratio=1)
    assert [tree.words for tree in source] == [tree.words for tree in read_trees(TREEBANK)]
    assert (languages(source), languages(target)) == ({"Lang=en"}, {"Lang=sv"})
    assert len(read(SAMPLE, add_source=True)) == 2 * len(source)
    assert any(None in sentence.heads for sentence in read(SAMPLE, type="partly_projected"))


def test_the_paper_s_ranking_translates_fewer_words():
    def translated(**keys):
        return sum(sentence.misc.count("Lang=sv") for sentence in read(SAMPLE, **keys))

    assert 0 < translated(rank_all_words=True) < translated()


@pytest.mark.parametrize("order", [1, -1])
def test_joined_readers_have_one_lexicon(order):
    def attachments(lexicon):
        mixed = {"type": "code_mixed", "language": "sv", "translations": str(TRANSLATIONS)}
        readers = [mixed | {"ratio": 0}, {"type": "treebank", "language": "en", "lexicon": lexicon}]
        reader = DatasetReader.from_params(Params({"type": "joined", "readers": readers[::order]}))
        return reader.training_set(TREEBANK).attachments

    assert attachments(None).lexicon is not None
    with pytest.raises(CmtbError, match="two of the joined readers build a lexicon"):
        attachments({})


def test_the_reader_takes_named_files_too():
    bitext = [[str(SAMPLE / "sv" / f"bitext.{side}") for side in ("en", "sv")]]
    assert read(TREEBANK, translations=str(TRANSLATIONS), bitext=bitext) == read(SAMPLE)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"ration": 1}, r"unknown CodeMixedReader key 'ration'.\nThe choices are: .*ratio"),
        ({"ratio": 7}, "ratio is 7, but must be from 0 to 1"),
        ({"aligner": "hnm"}, "The choices are: ibm1"),
        ({"lexicon": {"dimension": 5}}, "The choices are: dimensions"),
        ({"language": "fr"}, "the embedded sample has English and Swedish only"),
    ],
)
def test_a_mistake_in_the_reader_s_config_is_explained(keys, message):
    with pytest.raises(CmtbError, match=message):
        read(SAMPLE, **keys)


def test_allennlp_prints_one_message_and_no_traceback(write, tmp_path):
    bad = write("bad.conllu", CLEAN.replace("4\taux", "0\troot"))
    overrides = json.dumps({"train_data_path": str(bad)})
    finished = allennlp("train", CONFIG, "-s", tmp_path / "run", "-o", overrides)
    assert finished.returncode == 1 and "Traceback" not in finished.stdout + finished.stderr
    assert f"error: {bad}, sentence 2 (line 7): 2 roots" in finished.stderr


def weights(parser):
    return torch.cat([weight.flatten() for weight in parser.model.parameters()])


def test_the_same_seed_gives_the_same_model(tmp_path):
    first, again, other = (
        weights(train({"language": "sv", "seed": seed}, tmp_path, json.dumps(BRIEFLY)))
        for seed in (1, 1, 2)
    )
    assert first.equal(again) and not first.equal(other)


def test_the_paper_s_size_trains(tmp_path):
    parser = train({"language": "sv", "size": "paper", "steps": 5}, tmp_path)
    assert parser.model.encoder.get_output_dim() == 800
    # The scorers start at zero, and so at the loss of an even guess among heads and labels.
    tree = read_trees(TREEBANK)[0]
    even = math.log(len(tree) * len(parser.model.inventory.labels))
    assert parser.model.eval()([SentenceField(tree)])["loss"] < even - 0.1


def test_users_can_train_on_partial_trees(write, tmp_path):
    path = write("partial.conllu", CLEAN.replace("2\tdet", "_\t_"))
    overrides = {"dataset_reader": {"type": "treebank", "language": "en", "partial": True}}
    parser = train({"language": "en", "data": str(path)}, tmp_path, json.dumps(BRIEFLY | overrides))
    assert "_" not in parser.model.vocab.get_token_to_index_vocabulary("head_tags")
    assert parser.parse_words(["We", "swim"]).labels.count("root") == 1


def test_a_model_needs_neither_its_data_nor_the_cache(tmp_path, cache):
    data = shutil.copytree(SAMPLE, tmp_path / "data")
    arguments = {"language": "sv", "system": "src", "data": str(data), "steps": 10}
    expected = train(arguments, tmp_path, SMALL_NETWORK).parse("Okända ord glimrade.")
    moved = (tmp_path / "run" / "model.tar.gz").rename(tmp_path / "moved.tar.gz")
    for folder in (data, cache, tmp_path / "run"):
        shutil.rmtree(folder)
    assert load_parser(moved).parse("Okända ord glimrade.") == expected


class Kill(BaseException):
    pass


@pytest.mark.parametrize("moment", ["before any", "while saving", "after saving"])
def test_the_same_command_goes_on_after_a_kill_at_a_checkpoint(moment, tmp_path, monkeypatch):
    run, saved = tmp_path / "run[2]", []

    def dying_save(state, path, save=torch.save):
        if moment == "before any" or (run / "training_state_e2_b0.th").exists():
            path.write_bytes(b"half")
            raise Kill
        save(state, path)

    def watched_checkpoint(self, trainer, save=AtomicCheckpointer.save_checkpoint):
        save(self, trainer)
        saved.append((trainer._epochs_completed, trainer.model.tag_bilinear.weight.clone()))
        if moment == "after saving" and len(saved) == 2:
            raise Kill

    monkeypatch.setattr(AtomicCheckpointer, "save_checkpoint", watched_checkpoint)
    with monkeypatch.context() as patch, pytest.raises(Kill):
        if moment != "after saving":
            patch.setattr(torch, "save", dying_save)
        train_model(Params.from_file(CONFIG, json.dumps(BRIEFLY)), run)
    assert not (run / "model.tar.gz").exists()

    train_model(Params.from_file(CONFIG, json.dumps(BRIEFLY)), run)
    assert [epoch for epoch, _ in saved] == [1, 2]
    assert load_parser(run).model.cpu().tag_bilinear.weight.equal(saved[-1][1])
    assert not list(run.glob("*.th"))


def test_a_frozen_encoder_is_in_no_early_checkpoint_but_in_the_model(
    encoder, tmp_path, monkeypatch
):
    def dying_checkpoint(self, trainer, save=AtomicCheckpointer.save_checkpoint):
        save(self, trainer)
        live.update(trainer.model.state_dict())
        raise Kill

    call = f"cmtb.config('sv', 'src', 'encoder', steps=5, encoder={str(encoder)!r})"
    config, run, live = config_of(call, tmp_path), tmp_path / "run", {}
    with monkeypatch.context() as patch, pytest.raises(Kill):
        patch.setattr(AtomicCheckpointer, "save_checkpoint", dying_checkpoint)
        train_model(Params.from_file(config), run)
    left_out = live.keys() - torch.load(run / "model_state_e1_b0.th").keys()
    assert "text_field_embedder.network.embeddings.word_embeddings.weight" in left_out

    train_model(Params.from_file(config), run)
    archived = load_parser(run).model.cpu().state_dict()
    assert all(archived[name].equal(live[name]) for name in left_out)
    assert not archived["tag_bilinear.weight"].equal(live["tag_bilinear.weight"])


def test_two_processes_share_the_data_align_once_and_score_rightly(tmp_path, cache):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    config = Params.from_file(CONFIG, SMALL_NETWORK).as_dict(quiet=True)
    config["distributed"] = {"cuda_devices": [-1, -1], "primary_port": port}
    config["trainer"]["num_epochs"], config["validation_data_path"] = 1, str(DEV)
    config["data_loader"] = {"batch_size": 32}
    (tmp_path / "config.json").write_text(json.dumps(config))
    folder = tmp_path / "run"

    finished = allennlp("train", tmp_path / "config.json", "-s", folder)

    assert finished.returncode == 0, finished.stderr[-3000:]
    assert re.search(rf"training: 100% {320 // 32 // 2}/", finished.stderr)
    logs = [path.read_text() for path in folder.glob("out*.log")]
    assert len(logs) == 3
    assert sum(log.count("Training tree-to-string-clone") for log in logs) == 1
    gold = read_trees(DEV)
    scores = score_trees(gold, load_parser(folder).parse_sentences(gold))
    reported = json.loads((folder / "metrics.json").read_text())["validation_UAS"]
    assert 100 * reported == pytest.approx(scores.uas, abs=0.5)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"langauge": "sv"}, "The choices for cmtb.config are: language, system, size"),
        ({"language": "sv", "system": "mixed"}, "unknown system 'mixed'. The choices are: delex"),
    ],
)
def test_a_mistake_in_jsonnet_names_the_choices(arguments, message, tmp_path):
    with pytest.raises(RuntimeError) as raised:
        train(arguments, tmp_path)
    assert message in str(config_error(raised.value))


@pytest.mark.parametrize("call", ["cmtb.auto('wo', step=1)", "{} + cmtb.auto(\n'wo',\nstep=1)"])
def test_an_unknown_argument_lists_those_of_its_own_recipe(call, tmp_path):
    with pytest.raises(RuntimeError) as raised:
        Params.from_file(config_of(call, tmp_path))
    choices = str(config_error(raised.value)).partition("The choices for cmtb.auto are: ")[2]
    names = choices.rstrip(".").split(", ")
    assert names[0] == "language" and {"base", "cuda"} <= set(names) and "system" not in names
