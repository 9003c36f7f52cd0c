"""A motif, made from the cells that a file of any format has for it."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, islice
from typing import NamedTuple

import numpy as np

from hmmlib.display import summary_html
from hmmlib.io.counts import Cells, Floats, are_logarithms, are_probabilities, as_counts, objection
from hmmlib.io.lines import Line, is_number, quoted

_TABLES_AT_ONCE = 64  # in one array, since a database has thousands of small matrices
_WITH_THOUSANDS = re.compile(r"(?:(?:[1-9]\d{0,2}\.\d{3}|\d+)(?: |$))+")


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
    cells: Cells
    rows: Sequence[Line] = ()
    heading: str | None = None  # what the file says above it; None where the format holds only probabilities
    filed_as_counts: bool = False  # by its format or the file's name
    stated: tuple[float | None, Floats | None, bool | None] = None, None, None  # the rest of a Motif


def make_motifs(tables: Iterable[Table], source: str) -> list[Motif]:
    """The motifs of counts or probabilities. One that has an empty position is skipped, with a warning."""
    tables, motifs, skipped = iter(tables), [], []
    while batch := list(islice(tables, _TABLES_AT_ONCE)):
        skipped += [f"motif {table.name!r} has no matrix" for table in batch if not table.cells]
        for table, pwm in _judged([table for table in batch if table.cells]):
            if isinstance(pwm, int):
                skipped.append(f"position {pwm} of motif {table.name!r} is all zeros")
            else:
                motifs.append(Motif(table.name, pwm, *table.stated))
    if skipped and not motifs:
        raise ValueError(skipped[0])
    if skipped:
        warnings.warn(f"{source}: {len(skipped)} skipped: {'; '.join(skipped)}", stacklevel=3)
    return motifs


def _judged(tables: list[Table]) -> Iterator[tuple[Table, Floats | int]]:
    """Each table with its probabilities, or else its first empty position. Other numbers are a ValueError."""
    counts, bounds = _numbers(tables), [0, *accumulate([len(table.cells[0]) for table in tables])]
    totals, highest = counts.sum(axis=0), counts.max(axis=0)
    pwms = np.divide(counts.T, np.where(totals, totals, 1)[:, None], order="C")
    pwms.flags.writeable = False
    sums = np.add.reduceat([highest, (counts != np.rint(counts)).any(axis=0)], bounds[:-1], axis=1)
    all_totals = totals.tolist()
    for table, start, end, leading, fractions in zip(tables, bounds, bounds[1:], *sums.tolist()):  # noqa: B905
        is_filled = all(own := all_totals[start:end])
        if is_filled and not are_probabilities(own):
            if table.heading is None:
                place = abs(totals[start:end] - 1).argmax()
                raise _refusal(
                    table, f"has probabilities that sum to {own[place]:.3g} at position {place + 1}"
                )
            if fractions:
                _check_fractions(table, counts[:, start:end])
            if cause := objection(counts[:, start:end], own, leading, table.heading, table.filed_as_counts):
                raise _refusal(table, cause)
        yield table, pwms[start:end] if is_filled else own.index(0) + 1


def _numbers(tables: Sequence[Table]) -> Floats:
    """The entries of `tables`, by base and position. None may be negative or missing."""
    if (counts := as_counts([table.cells[base] for base in range(4) for table in tables])) is not None:
        return counts
    table, cell = next(
        (t, cell) for t in tables for cell in chain(*t.cells) if as_counts([[cell] * 4]) is None
    )
    if is_number(cell) and float(cell) < 0:
        raise _refusal(
            table, "has negative entries; give counts or probabilities, not energies or log-odds", cell
        )
    raise _refusal(table, f"has the entry {quoted(cell)}, which is not a finite number", cell)


def _refusal(table: Table, cause: str, cell: str | None = None) -> ValueError:
    where = next((f"line {number}: " for number, _, fields in table.rows if cell in fields), "")
    return ValueError(f"{where}motif {table.name!r} {cause}")


def _check_fractions(table: Table, counts: Floats) -> None:
    """Weighted sites give fractional counts, but so do logarithms, and points that mark thousands."""
    if are_logarithms(counts):
        raise _refusal(table, "looks like energies, -log p; give counts or probabilities")
    cells = [*chain(*table.cells)]
    if _WITH_THOUSANDS.fullmatch(" ".join(cells)) and any(
        cell.strip("0") and "." not in cell for cell in cells
    ):
        totals = counts.sum(axis=0).round(2)
        if np.ptp(totals) or totals[0] % 1:
            cell = next(cell for cell in cells if "." in cell)
            raise _refusal(
                table, f"has {cell} among whole counts; write {cell.replace('.', '')} or {cell}0", cell
            )
