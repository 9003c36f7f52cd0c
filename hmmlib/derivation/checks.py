"""Comparisons that keep their evidence."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import sympy as sp
from sympy.core.function import AppliedUndef

from hmmlib.derivation.outcome import Check


def same(left: Any, right: Any, what: str = "") -> Check:
    """Whether two exact values are identical: expressions, equations, matrices, or lists of them.

    An equation stands for its left side minus its right. A difference must be shown by a number: when
    sympy can neither reduce it to zero nor evaluate it, this raises rather than report a mismatch.
    """
    if isinstance(left, Mapping) and isinstance(right, Mapping) and set(left) != set(right):
        return Check("fail", _about(what, "different keys"))
    pairs = list(zip(_entries(left), _entries(right), strict=True))
    if not pairs:
        raise ValueError("there is nothing to compare")
    for one, other in pairs:
        if not _is_zero(one - other):
            small = one.is_number and other.is_number and len(f"{one}{other}") < 40
            return Check(
                "fail",
                _about(what, f"{one} against {other}" if small else "not identical"),
                "exact",
                sides=(left, right),
            )
    return Check(
        "pass",
        _about(what, "identical" if len(pairs) == 1 else f"identical in {len(pairs)} cases"),
        "exact",
        sides=(left, right),
    )


def close(value: Any, target: Any, what: str = "", *, rtol: float = 1e-9, atol: float = 0.0) -> Check:
    """Whether `value` is within `rtol` times the largest entry of `target`, plus `atol`, of `target`."""
    values, targets = np.broadcast_arrays(np.asarray(value, float), np.asarray(target, float))
    if not values.size or not (np.isfinite(values).all() and np.isfinite(targets).all()):
        raise ValueError("only finite numbers can be compared, and at least one")
    errors = np.abs(values - targets)
    if errors.max() <= rtol * np.abs(targets).max() + atol:
        tolerance = f"{atol:g}" if atol else f"a relative {rtol:g}"
        return Check("pass", _about(what, f"equal to within {tolerance}"))
    # The first of the near-worst entries, rounded, so that noise does not change the stored text.
    worst = np.argmax(errors >= 0.999 * errors.max())
    found, wanted = (
        x if abs(x) > 1e-9 * errors.max() else 0.0 for x in (values.flat[worst], targets.flat[worst])
    )
    return Check("fail", _about(what, f"{found:.4g} against {wanted:.4g}"))


def that(condition: Any, statement: str) -> Check:
    """Whether `condition`, a computed truth value or array of them, holds. `statement` words it."""
    truths = np.asarray(bool(condition) if isinstance(condition, sp.Basic | Check) else condition)
    if truths.dtype != bool or not truths.size:
        raise TypeError(f"expected truth values, got {condition!r}")
    return Check("pass", statement) if truths.all() else Check("fail", f"it is not so that {statement}")


def _about(what: str, finding: str) -> str:
    return f"{what}: {finding}" if what else finding


def _entries(value: Any) -> Iterator[Any]:
    if isinstance(value, sp.Equality):
        value = [value.lhs - value.rhs]
    elif isinstance(value, Mapping):
        value = [value[key] for key in sorted(value, key=str)]
    elif isinstance(value, np.ndarray):
        value = value.ravel().tolist()
    if isinstance(value, list | tuple | sp.MatrixBase):
        for item in value:
            yield from _entries(item)
    else:
        yield sp.sympify(value, strict=True)


def _is_zero(difference: Any) -> bool:
    if difference.has(sp.Float):
        raise TypeError("same() is for exact values; compare floats with close()")
    if difference == 0 or difference.is_Rational:
        return bool(difference == 0)
    difference = difference.doit()
    if _is_nonzero_at_a_point(difference):
        return False
    numerator = sp.together(difference).as_numer_denom()[0]
    if sp.expand(numerator) == 0 or sp.expand(difference) == 0 or sp.simplify(difference) == 0:
        return True
    raise ValueError(f"sympy cannot decide whether this is zero: {difference}")


def _is_nonzero_at_a_point(expression: Any) -> bool:
    # An unknown function and its derivatives take independent values at a point.
    unknowns = sorted(expression.free_symbols | expression.atoms(AppliedUndef, sp.Derivative), key=str)
    point = {
        x: sp.Integer(k + 2) if x.is_integer else sp.Rational(k + 2, sp.prime(k + 9))
        for k, x in enumerate(unknowns)
    }
    sample = expression.xreplace(point).doit().evalf(40, chop=1e-60)
    return bool(sample.is_number and sample.is_finite and sample != 0)
