"""The uncertainty of a fitted motif, from the curvature of the likelihood and the scatter between records.

The work is done in mu = log z and the logarithms of the probabilities, each against its column's largest,
where tiny entries lose no digits. The delta method carries the result over to (pwm.ravel(), mu).
"""

from dataclasses import replace

import numpy as np

from hmmlib.formulas import fitting, rod_steps
from hmmlib.sequences import Sequences
from hmmlib.sites.background import MarkovBackground
from hmmlib.sites.coordinates import clipped_inverse, free_entries
from hmmlib.sites.empty_box import empty_box
from hmmlib.sites.runs import Floats, Runs
from hmmlib.tools.motif_fit.climb import Candidate
from hmmlib.tools.motif_fit.frames import symmetrised
from hmmlib.tools.motif_fit.joint import Tilted, climb_jointly
from hmmlib.tools.motif_fit.tuning import ASYMMETRY, NEAR_ZERO, PSEUDOCOUNT

_BLOCKS = 2000
_BLOCK_BASES = 250
_NUDGE, _ROUNDING = 1e-4, 1e-12


def errors(data: Tilted, motif: Candidate, sandwich: bool) -> tuple[Floats, Floats]:
    """The covariance, and how the estimate would shift without the pseudocounts and the floor at 0."""
    if data.earlier is not None:  # A mean over draws is at the peak of none, and could have no curvature.
        motif = climb_jointly(data, motif)
    q, size = motif.pwm.ravel(), 4 * motif.width
    same_column = np.kron(np.eye(motif.width), np.ones((4, 4)))
    free = free_entries(motif.pwm)
    # The score is linear in the counts: n - N q for each entry, and N for mu.
    to_score = np.vstack([np.eye(size) - same_column * q[:, None], same_column[0]])[free]
    jacobian = np.eye(size + 1)
    jacobian[:-1, :-1] = same_column * fitting.probability_slope(q[:, None], q, np.eye(size))
    jacobian = jacobian[:, free]

    # Louis's identity: what known sites would tell, less what is lost by not knowing them.
    counts, curvature = data.scan(motif).curvature()
    complete = (motif.sites + 4 * PSEUDOCOUNT) * jacobian[free]
    complete[-1, -1] = empty_box(data.runs.lengths, motif.width, motif.density).variance.sum()
    information = complete - to_score @ (curvature + np.diag(counts.ravel())) @ to_score.T
    # In full records the number of sites has no variance, and rounding would tie it to the matrix.
    information[-1, -1] = max(abs(information[-1, -1]), _ROUNDING * motif.sites)
    # Around a palindrome the likelihood is flat at first and then falls as a fourth power.
    least = 1e-6 if (palindrome := symmetrised(motif)) is None else 1 / np.sqrt(motif.sites + 1)
    covariance = inverse = clipped_inverse(information, least)
    if sandwich or data.earlier is not None:
        blocks = _blocks(data.runs)
        scores = _block_scores(data, motif, blocks, to_score)
    if sandwich:
        scatter, samples = _scatter(scores, motif, blocks, to_score)
        trust = samples / (samples + 2 * len(inverse))  # Few samples give a noisy matrix.
        covariance = trust * inverse @ scatter @ inverse + (1 - trust) * inverse
    misfit = np.trace(jacobian @ covariance @ jacobian.T) / np.trace(jacobian @ inverse @ jacobian.T)
    if data.earlier is not None:
        # A draw passes for knowledge that the data lack, and adds as much noise again: twice its variance.
        changes = (scores - _block_scores(data.with_tilts(data.earlier), motif, blocks, to_score)) @ inverse
        # Where the draws moved the fit a long way, the data hardly tell its sites from the levels.
        travelled = changes.sum(0) / 2
        covariance = covariance + changes.T @ changes + np.outer(travelled, travelled)
    covariance = covariance + _from_background(data, motif, to_score, jacobian, inverse)
    covariance = jacobian @ covariance @ jacobian.T
    if palindrome is not None:
        covariance += _from_symmetry(data, motif, palindrome, max(misfit, 1))
    np.fill_diagonal(covariance, np.maximum(covariance.diagonal(), 0))  # Rounding can leave one just below.
    # One Newton step takes the pseudocounts out again.
    shift = -jacobian @ inverse @ np.append(PSEUDOCOUNT * (1 - 4 * q), 0)[free]
    shift[-1] = min(shift[-1], _shift_at_zeros(q, covariance))
    # No probability scatters by more than 1/2, however flat the likelihood is.
    cap = np.append(0.5 / np.sqrt(np.maximum(np.diag(covariance)[:-1], 0.25)), 1)
    return (covariance + covariance.T) / 2 * np.outer(cap, cap), shift


def no_knowledge(width: int) -> tuple[Floats, Floats]:
    """`errors` when there is no motif: each column could be any one letter, and the cut-off anything."""
    covariance = np.eye(4 * width + 1) * 100.0
    covariance[:-1, :-1] = np.kron(np.eye(width), np.eye(4) / 4 - 1 / 16)
    return covariance, np.zeros(len(covariance))


def _shift_at_zeros(q: Floats, covariance: Floats) -> float:
    """How mu would move if the probabilities that could be 0 were.

    Those can only be overestimated, and a vaguer matrix finds more sites, so their errors do not cancel.
    """
    low = np.flatnonzero(q < np.minimum(NEAR_ZERO * np.sqrt(np.diag(covariance)[:-1]), 0.25))
    if not len(low):
        return 0.0
    return float(-covariance[-1, low] @ clipped_inverse(covariance[np.ix_(low, low)], 1e-6) @ q[low])


def _block_scores(data: Tilted, motif: Candidate, blocks: Runs, to_score: Floats) -> Floats:
    """A row for each block. The last column is its number of sites."""
    counts = data.scan(motif, blocks).by_record().counts
    return counts.reshape(len(counts), -1) @ to_score.T


def _scatter(scores: Floats, motif: Candidate, blocks: Runs, to_score: Floats) -> tuple[Floats, float]:
    """The covariance of the score, from its scatter between blocks, and the size of that sample."""
    uncut, scores = motif.sites / max(scores[:, -1].sum(), motif.sites / 2), scores.copy()
    expected = empty_box(blocks.lengths, motif.width, motif.density).mean
    scores[:, -1] -= np.bincount(blocks.records, expected, len(scores))
    scores -= scores.mean(0)
    imagined = to_score.copy()  # The pseudocounts are taken to scatter like observations.
    imagined[-1] = 0
    return uncut * scores.T @ scores + PSEUDOCOUNT * imagined @ imagined.T, min(len(scores) - 1, motif.sites)


def _from_background(
    data: Tilted, motif: Candidate, to_score: Floats, jacobian: Floats, inverse: Floats
) -> Floats:
    """The covariance added by fitting the background, along the one way in which it mimics more sites."""
    table = motif.background.transitions

    def scores(model: Candidate) -> tuple[Floats, Floats, Floats]:
        seen = data.scan(model).expect(covered=True)
        transitions = data.outside(seen) + PSEUDOCOUNT
        chain_score = transitions - transitions.sum(1, keepdims=True) * model.background.transitions
        return to_score @ seen.counts.ravel(), chain_score, transitions

    motif_score, chain_score, transitions = scores(motif)
    step = _NUDGE * jacobian @ inverse[-1] / np.abs(inverse[-1]).max()
    density = motif.density + step[-1] * rod_steps.density_slope(motif.rate, motif.width)
    moved = replace(motif, pwm=motif.pwm + step[:-1].reshape(-1, 4), density=density)
    direction = (scores(moved)[1] - chain_score) / transitions
    direction /= np.abs(direction).max() + 1e-300
    after = scores(replace(motif, background=MarkovBackground(table * np.exp(_NUDGE * direction))))
    coupling = (after[0] - motif_score) / _NUDGE
    # Where sites fill the data, the chain rests on its pseudocounts, and may bend the wrong way without them.
    least = PSEUDOCOUNT * np.square(direction).sum()
    own = max(np.vdot(direction, chain_score - after[1]) / _NUDGE, least, 1e-9)
    response = inverse @ coupling
    return np.outer(response, response) / max(own - coupling @ response, own / 20)


def _from_symmetry(data: Tilted, motif: Candidate, palindrome: Floats, misfit: float) -> Floats:
    """The covariance added by the other lopsided peaks of a near-palindrome, which curvature cannot see.

    If its asymmetry could be noise, the symmetric matrix lies two of these standard errors away.
    """
    loss = motif.log_ratio - data.scan(replace(motif, pwm=palindrome)).log_ratio()
    error = np.append(palindrome - motif.pwm, 0) / 2
    return np.outer(error, error) / (1 + (loss / (ASYMMETRY * motif.width * misfit)) ** 4)


def _blocks(data: Runs) -> Runs:
    """The data in independent blocks: long runs are cut, and many short ones share a block."""
    size = len(data.letters)
    share = size // _BLOCKS + 1
    starts = data.starts[np.unique(data.starts // share, return_index=True)[1]]
    longest = max(_BLOCK_BASES, 2 * share)
    long = data.lengths >= 2 * longest
    cuts = [
        np.arange(start, end - longest, longest)
        for start, end in zip(data.starts[long], data.ends[long], strict=True)
    ]
    return Runs(
        Sequences.from_packed(data.letters, np.unique(np.concatenate([[0, size], starts[1:], *cuts])))
    )
