"""Every public function takes its sequences and its matrices through the same door."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord

import hmmlib
from hmmlib.plots.logo import plot_logo

PWM = np.array([[0.97, 0.01, 0.01, 0.01], [0.01, 0.97, 0.01, 0.01], [0.01, 0.01, 0.01, 0.97]])
SHUFFLED = pd.DataFrame(PWM, columns=list("ACGT"))[list("ATGC")]
MODEL = hmmlib.SiteModel(PWM, 0.1)
NODES = [{"MM": 1}] * 4
PROFILE = hmmlib.ProfileHMM(NODES, PWM)
TAKE_SEQUENCES = [
    *(MODEL.log_likelihood, MODEL.posterior, MODEL.find_sites, MODEL.best_sites, MODEL.information),
    *(MODEL.background.log_likelihood, hmmlib.MarkovBackground.fit, hmmlib.fit_motif),
    *(PROFILE.log_probability, PROFILE.expected_counts, PROFILE.best_path, hmmlib.fit_profile),
]


@pytest.mark.parametrize("function", TAKE_SEQUENCES, ids=lambda function: function.__qualname__)
def test_files_and_tables_are_never_scanned(function):
    for given in "peaks.fa", "data.txt", Path("acgt"), io.StringIO("ACGT"), pd.DataFrame({"A": ["ACGT"]}):
        with pytest.raises((TypeError, ValueError), match="read_fasta"):
            function(given)
    with pytest.raises(ValueError, match="'E'"):
        function(["ACGTACGTE" * 9])


def test_sites_carry_their_records_names():
    for seqs in [SeqRecord(Seq("GGACTGG"), "peak")], pd.Series({"peak": "GGACTGG"}):
        assert MODEL.find_sites(seqs)[["name", "start"]].values.tolist() == [["peak", 2]]


def test_the_models_follow_labels():
    frequencies = pd.Series({"T": 0.4, "G": 0.3, "C": 0.2, "A": 0.1})
    assert hmmlib.SiteModel(SHUFFLED, 0.1, frequencies) == hmmlib.SiteModel(PWM, 0.1, [0.1, 0.2, 0.3, 0.4])
    assert hmmlib.MarkovBackground(frequencies) == hmmlib.MarkovBackground([0.1, 0.2, 0.3, 0.4])
    assert hmmlib.ProfileHMM(NODES, SHUFFLED, frequencies) == hmmlib.ProfileHMM(
        NODES, PWM, [0.1, 0.2, 0.3, 0.4]
    )


def test_a_logo_follows_labels():
    ours, plain = ([patch.get_facecolor() for patch in plot_logo(x).patches] for x in (SHUFFLED, PWM))
    assert ours == plain and ours != [patch.get_facecolor() for patch in plot_logo(SHUFFLED.values).patches]
