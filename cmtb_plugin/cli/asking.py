"""`cmtb ask`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from cmtb_plugin.cli.files import InputFile, OutputFile
from cmtb_plugin.cli.options import Commands, Options, add_command, add_settings, say, settings
from cmtb_plugin.errors import CmtbError, check_range

if TYPE_CHECKING:
    from cmtb_plugin.asking.interview import Interview
    from cmtb_plugin.asking.question import Question
    from cmtb_plugin.asking.server import Server

_WORDS = 3000
_WORDS_TO_PASTE = 300


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "ask", ask)
    parser.add_argument("data", type=Path, metavar="DATA", help="the data folder")
    parser.add_argument("--lang", required=True, metavar="XX", help="the language's ISO 639 code")
    parser.add_argument(
        "--words",
        type=int,
        metavar="N",
        help=f"with those asked before; default: {_WORDS}",
    )
    parser.add_argument("--model", metavar="NAME", help="it is recorded with each tree")
    parser.add_argument(
        "--trees",
        type=InputFile,
        nargs="+",
        action="extend",
        default=[],
        metavar="FILE",
        help="your corrected trees, of which a few are shown as examples",
    )
    parser.add_argument("--lemmas", action="store_true", help="ask for them too")
    parser.add_argument("--features", action="store_true", help="ask for them too")
    parser.add_argument(
        "--part",
        type=int,
        metavar="N",
        help=f"words in one message; default: {_WORDS_TO_PASTE}, or one sentence for a server",
    )
    parser.add_argument(
        "--again", action="store_true", help="also ask about sentences that have had two tries"
    )

    group = parser.add_argument_group("through a chat window")
    group.add_argument(
        "--questions", dest="output", type=OutputFile, metavar="FILE", help="write them to FILE"
    )
    group.add_argument(
        "--answers",
        type=InputFile,
        nargs="+",
        action="extend",
        default=[],
        metavar="FILE",
        help="read the replies that you have saved",
    )
    group.add_argument("--replace", action="store_true", help="overwrite even a file with replies")

    group = parser.add_argument_group("through a server")
    group.add_argument("--server", metavar="URL", help="such as http://localhost:8080/v1")
    group.add_argument(
        "--key-variable", metavar="NAME", help="the environment variable that holds its key"
    )
    group.add_argument("--yes", action="store_true", help="send the text to another machine")
    group.add_argument(
        "--jobs", type=int, default=4, metavar="N", help="requests at once; default: 4"
    )
    group.add_argument(
        "--timeout", type=float, default=600, metavar="SECONDS", help="for a reply; default: 600"
    )
    add_settings(parser, "server's model, such as temperature")


def ask(options: Options) -> None:
    """Ask a large language model for trees, from which `auto` then learns.

    The sound part of its answers is added to DATA/XX/model-labelled.conllu.
    Nothing is asked twice, so the command can be stopped, repeated, or run with more words.
    """
    from cmtb_plugin.asking.interview import Interview, words_in
    from cmtb_plugin.asking.ledger import BY_FILE, open_ledger
    from cmtb_plugin.asking.planning import Planner
    from cmtb_plugin.asking.wording import Wording
    from cmtb_plugin.catalogue.languages import check_language
    from cmtb_plugin.data.folder import DataFolder

    server, language = _checked_server(options), check_language(options.lang)
    home = DataFolder(options.data, language).home
    if not home.is_dir():
        raise CmtbError(f"{home} is no folder.\nMake it with `cmtb data add`.")
    planner = Planner(options.data, language, options.trees)
    with open_ledger(home, server.model if server else BY_FILE) as ledger:
        part = options.part or (1 if server else _WORDS_TO_PASTE)
        labeller = " ".join((options.model or "").split()) or "an unnamed language model"
        interview = Interview(ledger, Wording(language, planner.examples), labeller, part)
        for path in options.answers:
            interview.read_answers(path)
        if options.answers:
            _report(interview, by_file=not options.output)
        if server or options.output:
            earlier = 0 if server else words_in(one.question for one in ledger.exchanges.values())
            words = options.words or earlier or _WORDS
            questions = planner.questions(
                ledger, words, options.lemmas, options.features, options.again
            )
            if not questions:
                say("Nothing is left to ask. For more, raise --words.")
            elif server:
                _ask_server(interview, questions, server, options)
            else:
                _write_questions(interview, questions, options)


def _checked_server(options: Options) -> "Server | None":
    from cmtb_plugin.asking.server import Server, address, key_for

    for name in ("words", "part", "jobs", "timeout"):
        if (value := getattr(options, name)) is not None:
            check_range(f"--{name}", value, 0.01 if name == "timeout" else 1)
    if bool(options.server) == bool(options.output or options.answers):
        raise CmtbError(
            "choose one way to ask. There is no default server.\n"
            "Give --server URL and --model NAME, or --questions FILE and later --answers FILE."
        )
    if not options.server:
        return None
    if not options.model:
        raise CmtbError("--server needs --model NAME, as the server calls it.")
    fields = settings(options)
    if fixed := {"model", "messages", "stream"}.intersection(fields):
        raise CmtbError(f"--set cannot change {min(fixed)}.")
    url = address(options.server)
    return Server(url, options.model, key_for(url, options.key_variable), options.timeout, fields)


def _ask_server(
    interview: "Interview", questions: Sequence["Question"], server: "Server", options: Options
) -> None:
    place = server.url + (", which may pass them on" if server.is_relay else "")
    say(f"{_contents(interview, questions)} go to {server.model} at {place}.")
    if server.is_remote and not options.yes:
        if not (sys.stdin and sys.stdin.isatty()):
            raise CmtbError("the text would leave this machine.\nAdd --yes if it may.")
        print("The text will leave this machine. Send it? [y/N] ", end="", file=sys.stderr)
        sys.stderr.flush()
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise CmtbError("nothing was sent.")
    try:
        interview.ask(server, questions, options.jobs)
    finally:
        if any(interview.tokens):
            say("Tokens: {:,} sent, {:,} received.".format(*interview.tokens))
        _report(interview)


def _write_questions(
    interview: "Interview", questions: Sequence["Question"], options: Options
) -> None:
    from cmtb_plugin.data.language import resource_files

    inputs = [interview.ledger.path, *resource_files(options.data, interview.wording.language)]
    if Path(options.output).resolve() in map(Path.resolve, inputs):
        raise CmtbError(f"{options.output} is part of your data.\nGive the questions another name.")
    if not options.replace and interview.holds_answers(options.output):
        raise CmtbError(
            f"{options.output} holds a model's replies.\n"
            "Give the questions another name, or add --replace."
        )
    parts = _counted(interview.write_questions(questions, options.output), "part")
    say(f"{_contents(interview, questions)} are in {options.output}, in {parts}.")
    say("Paste each part into a chat, save the replies, and read them with --answers FILE.")


def _contents(interview: "Interview", questions: Sequence["Question"]) -> str:
    from cmtb_plugin.asking.interview import words_in
    from cmtb_plugin.asking.question import translation_of

    shown = {
        "translations": any(translation_of(one.sentence) for one in questions),
        "glosses": any(one.keep_words for one in questions),
        f"{len(interview.wording.examples)} of your trees": interview.wording.examples,
    }
    extras = " and ".join(", ".join(name for name in shown if shown[name]).rsplit(", ", 1))
    amount = f"{words_in(questions):,} words in {_counted(len(questions), 'sentence')}"
    return f"{amount}, with {extras}," if extras else amount


def _report(interview: "Interview", by_file: bool = False) -> None:
    ledger = interview.ledger
    found = ledger.harvest()
    if not (answered := found.whole + found.partial + found.dropped):
        return
    say(
        f"{_counted(answered, 'sentence')} answered: {found.whole:,} sound, {found.partial:,} "
        f"kept in part, {found.dropped:,} dropped."
    )
    if found.faults:
        kinds = ", ".join(f"{kind} {count:,}" for kind, count in found.faults.most_common())
        say(f"Sentences with faults, by kind: {kinds}. Arcs dropped: {found.arcs_dropped:,}.")
    if "cut off" in found.faults:
        say("Give the server a longer context, or raise --set max_tokens=N; then add --again.")
    if found.whole or found.partial:
        say(f"{_counted(found.arcs, 'arc')} of this model in {ledger.trees_path}.")
    if by_file and (left := sum(exchange.is_open for exchange in ledger.exchanges.values())):
        say(f"{_counted(left, 'sentence')} unanswered or faulty: --questions FILE asks again.")


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
