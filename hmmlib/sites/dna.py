"""DNA as numbers: A, C, G and T (or U) are 0 to 3 in either case, and a k-mer is a number in base 4."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from hmmlib.compiling import inlined

BASES = "ACGT"
OTHER = 4  # the code of every letter that is not a base
LETTERS = np.frombuffer(BASES.encode() + b"N", np.uint8)  # the ASCII letter of each code

Table = TypeVar("Table", bound=np.ndarray)


@inlined
def is_base(letter: int) -> bool:
    """Whether an ASCII letter is A, C, G, T or U. Unlike a look-up, this vectorises."""
    upper = np.uint8(letter & 0xDF)
    return (upper == 65) | (upper == 67) | (upper == 71) | (upper == 84) | (upper == 85)


@inlined
def base_code(letter: int) -> int:
    """The code of a letter that is a base: these bits of ASCII happen to order ACGT."""
    return (letter >> 1 ^ letter >> 2) & 3


@inlined
def complement(base: int) -> int:
    """The base that pairs with this one."""
    return 3 - base


def _all_codes() -> NDArray[np.uint8]:
    letters = np.arange(256, dtype=np.uint8)
    return np.where(is_base.py_func(letters), base_code.py_func(letters), OTHER)  # type: ignore[attr-defined]


CODES = _all_codes()  # by ASCII letter


def reverse_complement(matrix: Table) -> Table:
    """A view of a table by position and base, as the other strand reads it."""
    return matrix[::-1, ::-1]  # type: ignore[return-value]


def kmer_bases(size: int) -> NDArray[np.int64]:
    """A row for each k-mer of `size` bases, with its bases from first to last."""
    return np.indices([4] * size).reshape(size, -1).T.copy()


def reverse_complement_kmers(size: int) -> NDArray[np.int64]:
    """For each k-mer of `size` bases, the one that the other strand reads."""
    return np.flip(np.arange(4**size).reshape([4] * size).T).ravel()


def consensus(pwm: NDArray[np.float64]) -> str:
    """The likeliest base of each position."""
    return "".join(BASES[base] for base in pwm.argmax(axis=1))
