"""`cmtb info` and `cmtb sources`."""

import json
import os
from pathlib import Path

from cmtb_plugin.cli.files import InputFile
from cmtb_plugin.cli.options import Commands, Options, add_command, add_output
from cmtb_plugin.errors import CmtbError


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "info", info)
    parser.add_argument(
        "model", type=InputFile, help="a model.tar.gz, the folder of its run, or an exported file"
    )
    parser.add_argument("--json", action="store_true")
    add_output(parser)
    parser = add_command(commands, "sources", sources)
    parser.add_argument("--lang", required=True, metavar="XX", help="the target's ISO 639 code")
    parser.add_argument("--data", metavar="FOLDER", help="default: CMTB_DATA, else data")
    parser.add_argument(
        "--treebanks", metavar="FOLDER", help="default: CMTB_TREEBANKS, else ud in the data folder"
    )
    add_output(parser)


def info(options: Options) -> None:
    """Say what a model has learned from, what it writes, and how good it is likely to be."""
    from cmtb_plugin.loading import load_parser
    from cmtb_plugin.parsing.model_report import as_text, facts_of
    from cmtb_plugin.storage.atomic import text_output

    facts = facts_of(load_parser(options.model, device="cpu").model)
    with text_output(options.output) as file:
        print(json.dumps(facts, ensure_ascii=False) if options.json else as_text(facts), file=file)


def sources(options: Options) -> None:
    """Rank the source treebanks by their nearness to a language, with the reasons."""
    from cmtb_plugin.catalogue.languages import check_language, display_name, same_language
    from cmtb_plugin.data.ranking import rank_sources
    from cmtb_plugin.data.sources import find_sources
    from cmtb_plugin.storage.atomic import text_output

    language = check_language(options.lang)
    data = Path(options.data or os.environ.get("CMTB_DATA") or "data")
    folder = options.treebanks or os.environ.get("CMTB_TREEBANKS")
    if options.data and not data.is_dir():
        raise CmtbError(f"{data} is no data folder.\nMake one with `cmtb data add`.")
    found = find_sources(data, Path(folder) if folder else None)
    own = [treebank for treebank in found if same_language(treebank.language, language)]
    others = [treebank for treebank in found if treebank not in own]
    if not others:
        raise CmtbError(
            f"{folder or data} has no treebank of another language.\n"
            f"Get some with `cmtb data fetch {data} --sources`."
        )
    ranking = rank_sources(data, language, others)
    with text_output(options.output) as file:
        for place, source in enumerate(ranking, 1):
            print(f"{place:>3}. {display_name(source.language):<28}{source.reasons}", file=file)
        for treebank in own:
            print(f"{treebank.name} is in the language itself, and is left out.", file=file)
