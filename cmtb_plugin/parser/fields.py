"""A sentence on its way from a reader to the model."""

from typing import Any, cast

from allennlp.data import Instance, Vocabulary
from allennlp.data.fields import Field

from cmtb_plugin.corpus.sentence import BLANK, Sentence
from cmtb_plugin.voting.training_set import Weights

# The first two are the stock parser's. Labels at the root and below it are also listed apart.
TAGS, LABELS, ROOT_LABELS, INNER_LABELS = "pos", "head_tags", "root_tags", "inner_tags"
FEATURES = "feature_tags"


class SentenceField(Field[Any]):
    """Holds a whole sentence. The model makes tensors of a batch at once, which is far faster."""

    __slots__ = ["sentence", "weights"]

    def __init__(self, sentence: Sentence, weights: Weights | None = None) -> None:
        self.sentence, self.weights = sentence, weights or Weights.of(sentence)

    def count_vocab_items(self, counter: dict[str, dict[str, int]]) -> None:
        sentence = self.sentence
        for tag, head, label in zip(sentence.tags, sentence.heads, sentence.labels, strict=True):
            if tag != BLANK:
                counter[TAGS][tag] += 1
            if head is not None and label != BLANK:
                counter[LABELS][label] += 1
                counter[INNER_LABELS if head else ROOT_LABELS][label] += 1
        for features in sentence.features:
            if features != BLANK:
                for feature in features.split("|"):
                    counter[FEATURES][feature] += 1

    def get_padding_lengths(self) -> dict[str, int]:
        return {}

    def as_tensor(self, padding_lengths: dict[str, int]) -> "SentenceField":
        return self

    def batch_tensors(self, tensor_list: list["SentenceField"]) -> list["SentenceField"]:
        return tensor_list

    def empty_field(self) -> "SentenceField":
        return SentenceField(Sentence.from_words([]))

    def human_readable_repr(self) -> str:
        return " ".join(self.sentence.words)

    def __len__(self) -> int:
        return len(self.sentence)

    def __str__(self) -> str:
        return self.human_readable_repr()


def to_instance(sentence: Sentence) -> Instance:
    return Instance({"sentences": SentenceField(sentence)})


def sentence_in(instance: Instance) -> Sentence:
    return cast(SentenceField, instance["sentences"]).sentence


def names_in(vocab: Vocabulary, namespace: str) -> list[str]:
    """In the order of their numbers."""
    names = vocab.get_index_to_token_vocabulary(namespace)
    return [names[number] for number in range(len(names))]
