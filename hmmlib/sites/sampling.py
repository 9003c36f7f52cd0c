"""Drawing records from the binding-site model, or from its background alone."""

import numpy as np
from numpy.typing import ArrayLike

from hmmlib.compiling import kernel
from hmmlib.seeds import Seed, generator
from hmmlib.sequences import Sequences
from hmmlib.sites.dna import LETTERS
from hmmlib.sites.empty_box import returns
from hmmlib.sites.runs import Bytes, Floats, Integers

MAX_BASES = 1 << 33
_BLOCK = 1 << 16  # bases drawn between two looks at Ctrl-C


def sample_records(
    length: ArrayLike, count: int, seed: Seed, contexts: Floats, pwms: Floats, rate: float
) -> Sequences:
    """Records with background table `contexts`, and sites entered at `rate` from one of `pwms`."""
    lengths = np.atleast_1d(length)
    if (
        lengths.ndim > 1
        or lengths.dtype.kind not in "iuf"
        or not np.all((lengths >= 0) & (lengths == np.floor(lengths)))
    ):
        raise ValueError(f"length must be a whole number of bases, or a list of them, not {length!r}")
    if not isinstance(count, int | np.integer) or count < 0:
        raise ValueError(f"count must be a whole number of records, not {count!r}")
    if (lengths.sum(dtype=float) + 8 * len(lengths)) * count > MAX_BASES:
        raise ValueError(f"at most {MAX_BASES:,} bases can be sampled in one call")
    offsets = np.concatenate([[0], np.tile(lengths.astype(np.int64), count).cumsum()])
    letters = np.empty(offsets[-1], np.uint8)
    rng, width = generator(seed), pwms.shape[1]
    table = returns(width, rate, int(lengths.max(initial=0)) + 1)
    thresholds = np.concatenate([contexts, *pwms]).cumsum(axis=1)
    thresholds /= np.maximum(thresholds[:, 3:], 1e-300)
    state = np.zeros(4, np.int64)
    for first in range(0, len(letters), _BLOCK):
        draws = rng.random(min(_BLOCK, len(letters) - first))
        _draw(letters, offsets, first, draws, thresholds, len(contexts), width, rate, table, state)
    return Sequences.from_packed(letters, offsets)


@kernel
def pick_base(thresholds: Floats, row: int, draw: float) -> int:
    """The base that a uniform `draw` selects from a row of cumulative probabilities."""
    at = np.uint64(row)
    return (draw >= thresholds[at, 0]) + (draw >= thresholds[at, 1]) + (draw >= thresholds[at, 2])


@kernel
def next_context(context: int, base: int, rows: int) -> int:
    """The row of a table by context that follows `context` and `base`."""
    longer, full = 4 * context + base, rows // 2
    return longer if longer < rows else full | longer & full - 1


@kernel
def _draw(
    letters: Bytes,
    offsets: Integers,
    first: int,
    draws: Floats,
    thresholds: Floats,
    contexts: int,
    width: int,
    rate: float,
    table: Floats,
    state: Integers,
) -> None:
    """Fill `letters` from `first` on, one uniform draw a base; `state` carries over to the next call."""
    record, context, column, wait = state[0], state[1], state[2], state[3]
    strands, last = (len(thresholds) - contexts) // width, len(table) - 1
    for i in range(len(draws)):
        while offsets[record] == first + i:
            record, context, wait = record + 1, 1, 0
        draw, left = draws[i], offsets[record] - first - i
        if wait == 0 and left >= width:
            # Near a record's end, the chance of a site is conditioned on the chain leaving in the background.
            chance = rate
            if left - width < last:
                chance *= table[left - width, 0] / table[min(left + 1, last), 0]
            if draw < chance:
                draw *= strands / chance
                strand = min(int(draw), strands - 1)
                draw, column, wait = draw - strand, contexts + strand * width, width + 1
            else:
                draw = (draw - chance) / (1 - chance)
        base = pick_base(thresholds, column if wait > 1 else context, draw)
        letters[first + i] = LETTERS[base]
        column, wait, context = column + 1, max(wait - 1, 0), next_context(context, base, contexts)
    state[0], state[1], state[2], state[3] = record, context, column, wait
