"""From a data folder to the questions that are still to be asked."""

import itertools
import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from cmtb_plugin.asking.choosing import choose, choose_examples
from cmtb_plugin.asking.ledger import Ledger
from cmtb_plugin.asking.question import Question, id_of, spelling
from cmtb_plugin.corpus.authorship import users_part, with_checked, without_record
from cmtb_plugin.corpus.conll import read_annotated, read_conllu
from cmtb_plugin.corpus.sentence import BLANK, Sentence
from cmtb_plugin.data.folder import DataFolder
from cmtb_plugin.data.language import KINDS, Passage, read_language, read_passages
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.progress import progress
from cmtb_plugin.segmentation.raw_text import sentence_of
from cmtb_plugin.segmentation.segmenter import Segmenter, make_segmenter
from cmtb_plugin.storage.atomic import PathLike

logger = logging.getLogger(__name__)

_RAW_KINDS = [kind.flag for kind in KINDS if kind.is_raw]
_MOST_LINES = 10_000
"""Of one text. They show well enough what is common."""
_LONGEST = 45
_EXAMPLE_WORDS = 80
_FEWEST_LETTERS_TO_RECOGNISE = 20
_MARKUP = re.compile(r"%[\w(]|\$[\w{(]|[{}\\_|]|</?\w|&\w+;|://|www\.|\S@\S")


class HeldOut:
    """The sentences of dev and test, which are neither asked about nor shown."""

    def __init__(self, folder: DataFolder) -> None:
        paths = filter(None, (folder.own(f"{split}.conllu") for split in ("dev", "test")))
        trees = [tree for path in paths for tree in read_conllu(path)]
        self._whole = {key for tree in trees for key in _spellings(tree)}
        self._long = [key for key in self._whole if len(key) >= _FEWEST_LETTERS_TO_RECOGNISE]
        self._joined = " ".join(self._long)

    def __contains__(self, sentence: Sentence) -> bool:
        """Also a part of one, or a sentence that holds one: texts are split in many ways."""
        return any(
            key in self._whole
            or (len(key) >= _FEWEST_LETTERS_TO_RECOGNISE and key in self._joined)
            or any(other in key for other in self._long)
            for key in _spellings(sentence)
        )


class Planner:
    def __init__(self, root: Path, language: str, corrected: Sequence[PathLike] = ()) -> None:
        self._root, self._language = root, language
        self._held_out = HeldOut(DataFolder(root, language))
        given = [users_part(tree) for path in corrected for tree in read_annotated(path)]
        self._own = [tree for tree in given if _is_whole(tree) and tree not in self._held_out]
        self.examples = choose_examples(self._own, _EXAMPLE_WORDS)
        if corrected and not self.examples:
            raise CmtbError(
                f"--trees has no example to show.\nOne is a whole tree of at most {_EXAMPLE_WORDS} "
                "words that you have written or checked, and that is in neither dev nor test."
            )

    def questions(
        self, ledger: Ledger, words: int, lemmas: bool, features: bool, again: bool = False
    ) -> list[Question]:
        """Those that are open, of the first `words` words. What was asked before comes first."""
        subtypes = {label for tree in self.examples for label in tree.labels if ":" in label}
        earlier = [exchange.question for exchange in ledger.exchanges.values()]
        found, total = [], 0
        for question in itertools.chain(earlier, self._new(ledger)):
            exchange = ledger.exchanges.get(question.id)
            if exchange and exchange.answers:
                is_wanted = exchange.is_open or (again and not exchange.is_settled)
            else:
                is_wanted = question.id not in ledger.labelled
            if is_wanted and question.sentence not in self._held_out:
                found.append(
                    replace(
                        question,
                        lemmas=lemmas or question.lemmas,
                        features=features or question.features,
                        subtypes=tuple(sorted(subtypes.union(question.subtypes))),
                    )
                )
            if (total := total + len(question.sentence)) >= words:
                return found
        if not total:
            raise CmtbError(
                f"{DataFolder(self._root, self._language).home} has no sentence to ask about.\n"
                "Add some with `cmtb data add`: --text, --bitext or --glossed."
            )
        logger.warning("Your text has only %s words to ask about.", f"{total:,}")
        return found

    def _new(self, ledger: Ledger) -> Iterator[Question]:
        data = read_language(
            self._root, self._language, without=_RAW_KINDS, segmenter=Segmenter(self._language)
        )
        passages = [_evenly(text) for text in read_passages(self._root, self._language)]
        # Model-labelled trees do not teach this segmenter, or the choice would shift with them.
        lines = [passage.text for text in passages for passage in text]
        segmenter = make_segmenter(self._language, lines, [*data.glossed, *self._own])
        pool: dict[str, Sentence] = {}
        glossed = _added(pool, map(_bare, data.glossed))
        texts = [glossed]
        for text in progress(sorted(passages, key=_least_help), "reading", "texts"):
            texts.append(_added(pool, _sentences(text, segmenter)))
        asked = [exchange.question.sentence for exchange in ledger.exchanges.values()]
        done = {spelling(one.text): one for one in (*asked, *data.model_labelled, *self._own)}
        taken = {id_of(key) for key in done}

        def is_allowed(sentence: Sentence) -> bool:
            return id_of(sentence.text) not in taken and sentence not in self._held_out

        has_words = set(map(id, glossed))
        for sentence in choose(texts, [pool.get(*item) for item in done.items()], is_allowed):
            taken.add(id_of(sentence.text))
            yield Question(sentence, keep_words=id(sentence) in has_words)


def _spellings(sentence: Sentence) -> set[str]:
    return {spelling(sentence.text), spelling("".join(sentence.words))}


def _is_whole(tree: Sentence) -> bool:
    return None not in tree.heads and BLANK not in tree.tags + tree.labels


def _evenly(passages: Sequence[Passage]) -> list[Passage]:
    count = min(_MOST_LINES, len(passages))
    return [passages[number * len(passages) // count] for number in range(count)]


def _least_help(text: Sequence[Passage]) -> tuple[bool, bool]:
    """A sentence that several texts have is taken from the first."""
    languages = {language for passage in text for language in passage.translations}
    return not languages, "en" not in languages


def _bare(sentence: Sentence) -> Sentence:
    bare = without_record(with_checked(sentence, None))
    return replace(bare, enhanced=(BLANK,) * len(sentence), place=None)


def _sentences(passages: Sequence[Passage], segmenter: Segmenter) -> Iterator[Sentence]:
    """Without strings of software, tables of numbers, and lines that were never translated."""
    for text, translations in passages:
        split = segmenter.sentences(text)
        # The translation of a whole paragraph would mislead.
        shown = {code: " ".join(line.split()) for code, line in translations.items() if line}
        comments = [(0, f"# text_{code} = {line}") for code, line in shown.items() if not split[1:]]
        for tokens in split if text.strip() not in shown.values() else ():
            sentence = sentence_of(tokens)
            words = sum(any(map(str.isalpha, word)) for word in sentence.words)
            if words >= max(2, len(sentence) / 2) and not _MARKUP.search(sentence.text):
                first, *ranges = sentence.other_lines
                yield replace(sentence, other_lines=(first, *comments, *ranges))


def _added(pool: dict[str, Sentence], sentences: Iterable[Sentence]) -> list[Sentence]:
    """Those that are new to the pool, which then has them."""
    return [
        sentence
        for sentence in sentences
        if 2 <= len(sentence) <= _LONGEST
        and pool.setdefault(spelling(sentence.text), sentence) is sentence
    ]
