"""IBM Model 1 into an HMM (Vogel et al. 1996), both directions trained to agree."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from cmtb_plugin.alignment.base import Alignment, Alignments
from cmtb_plugin.alignment.grid import Block, Grid, LinkValues
from cmtb_plugin.alignment.words.encoder import with_encoder_evidence, word_similarities
from cmtb_plugin.alignment.words.hmm_kernels import (
    MAX_JUMP,
    Jumps,
    agreed_counts,
    hmm_posteriors,
    model1_posteriors,
)
from cmtb_plugin.alignment.words.lexical import Counts, LexicalAligner, LexicalModel
from cmtb_plugin.compiled import in_parallel
from cmtb_plugin.corpus.parallel import SentencePair
from cmtb_plugin.errors import check_range
from cmtb_plugin.progress import progress
from cmtb_plugin.storage.bundle import Bundle, nest, unnest

_WORDS_WITH_OWN_JUMPS = 150
_JUMP_SMOOTHING = 30.0
_START, _OTHER_WORD, _FIRST_OWN_CLASS = range(3)


@dataclass
class JumpModel:
    """Weights of jumps over one side. Frequent words have their own (He 2007)."""

    words: list[str]
    weights: np.ndarray

    @classmethod
    def initial(cls, types: Sequence[str], frequencies: np.ndarray) -> "JumpModel":
        frequent = np.argsort(-frequencies, kind="stable")[:_WORDS_WITH_OWN_JUMPS]
        weights = 1 / (1 + np.abs(np.arange(-MAX_JUMP, MAX_JUMP + 1, dtype=np.float32) - 1))
        rows = _FIRST_OWN_CLASS + len(frequent)
        return cls([types[index] for index in frequent], np.tile(weights, (rows, 1)))

    def classes(self, types: Sequence[str]) -> np.ndarray:
        own = {word: index for index, word in enumerate(self.words, _FIRST_OWN_CLASS)}
        return np.array([own.get(word, _OTHER_WORD) for word in types], np.uint32)

    def estimate(self, counts: np.ndarray) -> None:
        """A jump's weight is how often it was taken when it was on offer."""
        taken, offered = counts
        shared = (taken.sum(axis=0) + 1e-3) / (offered.sum(axis=0) + 1)
        weights = (taken + _JUMP_SMOOTHING * shared) / (offered + _JUMP_SMOOTHING)
        self.weights = np.maximum(weights / weights.sum(axis=1, keepdims=True), 1e-5).astype("f4")


@dataclass(kw_only=True)
class Hmm(LexicalAligner):
    name: ClassVar[str] = "hmm"

    model1_iterations: int = 3
    hmm_iterations: int = 5
    null_probability: float = 0.05
    encoder: str | None = None
    encoder_layer: int | None = None
    jumps: list[JumpModel] = field(init=False, repr=False, default_factory=list)
    """Over the source words, then over the target words."""

    def __post_init__(self) -> None:
        super().__post_init__()
        check_range("model1_iterations", self.model1_iterations, 1)
        check_range("hmm_iterations", self.hmm_iterations, 0)
        check_range("null_probability", self.null_probability, 0.001, 0.999)
        if self.encoder:
            self.threshold = 0.4

    def _train(self, pairs: Sequence[SentencePair]) -> None:
        self.table = self._train_on_grid(Grid(pairs)).lexical.table()

    def _align(self, pairs: Sequence[SentencePair]) -> Alignments:
        on_grid = self._on_new_grid(pairs)

        def align(block: Block) -> list[Alignment]:
            forward, reverse, _ = on_grid.posteriors(block, on_grid.weights(block))
            return list(map(Alignment, block.matrices(forward), block.matrices(reverse)))

        blocks = in_parallel(align, on_grid.grid.blocks)
        return Alignments([alignment for block in blocks for alignment in block])

    def state(self) -> Bundle:
        source, target = map(vars, self.jumps)
        return nest("table", self.table) | nest("source", source) | nest("target", target)

    def restore(self, state: Bundle) -> None:
        self.table = unnest("table", state)
        self.jumps = [JumpModel(**unnest(side, state)) for side in ("source", "target")]

    def _train_on_grid(self, grid: Grid) -> "HmmOnGrid":
        self.jumps = [
            JumpModel.initial(grid.entries.source_types, grid.source_frequencies),
            JumpModel.initial(grid.entries.target_types, grid.target_frequencies),
        ]
        on_grid = HmmOnGrid(self, grid, LexicalModel(grid, self))
        steps = [on_grid.model1_step] * self.model1_iterations
        steps += [on_grid.hmm_step] * self.hmm_iterations
        for step in progress(steps, "training hmm", "iterations"):
            step()
        return on_grid

    def _on_new_grid(self, pairs: Sequence[SentencePair]) -> "HmmOnGrid":
        grid = Grid(pairs)
        similarities = None
        if self.encoder:
            similarities = word_similarities(pairs, self.encoder, self.encoder_layer)
        return HmmOnGrid(self, grid, LexicalModel(grid, self).load(self.table), similarities)


class HmmOnGrid:
    """The HMM at work on one parallel text."""

    def __init__(
        self,
        hmm: Hmm,
        grid: Grid,
        lexical: LexicalModel,
        similarities: Sequence[np.ndarray] | None = None,
    ) -> None:
        self.grid, self.lexical = grid, lexical
        self._jumps, self._null = hmm.jumps, hmm.null_probability
        self._similarities = similarities
        self._classes = [
            jumps.classes(types) for jumps, types in zip(hmm.jumps, grid.entries[:2], strict=True)
        ]

    def weights(self, block: Block) -> LinkValues:
        weights = self.lexical.weights(block)
        if self._similarities is None:
            return weights
        return with_encoder_evidence(weights, self._similarities[block.pairs])

    def posteriors(
        self, block: Block, weights: LinkValues
    ) -> tuple[np.ndarray, np.ndarray, list[np.ndarray]]:
        """p(e_i | f_j) and p(f_j | e_i) for each cell, and each direction's counts of jumps."""
        sides = [
            Jumps(classes[words], jumps.weights, np.zeros((2, *jumps.weights.shape), np.float32))
            for jumps, classes, words in zip(
                self._jumps, self._classes, (block.source, block.target), strict=True
            )
        ]
        forward, reverse = hmm_posteriors(block, weights, self._null, *sides)
        return forward, reverse, [side.counts for side in sides]

    def links(self, block: Block, weights: LinkValues) -> LinkValues:
        """How likely each link is by both directions together, and each word to have none."""
        forward, reverse, _ = self.posteriors(block, weights)
        return agreed_counts(block, forward, reverse, True)

    def link_counts(self, blocks: Sequence[Block]) -> Counts:
        return self.expected_counts(blocks)[0]

    def model1_step(self) -> None:
        def expect(block: Block) -> LinkValues:
            forward, reverse = model1_posteriors(block, self.weights(block), self._null)
            # The product of two flat distributions would leave nearly all to null.
            return agreed_counts(block, forward, reverse, True)

        counts = self.lexical.new_counts()
        blocks = self.grid.blocks
        for block, expected in zip(blocks, in_parallel(expect, blocks), strict=True):
            counts.add(block, expected)
        self.lexical.estimate(counts)

    def hmm_step(self) -> None:
        counts, jump_counts = self.expected_counts(self.grid.blocks)
        self.lexical.estimate(counts)
        for jumps, side_counts in zip(self._jumps, jump_counts, strict=True):
            jumps.estimate(side_counts)

    def expected_counts(self, blocks: Sequence[Block]) -> tuple[Counts, list[np.ndarray]]:
        def expect(block: Block) -> tuple[LinkValues, list[np.ndarray]]:
            forward, reverse, jump_counts = self.posteriors(block, self.weights(block))
            return agreed_counts(block, forward, reverse, False), jump_counts

        counts = self.lexical.new_counts()
        totals = [np.zeros((2, *jumps.weights.shape)) for jumps in self._jumps]
        for block, (expected, jump_counts) in zip(blocks, in_parallel(expect, blocks), strict=True):
            counts.add(block, expected)
            for total, side_counts in zip(totals, jump_counts, strict=True):
                total += side_counts
        return counts, totals
