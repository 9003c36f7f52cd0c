"""Powers, logarithms and the circular functions. Each becomes a product or a sum of standard atoms."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import sympy as sp

from hmmlib.derivation.prover.kernel.atoms import Cosine, Kind, Log, Power, RealPower, Sine
from hmmlib.derivation.prover.kernel.language import Stuck
from hmmlib.derivation.prover.kernel.ratios import Ratio
from hmmlib.derivation.prover.kernel.scope import Scope


def lone_atom(value: Ratio) -> Any:
    """The atom that `value` is, or None."""
    return value.atoms[0] if len(value.atoms) == 1 and value == value.table.ratios[value.atoms[0]] else None


def power(scope: Scope, base: Ratio, exponent: Ratio) -> Ratio:
    """The principal value of base**exponent, where 0**0 = 1.

    (uv)**e = u**e v**e is used only if e is an integer or both factors are positive.
    """
    if exponent.constant is not None and exponent.kind == Kind.INTEGER:
        if exponent.constant < 0:
            scope.need(base, "!=")
        return base**exponent.constant
    if not scope.decide(base, "!="):
        scope.need(exponent, ">=")
        return scope.table.number(1 if scope.decide(exponent, "==") else 0)
    if exponent.kind == Kind.INTEGER:
        factors = signed_factors(scope, base)
    elif base.kind < Kind.COMPLEX and scope.decide(base, ">"):
        factors = positive_factors(scope, base)
    else:
        factors = [(base, 1)]
    value = scope.table.number(1)
    for factor, k in factors:
        value *= _power_of_factor(scope, factor, exponent * k)
    return value


def _power_of_factor(scope: Scope, base: Ratio, exponent: Ratio) -> Ratio:
    """For b != 0, b**(e + f) = b**e b**f; and (b**e)**f = b**(ef) if f is whole, or b > 0 and e is real."""
    atom = lone_atom(base)
    if isinstance(atom, Power | RealPower):
        inner, times = map(scope.read, atom.args)
        real = times.kind < Kind.COMPLEX and scope.shows(inner, ">")
        if real or (exponent.kind == Kind.INTEGER and isinstance(atom, Power) and scope.shows(inner, "!=")):
            return power(scope, inner, times * exponent)
    value = scope.table.number(1)
    for whole, unit in _multiples(exponent):
        logs = [a for a in unit.atoms if isinstance(a, Log) and unit.by_powers(a).keys() == {1}]
        if unit == 1:
            part = base
        elif atom == sp.E and logs and scope.shows(inner := scope.read(logs[0].args[0]), ">"):
            part = power(scope, inner, unit / scope.table.ratios[logs[0]])
        elif unit.kind == Kind.REAL and scope.shows(base, ">"):
            part = scope.atom(RealPower(base.expr, unit.expr), Kind.REAL)
        else:
            kind = max(base.kind, Kind.REAL) if unit.kind == Kind.INTEGER else Kind.COMPLEX
            part = scope.atom(Power(base.expr, unit.expr), kind)
        value *= part ** (whole % 2 if base == -1 and unit.kind == Kind.INTEGER else whole)
    return value


def _multiples(value: Ratio) -> Iterator[tuple[int, Ratio]]:
    """The value as a sum of whole multiples of standard units."""
    for coefficient, powers in value.terms:
        yield coefficient.p, value.monomial(powers) / value.denominator / coefficient.q


def signed_factors(scope: Scope, value: Ratio) -> list[tuple[Ratio, int]]:
    """Factors and powers whose product is the non-zero `value`. Those shown to be negative are negated."""
    constant, factors = value.factors
    found = []
    for factor, k in factors:
        if factor.kind < Kind.COMPLEX and scope.sign(factor) < 0:
            factor, constant = -factor, constant * (-1) ** (k % 2)
        found.append((factor, k))
    primes = sp.factorrat(constant, limit=1 << 16)
    return found + [(scope.table.number(p), int(k)) for p, k in primes.items() if p != 1]


def positive_factors(scope: Scope, value: Ratio) -> list[tuple[Ratio, int]]:
    """The same for a positive value, by cases if need be, so that every factor is positive."""
    for factor, _ in value.factors[1]:
        scope.decide(factor, ">")
    found = signed_factors(scope, value)
    return found if all(scope.shows(factor, ">") for factor, _ in found) else [(value, 1)]


def exponential(scope: Scope, exponent: Ratio) -> Ratio:
    """exp(u), which lies above its tangent at 0."""
    value = power(scope, scope.read(sp.E), exponent)
    if exponent.kind < Kind.COMPLEX:
        scope.note(value, lambda deep: [(value - 1 - exponent, ">=")] if deep else [])
    return value


def logarithm(scope: Scope, argument: Ratio) -> Ratio:
    """The principal logarithm. That of a positive product is the sum over its positive factors."""
    scope.need(argument, "!=")
    if argument.kind == Kind.COMPLEX:
        return scope.atom(sp.log(argument.expr, evaluate=False), Kind.COMPLEX)
    if not scope.decide(argument, ">"):
        return logarithm(scope, -argument) + scope.read(sp.I * sp.pi)
    value = scope.table.number(0)
    for factor, k in positive_factors(scope, argument):
        atom = lone_atom(factor)
        if atom == sp.E:
            value += k
        elif isinstance(atom, Power | RealPower) and scope.shows(base := scope.read(atom.args[0]), ">"):
            value += k * scope.read(atom.args[1]) * logarithm(scope, base)
        else:
            value += k * scope.atom(Log(factor.expr), Kind.REAL)
    tangents = [(argument - 1 - value, ">="), (value - 1 + argument**-1, ">=")]
    scope.note(value, lambda deep: tangents if deep else [])
    return value


def cosine_and_sine(scope: Scope, angle: Ratio) -> tuple[Ratio, Ratio]:
    """By the addition formulas, which hold for complex angles too."""
    cosine, sine = scope.table.number(1), scope.table.number(0)
    for whole, unit in _multiples(angle):
        if abs(whole) > 64:
            raise Stuck("an angle's multiple is too large to expand")
        if (unit / scope.read(sp.pi)).constant in (
            1,
            sp.S.Half,
            sp.Rational(1, 3),
            sp.Rational(1, 4),
            sp.Rational(1, 6),
        ):
            c, s = scope.read(sp.cos(unit.expr)), scope.read(sp.sin(unit.expr))
        else:
            c, s = (scope.atom(head(unit.expr), max(unit.kind, Kind.REAL)) for head in (Cosine, Sine))
        s = s if whole > 0 else -s
        for _ in range(abs(whole)):
            cosine, sine = cosine * c - sine * s, sine * c + cosine * s
    return cosine, sine
