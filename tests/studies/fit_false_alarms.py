"""How often p < 0.05, with default settings, on sequence that holds no motif.

python -m tests.studies.fit_false_alarms PEAKS_FOLDER E_COLI_GENOME.fna.gz
"""

import sys

import numpy as np

import hmmlib
from tests.report import markdown_table, publish
from tests.studies.fit_data import (
    dinucleotide_shuffle,
    peak_sets,
    read_once,
    reverse_complement,
    run_all,
    with_gc,
)
from tests.tools.motif_fit.examples import (
    coding,
    either_strand,
    mutated,
    random_dna,
    reads_of,
    tracts,
    with_errors,
    with_shares,
    with_twins,
)

RUNS = 200
MORE_RUNS = 600  # for a setting whose first runs give over 6%, to tell bad luck from a fault


def record_count(rng):
    """From 10 to 400, evenly in the logarithm."""
    return int(10 * 40 ** rng.random())


def plain(rng, count, length=100):
    return list(hmmlib.MarkovBackground(with_gc(rng.uniform(0.35, 0.65))).sample(length, count, seed=rng))


def shuffled_peaks(rng, folder, genome):
    sets = list(peak_sets(folder).values())
    peaks = read_once(sets[rng.integers(len(sets))].path)
    count = max(record_count(rng) * 100 // int(peaks.lengths.mean()), 3)
    return [
        dinucleotide_shuffle(seq.upper(), rng) for seq in peaks.take(rng.permutation(len(peaks))[:count])
    ], None


def gc_between_records(rng, folder, genome):
    shares = rng.uniform(0.3, 0.7, record_count(rng))
    return [hmmlib.MarkovBackground(with_gc(share)).sample(100, seed=rng)[0] for share in shares], None


def gc_within_records(rng, folder, genome):
    """Records of 400 bases, each with a smooth island or one sharp step."""
    places, records = np.arange(400), []
    for _ in range(max(record_count(rng) // 4, 3)):
        centre = rng.uniform(50, 350)
        shape = (
            np.exp(-(((places - centre) / rng.uniform(50, 150)) ** 2))
            if rng.random() < 0.5
            else places > centre
        )
        records += with_shares(rng, [0.35 + 0.3 * shape])
    return records, None


def uneven_records(rng, pairs, shortest=30, longest=300):
    """Records of one length, in which the share of one of these `pairs` is 5 to 25 points from a half.

    It has two halves, a ramp, a central bump, a wave or random steps, and may lie alike in all records.
    """
    length = int(shortest * (longest / shortest) ** rng.random())
    count, places = max(100 * record_count(rng) // length, 3), np.linspace(0, 1, length)
    shape = [
        np.sign(places - 0.5),
        2 * places - 1,
        2 * np.exp(-(((places - 0.5) / 0.2) ** 2)) - 1,
        np.sin(np.arange(length) / rng.uniform(8, 30)),
        np.repeat(rng.uniform(-1, 1, length), rng.integers(25, 75))[:length],
    ][rng.integers(5)]
    shifts = rng.integers(rng.choice([1, length]), size=count)
    shares = 0.5 + rng.uniform(0.05, 0.25) * np.array([np.roll(shape, shift) for shift in shifts])
    return with_shares(rng, shares, rng.choice(pairs)), None


def uneven_reads(rng, folder, genome):
    """The same in 16 to 40 bases. In a third of the runs each, they lie on either strand or are trimmed."""
    seqs, _ = uneven_records(rng, ["CG", "CG", "AG", "AC"], 16, 40)
    trimmed = [seq[rng.integers(4) : len(seq) - rng.integers(4)] for seq in seqs]
    return [seqs, either_strand(rng, seqs), trimmed][rng.integers(3)], None


def sharp_tracts(rng, folder, genome):
    """In a fifth to all of the records, with 85% to 100% of one pair of bases."""
    width, share, fraction = rng.integers(8, 26), rng.uniform(0.85, 1), rng.uniform(0.2, 1)
    return tracts(rng, 5 * record_count(rng), width, share, fraction, rng.choice(["CG", "AT", "AG"])), None


def short_copies(rng, folder, genome):
    """One to ten words of 14 to 25 bases each come twice, in 10 to 100 records."""
    records = plain(rng, int(10 * 10 ** rng.random()))
    return with_twins(rng, records, rng.integers(14, 26, size=rng.integers(1, 11))), None


def copied_records(rng, folder, genome):
    records = plain(rng, record_count(rng))
    copied = records[: rng.choice([1, 3, len(records)])]
    return records + copied * int(rng.integers(1, 6)), None


def overlapping_records(rng, folder, genome):
    """Windows that cover a sequence about twice, on either strand."""
    count = record_count(rng)
    (source,) = plain(rng, 1, 50 * count + 100)
    windows = [source[start : start + 100] for start in rng.integers(50 * count, size=count)]
    return [reverse_complement(seq) if rng.random() < 0.5 else seq for seq in windows], None


def reverse_complemented_records(rng, folder, genome):
    records = plain(rng, record_count(rng))
    return records + [reverse_complement(seq) for seq in records], None


def near_copies(rng, least, most):
    """Families of 2 to 10. Each member differs from the ancestor in a share of its bases, drawn per set."""
    count, size, changed = record_count(rng), int(rng.integers(2, 11)), rng.uniform(least, most)
    families = rng.choice([1, max(count // size, 1)])
    records = plain(rng, max(count - families * size, 0) + families)
    # A base that is drawn afresh stays the same one time in four.
    return records[families:] + mutated(records[:families] * size, changed * 4 / 3, rng.integers(2**32)), None


def short_duplicates(rng, folder, genome):
    records = plain(rng, record_count(rng), int(rng.integers(6, 14)))
    return records + records[: rng.choice([1, 3, len(records)])] * int(rng.integers(1, 6)), None


def short_reads(rng, shortest, longest):
    """They cover a sequence 2 to 20 times, with up to 5% wrong bases and 1% gaps."""
    coverage = 2 * 10 ** rng.random()
    (source,) = plain(rng, 1, 200 + int(50 * record_count(rng) / coverage))
    length = rng.integers(shortest, longest + 1)
    return reads_of(rng, source, length, coverage, rng.uniform(0, 0.05), rng.uniform(0, 0.01)), None


def gapped_families(rng, folder, genome):
    """Families of 2 to 10, of 30 to 150 bases, with up to 10% wrong bases and gaps of 1 to 4 on average."""
    size, gap_length = int(rng.integers(2, 11)), rng.uniform(1, 4)
    errors = rng.uniform(0, 0.1), rng.uniform(0.02, 0.1) / gap_length, gap_length
    ancestors = plain(rng, max(record_count(rng) // 2 // size, 1), int(rng.integers(30, 151)))
    return [with_errors(rng, seq, *errors) for seq in ancestors * size], None


def adapters(rng, folder, genome):
    """At one end or both, with up to 5% wrong bases and 1% gaps. Inserts have 12 to 60 bases.

    A lone one has at least 13 bases. A shorter one might be aligned sites, and is reported as a motif.
    """
    left, right = (
        rng.integers(6, 31, size=2) if rng.random() < 0.5 else rng.permutation([0, rng.integers(13, 31)])
    )
    left, right, spread = random_dna(rng, left), random_dna(rng, right), rng.choice([0, 8])
    lengths = rng.integers(20, 53) + rng.integers(-spread, spread + 1, size=2 * record_count(rng))
    errors = rng.uniform(0, 0.05), rng.uniform(0, 0.01)
    seqs = [with_errors(rng, left + random_dna(rng, length) + right, *errors) for length in lengths]
    return either_strand(rng, seqs) if rng.random() < 0.3 else seqs, None


def codons(rng, folder, genome):
    """Their table is drawn from a Dirichlet law, from nearly even to very uneven."""
    return either_strand(rng, coding(rng, record_count(rng), 33, 0.5 * 20 ** rng.random())), None


def longer_chain(rng, folder, genome):
    """Its rows are drawn from a Dirichlet law, from nearly even to very uneven."""
    rows = rng.dirichlet([50 ** rng.random()] * 4, 4 ** rng.integers(3, 6))
    return hmmlib.MarkovBackground(rows).sample(100, record_count(rng), seed=rng), None


def fitted_chain(rng, folder, genome):
    """Its longer memory is that of real DNA, and may come from a motif."""
    sources = [genome, *(each.path for each in peak_sets(folder).values())]
    chain = hmmlib.MarkovBackground.fit(read_once(sources[rng.integers(len(sources))]), 3)
    return chain.sample(100, record_count(rng), seed=rng), None


def order_two(rng, folder, genome):
    chain = hmmlib.MarkovBackground.fit(hmmlib.data.peaks("CTCF"))
    return chain.sample(100, record_count(rng) // 2, seed=rng), None


def e_coli_with_controls(rng, folder, genome):
    """Controls have another length in two runs of three, and from half to four times the bases."""
    count, length = record_count(rng), rng.choice([100, 60, 350])
    controls = max(int(count * 100 * rng.choice([0.5, 1, 4]) / length), 1)
    text = read_once(genome)[0]
    starts = rng.integers(len(text) - 350, size=count + controls)
    return [text[x : x + 100] for x in starts[:count]], [text[x : x + length] for x in starts[count:]]


SETTINGS = {
    "dinucleotide shuffles of real peaks": shuffled_peaks,
    "GC from 30% to 70% between records": gc_between_records,
    "GC from 35% to 65% within records": gc_within_records,
    "copied records": copied_records,
    "overlapping records": overlapping_records,
    "each record and its reverse complement": reverse_complemented_records,
    "one chain of order 2, from 5 records up": order_two,
    "*E. coli* windows, with controls": e_coli_with_controls,
    "near copies, 10% to 20% from their ancestor": lambda rng, *_: near_copies(rng, 0.1, 0.2),
    "near copies, 20% to 30% from their ancestor": lambda rng, *_: near_copies(rng, 0.2, 0.3),
    "copied records of 6 to 13 bases": short_duplicates,
    "one random chain of order 3 to 5": longer_chain,
    "overlapping reads of 18 to 29 bases, with errors": lambda rng, *_: short_reads(rng, 18, 29),
    "overlapping reads of 30 to 75 bases, with errors": lambda rng, *_: short_reads(rng, 30, 75),
    "families with insertions and deletions": gapped_families,
    "reads with two adapters of 6 to 30 bases, or one of 13 to 30": adapters,
    "codons from one random table": codons,
    "one chain of order 3, fitted to real DNA": fitted_chain,
    "GC in halves, ramps, bumps, waves or steps, up to 25% to 75%": lambda rng, *_: uneven_records(
        rng, ["CG"]
    ),
    "the same in purines, or in A and C": lambda rng, *_: uneven_records(rng, ["AG", "AC"]),
    "words of 14 to 25 bases that come twice": short_copies,
    "uneven GC, purines, or A and C, in reads of 16 to 40 bases": uneven_reads,
    "tracts of 8 to 25 bases, with 85% to 100% of one pair": sharp_tracts,
}


def p_value(row, run, folder, genome):
    rng = np.random.default_rng([row, run])
    seqs, control = list(SETTINGS.values())[row](rng, folder, genome)
    return hmmlib.fit_motif(seqs, control=control, seed=rng).p_value


def second_p_value(run):
    """That of a second motif, with one planted; None if even the first is not found."""
    rng, motifs = np.random.default_rng([99, run]), hmmlib.data.motifs()
    model = hmmlib.SiteModel(motifs[run % len(motifs)].pwm, 0.01)
    fits = hmmlib.fit_motifs(model.sample(100, int(60 * 6 ** rng.random()), seed=rng), count=2, seed=rng)
    return [None, 1.0, fits[-1].p_value][len(fits)] if fits else None


def row_of(name, p_values):
    found = np.array(p_values)
    return [
        name,
        f"{(found < 0.05).sum()} of {len(found):,}",
        f"{(found < 0.05).mean():.1%}",
        f"{found.min():.2g}",
    ]


def settled(work, task):
    """The p-values of `RUNS` runs, or of `MORE_RUNS`."""
    for runs in RUNS, MORE_RUNS:
        # A few more, since a run whose planted motif is missed does not count.
        found = [
            p for p in run_all(work, map(task, range(runs + 8 if work is second_p_value else runs))) if p
        ]
        print(row_of(task(0)[0], found), flush=True)
        if np.mean(np.less(found, 0.05)) <= 0.06:
            break
    return found


def main(folder, genome):
    found = {
        name: settled(p_value, lambda run, row=row: (row, run, folder, genome))
        for row, name in enumerate(SETTINGS)
    }
    found["a second motif, after one that was planted"] = settled(second_p_value, lambda run: (run,))
    found["**All**"] = np.concatenate(list(found.values()))
    rows = [row_of(*each) for each in found.items()]
    publish("validation.md", "false-alarms", markdown_table(["Data", "p < 0.05", "Rate", "Least p"], rows))


if __name__ == "__main__":
    main(*sys.argv[1:])
