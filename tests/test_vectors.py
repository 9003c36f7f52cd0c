import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numba import njit

from hmmlib.vectors import LANES, exponent, load, log_of, log_sum, max_plus, power_of_two, store

logs = st.floats(-800, 800) | st.just(-np.inf)


@njit
def both_temperatures(a, b, c):
    return log_of(max_plus(a) * max_plus(b) + max_plus(c)), log_of(log_sum(a) * log_sum(b) + log_sum(c))


@njit
def lane_by_lane(table):
    store(table, (2,), log_of(max_plus(load(table, (0,))) + max_plus(load(table, (1,)))))
    store(table, 3 * LANES, power_of_two(exponent(load(table, 0))))


@given(logs, logs, logs)
def test_weights_add_and_multiply_as_their_logarithms_say(a, b, c):
    cold, warm = both_temperatures(a, b, c)
    assert cold == max(a + b, c)
    assert warm == pytest.approx(np.logaddexp(a + b, c), rel=1e-14, abs=1e-14)


@given(st.lists(st.floats(1e-307, 1e308), min_size=2 * LANES, max_size=2 * LANES))
def test_vectors_work_lane_by_lane(values):
    table = np.reshape(values * 2, (4, LANES))
    lane_by_lane(table)
    np.testing.assert_array_equal(table[2], table[:2].max(0))
    np.testing.assert_array_equal(table[3], np.ldexp(0.5, np.frexp(table[0])[1]))
