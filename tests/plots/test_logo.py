import matplotlib.pyplot as plt
import numpy as np

import hmmlib
from hmmlib.plots.logo import plot_logo


def test_columns_are_as_tall_as_their_information():
    ax = plot_logo([[1, 0, 0, 0], [0.5, 0.5, 0, 0]])
    boxes = [patch.get_path().get_extents() for patch in ax.patches]
    np.testing.assert_allclose([max(box.y1 for box in boxes if box.x0 < x < box.x1) for x in (1, 2)], [2, 1])
    plt.close(ax.figure)


def test_bars_span_the_intervals():
    fit = hmmlib.fit_motif(["AAGAAGGA"] * 12, 8)
    ax = fit.plot()
    bar = ax.collections[0].get_segments()[0]
    bits = 2 + fit.pwm[0] @ np.log2(fit.pwm[0])
    low, high = (end[0, 0] for end in fit.interval())
    np.testing.assert_allclose(np.ptp(bar[:, 1]), bits * (high - low))
    plt.close(ax.figure)


def test_noise_gets_no_confident_logo():
    ax = hmmlib.fit_motif(hmmlib.MarkovBackground([0.25] * 4).sample(2000, seed=1), 10).plot()
    assert "No motif" in ax.texts[0].get_text() and not ax.collections
    assert len({patch.get_facecolor() for patch in ax.patches}) == 1
    plt.close(ax.figure)
