from collections.abc import Iterator
from pathlib import Path
from typing import Any

from allennlp.data import DatasetReader, Instance

from cmtb_plugin.corpus.release import find_treebanks
from cmtb_plugin.parser.fields import to_instances
from cmtb_plugin.parser.messages import CheckedKeys
from cmtb_plugin.transfer.sources import sample_sources
from cmtb_plugin.transfer.training_set import TrainingSet


@DatasetReader.register("sources")
class SourcesReader(CheckedKeys, DatasetReader):
    def __init__(self, words: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._words = words

    def _read(self, file_path: str) -> Iterator[Instance]:
        sample = sample_sources(find_treebanks(Path(file_path)), self._words)
        listed = [
            {
                "name": treebank.name,
                "language": treebank.language,
                "licence": treebank.licence,
                "non_commercial": treebank.non_commercial,
                "words": sum(map(len, trees)),
            }
            for treebank, trees in sample.items()
        ]
        trees = [tree for own in sample.values() for tree in own]
        return to_instances(TrainingSet.of(trees, card={"report": {"sources": listed}}))
