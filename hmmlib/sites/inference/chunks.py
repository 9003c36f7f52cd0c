"""The stream in chunks that are solved on all cores, in memory that does not follow its length."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

import numpy as np

from hmmlib.sites.inference import recursion
from hmmlib.sites.inference.overlaps import GRAIN, extent
from hmmlib.sites.inference.weights import Factors
from hmmlib.sites.runs import Excerpt, Floats, Stream, encode
from hmmlib.threads import map_threads
from hmmlib.vectors import aligned

CHUNK = 1 << 18  # windows whose posterior a thread holds at a time
NO_CHANCES = np.empty((0, 2))
Result = TypeVar("Result")


class _Span(NamedTuple):
    """The windows from `start` to `end` of the stream, with overlaps out to `low` and `high`."""

    low: int
    start: int
    end: int
    high: int


class Chunk(NamedTuple):
    """The windows from `start` to `end` of an excerpt that begins at `origin`, and is solved from `first`.

    Most chunks stand alone between their overlaps. The others are links of a chain, and are worked on in
    turn: `states` joins them to their neighbours, and `first` is above 0 in all but the first link.
    """

    excerpt: Excerpt
    start: int
    end: int
    origin: int
    factors: Factors
    first: int = 0
    states: tuple[Floats, Floats] | None = None

    @property
    def windows(self) -> tuple[Excerpt, int, int]:
        """The arguments with which most kernels begin."""
        return self.excerpt, self.start, self.end

    def new_chances(self) -> Floats:
        """Room for a probability for each window and strand."""
        return aligned(2 * len(self.excerpt.fourmers)).reshape(-1, 2)

    def solve(self, posterior: Floats = NO_CHANCES, filtered: Floats = NO_CHANCES) -> float:
        """This chunk's share of log Z, filling the arrays that are given."""
        if self.states is None:
            return recursion.solve(self.factors, *self.windows, posterior, filtered)
        return recursion.solve_in_logs(
            self.factors, *self.windows, posterior, filtered, self.first, *self.states
        )


def map_chunks(
    work: Callable[[Chunk], Result],
    stream: Stream,
    factors: Factors,
    size: float = 1,
    held: int = 256,
    backwards: bool = True,
) -> Iterator[Result]:
    """`work` on each chunk of about `size * CHUNK` windows, in order, with at most `held` results in memory.

    Without `backwards`, `work` asks for no posteriors.
    """
    step = int(size * CHUNK)

    def attempt(span: _Span) -> Result | _Span:
        fits_lanes = factors.root == 1 and span.end - span.start <= step + CHUNK
        return work(_chunk(stream, factors, span)) if fits_lanes else span

    def run(starts: range) -> list[Result | _Span]:
        spans = (_Span(*extent(stream, factors, start, step)) for start in starts)
        return [attempt(span) for span in spans if span.end > span.start]

    starts = range(0, stream.positions[-1], step)
    for first in range(0, len(starts), held):
        wave = starts[first : first + held]
        each = 1 + len(wave) // 32  # handing a thread its task costs a fifth of a chunk
        for results in map_threads(run, [wave[i : i + each] for i in range(0, len(wave), each)]):
            for result in results:
                if isinstance(result, _Span):
                    yield from map(work, _chain(stream, factors, result, step, backwards))
                else:
                    yield result


def map_windows(work: Callable[[Chunk], Result], stream: Stream, factors: Factors) -> list[Result]:
    """`work` on each chunk, where it only weighs windows, so that any cut will do."""
    size = int(stream.positions[-1])

    def run(start: int) -> Result:
        end = min(start + CHUNK, size)
        return work(_chunk(stream, factors, _Span(start - factors.order, start, end, end)))

    return map_threads(run, range(0, size, CHUNK))


def _chunk(stream: Stream, factors: Factors, span: _Span) -> Chunk:
    excerpt = encode(stream, span.low, span.high + factors.width)
    return Chunk(excerpt, span.start - span.low, span.end - span.low, span.low, factors)


def _chain(stream: Stream, factors: Factors, span: _Span, step: int, backwards: bool) -> Iterator[Chunk]:
    """The chunks of a span that cannot be cut, such as a perfect repeat of the motif, or that overflows.

    For posteriors, a pass in each direction first finds the exact state that follows each chunk.
    """
    cuts = [*range(span.start, span.end, step), span.end, span.high]

    def link(k: int, before: Floats, after: Floats) -> Chunk:
        first = GRAIN if k else 0  # room for the Markov context
        bounds = _Span(cuts[k] - first if k else span.low, cuts[k], cuts[k + 1], cuts[k + 1])
        return _chunk(stream, factors, bounds)._replace(first=first, states=(before, after))

    befores, afters = np.zeros((2, len(cuts), factors.width + 1))
    afters[:, -1] = 1
    if backwards:
        for k in range(len(cuts) - 2):
            befores[k + 1] = befores[k]
            link(k, befores[k + 1], afters[k]).solve()
        for k in range(len(cuts) - 2, 0, -1):
            afters[k - 1] = afters[k]
            chunk = link(k, befores[k], afters[k - 1])
            chunk.solve(chunk.new_chances())
    return (link(k, befores[0], afters[k]) for k in range(len(cuts) - 2))
