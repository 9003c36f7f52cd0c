"""How much of a motif's signal a Markov background can imitate, from the model's exact word frequencies."""

import numpy as np

from hmmlib.formulas import planning
from hmmlib.sites.model import SiteModel
from hmmlib.sites.runs import Floats

_SETTLING = 3  # bases read before the word starts, for each base of the background's context


def word_frequencies(model: SiteModel, letters: int) -> Floats:
    """The frequency in a long record of each word of `letters` bases, at least the background's order."""
    order, rate = model.background.order, model.rate
    pwms = np.array([model.pwm, model.pwm[::-1, ::-1]][: 1 + model.both_strands])
    # The probability of the bases so far, and of being outside any site or at a strand's and site's position.
    contexts = len(model.background.transitions)
    outside = np.full(contexts, (1 - model.width * model.density) / contexts)
    inside = np.full((*pwms.shape[:2], contexts), model.density / len(pwms) / contexts)
    for step in range(-_SETTLING * order, letters):
        entering = np.broadcast_to(outside * rate / len(pwms), inside[:, :1].shape)
        outside = outside * (1 - rate) + inside[:, -1].sum(0)
        outside = outside.reshape(-1, contexts, 1) * model.background.transitions
        inside = np.concatenate([entering, inside[:, :-1]], 1)[..., None] * pwms[:, :, None]
        kept = 4 ** max(order, step + 1)
        outside, inside = outside.reshape(-1, kept).sum(0), inside.reshape(*pwms.shape[:2], -1, kept).sum(2)
    return outside + inside.sum((0, 1))


def markov_divergence(model: SiteModel, order: int) -> float:
    """The nats per base by which the best Markov chain of `order`, at least the background's, beats it."""
    table = model.background.transitions
    words = word_frequencies(model, order + 1).reshape(-1, len(table), 4)
    expected = words.sum(2, keepdims=True) * table
    return float((expected * planning.divergence_term(words / expected - 1)).sum())
