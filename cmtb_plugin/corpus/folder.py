"""The layout of a data folder."""

from dataclasses import dataclass
from pathlib import Path

from cmtb_plugin.corpus.parallel import BitextFiles
from cmtb_plugin.errors import CmtbError

STARTER = Path(__file__).parent.parent / "starter"
SAMPLE = (STARTER / "sample").resolve()
LIBRARY = (STARTER / "experiments" / "cmtb.libsonnet").resolve()
SAMPLE_MARKER = ".cmtb-sample"


@dataclass(frozen=True)
class DataFolder:
    """The files of one language pair. Each may have `.gz` after its name."""

    root: Path
    language: str
    source_language: str = "en"

    @property
    def is_sample(self) -> bool:
        return (self.root / SAMPLE_MARKER).exists()

    def find(self, name: str) -> Path | None:
        found = [path for path in (self.root / name, self.root / f"{name}.gz") if path.exists()]
        if len(found) > 1:
            raise CmtbError(f"both {found[0]} and {found[1]} exist.\nRemove one of them.")
        return found[0] if found else None

    def treebank(self) -> Path:
        """The source trees that have translations."""
        own, general = f"{self.language}/source.conllu", f"{self.source_language}/train.conllu"
        found = self.find(own) or self.find(general)
        if found is None:
            raise self.missing(general, "Fetch or add a treebank with `cmtb data`.")
        return found

    def translations(self) -> Path | None:
        return self.find(f"{self.language}/translations.txt")

    def bitext(self) -> list[BitextFiles]:
        names = [f"{self.language}/bitext.{side}" for side in (self.source_language, self.language)]
        source, target = map(self.find, names)
        if source and target:
            return [(source, target)]
        if source or target:
            raise self.missing(names[bool(source)], f"{source or target} needs its other side.")
        return []

    def check_sample_language(self) -> None:
        if not (self.root / self.language).is_dir():
            raise CmtbError(
                f"the embedded sample has English and Swedish only, not {self.language!r}.\n"
                "Set CMTB_DATA to your data folder."
            )

    def missing(self, name: str, cure: str) -> CmtbError:
        return CmtbError(f"{self.root / name} is missing.\n{cure}")
