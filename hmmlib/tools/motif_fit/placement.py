"""One placement of sites, drawn from the posterior. Given that, the rest is background."""

import numpy as np

from hmmlib.compiling import kernel
from hmmlib.sites.rods import Rods
from hmmlib.sites.runs import Floats, Integers
from hmmlib.tools.motif_fit.blocks import fixed_stream
from hmmlib.tools.motif_fit.sample import Sample


def placement_in(sample: Sample, motif: Rods) -> tuple[Integers, Integers]:
    """The starts and strands of sites that are drawn with the fixed stream."""
    starts, strands, posterior = sample.sites(motif, 0.01)
    drawn = drawn_sites(starts, posterior, motif.width, fixed_stream())
    return starts[drawn], strands[drawn]


def covered_in(sample: Sample, motif: Rods) -> Integers:
    """The places of all bases in those sites."""
    return places_in(placement_in(sample, motif)[0], motif.width)


def places_in(starts: Integers, width: int) -> Integers:
    """Those of all bases in the sites that begin here."""
    return (starts[:, None] + np.arange(width)).ravel()


@kernel
def drawn_sites(starts: Integers, posterior: Floats, width: int, rng: np.random.Generator) -> Integers:
    """Which windows hold a site. If none blocks a window, what lies before it is of no account."""
    drawn, free_from = [], 0
    for i in range(len(starts)):
        free, earlier = 1.0, i - 1
        while earlier >= 0 and starts[i] - starts[earlier] <= width:
            free, earlier = free - posterior[earlier], earlier - 1
        if rng.random() * free < posterior[i] and starts[i] >= free_from:
            drawn.append(i)
            free_from = starts[i] + width + 1
    return np.array(drawn, np.int64)
