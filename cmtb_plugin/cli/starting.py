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
_BUILDS = {
    "cpu": "take PyTorch's much smaller build, as happens where no GPU can be used",
    "gpu": "take its build for NVIDIA's GPUs, even if this computer has none",
}


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "setup", setup)
    builds = parser.add_mutually_exclusive_group()
    for build, text in _BUILDS.items():
        builds.add_argument(
            f"--{build}", dest="build", action="store_const", const=build, help=text
        )

    parser = add_command(commands, "init", init)
    parser.add_argument("folder", type=Path)
    add_languages(parser, required=False)
    parser.add_argument("--translator", metavar="NAME", help=f"for the config: {_TRANSLATORS}")
    parser.set_defaults(source_lang=None)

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

    set_up(options.build)
    say("AllenNLP is ready. Next: cmtb init DIR")


def init(options: Options) -> None:
    """Write a folder to work in, with a config for your language that reads DIR/data.

    --source-lang or --translator adds one for a small parser from a treebank's translations.
    Without --lang, the folder gets the sample and a config for that.
    """
    from cmtb_plugin.installing import starter

    enter = f"cd {shlex.quote(str(options.folder))}"
    translated = options.translator or options.source_lang
    if options.lang is None:
        if translated:
            raise CmtbError("--translator and --source-lang need --lang.")
        starter.write_starter(options.folder, starter.sample_files())
        _say_steps("Next:", [enter], starter.SAMPLE_CONFIG)
        return
    options.source_lang = options.source_lang or "en"
    pair = languages(options)
    configs = [starter.auto_config(pair.target)]
    if translated:
        configs.append(starter.mix_config(pair.target, pair.source, options.translator))
    starter.write_starter(options.folder, dict(configs))
    own_data = f"cmtb data add data --lang {pair.target} ...  # what you have: see its --help"
    _say_steps("Next:", [enter, own_data], configs[0][0])
    if translated:
        steps = _steps_to_translations(pair.source, pair.target, options.translator)
        _say_steps("Or, for a small parser from translations:", steps, configs[1][0])


def _steps_to_translations(source: str, target: str, translator: str | None) -> list[str]:
    from cmtb_plugin.catalogue.translators import default_model

    fetch = f"cmtb data fetch data {'UD_English-EWT' if source == 'en' else 'UD_TREEBANK'}"
    codes = f"--source-lang {source} --lang {target}"
    if translator:
        return [fetch]
    if default_model(source, target) is None:
        return [fetch, f"cmtb data add data {codes} --translations FILE"]
    output = f"data/{target}/translations.txt"
    return [fetch, f"cmtb translate data/{source}/train.conllu {codes} --output {output}"]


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
