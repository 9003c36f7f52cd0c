"""Exact numbers as Python's fractions, as FLINT's faster ones, and as residues modulo a prime."""

from __future__ import annotations

from fractions import Fraction
from math import isqrt

from flint import fmpq


def rational(value: Fraction | int) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def residue(value: Fraction | int, prime: int) -> int:
    """`value` modulo `prime`. Raises ZeroDivisionError if the prime divides its denominator."""
    if value.denominator % prime == 0:
        raise ZeroDivisionError
    return value.numerator * pow(value.denominator, -1, prime) % prime


def small_fraction(value: int, modulus: int) -> Fraction | None:
    """The fraction with this residue, if there is one too simple to be a coincidence."""
    bound = isqrt(modulus) >> 6
    denominator = Fraction(value, modulus).limit_denominator(bound).denominator
    numerator = (value * denominator + bound) % modulus - bound
    return Fraction(numerator, denominator) if numerator <= bound else None
