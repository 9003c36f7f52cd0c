"""Whether a proof's premise is its conclusion in other words.

This guards against a slip and is no part of what makes a proof sound, so it may judge by numbers. It sees
through renamed and shifted variables, moved terms, common factors and a function of both sides. It cannot see
a conclusion that is spread over several equations: for that, each claim lists what it rests on.
"""

import itertools
import random
from collections.abc import Iterator
from typing import Any

import sympy as sp
from sympy.core.function import AppliedUndef

from hmmlib.derivation.names import unfolded
from hmmlib.derivation.prover.kernel.language import Defined, Stuck, WordSum, put, variables

_CALLS = (AppliedUndef, Defined)
_OPAQUE = (*_CALLS, WordSum, sp.Sum, sp.Product, sp.Derivative, sp.Integral)
_MOST_RENAMED = 4


def is_reworded(premise: Any, conclusion: Any) -> bool:
    """Whether one instance of `premise` is `conclusion`, or one half of that equation, but for algebra."""
    premise, conclusion = unfolded(premise), unfolded(conclusion)
    if premise == conclusion:
        return True
    if isinstance(premise, sp.And | sp.Implies):
        return any(is_reworded(part, conclusion) for part in _asserted(premise))
    if isinstance(conclusion, sp.And | sp.Implies):
        return any(is_reworded(premise, part) for part in _asserted(conclusion))
    if {type(premise), type(conclusion)} in ({sp.Eq, sp.Ge}, {sp.Eq, sp.Le}):
        premise, conclusion = (sp.Eq(*each.args, evaluate=False) for each in (premise, conclusion))
    if not _are_comparable(premise, conclusion) or _heads(premise) != _heads(conclusion):
        return False
    for renaming in _renamings(premise, conclusion):
        try:
            instance = put(_gap(premise), renaming)
        except Stuck:
            continue
        if _is_multiple(instance, _gap(conclusion), isinstance(premise, sp.Equality)):
            return True
        if isinstance(premise, sp.Equality) and _has_the_same_root(instance, _gap(conclusion)):
            return True
    return False


def is_restated(hypothesis: Any, conclusion: Any) -> bool:
    """Whether `hypothesis` is `conclusion` with its terms moved or scaled."""
    hypothesis, conclusion = unfolded(hypothesis), unfolded(conclusion)
    if isinstance(hypothesis, sp.And) and hypothesis != conclusion:
        return any(is_restated(part, conclusion) for part in hypothesis.args)
    return hypothesis == conclusion or (
        _are_comparable(hypothesis, conclusion)
        and hypothesis.free_symbols == conclusion.free_symbols
        and _is_multiple(_gap(hypothesis), _gap(conclusion), isinstance(hypothesis, sp.Equality))
    )


def _asserted(statement: Any) -> tuple[Any, ...]:
    return tuple(statement.args[1:] if isinstance(statement, sp.Implies) else statement.args)


def _are_comparable(*relations: Any) -> bool:
    scalar = all(
        isinstance(relation, sp.Rel)
        and all(isinstance(side, sp.Expr) and side.is_commutative for side in relation.args)
        for relation in relations
    )
    return scalar and len({(isinstance(r, sp.Equality), isinstance(r, sp.Ne)) for r in relations}) == 1


def _gap(relation: Any) -> Any:
    return relation.gts - relation.lts if hasattr(relation, "gts") else relation.lhs - relation.rhs


def _heads(relation: Any) -> set[Any]:
    return {call.func for call in relation.atoms(*_CALLS)}


def _renamings(premise: Any, conclusion: Any) -> Iterator[dict[Any, Any]]:
    yield {}
    for own, other in itertools.product(premise.atoms(*_CALLS), conclusion.atoms(*_CALLS)):
        if own.func == other.func and len(own.args) == len(other.args):
            renaming = {}
            for argument, value in zip(own.args, other.args, strict=True):
                shift, variable = argument.as_coeff_Add() if isinstance(argument, sp.Expr) else (0, argument)
                if isinstance(variable, sp.Symbol):
                    renaming[variable] = value - shift if shift else value
            yield renaming
    ours, theirs = (sorted(variables(each), key=str) for each in (premise, conclusion))
    if len(ours) == len(theirs) <= _MOST_RENAMED:
        yield from (dict(zip(ours, order, strict=True)) for order in itertools.permutations(theirs))


def _unknowns(expression: Any) -> dict[Any, Any]:
    """The outermost opaque parts and the symbols, each with a key that ignores the names of bound indices."""
    if isinstance(expression, (*_OPAQUE, sp.Indexed, sp.Symbol)):
        return {expression: expression.as_dummy() if expression.has(sp.Sum, sp.Product) else expression}
    return {part: key for argument in expression.args for part, key in _unknowns(argument).items()}


def _point(expressions: list[Any], seed: int) -> dict[Any, Any]:
    unknowns = {part: key for each in expressions for part, key in _unknowns(each).items()}
    rng = random.Random(seed)
    values = {
        key: sp.Integer(rng.randint(2, 9)) if key.is_integer else sp.Float(rng.uniform(0.1, 0.9), 40)
        for key in sorted(set(unknowns.values()), key=str)
    }
    return {part: values[key] for part, key in unknowns.items()}


def _size(expression: Any, point: dict[Any, Any]) -> Any:
    value = sp.N(expression.xreplace(point), 40)
    return value if value.is_number and value.is_finite else None


def _is_multiple(one: Any, other: Any, of_either_sign: bool) -> bool:
    ratios = []
    for seed in range(3):
        point = _point([one, other], seed)
        above, below = _size(one, point), _size(other, point)
        if above is None or below is None or min(abs(above), abs(below)) < 1e-25:
            return False
        ratios.append(complex(above / below))
    constant = all(abs(ratio / ratios[0] - 1) < 1e-12 for ratio in ratios)
    return constant and (of_either_sign or ratios[0].real > 0)


def _has_the_same_root(premise: Any, conclusion: Any) -> bool:
    """Whether both equations give one value to an opaque part, such as a defined function."""
    parts, others = (
        {key: part for part, key in _unknowns(gap).items() if isinstance(part, _OPAQUE)}
        for gap in (premise, conclusion)
    )
    if not parts or set(parts) != set(others):
        return False
    key, unknown = min(parts, key=str), sp.Dummy()
    for seed in range(2):
        point = _point([premise, conclusion], seed) | {parts[key]: unknown, others[key]: unknown}
        one, other = premise.xreplace(point), conclusion.xreplace(point)
        if not (
            _root_of_one_is_root_of_other(one, other, unknown)
            or _root_of_one_is_root_of_other(other, one, unknown)
        ):
            return False
    return True


def _root_of_one_is_root_of_other(one: Any, other: Any, unknown: Any) -> bool:
    slope = one.diff(unknown)
    if not slope.is_number or slope == 0:
        return False
    root = -one.xreplace({unknown: sp.S.Zero}) / slope
    at_root, beside = (_size(other, {unknown: value}) for value in (root, root + 1))
    return at_root is not None and beside is not None and bool(abs(at_root) < 1e-25 * abs(beside) > 1e-50)
