"""`allennlp predict`: JSON lines, CoNLL-U or text in; JSON lines or CoNLL-U out."""

import json
from collections.abc import Sequence
from typing import Any

from allennlp.common.util import JsonDict
from allennlp.data import DatasetReader, Instance
from allennlp.predictors import Predictor

from cmtb_plugin.catalogue.languages import ANY_LANGUAGE
from cmtb_plugin.corpus.conll import format_conllu
from cmtb_plugin.corpus.sentence import Sentence, Tree
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.parser.fields import sentence_in
from cmtb_plugin.parser.messages import plain_errors
from cmtb_plugin.parser.model import CrossLingualParser
from cmtb_plugin.parser.readers.files import InputReader
from cmtb_plugin.parsing.batching import parse_stream
from cmtb_plugin.parsing.doubt import ARC_PROBABILITY
from cmtb_plugin.parsing.parser import Parser
from cmtb_plugin.segmentation.raw_text import sentence_of

_EXPECTED = 'Give {"sentence": "raw text"}, or {"words": [...]} with or without "tags": [...].'


@Predictor.register("cmtb")
class JsonPredictor(Predictor):
    _records = False

    def __init__(
        self,
        model: CrossLingualParser,
        dataset_reader: DatasetReader,
        frozen: bool = True,
        probabilities: bool = False,
    ) -> None:
        # A config without a validation reader would have its input mixed by the training one.
        if not isinstance(dataset_reader, InputReader):
            dataset_reader = InputReader(model.language)
        own = None if dataset_reader.language == ANY_LANGUAGE else dataset_reader.language
        dataset_reader.segmenter = Parser(model, own).segmenter
        self._segmenter = Parser(model).segmenter
        super().__init__(model, dataset_reader, frozen)
        self._parser, self._probabilities = model, probabilities
        self._lines_read = 0

    def load_line(self, line: str) -> JsonDict:
        self._lines_read += 1
        with plain_errors():
            try:
                inputs = json.loads(line.lstrip("\ufeff").strip())
                self._sentence(inputs)
            except json.JSONDecodeError as error:
                raise CmtbError(
                    f"the input's non-blank line {self._lines_read} is not JSON ({error.msg}).\n"
                    f"{_EXPECTED}\nFor CoNLL-U or plain text, add --use-dataset-reader."
                ) from error
            except CmtbError as error:
                raise CmtbError(
                    f"the input's non-blank line {self._lines_read}: {error}"
                ) from error
        return inputs

    def predict_json(self, inputs: JsonDict) -> JsonDict:
        return self.predict_batch_json([inputs])[0]

    def predict_batch_json(self, inputs: list[JsonDict]) -> list[JsonDict]:
        return self._predict([self._sentence(item) for item in inputs])

    def predict_instance(self, instance: Instance) -> JsonDict:
        return self.predict_batch_instance([instance])[0]

    def predict_batch_instance(self, instances: list[Instance]) -> list[JsonDict]:
        return self._predict(list(map(sentence_in, instances)))

    def _sentence(self, inputs: Any) -> Sentence:
        match inputs:
            case {"words": [_, *_] as words} if isinstance(inputs.get("tags"), list | None):
                return Sentence.from_words(words, inputs.get("tags"))
            case {"sentence": str(text)} if text.strip() and "words" not in inputs:
                (tokens,) = self._segmenter.sentences(text, split=False)
                return sentence_of(tokens)
        raise CmtbError(f"there is no sentence in it.\n{_EXPECTED}")

    def _predict(self, sentences: Sequence[Sentence]) -> list[JsonDict]:
        parser = self._parser
        with plain_errors():
            parsed = parse_stream(
                parser, sentences, parser.language, self._probabilities, record=self._records
            )
            return [self._output(sentence) for sentence in parsed]

    def _output(self, sentence: Sentence) -> JsonDict:
        """With the stock predictor's keys."""
        output: JsonDict = {
            "words": list(sentence.words),
            "pos": list(sentence.tags),
            "predicted_heads": list(sentence.heads),
            "predicted_dependencies": list(sentence.labels),
        }
        if self._probabilities and isinstance(sentence, Tree):
            texts = [sentence.misc_value(word, ARC_PROBABILITY) for word in range(len(sentence))]
            output["arc_probabilities"] = [float(str(text)) for text in texts]
        return output

    def dump_line(self, outputs: JsonDict) -> str:
        return json.dumps(outputs, ensure_ascii=False) + "\n"


@Predictor.register("cmtb_conllu")
class ConlluPredictor(JsonPredictor):
    _records = True

    def _output(self, sentence: Sentence) -> JsonDict:
        return {**super()._output(sentence), "conllu": format_conllu(sentence)}

    def dump_line(self, outputs: JsonDict) -> str:
        return str(outputs["conllu"])
