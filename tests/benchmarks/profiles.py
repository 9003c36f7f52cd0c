"""Profile HMMs beside HMMER, and everything else that their users wait for."""

import gzip
import os
import pickle
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import llvmlite.binding
import numpy as np
import sympy as sp
from pyhmmer import easel, plan7

import hmmlib
from hmmlib.profiles.alphabets import PROTEIN
from hmmlib.profiles.inference import forward_backward
from hmmlib.reference import profiles as reference
from tests.benchmarks.harness import best_time, costs, faster, threads, timed
from tests.profiles.examples import family, plain, random_profile

# The name alone would leave the host's features on.
AVX2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma,+bmi,+bmi2"}


def digital(alphabet, seqs):
    return easel.DigitalSequenceBlock(
        alphabet, [easel.TextSequence(name="s", sequence=text).digitize(alphabet) for text in seqs]
    )


def hmmer_forward_seconds(hmm, block):
    """The search pipeline up to Forward, less the same pipeline stopped at the filter before it."""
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


def bundled(name):
    with plan7.HMMFile(hmmlib.data.path(f"{name}.hmm.gz")) as file:
        hmm = file.read()
    profile = hmmlib.data.profile(name)
    return profile, hmm, ragged(profile, 10_000), "10,000 ragged records"


def long_protein_family():
    """A simulated family, and the model of as many nodes that HMMER builds from its consensus."""
    profile, amino = family(0, 1000, alphabet=PROTEIN), easel.Alphabet.amino()
    consensus = "".join(PROTEIN[letter] for letter in profile.arrays.match.argmax(1))
    hmm, _, _ = plan7.Builder(amino).build(digital(amino, [consensus])[0], plan7.Background(amino))
    return profile, hmm, profile.sample(64, seed=0), "64 words"


def against_hmmer(registers):
    for profile, hmm, seqs, records in bundled("MADE1"), bundled("fn3"), long_protein_family():
        # HMMER scores a local profile, another number, so the answers are checked in other ways.
        if profile.length < 100:
            expected = [np.log(reference.probability(word, *plain(profile))) for word in seqs[:2]]
            assert np.allclose(profile.log_probability(seqs)[:2], expected, rtol=1e-10)
        counts = profile.expected_counts(seqs)
        assert np.isclose(counts.match.sum() + counts.insert.sum(), len(seqs.letters), rtol=1e-10)
        assert profile.length == hmm.M

        block, kind = digital(hmm.alphabet, seqs), "DNA" if len(profile.alphabet) == 4 else "protein"
        job = f"{records}, {kind}, {profile.length:,} nodes, {registers}"
        seconds = best_time(partial(profile.log_probability, seqs))
        yield faster(
            f"`log_probability`, {job}", seconds, "HMMER Forward", hmmer_forward_seconds(hmm, block), 2
        )
        seconds = best_time(partial(profile.expected_counts, seqs), warm=False)
        peer = best_time(partial(plan7.TraceAligner().compute_traces, hmm, block), 3, warm=False)
        yield faster(f"`expected_counts`, {job}", seconds, "HMMER `TraceAligner`", peer, 2)


def on_avx2():
    """The same rows from a process that compiles afresh for AVX2, and then reads its own machine code."""
    with tempfile.TemporaryDirectory() as cache:
        command, settings = [sys.executable, "-m", __spec__.name], AVX2 | {"NUMBA_CACHE_DIR": cache}
        return pickle.loads(subprocess.check_output(command, env=os.environ | settings))


def on_two_threads():
    profile = hmmlib.data.profile("MADE1")
    work = partial(profile.log_probability, hmmlib.Sequences(list(ragged(profile, 10_000)) * 5))
    one = best_time(work, 3)
    with threads(2):
        two = best_time(work)
    yield faster("`log_probability`, 50,000 records, two threads", two, "one thread", one, 1.7)


def best_paths():
    made1 = hmmlib.data.profile("MADE1")
    for profile, size in (made1, None), (made1, 100_000), (family(0, 1000), None), (family(0, 5000), None):
        word = "ACGT" * (size // 4) if size else profile.sample(1, seed=0)[0]
        seconds, likelihood = (
            best_time(partial(method, word), 20 if len(word) < 2000 else 2)
            for method in (profile.best_path, profile.log_probability)
        )
        job = f"`best_path`, {len(word):,} letters, {profile.length:,} nodes"
        yield costs(job, seconds, "`log_probability`", likelihood, 3)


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
    for letters in 2000, 20_000:
        work = partial(made1.exact.probability, "ACGT" * (letters // 4))
        yield timed(
            f"exact `probability`, MADE1, {letters:,} letters", best_time(work, 1, warm=letters < 5000)
        )
    for length in 2, 20:
        rates = [sp.symbols(f"x{k} y{k}") for k in range(length + 1)]
        nodes = [{"MM": x, "MI": 1 - x, "IM": y, "II": 1 - y} for x, y in rates]
        work = partial(
            hmmlib.ProfileHMM(nodes, random_profile(0, length).match).probability, "A" * (length + 3)
        )
        yield timed(f"symbolic `probability`, {length} nodes", best_time(work, 1, warm=False))


def rows():
    has_avx512 = llvmlite.binding.get_host_cpu_features().get("avx512f")
    yield from against_hmmer("AVX-512" if has_avx512 else "this processor")
    if has_avx512:
        yield from on_avx2()
    yield from on_two_threads()
    yield from best_paths()
    yield from breadth()


if __name__ == "__main__":
    measured = list(against_hmmer("AVX2"))
    for kernel in forward_backward._forward_strip, forward_backward._backward_strip:
        (assembly,) = kernel.inspect_asm().values()
        assert "%ymm15" in assembly
        assert not any(register in assembly for register in ("%zmm", "%ymm16", "%k1"))
    sys.stdout.buffer.write(pickle.dumps(measured))
