"""A bilingual word list."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from typing_extensions import Self

from cmtb_plugin.catalogue.languages import display_name, ud_code
from cmtb_plugin.corpus.dictionaries import read_dictionary
from cmtb_plugin.corpus.word_list import Entry, format_entry, read_entries
from cmtb_plugin.data.findings import ERROR, WARNING, Finding
from cmtb_plugin.data.folder import DataFolder, language_folders, named_files
from cmtb_plugin.data.profiles import Known, Profile, look_alikes, named_letters
from cmtb_plugin.data.resource import Contents, Request, Resource
from cmtb_plugin.data.sources import USUAL_PIVOT

if TYPE_CHECKING:
    from cmtb_plugin.data.language import LanguageData

_LEAST_SHARE_IN_THE_TEXT = 0.02
_BY_CHANCE = 5


class WordList(Resource[list[Entry]]):
    flag = "word-list"
    help = "a source word and a target word in each row of a table; or LIFT or MDF"
    noun = "a word list"
    file_name = "dictionary.tsv"

    @classmethod
    def find(cls, folder: DataFolder) -> list[Self]:
        homes = [(USUAL_PIVOT, folder.home), *language_folders(folder.home).items()]
        return [
            cls(DataFolder(folder.root, folder.language, pivot), (path,))
            for pivot, home in homes
            for path in named_files(home, cls.file_name)
        ]

    @classmethod
    def given(cls, arguments: Sequence[str], request: Request) -> Iterator[tuple[Self, Contents]]:
        lists = read_dictionary(arguments[0], request.language, request.pivot, request.options)
        for pivot, entries in lists.items():
            folder = request.folder(pivot)
            folder.check_pair()
            home = folder.home if ud_code(pivot) == USUAL_PIVOT else folder.pair_home
            path = home / cls.file_name
            yield cls(folder, (path,)), {path: list(map(format_entry, entries))}

    def read(self) -> list[Entry]:
        return read_entries(self.path)

    def lines(self) -> list[str]:
        return [entry.word for entry in self.content]

    @property
    def is_running_text(self) -> bool:
        return False

    @property
    def description(self) -> str:
        return f"a word list with {display_name(self.folder.source_language)}"

    def amount(self) -> str:
        return f"{len(self.content):,} entries with {display_name(self.folder.source_language)}"

    def faults(self, others: Sequence[Resource[Any]], known: Known) -> Iterator[Finding]:
        pivot, text = ud_code(self.folder.source_language), _all_text(others)
        columns = Profile([entry.pivot_word for entry in self.content]), self.profile

        def found_in(profile: Profile) -> list[int]:
            return [len(profile.words.keys() & column.words.keys()) for column in columns]

        in_pivot, in_text = found_in(known.get(pivot, Profile([]))), found_in(text)
        in_others = {code: found_in(profile)[0] for code, profile in known.items()}
        nearest = max(in_others, key=in_others.__getitem__)
        if (
            in_pivot[1] > 2 * in_pivot[0] + _BY_CHANCE
            or in_text[0] > 2 * in_text[1] + _BY_CHANCE > in_pivot[0]
        ):
            cure = f"Put the {display_name(pivot)} word first."
            yield Finding(ERROR, f"{self.path} seems to have its columns swapped.\n{cure}")
        elif pivot in known and in_others[nearest] > 3 * in_pivot[0] + 2 * _BY_CHANCE:
            yield Finding(
                WARNING,
                f"The first column of {self.path} looks like {display_name(nearest)}, not "
                f"{display_name(pivot)}. If it is, add the list with --source-lang {nearest}.",
            )
        elif letters := look_alikes(self.profile, text):
            yield Finding(
                WARNING,
                f"{self.path} has look-alike letters, which are read as those of your text: "
                f"{named_letters(letters)}.",
            )
        elif text.is_enough_to_judge and (
            in_text[1] < _LEAST_SHARE_IN_THE_TEXT * len(self.profile.words)
        ):
            yield Finding(
                WARNING,
                f"Only {in_text[1]:,} of the {len(self.profile.words):,} words of {self.path} are "
                "in your text. Check its language and spelling.",
            )

    def add_to(self, data: "LanguageData", others: Sequence[Resource[Any]]) -> None:
        letters = look_alikes(self.profile, _all_text(others))
        capitals = {a.upper(): b.upper() for a, b in letters.items() if len(a.upper()) == 1}
        table = str.maketrans(capitals | letters)
        data.entries.setdefault(ud_code(self.folder.source_language), []).extend(
            entry._replace(word=entry.word.translate(table)) for entry in self.content
        )


def _all_text(resources: Sequence[Resource[Any]]) -> Profile:
    joined = Profile([])
    for resource in resources:
        if resource.is_running_text:
            joined.words.update(resource.profile.words)
    return joined
