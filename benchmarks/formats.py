"""How the time and memory of reading grow with a file.

    python -m benchmarks.formats DATA/formats/fieldwork

Each real file is read as it is, and with its records ten times over. Libraries are loaded first.
"""

import argparse
import copy
import logging
import re
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from xml.etree import ElementTree

from cmtb_plugin.corpus.bitexts import read_parallel
from cmtb_plugin.corpus.dictionaries import read_dictionary
from cmtb_plugin.segmentation.reading import read_glossed

TIMES = 10
READERS: dict[str, Callable[[Path], object]] = {
    "flextext/apalai.flextext": lambda path: read_glossed([path], "xx"),
    "elan/aingae.eaf": lambda path: read_glossed([path], "xx"),
    "elan/turkish.eaf": lambda path: read_glossed([path], "xx"),
    "toolbox/tuwari.txt": lambda path: read_glossed([path], "xx"),
    "sigmorphon/lez-dev-track2-uncovered": lambda path: read_glossed([path], "xx"),
    "lift/apalai.lift": lambda path: read_dictionary(path, "xx"),
    "mdf/enggano.db": lambda path: read_dictionary(path, "xx"),
    "usfm/42MRKahr.SFM": lambda path: read_parallel([path, path], "xx"),
    "ebible/hausa.txt": lambda path: read_parallel([path, path], "xx"),
    "tmx/utf16-en-fr.tmx": lambda path: read_parallel([path], "fr"),
}
_HOLDERS = {".flextext": ["."], ".lift": ["."], ".tmx": ["body"], ".eaf": ["TIME_ORDER", "TIER"]}
_LINKS = ("TIME_SLOT_", "ANNOTATION_ID", "ANNOTATION_REF", "PREVIOUS_ANNOTATION")
_HOUR = 3_600_000


def enlarge(path: Path, larger: Path) -> None:
    if path.suffix not in _HOLDERS:
        text = path.read_text("utf-8-sig")
        copies = (re.sub(r"\\id MRK", rf"\\id XX{n}", text) for n in range(TIMES))
        larger.write_text("\n".join(copies), "utf-8")
        return
    tree = ElementTree.parse(path)
    for holder in (x for name in _HOLDERS[path.suffix] for x in tree.findall(name)):
        records = list(holder)
        holder.extend(_later(record, n) for n in range(1, TIMES) for record in records)
    tree.write(larger, "utf-8")


def _later(record: ElementTree.Element, number: int) -> ElementTree.Element:
    """A copy with ids and times of its own."""
    record = copy.deepcopy(record)
    for element in record.iter():
        for key, value in element.items():
            if key.startswith(_LINKS):
                element.set(key, f"{value}-{number}")
            elif key == "TIME_VALUE":
                element.set(key, str(int(value) + number * _HOUR))
    return record


def measure(read: Callable[[Path], object], path: Path) -> tuple[float, float]:
    """The least CPU milliseconds of three runs, and the most megabytes that Python holds."""
    seconds = []
    for _ in range(3):
        start = time.process_time()
        read(path)
        seconds.append(time.process_time() - start)
    tracemalloc.start()
    read(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return 1000 * min(seconds), peak / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    logging.disable()
    print("| File | ms | Ten times | MB | Ten times |\n| --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as scratch:
        for name, read in READERS.items():
            larger = Path(scratch, Path(name).name)
            enlarge(folder / name, larger)
            (ms, mb), (more_ms, more_mb) = measure(read, folder / name), measure(read, larger)
            print(f"| {name} | {ms:.1f} | × {more_ms / ms:.1f} | {mb:.1f} | × {more_mb / mb:.1f} |")


if __name__ == "__main__":
    main()
