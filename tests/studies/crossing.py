"""What the two planning studies share: their motifs, the search, and where it starts to succeed."""

import numpy as np

import hmmlib
from hmmlib.sequences import as_sequences
from hmmlib.tools.motif_fit.masking import Records
from hmmlib.tools.motif_fit.search import Goal, Search
from hmmlib.tools.motif_fit.significance import owed_to_misfit
from hmmlib.tools.planning.detection import FITTED, noise_level, threshold
from tests.studies.fit_data import jaspar_core
from tests.studies.half_way import crossing

DENSITIES = (1e-2, 1e-3, 1e-4)


def searched(seqs, width, both_strands=True, rng=None, as_tested=False):
    """The best log-likelihood ratio that the search finds; and, given `rng`, that for one permutation.

    `as_tested` takes off the first what the test would put down to a misfit of the null.
    """
    records = Records(as_sequences(seqs), None)
    search = Search(records.null(records.usual_order(), width), Goal(width, both_strands))
    owed = owed_to_misfit(search, order_is_free=True) if as_tested else 0
    statistics = search.found.statistic - owed, search.permuted_statistic(rng) if rng else np.nan
    return np.add(statistics, search.charge * width)


def searched_as_tested(seqs, width, rng=None):
    return searched(seqs, width, rng=rng, as_tested=True)


def general_motifs():
    """The package's 16, and every 170th of JASPAR."""
    return hmmlib.data.motifs() + jaspar_core()[5::170]


def likeness(pwm, other):
    """The inner product of two matrices' departures from flat, as a share of `pwm` with itself."""
    return ((pwm[: len(other)] - 0.25) * (other - 0.25)).sum() / ((pwm - 0.25) ** 2).sum()


def held_out_motifs():
    """Three self-overlapping motifs, three near-palindromes and 14 of any kind, drawn at random."""
    used = {motif.name.split()[0].split(".")[0] for motif in general_motifs()}
    pool = [motif for motif in jaspar_core() if motif.name.split(".")[0] not in used]
    pool = [pool[i] for i in np.random.default_rng(2011).permutation(len(pool))]
    overlapping = [m for m in pool if max(likeness(m.pwm, m.pwm[shift:]) for shift in (1, 2, 3)) > 0.6][:3]
    palindromes = [m for m in pool if likeness(m.pwm, m.pwm[::-1, ::-1]) > 0.97][:3]
    others = [m for m in pool if m not in overlapping + palindromes][:14]
    kinds = {" (overlaps)": overlapping, " (palindrome)": palindromes, "": others}
    return {motif.name + kind: motif.pwm for kind, motifs in kinds.items() for motif in motifs}


def tuning_motifs():
    """The motifs that the constants are fitted on. JASPAR has many narrow ones, and the general set few."""
    general = general_motifs()
    used = {name.split()[0] for name in [*held_out_motifs(), *(motif.name for motif in general)]}
    narrow = [motif for motif in jaspar_core() if len(motif.pwm) <= 7 and motif.name.split()[0] not in used]
    return general + narrow[:: len(narrow) // 10][:10]


def fresh_motifs():
    """Sixty more, evenly spread over JASPAR. No constant was fitted on them."""
    used = {name.split()[0] for name in [*held_out_motifs(), *(motif.name for motif in tuning_motifs())]}
    rest = [motif for motif in jaspar_core() if motif.name.split()[0] not in used]
    return rest[:: len(rest) // 60][:60]


def shortest_motifs():
    """Eight more to tune on, of four columns or five, which the background imitates most."""
    used = {motif.name for motif in tuning_motifs() + fresh_motifs()}
    rest = [motif for motif in jaspar_core() if len(motif.pwm) <= 5 and motif.name not in used]
    return sorted(rest, key=lambda motif: len(motif.pwm))[:: len(rest) // 8][:8]


def search_crossing(model, runs, fitted=FITTED):
    """The length at which the search beats its threshold in half of these runs, and the error of its log."""
    return crossing(
        model,
        model.divergence(),
        runs,
        *(f(model.width, runs.length, fitted) for f in (noise_level, threshold)),
    )
