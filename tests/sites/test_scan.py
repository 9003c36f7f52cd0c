"""Long records, which are cut into chunks and lanes, and the sums that a fit needs."""

import _thread
import signal
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hmmlib import SiteModel
from hmmlib.reference import sites as reference
from hmmlib.sites.inference import chunks, counting, recursion
from hmmlib.sites.runs import Runs, encode
from tests.benchmarks.harness import threads
from tests.sites.strategies import (
    assert_close,
    assert_same_information,
    consensus_pwm,
    models,
    plain,
    random_model,
    records,
)

POLY_A = SiteModel(consensus_pwm("AAAAA", 0.99), 0.02)
FLAT = np.full((4, 4), 0.25)


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK", 1024)


@pytest.mark.parametrize(
    "model, repeat",
    [
        (random_model(0, width=7, order=2), ""),
        (random_model(1, width=3, order=1, filling=0.97), "N" * 40),
        (SiteModel(FLAT, 0.19), ""),  # so dense that the first site is felt at the far end
        (POLY_A, "A" * 900),  # a repeat across a cut
        (
            replace(POLY_A, background=random_model(0, 1, order=2).background),
            "A" * 5200,
        ),  # one too long for lanes
    ],
)
def test_cuts_change_nothing(small_chunks, model, repeat):
    seq = repeat.join(model.sample([1500, 1300], seed=0))
    assert_close(model.log_likelihood(seq), reference.log_likelihood(seq, *plain(model)), 1e-13)
    posterior = reference.posterior(seq, *plain(model))
    assert_close(model.posterior(seq), posterior)
    assert model.find_sites(seq, 0.4).start.tolist() == np.flatnonzero(posterior.sum(axis=1) > 0.4).tolist()
    assert_close(model.scan(seq).expect().sites, posterior.sum())
    assert_same_information(model.information(seq), reference.information(seq, *plain(model)), model)


@given(models(widest=40), st.integers(0, 999))
def test_small_chunks_give_what_one_chunk_gives(model, seed):
    generator = np.random.default_rng(seed)
    seqs = model.sample(generator.choice([0, 1, model.width, 33, 400, 2500], 8), seed=seed)

    def answers():
        step = model.scan(seqs).expect(covered=True)
        curvature = model.scan(seqs).curvature()[1]
        return (
            model.log_likelihood(seqs),
            model.posterior(seqs),
            *step,
            *model.scan(seqs).by_record(),
            curvature,
        )

    whole = answers()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(chunks, "CHUNK", 1024)
        for actual, expected in zip(answers(), whole, strict=True):
            assert_close(actual, expected)


@given(st.data(), models())
def test_expected_counts_are_sums_over_the_posterior(data, model):
    seqs = data.draw(st.lists(records(model, 60), min_size=1, max_size=3))
    width, order = model.width, model.background.order
    counts, covered = np.zeros((len(seqs), width, 4)), np.zeros([4] * (order + 1))
    for record, seq in enumerate(seqs):
        posterior = reference.posterior(seq, *plain(model))
        for offset, bases in reference.pieces(seq):
            for x, i in np.ndindex(max(len(bases) - width + 1, 0), width):
                plus, minus = posterior[offset + x]
                counts[record, i, bases[x + i]] += plus
                counts[record, width - 1 - i, 3 - bases[x + i]] += minus
                if x + i >= order:
                    covered[tuple(bases[x + i - order : x + i + 1])] += plus + minus
    step = model.scan(seqs).expect(covered=True)
    assert_close(step.log_ratio, model.log_likelihood_ratio(seqs))
    assert_close(step.counts, counts.sum(axis=0))
    assert_close(step.covered, covered.reshape(-1, 4))
    assert_close(model.scan(seqs).by_record().counts, counts)


def test_ten_million_bases_lose_no_accuracy():
    """Each further copy of a repeated stretch adds the same amount, which two short records give."""
    model = random_model(4, width=6, order=1, filling=0.1)
    unit, copies = model.sample(499, seed=0)[0], 20_000
    runs = Runs(unit * copies)

    def extended(function):
        two, three = (function(unit * count, *plain(model)) for count in (2, 3))
        return two + (copies - 2) * (three - two)

    assert_close(model.log_likelihood(runs), extended(reference.log_likelihood), 1e-13)
    assert_same_information(model.information(runs), extended(reference.information), model, 1e-11)


@pytest.mark.parametrize("unit", [POLY_A.sample(10_000, seed=0)[0], "A" * 10_000], ids=["random", "repeat"])
def test_memory_does_not_follow_the_length(monkeypatch, unit):
    monkeypatch.setattr(chunks, "CHUNK", 8192)
    model, seq = POLY_A, unit * 100
    model.find_sites(unit), model.information(unit), model.log_likelihood(unit)
    tracemalloc.start()
    with threads(1):
        model.log_likelihood(seq), model.find_sites(seq, 1), model.information(seq)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * len(seq)


def test_results_do_not_depend_on_the_threads(small_chunks):
    model = random_model(6, width=9, order=2)
    seqs = model.sample([30_000, 50, 9000], seed=0)
    results = []
    for count in 1, 3:
        with threads(count):
            results.append([model.log_likelihood(seqs), model.posterior(seqs), model.information(seqs)])
    np.testing.assert_equal(*results)


@pytest.mark.parametrize("count", [1, 2])
def test_ctrl_c_stops_the_chunks_that_remain(monkeypatch, request, count):
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's background job ignores it.
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    seq, calls, count_pairs = POLY_A.sample(100_003, seed=0)[0] * 80, [], counting.count_pairs

    def interrupting(*arguments):
        calls.append(None)
        if len(calls) == 20:
            _thread.interrupt_main()
        return count_pairs(*arguments)

    monkeypatch.setattr(counting, "count_pairs", interrupting)
    with threads(count), pytest.raises(KeyboardInterrupt):
        POLY_A.information(seq)
    assert len(calls) < len(seq) / (chunks.CHUNK // 8) / 2


@given(st.data(), models())
def test_a_probability_for_each_letter_stands_in_for_the_background(data, model):
    seq = data.draw(records(model, 80))
    chances = np.zeros(len(seq))
    for offset, bases in reference.pieces(seq):
        by_chain = reference.background_probabilities(bases, model.background.transitions)
        chances[offset : offset + len(bases)] = by_chain
    scan = replace(model, background=[0.1, 0.2, 0.3, 0.4]).scan(Runs(seq).against(chances))
    assert_close(scan.log_likelihood(), model.log_likelihood(seq), 1e-6)
    assert_close(scan.posterior(), model.posterior(seq), 1e-6)
    assert_close(scan.expect().counts, model.scan(seq).expect().counts, 1e-6)


@pytest.mark.parametrize("rarest", [0.05, 1e-30])
def test_probabilities_for_each_letter_survive_cuts_and_overflow(small_chunks, rarest):
    model = SiteModel(random_model(2, width=6).pwm, 0.01, [rarest, 0.3, 0.3, 0.4 - rarest])
    runs = Runs("N".join(random_model(2, width=6).sample([4000, 3, 2500], seed=0)))
    chances = np.append(model.background.probabilities, 0)[runs.codes()]
    scan = replace(model, background=None).scan(runs.against(chances))
    assert_close(scan.log_likelihood(), model.log_likelihood(runs), 1e-6)
    assert_close(scan.posterior(), model.posterior(runs), 1e-6)


@given(models(), st.integers(0, 999))
def test_ranges_of_a_record_are_solved_alone(model, seed):
    seq, scan = model.sample(3000, seed=seed)[0], replace(model, background=None).scan([])
    starts, ends = np.array([[0, 5, 70, 100], [40, 6, 70, 3000]])
    found = recursion.log_partitions(scan._factors, encode(Runs(seq).stream, 0, 3000), starts, ends)
    alone = [
        replace(model, background=None).log_partition(seq[a:b]) for a, b in zip(starts, ends, strict=True)
    ]
    assert_close(found, alone)


@pytest.mark.parametrize("place", [0, 16383, 16384, 16385, 39_999])
@pytest.mark.parametrize("around", ["ACGT", "NNnn", "ARY-"])
def test_one_letter_that_is_not_dna_is_refused_wherever_it_lies(place, around):
    text = around * 10_000
    assert Runs(text).bases == sum(map(text.count, "ACGT"))
    with pytest.raises(ValueError, match=f"'E' at position {place + 1} "):
        Runs(text[:place] + "E" + text[place + 1 :])
