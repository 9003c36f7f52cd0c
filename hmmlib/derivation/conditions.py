"""A list of hypotheses, as a mathematician would write it."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import sympy as sp

from hmmlib.derivation.showing import latex


class _Bound(NamedTuple):
    """`subject` lies on one side of `limit`."""

    subject: Any
    is_lower: bool
    limit: Any
    is_strict: bool

    def outdoes(self, other: "_Bound") -> bool:
        """Whether this makes `other` needless, as T >= 2 does T > 0."""
        if self[:2] != other[:2] or self == other or not (self.limit.is_Number and other.limit.is_Number):
            return False
        gain = self.limit - other.limit if self.is_lower else other.limit - self.limit
        return bool(gain > 0 or (gain == 0 and self.is_strict))

    def sign(self, subject_first: bool) -> str:
        if self.is_lower and subject_first:
            return ">" if self.is_strict else r"\geq"
        return "<" if self.is_strict else r"\leq"


def in_short(conditions: Iterable[Any]) -> tuple[str, ...]:
    """LaTeX that says the same, with two bounds on a quantity chained, and those that are alike shared."""
    listed = [_bound(condition) or condition for condition in conditions]
    bounds = [each for each in listed if isinstance(each, _Bound)]
    kept = [bound for bound in bounds if not any(other.outdoes(bound) for other in bounds)]
    uppers = {bound.subject: bound for bound in reversed(kept) if not bound.is_lower}
    chained = {
        bound: uppers.pop(bound.subject) for bound in kept if bound.is_lower and bound.subject in uppers
    }
    subjects: dict[tuple[str, str], list[str]] = {}
    for each in listed:
        if not isinstance(each, _Bound):
            subjects[latex(each), ""] = []
        elif each in kept and each not in chained.values():
            last = chained.get(each, each)
            before = f"{latex(each.limit)} {each.sign(False)} " if each in chained else ""
            subjects.setdefault((before, f" {last.sign(True)} {latex(last.limit)}"), []).append(
                latex(each.subject)
            )
    return tuple(
        before + ", ".join(dict.fromkeys(alike)) + after for (before, after), alike in subjects.items()
    )


def _bound(condition: Any) -> _Bound | None:
    """An inequality as a bound on its smaller side, or on the larger if the smaller is a number."""
    if not isinstance(condition, sp.Lt | sp.Le | sp.Gt | sp.Ge):
        return None
    is_strict = isinstance(condition, sp.Lt | sp.Gt)
    if condition.lts.is_Number:
        return _Bound(condition.gts, True, condition.lts, is_strict)
    if isinstance(condition.lts, sp.Symbol | sp.Indexed):
        return _Bound(condition.lts, False, condition.gts, is_strict)
    return None
