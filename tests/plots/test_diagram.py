from fractions import Fraction

import matplotlib.pyplot as plt
import pytest
import sympy as sp
from matplotlib.patches import FancyArrow

from hmmlib import ProfileHMM, data
from tests.profiles.examples import random_profile


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def labels(ax):
    return [text.get_text() for text in ax.texts]


def gaps(x, y, **options):
    return ProfileHMM([{"MM": x, "MI": 1 - x, "IM": y, "II": 1 - y}] * 2, [["1/2", "1/2"]], **options)


@pytest.mark.parametrize("topology", ["no-delete", "plan7", "standard"])
def test_there_is_an_arrow_for_each_transition_and_no_other(topology):
    profile = random_profile(0, 3, topology)
    ax = profile.plot()
    assert sum(isinstance(patch, FancyArrow) for patch in ax.patches) == sum(map(len, profile.transitions))
    assert ("$D_{2}$" in labels(ax)) == (topology != "no-delete")


def test_labels_are_symbols_fractions_or_decimals():
    ax = gaps(sp.Symbol("x"), sp.Rational(1, 3), alphabet="AB").plot()
    ax.figure.canvas.draw()
    assert {"$x$", "$1 - x$", "1/3", "2/3", "0.5"} <= set(labels(ax))
    assert "0.123" in labels(gaps(0.123456, 0.5, alphabet="AB").plot())


def test_a_long_model_shows_a_window_and_says_so():
    ax = data.profile("fn3").plot(nodes=(83, 87))
    assert {"$M_{83}$", "End"} <= set(labels(ax)) and "Begin" not in labels(ax)
    assert ax.get_title() == "fn3, nodes 83 to 86 of 86"
    assert "$M_{7}$" not in labels(data.profile("fn3").plot())


@pytest.mark.parametrize("nodes", [(3, 3), (-1, 2), (80, 88), (0, 87)])
def test_a_bad_window_is_refused(nodes):
    with pytest.raises(ValueError, match="nodes must be"):
        data.profile("fn3").plot(nodes=nodes)


def test_highlighting_another_profile_marks_the_edges_that_differ():
    ax = gaps(0.9, 0.625, alphabet="AB").plot(
        highlight=gaps(Fraction(9, 10), 0.5, alphabet="AB"), emissions=False
    )
    plain = ax.texts[0].get_color()
    assert {text.get_text() for text in ax.texts if text.get_color() != plain} == {"0.625", "0.375"}


def test_a_name_stays_text():
    ax = gaps(0.5, 0.5, alphabet="$_", name=r"$\nonsense$").plot()
    ax.figure.canvas.draw()
    assert ax.get_title() == r"$\nonsense$"


def test_text_scales_with_the_axes():
    sizes = []
    for width in (3, 6):
        ax = random_profile(0, 1).plot(plt.subplots(figsize=(width, width))[1])
        ax.figure.canvas.draw()
        sizes.append(ax.texts[0].get_fontsize())
    assert sizes[1] == pytest.approx(2 * sizes[0], rel=0.05)
