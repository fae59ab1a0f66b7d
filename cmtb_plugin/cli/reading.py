"""The flags that say how a user's files are to be read."""

import argparse
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cmtb_plugin.corpus.options import ReadOptions


def add_reading_flags(parser: argparse.ArgumentParser, columns: bool = False) -> None:
    """`columns` is for a command that reads word lists or tables."""
    group = parser.add_argument_group("reading files")
    group.add_argument(
        "--encoding",
        metavar="NAME",
        help="of text without a byte-order mark, such as cp1252; default: UTF-8",
    )
    group.add_argument(
        "--tier",
        action="append",
        default=[],
        metavar="ROLE=NAME",
        help="the tier of a glossed file that holds the id, text, words, morphemes, glosses, "
        "word-glosses, pos, speaker, translation, or translation-XX in language XX; repeatable",
    )
    group.add_argument(
        "--split-clitics",
        action="store_true",
        help="make words of the morphemes that a glossed file joins with =",
    )
    if columns:
        group.add_argument(
            "--column",
            action="append",
            default=[],
            metavar="ROLE=NAME",
            help="the heading, number or marker of the column that holds the words, text, pos, "
            "translation, or translation-XX in language XX; repeatable",
        )


def read_options(options: argparse.Namespace) -> "ReadOptions":
    from cmtb_plugin.corpus.options import COLUMN_ROLES, TIER_ROLES, Choice, ReadOptions

    return ReadOptions(
        options.encoding,
        tuple(Choice.parse(text, TIER_ROLES) for text in options.tier),
        tuple(Choice.parse(text, COLUMN_ROLES) for text in getattr(options, "column", ())),
        options.split_clitics,
    )
