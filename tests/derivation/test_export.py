import importlib
import sys
from fractions import Fraction

import numpy as np
import pytest
import sympy as sp

from hmmlib.derivation import Formulas
from hmmlib.derivation.export import REWRITE_VARIABLE

x, y = sp.symbols("x y", real=True)


@pytest.fixture
def export(tmp_path, monkeypatch):
    """Exports to a scratch package, and returns the function as the file has it."""
    (tmp_path / "scratch").mkdir()
    monkeypatch.syspath_prepend(tmp_path)
    formulas = Formulas("results", "00_test", importlib.import_module("scratch"))

    def run(expression, rewrite=True, name="f", low=0, high=1):
        monkeypatch.setenv(REWRITE_VARIABLE, "1" * rewrite)
        formulas.export(name, expression, equation="(1)", doc="A test.", u=(x, low, high), v=(y, 1, 2))
        namespace = {}
        exec(formulas.path.read_text(), namespace)
        return namespace[name]

    run.path = formulas.path
    yield run
    for module in ("scratch", "scratch.results"):
        sys.modules.pop(module, None)


def test_an_ordinary_run_fails_on_drift_and_never_writes(export):
    with pytest.raises(AssertionError, match="make formulas"):
        export(x * y, rewrite=False)
    assert not export.path.exists()
    export((x + y) ** 2)
    written = export.path.read_text()
    export(x**2 + 2 * x * y + y**2, rewrite=False)
    with pytest.raises(AssertionError, match="differs"):
        export((x + y) ** 2 + x / 10**6, rewrite=False)
    assert export.path.read_text() == written


def test_rewriting_one_function_keeps_the_others(export):
    export(x, name="f")
    export(y, name="g")
    assert export(2 * x, name="f")(3, 1) == 6
    assert export(y, name="g", rewrite=False)(3, 1) == 1


def test_constant_entries_broadcast_and_fractions_stay_exact(export):
    function = export((sp.S.One, x / 4 + sp.Rational(1, 3), 1 / y))
    assert [entry.shape for entry in function(np.zeros((2, 1)), np.ones(3))] == [(2, 3)] * 3
    assert function(Fraction(1), Fraction(3)) == (1, Fraction(7, 12), Fraction(1, 3))


@pytest.mark.filterwarnings("error")
def test_zeros_and_extreme_energies_stay_finite(export):
    assert export(x * sp.log(x / y))(0.0, 1.0) == 0
    logistic = export(sp.exp(x) / (1 + sp.exp(x)), low=-800, high=800)
    assert logistic(np.array([-800.0, 0.0, 800.0]), 1.0) == pytest.approx([0, 0.5, 1])


@pytest.mark.filterwarnings("ignore:divide by zero")
def test_a_formula_that_blows_up_in_its_box_is_refused(export):
    with pytest.raises(AssertionError, match="not finite"):
        export(y / x)
