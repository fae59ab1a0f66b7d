"""Going on from a trained parser: its vocabulary, its weights and what it carries."""

import copy
from collections.abc import Iterable
from typing import Any

import torch
from allennlp.data import Instance, Vocabulary
from allennlp.nn import Initializer

from cmtb_plugin.corpus.sentence import universal_label
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.network.lexical import LexicalEmbedder
from cmtb_plugin.network.multilingual import MultilingualEmbedder
from cmtb_plugin.parser.messages import plain_errors
from cmtb_plugin.parser.model import CrossLingualParser
from cmtb_plugin.parser.teacher import Teacher
from cmtb_plugin.parsing.card import Card

_BY_LABEL = "tag_bilinear."
_BY_VOCABULARY = (_BY_LABEL, "_pos_tag_embedding.", "tagger._projection.", "tagger._features.")
_OPTIONAL = (
    "text_field_embedder.spelling.",
    "text_field_embedder.gloss_labels.",
    "tagger._features.",
)
"""A teacher may lack these. They then start out as adding nothing."""


@Vocabulary.register("of_teacher", constructor="of_teacher")
class TeachersVocabulary(Vocabulary):
    @classmethod
    def of_teacher(cls, teacher: Any, instances: Iterable[Instance] = ()) -> Vocabulary:
        """New tags, labels and features come after the teacher's, which keep their numbers."""
        with plain_errors():
            vocabulary = copy.deepcopy(Teacher(teacher).model_on("cpu").vocab)
        vocabulary.extend_from_instances(instances)
        return vocabulary


@Initializer.register("from_teacher")
class FromTeacher(Initializer):
    """Goes with the vocabulary `of_teacher`."""

    def __init__(self, teacher: Any) -> None:
        with plain_errors():
            # A model is built on the CPU, and only the trainer takes it to a GPU.
            is_loaded = isinstance(teacher, CrossLingualParser)
            self._teacher = teacher if is_loaded else Teacher(teacher).model_on("cpu")
        self._weights = dict(self._teacher.named_parameters())
        self._label_rows: list[int | None] = []

    def fill(self, model: CrossLingualParser) -> None:
        """For a model that was built without an initializer."""
        self.hand_over(model)
        for name, weight in model.named_parameters():
            self(weight, parameter_name=name)

    def hand_over(self, model: CrossLingualParser) -> None:
        """All that the teacher's weights were learned for. The model calls this first."""
        own, teachers = model.text_field_embedder, self._teacher.text_field_embedder
        if isinstance(own, MultilingualEmbedder) and isinstance(teachers, MultilingualEmbedder):
            own.take_encoder_of(teachers)
        elif isinstance(own, LexicalEmbedder) and isinstance(teachers, LexicalEmbedder):
            own.adopt(teachers.lexicon)
        else:
            raise CmtbError("the teacher has another network: only one of the two has an encoder.")
        if model.language == self._teacher.language:
            model.card = self._teacher.card
        else:
            # What the weights have learnt from still holds, for licences and for held-out scores.
            old = self._teacher.card
            sources = {key: old.report[key] for key in ["sources"] if key in old.report}
            model.card = Card(corrected=old.corrected, report=sources)
        # A new subtype starts as its universal label, and a new universal label as a subtype of it.
        rows = {name: row for row, name in enumerate(self._teacher.inventory.labels)}
        rows = {universal_label(name): row for name, row in reversed(rows.items())} | rows
        labels = model.inventory.labels
        self._label_rows = [rows.get(name, rows.get(universal_label(name))) for name in labels]

    def __call__(self, tensor: torch.Tensor, **keys: Any) -> None:
        name = keys["parameter_name"]
        weights = self._weights.get(name)
        if weights is None and name.startswith(_OPTIONAL):
            return
        may_grow = name.startswith(_BY_VOCABULARY)
        if weights is None or weights.shape[may_grow:] != tensor.shape[may_grow:]:
            raise CmtbError(f"the teacher has another network: its {name} differs or is missing.")
        if len(weights) > len(tensor):
            raise CmtbError("the initializer from_teacher needs the vocabulary of_teacher.")
        if name.startswith(_BY_LABEL):
            for row, source in zip(tensor.data, self._label_rows, strict=True):
                row.zero_() if source is None else row.copy_(weights.data[source])
        else:
            tensor.data[: len(weights)].copy_(weights)
