"""`cmtb setup`, `init` and `translate`."""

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


def add_commands(commands: Commands) -> None:
    add_command(commands, "setup", setup)

    parser = add_command(commands, "init", init)
    parser.add_argument("folder", type=Path)
    add_languages(parser, required=False)
    parser.add_argument("--translator", metavar="NAME", help=f"for the config: {_TRANSLATORS}")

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
    from cmtb_plugin.segmentation.tokenizer import tokenizer_for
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
