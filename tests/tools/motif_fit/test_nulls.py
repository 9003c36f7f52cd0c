from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy.stats import chisquare

import hmmlib
from hmmlib.reference import sites as reference
from hmmlib.tools.motif_fit.local_background import LocalBackground
from hmmlib.tools.motif_fit.masking import Records
from hmmlib.tools.motif_fit.nulls import Shuffles
from hmmlib.tools.motif_fit.shuffles import shuffles
from tests.tools.motif_fit.examples import blocks_of, spelled, varied

UNIFORM = hmmlib.MarkovBackground([1, 1, 1, 1])


def kept(text, order, period=1):
    return text[:order], sorted((text[i : i + order + 1], i % period) for i in range(len(text) - order))


@pytest.mark.parametrize(
    ("text", "order", "period"),
    [("AACGCA", 0, 1), ("ACCAGACAGC", 1, 1), ("ACAACCACAACC", 2, 1), ("AACACCCAAACCA", 1, 3)],
)
def test_shuffles_are_uniform_among_all_that_keep_the_counts(text, order, period):
    everything = map("".join, product(sorted(set(text)), repeat=len(text)))
    alike = {each for each in everything if kept(each, order, period) == kept(text, order, period)}
    blocks = blocks_of(text)
    rows = shuffles(
        blocks.codes, blocks.starts, blocks.ends, order, period, 100 * len(alike), np.random.default_rng(0)
    )
    drawn = Counter(spelled(row[:-1]) for row in rows)
    assert set(drawn) == alike and len(alike) > 5 and chisquare(list(drawn.values())).pvalue > 1e-3


@given(st.lists(st.text("ACGTN", max_size=400), max_size=3), st.integers(0, 5))
def test_a_shuffle_has_its_blocks_counts_and_so_its_probability(seqs, order):
    null = Shuffles(blocks := blocks_of([*seqs, *varied(6, 260)]), order)
    row = null.permuted(np.random.default_rng(1))[0]
    for start, end in zip(blocks.starts, blocks.ends, strict=True):
        assert kept(spelled(row[start:end]), order) == kept(spelled(blocks.codes[start:end]), order)
    logs = [np.log(null.background.chances(blocks, each), dtype=float).sum() for each in (blocks.codes, row)]
    assert logs[0] == pytest.approx(logs[1], rel=1e-6)


def test_blocks_are_tilted_only_if_they_differ():
    plain, mixed = blocks_of(UNIFORM.sample(150, 200, seed=0)), blocks_of(varied(200, 150))
    assert not LocalBackground.fit(plain, plain.codes, 2).spreads.any()
    background = LocalBackground.fit(mixed, mixed.codes, 0)
    assert background.spreads == pytest.approx([2 * 0.4**2, 0], rel=0.1)
    chances = background.chances(mixed, mixed.codes)[: 100 * 151]
    assert chances[mixed.codes[: 100 * 151] == 0].mean() == pytest.approx(0.35, abs=0.02)
    assert len(own := np.unique(chances[:150])) == 4 and own.sum() == pytest.approx(1)


def test_the_contrast_is_that_of_the_reference():
    seqs, model = UNIFORM.sample(30, 3, seed=0), hmmlib.SiteModel(hmmlib.data.motif("GATA1").pwm, 0.03)
    null = Shuffles(blocks_of(seqs), 0)
    assert not null.background.spreads.any()
    p, rows = null.background.pooled.probabilities, [null.blocks.codes, *null.rivals[:4]]

    def ratio(text):
        return np.exp(reference.log_likelihood(text, model.pwm, 0.03, p)) / np.prod(
            p[["ACGT".index(x) for x in text]]
        )

    ratios = np.array([[ratio(text) for text in spelled(row).split("N")[:3]] for row in rows])
    found = null.contrasts([(model.pwm, model.fugacity)], True, rows[0], [null.rivals[:1], null.rivals[1:4]])
    assert found == pytest.approx([np.log(ratios[0] / ratios.mean(0)).sum()], rel=1e-5)


@given(
    st.lists(st.integers(30, 500), min_size=1, max_size=8),
    st.lists(st.integers(30, 900), min_size=1, max_size=8),
)
@example([375], [400])  # One of its halves is long enough to be cut again.
def test_each_piece_of_control_is_dealt_once_and_permutations_only_swap(lengths, control_lengths):
    control = UNIFORM.sample(control_lengths, seed=1)
    null = Records(UNIFORM.sample(lengths, seed=0), control).null(2, 4)
    pieces = [piece for row in null.rivals for piece in spelled(row).split("N") if piece]
    left = "N".join(control)
    for piece in pieces:
        assert piece in left
        left = left.replace(piece, "N", 1)
    assert pieces and null.blocks.bases == sum(lengths)
    codes, rivals = null.permuted(np.random.default_rng(0))
    for start, end in zip(null.blocks.starts, null.blocks.ends, strict=True):
        before, after = (
            [spelled(row[start:end]) for row in rows]
            for rows in ([null.blocks.codes, *null.rivals], [codes, *rivals])
        )
        assert sorted(before) == sorted(after) and "N" not in after[0]


def test_the_central_chain_is_free_of_the_dependence_that_pooling_makes():
    blocks = blocks_of(varied(400, 150))
    background = LocalBackground.fit(blocks, blocks.codes, 2)
    pooled, central = (np.abs(chain.transitions - 0.25).max() for chain in background[:2])
    assert pooled > 0.06 and central < 0.03
