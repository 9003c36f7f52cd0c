"""What the data are compared with: each block's own shuffles, or pieces of control sequence.

Either way a block has rivals, and without a motif nothing tells it from them.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from typing import ClassVar, TypeAlias

import numpy as np

from hmmlib.compiling import kernel
from hmmlib.formulas import fitting
from hmmlib.sites.dna import OTHER
from hmmlib.sites.inference.recursion import log_partitions
from hmmlib.sites.runs import Bytes, Floats, Integers, Singles
from hmmlib.tools.motif_fit import tuning
from hmmlib.tools.motif_fit.blocks import Blocks, copy_ranges, cut, fixed_stream, typical_length
from hmmlib.tools.motif_fit.codons import has_reading_frame
from hmmlib.tools.motif_fit.local_background import LocalBackground
from hmmlib.tools.motif_fit.sample import Sample, excerpt_of, factors_of
from hmmlib.tools.motif_fit.seeds import Shape, block_counts, chain_counts
from hmmlib.tools.motif_fit.shuffles import shuffles

_BATCH = 1 << 17  # letters of rivals that are weighed at a time, unless one row has more
# With these limits, which treat blocks and rivals alike, no weight and no sum of Z overflows.
_LEAST_CHANCE, _MOST_FUGACITY, _MOST_LOG_PARTITION = np.float32(0.01), 1e20, 600.0

Model: TypeAlias = tuple[Floats, float]  # a matrix and a fugacity


class Null(ABC):
    """The data's `blocks`, and a `background` that is the same for every permutation of them."""

    blocks: Blocks
    background: LocalBackground
    hedges: ClassVar[dict[float, float]] = {0.0: 1.0}

    @property
    @abstractmethod
    def rivals(self) -> Bytes:
        """Rows like the blocks' codes, for a search to compare them with. A missing rival is all `OTHER`."""

    @abstractmethod
    def expected(self, shape: Shape, both_strands: bool) -> Singles:
        """How many blocks would hold each k-mer. It is the same for every permutation."""

    @abstractmethod
    def permuted(self, rng: np.random.Generator) -> tuple[Bytes, Bytes]:
        """Codes and rivals that, without a motif, might as well have been the data's."""

    @abstractmethod
    def witnesses(self, count: int, rng: np.random.Generator) -> Iterable[Bytes]:
        """Up to `count` rows of rivals to take the evidence against, in batches."""

    def sample(self, codes: Bytes) -> Sample:
        return Sample(self.blocks, codes, self.background.chances(self.blocks, codes))

    def contrasts(
        self, motifs: Sequence[Model], both_strands: bool, codes: Bytes, rivals: Iterable[Bytes]
    ) -> Floats:
        """For each matrix and fugacity, in nats: how much better than chance it tells blocks from rivals."""
        weigh = partial(partitions, self.blocks, self.background, motifs, both_strands)
        own = weigh(codes[None])[:, 0]
        others, count = np.zeros_like(own), np.zeros(own.shape[1])
        for batch in rivals:
            present = batch[:, self.blocks.starts] != OTHER
            others += (weigh(batch) * present).sum(1)
            count += present.sum(0)
        evidence = fitting.block_evidence(own, others, count)
        terms = [
            np.log(fitting.hedged_evidence(evidence, hedge)).sum(1) + np.log(prior)
            for hedge, prior in self.hedges.items()
        ]
        return np.logaddexp.reduce(terms)

    def batches(self, rows: Bytes) -> Iterator[Bytes]:
        size = max(_BATCH // rows.shape[1], 1)
        return (rows[first : first + size] for first in range(0, len(rows), size))


def partitions(
    blocks: Blocks, background: LocalBackground, motifs: Sequence[Model], both_strands: bool, rows: Bytes
) -> Floats:
    """Z of each motif, row and block."""
    chances = np.maximum(background.chances(blocks, rows), _LEAST_CHANCE)
    # No window of a block holds a spacer, so all can pass for one run.
    excerpt, largest = excerpt_of(rows.ravel(), chances.ravel(), np.array([0, rows.size + 1]))
    offsets = np.arange(0, rows.size, rows.shape[1])[:, None]
    starts, ends = (offsets + blocks.starts).ravel(), (offsets + blocks.ends).ravel()
    models = (factors_of(pwm, min(z, _MOST_FUGACITY), both_strands, largest) for pwm, z in motifs)
    logs = np.array([log_partitions(factors, excerpt, starts, ends) for factors in models])
    return np.exp(np.minimum(logs, _MOST_LOG_PARTITION)).reshape(len(motifs), len(rows), -1)


class Shuffles(Null):
    """The null that each block is a Markov chain of its own, of this `order`. Codons have a `period` of 3."""

    def __init__(self, blocks: Blocks, order: int) -> None:
        self.blocks, self._order = blocks, order
        self.period = 3 if has_reading_frame(blocks.codes) else 1
        self.background = LocalBackground.fit(blocks, blocks.codes, order)

    @cached_property
    def rivals(self) -> Bytes:
        return self._draw(tuning.rivals_in_search(self.blocks.bases), fixed_stream())

    def expected(self, shape: Shape, both_strands: bool) -> Singles:
        # Where one chain serves, counts in a few shuffles would only add their own noise.
        if self.period == 1 and self.background.is_even:
            return chain_counts(self.blocks, self.background.central, shape, both_strands)
        rivals = self.rivals[: max(len(self.rivals) // 2, 4)]
        return block_counts(self.blocks, rivals, shape, both_strands) / np.float32(len(rivals))

    def permuted(self, rng: np.random.Generator) -> tuple[Bytes, Bytes]:
        return self._draw(1, rng)[0], self.rivals

    def witnesses(self, count: int, rng: np.random.Generator) -> Iterable[Bytes]:
        size = max(_BATCH // len(self.blocks.codes), 4)
        for first in range(0, count, size):
            yield from self.batches(self._draw(min(size, count - first), rng))

    def _draw(self, count: int, rng: np.random.Generator) -> Bytes:
        blocks = self.blocks
        return shuffles(blocks.codes, *blocks.parts, self._order, self.period, count, rng)


class Controls(Null):
    """The null that each block is like the pieces of control, of its own length, that are dealt to it.

    `data` and `control` are the starts and lengths of runs in `letters`. Each block stands as a run of its
    own, since the pieces do. Short controls leave the blocks `shortened`.
    """

    hedges = tuning.HEDGES  # Controls may hold the motif too, only less often.

    def __init__(
        self,
        letters: Bytes,
        data: tuple[Integers, Integers],
        control: tuple[Integers, Integers],
        order: int,
        width: int,
    ) -> None:
        starts, ends = cut(*data, longest=max(typical_length(control[1]), 2 * width))
        self.blocks = blocks = Blocks(letters, starts, ends - starts, whole=True)
        self.shortened = len(starts) > len(cut(*data)[0])
        count = min(tuning.rivals_in_search(blocks.bases), -(-control[1].sum() // blocks.bases))
        rng = fixed_stream()
        turns, stock = rng.permutation(len(starts)), rng.permutation(len(control[0]))
        turns = turns[np.argsort(-blocks.lengths[turns], kind="stable")]
        self._rows = np.full((count + 1, len(blocks.codes)), OTHER, np.uint8)
        self._rows[0] = blocks.codes
        pieces = _deal(control[0][stock], control[1][stock], blocks.lengths[turns], count)
        for row, origins in zip(self._rows[1:], pieces, strict=True):
            dealt = turns[origins >= 0]
            copy_ranges(letters, origins[origins >= 0], blocks.lengths[dealt], row, blocks.heads[dealt])
        self.background = LocalBackground.fit(blocks, self._rows, order)

    @property
    def rivals(self) -> Bytes:
        return self._rows[1:]

    @property
    def coverage(self) -> float:
        """The share of the data's bases that were dealt a piece. The rest add nothing to the test."""
        return int(np.count_nonzero(self._rows[1] != OTHER)) / self.blocks.bases

    def expected(self, shape: Shape, both_strands: bool) -> Singles:
        share = self.blocks.bases / np.count_nonzero(self._rows != OTHER)
        return block_counts(self.blocks, self._rows, shape, both_strands) * np.float32(share)

    def permuted(self, rng: np.random.Generator) -> tuple[Bytes, Bytes]:
        present = (self._rows[:, self.blocks.starts] != OTHER).sum(0)
        chosen = np.repeat(rng.integers(present), self.blocks.lengths + 1)[None]
        rows = self._rows.copy()
        codes = np.take_along_axis(rows, chosen, 0)[0]
        np.put_along_axis(rows, chosen, self._rows[:1], 0)
        return codes, rows[1:]

    def witnesses(self, count: int, rng: np.random.Generator) -> Iterable[Bytes]:
        return self.batches(self.rivals[:count])


@kernel
def _deal(starts: Integers, lengths: Integers, wanted: Integers, rounds: int) -> Integers:
    """Where a piece of each wanted length begins in each round, or -1. It is cut from the shortest run."""
    starts, lengths, longest = starts.copy(), lengths.copy(), wanted.max() + 1
    pieces = np.full((rounds, len(wanted)), -1)
    # A stack of runs for each length, the last for all longer ones. `below` links each.
    tops, below = np.full(longest + 1, -1), np.empty(len(starts), np.int64)
    for run in range(len(starts)):
        size = min(lengths[run], longest)
        below[run], tops[size] = tops[size], run
    for dealt in pieces:
        for i, length in enumerate(wanted):
            size = length
            while size <= longest and tops[size] < 0:
                size += 1
            if size <= longest:
                run = tops[size]
                tops[size], dealt[i] = below[run], starts[run]
                starts[run], lengths[run] = starts[run] + length, lengths[run] - length
                size = min(lengths[run], longest)
                below[run], tops[size] = tops[size], run
    return pieces
