"""The atoms of the normal form. Sympy cannot rewrite them, and each has a value at every point."""

from enum import IntEnum
from typing import Any

import sympy as sp

from hmmlib.derivation.prover.kernel.language import symbols_in


class Kind(IntEnum):
    """The numbers to which a value is known to belong."""

    INTEGER = 0
    REAL = 1
    COMPLEX = 2


class Atom(sp.Function):
    """An inert function. Where its formula is undefined, its value is 0 unless it says otherwise."""

    is_commutative = True


class Sigma(Atom):
    """Sigma(f, j, n) is G(n), where G(0) = 0 and G(j) - G(j - 1) = f for every integer j."""


class Pi(Atom):
    """Pi(f, j, n) is H(n), where H(0) = 1 and H(j) / H(j - 1) = f, or 1 where f = 0. It is never 0."""


class Span(Atom):
    """Span(f, j, low, high) is the product of f over low <= j <= high, zeros included."""


class Power(Atom):
    """Power(b, e) is the principal value of b**e, or 1 where b = 0. It is never 0."""


class RealPower(Atom):
    """RealPower(b, e) is |b|**e for real b and e, or 1 where b = 0. It is positive."""


class Log(Atom):
    """Log(u) is log|u| for real u."""


class Floor(Atom):
    """Floor(u) is the largest integer that is at most the real u."""


class Sine(Atom):
    """Sine(u) is sin(u)."""


class Cosine(Atom):
    """Cosine(u) is cos(u)."""


class IsZero(Atom):
    """IsZero(u) is 1 where u = 0, and 0 elsewhere."""


class IsPositive(Atom):
    """IsPositive(u) is 1 where u > 0, and 0 elsewhere."""


class Modulus(Atom):
    """Modulus(u) is |u|. It lets z3, which knows only reals, reason about whether u is 0."""


class Slope(Atom):
    """Slope(F, v, ...) is a partial derivative of a defined function by parameters or entries."""


def open_index(depth: int) -> Any:
    """The index of the sum that is being read at this depth. No atom binds it."""
    return sp.Symbol(f"#{depth}", integer=True)


def closed(term: Any, index: Any) -> tuple[Any, Any]:
    """`term`, with a standard name for `index` that nothing inside it binds; and that name."""
    height = max((int(s.name[1:]) for s in symbols_in(term) if s.name[0] == "%"), default=0)
    bound = sp.Symbol(f"%{height + 1}", integer=True)
    return term.xreplace({index: bound}), bound


def readable(e: Any) -> Any:
    """`e` in sympy's own functions, for messages."""
    forms = {
        Sigma: lambda f, j, n: sp.Sum(f, (j, 1, n)),
        Pi: lambda f, j, n: sp.factorial(n) if f == j else sp.Product(f, (j, 1, n)),
        Span: lambda f, j, low, high: sp.Product(f, (j, low, high)),
        IsZero: lambda u: sp.KroneckerDelta(u, 0),
        Slope: sp.Derivative,
        **dict.fromkeys((Power, RealPower), sp.Pow),
        **{Log: sp.log, Floor: sp.floor, Sine: sp.sin, Cosine: sp.cos, Modulus: sp.Abs},
    }
    names = {s: sp.Symbol(f"j{s.name[1:]}", integer=True) for s in symbols_in(e) if s.name[0] in "#%"}
    return e.xreplace(names).replace(
        lambda part: part.func in forms, lambda part: forms[part.func](*part.args)
    )
