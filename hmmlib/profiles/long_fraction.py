"""A Fraction that can be printed, though Python refuses to write an integer of over 4,300 digits."""

from __future__ import annotations

import sys
from fractions import Fraction
from numbers import Rational
from typing import NamedTuple

from flint import fmpq, fmpz

# No setting of Python's refuses this many digits, and a digit holds over three bits.
_ALWAYS_PRINTED_BITS = 3 * sys.int_info.str_digits_check_threshold


class LongFraction(Fraction):
    """A Fraction whose digits FLINT writes."""

    __slots__ = ()

    def __str__(self) -> str:
        return str(fmpz(self.numerator)) + (f"/{fmpz(self.denominator)}" if self.denominator > 1 else "")

    def __repr__(self) -> str:
        return f"Fraction({fmpz(self.numerator)}, {fmpz(self.denominator)})"

    def __format__(self, spec: str) -> str:
        return super().__format__(spec) if spec else str(self)


@Rational.register
class _LowestTerms(NamedTuple):
    """Given a Rational, Fraction skips its own gcd, whose time is quadratic in the digits."""

    numerator: int
    denominator: int


def printable_fraction(value: fmpq) -> Fraction:
    """`value` as a plain Fraction if it is short, and else as a long one."""
    kind = LongFraction if value.height_bits() > _ALWAYS_PRINTED_BITS else Fraction
    return kind(_LowestTerms(int(value.p), int(value.q)))  # type: ignore[call-overload]
