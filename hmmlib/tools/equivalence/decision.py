"""Deciding exactly whether two profiles give every word the same probability."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial

from flint import nmod

from hmmlib.display import Summary
from hmmlib.profiles.fields import rational, small_fraction
from hmmlib.profiles.model import ProfileHMM
from hmmlib.tools.equivalence.certificate import Combination, System, joint_system, proves_equality
from hmmlib.tools.equivalence.modular import Futures, primes, reductions
from hmmlib.tools.equivalence.reachable import used_nodes
from hmmlib.tools.equivalence.stretches import rewritten

MAX_COMPARED_NODES = 5_000


@dataclass(frozen=True, repr=False)
class Equivalence(Summary):
    """Whether two profiles are `equal` as distributions, with the proof either way.

    Attributes
    ----------
    equal : bool
        Also the result's truth value.
    witness : str or None
        A word whose probabilities differ. It may be the empty word.
    certificate : tuple of mappings, or None
        The proof of equality. Each relation, such as `{"a.M3": 1, "b.M3": -1}`, is a combination of states
        whose distributions of the letters still to come add up to zero.
    rewritten : bool
        Whether long stretches of background states in b were first replaced by those of a, on the strength
        of a polynomial identity which `check` repeats.

    Examples
    --------
    >>> a, b = (hmmlib.ProfileHMM([{"MM": 1}] * 2, [row], alphabet="AT") for row in ([1, 0], [0, 1]))
    >>> hmmlib.equivalent(a, b)
    The profiles differ
      witness  A
    """

    equal: bool
    witness: str | None = None
    certificate: tuple[Mapping[str, Fraction], ...] | None = None
    rewritten: bool = False

    def __bool__(self) -> bool:
        return self.equal

    def check(self, a: ProfileHMM, b: ProfileHMM) -> bool:
        """Whether the witness or certificate proves this answer for `a` and `b`, in rational arithmetic.

        Parameters
        ----------
        a, b : ProfileHMM

        Returns
        -------
        bool

        Examples
        --------
        >>> a, b = (hmmlib.ProfileHMM([{"MM": 1}] * 2, [row], alphabet="AT") for row in ([1, 0], [0, 1]))
        >>> answer = hmmlib.equivalent(a, a)
        >>> answer.check(a, a), answer.check(a, b)
        (True, False)
        """
        if not self.equal:
            word = self.witness or ""
            return bool(a.exact.probability(word) != b.exact.probability(word))
        system = joint_system(a.exact, rewritten(b.exact, a.exact) if self.rewritten else b.exact)
        index = {name: i for i, name in enumerate(system.names)}
        named = self.certificate or ()
        if not all(name in index for relation in named for name in relation):
            return False
        relations = [{index[name]: value for name, value in each.items()} for each in named]
        return proves_equality(system, relations, rational)

    def _summary(self) -> tuple[str, Mapping[str, object]]:
        if self.equal:
            proof = f"{len(self.certificate or ())} linear relations between their states, checked exactly"
            return "The profiles have the same distribution", {"certificate": proof}
        return "The profiles differ", {"witness": self.witness or "the empty word"}


def equivalent(a: ProfileHMM, b: ProfileHMM) -> Equivalence:
    """Whether two profiles, of any lengths and topologies, give every word the same probability.

    The answer is exact. A difference found modulo a prime is a true one, and equality is reported only
    once its certificate has passed over the rationals, so an unlucky prime costs time and nothing else.

    Parameters
    ----------
    a, b : ProfileHMM
        Of at most 5,000 match states, over the same letters. Floats are read as in `ProfileHMM.exact`.

    Returns
    -------
    Equivalence

    References
    ----------
    Notebook 14 explains the witness and the certificate. For the classical algorithm see S. Kiefer, *Notes
    on equivalence and minimization of weighted automata*, arXiv:2009.01217.

    Examples
    --------
    A match state that emits like the inserts can change places with them.

    >>> gap, none = {"MM": "1/2", "MI": "1/2", "IM": "1/3", "II": "2/3"}, {"MM": 1}
    >>> before, after = (hmmlib.ProfileHMM(nodes, [["1/4"] * 4]) for nodes in ([gap, none], [none, gap]))
    >>> hmmlib.equivalent(before, after).equal
    True
    """
    for profile in (a, b):
        if not isinstance(profile, ProfileHMM):
            raise TypeError(f"equivalent compares two ProfileHMMs, not a {type(profile).__name__}")
        if profile.length > MAX_COMPARED_NODES:
            raise ValueError(f"{profile.length:,} match states exceed the limit of {MAX_COMPARED_NODES:,}")
    a, b, width = a.exact, b.exact, 16
    longest, stream = max(a.length, b.length), primes()
    if (answer := _decide(joint_system(a, b), stream, longest + 1 + width, width)) is not None:
        return answer
    plainer = rewritten(b, a)
    system = joint_system(a, plainer)
    while (answer := _decide(system, stream, longest + 1 + width, width)) is None:
        width = 2 * min(width, len(system.names))
    return replace(answer, rewritten=used_nodes(plainer) != used_nodes(b))


def _decide(system: System, stream: Iterator[int], samples: int, width: int) -> Equivalence | None:
    """The answer, if words shorter than `samples` or relations within `width` states give it."""
    lifted: list[Combination] = []
    modulus, used = 1, 0
    for reduced, prime in reductions(system, stream):
        futures = Futures(reduced, prime, samples, width)
        if futures.differ:
            return Equivalence(False, witness=futures.witness())
        relations = futures.relations()
        if not used or [each.keys() for each in relations] != [each.keys() for each in lifted]:
            # Start, or start again after an unlucky prime, if these relations are enough modulo this one.
            if not proves_equality(reduced, relations, partial(nmod, mod=prime)):
                return None
            lifted, modulus, used = relations, 1, 0
        # The Chinese remainder theorem joins this prime's coefficients to the earlier ones.
        inverse = pow(modulus, -1, prime)
        for known, new in zip(lifted, relations, strict=True):
            for state, value in known.items():
                known[state] = value + modulus * ((new[state] - value) * inverse % prime)
        modulus, used = modulus * prime, used + 1
        # Trying for fractions is dear, so it happens ever more rarely.
        if used.bit_count() <= 2 and (exact := _as_fractions(lifted, modulus)) is not None:
            if proves_equality(system, exact, rational):
                named = [{system.names[state]: value for state, value in each.items()} for each in exact]
                return Equivalence(True, certificate=tuple(named))
            used = 0
    raise AssertionError("the primes never end")


def _as_fractions(relations: list[Combination], modulus: int) -> list[Combination] | None:
    exact = []
    for relation in relations:
        exact.append({state: small_fraction(value, modulus) for state, value in relation.items()})
        if None in exact[-1].values():
            return None
    return exact
