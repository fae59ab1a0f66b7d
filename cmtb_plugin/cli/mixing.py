"""`cmtb mix` and `vectors`."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from cmtb_plugin.cli.files import InputFile
from cmtb_plugin.cli.options import (
    Commands,
    Options,
    add_command,
    add_languages,
    add_output,
    add_parallel_text,
    add_settings,
    languages,
    say,
    settings,
)

if TYPE_CHECKING:
    from cmtb_plugin.alignment.base import Alignment
    from cmtb_plugin.alignment.treebank import TranslatedTreebank
    from cmtb_plugin.mixing.code_mix import Mixing

_STEPS = ("substitute", "delete", "reorder")
TRANSLATIONS_HELP = "one line for each sentence"


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "mix", mix)
    parser.add_argument("treebank", type=InputFile, help="CoNLL-U")
    parser.add_argument("translations", type=InputFile, help=TRANSLATIONS_HELP)
    add_languages(parser, required=True)
    add_mixing(parser)
    parser.add_argument("--add-source", action="store_true", help="also write the source trees")
    add_output(parser)

    parser = add_command(commands, "vectors", vectors)
    parser.add_argument("treebank", type=InputFile, help="CoNLL-U")
    parser.add_argument("translations", type=InputFile, nargs="?", help=TRANSLATIONS_HELP)
    add_languages(parser, required=True)
    add_parallel_text(parser)
    parser.add_argument("--dimensions", type=int, default=50, help="default: 50")
    parser.add_argument("--clusters", type=int, default=256, help="default: 256")
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="DIR",
        help="gets XX.vec and XX.clusters for each language; by default all vectors go to "
        "standard output, with XX: before each word",
    )


def add_mixing(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--ratio", type=float, default=0.7, help="from 0 to 1; default: 0.7")
    for step in _STEPS:
        parser.add_argument(f"--no-{step}", dest=step, action="store_false", help="skip this step")
    parser.add_argument(
        "--best-word-only",
        action="store_true",
        help="of several target words on one source word, keep the most confident alone",
    )
    parser.add_argument(
        "--rank-all-words",
        action="store_true",
        help="the paper's rule: target words without a link also use up places of the ratio",
    )
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--links", type=InputFile, metavar="FILE", help="i-j links from another tool"
    )
    source.add_argument("--model", metavar="NAME", help="aligner; default: tree-to-string-clone")
    add_settings(parser, "aligner")
    add_parallel_text(parser)


def mix(options: Options) -> None:
    """Write the code-mixed treebank, as CoNLL-U."""
    from cmtb_plugin.corpus.conll import write_conllu
    from cmtb_plugin.mixing.code_mix import mix_treebank, unmixed

    mixing, corpus = mixing_of(options), corpus_of(options)
    alignments = alignments_of(corpus, options)
    mixed = mix_treebank(corpus.trees, corpus.translations, alignments, corpus.languages, mixing)
    added = unmixed(corpus.trees, corpus.languages, len(mixed.trees)) if options.add_source else []
    write_conllu(mixed.trees + added, options.output)
    say(mixed.summary())


def vectors(options: Options) -> None:
    """Build cross-lingual word vectors and clusters."""
    from cmtb_plugin.lexicon.build import LexiconSettings, treebank_lexicon
    from cmtb_plugin.lexicon.export import write_lexicon

    wanted = LexiconSettings(dimensions=options.dimensions, clusters=options.clusters)
    lexicon = treebank_lexicon(corpus_of(options), wanted)
    write_lexicon(lexicon, options.output)
    sizes = ", ".join(f"{len(table.words):,} {code}" for code, table in lexicon.tables.items())
    say(f"Words: {sizes}. Clusters: {len(lexicon.centroids)}.")


def corpus_of(options: Options) -> "TranslatedTreebank":
    from cmtb_plugin.alignment.treebank import TranslatedTreebank

    links = getattr(options, "links", None)
    return TranslatedTreebank(
        options.treebank, options.translations, languages(options), options.bitext, links
    )


def mixing_of(options: Options) -> "Mixing":
    from cmtb_plugin.mixing.code_mix import Mixing

    keys = ("ratio", "best_word_only", "rank_all_words", *_STEPS)
    return Mixing(**{key: getattr(options, key) for key in keys})


def alignments_of(corpus: "TranslatedTreebank", options: Options) -> "list[Alignment]":
    from cmtb_plugin.alignment.registry import DEFAULT_FOR_TREES, make_aligner

    if options.links and (options.set or options.bitext):
        say("With --links nothing is aligned, so --set and --bitext are not used.")
    choice = {"type": options.model or DEFAULT_FOR_TREES, **settings(options)}
    return corpus.alignments(make_aligner(choice))
