"""`cmtb setup`, `init`, `data` and `translate`."""

import shlex
from pathlib import Path

from cmtb_plugin.cli.options import (
    Commands,
    Options,
    add_command,
    add_languages,
    add_output,
    add_settings,
    languages,
    say,
    settings,
)
from cmtb_plugin.errors import CmtbError

_TRANSLATORS = "opus-mt, apertium, or a Hugging Face model's name or folder"
_LOCAL_FILES = {
    "train": "{source}/train.conllu",
    "source": "{target}/source.conllu",
    "translations": "{target}/translations.txt",
    "dev": "{target}/dev.conllu",
    "test": "{target}/test.conllu",
}


def add_commands(commands: Commands) -> None:
    add_command(commands, "setup", setup)

    parser = add_command(commands, "init", init)
    parser.add_argument("folder", type=Path)
    add_languages(parser, required=False)
    parser.add_argument("--translator", metavar="NAME", help=f"for the config: {_TRANSLATORS}")

    actions = add_command(commands, "data", data).add_subparsers(metavar="ACTION", required=True)
    parser = add_command(actions, "fetch", fetch)
    parser.add_argument("folder", type=Path)
    parser.add_argument("treebanks", nargs="+", metavar="treebank", help="such as UD_English-EWT")
    parser.add_argument("--release", help="of Universal Dependencies; default: 2.16")
    parser.add_argument("--lang", metavar="XX", help="UD's code, if the name does not give it")
    parser.add_argument("--server", metavar="URL", help="a mirror of UD's repositories")
    parser = add_command(actions, "add", add)
    parser.add_argument("folder", type=Path)
    add_languages(parser, required=False)
    for flag, name in _LOCAL_FILES.items():
        parser.add_argument(f"--{flag}", metavar="FILE", help=f"becomes {name}")
    parser.add_argument("--bitext", nargs=2, metavar=("SOURCE", "TARGET"), help="parallel text")
    parser = add_command(actions, "check", check)
    parser.add_argument("folder", type=Path)
    add_languages(parser, required=False)

    parser = add_command(commands, "translate", translate)
    parser.add_argument("treebank", help="CoNLL-U")
    add_languages(parser, required=True)
    parser.add_argument("--model", default="opus-mt", help=f"{_TRANSLATORS}; default: opus-mt")
    add_settings(parser, "translator")
    add_output(parser)


def setup(options: Options) -> None:
    """Install AllenNLP into this environment."""
    from cmtb_plugin.workflows.install import set_up

    set_up()
    say("AllenNLP is ready. Next: cmtb init DIR")


def init(options: Options) -> None:
    """Write a folder with configs and the sample.

    With --lang, it also gets a config for that language, which reads DIR/data.
    """
    from cmtb_plugin.corpus.tokenizer import tokenizer_for
    from cmtb_plugin.workflows.starter import write_starter

    if options.lang is None and (options.translator or options.source_lang != "en"):
        raise CmtbError("--translator and --source-lang need --lang.")
    config = write_starter(options.folder, options.lang, options.source_lang, options.translator)
    steps = [f"cd {shlex.quote(str(options.folder))}"]
    if options.lang:
        tokenizer_for(options.lang)  # Gives its notice if spaCy lacks the language.
        source, target = options.source_lang, options.lang
        steps.append(
            f"cmtb data fetch data {'UD_English-EWT' if source == 'en' else 'UD_TREEBANK'}"
        )
        if not options.translator:
            steps.append(
                f"cmtb translate data/{source}/train.conllu --source-lang {source} --lang {target} "
                f"--output data/{target}/translations.txt"
            )
    say("\n  ".join(["Next:", *steps, f"allennlp train {config} -s run"]))


def data(options: Options) -> None:
    """Lay out or check a data folder."""


def fetch(options: Options) -> None:
    """Download treebanks of Universal Dependencies."""
    from cmtb_plugin.workflows.data_folder import UD_RELEASE, UD_SERVER, fetch_treebank

    if options.lang and len(options.treebanks) > 1:
        raise CmtbError("with --lang, fetch one treebank at a time.")
    release, server = options.release or UD_RELEASE, options.server or UD_SERVER
    for name in options.treebanks:
        for path in fetch_treebank(options.folder, name, options.lang, release, server):
            say(f"Wrote {path}")


def add(options: Options) -> None:
    """Copy your own files to their places."""
    from cmtb_plugin.corpus.languages import check_language
    from cmtb_plugin.workflows.data_folder import add_files

    given = {name: getattr(options, flag) for flag, name in _LOCAL_FILES.items()}
    sides = ("{target}/bitext.{source}", "{target}/bitext.{target}")
    given |= zip(sides, options.bitext or (), strict=False)
    given = {name: path for name, path in given.items() if path}
    if not given:
        raise CmtbError(f"name a file to add, with --{', --'.join(_LOCAL_FILES)} or --bitext.")
    if options.lang is None and any("{target}" in name for name in given):
        raise CmtbError("give the target language with --lang.")
    source, target = (
        check_language(options.source_lang),
        options.lang and check_language(options.lang),
    )
    files = {name.format(source=source, target=target): path for name, path in given.items()}
    for path in add_files(options.folder, files):
        say(f"Wrote {path}")


def check(options: Options) -> None:
    """Say what a folder holds, lacks, or has wrong."""
    from cmtb_plugin.workflows.data_folder import check_folder

    errors = 0
    for finding in check_folder(options.folder, options.lang, options.source_lang):
        print(f"{finding.level:<6}{finding.message}")
        errors += finding.level == "error"
    if errors:
        raise CmtbError(f"{options.folder} is not ready: see the lines marked as errors.")


def translate(options: Options) -> None:
    """Translate a treebank's sentences, one to a line.

    After an interrupt, the same command goes on where it stopped.
    """
    from cmtb_plugin.corpus.conll import read_conllu
    from cmtb_plugin.corpus.parallel import counted
    from cmtb_plugin.storage.atomic import text_output
    from cmtb_plugin.translation.base import translate_sentences
    from cmtb_plugin.translation.registry import make_translator, translator_settings

    translator = make_translator(translator_settings(options.model) | settings(options))
    texts = [sentence.text for sentence in read_conllu(options.treebank)]
    lines = translate_sentences(translator, texts, languages(options))
    with text_output(options.output) as file:
        file.writelines(line + "\n" for line in lines)
    empty = [number for number, line in enumerate(lines, 1) if not line]
    listed = counted(empty, "line") if empty else "none"
    say(f"Translated {len(lines):,} sentences. Empty: {listed}.")
