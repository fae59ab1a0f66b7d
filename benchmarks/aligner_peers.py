"""eflomal and fast_align with their advised settings, on the lower-cased words that ours see."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from cmtb_plugin.alignment.symmetrize import grow_diag_final_and
from cmtb_plugin.corpus.lines import Words, lookup_form
from cmtb_plugin.corpus.links import Link, read_links
from cmtb_plugin.corpus.parallel import SentencePair

Pairs = Sequence[SentencePair]
Ways = dict[str, list[set[Link]]]
"""The links of each pair, under each way to symmetrise."""


def run_eflomal(pairs: Pairs, bitext: Pairs) -> Ways:
    import eflomal

    everything = [*pairs, *bitext]
    with tempfile.TemporaryDirectory() as folder:
        paths = f"{folder}/forward", f"{folder}/reverse"
        eflomal.Aligner().align(
            [_line(pair.source) for pair in everything],
            [_line(pair.target) for pair in everything],
            links_filename_fwd=paths[0],
            links_filename_rev=paths[1],
        )
        forward, reverse = ([set(x.sure) for x in read_links(p)[: len(pairs)]] for p in paths)
    both = list(zip(forward, reverse, strict=True))
    return {
        "grow-diag-final-and": [grow_diag_final_and(*links) for links in both],
        "intersection": [one & other for one, other in both],
    }


def run_fast_align(pairs: Pairs, bitext: Pairs) -> Ways:
    """systran-align symmetrises by grow-diag-final-and itself."""
    import systran_align

    with tempfile.TemporaryDirectory() as folder:
        text, forward, reverse = (f"{folder}/{name}" for name in ("text", "forward", "reverse"))
        lines = (f"{_line(pair.source)} ||| {_line(pair.target)}\n" for pair in [*pairs, *bitext])
        Path(text).write_text("".join(lines), "utf-8")
        # fast_align's own `-d -o -v`. Without them it trains Model 1.
        systran_align.generate_alignment_probabilities(
            text,
            forward,
            reverse,
            favor_diagonal=True,
            optimize_tension=True,
            variational_bayes=True,
        )
        aligner = systran_align.Aligner(forward, reverse)
    found = [aligner.align(_line(p.source).split(" "), _line(p.target).split(" ")) for p in pairs]
    return {"grow-diag-final-and": [set(result["alignments"]) for result in found]}


PEERS = {"eflomal": run_eflomal, "fast_align": run_fast_align}


def _line(words: Words) -> str:
    return " ".join("_".join(lookup_form(word).split()) or "_" for word in words)
