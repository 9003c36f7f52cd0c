"""Whether two motifs differ by more than their errors allow."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy.special import chdtrc

from hmmlib.display import Summary, draw
from hmmlib.formulas import fitting
from hmmlib.matrices import MatrixLike, as_pwm
from hmmlib.sites.coordinates import clipped_inverse_root, free_entries
from hmmlib.sites.dna import BASES, consensus, reverse_complement
from hmmlib.sites.runs import Floats
from hmmlib.tools.motif_fit import tuning
from hmmlib.tools.motif_fit.blocks import Blocks
from hmmlib.tools.motif_fit.climb import Candidate, to_pwm
from hmmlib.tools.motif_fit.covariance import errors
from hmmlib.tools.motif_fit.fitted import MotifFit, shown_p_value
from hmmlib.tools.motif_fit.frames import overlaps
from hmmlib.tools.motif_fit.joint import averaged, fit_jointly, has_shape_of
from hmmlib.tools.motif_fit.significance import LEVEL, SMALLEST_P

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


class _Estimate(NamedTuple):
    """A matrix and the covariance of its entries."""

    pwm: Floats
    covariance: Floats

    def turned(self) -> _Estimate:
        return _Estimate(reverse_complement(self.pwm), self.covariance[::-1, ::-1])

    def columns(self, first: int, count: int) -> _Estimate:
        entries = slice(4 * first, 4 * (first + count))
        return _Estimate(self.pwm[first : first + count], self.covariance[entries, entries])

    def covariance_towards(self, other: Floats) -> Floats:
        """The covariance on the way to `other`: an entry that is low by chance has too small an error."""
        ratio = np.maximum(other / np.maximum(self.pwm, 1e-12), 1).ravel()
        scale = fitting.error_growth(ratio)
        return self.covariance * np.outer(scale, scale)


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Summary):
    """What `compare` found.

    Attributes
    ----------
    p_value : float
        The chance of so large a distance if both estimate the same matrix.
    squared_distance : float
        The paper's (35) over the shared positions. It is chi-square, with three degrees of freedom for each.
    strand : str
        `"-"` if the other motif was reverse-complemented, and else `"+"`.
    offset : int
        The position of the fit, from 0, at which the other motif then begins. It may be negative.
    pwm, other : ndarray, shape (shared positions, 4)
        The two matrices where they overlap, as they were tested.
    covariance : ndarray, shape (4 * shared positions, 4 * shared positions)
        Of the entries of their difference.

    References
    ----------
    Mehta, Schwab and Sengupta (2011), equation (35), and notebook 7.

    Examples
    --------
    >>> rela = hmmlib.data.motif("RELA").pwm
    >>> fit = hmmlib.fit_motif(hmmlib.SiteModel(rela, 0.01).sample(10_000, seed=0), start=rela)
    >>> result = hmmlib.compare(fit, rela[2:])
    >>> result.offset, result.strand, result.different, len(result.table())
    (2, '+', False, 8)
    """

    p_value: float
    squared_distance: float
    strand: str
    offset: int
    pwm: Floats
    other: Floats
    covariance: Floats

    @property
    def different(self) -> bool:
        """Whether `p_value` is under 0.05."""
        return self.p_value < LEVEL

    def table(self) -> DataFrame:
        """Which positions differ.

        Returns
        -------
        DataFrame
            A row for each shared `position` of the fit, from 1. `A` to `T` are the fit's probabilities less
            the other's. `p_value` is that of the position's own `squared_distance`, times the number of
            positions, and it `differs` if that is under 0.05.

        Examples
        --------
        >>> fit = hmmlib.fit_motif(["AAGTCCGA"] * 10, width=8)
        >>> result = hmmlib.compare(fit, np.eye(4)[[0, 0, 2, 1, 1, 1, 2, 0]])
        >>> result.table().query("differs").position.tolist()
        [4]
        """
        from pandas import DataFrame

        distances, p_values = self._by_position()
        columns = {"position": self._positions(), **dict(zip(BASES, (self.pwm - self.other).T, strict=True))}
        return DataFrame(
            columns | {"squared_distance": distances, "p_value": p_values, "differs": p_values < LEVEL}
        )

    def plot(self, ax: Axes | None = None) -> Axes:
        """The differences of the probabilities, with 95% intervals. Positions that differ are shaded.

        Parameters
        ----------
        ax : Axes, optional

        Returns
        -------
        Axes

        Examples
        --------
        >>> fit = hmmlib.fit_motif(["AAGTCCGA"] * 10, width=8)
        >>> result = hmmlib.compare(fit, np.eye(4)[[0, 0, 2, 1, 1, 1, 2, 0]])
        >>> result.plot().get_ylabel()
        'difference in probability'
        """
        return draw(self, ax)

    def _positions(self) -> np.ndarray:
        return max(self.offset, 0) + 1 + np.arange(len(self.pwm))

    def _by_position(self) -> tuple[Floats, Floats]:
        own = _Estimate(self.pwm, self.covariance)
        distances = np.array(
            [_squared_distance(*own.columns(i, 1), self.other[i : i + 1]) for i in range(len(self.pwm))]
        )
        return distances, np.minimum(chdtrc(3, distances) * len(distances), 1)

    def _summary(self) -> tuple[str, dict[str, str]]:
        positions, differing = self._positions(), self._by_position()[1] < LEVEL
        return "The motifs differ" if self.different else "The motifs agree within their errors", {
            "fit": consensus(self.pwm),
            "other": consensus(self.other),
            "alignment": f"offset {self.offset}, strand {self.strand}",
            "shared positions": f"{positions[0]} to {positions[-1]} of the fit",
            "squared distance": f"{self.squared_distance:,.1f}, where chance gives {3 * len(positions)}",
            "p-value": shown_p_value(self.p_value),
            "positions that differ": ", ".join(map(str, positions[differing])) or "none alone",
        }


def compare(fit: MotifFit, other: MotifFit | MatrixLike) -> Comparison:
    """Align two motifs, and test whether they differ by more than their errors allow.

    Only the positions that they share are compared. Two fits must come from separate data. If they seem to
    differ, they are fitted again on those positions alone, and judged by that.

    Parameters
    ----------
    fit : MotifFit
        A significant fit.
    other : MotifFit or matrix, shape (width, 4)
        A matrix is taken as exact, unless it is a `Motif` that states its `n_sites`. It may be turned to the
        other strand, unless `fit` and any other fit are both on one strand only.

    Returns
    -------
    Comparison

    References
    ----------
    The distance is (35) of Mehta, Schwab and Sengupta (2011). Notebook 7 derives the test.

    Examples
    --------
    >>> peaks = hmmlib.data.peaks("CTCF")
    >>> one, other = (hmmlib.fit_motif(peaks[k:200:2], width=12) for k in (0, 1))
    >>> hmmlib.compare(one, other).different
    False
    """
    if not isinstance(fit, MotifFit):
        raise TypeError(f"compare takes a result of fit_motif first, not a {type(fit).__name__}")
    own, theirs = _estimate(fit), _estimate(other)
    strands = {"+": theirs}
    if fit.model.both_strands or (isinstance(other, MotifFit) and other.model.both_strands):
        strands["-"] = theirs.turned()
    ways = [
        (agreement, strand, offset)
        for strand, each in strands.items()
        for offset, agreement in enumerate(overlaps(own.pwm, each.pwm), 1 - len(each.pwm))
        if _shares_enough(own.pwm, each.pwm, offset)
    ]
    best = max(ways)[0]
    # A near-palindrome aligns almost as well on either strand, and differs only if it does on both.
    tied = [way for way in ways if way[0] >= best - (1 - tuning.TIED) * abs(best)]
    results = (
        _compare_at(*_shared(own, strands[strand], offset), strand, offset) for _, strand, offset in tied
    )
    result = max(results, key=lambda result: (result.p_value, -result.squared_distance))
    return _in_one_frame(fit, other, result) if result.different and isinstance(other, MotifFit) else result


def _estimate(motif: MotifFit | MatrixLike) -> _Estimate:
    if isinstance(motif, MotifFit):
        if not motif.significant:
            raise ValueError(f"a fit that found no motif (p = {motif.p_value:.2g}) has none to compare")
        return _Estimate(motif.pwm, motif.covariance[:-1, :-1])
    pwm, sites = as_pwm(motif, "the other motif"), getattr(motif, "n_sites", None)
    if not len(pwm):
        raise ValueError("the other motif has no positions")
    if not sites:
        return _Estimate(pwm, np.zeros((pwm.size, pwm.size)))
    # A multinomial's covariance is the slope of its probabilities in their logarithms.
    pwm = to_pwm(sites * pwm)
    slopes = fitting.probability_slope(pwm.reshape(-1, 1), pwm.ravel(), np.eye(pwm.size))
    return _Estimate(pwm, np.kron(np.eye(len(pwm)), np.ones((4, 4))) * slopes / sites)


def _overlap(width: int, other_width: int, offset: int) -> tuple[int, int, int]:
    """The first shared position in each of two motifs, and how many there are."""
    return max(offset, 0), max(-offset, 0), min(width, offset + other_width) - max(offset, 0)


def _shares_enough(pwm: Floats, other: Floats, offset: int) -> bool:
    """Two unrelated motifs can agree in a few positions at their ends, which must not pass for a match."""
    *firsts, count = _overlap(len(pwm), len(other), offset)
    squares = [((each - 0.25) ** 2).sum(1) for each in (pwm, other)]
    return any(
        square[first : first + count].sum() >= tuning.ALIGNED * square.sum() > 0
        for square, first in zip(squares, firsts, strict=True)
    ) or count == min(len(pwm), len(other))


def _shared(own: _Estimate, theirs: _Estimate, offset: int) -> tuple[_Estimate, _Estimate]:
    own_first, their_first, count = _overlap(len(own.pwm), len(theirs.pwm), offset)
    return own.columns(own_first, count), theirs.columns(their_first, count)


def _in_one_frame(fit: MotifFit, other: MotifFit, aligned: Comparison) -> Comparison:
    """The comparison of both, fitted again on the positions that they share.

    On real DNA, further positions choose among the sites, and so move the shared ones too.
    """
    own_first, their_first, count = _overlap(fit.width, other.width, aligned.offset)
    if aligned.strand == "+":
        theirs = _narrowed(other, their_first, count)
    else:
        theirs = _narrowed(other, other.width - their_first - count, count).turned()
    return _compare_at(_narrowed(fit, own_first, count), theirs, aligned.strand, aligned.offset)


def _narrowed(fit: MotifFit, first: int, count: int) -> _Estimate:
    """The estimate from these positions alone, unless they lose their sites without the others.

    They may then climb to another motif of the data, or stay with far larger errors.
    """
    whole, model = _estimate(fit).columns(first, count), fit.model
    if count == fit.width or fit._fitted_to is None:
        return whole
    start = Candidate(
        whole.pwm, model.density, model.background, model.both_strands, 0, fit.n_sites * whole.pwm
    )
    origins, lengths, cuts = fit._fitted_to
    data, motif = fit_jointly(Blocks(fit.sequences.letters, origins, lengths).cut_at(cuts), start)
    if not has_shape_of(motif := averaged(data, motif), start):
        return whole
    alone = _Estimate(motif.pwm, errors(data, motif, fit._sandwich)[0][:-1, :-1])
    return alone if np.trace(alone.covariance) < tuning.VAGUER * np.trace(whole.covariance) else whole


def _compare_at(own: _Estimate, theirs: _Estimate, strand: str, offset: int) -> Comparison:
    # If they estimate one matrix, it lies nearer the more precise of them.
    own_share = np.trace(own.covariance) / (np.trace(own.covariance) + np.trace(theirs.covariance))
    common = own.pwm + own_share * (theirs.pwm - own.pwm)
    covariance = own.covariance_towards(common) + theirs.covariance_towards(common)
    distance = _squared_distance(own.pwm, covariance, theirs.pwm)
    p_value = max(float(chdtrc(3 * len(own.pwm), distance)), SMALLEST_P)
    return Comparison(p_value, distance, strand, offset, own.pwm, theirs.pwm, covariance)


def _squared_distance(pwm: Floats, covariance: Floats, other: Floats) -> float:
    free = free_entries(pwm + other)[:-1]
    whitened = (pwm - other).ravel()[free] @ clipped_inverse_root(covariance[np.ix_(free, free)], 1e-9)
    return float(whitened @ whitened)
