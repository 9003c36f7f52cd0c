"""NumPy code for an expression, in a form that is safe at zeros and at extreme energies."""

import inspect
import itertools
from collections.abc import Sequence
from functools import reduce
from typing import Any

import sympy as sp
from sympy.codegen.cfunctions import log1p
from sympy.printing.numpy import SciPyPrinter


def array_body(result: Any, symbols: Sequence[Any]) -> tuple[list[str], bool]:
    """The statements of a function of `symbols`, and whether they are exact on Fractions and sympy values.

    `result` is an expression, a matrix or a tuple of these.
    """
    indices = (sp.Symbol(f"_k{number}") for number in itertools.count())

    def prepared(part: Any) -> Any:
        if isinstance(part, tuple):
            return tuple(map(prepared, part))
        if isinstance(part, sp.MatrixBase):
            return _Array(*(_Row(*map(prepared, row)) for row in part.tolist()))
        stable = _stable(_with_loops(part, indices))
        absent = [symbol for symbol in symbols if not stable.has(symbol)]
        return _ShapedLike(stable, *absent) if absent else stable

    code = prepared(result)
    whole = sp.Tuple(code)
    has_loops = whole.has(_Loop)
    function = sp.lambdify(
        list(symbols),
        code,
        modules=["scipy", "numpy"],
        printer=_Printer({"fully_qualified_modules": True, "inline": True, "strict": True}),
        # A term with a bound index cannot be computed ahead of its loop.
        cse=False if has_loops else lambda exprs: sp.cse(exprs, sp.numbered_symbols("_t"), list=False),
    )
    statements = [line.strip() for line in inspect.getsource(function).splitlines()[1:] if line.strip()]
    is_plain = not any("numpy." in line or "scipy." in line for line in statements)
    return statements, is_plain and all(number.is_Integer for number in whole.atoms(sp.Rational))


def as_floats(symbols: Sequence[Any], is_exact: bool) -> list[str]:
    """Statements after which no argument is a list, or a NumPy integer that could overflow unseen."""
    exact_stay = ' if numpy.ndim({0}) or hasattr({0}, "dtype") else {0}' if is_exact else ""
    return [("{0} = numpy.divide({0}, 1)" + exact_stay).format(symbol) for symbol in symbols]


class _TimesLog(sp.Function):
    """x log(y), taken as 0 where x is 0."""


class _Softplus(sp.Function):
    """log(1 + exp(x))."""


class _Quotient(sp.Function):
    """x / y, which sympy may not multiply out."""


class _ShapedLike(sp.Function):
    """Its first argument, broadcast against the others."""


class _Array(sp.Function):
    """A matrix, by rows."""


class _Row(sp.Function):
    """A row of a matrix."""


class _Loop(sp.Function):
    """A sum or a product over one index: the term, the index, and the two limits."""


class _SumLoop(_Loop):
    pattern = "{sign}*numpy.sum({terms})"


class _ProductLoop(_Loop):
    pattern = "numpy.prod({terms})**{sign}"


class _Printer(SciPyPrinter):
    def _print__TimesLog(self, expr: Any) -> str:
        x, y = map(self._print, expr.args)
        return f"(({x})*numpy.log(numpy.where({x} == 0, 1.0, {y})))"

    def _print__Softplus(self, expr: Any) -> str:
        return f"numpy.logaddexp(0, {self._print(expr.args[0])})"

    def _print__Quotient(self, expr: Any) -> str:
        return "(({})/({}))".format(*map(self._print, expr.args))

    def _print__ShapedLike(self, expr: Any) -> str:
        # Plain arithmetic, so that Fractions stay exact.
        return "(" + " + 0*".join(map(self._print, expr.args)) + ")"

    def _print__Row(self, expr: Any) -> str:
        return f"[{', '.join(map(self._print, expr.args))}]"

    def _print__Array(self, expr: Any) -> str:
        return f"numpy.array({self._print__Row(expr)})"

    def _print__SumLoop(self, expr: Any) -> str:
        term, index, low, high = expr.args
        outer = sorted(map(str, _free_in(term) - {index}))
        # As in sympy, limits in the wrong order give the inverse of what lies between them.
        values = "numpy.arange(min(_low, _high + 1), max(_low, _high + 1), dtype=float)"
        terms = f"(lambda {index}: {self._print(term)} + 0*{index})({values})"
        total = expr.pattern.format(sign="(1 if _high >= _low else -1)", terms=terms)
        function = f"numpy.vectorize(lambda {', '.join(['_low', '_high', *outer])}: {total}, otypes=[float])"
        return f"{function}({', '.join([self._print(low), self._print(high), *outer])})[()]"

    _print__ProductLoop = _print__SumLoop

    def _print_Pow(self, expr: Any, rational: bool = False) -> str:
        if expr.exp.is_Integer and expr.exp < 0:  # NumPy's printer would use a float power.
            return f"(1/({self._print(expr.base**-expr.exp)}))"
        return str(super()._print_Pow(expr, rational))

    def _folded(self, function: str, expr: Any) -> str:
        return reduce(lambda x, y: f"numpy.{function}({x}, {y})", map(self._print, expr.args))

    def _print_Max(self, expr: Any) -> str:
        return self._folded("maximum", expr)

    def _print_Min(self, expr: Any) -> str:
        return self._folded("minimum", expr)

    def _print_And(self, expr: Any) -> str:
        return self._folded("logical_and", expr)

    def _print_Or(self, expr: Any) -> str:
        return self._folded("logical_or", expr)

    def _print_KroneckerDelta(self, expr: Any) -> str:
        return "numpy.where(numpy.equal({}, {}), 1, 0)".format(*map(self._print, expr.args[:2]))

    def _print_binomial(self, expr: Any) -> str:
        return "scipy.special.binom({}, {})".format(*map(self._print, expr.args))

    def _print_factorial(self, expr: Any) -> str:
        return f"scipy.special.gamma({self._print(expr.args[0] + 1)})"

    def _print_Integral(self, expr: Any) -> str:
        raise NotImplementedError(f"{expr} has no closed form here")


def _free_in(term: Any) -> set[Any]:
    return set(term.free_symbols) - {loop.args[1] for loop in term.atoms(_Loop)}


def _with_loops(expression: Any, indices: Any) -> Any:
    def as_loops(node: Any) -> Any:
        term = node.function
        for index, low, high in node.limits:
            if low.is_infinite or high.is_infinite:
                raise NotImplementedError(f"{node} has infinitely many terms")
            fresh = next(indices)
            loop = _SumLoop if isinstance(node, sp.Sum) else _ProductLoop
            term = loop(term.xreplace({index: fresh}), fresh, low, high)
        return term

    return expression.replace(lambda node: isinstance(node, sp.Sum | sp.Product), as_loops)


def _stable(expression: Any) -> Any:
    """An equal expression that neither overflows at extreme energies nor gives NaN at zero."""
    if expression.is_rational_function():
        # Over one denominator no constant such as 1/4 is left to turn a Fraction into a float.
        has_fraction = any(not number.is_Integer for number in expression.atoms(sp.Rational))
        return _Quotient(*expression.as_numer_denom()) if has_fraction else expression
    x, y = sp.Wild("x", exclude=[sp.log]), sp.Wild("y")

    def exponent(term: Any) -> Any:
        """t, when `term` is 1 + exp(t)."""
        return (term - 1).exp if isinstance(term - 1, sp.exp) else None

    def rewrite(node: Any) -> Any:
        if isinstance(node, sp.log) and (t := exponent(node.args[0])) is not None:
            return _Softplus(t)
        if isinstance(node, sp.log) and node.args[0].is_Add and node.args[0].as_coeff_Add()[0] == 1:
            return log1p(node.args[0] - 1)
        if node.is_Pow and (t := exponent(node.base)) is not None:
            return sp.exp(node.exp * _Softplus(t))
        if node.is_Mul and (found := node.match(x * sp.log(y))) and found[x].free_symbols and y in found:
            return _TimesLog(found[x], found[y])
        return node

    return sp.powsimp(sp.bottom_up(expression, rewrite), combine="exp")
