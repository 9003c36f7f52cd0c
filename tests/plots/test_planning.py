import matplotlib.pyplot as plt
import numpy as np
import pytest

from hmmlib import SiteModel, data, sequence_needed


def test_the_curves_fall_with_density_and_pass_through_the_plan():
    plan = sequence_needed(SiteModel(data.motif("GATA1").pwm, 0.02))
    ax = plan.plot()
    for line, length in zip(ax.lines, (plan.to_estimate, plan.to_detect, plan.paper), strict=True):
        assert tuple(line.get_xydata()[-1]) == (0.02, length)
        assert (np.diff(line.get_ydata()) < 0).all()
    plt.close(ax.figure)


@pytest.mark.filterwarnings("error")
def test_a_flat_motif_draws_and_says_that_no_amount_is_enough():
    figure, ax = plt.subplots()
    assert sequence_needed(SiteModel(np.full((6, 4), 0.25), 1e-3)).plot(ax) is ax
    figure.canvas.draw()
    assert all("no amount" in text.get_text() for text in ax.get_legend().get_texts())
    plt.close(figure)
