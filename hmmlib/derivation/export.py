"""From a derived expression to a function of `hmmlib.formulas`, and the check that it has not drifted."""

import ast
import importlib
import inspect
import itertools
import os
import re
import textwrap
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import sympy as sp
from sympy.codegen.cfunctions import log1p
from sympy.printing.numpy import NumPyPrinter

import hmmlib.formulas
from hmmlib.derivation.showing import show_markdown
from hmmlib.derivation.steps import step_body

REWRITE_VARIABLE = "HMMLIB_REWRITE_FORMULAS"
_HEADER = '"""Written by notebook {notebook} through `make formulas`. Do not edit."""\n\n{imports}'
_PROBES = 48

Argument = tuple[sp.Symbol, float, float]


class Formulas:
    """The module `<package>.<module>`, whose functions `notebook` derives."""

    def __init__(self, module: str, notebook: str, package: Any = hmmlib.formulas) -> None:
        self.module = f"{package.__name__}.{module}"
        self.notebook = notebook
        self.path = Path(package.__path__[0]) / f"{module}.py"

    def export(
        self, name: str, expression: Any, /, *, equation: str, doc: str, **arguments: Argument
    ) -> None:
        """Lambdify `expression`, or a tuple of them, and fail unless the library's `name` agrees.

        Each keyword names an argument and gives `(symbol, low, high)`. The function must be finite on
        that whole box, corners included. The library is rewritten only under `make formulas`.
        """
        source = self._source(name, expression, equation, doc, arguments)
        fresh = _compiled(source, name)
        probes = _probes(list(arguments.values()))
        derived = np.asarray(fresh(*probes), float)
        if not np.isfinite(derived).all():
            bad = np.argwhere(~np.isfinite(derived))[0][-1]
            point = {argument: float(values[bad]) for argument, values in zip(arguments, probes, strict=True)}
            raise AssertionError(f"{name} is not finite at {point}")
        if os.environ.get(REWRITE_VARIABLE):
            self._write(name, source)

        stored = getattr(importlib.import_module(self.module), name, None) if self.path.exists() else None
        if (
            stored is None
            or list(inspect.signature(stored).parameters) != list(arguments)
            or stored.__doc__.split() != str(fresh.__doc__).split()
            or not _same_values(np.asarray(stored(*probes), float), derived)
        ):
            raise AssertionError(
                f"{self.module}.{name} differs from this derivation. The library is unchanged; "
                "if the derivation is the right one, run `make formulas`."
            )
        show_markdown(f"`{self.module}.{name}({', '.join(arguments)})` matches this derivation.")

    def export_step(
        self,
        name: str,
        result: Any,
        /,
        *,
        equation: str,
        doc: str,
        last: Iterable[Any] = (),
        **arguments: Any,
    ) -> None:
        """Export one step of a recursion as plain arithmetic, and fail unless the library's `name` is that.

        The function runs inlined in numba, and on any type that has the operations that it uses.
        """
        statements, returns = step_body(result, arguments, last)
        source = self._function(
            name, arguments, returns, equation, doc, "\n".join(f"    {x}" for x in statements)
        )
        if os.environ.get(REWRITE_VARIABLE):
            self._write(name, source)
        stored = ast.parse(self.path.read_text("utf-8")).body if self.path.exists() else []
        if ast.dump(ast.parse(source).body[0]) not in map(ast.dump, stored):
            raise AssertionError(
                f"{self.module}.{name} differs from this derivation. The library is unchanged; "
                "if the derivation is the right one, run `make formulas`."
            )
        show_markdown(f"`{self.module}.{name}({', '.join(arguments)})` matches this derivation.")

    def _source(
        self, name: str, expression: Any, equation: str, doc: str, arguments: Mapping[str, Argument]
    ) -> str:
        renamed = {symbol: sp.Symbol(argument) for argument, (symbol, _, _) in arguments.items()}
        several = isinstance(expression, tuple | list)
        parts = [sp.sympify(part) for part in (expression if several else [expression])]
        if unbound := set().union(*(part.free_symbols for part in parts)) - set(renamed):
            raise ValueError(f"{name} has no argument for {sorted(map(str, unbound))}")
        parts = [_broadcasting(_stable(part).xreplace(renamed), list(renamed.values())) for part in parts]
        function = sp.lambdify(
            list(renamed.values()),
            tuple(parts) if several else parts[0],
            modules="numpy",
            printer=_Printer({"fully_qualified_modules": True, "inline": True}),
            cse=lambda exprs: sp.cse(exprs, sp.numbered_symbols("_t"), list=False),
        )
        body = inspect.getsource(function).split("\n", 1)[1].rstrip()
        result = f"tuple[{', '.join(['Values'] * len(parts))}]" if several else "Values"
        return self._function(name, arguments, result, equation, doc, body)

    def _function(
        self, name: str, arguments: Iterable[str], result: str, equation: str, doc: str, body: str
    ) -> str:
        signature = ", ".join(f"{argument}: Values" for argument in arguments)
        summary = textwrap.fill(doc.replace("\\", "\\\\"), 100, subsequent_indent="    ")
        origin = f"Notebook {self.notebook}, equation {equation}."
        return f'def {name}({signature}) -> {result}:\n    """{summary}\n\n    {origin}\n    """\n{body}'

    def _write(self, name: str, source: str) -> None:
        existing = self.path.read_text("utf-8").rstrip().split("\n\n\n")[1:] if self.path.exists() else []
        functions = {re.split(r"[ (]", text)[1]: text for text in existing} | {name: source}
        imports = "import numpy\n\n" * any("numpy." in text for text in functions.values())
        header = _HEADER.format(
            notebook=self.notebook, imports=imports + "from hmmlib.formulas import Values"
        )
        self.path.write_text("\n\n\n".join([header, *functions.values()]) + "\n", "utf-8")
        importlib.invalidate_caches()
        setattr(importlib.import_module(self.module), name, _compiled(source, name))


class _TimesLog(sp.Function):
    """x log(y), taken as 0 where x is 0."""


class _Softplus(sp.Function):
    """log(1 + exp(x))."""


class _Quotient(sp.Function):
    """x / y, which sympy may not multiply out."""


class _ShapedLike(sp.Function):
    """Its first argument, broadcast against the others."""


class _Printer(NumPyPrinter):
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

    def _print_Pow(self, expr: Any, rational: bool = False) -> str:
        if expr.exp.is_Integer and expr.exp < 0:  # NumPy's printer would use a float power.
            return f"(1/({self._print(expr.base**-expr.exp)}))"
        return str(super()._print_Pow(expr, rational))


def _broadcasting(expression: Any, symbols: list[Any]) -> Any:
    absent = [symbol for symbol in symbols if not expression.has(symbol)]
    return _ShapedLike(expression, *absent) if absent else expression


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
        if node.is_Mul and (found := node.match(x * sp.log(y))) and found[x].free_symbols:
            return _TimesLog(found[x], found[y])
        return node

    return sp.powsimp(sp.bottom_up(expression, rewrite), combine="exp")


def _compiled(source: str, name: str) -> Callable[..., Any]:
    namespace: dict[str, Any] = {"numpy": np, "Values": Any}
    exec(source, namespace)
    return namespace[name]


def _probes(arguments: list[Argument]) -> list[Any]:
    """Seeded points in the box, crowded towards small magnitudes, and then its corners."""
    rng = np.random.default_rng(0)
    bounds = np.array([(low, high) for _, low, high in arguments], float)
    nearest_zero = np.clip(0, *bounds.T)
    inside = rng.uniform(bounds[:, 0], bounds[:, 1], size=(_PROBES, len(bounds)))
    inside = nearest_zero + (inside - nearest_zero) * np.geomspace(1, 1e-3, _PROBES)[:, None]
    points = np.vstack([inside, list(itertools.islice(itertools.product(*bounds), 4096))])
    return [
        np.round(x) if symbol.is_integer else x for (symbol, _, _), x in zip(arguments, points.T, strict=True)
    ]


def _same_values(stored: Any, derived: Any) -> bool:
    floor = 1e-12 * np.median(np.abs(derived))
    return stored.shape == derived.shape and np.allclose(stored, derived, rtol=1e-8, atol=floor)
