"""A motif, and what its numbers must satisfy in whichever format they came."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hmmlib.display import summary_html

Floats: TypeAlias = NDArray[np.float64]
ByBase: TypeAlias = Sequence[Sequence[float]]  # the entries of A, of C, of G and of T

ROUNDING = 0.05  # Probabilities are printed with as few as two decimals.
_LOG_BASES = np.e, 2.0, 10.0
_MANY_SITES = 40  # No position's energies add up to this, unless its best base has been set to 0.
_BEST_SHARE = 0.55  # of all counts. In JASPAR's matrices with unequal totals, the commonest bases hold more.


@dataclass(frozen=True, eq=False)
class Motif:
    """A named matrix of probabilities, with whatever its file states about it.

    It may be passed wherever a matrix is asked for.

    Parameters
    ----------
    name : str
    pwm : array, shape (width, 4)
        The probabilities of A, C, G and T at each position.
    n_sites : float or None
        The sample size that the file states. Counts do not state one: they are often rescaled.
    background : array, shape (4,), or None
        The frequencies of A, C, G and T that the file states.
    both_strands : bool or None
        Whether the file says that sites lie on both strands.

    Examples
    --------
    >>> motif = hmmlib.data.motif("MYC")
    >>> motif.consensus, motif.pwm.shape, motif.n_sites
    ('CCACGTGC', (8, 4), None)
    """

    name: str
    pwm: Floats
    n_sites: float | None = None
    background: Floats | None = None
    both_strands: bool | None = None

    @property
    def consensus(self) -> str:
        """The likeliest base of each position."""
        return "".join("ACGT"[base] for base in self.pwm.argmax(axis=1))

    def __repr__(self) -> str:
        return f"<Motif {self.name!r}: {self.consensus}>"

    def _repr_html_(self) -> str:
        sites = "not stated" if self.n_sites is None else f"{self.n_sites:g}"
        return summary_html(self.name, {"consensus": self.consensus, "width": len(self.pwm), "sites": sites})


class Table(NamedTuple):
    """A motif as its file has it, before the numbers are judged."""

    name: str
    by_base: ByBase
    n_sites: float | None = None
    background: Floats | None = None
    both_strands: bool | None = None


def make_motifs(tables: Iterable[Table], source: str) -> list[Motif]:
    """The motifs of counts or probabilities. One that has an empty position is skipped, with a warning."""
    entries: tuple[list[float], ...] = [], [], [], []
    heads, widths, skipped = [], [], []
    for table in tables:
        if not table.by_base:
            skipped.append(f"motif {table.name!r} has no matrix")
            continue
        for column, values in zip(entries, table.by_base, strict=True):
            column += values
        heads.append((table.name, table.n_sites, table.background, table.both_strands))
        widths.append(len(table.by_base[0]))

    # One array for the whole file, since a database has thousands of small matrices.
    counts, bounds = np.array(entries, float), [0, *accumulate(widths)]
    if counts.max(initial=0) > 1e300:
        raise ValueError("an entry is too large to be a count")
    totals, lowest, highest = counts.sum(axis=0), counts.min(axis=0), counts.max(axis=0)
    signs = [
        (lowest < 0) | (totals == 0),
        (totals < _MANY_SITES) & (abs(totals - 1) > ROUNDING),
        (counts != np.rint(counts)).any(axis=0),
        lowest > 0,
        totals > 1 + ROUNDING,
    ]
    impossible, small, fractional, no_zero, large = np.logical_or.reduceat(signs, bounds[:-1], axis=1)
    flat = np.add.reduceat(highest - _BEST_SHARE * totals, bounds[:-1]) < 0
    doubtful = impossible | (small & fractional) | (large & (flat | ~no_zero))
    pwms = np.divide(counts.T, np.where(totals, totals, 1)[:, None], order="C")
    pwms.flags.writeable = False

    motifs = []
    for head, start, end, doubt in zip(heads, bounds, bounds[1:], doubtful.tolist(), strict=False):
        name, n_sites, background, both_strands = head
        if doubt:
            _require_counts(name, counts[:, start:end], totals[start:end])
            if not totals[start:end].all():
                skipped.append(f"position {totals[start:end].argmin() + 1} of motif {name!r} is all zeros")
                continue
        motifs.append(Motif(name, pwms[start:end], n_sites, background, both_strands))
    if skipped and not motifs:
        raise ValueError(skipped[0])
    if skipped:
        warnings.warn(f"{source}: {len(skipped)} skipped: {'; '.join(skipped)}", stacklevel=3)
    return motifs


def _require_counts(name: str, counts: Floats, totals: Floats) -> None:
    """Refuse scores and energies. Whole counts may have unequal totals: many of JASPAR's do."""
    if counts.min() < 0:
        raise ValueError(f"motif {name!r} has negative entries; give counts or probabilities, not log-odds")
    filled = totals[totals > 0].tolist() or [0]
    uneven = min(filled) < (1 - ROUNDING) * max(filled)
    # In counts the best base stands out, above the rest. In energies it lies below them, often at 0.
    lowest, third, second, highest = np.sort(counts, axis=0)
    flat = highest.sum() < _BEST_SHARE * totals.sum()
    best_is_zero = not lowest.any() and 2 * np.count_nonzero(third) > max(len(third), 2)
    sunken = len(third) > 1 and (third - lowest > 2 * (highest - second)).all()
    if max(filled) > 1 + ROUNDING and (
        (flat and (uneven or sunken)) or (uneven and best_is_zero and highest.max() < _MANY_SITES)
    ):
        raise ValueError(
            f"motif {name!r} looks like energies, with the best base lowest; if these are counts,"
            " divide each position by its total"
        )
    if (counts % 1).any() and any(
        np.allclose((base**-counts).sum(axis=0), 1, atol=0.02) for base in _LOG_BASES
    ):
        raise ValueError(f"motif {name!r} looks like energies, -log p; give counts or probabilities")
    if uneven and min(filled) < _MANY_SITES and (counts % 1).any():
        place = abs(totals - np.median(totals)).argmax()
        raise ValueError(
            f"motif {name!r} is neither counts nor probabilities, and may be energies: its positions total"
            f" from {min(filled):.3g} to {max(filled):.3g} (see position {place + 1})"
        )
