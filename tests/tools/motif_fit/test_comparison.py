import pickle

import matplotlib.pyplot as plt
import numpy as np
import pytest

import hmmlib

CTCF = 0.98 * hmmlib.data.motif("CTCF").pwm + 0.005


def fitted(pwm, seed, **options):
    return hmmlib.fit_motif(
        hmmlib.SiteModel(pwm, 0.01, **options).sample(100, 300, seed=seed), start=pwm, **options
    )


@pytest.fixture(scope="module")
def fit():
    return fitted(CTCF, 0)


@pytest.mark.parametrize(
    ("other", "offset", "strand"),
    [
        (CTCF, 0, "+"),
        (CTCF[2:-1], 2, "+"),
        (CTCF[3:][::-1, ::-1], 3, "-"),
        (np.vstack([np.full((4, 4), 0.25), CTCF]), -4, "+"),
    ],
)
def test_a_matrix_is_aligned_and_agrees(fit, other, offset, strand):
    result = hmmlib.compare(fit, other)
    assert (result.offset, result.strand, result.different) == (offset, strand, False)
    assert result.table().position[0] == max(offset, 0) + 1 and "agree" in repr(result)


def test_the_position_that_differs_is_named(fit):
    changed = CTCF.copy()
    changed[7] = changed[7, ::-1]
    for other in changed, fitted(changed[::-1, ::-1], 1):
        result = pickle.loads(pickle.dumps(hmmlib.compare(fit, other)))
        assert result.p_value < 1e-6 and list(result.table().query("differs").position) == [8]
    assert len(result.plot().patches) == 1
    plt.close()


def test_the_distance_between_fits_is_about_its_degrees_of_freedom(fit):
    others = [fitted(CTCF, seed) for seed in range(1, 9)]
    distances = [
        hmmlib.compare(*pair).squared_distance for pair in zip(others[::2], others[1::2], strict=True)
    ]
    assert 30 < np.mean(distances) < 55
    assert hmmlib.compare(fit, others[0]).p_value == pytest.approx(hmmlib.compare(others[0], fit).p_value)


def test_a_matrix_of_few_sites_has_errors_of_its_own(fit):
    rng = np.random.default_rng(0)
    counted = np.array([rng.multinomial(20, row) for row in CTCF]) / 20
    assert hmmlib.compare(fit, counted).different
    assert not hmmlib.compare(fit, hmmlib.Motif("twenty sites", counted, 20)).different


def test_unrelated_motifs_differ_and_one_strand_is_not_turned(fit):
    assert all(
        hmmlib.compare(fit, each).different for each in hmmlib.data.motifs() if "CTCF" not in each.name
    )
    assert hmmlib.compare(fitted(CTCF, 0, both_strands=False), CTCF[::-1, ::-1]).different


def test_what_cannot_be_compared_is_refused(fit):
    nothing = hmmlib.fit_motif(hmmlib.MarkovBackground([1, 1, 1, 1]).sample(2000, seed=1), 10)
    for arguments, cause in [
        ((fit, nothing), "no motif"),
        ((CTCF, fit), "fit_motif first"),
        ((fit, "x"), "matrix"),
    ]:
        with pytest.raises((TypeError, ValueError), match=cause):
            hmmlib.compare(*arguments)


def sharp(word):
    return 0.02 + 0.92 * np.eye(4)[["ACGT".index(base) for base in word]]


def two_kinds(seed, alone="GATTACAGC"):
    """Sites of one core, and of a variant of it that comes with a flank."""
    models = (hmmlib.SiteModel(sharp(word), 0.006) for word in (alone, "GATTGCAGCTTCCGTA"))
    return [seq for k, model in enumerate(models) for seq in model.sample(100, 300, seed=[seed, k])]


@pytest.mark.parametrize("step", [1, -1])
def test_fits_that_differ_only_through_their_frames_agree(step):
    wide = hmmlib.fit_motif(two_kinds(0), start=sharp("GATTGCAGCTTCCGTA")[::step, ::step])
    narrow = hmmlib.fit_motif(two_kinds(1), start=sharp("GATTACAGC"))
    other = hmmlib.fit_motif(two_kinds(2, alone="GATTACTGC"), start=sharp("GATTACTGC"))
    assert hmmlib.compare(narrow, hmmlib.Motif("as fitted", wide.pwm, wide.n_sites)).different
    for pair in (narrow, wide), (wide, narrow):
        assert not hmmlib.compare(*pickle.loads(pickle.dumps(pair))).different
    assert list(hmmlib.compare(other, wide).table().query("differs").position) == [7]


def test_a_fit_on_the_shared_positions_does_not_turn_into_another_motif():
    def sample(word, records, seed):
        return list(hmmlib.SiteModel(sharp(word), 0.008).sample(100, records, seed=seed))

    long, short = "GATTGCAGCTTCCGTAGGCATA", "GACTGTAGC"
    wide = hmmlib.fit_motif(sample(long, 40, 0) + sample(short, 300, 1), start=sharp(long))
    narrow = hmmlib.fit_motif(sample(short, 150, 2), start=sharp(short))
    assert wide.consensus == long
    for pair in (narrow, wide), (wide, narrow):
        assert list(hmmlib.compare(*pair).table().query("differs").position) == [3, 6]
