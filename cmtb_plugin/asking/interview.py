"""Putting questions to a model, by a server or through files, and taking in its answers."""

import asyncio
import itertools
import logging
import os
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from cmtb_plugin.asking.checking import Checked, Fault, check, written
from cmtb_plugin.asking.ledger import Answer, Ledger
from cmtb_plugin.asking.question import Question, id_of
from cmtb_plugin.asking.replies import Block, find_blocks
from cmtb_plugin.asking.server import Chat, Reply, RequestFailed, Server
from cmtb_plugin.asking.wording import EXAMPLE_ID, Wording
from cmtb_plugin.corpus.lines import display_name, lines_of, read_lines
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.progress import progress
from cmtb_plugin.storage.atomic import PathLike, text_output

logger = logging.getLogger(__name__)

_FAULTS_NAMED = 6
_MOST_IN_VAIN = 10
"""So many requests in a row may bring nothing before the rest are given up."""
_TOKENS_TO_THINK, _TOKENS_A_WORD = 8_000, 60


@dataclass
class Interview:
    ledger: Ledger
    wording: Wording
    labeller: str
    part: int
    """The words in one message, which has at least one sentence."""
    tokens: tuple[int, int] = (0, 0)
    """Sent to a server, and received."""

    def parts(self, questions: Sequence[Question]) -> Iterator[list[Question]]:
        for _, alike in itertools.groupby(questions, lambda one: (one.lemmas, one.features)):
            part: list[Question] = []
            for question in alike:
                if words_in(part) >= self.part:
                    yield part
                    part = []
                part.append(question)
            yield part

    def message(self, part: Sequence[Question]) -> str:
        return self.wording.message([(one, self._faults_named(one)) for one in part])

    def write_questions(self, questions: Sequence[Question], path: PathLike) -> int:
        """Gives the number of parts. Each can start a chat of its own."""
        parts = list(self.parts(questions))
        self.ledger.record_questions(questions)
        with text_output(path) as file:
            for number, part in enumerate(parts, 1):
                file.write(f"# Part {number} of {len(parts)}\n\n{self.message(part)}\n\n")
        return len(parts)

    def holds_answers(self, path: PathLike) -> bool:
        return os.path.isfile(path) and bool(_blocks_in(path))

    def read_answers(self, path: PathLike) -> None:
        """An answer that has been read before changes nothing, so the file may grow."""
        questions = {key: exchange.question for key, exchange in self.ledger.exchanges.items()}
        blocks = _blocks_in(path)
        answers, strays = {}, []
        for block in blocks:
            if question := _question_of(block, questions):
                answer = self._answer(question, block)
                if all(answer.rows != old.rows for old in self.ledger.exchanges[answer.id].answers):
                    answers[answer.id, answer.rows] = answer
            else:
                strays.append(str(block.line))
        if len(strays) == len(blocks):
            raise CmtbError(
                f"{display_name(path)} holds no answer to a question in {self.ledger.path}.\n"
                "Save the model's replies as plain text, and check DATA and --lang."
            )
        if strays:
            logger.warning(
                "%s: the rows at line %s answer none of the questions, and are passed over.",
                display_name(path),
                ", ".join(strays[:10]) + ", ..." * (len(strays) > 10),
            )
        self.ledger.record_answers(list(answers.values()))

    def ask(self, server: Server, questions: Sequence[Question], jobs: int) -> None:
        """Each answer is stored as it comes. After an error, requests under way are waited for."""
        asyncio.run(self._ask(server, questions, jobs))

    async def _ask(self, server: Server, questions: Sequence[Question], jobs: int) -> None:
        chat, waiting = Chat(server), deque(self.parts(questions))
        errors: list[CmtbError] = []
        in_vain = 0

        async def work() -> None:
            nonlocal in_vain
            while waiting and in_vain < _MOST_IN_VAIN:
                part = waiting.popleft()
                try:
                    limit = _TOKENS_TO_THINK + _TOKENS_A_WORD * words_in(part)
                    answers = self._take(part, await chat.reply(self.message(part), limit))
                except CmtbError as error:
                    errors.append(error)
                    in_vain = in_vain + 1 if isinstance(error, RequestFailed) else _MOST_IN_VAIN
                    if in_vain >= _MOST_IN_VAIN:
                        waiting.clear()
                    continue
                in_vain = 0 if any(answer.checked.tree for answer in answers) else in_vain + 1
                again = [one for one in part if self.ledger.exchanges[one.id].is_open]
                if not errors or isinstance(errors[-1], RequestFailed):
                    waiting.extendleft([one] for one in again)
                bar.set_postfix_str(f"{chat.tokens_in + chat.tokens_out:,} tokens", refresh=False)
                bar.update(words_in(part) - words_in(again))

        with progress(None, f"asking {server.model}", "words", total=words_in(questions)) as bar:
            try:
                await asyncio.gather(*(work() for _ in range(min(jobs, len(waiting)))))
            finally:
                self.tokens = chat.tokens_in, chat.tokens_out
                await chat.close()
        if errors:
            error = next((e for e in errors if not isinstance(e, RequestFailed)), errors[-1])
            raise CmtbError(f"{error}\nThe same command asks for what is missing, and no more.")
        if waiting:
            raise CmtbError(
                f"{_MOST_IN_VAIN} replies in a row held nothing of use, so no more is asked.\n"
                f"They are in {self.ledger.path}. Try a larger model."
            )

    def _take(self, part: Sequence[Question], reply: Reply) -> list[Answer]:
        """A reply can answer only the questions that it was asked."""
        questions = {question.id: question for question in part}
        found: dict[str, list[Answer]] = {key: [] for key in questions}
        for block in find_blocks(lines_of(reply.text, "the reply")):
            only = part[0] if len(part) == 1 and block.id != EXAMPLE_ID else None
            if question := _question_of(block, questions) or (not found[part[0].id] and only):
                found[question.id].append(self._answer(question, block))
        if reply.is_cut_off:
            reasons = [Fault("cut off", "The answer was cut off. Write the rows at once.")]
        else:
            reasons = [Fault("refused", "The sentence is only to be parsed.")] * reply.is_refusal
        answers = []
        for key, own in found.items():
            nothing = Checked(None, reasons or [Fault("no answer", "The answer had no rows.")])
            answer = Answer(key, reply.text[:2000], nothing)
            if own:
                answer = max(reversed(own), key=lambda one: one.checked.merit)
                if answer.checked.faults:
                    answer.checked.faults[:0] = reasons
            answers.append(answer)
        self.ledger.record_questions(part)
        self.ledger.record_answers(answers)
        return answers

    def _answer(self, question: Question, block: Block) -> Answer:
        tree, faults = check(question, block.rows)
        if tree:
            comments = [item for item in tree.other_lines if item[0] == 0 and item[1][0] == "#"]
            first = [] if tree.comment("sent_id") else [(0, f"# sent_id = {question.id}")]
            signed = [*first, *comments, (0, f"# labelled_by = {self.labeller}")]
            rest = [item for item in tree.other_lines if item not in comments]
            tree = replace(tree, other_lines=(*signed, *rest))
        return Answer(question.id, "\n".join(map(str, block.rows)), Checked(tree, faults))

    def _faults_named(self, question: Question) -> list[str]:
        exchange = self.ledger.exchanges.get(question.id)
        faults = exchange.best.faults if exchange else []
        return list(dict.fromkeys(fault.message for fault in faults))[:_FAULTS_NAMED]


def words_in(questions: Iterable[Question]) -> int:
    return sum(len(question.sentence) for question in questions)


def _blocks_in(path: PathLike) -> list[Block]:
    """A saved chat may have the questions too, with their examples."""
    return [block for block in find_blocks(read_lines(path)) if block.id != EXAMPLE_ID]


def _question_of(block: Block, questions: Mapping[str, Question]) -> Question | None:
    """Its words are a surer sign than its heading, which a model may leave out or mix up."""
    return questions.get(id_of(written(block.rows))) or questions.get(block.id or "")
