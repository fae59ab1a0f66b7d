"""Which predicted word stands for which gold word, where a text was split in two ways."""

import io
import unicodedata
from collections.abc import Sequence

from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.corpus.surface import surface_tokens
from cmtb_plugin.errors import CmtbError


def same_words(gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> bool:
    return list(map(_spelling, gold)) == list(map(_spelling, predicted))


def match_words(
    gold: Sequence[Sentence], predicted: Sequence[Sentence]
) -> tuple[dict[int, int], float]:
    """The gold word of each predicted word that has one, and the F1 of the sentences.

    Words are numbered through the whole text. udtools matches them by their characters, as in
    the CoNLL 2018 shared task.
    """
    from udtools import udeval

    matches: dict[int, int] = {}

    class Number(int):
        """udtools does not return its matches, but it compares the XPOS of each."""

        def __eq__(self, other: object) -> bool:
            assert isinstance(other, int)
            matches[int(other)] = int(self)
            return True

    try:
        sides = [
            udeval.load_conllu(_plain(sentences), name, {"multiple_roots_okay": True})
            for sentences, name in ((gold, "gold"), (predicted, "predicted"))
        ]
        for side in sides:
            for number, word in enumerate(side.words):
                word.columns[udeval.XPOS] = Number(number)
        return matches, 100 * udeval.evaluate(*sides)["Sentences"].f1
    except udeval.UDError as error:
        raise CmtbError(str(error)) from error


def _spelling(sentence: Sentence) -> str:
    return unicodedata.normalize("NFC", "\t".join(sentence.words))


def _plain(sentences: Sequence[Sentence]) -> io.StringIO:
    """Only words and ranges, since udtools is strict about the rest."""
    lines = []
    for sentence in sentences:
        for form, words, _, line in surface_tokens(sentence):
            if line is not None:
                lines.append(f"{words.start + 1}-{words.stop}\t{form}" + "\t_" * 8)
            lines += [f"{i + 1}\t{sentence.words[i]}\t_\t_\t_\t_\t0\t_\t_\t_" for i in words]
        lines.append("")
    return io.StringIO(unicodedata.normalize("NFC", "\n".join(lines) + "\n"))
