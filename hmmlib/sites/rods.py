"""The parameters of a binding-site model, as every computation takes them."""

from dataclasses import dataclass

import numpy as np

from hmmlib.formulas import hard_rods
from hmmlib.sites.background import MarkovBackground
from hmmlib.sites.dna import reverse_complement
from hmmlib.sites.runs import Floats


@dataclass(frozen=True, repr=False, eq=False)
class Rods:
    """A motif, its density and its background. Nothing is validated here: `SiteModel` does that."""

    pwm: Floats
    density: float
    background: MarkovBackground
    both_strands: bool

    @property
    def width(self) -> int:
        """The number of bases in a site."""
        return len(self.pwm)

    @property
    def rate(self) -> float:
        """The probability a01 of entering a site from the background."""
        return hard_rods.switching_rate(self.density, self.width)

    @property
    def fugacity(self) -> float:
        """The weight z of a site before its bases are seen, both strands together."""
        return hard_rods.fugacity(self.rate, self.width)

    @property
    def orientations(self) -> Floats:
        """The matrix as the forward strand reads it: `pwm`, and with both strands its reverse complement."""
        return np.array([self.pwm, reverse_complement(self.pwm)] if self.both_strands else [self.pwm])
