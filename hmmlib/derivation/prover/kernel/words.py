"""Sums over all the words of a length."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import sympy as sp

from hmmlib.derivation.prover.kernel.atoms import Kind, Pi, Power, RealPower, Sigma, Span, closed
from hmmlib.derivation.prover.kernel.language import Stuck, WordSum, entries, every, relation, symbols_in
from hmmlib.derivation.prover.kernel.powers import lone_atom
from hmmlib.derivation.prover.kernel.ratios import Ratio
from hmmlib.derivation.prover.kernel.scope import Scope
from hmmlib.derivation.prover.kernel.sums import by_cases, linear_parts, product, signs_of_sum, summation

WordBody = Callable[[Scope, Any], Ratio]  # the term, in a scope, for the word with this IndexedBase

_LETTER, _PLACE = sp.Symbol("$letter", integer=True), sp.Symbol("$place", integer=True)


def word_sum(scope: Scope, body: WordBody, length: Ratio, letters: Ratio) -> Ratio:
    """The sum of `body` over all words, by linearity. There is always at least one word."""
    if max(length.kind, letters.kind) != Kind.INTEGER:
        raise Stuck("the length of a word and the number of letters must be integers")
    scope.need(length, ">=")
    scope.need(letters, ">")
    inner, label = scope.ranging()
    word = sp.IndexedBase(label.expr)
    inner.universal += [relation(word[every], ">=", 1), relation(word[every], "<=", letters.expr)]
    value = by_cases(inner, lambda case: body(case, word), label, cut=False)
    total = scope.table.number(0)
    for coefficient, term in linear_parts(value, label.expr):
        total += coefficient * _sum_of_term(scope, inner, term, word, length, letters)
    scope.note(total, partial(signs_of_sum, scope, inner, value, total, letters))
    return total


def _sum_of_term(scope: Scope, inner: Scope, term: Ratio, word: Any, length: Ratio, letters: Ratio) -> Ratio:
    constant, factors = term.factors
    for factor, k in factors:
        atom = lone_atom(factor)
        if isinstance(atom, Sigma) and k > 0 and word.label not in symbols_in(atom.args[2]):
            return _exchanged(scope, term / factor, atom, word, length, letters)
    running, single = sp.S.One, dict[Ratio, Any]()
    for factor, k in factors:
        read = {entry for entry in entries(factor.expr) if _is_letter(entry, word)}
        if (key := _key_of_product(inner, factor, word, length)) is not None:
            running *= key**k
        elif len(read) == 1 and (place := _place_of(scope, letter := read.pop(), word)) is not None:
            single[place] = single.get(place, 1) * factor.expr.xreplace({letter: _LETTER}) ** k
        else:
            break
    else:
        if (found := _factorised(scope, running, single, length, letters)) is not None:
            return found * constant
    key, label = closed(term.expr, word.label)
    return scope.atom(WordSum(key, sp.IndexedBase(label), length.expr, letters.expr), term.kind)


def _exchanged(scope: Scope, rest: Ratio, atom: Any, word: Any, length: Ratio, letters: Ratio) -> Ratio:
    """Two finite sums whose limits are free of each other's index can be taken in either order."""
    key, index, end = atom.args

    def over_words(outer: Scope, at: Ratio) -> Ratio:
        def body(inner: Scope, other: Any) -> Ratio:
            return inner.read(rest.expr, {word: other}) * inner.read(key, {word: other, index: at})

        return word_sum(outer, body, length, letters)

    return summation(scope, over_words, scope.table.number(1), scope.read(end))


def _is_letter(entry: Any, word: Any) -> bool:
    return isinstance(entry, sp.Indexed) and entry.base == word


def _place_of(scope: Scope, letter: Any, word: Any) -> Ratio | None:
    (place, *others), label = letter.indices, word.label
    if others or any(symbol == label or symbol.name[0] == "%" for symbol in symbols_in(place)):
        return None
    return scope.read(place)


def _key_of_product(inner: Scope, factor: Ratio, word: Any, length: Ratio) -> Any:
    """g(place, letter), if the factor is the product over all places k of g(k, word[k])."""
    atom = lone_atom(factor)
    if isinstance(atom, Pi) and atom.args[2] == length.expr:
        key, index = atom.args[:2]
        places, k = inner.ranging(inner.table.number(1), length)
        try:
            places.need(places.read(key, {index: k}), "!=")
        except Stuck:
            return None
    elif isinstance(atom, Span) and atom.args[2:] == (1, length.expr):
        key, index = atom.args[:2]
    elif isinstance(atom, Power | RealPower) and isinstance(total := atom.args[1], Sigma):
        base = atom.args[0]
        if (
            total.args[2] != length.expr
            or word.label in symbols_in(base)
            or not inner.shows(inner.read(base), ">")
        ):
            return None
        key, index = atom.func(base, total.args[0]), total.args[1]
    else:
        return None
    key = key.xreplace({word[index]: _LETTER}).xreplace({index: _PLACE})
    return None if word.label in symbols_in(key) else key


def _factorised(
    scope: Scope, running: Any, single: dict[Ratio, Any], length: Ratio, letters: Ratio
) -> Ratio | None:
    """The distributive law: the sum over words of a product over places is the product of sums over letters.

    The places of `single`, each of which has one more factor, must be distinct places of the word.
    """
    one = scope.table.number(1)

    def column(outer: Scope, place: Ratio, extra: Any = 1) -> Ratio:
        def body(inner: Scope, letter: Ratio) -> Ratio:
            return inner.read(running * extra, {_PLACE: place, _LETTER: letter})

        return outer.theory.rewrite(outer, summation(outer, body, one, letters))

    distinct: dict[Ratio, Any] = {}
    for place, extra in single.items():
        if place.kind != Kind.INTEGER or not (
            scope.decide(place, ">") and scope.decide(length - place, ">=")
        ):
            return None
        place = next((other for other in distinct if scope.decide(place - other, "==")), place)
        distinct[place] = distinct.get(place, 1) * extra
    total = product(scope, column, one, length)
    for place, extra in distinct.items():
        scope.need(plain := column(scope, place), "!=")
        total *= column(scope, place, extra) / plain
    return total
