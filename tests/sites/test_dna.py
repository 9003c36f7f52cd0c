import numpy as np
import pytest

from hmmlib.sites import dna
from hmmlib.sites.coordinates import clipped_inverse, free_moves, from_logs, to_logs


def test_only_the_ten_letters_of_bases_have_a_code():
    coded = {chr(letter): code for letter, code in enumerate(dna.CODES) if code != dna.OTHER}
    assert coded == dict(zip("ACGTUacgtu", [0, 1, 2, 3, 3, 0, 1, 2, 3, 3], strict=True))


@pytest.mark.parametrize("size", [1, 2, 5])
def test_the_other_strand_reads_complements_backwards(size):
    bases = dna.kmer_bases(size)
    assert np.array_equal(bases @ 4 ** np.arange(size)[::-1], np.arange(4**size))
    assert np.array_equal(bases[dna.reverse_complement_kmers(size)], 3 - bases[:, ::-1])
    assert dna.consensus(dna.reverse_complement(np.eye(4)[[2, 0, 3, 3]])) == "AATC"


def test_coordinates():
    pwm = np.random.default_rng(0).dirichlet([1] * 4, 3)
    rows, density = from_logs(to_logs(pwm, 0.07, 3), 3)
    np.testing.assert_allclose(np.append(rows, density), np.append(pwm, 0.07))
    moves = free_moves(pwm)
    assert np.linalg.matrix_rank(moves) == 10 and not moves[:-1].reshape(3, 4, 10).sum(axis=1).any()
    np.testing.assert_allclose(
        clipped_inverse(moves.T @ moves, 1e-9), np.linalg.inv(moves.T @ moves), atol=1e-12
    )
    assert np.linalg.eigvalsh(clipped_inverse(np.ones((2, 2)), 1e-6)) == pytest.approx([0.5, 1e6])
