"""`cmtb setup`, `init` and `translate`."""

import shlex
from pathlib import Path

from cmtb_plugin.cli.devices import add_device
from cmtb_plugin.cli.files import InputFile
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


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "setup", setup)
    parser.add_argument(
        "--cpu", action="store_true", help="take PyTorch's much smaller build, which uses no GPU"
    )

    parser = add_command(commands, "init", init)
    parser.add_argument("folder", type=Path)
    add_languages(parser, required=False)
    parser.add_argument("--translator", metavar="NAME", help=f"for the config: {_TRANSLATORS}")

    parser = add_command(commands, "translate", translate)
    parser.add_argument("treebank", type=InputFile, help="CoNLL-U")
    add_languages(parser, required=True)
    parser.add_argument(
        "--model",
        default="opus-mt",
        help=f"{_TRANSLATORS}; default: opus-mt, which is NLLB for a pair that OPUS-MT lacks",
    )
    add_device(parser)
    add_settings(parser, "translator")
    add_output(parser)


def setup(options: Options) -> None:
    """Install PyTorch and AllenNLP into this environment, or repair them."""
    from cmtb_plugin.installing.install import set_up

    set_up(options.cpu)
    say("AllenNLP is ready. Next: cmtb init DIR")


def init(options: Options) -> None:
    """Write a folder with configs and the sample.

    With --lang, it also gets two configs for that language, which read DIR/data.
    """
    from cmtb_plugin.installing.starter import SAMPLE_CONFIG, own_configs, write_starter

    if options.lang is None and (options.translator or options.source_lang != "en"):
        raise CmtbError("--translator and --source-lang need --lang.")
    write_starter(options.folder, options.lang, options.source_lang, options.translator)
    enter = f"cd {shlex.quote(str(options.folder))}"
    if options.lang is None:
        _say_steps("Next:", [enter], SAMPLE_CONFIG)
        return
    configs = own_configs(options.lang, options.source_lang)
    own_data = "# Add what you have in the language, if anything: see `cmtb data add --help`."
    _say_steps("Next:", [enter, "cmtb data fetch data --sources", own_data], configs.auto)
    if steps := _steps_to_translations(options):
        _say_steps("Or, for a small parser from machine translations:", steps, configs.mix)


def _steps_to_translations(options: Options) -> list[str]:
    """No steps, if there is no translator."""
    from cmtb_plugin.catalogue.translators import default_model

    pair = languages(options)
    source, target = pair.source, pair.target
    fetch = f"cmtb data fetch data {'UD_English-EWT' if source == 'en' else 'UD_TREEBANK'}"
    if options.translator:
        return [fetch]
    if default_model(source, target) is None:
        return []
    return [
        fetch,
        f"cmtb translate data/{source}/train.conllu --source-lang {source} --lang {target} "
        f"--output data/{target}/translations.txt",
    ]


def _say_steps(heading: str, steps: list[str], config: Path) -> None:
    say("\n  ".join([heading, *steps, f"allennlp train {config.as_posix()} -s run"]))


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
