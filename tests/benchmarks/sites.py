"""`SiteModel` beside hmmlearn and JAX, on the E. coli genome with JASPAR motifs."""

import tracemalloc
from dataclasses import replace
from functools import cache, partial

import jax.numpy as jnp
import numpy as np

import hmmlib
from hmmlib.reference import sites as reference
from hmmlib.sites.runs import Runs
from tests.benchmarks.harness import Row, best_time, costs, faster, threads, timed, within
from tests.benchmarks.site_peers import jax_functions
from tests.sites.hmmlearn_peer import HmmlearnPeer
from tests.sites.strategies import assert_close, assert_same_information, plain

GENOME = "/usr/share/doc/bowtie/examples/genomes/NC_008253.fna.gz"
MOTIFS = "MYC", "NFKB1", "REST"  # widths 8, 13 and 20


@cache
def genome():
    return hmmlib.read_fasta(GENOME)[0]


def site_model(name, order=0, both_strands=False):
    background = hmmlib.MarkovBackground.fit(genome(), order)
    return hmmlib.SiteModel(0.98 * hmmlib.data.motif(name).pwm + 0.005, 1e-3, background, both_strands)


def ragged_records(seq):
    """`seq` in records of 100 to 500 bases, a quarter of them with a short run of N."""
    ends = np.random.default_rng(0).integers(100, 501, len(seq) // 100).cumsum()
    records = [seq[start:end] for start, end in zip([0, *ends], ends[ends <= len(seq)], strict=False)]
    return [record if i % 4 else f"{record[:50]}NNNNN{record[55:]}" for i, record in enumerate(records)]


def recursions(name):
    seq, model, defaults = genome()[: 10**6], site_model(name), site_model(name, order=2, both_strands=True)
    peer, codes, records = HmmlearnPeer(model, seq), jnp.array(Runs(seq).codes()), ragged_records(seq)
    for method, in_jax in zip(("log_likelihood", "posterior"), jax_functions(model), strict=False):
        ours, answer = partial(getattr(model, method), seq), getattr(peer, method)()
        assert_close(ours() if method == "log_likelihood" else ours()[:, 0], answer)
        assert_close(np.ravel(in_jax(codes)), np.ravel(answer)[: len(seq) - model.width + 1])
        job, seconds = f"`{method}`, 1e6 bases, width {model.width}", best_time(ours, 30)
        yield faster(job, seconds, "hmmlearn", best_time(getattr(peer, method), 3, warm=False), 80)
        yield faster(job, seconds, "JAX", best_time(partial(in_jax, codes)), 8)
        real = best_time(partial(getattr(defaults, method), records), 30) * len(seq) / sum(map(len, records))
        yield costs("the same on ragged records with N, both strands, order 2", real, "plain", seconds, 3)


def viterbi(name):
    seq, model, defaults = genome()[: 10**6], site_model(name), site_model(name, order=2, both_strands=True)
    peer, ours = HmmlearnPeer(model, seq), partial(model.best_sites, seq)
    assert ours().start.tolist() == peer.best_sites().tolist()
    job, seconds = f"`best_sites`, 1e6 bases, width {model.width}", best_time(ours, 30)
    yield faster(job, seconds, "hmmlearn's Viterbi", best_time(peer.best_sites, 1, warm=False), 30)
    yield costs(job, seconds, "`log_likelihood`", best_time(partial(model.log_likelihood, seq), 30), 3)
    rich = replace(defaults, density=0.01).sample(200, 5000, seed=0)
    best, summed = (
        best_time(partial(work, rich), 30) for work in (defaults.best_sites, defaults.log_likelihood)
    )
    yield costs(
        "the same on 5,000 records with 2 sites each, both strands, order 2",
        best,
        "`log_likelihood`",
        summed,
        3,
    )
    crowded = replace(model, density=0.5 / model.width, both_strands=True)
    full = crowded.sample(10**6, seed=0)
    best, summed = (best_time(partial(f, full), 10) for f in (crowded.best_sites, crowded.log_likelihood))
    yield costs("the same on 1e6 bases, half of them in sites", best, "`log_likelihood`", summed, 3)


def information(name):
    seq, model = genome()[: 10**5], site_model(name)
    in_jax = partial(jax_functions(model)[2], jnp.array(Runs(seq).codes()))
    assert_same_information(model.information(seq), in_jax(), model, 1e-9)
    seconds, peer = best_time(partial(model.information, seq)), best_time(in_jax, 2, warm=False)
    yield faster(f"`information`, 1e5 bases, width {model.width}", seconds, "`jax.hessian`", peer, 30)


def whole_genome():
    model, defaults = site_model("CTCF"), site_model("CTCF", order=2, both_strands=True)
    peer, ours = HmmlearnPeer(model, genome()), partial(model.log_likelihood, genome())
    assert_close(ours(), peer.log_likelihood())
    peer_seconds = best_time(peer.log_likelihood, 2, warm=False)
    yield faster("`log_likelihood`, *E. coli* (4.9 Mb), CTCF", best_time(ours), "hmmlearn", peer_seconds, 50)
    for method in "information", "find_sites":
        seconds = best_time(partial(getattr(defaults, method), genome()), 2)
        yield timed(f"`{method}`, *E. coli*, CTCF, both strands, order 2", seconds)


def scale():
    """One stretch repeated, so that the reference on two short records gives the true answer."""
    model = site_model("MYC", order=2, both_strands=True)
    unit = genome()[:480] + "CCACGTGCTTACCACGTGA"
    units = np.append(np.ones(3 * model.width), model.fugacity)

    def error(method, answer, copies):
        two, three = (getattr(reference, method)(unit * count, *plain(model)) for count in (2, 3))
        truth, weights = two + (copies - 2) * (three - two), np.outer(units, units) if np.ndim(two) else 1
        return np.max(abs(answer - truth) * weights) / np.max(abs(truth) * weights)

    answer = model.information(unit * 20_040)
    yield within("`information`, 1e7 bases: relative error", error("information", answer, 20_040), "", 1e-10)
    copies = 501_000
    seq = unit * copies
    for method in "log_likelihood", "find_sites", "information":
        getattr(model, method)(unit)
        tracemalloc.start()
        with threads(2):
            answer = getattr(model, method)(seq)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        yield within(f"`{method}`, one 250 Mb string: memory", peak / len(seq), "bytes a base", 4)
        if method == "find_sites":
            assert len(answer) == copies * len(model.find_sites(unit * 3)) // 3 > 0
        else:
            yield within("the same: relative error", error(method, answer, copies), "", 1e-10)


def cores():
    model = site_model("CTCF", order=2, both_strands=True)
    for method, copies in ("log_likelihood", 50), ("find_sites", 50), ("information", 2):
        work, seconds = partial(getattr(model, method), genome() * copies), []
        for count in 1, 2:
            with threads(count):
                seconds.append(best_time(work, 4))
        job = f"`{method}`, one record of {copies * len(genome()) / 1e6:.0f} Mb, two threads"
        yield faster(job, seconds[1], "one thread", seconds[0], 1.7)


def breadth():
    model = site_model("CTCF", order=2, both_strands=True)
    for count, length in (20, 100), (2000, 100), (50_000, 200):
        seqs = model.sample(length, count, seed=0)
        jobs = {
            "`sample`": partial(model.sample, length, count, seed=0),
            "`MarkovBackground.fit`": partial(hmmlib.MarkovBackground.fit, seqs),
            "`find_sites`": partial(model.find_sites, seqs),
            "`information`": partial(model.information, seqs),
        }
        times = [timed("", best_time(work, 2)).ours for work in jobs.values()]
        yield Row(f"{', '.join(jobs)}, {count:,} x {length} bp", ", ".join(times))
    for width in 15, 100:
        wide = hmmlib.SiteModel(np.resize(model.pwm, (width, 4)), 1e-3)
        yield timed(f"`expected_information`, width {width}", best_time(wide.expected_information, 1))


def rows():
    for name in MOTIFS:
        yield from recursions(name)
        yield from viterbi(name)
    for name in MOTIFS:
        yield from information(name)
    for section in whole_genome, scale, cores, breadth:
        yield from section()
