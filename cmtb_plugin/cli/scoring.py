"""`cmtb score`."""

from cmtb_plugin.cli.files import InputFile
from cmtb_plugin.cli.options import Commands, Options, add_command, add_output, write_scores


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "score", score)
    parser.add_argument("gold", type=InputFile, help="CoNLL-U")
    parser.add_argument(
        "predicted", type=InputFile, help="CoNLL-U, in which the words may be split otherwise"
    )
    parser.add_argument("--punctuation", action="store_true", help="count it, as udeval does")
    parser.add_argument("--json", action="store_true")
    add_output(parser)


def score(options: Options) -> None:
    """Score parses: their trees, tags, features and lemmas."""
    from cmtb_plugin.evaluation.file_scores import score_files

    write_scores(score_files(options.gold, options.predicted, options.punctuation), options)
