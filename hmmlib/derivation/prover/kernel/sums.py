"""Finite sums and products.

A sum is G(high) - G(low - 1), where G is the running sum of its term, and a product of non-zero factors is
H(high) / H(low - 1). That one rule peels, splits and joins ranges. A range that runs backwards has sympy's
meaning: minus the sum, or one over the product, of the terms between its ends.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from math import prod
from typing import Any

import sympy as sp

from hmmlib.derivation.prover.kernel.atoms import (
    IsPositive,
    IsZero,
    Kind,
    Pi,
    Power,
    RealPower,
    Sigma,
    Span,
    closed,
)
from hmmlib.derivation.prover.kernel.language import Stuck, symbols_in
from hmmlib.derivation.prover.kernel.powers import lone_atom, power, signed_factors
from hmmlib.derivation.prover.kernel.ratios import Ratio
from hmmlib.derivation.prover.kernel.scope import Scope, Split, Test, Values, opposite
from hmmlib.derivation.prover.positions import standard_position

Body = Callable[[Scope, Ratio], Ratio]  # the term, in a scope, at an index

LONGEST_WRITTEN_OUT = 256
MOST_NESTED_CASES = 60


def body_of(term: Any, index: Any, values: Values | None = None) -> Body:
    """The sympy expression `term` as a function of `index`."""
    return lambda scope, at: scope.read(term, {**(values or {}), index: at})


def summation(scope: Scope, body: Body, low: Ratio, high: Ratio, placed: bool = False) -> Ratio:
    """The sum of `body` from `low` to `high`, by linearity over the atoms that depend on the index."""
    length, zero = _length(low, high), scope.table.number(0)
    if length.constant is not None and 0 <= length.constant <= LONGEST_WRITTEN_OUT:
        return sum((body(scope, low + k) for k in range(length.constant)), zero)
    ordered = scope.shows(length, ">=")
    inner, j = scope.ranging(low, high) if ordered else scope.ranging()
    try:
        value = by_cases(inner, lambda case: body(case, j), j)
    except Stuck as stuck:
        if not ordered and not scope.decide(length, ">="):
            return -summation(scope, body, high + 1, low - 1)
        return sum((summation(scope, body, *piece) for piece in _pieces(scope, stuck, j, low, high)), zero)
    terms = linear_parts(value, j.expr)
    # A divisor that was shown not to vanish inside the range may still do so where the range is empty.
    if not all(scope.shows(c.denominator, "!=") for c, _ in terms) and ordered and scope.decide(length, "=="):
        return zero
    total = sum((c * _sum_of_term(scope, term, j, low, high, placed) for c, term in terms), zero)
    if ordered:
        scope.note(total, partial(signs_of_sum, scope, inner, value, total, length))
    return scope.theory.rewrite(scope, total) if scope.depth else total


def linear_parts(value: Ratio, index: Any) -> list[tuple[Ratio, Ratio]]:
    """The value as a sum of coefficients, which are free of the index, times terms."""
    one = value.table.number(1)
    moving = prod((f**k for f, k in value.denominator.factors[1] if f.mentions(index)), start=one)
    fixed = value.denominator / moving
    parts = value.collect(lambda atom: index in symbols_in(atom))
    return [(coefficient / fixed, value.monomial(powers) / moving) for powers, coefficient in parts]


def _sum_of_term(scope: Scope, term: Ratio, j: Ratio, low: Ratio, high: Ratio, placed: bool) -> Ratio:
    if set(term.atoms) <= {j.expr} and term.denominator == 1:  # Faulhaber's formula
        degree, x = max(term.by_powers(j.expr)) + 1, j.expr
        running = body_of(sp.bernoulli(degree, x) / degree, x)
        return (running(scope, high + 1) - running(scope, low)) * term.terms[0][0]
    if not placed and (moved := _moved(scope, summation, term, j, low, high)) is not None:
        return moved
    key, index = closed(term.expr, j.expr)
    upper, lower = (running_value(scope, Sigma, key, index, end, term.kind) for end in (high, low - 1))
    return upper - lower


def signs_of_sum(
    scope: Scope, inner: Scope, term: Ratio, total: Ratio, count: Ratio, deep: bool
) -> Iterator[Test]:
    """A sum has the sign that all its terms have, and strictly so if theirs is strict and it has a term."""
    for side in 1, -1:
        if inner.shows(term * side, ">", deep) and scope.shows(count, ">"):
            yield total * side, ">"
            return
        if inner.shows(term * side, ">=", deep):
            yield total * side, ">="
            return


def product(scope: Scope, body: Body, low: Ratio, high: Ratio, placed: bool = False) -> Ratio:
    """The product of `body` from `low` to `high`, factor by factor."""
    length, one = _length(low, high), scope.table.number(1)
    if length.constant is not None and 0 <= length.constant <= LONGEST_WRITTEN_OUT:
        return prod((body(scope, low + k) for k in range(length.constant)), start=one)
    ordered = scope.shows(length, ">=")
    inner, j = scope.ranging(low, high) if ordered else scope.ranging()
    try:
        value = by_cases(inner, lambda case: body(case, j), j)
        if not ordered:
            inner.need(value, "!=")
    except Stuck as stuck:
        if not ordered and not scope.decide(length, ">="):
            return power(scope, product(scope, body, high + 1, low - 1), -one)
        return prod(
            (product(scope, body, *piece) for piece in _pieces(scope, stuck, j, low, high)), start=one
        )
    if not value.mentions(j.expr):
        if not scope.shows(value.denominator, "!=") and ordered and scope.decide(length, "=="):
            return one
        return power(scope, value, length)
    total = one
    for factor, k in signed_factors(inner, value):
        atom = lone_atom(factor)
        if not factor.mentions(j.expr):
            total *= power(scope, factor, length * k)
        elif isinstance(atom, Power | RealPower) and _has_fixed_base(scope, atom, j):
            exponent = summation(scope, body_of(atom.args[1], j.expr), low, high)
            total *= power(scope, scope.read(atom.args[0]), exponent * k)
        elif not placed and (moved := _moved(scope, product, factor, j, low, high)) is not None:
            total *= power(scope, moved, one * k)
        else:
            key, index = closed(factor.expr, j.expr)
            if k < 0 or not ordered or inner.shows(factor, "!="):
                upper, lower = (
                    running_value(scope, Pi, key, index, end, factor.kind) for end in (high, low - 1)
                )
                total *= (upper / lower) ** k
            else:
                total *= scope.atom(Span(key, index, low.expr, high.expr), factor.kind) ** k
    if ordered and value.kind < Kind.COMPLEX:
        scope.note(total, partial(_bounds_of_product, inner, value, total))
    return total


def _has_fixed_base(scope: Scope, atom: Any, j: Ratio) -> bool:
    if j.expr in symbols_in(atom.args[0]):
        return False
    return scope.shows(scope.read(atom.args[0]), ">" if isinstance(atom, RealPower) else "!=")


def _bounds_of_product(inner: Scope, factor: Ratio, total: Ratio, deep: bool) -> Iterator[Test]:
    """Each of these sets holds 1 and is closed under multiplication."""
    if inner.shows(factor, ">="):
        yield total, ">" if inner.shows(factor, ">") else ">="
        for side in (1, -1) if deep else ():
            if inner.shows((factor - 1) * side, ">="):
                yield (total - 1) * side, ">="


def running_value(scope: Scope, head: Any, key: Any, index: Any, end: Ratio, kind: Kind) -> Ratio:
    """Sigma or Pi at `end`: its value at `end` less its constant term, and the steps from there."""
    kind = max(kind, Kind.REAL) if head is Pi else kind
    extra, steps = int(end.offset), []
    try:
        if abs(extra) > LONGEST_WRITTEN_OUT:
            raise Stuck
        for k in range(min(extra, 0), max(extra, 0)):
            step = scope.read(key, {index: end - extra + k + 1})
            steps.append(step if head is Sigma or scope.decide(step, "!=") else scope.table.number(1))
    except Split:
        raise
    except Stuck:
        extra, steps = 0, []
    anchor, direction = end - extra, 1 if extra > 0 else -1
    if anchor == 0:
        start = scope.table.number(1 if head is Pi else 0)
    else:
        start = scope.atom(head(key, index, anchor.expr), kind)
    if head is Pi:
        return prod((step**direction for step in steps), start=start)
    return sum((step * direction for step in steps), start)


def _moved(
    scope: Scope, fold: Callable[..., Ratio], term: Ratio, j: Ratio, low: Ratio, high: Ratio
) -> Ratio | None:
    """The same terms, counted by k = j + s or k = s - j. Any integer s that is free of j would be sound."""
    direction, shift = standard_position(term, j.expr)
    if (direction, shift) != (1, 0):
        try:
            s, body = scope.read(shift), body_of(term.expr, j.expr)
            if s.kind == Kind.INTEGER and not s.mentions(j.expr):
                ends = (low + s, high + s) if direction > 0 else (s - high, s - low)
                return fold(scope, lambda inner, k: body(inner, (k - s) * direction), *ends, placed=True)
        except Split:
            raise
        except Stuck:
            pass
    return None


def by_cases(scope: Scope, find: Callable[[Scope], Ratio], j: Ratio, cut: bool = True) -> Ratio:
    """One formula for a term that depends on a test of the index: no + [test] (yes - no).

    Both branches must be defined throughout. A test that cuts the range in two is left to the caller.
    """
    try:
        return find(scope)
    except Split as split:
        if not split.gap.mentions(j.expr) or (cut and _boundary(split, j) is not None):
            raise
        gap, operator = split.gap, split.operator
    if scope.cases > MOST_NESTED_CASES:
        raise Stuck("a term has too many cases")
    if operator in ("!=", ">="):
        gap, operator = opposite(gap, operator)
    if operator == "==":
        gap = gap.numerator / gap.terms[0][0]
    elif gap.kind == Kind.INTEGER and gap.terms[0][0] < 0:
        gap = 1 - gap
    holds = scope.assuming((gap, operator))
    yes = by_cases(holds, find, j, cut)
    no = by_cases(scope.assuming(opposite(gap, operator)), find, j, cut)
    for branch in yes, no:
        scope.need(branch.denominator, "!=")
    jump = yes - by_cases(holds, lambda case: case.read(no.expr), j, cut)
    scope.need(jump.denominator, "!=")
    return no + scope.table.atom((IsZero if operator == "==" else IsPositive)(gap.expr), Kind.INTEGER) * jump


def _boundary(split: Split, j: Ratio) -> Ratio | None:
    """The index at which the gap of a test is 0, if the gap is an integer that moves by 1 a step."""
    for direction in 1, -1:
        place = j - split.gap * direction
        if place.kind == Kind.INTEGER and not place.mentions(j.expr):
            return place
    return None


def _pieces(scope: Scope, stuck: Stuck, j: Ratio, low: Ratio, high: Ratio) -> list[tuple[Ratio, Ratio]]:
    """Adjacent ranges that make up this one, and on each of which the test that was open is decided."""
    place = _boundary(stuck, j) if isinstance(stuck, Split) else None
    if isinstance(stuck, Split) and not stuck.gap.mentions(j.expr):
        raise stuck
    if place is None:
        if scope.shows(high - low + 1, "=="):
            return []
        raise Stuck(str(stuck))
    if not (scope.decide(place - low, ">=") and scope.decide(high - place, ">=")):
        raise Stuck(str(stuck))
    return [(low, place - 1), (place, place), (place + 1, high)]


def _length(low: Ratio, high: Ratio) -> Ratio:
    if max(low.kind, high.kind) != Kind.INTEGER:
        raise Stuck(f"the limits {low.expr} and {high.expr} may not be integers; declare their symbols so")
    return high - low + 1
