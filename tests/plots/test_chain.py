import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch

from hmmlib.plots.chain import plot_chain, plot_path


def test_each_possible_transition_gets_one_labelled_arrow():
    transitions = [["1-a", "a", 0], [0, 0, 1], ["1-b", "b", 0]]
    ax = plot_chain(transitions, np.full((3, 4), 0.25), Figure().subplots())
    labels = [text.get_text() for text in ax.texts if "$" in text.get_text()]
    assert labels == ["$1-a$", "$a$", "$1$", "$1-b$", "$b$"]
    assert sum(isinstance(patch, FancyArrowPatch) for patch in ax.patches) == 5


def test_bars_are_proportional_to_the_emissions():
    emissions = np.array([[0.4, 0.1, 0.1, 0.4], [0.7, 0.2, 0.1, 0.0]])
    ax = plot_chain([[0, 1], [1, 0]], emissions, Figure().subplots())
    heights = np.array([[bar.get_height() for bar in bars] for bars in ax.containers])
    assert heights / heights[0].sum() == pytest.approx(emissions)


def test_only_sites_are_shaded():
    ax = plot_path("GATA", [0, 1, 2, 0], Figure().subplots())
    assert [patch.get_facecolor() != (1, 1, 1, 1) for patch in ax.patches] == [False, True, True, False]
