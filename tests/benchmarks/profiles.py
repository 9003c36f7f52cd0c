"""Profile HMMs beside HMMER, and everything else that their users wait for."""

import gzip
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import sympy as sp
from pyhmmer import easel, plan7

import hmmlib
from hmmlib.reference import profiles as reference
from tests.benchmarks.harness import best_time, faster, threads, timed
from tests.profiles.examples import family, plain, random_profile

# HMMER's Forward + Backward + Decoding cannot be called alone from Python. It is taken to run at
# this fraction of Forward's rate.
DECODING_RATE = 0.42


def hmmer_forward_seconds(name, seqs):
    """The search pipeline up to Forward, less the same pipeline stopped at the filter before it."""
    with plan7.HMMFile(hmmlib.data.path(f"{name}.hmm.gz")) as file:
        hmm = file.read()
    block = easel.DigitalSequenceBlock(
        hmm.alphabet, [easel.TextSequence(name="s", sequence=text).digitize(hmm.alphabet) for text in seqs]
    )
    through, stopped = (
        plan7.Pipeline(hmm.alphabet, F1=passes, F2=1.0, F3=-1.0, bias_filter=False) for passes in (1.0, -1.0)
    )
    return best_time(lambda: through.search_hmm(hmm, block), 3) - best_time(
        lambda: stopped.search_hmm(hmm, block), 3
    )


def ragged(profile, count):
    """Words of the model, and as many unrelated records of 20 to 400 letters."""
    rng = np.random.default_rng(0)
    noise = ["".join(rng.choice(list(profile.alphabet), size)) for size in rng.integers(20, 400, count // 2)]
    return hmmlib.Sequences([*profile.sample(count // 2, seed=0), *noise])


def against_hmmer(name, kind, at_least):
    profile = hmmlib.data.profile(name)
    seqs = ragged(profile, 10_000)
    # HMMER scores a local profile, another number, so the answers are checked against the reference.
    expected = [np.log(reference.probability(word, *plain(profile))) for word in seqs[:2]]
    assert np.allclose(profile.log_probability(seqs)[:2], expected, rtol=1e-10)
    counts = profile.expected_counts(seqs)
    assert np.isclose(counts.match.sum() + counts.insert.sum(), len(seqs.letters), rtol=1e-10)

    peer, job = hmmer_forward_seconds(name, seqs), f"10,000 ragged records, {kind}, {profile.length} nodes"
    seconds = best_time(lambda: profile.log_probability(seqs))
    yield faster(f"`log_probability`, {job}", seconds, "HMMER Forward", peer, at_least)
    counting = best_time(lambda: profile.expected_counts(seqs), 3)
    yield faster(
        f"`expected_counts`, {job}", counting, f"HMMER Forward / {DECODING_RATE}", peer / DECODING_RATE, 1
    )
    if kind == "DNA":
        more = hmmlib.Sequences(list(seqs) * 5)
        one = best_time(lambda: profile.log_probability(more), 3)
        with threads(2):
            two = best_time(lambda: profile.log_probability(more))
        yield faster("`log_probability`, 50,000 records, two threads", two, "one thread", one, 1.7)


def breadth():
    made1, text = hmmlib.data.profile("MADE1"), gzip.decompress(hmmlib.data.path("fn3.hmm.gz").read_bytes())
    with tempfile.TemporaryDirectory() as folder:
        for count in 10, 100:
            (path := Path(folder) / "models.hmm").write_bytes(text * count)
            yield timed(
                f"`read_hmmer`, {count} protein models", best_time(partial(hmmlib.read_hmmer, path), 1)
            )
    for count in 10_000, 100_000:
        yield timed(
            f"`ProfileHMM.sample`, {count:,} words of MADE1", best_time(partial(made1.sample, count), 1)
        )
    for length in 200, 2000:
        profile = family(0, length)
        work = partial(profile.log_probability, profile.sample(100, seed=0))
        yield timed(f"`log_probability`, 100 words, {length:,} nodes", best_time(work, 1))
    for length in 20, 200:
        work = partial(random_profile(0, length).probability, "ACGT" * (length // 4))
        yield timed(f"exact `probability`, {length} nodes and letters", best_time(work, 1))
    for length in 2, 20:
        rates = [sp.symbols(f"x{k} y{k}") for k in range(length + 1)]
        nodes = [{"MM": x, "MI": 1 - x, "IM": y, "II": 1 - y} for x, y in rates]
        work = partial(
            hmmlib.ProfileHMM(nodes, random_profile(0, length).match).probability, "A" * (length + 3)
        )
        yield timed(f"symbolic `probability`, {length} nodes", best_time(work, 1, warm=False))


def rows():
    yield from against_hmmer("MADE1", "DNA", 2)
    yield from against_hmmer("fn3", "protein", 1)
    yield from breadth()
