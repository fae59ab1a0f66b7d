"""The folder of a treebank, as it stands in UD's repositories."""

import datetime
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from cmtb_plugin.annotation.release import readme
from cmtb_plugin.annotation.release.splitting import PARTS, Split, split
from cmtb_plugin.catalogue.languages import ud_code
from cmtb_plugin.corpus.conll import read_conllu, write_conllu
from cmtb_plugin.corpus.lines import read_lines
from cmtb_plugin.corpus.sentence import Sentence
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.storage.atomic import check_writable, text_output

_FEWEST_SENTENCES, _FEWEST_WORDS = 20, 100
_LICENCE, _CONTRIBUTING = "LICENSE.txt", "CONTRIBUTING.md"
_ALLOWED = {_LICENCE, _CONTRIBUTING, "stats.xml", "eval.log", "not-to-release"}


class Repository:
    def __init__(self, folder: Path, language: str, name: str) -> None:
        if not re.fullmatch("[A-Z][A-Za-z]*", name):
            raise CmtbError(
                f"UD allows no treebank the name {name!r}.\n"
                "Give English letters only, the first a capital, as in --name Giella."
            )
        self.folder, self.language, self._name = folder, language, name
        self.title = readme.repository_name(language, name)
        code = f"{ud_code(language)}_{name.lower()}"
        self.files = {part: folder / f"{code}-ud-{part}.conllu" for part in PARTS}
        plain = folder / "README.txt"
        self._readme = plain if plain.exists() else folder / "README.md"

    def write(self, sentences: Sequence[Sentence], metadata: Mapping[str, str]) -> Split:
        """An earlier release hands on its split, its licence, and what its README says."""
        earlier = {part: list(read_conllu(x)) for part, x in self.files.items() if x.exists()}
        parts = split(sentences, earlier)
        old = self._text() or readme.new_readme(self.language, self._name, datetime.date.today())
        texts = {self._readme: readme.updated(old, parts, metadata)}
        licence = readme.metadata_of(texts[self._readme]).get("License")
        is_missing = not (self.folder / _LICENCE).exists()
        if licence in readme.LICENCES and (is_missing or "License" in metadata):
            texts[self.folder / _LICENCE] = readme.licence_text(licence)
        if not (self.folder / _CONTRIBUTING).exists():
            texts[self.folder / _CONTRIBUTING] = readme.CONTRIBUTING
        for path in texts:
            check_writable(path)
        for part, own in parts.parts.items():
            write_conllu(own, self.files[part])
        for part in earlier.keys() - parts.parts.keys():
            self.files[part].unlink()
        for path, text in texts.items():
            with text_output(path) as file:
                file.write(text)
        return parts

    def licence(self) -> str | None:
        return readme.metadata_of(self._text()).get("License")

    def obstacles(self, sentences: Sequence[Sentence]) -> Iterator[str]:
        """Those that the validator does not see."""
        if len(sentences) < _FEWEST_SENTENCES or sum(map(len, sentences)) < _FEWEST_WORDS:
            yield f"UD wants {_FEWEST_SENTENCES} sentences and {_FEWEST_WORDS} words at least."
        yield from readme.gaps_in(self._text())
        if not (self.folder / _LICENCE).exists():
            yield f"{_LICENCE} is missing."
        known = {*_ALLOWED, self._readme.name, *(path.name for path in self.files.values())}
        names = sorted(path.name for path in self.folder.iterdir())
        if others := [name for name in names if name not in known and not name.startswith(".")]:
            yield f"Other files belong in a folder not-to-release: {', '.join(others)}."

    def _text(self) -> str:
        lines = read_lines(self._readme) if self._readme.exists() else ()
        return "".join(f"{line}\n" for _, line in lines)
