"""`cmtb tune`."""

import json
from pathlib import Path

from cmtb_plugin.cli.correcting import add_checked
from cmtb_plugin.cli.devices import keep_few_kernels
from cmtb_plugin.cli.files import InputFile
from cmtb_plugin.cli.options import Commands, Options, add_command, add_output, say
from cmtb_plugin.cli.parsing import add_model
from cmtb_plugin.errors import CmtbError, check_range


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "tune", tune)
    add_model(parser)
    parser.add_argument(
        "trees", type=InputFile, nargs="+", help="CoNLL-U files, wholly or partly annotated"
    )
    add_output(parser, "the new model, such as tuned.tar.gz", required=True)
    add_checked(parser)
    parser.add_argument(
        "--no-hold-out",
        action="store_true",
        help="save about half the time, but get no scores and no calibrated probabilities",
    )
    parser.add_argument("--seed", type=int, default=1, metavar="N", help="default: 1")
    parser.add_argument("--json", action="store_true", help="write the report as a JSON object")


def tune(options: Options) -> None:
    """Teach a model your corrected trees, and say how much better it has become."""
    from cmtb_plugin.tuning.corrections import HOW_TO_CHECK, read_corrections

    check_range("--seed", options.seed, 0, 2**32 - 1)
    _check_names(options)
    corrections = read_corrections(options.trees, options.checked)
    if corrections.changed:
        say(f"Parses of which only your changes are learnt: {len(corrections.changed):,}.")
    if corrections.untouched:
        say(f"Sentences left out, since nobody has checked them: {corrections.untouched:,}.")
    if corrections.changed or corrections.untouched:
        say(HOW_TO_CHECK)
    keep_few_kernels()

    from cmtb_plugin.parser.runs import archive_path
    from cmtb_plugin.parser.tunable import Tunable
    from cmtb_plugin.tuning import tuning

    learner = Tunable.open(archive_path(options.model), corrections, options.lang, options.seed)
    if learner.starts_again:
        say("These trees include the model's own, so tuning starts again from the untuned model.")
    done = tuning.tune(learner, corrections, not options.no_hold_out, options.seed)
    learner.save(options.output)
    if options.json:
        scores = {name: change._asdict() for name, change in done.scores.items()}
        record = vars(done) | {"held_out": len(done.held_out), "scores": scores}
        print(json.dumps(record, ensure_ascii=False))
    else:
        for line in (*done.lessons(), *([] if options.no_hold_out else done.table())):
            print(line)
    say(f"Wrote {options.output}, which has learnt from {corrections}.")


def _check_names(options: Options) -> None:
    from cmtb_plugin.loading import EXPORTED_SUFFIX, is_exported

    if is_exported(options.model):
        raise CmtbError(
            f"{options.model} is an exported model, which can parse but not learn.\n"
            "Tune the model.tar.gz that it was made from, and export the result."
        )
    if options.output == "-":
        raise CmtbError("the new model needs a file.\nName it as in -o tuned.tar.gz.")
    if Path(options.output).suffix == EXPORTED_SUFFIX:
        raise CmtbError(
            f"{options.output} is the name of an exported model.\n"
            "Tune with -o tuned.tar.gz, and give that to `cmtb export`."
        )
