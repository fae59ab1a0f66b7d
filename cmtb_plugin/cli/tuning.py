"""`cmtb tune`."""

import json
import os
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cmtb_plugin.cli.devices import keep_few_kernels
from cmtb_plugin.cli.options import Commands, Options, add_command, say
from cmtb_plugin.cli.parsing import add_model
from cmtb_plugin.errors import CmtbError, check_range

if TYPE_CHECKING:
    from cmtb_plugin.tuning.tuning import Tuning

_NAMES_SHOWN = 12


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "tune", tune)
    add_model(parser)
    parser.add_argument("trees", nargs="+", help="CoNLL-U files, wholly or partly annotated")
    parser.add_argument(
        "-o", "--output", required=True, metavar="FILE", help="the new model, such as tuned.tar.gz"
    )
    parser.add_argument(
        "--no-hold-out",
        action="store_true",
        help="save about half the time, but get no scores and no calibrated probabilities",
    )
    parser.add_argument("--seed", type=int, default=1, metavar="N", help="default: 1")
    parser.add_argument("--json", action="store_true", help="write the report as a JSON object")


def tune(options: Options) -> None:
    """Teach a model your corrected trees, and say how much better it has become."""
    from cmtb_plugin.loading import is_exported
    from cmtb_plugin.tuning.corrections import size_of
    from cmtb_plugin.tuning.lessons import read_corrections

    check_range("--seed", options.seed, 0, 2**32 - 1)
    if is_exported(options.model):
        raise CmtbError(
            f"{options.model} is an exported model, which can parse but not learn.\n"
            "Tune the model.tar.gz that it was made from, and export the result."
        )
    _check_output(options.output)
    trees = read_corrections(options.trees)
    keep_few_kernels()

    from cmtb_plugin.parser.archive import archive_path, load_with_config
    from cmtb_plugin.tuning import tuning

    start = load_with_config(archive_path(options.model))
    done = tuning.tune(start, trees, options.lang, not options.no_hold_out, options.seed)
    done.tuned.save(options.output)
    if options.json:
        print(json.dumps(_record(done), ensure_ascii=False))
    else:
        for line in (*_lessons(done), *([] if options.no_hold_out else _scores(done))):
            print(line)
    say(f"Wrote {options.output}, which has learnt from {size_of(trees)}.")


def _check_output(name: str) -> None:
    """Before the work, which takes minutes."""
    from cmtb_plugin.loading import EXPORTED_SUFFIX

    path = Path(name)
    if name == "-" or path.is_dir():
        raise CmtbError("the new model needs a file.\nName it as in -o tuned.tar.gz.")
    if path.suffix == EXPORTED_SUFFIX:
        raise CmtbError(
            f"{name} is the name of an exported model.\n"
            "Tune with -o tuned.tar.gz, and give that to `cmtb export`."
        )
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise CmtbError(f"cannot write {name}: {folder} is no folder that you may write to.")


def _record(done: "Tuning") -> dict[str, Any]:
    return {
        "held_out": len(done.held_out),
        "scores": {name: change._asdict() for name, change in done.scores.items()},
        "learnt": done.learnt,
        "unused_labels": done.tuned.model.card.unused_labels,
    }


def _lessons(done: "Tuning") -> Iterator[str]:
    lists = {f"New {kind}": names for kind, names in done.learnt.items()}
    lists["Subtypes that are not written"] = done.tuned.model.card.unused_labels
    for title, names in lists.items():
        more = f" and {len(names) - _NAMES_SHOWN} more" * (len(names) > _NAMES_SHOWN)
        if names:
            line = f"{title}: {', '.join(names[:_NAMES_SHOWN])}{more}."
            yield textwrap.fill(line, 100, subsequent_indent="  ")


def _scores(done: "Tuning") -> Iterator[str]:
    from cmtb_plugin.tuning.corrections import size_of

    if not done.scores:
        yield "There are too few new trees to hold any out, so there are no scores."
        return
    yield f"Held out: {size_of(done.held_out)}."
    yield f"{'':<6}{'Before':>7}{'After':>7}{'Gain':>7}  95% interval"
    for name, (before, after, interval) in done.scores.items():
        ends = f"{interval[0]:+.1f} to {interval[1]:+.1f}" if interval else "-"
        yield f"{name:<6}{before:>7.1f}{after:>7.1f}{after - before:>+7.1f}  {ends}"
    main = done.scores.get("LAS") or done.scores["UAS"]
    if not main.is_clear:
        yield "These are too few sentences to tell which model parses better."
    elif main.after < main.before:
        yield "The new model parses worse. `cmtb review` may find slips in the trees."
