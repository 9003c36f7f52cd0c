"""Which copies a motif explains: its sites make their letters likelier, and so a second of their kind."""

import numpy as np

from hmmlib.sites.background import MarkovBackground
from hmmlib.sites.rods import Rods
from hmmlib.sites.runs import Bytes, Floats, Integers, Runs
from hmmlib.tools.motif_fit.blocks import Blocks
from hmmlib.tools.motif_fit.copies import Copies, run_bounds
from hmmlib.tools.motif_fit.local_background import LocalBackground
from hmmlib.tools.motif_fit.nulls import partitions
from hmmlib.tools.motif_fit.tuning import COPY

_UNIFORM = MarkovBackground(np.ones(4))


def unexplained(copies: Copies, letters: Bytes, runs: Runs, motif: Rods) -> Copies:
    """The copies whose surplus of evidence is more than the sites of `motif` account for."""

    def log_z(starts: Integers, ends: Integers, pwm: Floats, chain: MarkovBackground) -> Floats:
        if not len(starts):
            return np.zeros(0)
        blocks, model = Blocks(letters, starts, ends - starts), (pwm, motif.fugacity)
        z = partitions(blocks, LocalBackground.even(chain), [model], motif.both_strands, blocks.codes[None])
        return np.add.reduceat(np.log(z[0, 0]), blocks.starts.searchsorted(blocks.heads[:-1]))

    is_short, raised = copies.ends - copies.starts < COPY, np.zeros(len(copies.starts))
    is_long = ~is_short & np.isfinite(copies.surplus)
    raised[is_long] = log_z(copies.starts[is_long], copies.ends[is_long], motif.pwm, motif.background)
    # A short one may be all or part of one site, and is judged by its probability: Z over the mean Z.
    short, margin = copies.take(is_short), motif.width - 1
    first, end = run_bounds(runs, short.starts)
    around = np.maximum(short.starts - margin, first), np.minimum(short.ends + margin, end)
    flat = np.full_like(motif.pwm, 0.25)
    raised[is_short] = log_z(*around, motif.pwm, _UNIFORM) - log_z(*around, flat, _UNIFORM)
    # A whole run was counted together with its reverse complement, which is as likely.
    raised[is_short] += np.log(len(motif.orientations)) * ((short.starts == first) & (short.ends == end))
    return copies.take(copies.surplus > raised)
