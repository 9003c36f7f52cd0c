"""Starting points for a motif search: enriched words, each grown into a matrix on its own matches."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hmmlib.compiling import kernel
from hmmlib.sites.background import MarkovBackground
from hmmlib.sites.runs import Bytes, Floats, Integers

Chances = NDArray[np.float32]
CUT = 4  # The code of every letter that is not a base.

_WORDS = 96  # tried for each gap
_NEIGHBOUR = 0.25  # What a match with one wrong letter is worth.
_MATCHES = 1000  # The most that are read for one word.
_ALIKE = 0.8  # Seeds that correlate better than this would climb to the same motif.


class Seed(NamedTuple):
    score: float
    pwm: Floats
    sites: float


def seeds(
    codes: Bytes,
    chances: Chances,
    background: MarkovBackground,
    width: int,
    both_strands: bool,
) -> list[Seed]:
    """Seeds, best first, from the words that `codes` holds more often than `background` expects.

    A word has up to eight letters, perhaps split by a gap, and sits in the middle of the motif.
    `chances` is the background probability of each base.
    """
    found, letters = [], min(width, 8)
    for gap in range(0, min(width - letters, 14) + 1, 2):
        counts, last, previous = _index(codes, letters, gap)
        mirror = _reverse_complements(letters) if both_strands else np.arange(4**letters)
        front = letters // 2 if gap else 0
        expected = np.outer(_word_chances(background, front), _word_chances(background, letters - front))
        surprise = _surprise(counts, expected.ravel() * counts.sum(), mirror, letters)
        for word in _peaks(surprise, mirror, letters):
            matches = _matches(
                word, letters, gap, width, mirror, both_strands, codes, chances, last, previous
            )
            if len(matches[0]):
                found.append(Seed(*_grow(*matches, 1 + both_strands)))
    return sorted(found, key=lambda seed: -round(seed.score, 6))


def distinct(ranked: Iterable[Seed], both_strands: bool) -> Iterator[Seed]:
    """The seeds that do not resemble an earlier one at any shift."""
    shapes: list[Floats] = []
    for seed in ranked:
        shape = (seed.pwm - 0.25).ravel()
        shape /= np.linalg.norm(shape) + 1e-12
        if all(np.correlate(shape, other, "full")[3::4].max() < _ALIKE for other in shapes):
            shapes += [shape, shape[::-1]] if both_strands else [shape]
            yield seed


@kernel
def base_chances(codes: Bytes, contexts: Floats) -> Chances:
    """The probability of each base given those before it, from `MarkovBackground.contexts`."""
    chances, full = np.ones(len(codes), np.float32), len(contexts) // 2
    row = 1
    for i in range(len(codes)):
        if codes[i] == CUT:
            row = 1
        else:
            chances[i] = contexts[row, codes[i]]
            row = 4 * row + codes[i]
            if row >= full:
                row = full | row & full - 1
    return chances


def _word_chances(background: MarkovBackground, letters: int) -> Floats:
    chances = np.ones(1)
    for known in range(letters):
        rows = 4 ** min(known, background.order)
        chances = (chances.reshape(-1, rows, 1) * background.contexts[rows : 2 * rows]).ravel()
    return chances


@cache
def _reverse_complements(letters: int) -> Integers:
    return np.arange(4**letters)[::-1].reshape((4,) * letters).T.ravel()


@kernel
def _index(codes: Bytes, letters: int, gap: int) -> tuple[NDArray[np.int32], ...]:
    """Each word's count, where it last ends, and for each end the one before (0 for none)."""
    counts, last = np.zeros(4**letters, np.int32), np.zeros(4**letters, np.int32)
    previous = np.empty(len(codes), np.int32)
    back_bits = 2 * (letters - letters // 2)
    back_mask, word_mask = (1 << back_bits) - 1, 4**letters - 1
    recent = run = 0
    for i in range(len(codes)):
        run = 0 if codes[i] == CUT else run + 1
        recent = recent << 2 | codes[i] & 3
        if run >= letters + gap:
            word = (recent >> 2 * gap & ~back_mask | recent & back_mask) & word_mask
            counts[word] += 1
            previous[i], last[word] = last[word], i
    return counts, last, previous


@kernel
def _surprise(counts: NDArray[np.int32], expected: Floats, mirror: Integers, letters: int) -> Floats:
    """Each word's excess in standard deviations, with a share of its neighbours' added."""
    excess = np.empty(len(counts))
    for word in range(len(counts)):
        mean = expected[word] + expected[mirror[word]]
        excess[word] = (counts[word] + counts[mirror[word]] - mean) / np.sqrt(mean + 0.5)
    spare, quarter = np.empty_like(excess), len(excess) // 4
    for _ in range(letters):  # Smooth over the first letter, and make it the last.
        for rest in range(quarter):
            total = 0.0
            for base in range(4):
                total += excess[base * quarter + rest]
            for base in range(4):
                spare[4 * rest + base] = (1 - _NEIGHBOUR) * excess[base * quarter + rest] + _NEIGHBOUR * total
        excess, spare = spare, excess
    return excess


def _peaks(surprise: Floats, mirror: Integers, letters: int) -> list[int]:
    """The most surprising words, no two of them neighbours."""
    level = np.quantile(surprise[::7], 1 - min(1, 16 * _WORDS / len(surprise)), method="lower")
    high = np.flatnonzero(surprise >= level)
    changes = np.r_[0, (np.arange(1, 4)[:, None] << 2 * np.arange(letters)).ravel()]
    taken, peaks = np.zeros(len(surprise), bool), []
    for word in high[np.argsort(-surprise[high].round(9), kind="stable")].tolist():
        if not (taken[word] or taken[mirror[word]]):
            taken[word ^ changes] = True
            peaks.append(word)
            if len(peaks) == _WORDS:
                break
    return peaks


@kernel
def _matches(
    word: int,
    letters: int,
    gap: int,
    width: int,
    mirror: Integers,
    both_strands: bool,
    codes: Bytes,
    chances: Chances,
    last: NDArray[np.int32],
    previous: NDArray[np.int32],
) -> tuple[Bytes, Floats, Floats]:
    """The windows around `word` and its neighbours: their bases, background probability and first weight."""
    most = (1 + 3 * letters) * 2 * _MATCHES
    windows, chance, weight = np.empty((most, width), np.uint8), np.empty(most), np.empty(most)
    before = (width - letters - gap) // 2
    found = 0
    for change in range(1 + 3 * letters):
        variant = word ^ ((change - 1) % 3 + 1) << 2 * ((change - 1) // 3) if change else word
        for strand in range(1 + both_strands):
            end = last[mirror[variant] if strand else variant]
            for _ in range(_MATCHES):
                if end == 0:
                    break
                start = end + 1 + before - width if strand else end + 1 - letters - gap - before
                end = previous[end]
                if start < 0 or start + width > len(codes):
                    continue
                product, cuts = 1.0, 0
                for i in range(width):
                    code = codes[start + i]
                    windows[found, width - 1 - i if strand else i] = code ^ 3 * strand
                    product *= chances[start + i]
                    cuts |= code
                chance[found], weight[found] = product, _NEIGHBOUR if change else 1.0
                found += cuts < CUT
    return windows[:found], chance[:found] * len(codes), weight[:found]


@kernel
def _grow(windows: Bytes, expected: Floats, weight: Floats, strands: int) -> tuple[float, Floats, float]:
    """A few EM steps that treat the windows as independent: only good enough to rank seeds."""
    for _ in range(4):
        sites = weight.sum()
        pwm = np.full((windows.shape[1], 4), 0.25)
        for k in range(len(windows)):
            for i in range(len(pwm)):
                pwm[i, windows[k, i]] += weight[k]
        pwm /= sites + 1
        score = -sites
        for k in range(len(windows)):
            odds = sites / strands / expected[k]
            for i in range(len(pwm)):
                odds *= pwm[i, windows[k, i]]
            weight[k] = odds / (1 + odds)
            score += np.log(1 + odds)
    return score, pwm, sites
