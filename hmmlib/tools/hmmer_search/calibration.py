"""The statistics that `hmmbuild` gives a model, by its method. pyhmmer has no call for them."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pyhmmer.easel import DigitalSequence, VectorU8
from pyhmmer.plan7 import HMM, Background
from scipy.signal import lfilter
from scipy.special import logsumexp
from scipy.stats import gumbel_r

from hmmlib.formulas.profile_steps import forward_step
from hmmlib.profiles.model import ProfileHMM
from hmmlib.profiles.parameters import I
from hmmlib.seeds import generator
from hmmlib.tools.hmmer_search.local_profile import Floats, LocalProfile

# HMMER's settings, except that Forward, which sets the E-values, gets five times its 200 random words.
_FILTER_WORDS, _FORWARD_WORDS, _TAIL = (200, 200), (1_000, 100), 0.04
_EDGE_EFFECT, _LONGER_HITS = 1.44, 1e-7
_LEAST_BITS, _NEGLIGIBLE = 0.01, 1e-16


class Calibration(NamedTuple):
    """Where the tail of each score lies on random words, and the `slope` of its logarithm, in bits."""

    msv: float
    viterbi: float
    forward: float
    slope: float


def calibrate(profile: ProfileHMM, hmm: HMM) -> Calibration:
    """The statistics of `profile`, of which `hmm` is pyhmmer's copy. Equal local profiles get equal ones."""
    local, background, rng = LocalProfile.of(profile), Background(hmm.alphabet), generator(0)
    if (information := hmm.M * hmm.mean_match_relative_entropy(background)) < _LEAST_BITS:
        raise ValueError(f"model {hmm.name!r} emits only HMMER's background, so it can have no E-values")
    slope = np.log(2) + _EDGE_EFFECT / information

    def random_words(shape: tuple[int, int]) -> NDArray[np.uint8]:
        chances = local.background / local.background.sum()
        return rng.choice(len(chances), shape, p=chances).astype(np.uint8)

    def location(bits: Floats) -> float:
        """Of a Gumbel law with this slope, by maximum likelihood. A word with no hit is not in its tail."""
        return float(-logsumexp(-slope * _finite(bits), b=1 / len(_finite(bits))) / slope)

    words = random_words(_FILTER_WORDS)
    # Forward's tail is exponential. It starts from where a Gumbel fit puts the top 4% of the scores.
    start = gumbel_r.isf(_TAIL, *gumbel_r.fit(_finite(local.bits(random_words(_FORWARD_WORDS)))))
    msv, viterbi = location(_msv_bits(hmm, words)), location(local.bits(words, best_path=True))
    return Calibration(msv, viterbi, float(start + np.log(_TAIL) / slope), float(slope))


def _finite(bits: Floats) -> Floats:
    return bits[np.isfinite(bits)]


def _msv_bits(hmm: HMM, words: NDArray[np.uint8]) -> Floats:
    """The scores of HMMER's first filter, which it rounds to bytes."""
    background = Background(hmm.alphabet)
    background.L = words.shape[1]
    optimized = hmm.to_profile(background, L=words.shape[1]).to_optimized()
    ceiling = (255 - optimized.base_b) / optimized.scale_b
    records = [DigitalSequence(hmm.alphabet, sequence=VectorU8(word)) for word in words]
    nats = [min(optimized.msv_filter(record), ceiling) - background.null1(record) for record in records]
    return np.array(nats) / np.log(2)


def longest_hit(profile: ProfileHMM) -> int:
    """A length that one path in ten million from M_1 to node n reaches, up to 20 n. `nhmmer` needs it."""
    limit, shortest = 20 * profile.length, 1
    matched, deleted = np.ones(1), np.zeros(1)  # by the number of letters so far, from `shortest` on
    for node in profile.arrays.transitions[1:-1]:
        stay = np.clip(node[I, I], _NEGLIGIBLE, 1 - 1 / limit)
        room = min(limit, 2 + int(np.log(_NEGLIGIBLE) / np.log(stay)))
        matched, deleted = np.pad([matched, deleted], [(0, 0), (0, room)])
        inserted = lfilter([0, 1], [1, -node[I, I]], forward_step(node.flat, (matched, 0, deleted))[I])
        onward, _, deleted = forward_step(node.flat, (matched, inserted, deleted))
        matched = np.append(0, onward[:-1])
        if not len(kept := np.flatnonzero((matched + deleted)[: limit - shortest] > _NEGLIGIBLE)):
            return limit
        matched, deleted = matched[kept[0] : kept[-1] + 1], deleted[kept[0] : kept[-1] + 1]
        shortest += int(kept[0])
    enough = np.flatnonzero(np.cumsum(matched + deleted) > 1 - _LONGER_HITS)
    return max(profile.length, shortest + int(enough[0]) + 1) if len(enough) else limit
