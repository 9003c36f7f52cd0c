from collections import Counter
from itertools import chain, combinations, repeat
from math import comb

import numpy as np
import pytest
from scipy.special import logsumexp

from hmmlib.tools.motif_fit import tuning
from hmmlib.tools.motif_fit.climb import Candidate
from hmmlib.tools.motif_fit.significance import CHEAP, COSTLY, LEVEL, _importance_draws, sequential_p_value


@pytest.mark.parametrize("schedule", [CHEAP, COSTLY])
def test_the_sequential_p_value_is_exact_and_just_reaches_the_level(schedule):
    """Without a motif, the data's rank among all permutations is uniform. Only the first two wins matter."""
    size, chances = schedule.most, Counter()
    for wins in range(3):
        for places in combinations(range(size), wins):
            later = size - 1 - places[-1] if wins == 2 else 0
            chance = sum(comb(later, k) / comb(size, wins + k) for k in range(later + 1)) / (size + 1)
            drawn = chain((i in places for i in range(size)), repeat(None))
            chances[sequential_p_value(drawn, schedule)[0]] += chance
    values = sorted(chances)
    assert np.cumsum([chances[value] for value in values]) == pytest.approx(values)
    share = LEVEL * (1 - tuning.EVIDENCE_SHARE)
    assert 0.95 * share < max(value for value in values if value < share)


def test_the_importance_weights_average_over_the_prior():
    counts = np.array([[3.0, 1, 0, 0], [0, 0, 4, 0]])
    motif, rng = Candidate(counts / 4, 0.01, None, True, 0.0, counts), np.random.default_rng(0)
    terms = []
    for _ in range(1500):
        models, weights = _importance_draws(motif, 1, rng)
        for (pwm, fugacity), weight in zip(models, weights, strict=True):
            if abs(np.log(fugacity / motif.fugacity)) < 0.5:
                terms.append(weight + (counts * np.log(pwm)).sum())
    prior = [rng.dirichlet([a] * 4, 100_000) for a in tuning.PRIOR_SHARPNESS]
    expected = np.prod([np.mean([np.prod(q**row, 1) for q in prior]) for row in counts]) / 24
    assert np.exp(logsumexp(terms)) / 6000 == pytest.approx(expected, rel=0.06)
