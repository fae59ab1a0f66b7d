"""A lexicon as the text files that other tools, and our own `vector_files`, read."""

from pathlib import Path

import numpy as np

from cmtb_plugin.corpus.word_tables import write_clusters, write_vectors
from cmtb_plugin.lexicon.tables import Lexicon


def write_lexicon(lexicon: Lexicon, folder: Path | None) -> None:
    """Without a folder, all vectors go to standard output, each word after its language."""
    tables = lexicon.tables
    if folder is None:
        words = [f"{code}:{word}" for code, table in tables.items() for word in table.words]
        write_vectors(words, np.concatenate([table.vectors for table in tables.values()]), None)
        return
    bits = len(f"{len(lexicon.centroids) - 1:b}")
    for code, table in tables.items():
        write_vectors(table.words, table.vectors, folder / f"{code}.vec")
        names = (f"{cluster:0{bits}b}" for cluster in table.clusters)
        write_clusters(zip(table.words, names, strict=True), folder / f"{code}.clusters")
