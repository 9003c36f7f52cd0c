"""Whether the composition drifts within blocks, and what a motif may gain by that."""

import math

import numpy as np

from hmmlib.compiling import kernel
from hmmlib.formulas import fitting
from hmmlib.sites.runs import Bytes, Floats, Integers
from hmmlib.tools.motif_fit.blocks import Blocks
from hmmlib.tools.motif_fit.climb import Candidate
from hmmlib.tools.motif_fit.steps import ALL_PAIRS, is_in, members
from hmmlib.tools.motif_fit.tuning import DRIFT_LAG, DRIFT_RANGE, DRIFTING, RUN

_DECAY = 1 - 1 / DRIFT_RANGE


def drifts(blocks: Blocks) -> dict[int, float]:
    """The score of each pair that drifts, and is not cut at."""
    rest = blocks.without()
    scores = {pair: drift(pair, *rest) for pair in ALL_PAIRS if pair not in blocks.cuts.pairs}
    return {pair: score for pair, score in scores.items() if score > DRIFTING}


def is_run(motif: Candidate) -> bool:
    """Whether it is mostly one base, which no drift of a pair would make."""
    return bool(motif.pwm.mean(0).max() > RUN)


def owed_to_drift(motif: Candidate, blocks: Blocks, inside: Integers) -> float:
    """The nats that `motif` owes to drifts too mild to cut at, as far as the bases not `inside` show them."""
    if is_run(motif) or not (pairs := drifts(blocks)):
        return 0.0
    rest, leanings = blocks.without(inside), motif.pwm - motif.background.probabilities
    steepness = {pair: max(drift(pair, *rest), 0) / math.sqrt(blocks.bases) for pair in pairs}
    gains = (_gain_from_drift(leanings @ members(pair), steepness[pair]) for pair in pairs)
    return motif.sites * max(sum(gains), 0)


@kernel
def drift(pair: int, codes: Bytes, starts: Integers, ends: Integers) -> float:
    """By how many standard errors nearby bases agree in being of `pair`, beyond their block's content.

    Two bases weigh less the further apart they are. The nearest are left out, since the chain explains them.
    """
    total, variance = 0.0, 1e-9
    for start, end in zip(starts, ends):  # noqa: B905
        block, size, count = codes[start:end], end - start, 0
        if size <= 2 * DRIFT_LAG:
            continue
        for base in block:
            count += is_in(pair, base)
        content = count / size
        recent = weight = squared_weight = products = weights = squared_weights = 0.0
        for x in range(DRIFT_LAG, size):
            recent = _DECAY * recent + (is_in(pair, block[x - DRIFT_LAG]) - content)
            weight, squared_weight = _DECAY * weight + 1, _DECAY**2 * squared_weight + 1
            products += recent * (is_in(pair, block[x]) - content)
            weights, squared_weights = weights + weight, squared_weights + squared_weight
        # Bases that are drawn without replacement disagree a little, and their products vary less.
        spread = content * (1 - content) * size / (size - 1)
        total += products + spread * weights / size
        variance += spread**2 * max(squared_weights - 2 * (weights / size) ** 2, 0)
    return total / math.sqrt(variance)


def _gain_from_drift(leanings: Floats, steepness: float) -> float:
    """About the nats that a site owes to a `drift` of this size for each root of a base.

    Its columns hold the pair so much more often than the background does. Notebook 7b derives the gain.
    """
    products = np.correlate(leanings, leanings, "full")[len(leanings) - 1 + DRIFT_LAG :]
    correlations = steepness * math.sqrt(1 - _DECAY**2) * _DECAY ** np.arange(len(products))
    return float(fitting.drift_gain(products, correlations).sum())
