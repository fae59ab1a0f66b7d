"""Word vectors in word2vec/fastText text format, and Brown cluster files."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from cmtb_plugin.corpus.lines import display_name, line_error, read_lines, split_tokens
from cmtb_plugin.errors import CmtbError
from cmtb_plugin.storage.atomic import PathLike, text_output

_FIELD = re.compile(r"[^ \t]+")


def read_vectors(path: PathLike) -> tuple[list[str], np.ndarray]:
    """Words and their vectors, (words, dimensions). The header is optional.

    A word may hold spaces, so the vector is taken from the end of its line.
    """
    words: list[str] = []
    rows: list[np.ndarray] = []
    announced = dimensions = None
    for number, line in read_lines(path):
        fields = _FIELD.findall(line)
        if not fields:
            continue
        if dimensions is None:
            if len(fields) == 2 and all(field.isdecimal() for field in fields):
                announced, dimensions = map(int, fields)
                continue
            dimensions = _count_final_numbers(fields)
        word = " ".join(fields[:-dimensions]) if dimensions else ""
        vector = _numbers(fields[-dimensions:])
        # "12 000" is a word; "otter 0.5" is a word and one number too many.
        spills = " " in word and "." in word and _numbers(word.split(" ")[-1:]) is not None
        if not word or vector is None or spills:
            raise line_error(
                path,
                number,
                f"{_count_final_numbers(fields)} dimensions where {dimensions or 'some'} are "
                "expected.\nGive a word and its numbers, with spaces between them.",
            )
        words.append(word)
        rows.append(vector)
    if not words:
        raise CmtbError(f"{display_name(path)} holds no vector.")
    if announced not in (None, len(words)):
        raise CmtbError(
            f"{display_name(path)}: the header announces {announced:,} words, "
            f"but {len(words):,} follow.\nMend or remove the header if the file is cut on purpose."
        )
    return words, np.stack(rows)


def write_vectors(words: Sequence[str], vectors: np.ndarray, path: PathLike | None) -> None:
    with text_output(path) as file:
        file.write(f"{len(words)} {vectors.shape[1]}\n")
        for word, vector in zip(words, vectors.tolist(), strict=True):
            file.write(f"{word} {' '.join(f'{value:.5f}' for value in vector)}\n")


def read_clusters(path: PathLike) -> dict[str, str]:
    """Each word's cluster, from lines `cluster word [count]`."""
    clusters: dict[str, str] = {}
    for number, line in read_lines(path):
        if line.strip():
            line = line.strip(" \t")
            fields = line.split("\t") if "\t" in line else split_tokens(line)
            if len(fields) not in (2, 3) or not fields[0].strip().isdecimal():
                raise line_error(
                    path, number, "a cluster's bits, a word and a count, with tabs, are expected."
                )
            clusters.setdefault(fields[1].strip(" "), fields[0].strip())
    if not clusters:
        raise CmtbError(f"{display_name(path)} holds no cluster.")
    return clusters


def write_clusters(clusters: Iterable[tuple[str, str]], path: PathLike) -> None:
    with text_output(path) as file:
        file.writelines(f"{cluster}\t{word}\n" for word, cluster in clusters)


def _numbers(fields: Sequence[str]) -> np.ndarray | None:
    try:
        values = np.array(fields, dtype=np.float32)
    except ValueError:
        return None
    return values if np.isfinite(values).all() else None


def _count_final_numbers(fields: Sequence[str]) -> int:
    count = 0
    while count < len(fields) - 1 and _numbers([fields[-1 - count]]) is not None:
        count += 1
    return count
