"""One statement, put to the points and to the kernel."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

import sympy as sp

from hmmlib.derivation.outcome import Outcome
from hmmlib.derivation.prover.kernel.atoms import readable
from hmmlib.derivation.prover.kernel.bounds import about
from hmmlib.derivation.prover.kernel.goals import LeftOver, Lemma, equip, hypothesis, is_empty, settle
from hmmlib.derivation.prover.kernel.language import (
    Defined,
    Parameter,
    Stuck,
    WordSum,
    conjuncts,
    entries,
    every,
    has_plain_domain,
    is_entry,
    places,
    relation,
    symbols_in,
    variables,
)
from hmmlib.derivation.prover.kernel.reading import read
from hmmlib.derivation.prover.kernel.scope import Scope, Theory
from hmmlib.derivation.prover.kernel.solver import Formula, joined, suggestion
from hmmlib.derivation.prover.matching import Rule
from hmmlib.derivation.prover.points import WILD, Inadmissible, Model, Point
from hmmlib.derivation.prover.search import CHEAP, DEAREST, ProofSearch, instances_for
from hmmlib.derivation.prover.statements import Problem, by_zero_base, where_defined

FIRST_POINTS = 6
MORE_POINTS, MORE_POINTS_OF_A_MODEL = 120, 20
SEEDS_A_POINT = 40
FEWEST_POINTS, STEPS_A_SEARCH = 3, 12_000  # costly statements are evaluated at fewer points
LONGEST_MESSAGE = 600
LARGEST_CAP = 10**18


@dataclass(frozen=True)
class Finding:
    """What became of a statement, and why."""

    outcome: Outcome
    details: str = ""
    point: dict[Any, Any] | None = None
    points: int = 0  # at how many it was evaluated


@dataclass(frozen=True)
class Plan:
    """What a proof may use."""

    rules: Sequence[Rule] = ()
    induction: Sequence[Any] = ()
    hints: Sequence[dict[Any, Any]] = ()  # values at which to use the induction hypothesis
    model: Model = field(default_factory=dict)
    lenient: bool = False  # whether the statement need hold only where it is defined
    constrained: bool = False  # whether an assumption may constrain the Parameters
    dearest: int = DEAREST  # the cost of the dearest move that the search may make


def free_to_vary(problem: Problem, constrained: bool) -> frozenset[Any]:
    """The symbols at other values of which a statement may be used."""
    held = constrained or problem.whole.has(Defined)
    chosen = (s for s in variables(problem.whole) if not (held and isinstance(s, Parameter)))
    return frozenset(s for s in chosen if s.is_commutative and has_plain_domain(s))


def derive(problem: Problem, plan: Plan) -> None:
    """Return only if the kernel proves the statement. Otherwise raise Stuck. No point is evaluated."""
    if plan.lenient:
        problem = replace(
            problem, given=tuple(dict.fromkeys((*problem.given, *where_defined(problem.statement))))
        )
        if cases := list(by_zero_base(problem)):
            for case in cases:
                derive(case, plan)
            return None
    # No rule shortens a word, so induction cannot help with a sum over words.
    inductions = [] if plan.induction or problem.statement.has(WordSum) else list(_inductions(problem, plan))
    # Without lemmas, the dear moves seldom help and a cheap induction often does, so that comes first.
    for each in [replace(plan, dearest=CHEAP), plan] if inductions and not plan.rules else [plan]:
        try:
            return _attempt(problem, each)
        except Stuck:
            if any(_by_induction(problem, each, *induction) for induction in inductions):
                return
            if each is plan:
                raise


def _root(problem: Problem, plan: Plan) -> Scope:
    return Scope(Theory(read, about, problem.declared, plan.lenient)).given(problem.given)


def is_capped(problem: Problem) -> bool:
    """Whether the hypotheses keep one of the integers from growing, so that only some sizes are covered."""
    sizes = problem.sizes
    given = [c for c in problem.given if variables(c) <= sizes and not entries(c)]
    root = _root(replace(problem, given=tuple(given)), Plan())

    def is_at_most(value: Any, cap: int) -> bool:
        return root.shows(cap - root.read(value), ">=")

    # What is at most 0 and has no lower bound takes all sizes, with the other sign.
    return any(
        is_at_most(k, LARGEST_CAP) and (is_at_most(-k, LARGEST_CAP) or not is_at_most(k, 0)) for k in sizes
    )


def _attempt(problem: Problem, plan: Plan) -> None:
    try:
        root, rules = _root(problem, plan), list(plan.rules)
        for each in problem.given:
            if each.is_Equality and (every in symbols_in(each) or each.lhs.has(sp.Sum, sp.Indexed)):
                rules.append(Rule(Lemma(each, (), frozenset({every}))))
        if plan.induction:
            varied, measures = free_to_vary(problem, plan.constrained), tuple(plan.induction)
            for part in conjuncts(problem.statement):
                lemma = hypothesis(root, Lemma(part, problem.given, varied, measures))
                rules.append(rule := Rule(lemma))
                steps = [{k: k - 1} for k in measures if k.is_Symbol and not rule.is_about_entries]
                rules += [Rule(lemma, preset=hint) for hint in plan.hints or steps]
        equip(root.theory, instances_for(rules, equations=True), instances_for(rules, equations=False))
        root.memo.clear()
        settle(root, problem.statement, ProofSearch(rules, symbols_in(problem.whole), plan.dearest))
    except RecursionError:
        raise Stuck("the statement is nested too deeply") from None


def _inductions(problem: Problem, plan: Plan) -> Iterator[tuple[Any, Any]]:
    """Integers that count something in the statement, each with a measure that falls when it does."""
    statement, varied = problem.statement, free_to_vary(problem, plan.constrained)
    ranges = [
        limit for each in statement.atoms(sp.Sum, sp.Product) for limit in each.limits if len(limit) == 3
    ]
    counts = [high for _, _, high in ranges] + [power.exp for power in statement.atoms(sp.Pow)]
    counts += [
        argument
        for each in statement.atoms(sp.factorial, sp.binomial, sp.harmonic, sp.fibonacci)
        for argument in each.args
    ]
    counts += [place for entry in entries(statement) for place in places(entry) if plan.rules]
    whole = {k for count in counts for k in symbols_in(count) & varied & problem.sizes}
    for k in sorted(whole, key=lambda k: (-sum(k in symbols_in(count) for count in counts), k.name))[:3]:
        lengths = [
            high - low
            for _, low, high in ranges
            if (high - low).coeff(k) == 1 and variables(high - low) <= varied
        ]
        yield k, min(lengths, key=sp.default_sort_key, default=k)


def _by_induction(problem: Problem, plan: Plan, k: Any, length: Any) -> bool:
    root = _root(problem, plan)
    for measure in dict.fromkeys((k, length)):
        try:
            hypothesis(root, Lemma(sp.true, (), frozenset(), (measure,)))
        except Stuck:
            continue
        cases = [(problem, measure, -1)]
        break
    else:  # an integer is at least 0 or at most 0, and induction runs outwards from there
        sides = (replace(problem, given=(*problem.given, relation(length, op))) for op in (">=", "<="))
        cases = list(zip(sides, (length, -length), (-1, 1), strict=True))
    try:
        for case, measure, step in cases:
            _attempt(case, replace(plan, induction=[measure], hints=[{k: k + step}]))
    except Stuck:
        return False
    return True


def evaluate(
    problem: Problem, model: Model, wanted: int, first: int = 0, starts: Iterable[Any] = ()
) -> Finding:
    """Look for a counterexample. The outcome is "pass" if admissible points were found and none is one."""
    found = steps = 0
    constant = not variables(problem.whole) and not entries(problem.whole)
    seeds = range(first, first + (1 if constant else wanted * SEEDS_A_POINT))
    for seed, start in chain(((first + 1, start) for start in starts), ((seed, None) for seed in seeds)):
        if steps > (STEPS_A_SEARCH if found >= FEWEST_POINTS else 5 * STEPS_A_SEARCH):
            break
        point = Point(problem, model, seed, start)
        try:
            point.admit()
            truth = point.truth(problem.statement)
            certain = truth is False and point.is_certain()
        except Inadmissible:
            if not found and seed > first + 10 * SEEDS_A_POINT:
                break
            continue
        finally:
            steps += point.steps
        if truth is False:
            details = _counterexample(problem.statement, point)
            if certain:
                return Finding("fail", details, dict(point.values), found)
            reason = "it is false at a point, but a hypothesis on `every` could be tested only in part there"
            return Finding("undecided", f"{reason}\n{details}", dict(point.values), found)
        found += start is None or not wanted
        if found >= wanted and start is None:
            break
    if found:
        return Finding("pass", points=found)
    return Finding("undecided", "found no point at which the hypotheses hold and the statement has a value")


def decide(problem: Problem, plan: Plan) -> Finding:
    """Fail at a counterexample, pass by the kernel, or say what is left."""
    first = evaluate(problem, plan.model, FEWEST_POINTS + 1 if problem.is_costly else FIRST_POINTS)
    if first.point is not None:
        return first
    constant = not (variables(problem.whole) or entries(problem.whole) or every in symbols_in(problem.whole))
    if constant and first.points and Point(problem, {}, 0).truth(problem.statement):
        return first
    try:
        derive(problem, plan)
    except Stuck as stuck:
        wanted = MORE_POINTS_OF_A_MODEL if problem.is_costly else MORE_POINTS
        more = evaluate(problem, plan.model, wanted, WILD, _suggestions(problem, plan, stuck))
        if more.point is not None:
            return more
        return Finding("undecided", _explanation(problem, stuck), points=first.points + more.points)
    if first.points:
        return first
    if problem.whole.has(Defined):
        return first
    if _is_vacuous(problem, plan):
        return Finding(
            "undecided", "there is no point at which the hypotheses hold and the statement has a value"
        )
    return Finding("pass")


def _is_vacuous(problem: Problem, plan: Plan) -> bool:
    """Whether the hypotheses are shown to contradict each other, those on `every` included."""
    defined = where_defined(problem.statement) if plan.lenient else ()
    root = _root(replace(problem, given=(*problem.given, *defined)), plan)
    atoms: list[Any] = []
    for entry in entries(problem.whole):
        with suppress(Stuck):
            atoms += root.read(entry).atoms
    return is_empty(root, atoms)


def _suggestions(problem: Problem, plan: Plan, stuck: Stuck) -> Iterator[dict[Any, Any]]:
    """Where z3 thinks that the open case fails; then each symbol near each number in the statement."""
    if isinstance(stuck, LeftOver):
        scope = stuck.case.scope
        atoms = tuple(dict.fromkeys(atom for formula in scope.formulas for atom in formula.atoms))
        denials = [Formula("true", atoms)]
        with suppress(Stuck):
            denials.insert(0, joined("and", [joined("not", [scope.formula(stuck.case.goal)]), denials[0]]))
        for denial in denials:
            with suppress(Stuck):
                values = suggestion([denial, *scope.near(denial, deep=True)], scope.table)
                yield {atom: value for atom, value in values.items() if atom.is_Symbol or is_entry(atom)}
    numbers = sorted(problem.whole.atoms(sp.Rational), key=abs, reverse=True)[:4]
    for symbol in sorted(variables(problem.whole), key=str)[:4] if not problem.is_costly else ():
        yield from (
            {symbol: sign * number + step} for number in numbers for sign in (1, -1) for step in (0, 1, -1)
        )


def shortened(value: Any) -> str:
    """A value as text that fits in a message."""
    try:
        text = str(value)
    except ValueError:  # Python refuses to print an integer of thousands of digits
        return f"about {value.evalf(12)}"
    if len(text) > 60 and getattr(value, "is_number", False):
        return f"about {value.evalf(12)}"
    return text if len(text) <= LONGEST_MESSAGE else text[:LONGEST_MESSAGE] + " ..."


def _explanation(problem: Problem, stuck: Stuck) -> str:
    cases = stuck.case.scope.conditions if isinstance(stuck, LeftOver) else []
    added = [
        str(readable(each.lhs)) + f" {each.rel_op} 0"
        for each in cases
        if each not in problem.given and each.is_Relational and each.rhs == 0
    ]
    return shortened(stuck) + (
        f"\nin the case: {shortened(', '.join(dict.fromkeys(added)))}" if added else ""
    )


def _counterexample(statement: Any, point: Point) -> str:
    part = next(part for part in conjuncts(statement) if point.truth(part) is False)
    lines = []
    if part.is_Relational:
        left, right = (point(side) for side in part.args)
        gap = left - right if left.is_Matrix == right.is_Matrix else "a matrix"
        for name, form, value in (
            ("left", part.lhs, left),
            ("right", part.rhs, right),
            ("difference", None, gap),
        ):
            form = part.lhs - part.rhs if form is None else form
            shown = shortened(form)
            lines.append(f"{name}: {shown}" + (f"\n  = {shortened(value)} there" if form != value else ""))
    else:
        lines.append(f"false: {shortened(part)}")
    if point.values:
        where = ", ".join(
            f"{leaf} = {shortened(point.values[leaf])}" for leaf in sorted(point.values, key=str)
        )
        lines.append(f"point: {where[: 3 * LONGEST_MESSAGE]}")
    return "\n".join(lines)
