"""The bases in the columns of aligned windows."""

import numpy as np
from numpy.typing import NDArray

from hmmlib.compiling import kernel
from hmmlib.sites.dna import CODES, OTHER, complement
from hmmlib.sites.runs import Bytes, Floats, Integers


@kernel
def column_counts(
    letters: Bytes, starts: Integers, turned: NDArray[np.bool_], firsts: Integers, ends: Integers, width: int
) -> Floats:
    """The bases in each column of these windows, as far as each lies between its first and its end."""
    counts = np.zeros((width, 4))
    for i, start in enumerate(starts):
        for x in range(max(start, firsts[i]), min(start + width, ends[i])):
            base = CODES[letters[x]]
            if base != OTHER and turned[i]:
                counts[start + width - 1 - x, complement(base)] += 1
            elif base != OTHER:
                counts[x - start, base] += 1
    return counts
