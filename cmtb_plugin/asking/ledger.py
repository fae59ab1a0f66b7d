"""What has been asked and answered, in XX/asked.jsonl, and the trees that have come of it."""

import json
import logging
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock, Timeout

from cmtb_plugin.asking.checking import Checked, Fault
from cmtb_plugin.asking.question import Question, id_of
from cmtb_plugin.corpus.conll import format_conllu, parse_conllu, read_conllu
from cmtb_plugin.corpus.lines import line_error, lines_of, read_lines
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.data.folder import find_file
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.storage.atomic import check_writable, text_output

logger = logging.getLogger(__name__)

BY_FILE = ""
"""Stands for the model, in all that was asked through files."""

_FORMAT_VERSION = 1
_ASKS = 2
"""A faulty answer is followed by one more ask."""


@dataclass(frozen=True)
class Answer:
    id: str
    rows: str
    """As the model wrote them, or else its whole reply."""
    checked: Checked


@dataclass
class Exchange:
    question: Question
    answers: list[Answer] = field(default_factory=list)

    @property
    def best(self) -> Checked:
        checked = [answer.checked for answer in reversed(self.answers)]
        return max(checked, key=lambda one: one.merit, default=Checked(None, []))

    @property
    def is_settled(self) -> bool:
        return bool(self.answers) and not self.best.faults

    @property
    def is_open(self) -> bool:
        return not self.is_settled and len(self.answers) < _ASKS


class Harvest(NamedTuple):
    """Counts over all that one model has answered."""

    whole: int
    partial: int
    dropped: int
    arcs: int
    arcs_dropped: int
    faults: Counter[str]
    """For each kind, the sentences whose best answer has it."""


class Ledger:
    """The exchanges with one model, by their ids, in the order in which they began."""

    def __init__(self, home: Path, model: str) -> None:
        self.path, self.model = home / "asked.jsonl", model
        labelled = home / "model-labelled.conllu"
        self.trees_path = find_file(labelled) or labelled
        for path in (self.path, self.trees_path):
            check_writable(path)
        self.exchanges: dict[str, Exchange] = {}
        for number, line in read_lines(self.path) if self.path.exists() else ():
            self._replay(number, line)
        self.labelled: set[str] = set()
        """The ids of all sentences in the file of trees, whoever labelled them."""
        if self.trees_path.exists():
            self.labelled = {id_of(tree.text) for tree in read_conllu(self.trees_path)}
        elif trees := [tree for one in self.exchanges.values() if (tree := one.best.tree)]:
            self._write_trees([(None, tree) for tree in trees])
            logger.warning(
                "%s was missing, and is restored from %s. To start anew, remove both.",
                self.trees_path,
                self.path,
            )

    def harvest(self) -> Harvest:
        answered = [exchange for exchange in self.exchanges.values() if exchange.answers]
        best = [exchange.best for exchange in answered]
        trees = [one.tree for one in best if one.tree]
        whole = sum(not one.faults for one in best)
        words = sum(len(one.best.tree or one.question.sentence) for one in answered)
        arcs = sum(len(tree) - tree.heads.count(None) for tree in trees)
        kinds = Counter(kind for one in best for kind in dict(one.faults))
        return Harvest(whole, len(trees) - whole, len(best) - len(trees), arcs, words - arcs, kinds)

    def record_questions(self, questions: Sequence[Question]) -> None:
        records = []
        for question in questions:
            known = self.exchanges.get(question.id)
            if known is None or known.question != question:
                self.exchanges.setdefault(question.id, Exchange(question)).question = question
                records.append(vars(question) | {"sentence": format_conllu(question.sentence)})
        self._append(records)

    def record_answers(self, answers: Sequence[Answer]) -> None:
        """A tree goes to the file of trees if it is the best so far for its sentence."""
        changes, records = [], []
        for answer in answers:
            exchange, (tree, faults) = self.exchanges[answer.id], answer.checked
            old = exchange.best.tree
            exchange.answers.append(answer)
            if tree and exchange.best is answer.checked:
                changes.append((old, tree))
            stored = tree and format_conllu(tree)
            records.append({"id": answer.id, "rows": answer.rows, "tree": stored, "faults": faults})
        self._write_trees(changes)
        self._append(records)

    def _write_trees(self, changes: Sequence[tuple[Sentence | None, Sentence]]) -> None:
        """The file is read anew. A tree that the user has changed is not replaced."""
        if not changes:
            return
        lines = read_lines(self.trees_path) if self.trees_path.exists() else ()
        text = "\n".join(line for _, line in lines).rstrip()
        text += "\n\n" if text else ""
        for old, new in changes:
            if old:
                text = text.replace(format_conllu(old), format_conllu(new), 1)
            elif id_of(new.text) not in self.labelled:
                self.labelled.add(id_of(new.text))
                text += format_conllu(new)
        with text_output(self.trees_path) as file:
            file.write(text)

    def _append(self, records: Sequence[dict[str, Any]]) -> None:
        if not records:
            return
        heading = {"version": _FORMAT_VERSION, "model": self.model}
        with self.path.open("a", encoding="utf-8", newline="\n") as file:
            # A record starts its own line, even after one that a full disk has cut short.
            file.writelines("\n" + json.dumps(heading | record) for record in records)
            file.flush()
            os.fsync(file.fileno())

    def _replay(self, number: int, line: str) -> None:
        def sentence(text: str) -> Sentence:
            return replace(next(parse_conllu(lines_of(text, "it"), "it")), place=None)

        if not line.strip():
            return
        try:
            record = json.loads(line)
            if record.pop("version") > _FORMAT_VERSION:
                raise line_error(self.path, number, "a later cmtb wrote this.\nUpgrade cmtb.")
            if record.pop("model") != self.model:
                return
            if "sentence" in record:
                record.update(
                    sentence=sentence(record["sentence"]), subtypes=tuple(record["subtypes"])
                )
                question = Question(**record)
                self.exchanges.setdefault(question.id, Exchange(question)).question = question
            else:
                faults = [Fault(*fault) for fault in record["faults"]]
                checked = Checked(record["tree"] and sentence(record["tree"]), faults)
                answer = Answer(record["id"], record["rows"], checked)
                self.exchanges[answer.id].answers.append(answer)
        except (AttributeError, LookupError, TypeError, ValueError):
            logger.warning("%s, line %d is damaged, and is passed over.", self.path, number)


@contextmanager
def open_ledger(home: Path, model: str) -> Iterator[Ledger]:
    check_writable(home / "asked.jsonl")
    try:
        lock = FileLock(home / ".asked.lock").acquire(timeout=0)
    except Timeout:
        raise CmtbError(f"another `cmtb ask` is at work in {home}.\nWait for it to end.") from None
    with lock:
        yield Ledger(home, model)
