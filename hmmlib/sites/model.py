"""The binding-site model: hard rods in a box."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from hmmlib.display import summary_html
from hmmlib.seeds import Seed
from hmmlib.sequences import Sequences
from hmmlib.sites import virial
from hmmlib.sites.background import MarkovBackground
from hmmlib.sites.coordinates import matrix_to_energies, to_energies, with_some_t
from hmmlib.sites.dna import consensus
from hmmlib.sites.empty_box import empty_box
from hmmlib.sites.inference.scan import Scan
from hmmlib.sites.information import POINTS, rates
from hmmlib.sites.rods import Rods
from hmmlib.sites.runs import Floats, RunsLike, as_runs
from hmmlib.sites.sampling import sample_records

if TYPE_CHECKING:
    import pandas as pd

MAX_WIDTH = 1000
_LOG_MAX_FUGACITY = 300
_ROUNDING = 0.021  # how far from 1 four probabilities that were rounded to two decimals can sum


@dataclass(frozen=True, init=False, repr=False, eq=False)
class SiteModel(Rods):
    """Sites drawn from a position weight matrix, scattered over background DNA.

    `pwm` has a row of probabilities of A, C, G and T for each position of a site; zeros are allowed.
    `density` is the expected number of sites per base far from a record's ends. `background` is four
    probabilities, a `MarkovBackground`, or None for equal frequencies. With `both_strands`, each
    orientation has half of the sites.

    A site may occupy any window, and at least one base separates two sites. Case is ignored, U is T, and
    any other letter cuts a record into independent runs.
    """

    def __init__(
        self,
        pwm: ArrayLike,
        density: float,
        background: ArrayLike | MarkovBackground | None = None,
        both_strands: bool = True,
    ) -> None:
        pwm = _probabilities(pwm, "pwm", "one row of 4 probabilities (A, C, G, T) for each position", 2)
        if not 1 <= len(pwm) <= MAX_WIDTH:
            raise ValueError(f"a motif has 1 to {MAX_WIDTH:,} positions, not {len(pwm):,}")
        if background is None:
            background = np.full(4, 0.25)
        if not isinstance(background, MarkovBackground):
            background = MarkovBackground(
                _probabilities(background, "background", "4 probabilities or a MarkovBackground", 1)
            )
        vars(self).update(
            pwm=pwm, density=float(density), background=background, both_strands=bool(both_strands)
        )
        if not 0 < self.density < 1 / (self.width + 1):
            raise ValueError(
                f"density is in sites per base, so for a motif of width {self.width} it must lie"
                f" between 0 and 1/{self.width + 1}, not {density}"
            )
        if self.rate >= -np.expm1(-_LOG_MAX_FUGACITY / (self.width + 1)):
            raise ValueError(
                f"density {density} is too close to the limit of 1/{self.width + 1} (sites packed solid)"
            )

    def scan(self, seqs: RunsLike) -> Scan:
        """The model laid over `seqs`, for expected counts and other sums over the posterior."""
        return Scan(as_runs(seqs), self)

    def log_likelihood(self, seqs: RunsLike) -> float:
        """The natural log of the probability of `seqs`, summed over records."""
        return self.scan(seqs).log_likelihood()

    def log_likelihood_ratio(self, seqs: RunsLike) -> float:
        """`log_likelihood`, less that of the background alone."""
        return self.scan(seqs).log_ratio()

    def posterior(self, seq: RunsLike) -> Floats:
        """The probability that a site's leftmost base is at each position: columns for the + and - strand.

        Several records give their rows one after another.
        """
        return self.scan(seq).posterior()

    def find_sites(self, seqs: RunsLike, threshold: float = 0.5) -> pd.DataFrame:
        """The windows that hold a site with a probability above `threshold`, in the records' order.

        The columns are `name`, `start`, `end` (0-based and half-open, on the forward strand), `strand` and
        `probability`. That is the sum over both strands, so that a palindrome is found too, and `strand`
        is the likelier one. At the default threshold no two sites overlap.
        """
        import pandas as pd

        if not 0 <= threshold <= 1:
            raise ValueError(f"threshold is a probability, not {threshold}")
        runs = as_runs(seqs)
        starts, strands, chances = self.scan(runs).sites(float(threshold))
        records = np.searchsorted(runs.sequences.offsets, starts, "right") - 1
        starts -= runs.sequences.offsets[records]
        columns = {
            "name": np.array(runs.sequences.names, object)[records],
            "start": starts,
            "end": starts + self.width,
            "strand": np.array(["+", "-"], object)[strands],
            "probability": chances,
        }
        return pd.DataFrame(columns)

    def information(self, seqs: RunsLike) -> Floats:
        """The observed Fisher information: minus the exact Hessian of `log_likelihood`.

        The parameters are the energies eps_1A, eps_1C, eps_1G, eps_2A, ..., and last the fugacity z. Each
        position's T takes up the remaining probability, and the background is held fixed.
        """
        runs, width = as_runs(seqs), self.width
        pwm = with_some_t(self.pwm)
        counts, curvature = Scan(
            runs, Rods(pwm, self.density, self.background, self.both_strands)
        ).curvature()
        lengths, repeats = runs.length_counts
        before = empty_box(lengths, width, self.density).curvature @ repeats

        # Every site has one base in the first position, so sums over those four are derivatives in log z.
        with_sites = curvature[:, :4].sum(axis=1)
        hessian = np.pad(curvature, (0, 1))
        hessian[-1, -1] = (with_sites[:4].sum() - before) / self.fugacity / self.fugacity
        with_sites[:4] += counts[0]
        hessian[-1, :-1] = hessian[:-1, -1] = with_sites / self.fugacity
        # Probabilities are exponential in the energies, which puts the gradient on the diagonal.
        return np.diag(to_energies(np.append(counts, 0), pwm)) - matrix_to_energies(hessian, pwm)

    def expected_information(self, method: str = "exact") -> Floats:
        """The Fisher information per base of a long record, with the parameters of `information`.

        `"exact"` averages the exact model's squared score over a fixed set of draws. Standard errors that
        follow from it are typically within 1%, and it is exact for a motif that equals an independent
        background. `"virial"` is the paper's approximation, equations (27)-(33) as corrected.
        """
        if method == "exact":
            return rates(self, POINTS * max(2, 32 // self.width)).information
        if method == "virial":
            return virial.expected_information(
                self.pwm, self.density, self.background.probabilities, self.both_strands
            )
        raise ValueError(f"method is 'exact' or 'virial', not {method!r}")

    def sample(self, length: ArrayLike, count: int = 1, seed: Seed = None) -> Sequences:
        """Draw `count` records of `length` bases; with a list of lengths, `count` rounds of them."""
        return sample_records(length, count, seed, self.background.contexts, self.orientations, self.rate)

    def _key(self) -> tuple[object, ...]:
        return self.pwm.tobytes(), self.density, self.background, self.both_strands

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SiteModel) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.pwm.flags.writeable = False

    def _summary(self) -> dict[str, object]:
        return {
            "consensus": consensus(self.pwm),
            "width": self.width,
            "density": f"{self.density:.3g} sites per base",
            "strands": "both" if self.both_strands else "forward",
            "background": self.background,
        }

    def __repr__(self) -> str:
        return "<SiteModel: " + "; ".join(f"{name} {value}" for name, value in self._summary().items()) + ">"

    def _repr_html_(self) -> str:
        return summary_html("Binding-site model", self._summary())


def _probabilities(values: ArrayLike, name: str, form: str, dimensions: int) -> Floats:
    """`values` as read-only rows of four that sum to 1."""
    try:
        array = np.array(values, float, order="C")
    except (TypeError, ValueError):
        raise ValueError(f"{name} must be {form}, not this {type(values).__name__}") from None
    if array.ndim != dimensions or array.shape[-1] != 4:
        raise ValueError(f"{name} must be {form}; its shape is {array.shape}")
    if not np.all(array >= 0):
        raise ValueError(f"{name} has an entry that is negative or not a number")
    sums = array.sum(axis=-1, keepdims=True)
    for row in np.flatnonzero(abs(sums - 1) > _ROUNDING):
        where = f"row {row} of {name}" if dimensions == 2 else name
        raise ValueError(f"{where} sums to {sums.flat[row]:g}, not 1; divide counts by their total")
    array /= np.where(abs(sums - 1) > 1e-15, sums, 1)
    array.flags.writeable = False
    return array
