import numpy as np
from hypothesis import given
from hypothesis import strategies as st

import hmmlib
from hmmlib.sites.runs import Runs
from hmmlib.tools.motif_fit.climb import PSEUDOCOUNT, climb


@given(st.integers(0, 10**6), st.integers(1, 9), st.booleans())
def test_more_cycles_never_lose_height(seed, width, both_strands):
    rng = np.random.default_rng(seed)
    truth = hmmlib.SiteModel(rng.dirichlet([0.4] * 4, width), 0.03, both_strands=both_strands)
    data, start = Runs(truth.sample(60, 10, seed=seed)), rng.dirichlet([3] * 4, width)
    motifs = [climb(data, start, 0.01, truth.background, both_strands, cycles=cycles) for cycles in range(5)]
    heights = [motif.log_ratio + PSEUDOCOUNT * np.log(motif.pwm).sum() for motif in motifs]
    assert np.diff(heights).min() > -1e-9 and heights[-1] > heights[0]
