"""Whether DNA has a reading frame, which no Markov chain keeps and a wide, faint motif would imitate."""

import numpy as np

from hmmlib.compiling import kernel
from hmmlib.sites.dna import OTHER
from hmmlib.sites.runs import Bytes, Floats, Integers
from hmmlib.tools.motif_fit.tuning import CODING, CODING_SAMPLE, CODON_LAGS

_MEDIAN_SPREAD = np.sqrt(np.pi / 2)  # over that of the mean


def has_reading_frame(codes: Bytes) -> bool:
    """Whether trinucleotides recur more at most multiples of three than a base nearer or further.

    One site or a longer period shows at only some of them, and scatters their scores beyond 1.5.
    """
    equal, pairs = _recurrences(codes[:CODING_SAMPLE], np.add.outer(CODON_LAGS, [-1, 0, 1]).ravel()).reshape(
        2, -1, 3
    )
    usable = equal.min(1) > 0
    if usable.sum() < 3:
        return False
    rates = equal[usable] / pairs[usable]
    scores = rates @ [-0.5, 1, -0.5] / np.sqrt(rates / pairs[usable] @ [0.25, 1, 0.25])
    error = _MEDIAN_SPREAD * max(scores.std() - 0.5, 1) / np.sqrt(len(scores))
    return bool(np.median(scores) > CODING * error)


@kernel
def _recurrences(codes: Bytes, lags: Integers) -> Floats:
    """For each lag, how many pairs of trinucleotides in one run are equal; and how many there are."""
    words, room, run = np.zeros(len(codes), np.uint8), np.zeros(len(codes), np.uint8), 0
    for x in range(len(codes)):
        run = min(run + 1, 255) if codes[x] != OTHER else 0
        if run >= 3:
            words[x], room[x] = 16 * codes[x - 2] + 4 * codes[x - 1] + codes[x], run - 3
    counts = np.zeros((2, len(lags)))
    for i, lag in enumerate(lags):
        later, rooms, least, equal, pairs = words[lag:], room[lag:], np.uint8(lag), np.int32(0), np.int32(0)
        for x in range(len(later)):
            fits = rooms[x] >= least
            equal, pairs = np.int32(equal + (fits & (later[x] == words[x]))), np.int32(pairs + fits)
        counts[0, i], counts[1, i] = equal, pairs
    return counts
