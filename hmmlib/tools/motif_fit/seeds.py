"""Starting points for a motif search: enriched k-mers, each grown into a matrix on its own matches.

A k-mer of a `Shape` has so many letters, with a gap in their middle. It is counted once in each block that
holds it, so that a repeat in one place is no enrichment.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from hmmlib.compiling import kernel
from hmmlib.sites.background import MarkovBackground
from hmmlib.sites.dna import OTHER, complement, reverse_complement_kmers
from hmmlib.sites.runs import Bytes, Floats, Integers, Singles
from hmmlib.tools.motif_fit.blocks import Blocks
from hmmlib.tools.motif_fit.sample import Sample
from hmmlib.tools.motif_fit.tuning import (
    ALIKE,
    COMMON_BLOCKS,
    COMMON_TRIED,
    KMERS,
    KMERS_TRIED,
    MAX_WIDTH,
    MOST_MATCHES,
    NEIGHBOUR,
    PSEUDOCOUNT,
    STARTS,
    USUAL_MATCHES,
)
from hmmlib.vectors import load4

Positions: TypeAlias = NDArray[np.int32]


class Shape(NamedTuple):
    letters: int
    gap: int


class Start(NamedTuple):
    """A matrix and a number of sites to climb from."""

    pwm: Floats
    sites: float


Ranked = TypeVar("Ranked")


def shapes(widest: int) -> list[Shape]:
    """Those that fit in a motif of this width."""
    return [Shape(*shape) for shape in KMERS if sum(shape) <= widest] or [Shape(widest, 0)]


def block_counts(blocks: Blocks, rows: Bytes, shape: Shape, both_strands: bool) -> Singles:
    """How many blocks hold each k-mer, in all of `rows` together."""
    counts = np.zeros(4**shape.letters, np.float32)
    for row in rows:
        _index(row, blocks.starts, blocks.ends, *shape, both_strands, counts)
    return counts


def chain_counts(blocks: Blocks, chain: MarkovBackground, shape: Shape, both_strands: bool) -> Singles:
    """About how many blocks would hold each k-mer, if all followed `chain`."""
    front = shape.letters // 2 if shape.gap else 0
    chances = np.outer(_kmer_chances(chain, front), _kmer_chances(chain, shape.letters - front)).ravel()
    mirror = _mirror(shape.letters, both_strands)
    chances += np.where(mirror == np.arange(len(mirror)), 0, chances[mirror])
    windows = np.maximum(blocks.ends - blocks.starts - sum(shape) + 1, 0)
    roomy = int(np.count_nonzero(windows))
    return -roomy * np.expm1(-chances * np.float32(windows.sum() / max(roomy, 1)))


def _kmer_chances(chain: MarkovBackground, letters: int) -> Singles:
    chances, contexts = np.ones(1, np.float32), chain.contexts.astype(np.float32)
    for known in range(letters):
        rows = 4 ** min(known, chain.order)
        chances = (chances.reshape(-1, rows, 1) * contexts[rows : 2 * rows]).ravel()
    return chances


def seeds(
    sample: Sample, expected: dict[Shape, Singles], width: Callable[[Shape], int], both_strands: bool
) -> Iterator[Start]:
    """Seeds from the k-mers that more blocks hold than `expected`: each shape's best, then its second, ..."""
    grown: list[tuple[Floats, Floats]] = []
    blocks, ranked = sample.blocks, []
    for shape, means in expected.items():
        counts, mirror = np.zeros_like(means), _mirror(shape.letters, both_strands)
        index = _index(sample.codes, blocks.starts, blocks.ends, *shape, both_strands, counts)
        common = _in_most_blocks(counts, mirror, len(blocks.starts))
        kmers = np.append(_peaks(_surprise(counts, means, shape.letters), mirror, shape.letters), common)
        scores, pwms, sites = _grow_all(
            kmers, *shape, width(shape), mirror, both_strands, sample.codes, sample.chances, *index
        )
        # The most enriched k-mer leads, whatever the background says of it.
        order = [0, *(1 + np.argsort(-scores[1:], kind="stable")).tolist()]
        ranked += [
            (rank, -score, len(grown), i)
            for rank, (i, score) in enumerate(zip(order, scores[order].tolist(), strict=True))
        ]
        grown.append((pwms, sites))
    starts = (Start(grown[which][0][i], grown[which][1][i]) for *_, which, i in sorted(ranked))
    return (start for start in starts if start.sites > 0)


def _in_most_blocks(counts: Singles, mirror: Integers, blocks: int) -> Integers:
    """The commonest such k-mers. Counted once a block, they can show no surprise, however dense they are."""
    kmers = np.flatnonzero(counts > max(blocks / 2, COMMON_BLOCKS))
    kmers = kmers[kmers <= mirror[kmers]]
    return kmers[np.argsort(-counts[kmers], kind="stable")[:COMMON_TRIED]]


def distinct(
    ranked: Iterable[Ranked], pwm: Callable[[Ranked], Floats], both_strands: bool
) -> Iterator[Ranked]:
    """Up to `STARTS` of them, whose matrices resemble no earlier one at any shift."""
    earlier, ends, kept = np.empty(8 * MAX_WIDTH * STARTS), np.zeros(2 * STARTS + 1, np.int64), 0
    for each in ranked:
        if _add_if_new(pwm(each), earlier, ends, kept * (1 + both_strands), both_strands):
            kept += 1
            yield each
            if kept == STARTS:
                return


@kernel
def _add_if_new(pwm: Floats, earlier: Floats, ends: Integers, count: int, both_strands: bool) -> bool:
    """`earlier` holds `count` matrices end to end, less 1/4 and scaled to a norm of 1."""
    size, entries, norm = pwm.size, pwm.reshape(-1), 1e-24
    own = earlier[ends[count] :]
    for i in range(size):
        norm += (entries[i] - 0.25) ** 2
    for i in range(size):
        own[i] = own[2 * size - 1 - i] = (entries[i] - 0.25) / np.sqrt(norm)
    for k in range(count):
        for first in range(ends[k] + 4 - size, ends[k + 1], 4):
            total = load4(own, 0) * 0.0
            for x in range(max(first, ends[k]), min(first + size, ends[k + 1]), 4):
                total += load4(earlier, x) * load4(own, x - first)
            if total[0] + total[1] + total[2] + total[3] >= ALIKE:
                return False
    for strand in range(2 if both_strands else 1):
        ends[count + strand + 1] = ends[count + strand] + size
    return True


@cache
def _mirror(letters: int, both_strands: bool) -> Integers:
    return reverse_complement_kmers(letters) if both_strands else np.arange(4**letters)


@kernel
def _index(
    codes: Bytes,
    starts: Integers,
    ends: Integers,
    letters: int,
    gap: int,
    both_strands: bool,
    counts: Singles,
) -> tuple[Positions, Positions]:
    """Add to the block `counts`. Return where each k-mer last ends, and for each end the one before, or 0."""
    last, previous = np.zeros(4**letters, np.int32), np.empty(len(codes) + 1, np.int32)
    span, back_mask, kmer_mask = letters + gap, 4 ** (letters // 2) - 1, 4**letters - 1
    for start, end in zip(starts, ends):  # noqa: B905
        if codes[start] == OTHER:
            continue
        plus = minus = 0
        for x in range(start, end):
            base = codes[np.uint64(x)]
            plus, minus = plus << 2 | base, minus >> 2 | complement(base) << 2 * span - 2
            if x + 1 - start >= span:
                kmer = np.uint64((plus >> 2 * gap & ~back_mask | plus & back_mask) & kmer_mask)
                other = np.uint64(minus >> 2 * gap & ~back_mask | minus & back_mask) if both_strands else kmer
                count = counts[kmer] + np.float32(max(last[kmer], last[other]) <= start)
                counts[kmer] = counts[other] = count
                previous[np.uint64(x + 1)], last[kmer] = last[kmer], x + 1
    return last, previous


@kernel
def _surprise(counts: Singles, expected: Singles, letters: int) -> Singles:
    """Each k-mer's excess in standard deviations, with a share of its neighbours'. It spends `counts`."""
    excess, spare, quarter = counts, np.empty_like(counts), len(counts) // 4
    for kmer in range(len(counts)):
        excess[kmer] = (counts[kmer] - expected[kmer]) / np.sqrt(expected[kmer] + np.float32(0.5))
    own, shared = np.float32(1 - NEIGHBOUR), np.float32(NEIGHBOUR)
    for _ in range(letters):  # Smooth over the first letter, and make it the last.
        a, c, g, t = excess[:quarter], excess[quarter:], excess[2 * quarter :], excess[3 * quarter :]
        for rest in range(quarter):
            with_a, with_c, with_g, with_t = a[rest], c[rest], g[rest], t[rest]
            total = shared * (with_a + with_c + with_g + with_t)
            spare[4 * rest], spare[4 * rest + 1] = own * with_a + total, own * with_c + total
            spare[4 * rest + 2], spare[4 * rest + 3] = own * with_g + total, own * with_t + total
        excess, spare = spare, excess
    return excess


def _peaks(surprise: Singles, mirror: Integers, letters: int) -> Integers:
    """The most surprising k-mers, no two of them neighbours."""
    probe = surprise[:: len(surprise) // 2048 + 1]
    rank = max(0, len(probe) - 1 - 16 * KMERS_TRIED * len(probe) // len(surprise))
    high = np.flatnonzero(surprise >= np.partition(probe, rank)[rank])
    high = high[high <= mirror[high]]
    return _far_apart(high[np.argsort(-surprise[high], kind="stable")], mirror, letters)


@kernel
def _far_apart(kmers: Integers, mirror: Integers, letters: int) -> Integers:
    taken, peaks, found = np.zeros(len(mirror), np.bool_), np.zeros(KMERS_TRIED, np.int64), 0
    for kmer in kmers:
        if found < KMERS_TRIED and not (taken[kmer] or taken[mirror[kmer]]):
            for place in range(letters):
                for change in range(4):
                    taken[kmer ^ change << 2 * place] = True
            peaks[found], found = kmer, found + 1
    return peaks[: max(found, 1)]


@kernel
def _grow_all(
    kmers: Integers,
    letters: int,
    gap: int,
    width: int,
    mirror: Integers,
    both_strands: bool,
    codes: Bytes,
    chances: Singles,
    last: Positions,
    previous: Positions,
) -> tuple[Floats, Floats, Floats]:
    """A score, a matrix and a number of sites for each k-mer, from its matches and its neighbours'."""
    scores, pwms, sites = np.zeros(len(kmers)), np.empty((len(kmers), width, 4)), np.zeros(len(kmers))
    strands, before = 2 if both_strands else 1, (width - letters - gap) // 2
    read = min(len(codes), USUAL_MATCHES * 4**letters)
    room = min((1 + 3 * letters) * MOST_MATCHES, read) * strands
    windows, rarity, weights = np.empty((room, width), np.uint8), np.empty(room), np.empty(room)
    for k, kmer in enumerate(kmers):
        found = 0
        for change in range(1 + 3 * letters):
            variant = kmer ^ ((change - 1) % 3 + 1) << 2 * ((change - 1) // 3) if change else kmer
            for strand in range(strands):
                end = last[mirror[variant] if strand else variant]
                for _ in range(MOST_MATCHES):
                    if end <= len(codes) - read:
                        break
                    start = end + before - width if strand else end - letters - gap - before
                    end = previous[end]
                    if start < 0 or start + width > len(codes):
                        continue
                    product, letters_met = 1.0, 0
                    for i in range(width):
                        code = codes[np.uint64(start + i)]
                        windows[found, np.uint64(width - 1 - i if strand else i)] = (
                            complement(code) if strand else code
                        )
                        product *= chances[np.uint64(start + i)]
                        letters_met |= code
                    rarity[found], weights[found] = (
                        1 / (product * read * strands),
                        NEIGHBOUR if change else 1.0,
                    )
                    found += letters_met < OTHER
        score, count = _grow(windows[:found], rarity, weights[:found], pwms[k])
        scores[k], sites[k] = score * len(codes) / read, count * len(codes) / read
    return scores, pwms, sites


@kernel
def _grow(windows: Bytes, rarity: Floats, weights: Floats, pwm: Floats) -> tuple[float, float]:
    """A few EM steps on `pwm` that treat the windows as independent: only good enough to rank seeds."""
    width = len(pwm)
    for step in range(4):
        sites = weights.sum()
        pwm[:] = PSEUDOCOUNT
        for k in range(len(windows)):
            for i in range(width):
                pwm[i, windows[k, i]] += weights[k]
        scale = 1 / (sites + 4 * PSEUDOCOUNT)
        for i in range(width):
            for base in range(4):
                pwm[i, base] *= scale
        score = -sites
        for k in range(len(windows)):
            odds = sites * rarity[k]
            for i in range(width):
                odds *= pwm[i, windows[k, i]]
            weights[k] = odds / (1 + odds)
            if step == 3:
                score += np.log(1 + odds)
    return score, sites
