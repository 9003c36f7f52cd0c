"""What exact arithmetic will cost, which depends on the size of its numbers as well as on their count.

Times are nominal seconds of one core. They are computed and not measured, so every machine refuses alike.
"""

from __future__ import annotations

import math
from typing import Any

from flint import fmpq, fmpz

MAX_SECONDS = 60
MAX_HELD_BITS = 8_000_000_000

_SECONDS_A_BIT = 2e-10  # of one cell in big integers
_SECONDS_A_RESIDUE_BIT = 1.5e-11
_SECONDS_TO_LOAD_KERNEL = 1.0
_TABLE_AS_LETTERS = 70  # reducing the parameters modulo a prime costs as much as this many letters


def _refuse_beyond(seconds: float, held_bits: float = 0) -> None:
    if seconds > MAX_SECONDS or held_bits > MAX_HELD_BITS:
        raise ValueError(
            "this exact probability has too many digits to find within about a minute and 1 GB; "
            "use log_probability, or the same profile in floats, ProfileHMM.from_arrays(profile.arrays, "
            "profile.alphabet)"
        )


def _cell_seconds(bits: float, fractions: bool) -> float:
    return bits * _SECONDS_A_BIT * (bits**0.5 / 2 if fractions else 1)  # Fractions need gcds.


def residues_pay(letters: int, nodes: int, live_cells: int, bits: int, open_ended: bool) -> bool:
    """Whether residues are the quicker way to an integer of so many bits. Refuses if both are too slow."""
    by_residues = (letters + _TABLE_AS_LETTERS) * nodes * bits * _SECONDS_A_RESIDUE_BIT
    by_residues += math.inf if open_ended else _SECONDS_TO_LOAD_KERNEL
    by_integers = live_cells * _cell_seconds(bits / 2, fractions=False)
    _refuse_beyond(min(by_residues, by_integers))
    return by_residues < by_integers


def check_search(cells: int, states: int, nodes: int, entry: Any) -> None:
    """Refuse a search whose determinants, one a node, of entries like this, would grow too long."""
    if isinstance(entry, fmpq):
        _refuse_beyond(cells * _cell_seconds(states * nodes * entry.height_bits() / 2, fractions=True))


class Budget:
    """Stops a recursion of so many cells once its exact numbers show that it cannot finish in time."""

    def __init__(self, cells: int) -> None:
        self.cells_left, self.seconds = cells, 0.0

    def spend(self, cells: int, sample: Any, held: int) -> None:
        """Count `cells` as done, on numbers like `sample`, of which `held` are in memory."""
        if isinstance(sample, fmpz | fmpq):
            bits = sample.height_bits()
            each = _cell_seconds(bits, fractions=isinstance(sample, fmpq))
            self.cells_left, self.seconds = self.cells_left - cells, self.seconds + cells * each
            _refuse_beyond(self.seconds + self.cells_left * each / 2, held * bits)
