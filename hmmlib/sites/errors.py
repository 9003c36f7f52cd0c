"""The covariance of a fitted motif, from the curvature of the likelihood and the scatter between records."""

import numpy as np

from hmmlib.sequences import Sequences
from hmmlib.sites.climb import PSEUDOCOUNT, Candidate
from hmmlib.sites.pieces import Floats, Pieces
from hmmlib.sites.prior import prior
from hmmlib.sites.scan import Scan

_BLOCKS = 2000
_BLOCK_BASES = 250


def covariances(data: Pieces, motif: Candidate, both_strands: bool) -> tuple[Floats, Floats, Floats]:
    """The model's and the sandwich covariance of (pwm.ravel(), log z), and the pull of the pseudocounts.

    The work is done in the logarithms of the probabilities, each against its column's largest, where
    tiny entries lose no digits. The delta method carries the result over.
    """
    q, width = motif.pwm.ravel(), motif.width
    same_column = np.kron(np.eye(width), np.ones((4, 4)))
    free = np.append((np.arange(4) != motif.pwm.argmax(1)[:, None]).ravel(), True)
    multinomial = np.zeros((len(q) + 1, len(q) + 1))
    multinomial[:-1, :-1] = np.diag(q) - same_column * np.outer(q, q)
    # The score is linear in the counts: n - N q for each entry, and N for log z.
    to_score = np.vstack([np.eye(len(q)) - same_column * q[:, None], same_column[0]])

    counts, curvature = Scan(data, motif.pwm, motif.density, motif.background, both_strands).curvature()
    hidden = to_score @ (curvature + np.diag(counts.ravel())) @ to_score.T
    information = (motif.sites + 4 * PSEUDOCOUNT) * multinomial - hidden
    information[-1, -1] += prior(data.lengths, width, motif.density).variance.sum()
    jacobian = multinomial.copy()
    jacobian[-1, -1] = 1
    response = jacobian[:, free] @ _inverse(information[np.ix_(free, free)])

    blocks = _blocks(data)
    seen = Scan(blocks, motif.pwm, motif.density, motif.background, both_strands).by_record()
    scores = seen.counts.reshape(len(seen.sites), -1) @ to_score.T
    scores[:, -1] -= np.bincount(
        blocks.records, prior(blocks.lengths, width, motif.density).mean, len(scores)
    )
    scores -= scores.mean(0)
    imagined = to_score.copy()  # The pseudocounts scatter like observations.
    imagined[-1] = 0
    scatter = scores.T @ scores * motif.sites / seen.sites.sum() + PSEUDOCOUNT * imagined @ imagined.T
    trust = 1 / (1 + 20 / min(len(scores), motif.sites))
    scatter = trust * scatter + (1 - trust) * information
    pull = np.append(PSEUDOCOUNT * (1 - 4 * q), 0)
    return (
        response @ jacobian[:, free].T,
        response @ scatter[np.ix_(free, free)] @ response.T,
        response @ pull[free],
    )


def _inverse(information: Floats) -> Floats:
    """The inverse, with any direction that is flat or bends the wrong way taken as barely known."""
    scale = np.sqrt(np.abs(np.diag(information)) + 1e-12)
    values, vectors = np.linalg.eigh(information / np.outer(scale, scale))
    vectors /= scale[:, None]
    return vectors / np.maximum(np.abs(values), 1e-6) @ vectors.T


def _blocks(data: Pieces) -> Pieces:
    """The data in independent blocks: long pieces are cut, and many short ones share a block."""
    size = len(data.letters)
    share = size // _BLOCKS + 1
    starts = data.starts[np.unique(data.starts // share, return_index=True)[1]]
    longest = max(_BLOCK_BASES, 2 * share)
    long = data.lengths >= 2 * longest
    cuts = [
        np.arange(start, end - longest, longest)
        for start, end in zip(data.starts[long], data.ends[long], strict=True)
    ]
    return Pieces(
        Sequences.from_packed(data.letters, np.unique(np.concatenate([[0, size], starts[1:], *cuts])))
    )
