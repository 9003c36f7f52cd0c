"""Small inputs for the parts of the motif fit."""

import numpy as np

import hmmlib
from hmmlib.sites.runs import Runs
from hmmlib.tools.motif_fit.blocks import Blocks
from hmmlib.tools.motif_fit.steps import members


def blocks_of(seqs):
    runs = Runs(seqs)
    return Blocks(runs.letters, runs.starts, runs.lengths)


def spelled(codes):
    return "".join("ACGTN"[code] for code in codes)


def sharp(consensus, share=0.9):
    return np.array([[share if base == each else (1 - share) / 3 for each in "ACGT"] for base in consensus])


def varied(records, length, seed=0):
    """Half of the records at 30% GC, and half at 70%."""
    chains = (hmmlib.MarkovBackground(p) for p in ([7, 3, 3, 7], [3, 7, 7, 3]))
    return [
        seq for k, chain in enumerate(chains) for seq in chain.sample(length, records // 2, seed=[seed, k])
    ]


def mutated(seqs, rate, seed):
    """Each base is drawn afresh with this chance."""
    rng = np.random.default_rng([seed, 1])
    return ["".join("ACGT"[rng.integers(4)] if rng.random() < rate else base for base in seq) for seq in seqs]


def random_dna(rng, length):
    return "".join("ACGT"[base] for base in rng.integers(4, size=length))


def with_errors(rng, seq, wrong=0.0, gaps=0.0, gap_length=1.0):
    """A base is `wrong` with this chance. As often as `gaps`, a deletion begins or an insertion follows."""
    letters, deleted = [], 0
    for base, change, gap in zip(seq, rng.random(len(seq)), rng.random(len(seq)), strict=True):
        if not deleted and gap < gaps / 2:
            deleted = rng.geometric(1 / gap_length)
        if deleted:
            deleted -= 1
            continue
        letters.append("ACGT"["ACGT".index(base) - rng.integers(1, 4)] if change < wrong else base)
        if gap < gaps:
            letters.append(random_dna(rng, rng.geometric(1 / gap_length)))
    return "".join(letters)


def either_strand(rng, seqs):
    return [seq[::-1].translate(str.maketrans("ACGT", "TGCA")) if rng.random() < 0.5 else seq for seq in seqs]


def reads_of(rng, source, length, coverage, wrong, gaps=0.0):
    starts = rng.integers(len(source) - length, size=int(coverage * len(source) / length))
    return either_strand(rng, [with_errors(rng, source[x : x + length], wrong, gaps) for x in starts])


def coding(rng, count, codons=50, evenness=2.0):
    """Records whose codons are drawn from one random table."""
    words, table = [a + b + c for a in "ACGT" for b in "ACGT" for c in "ACGT"], rng.dirichlet([evenness] * 64)
    return ["".join(row) for row in rng.choice(words, (count, codons), p=table)]


def with_shares(rng, shares, pair="CG"):
    """A record for each row of `shares`: the chance that each base is one of `pair`."""
    others = [base for base in "ACGT" if base not in pair]
    is_in, is_first = rng.random(np.shape(shares)) < shares, rng.random(np.shape(shares)) < 0.5
    return ["".join(row) for row in np.where(is_in, np.where(is_first, *pair), np.where(is_first, *others))]


def tracts(rng, count, width, share, fraction, pair="CG"):
    """Records of 100 bases. A `fraction` of them have a tract anywhere, with this `share` of `pair`."""
    shares = np.full((count, 100), 0.5)
    for row in shares[: int(fraction * count)]:
        row[rng.integers(101 - width) :][:width] = share
    return with_shares(rng, shares, pair)


def with_twins(rng, seqs, sizes):
    """A word of each size is copied from one record into another, on either strand."""
    seqs = list(seqs)
    for size in sizes:
        source, target = rng.choice(len(seqs), 2, replace=False)
        x, y = (rng.integers(len(seqs[each]) - size + 1) for each in (source, target))
        (word,) = either_strand(rng, [seqs[source][x : x + size]])
        seqs[target] = seqs[target][:y] + word + seqs[target][y + size :]
    return seqs


def spelled_by(rng, pwm, count):
    bases = (rng.random((count, len(pwm), 1)) > pwm.cumsum(1)[:, :3]).sum(2)
    return ["".join(row) for row in np.array(list("ACGT"))[bases]]


def swinging(rng, records, pairs):
    """Each pair's odds swing between 3 : 7 and 7 : 3 at places of its own. Also the tilt of each base."""
    weights = np.ones((records, 100, 4))
    for pair in pairs:
        is_high = ((rng.random((records, 100)) < 1 / 80).cumsum(1) + rng.integers(2, size=(records, 1))) % 2
        weights *= np.where(is_high[..., None] == members(pair), 0.7, 0.3)
    shares = weights / weights.sum(2, keepdims=True)
    codes = (rng.random((records, 100, 1)) > shares.cumsum(2)[..., :3]).sum(2)
    return [spelled(row) for row in codes], 4 * shares


def with_sites(rng, seq, pwm, density):
    """Sites on either strand replace letters, as rods that do not touch."""
    width, rate = len(pwm), density / (1 - density * len(pwm))
    x = rng.geometric(rate) - 1
    while x + width <= len(seq):
        (site,) = either_strand(rng, spelled_by(rng, pwm, 1))
        seq, x = seq[:x] + site + seq[x + width :], x + width + rng.geometric(rate)
    return seq


def halves(records, pair="CG", seed=0, low=0.3):
    return with_shares(np.random.default_rng(seed), [np.repeat([low, 1 - low], 50)] * records, pair)
