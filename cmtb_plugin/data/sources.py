"""The source treebanks: those of other languages, from which a base learns."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.data.folder import DataFolder
from cmtb_plugin.data.release import RELEASE_FOLDER, Treebank, find_treebanks
from cmtb_plugin.errors import CmtbError

USUAL_PIVOT = "en"


def find_sources(data: Path, folder: Path | None = None) -> list[Treebank]:
    """Those in `folder`, else those in the data folder's ud/, else its English treebank."""
    if folder is not None:
        if not (found := find_treebanks(folder)):
            raise CmtbError(
                f"{folder} holds no treebank with training trees.\n"
                "Name a folder that has such files as UD_English-EWT/en_ewt-ud-train.conllu."
            )
        return found
    english = DataFolder(data, USUAL_PIVOT).find(f"{USUAL_PIVOT}/train.conllu")
    lone = (
        [Treebank(f"{USUAL_PIVOT}/train", USUAL_PIVOT, (english,), None, False)] if english else []
    )
    return find_treebanks(data / RELEASE_FOLDER) or lone


def release_folder(data: Path) -> Path:
    return Path(os.environ.get("CMTB_TREEBANKS") or data / RELEASE_FOLDER)


def first_words(sentences: Iterable[Sentence], words: float) -> Iterator[Sentence]:
    """The first sentences, up to the one that reaches this number of words."""
    for sentence in sentences:
        yield sentence
        words -= len(sentence)
        if words <= 0:
            return
