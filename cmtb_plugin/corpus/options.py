"""What a user can say about a file that the file does not say itself."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from cmtb_plugin.catalogue.languages import check_language
from cmtb_plugin.errors import CmtbError, check_choice

TIER_ROLES = (
    "id", "text", "words", "morphemes", "glosses", "word-glosses", "pos", "translation", "speaker",
)  # fmt: skip
COLUMN_ROLES = ("words", "text", "translation", "pos")


class Choice(NamedTuple):
    """The tier or column that has a role. An empty name says that none has."""

    role: str
    name: str
    language: str | None = None

    @classmethod
    def parse(cls, text: str, roles: Collection[str]) -> "Choice":
        """From ROLE=NAME, or translation-XX=NAME."""
        role, equals, name = text.partition("=")
        if not equals:
            raise CmtbError(f"{text!r} is not ROLE=NAME.\nThe roles are: {', '.join(roles)}.")
        role, name = role.strip().lower(), name.strip().lstrip("\\")
        if role.startswith("translation-"):
            return cls("translation", name, check_language(role.partition("-")[2]))
        check_choice("role", role, roles)
        return cls(role, name)


@dataclass(frozen=True)
class ReadOptions:
    encoding: str | None = None
    """Of text without a byte-order mark. None is UTF-8."""
    tiers: tuple[Choice, ...] = ()
    """For glossed files."""
    columns: tuple[Choice, ...] = ()
    """For tables and MDF."""
    split_clitics: bool = False

    def __post_init__(self) -> None:
        try:
            "a".encode(self.encoding or "utf-8")
        except (LookupError, UnicodeError) as error:
            raise CmtbError(
                f"unknown encoding {self.encoding!r}.\n"
                "Give one of Python's names, such as cp1252, cp1251, latin-1 or mac-roman."
            ) from error


DEFAULT = ReadOptions()
