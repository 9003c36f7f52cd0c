"""How much of a motif's signal a Markov background can imitate, from its exact k-mer frequencies."""

import numpy as np

from hmmlib.formulas import planning, rod_steps
from hmmlib.sites.background import MarkovBackground
from hmmlib.sites.coordinates import free_moves
from hmmlib.sites.dna import reverse_complement
from hmmlib.sites.rods import Rods
from hmmlib.sites.runs import Floats

_SETTLING = 3  # bases read before the k-mer starts, for each base of the background's context
_NUDGE = 1e-7
_LEAST_LEFT = 0.02  # of a chain's information. What the motif leaves is not known more closely than this.


def kmer_frequencies(model: Rods, size: int) -> Floats:
    """The frequency in a long record of each k-mer of `size` bases, at least the background's order."""
    return _frequencies(model.orientations[None], np.array([model.rate]), model.background, size)[0]


def markov_divergence(model: Rods, order: int) -> float:
    """The nats per base by which the best Markov chain of `order`, at least the background's, beats it."""
    table = model.background.transitions
    kmers = kmer_frequencies(model, order + 1).reshape(-1, len(table), 4)
    expected = kmers.sum(2, keepdims=True) * table
    return float((expected * planning.divergence_term(kmers / expected - 1)).sum())


def with_fitted_background(model: Rods, covariance: Floats, order: int) -> Floats:
    """The bound for the probabilities if a chain of `order` is fitted too, from `Rates.joint_covariance`.

    Known sites would say nothing about the chain. So only the part of the covariance that comes from hiding
    them is shared with it, in the directions in which the motif moves the k-mer frequencies.
    """
    q, rate, outside = model.pwm.ravel(), model.rate, 1 - model.width * model.density
    known = np.zeros_like(covariance)
    known[:-1, :-1] = (
        np.diag(q) - np.kron(np.eye(model.width), np.ones((4, 4))) * np.outer(q, q)
    ) / model.density
    known[-1, -1] = rate * (1 - rate) / outside
    free = free_moves(model.pwm).argmax(0)
    hidden, slopes = (covariance - known)[:, free], _chain_slopes(model, order)
    shared = hidden @ slopes
    taken, directions = np.linalg.eigh(slopes.T @ shared[free])
    taken = np.minimum(taken, (1 - _LEAST_LEFT) * outside)
    root = shared[:-1] @ directions * np.sqrt(planning.background_variance(1.0, taken, outside))
    return covariance[:-1, :-1] + root @ root.T


def _chain_slopes(model: Rods, order: int) -> Floats:
    """How each free entry, and the rate, moves the fitted chain, in standard errors of one base's worth."""
    kept = min(order, model.background.order)
    background = MarkovBackground(model.background.contexts[4**kept : 2 * 4**kept])
    moves = np.vstack([np.zeros(model.pwm.size + 1), free_moves(model.pwm).T])
    pwms = model.pwm + moves[:, :-1].reshape(len(moves), -1, 4)  # The frequencies are nearly linear in these.
    strands = [pwms, np.array([*map(reverse_complement, pwms)])] if model.both_strands else [pwms]
    step = _NUDGE * (1 - model.rate)
    kmers = _frequencies(np.stack(strands, 1), model.rate + step * moves[:, -1], background, order + 1)
    at, changes = kmers[0].reshape(-1, 4), (kmers[1:] - kmers[0]).reshape(len(moves) - 1, -1, 4)
    changes[-1] /= step
    changes -= changes.sum(2, keepdims=True) * at / at.sum(1, keepdims=True)
    return (changes / np.sqrt(at)).reshape(len(changes), -1)


def _frequencies(pwms: Floats, rates: Floats, background: MarkovBackground, size: int) -> Floats:
    """`kmer_frequencies` of several models, whose `pwms` are by model, strand, position and base."""
    (models, strands, width, _), contexts, rates = pwms.shape, len(background.transitions), rates[:, None]
    density = rod_steps.density(rates, width)
    # The probability of the bases so far, and of being outside any site or at a strand's and site's position.
    outside = np.tile((1 - width * density) / contexts, contexts)
    inside = np.tile((density / strands / contexts)[:, None, None], (1, strands, width, contexts))
    for step in range(-_SETTLING * background.order, size):
        entering = np.broadcast_to((outside * rates / strands)[:, None, None], inside[:, :, :1].shape)
        outside = outside * (1 - rates) + inside[:, :, -1].sum(1)
        outside = outside.reshape(models, -1, contexts, 1) * background.transitions
        kept = 4 ** max(background.order, step + 1)
        outside = outside.reshape(models, -1, kept).sum(1)
        inside = np.concatenate([entering, inside[:, :, :-1]], 2)
        if kept > 1:  # The oldest base may drop out before the new one is added.
            inside = inside.reshape(models, strands, width, -1, kept // 4).sum(3)
            inside = (inside[..., None] * pwms[:, :, :, None]).reshape(models, strands, width, kept)
    return outside + inside.sum((1, 2))
