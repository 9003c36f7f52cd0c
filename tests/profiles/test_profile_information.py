import numpy as np
import pytest

from hmmlib import ProfileHMM
from hmmlib.reference import profiles as reference
from tests.profiles.examples import family


def one_column(x0=0.8, y0=0.95, x1=0.7, y1=0.9, q=0.9, p=0.4):
    nodes = [{"MM": x, "MI": 1 - x, "IM": y, "II": 1 - y} for x, y in ((x0, y0), (x1, y1))]
    return nodes, [[q, 1 - q]], [p, 1 - p], "AB"


def test_the_matrix_is_the_sum_over_words():
    point, step = np.array([0.8, 0.95, 0.7, 0.9, 0.9, 0.4]), 1e-6
    words = list(reference.words(6, "AB"))[1:]

    def chances(point):
        return np.array([reference.probability(word, *one_column(*point)) for word in words], float)

    slopes = np.array(
        [(chances(point + move) - chances(point - move)) / (2 * step) for move in step * np.eye(6)]
    )
    exact = slopes / chances(point) @ slopes.T
    information = ProfileHMM(*one_column()).expected_information()
    assert information.free == ("MM[0]", "IM[0]", "MM[1]", "IM[1]", "M1[A]", "I[A]")
    scale = np.sqrt(np.outer(exact.diagonal(), exact.diagonal()))
    np.testing.assert_allclose(information.matrix / scale, exact / scale, atol=0.1)
    bound = np.linalg.inv(information.matrix).diagonal()
    np.testing.assert_allclose(information.variance, bound.repeat(2), rtol=1e-3)


def test_nothing_is_lost_when_nothing_is_hidden():
    information = ProfileHMM([{"MM": 1}] * 3, [[0.5, 0.3, 0.2, 0], [0.25] * 4]).expected_information()
    np.testing.assert_allclose(information.retained, 1, atol=0.02)
    assert information.table(accuracy=0.01).loc["M1[A]", "sequences_needed"] == pytest.approx(2500, rel=0.02)
    assert "M1[T]" not in information.names


def test_a_continuum_of_equal_models_is_singular():
    # With a background column, a zero of one gap cancels the pole of the other.
    information = ProfileHMM(*one_column(0.5, 0.25, 0.5, 0.5, 0.4, 0.4)).expected_information(samples=5000)
    assert information.singular and information.rank == 5 and "singular" in repr(information)
    errors = dict(zip(information.names, information.stderr(100), strict=True))
    assert errors["IM[1]"] == np.inf and np.isfinite(errors["I[A]"])


def test_the_more_is_unknown_the_larger_the_errors():
    profile = family(0, 3)
    known, shared, own = (
        profile.expected_information(rule, 5000) for rule in ("known", "shared", "per-node")
    )
    size = len(known.names)
    assert (len(shared.free), len(own.free)) == (len(known.free) + 3, len(known.free) + 12)
    assert known.variance.sum() < shared.variance[:size].sum() < own.variance[:size].sum()


def test_limits():
    with pytest.raises(ValueError, match="free parameters"):
        family(0, 1000).expected_information()
    with pytest.raises(ValueError, match="samples"):
        family(0, 10).expected_information(samples=10)
