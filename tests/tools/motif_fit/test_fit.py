import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest

import hmmlib
from hmmlib.tools.motif_fit.masking import Records
from tests.benchmarks.harness import threads
from tests.sites.matching import correlation, overlay, rms_error
from tests.studies.fit_data import with_gc
from tests.studies.fit_false_alarms import longer_chain
from tests.tools.motif_fit.examples import either_strand, mutated, random_dna, sharp, spelled_by

UNIFORM = hmmlib.MarkovBackground([0.25] * 4)


def jaspar(name):
    return 0.98 * hmmlib.data.motif(name).pwm + 0.005


def planted(name, records=300, seed=0, **options):
    return hmmlib.SiteModel(jaspar(name), 0.008, **options).sample(100, records, seed=seed)


@pytest.fixture(scope="module")
def fit():
    return hmmlib.fit_motif(planted("CTCF"), 15)


def test_a_planted_motif_is_found_within_its_errors(fit):
    low, high = map(overlay(fit.pwm, jaspar("CTCF")), fit.interval())
    assert np.mean((low <= jaspar("CTCF")) & (jaspar("CTCF") <= high)) > 0.85
    assert rms_error(fit.pwm, jaspar("CTCF")) < 0.03 and fit.p_value < 1e-50
    assert fit.density_interval()[0] < 0.008 < fit.density_interval()[1]
    assert fit.cutoff_interval()[0] < fit.cutoff < fit.cutoff_interval()[1]


def test_the_covariance_is_one_of_probabilities(fit):
    assert np.linalg.eigvalsh(fit.covariance).min() > -1e-12
    assert np.abs(fit.covariance[:-1].reshape(15, 4, -1).sum(1)).max() < 1e-12


def test_the_ratio_is_against_the_background_alone(fit):
    alone = hmmlib.MarkovBackground.fit(fit.sequences).log_likelihood(fit.sequences)
    assert not fit.marginal and not fit.repeat
    assert fit.log_likelihood_ratio == pytest.approx(fit.model.log_likelihood(fit.sequences) - alone)


def test_intervals_nest_and_levels_are_checked(fit):
    (low, high), (lower, higher) = fit.interval(0.5), fit.interval(0.99)
    assert (
        (lower <= low).all() and (low < fit.pwm).all() and (fit.pwm < high).all() and (high <= higher).all()
    )
    with pytest.raises(ValueError, match="between 0 and 1"):
        fit.interval(95)


def test_known_sites_get_about_wilsons_interval():
    low, high = hmmlib.fit_motif(["AAGTCCGA"] * 40, width=8).interval()
    never_seen = binomtest(0, 40).proportion_ci(method="wilson")
    assert low[0, 1] == 0 and high[0, 1] == pytest.approx(never_seen.high, rel=0.15) and high[0, 0] == 1


def test_one_odd_site_among_few_leaves_room_for_a_true_zero():
    low, high = hmmlib.fit_motif(["AAGTCCGA"] * 11 + ["ACGTCCGA"], width=8).interval()
    assert low[1, 1] == 0 and high[1, 0] == 1


@pytest.mark.parametrize("seed", [0, 1, 7])
def test_a_short_word_that_every_block_holds_is_found(seed):
    seqs = hmmlib.SiteModel(sharp("TGACG", 0.95), 0.03).sample(2448, seed=seed)
    found = hmmlib.fit_motif(seqs, 5)
    assert found.significant and found.consensus in ("TGACG", "CGTCA")


def test_a_fit_is_frozen_and_pickles(fit):
    assert pickle.loads(pickle.dumps(fit)).table().equals(fit.table())
    assert fit.consensus in fit._repr_html_()
    with pytest.raises(AttributeError):
        fit.p_value = 1


@pytest.mark.parametrize("name", ["GATA1", "RELA", "REST"])
def test_the_width_is_chosen(name):
    found = hmmlib.fit_motif(planted(name))
    assert abs(found.width - len(jaspar(name))) <= 1 and correlation(found.pwm, jaspar(name)) > 0.97


@pytest.mark.parametrize(("peaks", "name", "least"), [("CTCF", "CTCF", 0.98), ("TAp73", "TP73", 0.9)])
def test_real_peaks(peaks, name, least):
    assert correlation(hmmlib.fit_motif(hmmlib.data.peaks(peaks)).pwm, jaspar(name)) > least


def test_small_data_are_settled_by_permutations_and_called_marginal():
    stages = set()
    found = hmmlib.fit_motif(hmmlib.data.peaks("crp0"), 16, progress=stages.add)
    likeliest = "".join("ACGT"[base] for base in found.pwm.argmax(1))
    assert (likeliest[:5], likeliest[-5:]) == ("TGTGA", "TCACA")
    assert found.significant and "comparing with noise" in stages
    assert found.marginal and "marginal" in repr(found) and "shuffles that keep the local tri" in repr(found)


@pytest.mark.parametrize("seed", [None, 7, [1, 2], np.random.SeedSequence(3), np.random.default_rng(4)])
def test_the_motif_does_not_depend_on_the_seed(seed):
    seqs = planted("RELA", 60)
    assert np.array_equal(hmmlib.fit_motif(seqs, seed=seed).pwm, hmmlib.fit_motif(seqs).pwm)


def test_a_pilot_search_finds_what_the_whole_one_does(monkeypatch):
    seqs = planted("RELA", 1300)
    quick = hmmlib.fit_motif(seqs)
    monkeypatch.setattr("hmmlib.tools.motif_fit.tuning.PILOT", 10**9)
    assert rms_error(quick.pwm, hmmlib.fit_motif(seqs).pwm) < 1e-3 and quick.p_value < 1e-99


def test_a_motif_is_fitted_on_varied_composition():
    halves = ([0.35, 0.15, 0.15, 0.35], [0.15, 0.35, 0.35, 0.15])
    found = hmmlib.fit_motif(
        [seq for k, p in enumerate(halves) for seq in planted("GATA1", 150, k, background=p)]
    )
    low, high = found.density_interval(0.99)
    assert correlation(found.pwm, jaspar("GATA1")) > 0.97 and low < 0.008 < high


def test_copies_of_records_add_nothing(fit):
    turned = [seq[::-1].translate(str.maketrans("ACGT", "TGCA")) for seq in fit.sequences]
    again = hmmlib.fit_motif([*fit.sequences, *turned], 15)
    np.testing.assert_allclose(again.stderr, fit.stderr, rtol=1e-2)
    assert again.masked == 30_000 and len(again.sites) == len(fit.sites)


def test_sites_of_a_long_sharp_motif_are_not_taken_for_copies():
    model = hmmlib.SiteModel(np.eye(4)[np.random.default_rng(0).integers(4, size=20)], 0.005)
    seqs = model.sample(100, 400, seed=0)
    assert len(hmmlib.fit_motif(seqs, 20).sites) >= 0.95 * len(model.find_sites(seqs))


def test_sites_agree_with_the_summary_and_name_their_records():
    seqs = planted("CTCF", 80)
    found = hmmlib.fit_motif(hmmlib.Sequences(list(seqs), ["peak"] * 79 + ["last"]))
    assert f"{len(found.sites)} with a probability over 0.5" in repr(found)
    expected = found.model.find_sites(seqs)
    assert list(found.sites.name) == [
        name.replace("seq", "peak#").replace("peak#80", "last") for name in expected.name
    ]
    assert found.sites[["start", "strand"]].equals(expected[["start", "strand"]])


def test_a_motif_too_weak_for_a_likely_site_lists_its_best_windows():
    model = hmmlib.SiteModel(0.02 + 0.92 * np.eye(4)[[0, 2, 1, 1, 3, 0]], 0.0005)
    found = hmmlib.fit_motif(model.sample(1_500_000, seed=0), start=model)
    assert found.significant and len(found.sites) and found.sites.probability.max() < 0.5


def test_several_motifs_come_best_first_and_then_stop():
    seqs = [*planted("CTCF", 150), *planted("RELA", 100, seed=1)]
    first, second = hmmlib.fit_motifs(seqs, count=4)
    assert correlation(first.pwm, jaspar("CTCF")) > 0.95 and correlation(second.pwm, jaspar("RELA")) > 0.95
    assert np.array_equal(first.pwm, hmmlib.fit_motif(seqs).pwm)
    assert hmmlib.fit_motifs(UNIFORM.sample(100, 20, seed=1)) == []


@pytest.mark.parametrize(("length", "records"), [(100, 300), (37, 700), (25_000, 1)])
def test_what_controls_of_any_length_share_is_no_motif(length, records):
    shared = hmmlib.SiteModel(jaspar("CTCF"), 0.015)
    control = shared.sample(length, records, seed=1)
    plain = shared.sample(100, 100, seed=2)
    seqs = [seq[:k] + "TTGACGCAAT" + seq[k:] if k % 2 else seq for k, seq in enumerate(plain)]
    assert correlation(hmmlib.fit_motif(seqs).pwm, jaspar("CTCF")) > 0.9
    found = hmmlib.fit_motif(seqs, control=control)
    assert found.significant and "control" in found.against
    assert correlation(found.pwm, np.eye(4)[[3, 3, 2, 0, 1, 2, 1, 0, 0, 3]]) > 0.95


def test_records_as_long_as_a_site_keep_its_commonest_words():
    rng, pwm = np.random.default_rng(0), sharp("TGCAGTCAAT", 0.88)
    seqs = [*either_strand(rng, spelled_by(rng, pwm, 300)), *UNIFORM.sample(10, 200, seed=0)]
    found = hmmlib.fit_motif(seqs, 10)
    assert found.n_sites == pytest.approx(300, rel=0.05) and not hmmlib.compare(found, pwm).different
    assert hmmlib.fit_motif([*seqs, *seqs[300:]], 10).masked > 1500


@pytest.mark.parametrize(("flank", "times"), [(0, 2), (2, 3), (4, 2)])
def test_short_records_that_are_all_given_again_count_once(flank, times):
    rng = np.random.default_rng(flank)
    seqs = [site + random_dna(rng, flank) for site in spelled_by(rng, sharp("TGCAGTCAAT", 0.95), 300)]
    once, again = (
        hmmlib.fit_motif(seqs, 10),
        hmmlib.fit_motif(seqs + either_strand(rng, seqs * (times - 1)), 10),
    )
    assert again.n_sites == pytest.approx(once.n_sites) and again.stderr == pytest.approx(
        once.stderr, rel=0.1
    )


@pytest.mark.parametrize(("count", "width", "seed"), [(200, 14, 21), (1000, 10, 4), (1000, 14, 1)])
def test_a_list_of_aligned_sites_has_the_errors_of_counting(count, width, seed):
    rng = np.random.default_rng(seed)
    found = hmmlib.fit_motif(spelled_by(rng, 0.98 * rng.dirichlet([0.3] * 4, width) + 0.005, count), width)
    assert found.n_sites > 0.97 * count and found.stderr.max() < 0.6 / np.sqrt(count)


def test_data_that_are_their_own_control_hold_no_motif(fit):
    found = hmmlib.fit_motif(fit.sequences[:60], control=fit.sequences[:60])
    assert not found.significant and "suffice for 0% of the data" in repr(found)


def test_a_control_that_holds_the_data_is_taken_without_them():
    seqs, others = planted("RELA", 100), UNIFORM.sample(100, 300, seed=1)
    found, plain = (hmmlib.fit_motif(seqs, control=control) for control in ([*seqs, *others], others))
    assert found.significant and repr(found) == repr(plain) and found.against == "30,000 letters of control"


def test_too_little_control_is_named():
    found = hmmlib.fit_motif(planted("RELA", 50), control=UNIFORM.sample(100, 2, seed=1))
    assert "suffice for 4% of the data" in repr(found)


def test_near_copies_are_no_motif():
    alarms = 0
    for seed in range(8):
        seqs = UNIFORM.sample(100, 40, seed=seed)
        alarms += hmmlib.fit_motif([*seqs, *mutated(seqs, 0.1, seed)]).significant
    assert alarms <= 2


@pytest.mark.parametrize(
    ("length", "families", "members", "changed"),
    [(100, 10, 5, 0.2), (100, 10, 5, 0.3), (100, 1, 10, 0.4), (12, 100, 2, 0), (7, 200, 3, 0)],
)
def test_families_are_no_motif(length, families, members, changed):
    sets = (mutated([*UNIFORM.sample(length, families, seed=k)] * members, changed, k) for k in range(4))
    assert sum(hmmlib.fit_motif(seqs).significant for seqs in sets) <= 1


@pytest.mark.parametrize("order", [3, 4, 5])
def test_the_order_is_raised_where_a_longer_chain_explains_the_motif(order):
    chain = hmmlib.MarkovBackground(np.random.default_rng(0).dirichlet([2] * 4, 4**order))
    seqs = chain.sample(100, 400, seed=0)
    found = hmmlib.fit_motif(seqs, 8)
    assert hmmlib.fit_motif(seqs, 8, order=2).significant
    assert not found.significant and found.model.background.order > 2 and "-mers" in found.against


def test_a_chance_excess_at_a_higher_order_does_not_hide_the_chain():
    seqs, _ = longer_chain(np.random.default_rng([11, 40]), None, None)
    assert hmmlib.fit_motif(seqs, order=2).p_value < 1e-20 and hmmlib.fit_motif(seqs).p_value > 0.01


@pytest.mark.parametrize("seed", [2, 3, 25])
def test_a_vague_motif_does_not_hide_the_chain_that_it_imitates(seed):
    chain = hmmlib.MarkovBackground(np.random.default_rng(seed).dirichlet([25] * 4, 64))
    seqs = chain.sample(100, 60, seed=seed)
    assert hmmlib.fit_motif(seqs, 4, both_strands=False, order=2).significant
    assert not hmmlib.fit_motif(seqs, 4, both_strands=False).significant


@pytest.mark.parametrize("seed", [7, 9, 18])
def test_a_mild_chain_does_not_explain_a_motif_away(seed):
    chain = hmmlib.MarkovBackground(np.random.default_rng(seed).dirichlet([20] * 4, 64))
    pwm = sharp("GGATAAC", 0.91)
    found = hmmlib.fit_motif(hmmlib.SiteModel(pwm, 0.006, chain).sample(100, 120, seed=seed), start=pwm)
    assert found.significant and found.model.background.order == 2


@pytest.mark.parametrize(("name", "count", "width"), [("TAp73", 300, 5), ("TAp73", 150, 6)])
def test_the_longer_memory_of_real_dna_does_not_explain_a_short_motif_away(name, count, width):
    found = hmmlib.fit_motif(hmmlib.data.peaks(name)[:count], width)
    assert found.significant and found.model.background.order == 2


@pytest.mark.parametrize(("name", "kept"), [("CTCF", "steps in GC"), ("TAp73", "4-mers")])
def test_a_chain_of_order_three_that_was_fitted_to_peaks_holds_no_motif(name, kept):
    found = hmmlib.fit_motif(hmmlib.MarkovBackground.fit(hmmlib.data.peaks(name), 3).sample(100, 600, seed=0))
    assert found.p_value > 0.01 and kept in found.against


def test_varied_composition_does_not_raise_the_order_for_a_weak_motif():
    pwm = 0.03 + 0.88 * np.eye(4)[[0, 0, 3, 1, 1, 1]]
    models = [hmmlib.SiteModel(pwm, 0.008, with_gc(gc)) for gc in (0.25, 0.5, 0.75)]
    found = hmmlib.fit_motif(
        [seq for k, each in enumerate(models) for seq in each.sample(100, 70, seed=k)], 6
    )
    assert found.significant and found.model.background.order == 2


def test_a_motif_is_found_behind_a_longer_chain():
    chain = hmmlib.MarkovBackground(np.random.default_rng(0).dirichlet([2] * 4, 64))
    found = hmmlib.fit_motif(hmmlib.SiteModel(jaspar("CTCF"), 0.002, chain).sample(100, 300, seed=0))
    assert found.significant and correlation(found.pwm, jaspar("CTCF")) > 0.9


@pytest.mark.parametrize(("name", "both_strands"), [("CTCF", True), ("REST", False), ("GATA1", False)])
@pytest.mark.parametrize(("filled", "length"), [(0.97, 400), (0.999, 400), (0.999, 6000)])
def test_packed_sites_are_neither_copies_nor_a_repeat(name, both_strands, filled, length):
    pwm = jaspar(name)
    model = hmmlib.SiteModel(pwm, filled / (len(pwm) + 1), both_strands=both_strands)
    found = hmmlib.fit_motif(model.sample(length, seed=0), len(pwm), both_strands=both_strands)
    assert found.significant and found.n_sites > 0.8 * model.density * length


def test_dense_sites_keep_the_columns_that_a_chain_would_imitate():
    pwm = sharp("GCCTGAGGC", 0.94)
    pwm[[0, -1]] = [0.06, 0.24, 0.62, 0.08], [0.07, 0.7, 0.16, 0.07]
    found = hmmlib.fit_motif(hmmlib.SiteModel(pwm, 0.05).sample(10_000, seed=0), 9)
    assert found.consensus[1:4] == "CCT" and not found.repeat


@pytest.mark.parametrize("consensus", ["ACACGCAA", "TCTGAAAA", "GGGCGGGG", "ACACATG"])
@pytest.mark.parametrize("seed", range(2))
def test_packed_sites_are_fitted_in_their_own_frame(consensus, seed):
    pwm, width = sharp(consensus, 0.9), len(consensus)
    found = hmmlib.fit_motif(hmmlib.SiteModel(pwm, 0.998 / (width + 1)).sample(2000, seed=seed), width)
    assert np.abs(found.model.orientations - pwm).max((1, 2)).min() < 0.1
    assert found.significant and not found.masked and "frame" not in str(found)


@pytest.mark.parametrize("seed", range(6))
def test_the_few_bases_between_dense_sites_raise_no_order(seed):
    found = hmmlib.fit_motif(hmmlib.SiteModel(sharp("ACACGCAA", 0.85), 0.1).sample(250, seed=seed), 8)
    assert found.model.background.order == 0 and found.significant


def test_a_tandem_repeat_says_that_it_has_no_frame():
    unit = sharp("ACGGTCATT", 0.9)
    rng = np.random.default_rng(1)  # Most such arrays are only marginal, since shuffles keep much of them.
    array = "".join(rng.choice(list("ACGT"), p=column) for _ in range(300) for column in unit)
    found = hmmlib.fit_motif(array, 8)
    assert found.significant and found.repeat and "a rotation of them fits as well" in str(found)


def test_a_tandem_repeat_that_the_shuffles_keep_is_named():
    found = hmmlib.fit_motif("ACGGTCATT" * 200, 8)
    assert not found.significant and found.repeat and "end to end" in str(found)


def test_a_motif_beside_a_tandem_repeat_is_not_replaced_by_it():
    found = hmmlib.fit_motif(["ACGGTCATT" * 11] * 400 + list(planted("RELA", 70)), 10)
    assert found.significant and correlation(found.pwm, jaspar("RELA")) > 0.9


def test_a_motif_whose_sites_are_mostly_in_masked_repeats_lives_there():
    element, elsewhere = (hmmlib.SiteModel(jaspar(name), 0.008) for name in ("REST", "RELA"))
    records = Records(hmmlib.Sequences([*planted("REST", 50), *planted("RELA", 50, seed=1)]), None)
    assert not records.lives_in_repeats(element)
    records.mask_repeat(element)
    assert records.lives_in_repeats(element) and not records.lives_in_repeats(elsewhere)


def test_one_long_record_on_one_strand():
    model = hmmlib.SiteModel(jaspar("RELA"), 0.003, both_strands=False)
    found = hmmlib.fit_motif(model.sample(60_000, seed=0)[0], 10, both_strands=False, order=0)
    assert np.abs(found.pwm - model.pwm).max() < 0.12 and set(found.sites.strand) == {"+"}


def test_a_known_motif_keeps_its_frame_and_strand():
    start = hmmlib.data.motif("RELA").pwm[::-1, ::-1]
    assert np.abs(hmmlib.fit_motif(planted("RELA"), start=start).pwm - start).max() < 0.15


def test_the_errors_of_a_weak_palindrome_stay_near_its_scatter():
    model = hmmlib.SiteModel(sharp("TGACGTCA", 0.8), 0.008)
    fits = [hmmlib.fit_motif(model.sample(100, 80, seed=seed), start=model) for seed in range(12)]
    errors = [each.stderr.mean() for each in fits if each.significant]
    assert len(errors) > 8 and max(errors) < 0.15


def test_ten_aligned_sites_keep_their_strand_and_some_doubt():
    found = hmmlib.fit_motif(["AAGTCCGA"] * 8 + ["AAGTCCGT", "ACGTCCGA"], 8)
    assert found.consensus == "AAGTCCGA" and 0.6 < found.interval()[0][0, 0] < 0.9
    assert "not determined" in repr(found) and found.density_stderr <= 0.5 / 9


def test_the_middle_of_an_odd_palindrome_is_not_stuck_on_one_letter():
    pwm = 0.03 + 0.88 * np.eye(4)[[0, 3, 2, 0, 1, 3, 1, 0, 3]]
    pwm[0], pwm[4] = [0.6, 0.1, 0.25, 0.05], [0.02, 0.53, 0.43, 0.02]
    seqs = hmmlib.SiteModel(pwm, 0.02).sample(150_000, seed=0)
    assert (
        hmmlib.fit_motif(seqs, 9).log_likelihood_ratio
        > hmmlib.fit_motif(seqs, start=pwm).log_likelihood_ratio - 1
    )


def test_masked_peaks():
    masked = [
        "".join(c if (i // 25 + k) % 3 else "N" for i, c in enumerate(seq))
        for k, seq in enumerate(planted("RELA"))
    ]
    assert correlation(hmmlib.fit_motif(masked).pwm, jaspar("RELA")) > 0.97


def test_dna_that_lacks_a_base():
    seqs = [seq.replace("G", "A") for seq in UNIFORM.sample(80, 60, seed=0)]
    assert (
        hmmlib.fit_motif([seq[:k] + "TTACCATCAT" + seq[k:] for k, seq in enumerate(seqs)], 10).consensus
        == "TTACCATCAT"
    )


@pytest.mark.parametrize("repeat", [UNIFORM.sample(90, seed=5)[0], "GATA" * 10])
def test_a_repeat_does_not_hide_the_motif(repeat):
    flanks = UNIFORM.sample(20, 80, seed=6)
    found = hmmlib.fit_motif([*planted("RELA"), *(flank[:10] + repeat + flank[10:] for flank in flanks)])
    assert correlation(found.pwm, jaspar("RELA")) > 0.97 and found.masked > 0


@pytest.mark.parametrize("name", ["ZNF384", "EWSR1-FLI1"])
def test_a_motif_that_looks_like_a_repeat_is_kept(name):
    found = hmmlib.fit_motif(planted(name), len(jaspar(name)))
    assert correlation(found.pwm, jaspar(name)) > 0.97 and found.repeat and "repeat" in repr(found)


def test_noise_has_no_motif_and_says_so():
    found = hmmlib.fit_motif(UNIFORM.sample(2000, seed=1), 10)
    low, high = found.interval()
    assert not found.significant and "No motif" in repr(found) and found.sites.empty
    assert (low == 0).all() and (high == 1).all()


def test_a_richer_chain_is_explained_by_its_order_or_by_controls():
    chain = hmmlib.MarkovBackground(np.random.default_rng(0).dirichlet([2] * 4, 64))
    seqs = chain.sample(100, 100, seed=0)
    assert hmmlib.fit_motif(seqs, 8, order=1).significant
    found = hmmlib.fit_motif(seqs, 8, order=3)
    assert not found.significant and found.model.background.order == 3
    assert not hmmlib.fit_motif(seqs, 8, control=chain.sample(100, 200, seed=1)).significant


def test_composition_and_copies_are_no_motif():
    poor, rich = (hmmlib.MarkovBackground(p).sample(100, 60, seed=0) for p in ([7, 3, 3, 7], [3, 7, 7, 3]))
    assert not hmmlib.fit_motif([*poor, *rich]).significant
    assert not hmmlib.fit_motif([*poor, *[poor[0]] * 4]).significant
    assert not hmmlib.fit_motif(hmmlib.data.peaks("CTCF")[:50], width=1).significant


def test_results_do_not_depend_on_the_cores():
    seqs, fits = planted("RELA", records=600), []
    for count in 1, 3:
        with threads(count):
            fits.append(hmmlib.fit_motif(seqs, 10))
    assert fits[0].table().equals(fits[1].table())


@settings(max_examples=15)
@given(st.lists(st.text("ACGTacgN", max_size=40), max_size=6), st.sampled_from([None, 1, 3, 7]))
def test_any_small_input_gives_finite_numbers(seqs, width):
    table = hmmlib.fit_motif([*seqs, "AAAAAAC"], width).table().set_index("parameter")
    assert np.isfinite(table.to_numpy()).all()
    assert (table.low <= table.estimate).all() and (table.estimate <= table.high).all()


@pytest.mark.parametrize(
    ("seqs", "options", "cause"),
    [
        ([], {}, "no record has 4 bases"),
        (["ACGTNACGT"], {"width": 5}, "no record has 5 bases"),
        ("ACGT" * 30, {"width": 51}, "from 1 to 50"),
        ("ACGT" * 30, {"width": 0}, "from 1 to 50"),
        ("ACGT" * 30, {"width": 6.5}, "whole number"),
        ("ACGT" * 30, {"order": 9}, "from 0 to 5"),
        ("ACGT" * 30, {"width": 5, "start": np.eye(4)}, "starting motif's is 4"),
        ("ACGT" * 30, {"width": True}, "whole number"),
        ("ACGT" * 30, {"order": "2"}, "whole number"),
        ("ACGT" * 30, {"seed": 1.5}, "seed is"),
        ("ACGT" * 30, {"start": "motif.meme"}, "must be a matrix"),
        ("ACGT" * 30, {"control": ["ACG"]}, "no control record has 4 bases"),
        ("ACGT" * 30, {"both_strands": "no"}, "True or False"),
        ("ACGT" * 30, {"progress": True}, "must be a function"),
    ],
)
def test_bad_input_names_its_cause(seqs, options, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        hmmlib.fit_motif(seqs, **options)


@settings(max_examples=15)
@given(*[st.lists(st.text("ACGTN", max_size=60), max_size=4)] * 2, st.sampled_from([None, 2, 7]))
def test_any_small_control_gives_finite_numbers(seqs, control, width):
    found = hmmlib.fit_motif([*seqs, "AAAAAAC"], width, control=[*control, "ACGTTGA"])
    assert np.isfinite(found.table().set_index("parameter").to_numpy()).all() and 0 < found.p_value <= 1


@pytest.mark.parametrize("limit", ["SPECIFICITY_LEFT", "SHAPE_KEPT"])
def test_a_motif_that_the_joint_fit_would_blur_keeps_the_searchs_background(monkeypatch, limit):
    seqs = planted("GATA1")
    joint = hmmlib.fit_motif(seqs, 7)
    monkeypatch.setattr(f"hmmlib.tools.motif_fit.joint.{limit}", 2)
    alone = hmmlib.fit_motif(seqs, 7)
    np.testing.assert_allclose(
        alone.model.background.transitions, hmmlib.MarkovBackground.fit(seqs).transitions
    )
    assert alone.n_sites < joint.n_sites and correlation(alone.pwm, joint.pwm) > 0.98


def test_a_few_dozen_sites_show_against_as_much_control():
    assert hmmlib.fit_motif(planted("RELA", 60), control=UNIFORM.sample(100, 60, seed=1)).significant


@pytest.mark.parametrize(("likeliest", "is_repeat"), [(0.65, False), (0.88, True)])
def test_only_a_long_sharp_motif_is_called_a_repeat(likeliest, is_repeat):
    pwm = (1 - likeliest) / 3 + (4 * likeliest - 1) / 3 * np.eye(4)[
        np.random.default_rng(0).integers(4, size=27)
    ]
    found = hmmlib.fit_motif(hmmlib.SiteModel(pwm, 0.006).sample(100, 200, seed=0))
    assert found.significant and found.width >= 24 and found.repeat == is_repeat


def test_fits_share_their_data_and_keep_no_copy_of_it():
    seqs = [
        seq
        for name in ("RELA", "SRF")
        for seq in hmmlib.SiteModel(jaspar(name), 0.002).sample(5000, 20, seed=0)
    ]
    first, second = hmmlib.fit_motifs(seqs, 2)
    assert len(pickle.dumps([first, second])) - len(pickle.dumps(first)) < len(first.sequences.letters) / 4
