import pytest
import sympy as sp

from hmmlib.derivation import equal, every, prove
from hmmlib.derivation.prover.deciding import Plan, derive
from hmmlib.derivation.prover.kernel.language import Stuck
from hmmlib.derivation.prover.statements import Problem

i, j, k, n = sp.symbols("i j k n", integer=True)
y, q = sp.IndexedBase("y", positive=True), sp.IndexedBase("q", positive=True)
INSIDE = [i >= 1, i <= n]
squares, total, product = sp.Sum(y[k] ** 2, (k, 1, n)), sp.Sum(y[k], (k, 1, n)), sp.Product(y[k], (k, 1, n))


@pytest.mark.parametrize(
    ("body", "given", "right", "wrong"),
    [
        (squares, INSIDE, 2 * y[i], y[i]),
        (squares, [n >= 0, i > n], 0, 2 * y[i]),
        (product, INSIDE, product / y[i], product),
        (sp.Sum(y[k] * y[i], (k, 1, n)), INSIDE, total + y[i], 2 * y[i]),
        (sp.Sum(y[k] * squares, (k, 1, n)), INSIDE, squares + 2 * y[i] * total, squares + 2 * y[i] ** 2),
    ],
)
def test_only_terms_that_hold_the_entry_move(body, given, right, wrong):
    derive(Problem.of(equal(sp.Derivative(body, y[i]), right), given), Plan())
    with pytest.raises(Stuck):
        derive(Problem.of(equal(sp.Derivative(body, y[i]), wrong), given), Plan())


def test_a_bound_on_every_rows_sum_reaches_one_row():
    def row(place):
        return sp.Sum(q[place, j], (j, 1, n))

    assert prove(1 / (1 - row(i)) > 0, given=[n >= 1, row(every) < 1])
    assert prove(2 * row(i) < 1, given=[n >= 1, row(every) < 1]).failed
