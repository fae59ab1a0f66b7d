"""A tiny model with an encoder, and with every part that one can have."""

import json
from dataclasses import replace

import torch
from allennlp.common import Params
from allennlp.data import Vocabulary
from allennlp.models import Model

import cmtb_plugin.parser.plugin  # noqa: F401
from cmtb_plugin.corpus.conll import read_trees
from cmtb_plugin.corpus.glosses import GlossTable
from cmtb_plugin.parser.fields import to_instance
from cmtb_plugin.parser.runs import write_archive
from cmtb_plugin.parsing.card import Card
from cmtb_plugin.parsing.encoder_inputs import View
from cmtb_plugin.parsing.lemmas import learn_lemmas
from cmtb_plugin.segmentation.segmenter import Segmenter
from tests.support import TREEBANK

GLOSSARY = {"hunden": "dog", "sover": "sleeps"}


def annotated_trees():
    """The sample's, with a feature for verbs, and lemmas without a final s."""
    return [
        replace(
            tree,
            features=tuple("VerbForm=Fin" if tag == "VERB" else "_" for tag in tree.tags),
            lemmas=tuple(word.lower().removesuffix("s") or word for word in tree.words),
        )
        for tree in read_trees(TREEBANK)
    ]


def encoder_model(encoder, steps=80, **embedder):
    """The model and its config."""
    lstm = {"type": "fused_bilstm", "hidden_size": 16}
    config = {
        "type": "cross_lingual_biaffine",
        "language": "en",
        "precision": "float32",
        "text_field_embedder": {
            "type": "multilingual_encoder", "pretrained_file": str(encoder), "output_dim": 24,
            "layers": 2, "frozen_layers": 2, "spelling_dim": 2, "standardize": True, "int8": True,
            "gloss_dim": 2, **embedder,
        },
        "pos_tag_embedding": {"embedding_dim": 8, "vocab_namespace": "pos"},
        "tagger": {"encoder": {**lstm, "input_size": 24}, "features": True, "practice": 0.7},
        "encoder": {**lstm, "input_size": 32},
        "arc_representation_dim": 16,
        "tag_representation_dim": 8,
    }  # fmt: skip
    trees = annotated_trees()
    instances = list(map(to_instance, trees))
    torch.manual_seed(0)
    vocab = Vocabulary.from_instances(instances)
    model = Model.from_params(Params(json.loads(json.dumps(config))), vocab=vocab)
    optimizer = torch.optim.Adam(model.parameters(), 0.02)
    for step in range(steps):
        optimizer.zero_grad()
        model([instance["sentences"] for instance in instances[step % 4 :: 4]])["loss"].backward()
        optimizer.step()
    model.text_field_embedder.adopt(View(glossary=GLOSSARY, gloss_table=GlossTable().to_json()))
    torch.nn.init.normal_(model.text_field_embedder.gloss_labels.table.weight[1:], std=0.5)
    model.card = Card(
        segmenter=Segmenter("en", exceptions={"C++": ["C++"]}).to_json(),
        report={"sources": [{"name": "sample"}]},
        lemmas=learn_lemmas(trees),
        unused_labels=["nmod:poss"],
        arc_temperature=2.0,
        label_temperature=1.5,
    )
    return model.eval(), config


def write_run(model, config, folder):
    reader = {"type": "conllu_or_text", "language": model.language}
    (folder / "config.json").write_text(json.dumps({"model": config, "dataset_reader": reader}))
    model.vocab.save_to_files(folder / "vocabulary")
    torch.save(model.state_dict(), folder / "best.th")
    return write_archive(folder, folder / "model.tar.gz")
