import importlib
import shutil
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import sympy as sp
from hypothesis import given, settings
from hypothesis import strategies as st

from hmmlib.derivation import Formulas, named
from hmmlib.derivation.export import REWRITE_VARIABLE
from hmmlib.derivation.export.modules import LIBRARY_ONLY, is_due_for_rewrite
from hmmlib.formulas import fitting, hard_rods, virial

x, y = sp.symbols("x y", real=True)
k, n = sp.symbols("k n", integer=True)
third = sp.Rational(1, 3)


@pytest.fixture
def export(tmp_path, monkeypatch):
    """Exports to a scratch package, and returns the function as the file has it."""
    (tmp_path / "scratch").mkdir()
    monkeypatch.syspath_prepend(tmp_path)
    formulas = Formulas("results", "00_test", importlib.import_module("scratch"))

    def run(expression, rewrite=True, name="f", low=0, high=1):
        monkeypatch.setenv(REWRITE_VARIABLE, "1" if rewrite else "")
        formulas.export(name, expression, equation="(1)", doc="A test.", u=(x, low, high), v=(y, 1, 2))
        namespace = {}
        exec(formulas.path.read_text(), namespace)
        return namespace[name]

    run.path = formulas.path
    yield run
    for module in ("scratch", "scratch.results"):
        sys.modules.pop(module, None)


def test_rewriting_the_library_spares_other_packages(tmp_path, monkeypatch):
    monkeypatch.setenv(REWRITE_VARIABLE, LIBRARY_ONLY)
    with pytest.raises(AssertionError, match="it is missing"):
        Formulas("results", "00_test", tmp_path / "mine").export(
            "f", x, equation="(1)", doc="A.", u=(x, 0, 1)
        )
    assert is_due_for_rewrite(Path(fitting.__file__))


def test_an_ordinary_run_fails_on_drift_and_never_writes(export):
    with pytest.raises(AssertionError, match="write=True"):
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


def exported(folder, expression, write=True, **arguments):
    formulas = Formulas("results", "draft", folder / "mine", write=write)
    arguments = arguments or {"u": (x, 0, 1), "v": (y, 1, 2), "size": (n, 0, 9)}
    formulas.export("f", expression, equation="(1)", doc='A "test" of """quotes""" and \\n.', **arguments)
    return formulas.load("f")


@pytest.mark.parametrize(
    "expression",
    [
        sp.Max(x, y - 1, third) + sp.Min(x, third),
        sp.erf(x) + sp.loggamma(y) + sp.gamma(y) / 2,
        sp.binomial(n, 2) * x + sp.factorial(n),
        sp.Sum(x**k / sp.factorial(k), (k, 0, n)),
        sp.Sum(k * y, (k, 4, n)),
        sp.Sum(sp.Product(y + k * sp.Symbol("u"), (sp.Symbol("u"), 1, k)), (k, 1, n)),
        sp.Piecewise((1 / x, (x > third) & (n > 2)), (y, True)),
        sp.KroneckerDelta(n, 3) * sp.Abs(x - third) + sp.pi * sp.sqrt(y) + sp.E,
        sp.Matrix([[1, x], [y / 2, 0], [n, sp.exp(x)]]),
        (sp.Matrix([1, x]), sp.log(1 + x)),
    ],
    ids=str,
)
def test_an_export_takes_arrays_numbers_and_symbols(tmp_path, expression):
    function = exported(tmp_path, expression)
    whole = sp.Tuple(*expression) if isinstance(expression, tuple) else sp.Tuple(expression)

    def parts(value):
        return value if isinstance(expression, tuple) else [value]

    for place, (u, size) in enumerate([(0.25, 3), (0.5, 1), (0.75, 6)]):
        point = {x: sp.Rational(u), y: sp.Rational(3, 2), n: size}
        on_arrays = function(np.array([0.25, 0.5, 0.75]), 1.5, np.array([3, 1, 6]))
        results = parts(on_arrays), parts(function(u, 1.5, size)), parts(function(x, y, n))
        for part, array, number, symbolic in zip(whole, *results, strict=True):
            wanted = np.array(part.subs(point).doit().evalf(), float)
            assert array[..., place] == pytest.approx(wanted) and number == pytest.approx(wanted)
            assert not symbolic.has(sp.Float)
            assert np.array(symbolic.subs(point).doit().evalf(), float) == pytest.approx(wanted)


@pytest.mark.parametrize(
    "expression",
    [
        sp.Function("g")(x),
        sp.Sum(x**k / k**3, (k, 1, sp.oo)),
        sp.Integral(y**y, (y, 1, x)),
        x > y,
        sp.Symbol("u"),
    ],
    ids=str,
)
def test_what_has_no_array_code_is_refused_in_words(tmp_path, expression):
    with pytest.raises(ValueError, match="cannot be exported|no argument for"):
        exported(tmp_path, expression)
    assert not (tmp_path / "mine").exists()


@pytest.mark.parametrize(
    "expression",
    [
        y / x,
        1 / (1 - 2 * x),
        1 / (9 * x**2 - 6 * x + 1),
        1 / (x**2 * y - 1),
        1 / ((x - third) ** 2 + (y - sp.sqrt(2)) ** 2),
        1 / (1 - sp.cos(7 * x - 2)),
        1 / (sp.exp(x) - 2),
        sp.log(sp.Abs(sp.pi * x - 1)),
        sp.tan(2 * x),
        sp.gamma(x - sp.sqrt(2)),
        x / (n - 7),
        1 / (n * x - sp.sqrt(70)),
        sp.sqrt(x - third),
        sp.Sum(1 / (7 * x - k * sp.pi), (k, 1, n)),
    ],
    ids=str,
)
def test_a_formula_that_blows_up_in_its_box_is_refused(tmp_path, expression):
    with pytest.raises(AssertionError, match="not finite at u = "):
        exported(tmp_path, expression)


@pytest.mark.parametrize(
    "expression",
    [1 / (2 * n - 7), 1 / ((x - third) ** 2 + sp.Rational(1, 10**6)), 1 / (y - x + sp.Rational(1, 10**6))],
    ids=str,
)
def test_a_near_miss_is_no_pole(tmp_path, expression):
    assert exported(tmp_path, expression)(Fraction(0), Fraction(1), Fraction(3)) == expression.subs(
        {x: 0, y: 1, n: 3}
    )


@settings(derandomize=True, max_examples=10, deadline=None)
@given(st.integers(0, 990), st.sampled_from([1, 10, 330]))
def test_drift_on_a_small_interval_is_caught(tmp_path_factory, start, width):
    folder = tmp_path_factory.mktemp("drift")
    inside = (x > sp.Rational(start, 1000)) & (x < sp.Rational(start * 10 + width, 10000))
    right, doubled = y + x, sp.Piecewise((2 * (y + x), inside), (y + x, True))
    for stored, derived in (right, doubled), (doubled, right):
        exported(folder, stored)
        with pytest.raises(AssertionError, match="differs from this derivation: at u = "):
            exported(folder, derived, write=False)


def test_drift_among_tiny_values_is_caught(tmp_path):
    exported(tmp_path, sp.exp(-60 * x) * sp.Max(1, 10 * x - 8))
    with pytest.raises(AssertionError, match="differs"):
        exported(tmp_path, sp.exp(-60 * x) * sp.Max(1, 10 * x - sp.Rational(17, 2)) + 0 * y, write=False)
    exported(tmp_path, sp.Piecewise((sp.exp(-200 * x), x < 0.9), (2 * sp.exp(-200 * x), True)))
    with pytest.raises(AssertionError, match="differs"):
        exported(tmp_path, sp.exp(-200 * x), write=False)


def test_the_librarys_formulas_take_symbols():
    assert hard_rods.fermi(x, cutoff=y) == 1 / (1 + sp.exp(x - y))
    assert virial.single_term(x, y) == sp.log(1 + sp.exp(y - x))


def test_a_readers_package_needs_no_hmmlib_and_is_current_once_imported(tmp_path, monkeypatch):
    exported(tmp_path, sp.erf(x))
    script = "import sys; from mine.results import f; assert f(0, 1, 1) == 0 and 'hmmlib' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    monkeypatch.syspath_prepend(tmp_path)
    module = importlib.import_module("mine.results")
    exported(tmp_path, 3 + x)
    assert module.f(1, 1, 1) == 4
    del sys.modules["mine"], sys.modules["mine.results"]


def test_a_module_written_by_hand_is_left_alone(tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "results.py").write_text("MY_WORK = 1\n")
    with pytest.raises(ValueError, match="left alone"):
        exported(tmp_path, x)
    assert (tmp_path / "mine" / "results.py").read_text() == "MY_WORK = 1\n"


def test_a_module_that_version_0_1_0_wrote_still_matches_and_takes_more(tmp_path):
    shutil.copy(Path(__file__).parent / "v010" / "hard_rods.txt", tmp_path / "hard_rods.py")
    Formulas("hard_rods", "02_hard_rods", tmp_path).export(
        "fermi",
        1 / (1 + sp.exp(x - y)),
        equation="(10)",
        doc="The probability that a window with no competitor is a site. The cut-off is mu = log z.",
        energy=(x, -800, 800),
        cutoff=(y, -30, 5),
    )
    formulas = Formulas("hard_rods", "02_hard_rods", tmp_path, write=True)
    formulas.export_step("more", x + y, equation="(1)", doc="More.", u=x, v=y)
    assert formulas.load("more")(1, 2) == 3 and formulas.load("fermi")(0, 0) == 0.5
    assert formulas.load("fugacity")(Fraction(1, 2), 1) == 2


def test_an_export_may_move_to_another_notebook_and_an_older_copy_still_matches(tmp_path):
    def export(notebook, name, write, doc="Twice."):
        formulas = Formulas("shared", notebook, tmp_path, write=write)
        formulas.export(name, 2 * x, equation="(1)", doc=doc, u=(x, 0, 1))

    export("second", "moved", write=True)
    export("first", "stayed", write=True)
    assert (tmp_path / "shared.py").read_text().startswith('"""Written by notebook first and second.')
    export("first", "moved", write=False)
    with pytest.raises(AssertionError, match="another docstring"):
        export("first", "moved", write=False, doc="Thrice.")


def test_a_step_drifts_with_the_order_of_its_terms(tmp_path):
    Formulas("steps", "draft", tmp_path, write=True).export_step("f", x + y, equation="", doc="", u=x, v=y)
    with pytest.raises(AssertionError, match="differs"):
        Formulas("steps", "draft", tmp_path).export_step("f", x + y, equation="", doc="", last=[x], u=x, v=y)


def test_lists_and_numpy_integers_give_the_formulas_value(tmp_path):
    function = exported(tmp_path, n**20 + 2 * x)
    assert function(0, 1, np.array([10])) == pytest.approx([1e20]) == function([0], 1, np.int64(10))
    assert function([0, 1], 1, 1).tolist() == [1, 3]
    assert function(0, 1, 10) == 10**20


def test_digits_that_cancel_at_the_end_of_a_range_are_refused(export):
    with pytest.raises(ValueError, match="wrong value at u = 1e-09"):
        export((1 - sp.cos(x)) / x**2, low=1e-9)


def test_a_name_is_exported_as_its_formula(export):
    assert export(1 + named("f", x * y))(0.5, 2) == 2
