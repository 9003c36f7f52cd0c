import re

import pytest
from joblib import parallel_config

import hmmlib
from hmmlib.cli import main, plan
from hmmlib.tools.planning.plan import rounded

MOTIFS = """>M1 =1+1\x1b[2J
A [ 9 0 0 1 9 0 ]
C [ 1 9 0 0 0 0 ]
G [ 0 1 9 0 1 9 ]
T [ 0 0 1 9 0 1 ]
>M2 flat
A [ 1 1 1 1 1 ]
C [ 1 1 1 1 1 ]
G [ 1 1 1 1 1 ]
T [ 1 1 1 1 1 ]
"""


@pytest.fixture
def motifs(tmp_path):
    (path := tmp_path / "two.jaspar").write_text(MOTIFS)
    return path


def rows(capsys, *words):
    assert main(["plan", *map(str, words)]) == 0
    return [re.split(r"\s{2,}", line) for line in capsys.readouterr().out.splitlines()[1:]]


def test_each_motif_has_a_row_and_its_name_stays_text(motifs, capsys):
    first, flat = rows(capsys, motifs, "--density", 0.001)
    assert first[:2] == ["M1 =1+1?[2J", "6"] and flat == ["M2 flat", "5", *["inf"] * 5]


def test_the_options_reach_the_model(motifs, tmp_path, capsys):
    (dna := tmp_path / "dna.fa").write_text(
        ">r\n" + hmmlib.MarkovBackground([4, 1, 1, 4]).sample(5000, seed=0)[0]
    )
    row = rows(capsys, motifs, "--density", 0.002, "--accuracy", 0.03, "--one-strand", "--background", dna)[0]
    background = hmmlib.MarkovBackground.fit(hmmlib.read_fasta(dna))
    made = hmmlib.sequence_needed(
        hmmlib.SiteModel(hmmlib.read_motifs(motifs)[0].pwm, 0.002, background, False), 0.03
    )
    expected = made.to_detect, made.sites_to_detect, made.to_estimate, made.sites_to_estimate, made.paper
    assert [float(cell.replace(",", "")) for cell in row[2:]] == pytest.approx(expected, rel=0.05)


def test_parallel_work_gives_the_same_rows(motifs, capsys, monkeypatch):
    alone = rows(capsys, motifs, "--density", 0.001)
    monkeypatch.setattr(plan, "_PARALLEL_MOTIFS", 1)
    with parallel_config(backend="threading"):
        assert rows(capsys, motifs, "--density", 0.001) == alone


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--density", "0.15"], "motif 'M1.*between 0 and 1/7"),
        (["--density", "nan"], "density"),
        (["--density", "0.001", "--accuracy", "2"], "accuracy"),
        (["--density", "0.001", "--background", "absent.fa"], "absent.fa"),
        (["--density", "0.001", "--background", ""], "needs a file"),
    ],
)
def test_bad_input_is_one_line(motifs, capsys, options, cause):
    assert main(["plan", str(motifs), *options]) == 2
    out, error = capsys.readouterr()
    assert not out and re.fullmatch(f"hmmlib plan: .*{cause}.*\n", error)


ONE_STRAND = (
    """MEME version 5
ALPHABET= ACGT
strands: +
Background letter frequencies
A 0.4 C 0.1 G 0.1 T 0.4
MOTIF demo
letter-probability matrix:
"""
    + "0.85 0.05 0.05 0.05\n0.05 0.05 0.85 0.05\n" * 3
)


@pytest.mark.parametrize(
    ("flags", "background", "both_strands", "stated"),
    [
        ([], [0.4, 0.1, 0.1, 0.4], False, ["one strand", "A 0.4, C 0.1"]),
        (["--both-strands"], [0.4, 0.1, 0.1, 0.4], True, ["A 0.4, C 0.1"]),
        (["--equal-background"], None, False, ["one strand"]),
    ],
)
def test_the_file_decides_what_no_flag_does(tmp_path, capsys, flags, background, both_strands, stated):
    (path := tmp_path / "demo.meme").write_text(ONE_STRAND)
    row, *notes = rows(capsys, path, "--density", 0.001, *flags)
    made = hmmlib.sequence_needed(
        hmmlib.SiteModel(hmmlib.read_motifs(path)[0], 0.001, background, both_strands)
    )
    assert [row[2], row[4]] == [rounded(made.to_detect), rounded(made.to_estimate)]
    assert all(words in note for words, (note,) in zip(stated, notes, strict=True))


def test_a_background_needs_bases(motifs, tmp_path, capsys):
    (masked := tmp_path / "masked.fa").write_text(">r\nNNNNNNNN\n")
    assert main(["plan", str(motifs), "--density", "0.001", "--background", str(masked)]) == 2
    assert "masked.fa: the sequences hold no A, C, G or T" in capsys.readouterr().err


@pytest.mark.filterwarnings("default")
def test_a_skipped_motif_is_named_in_one_line(motifs, capsys):
    motifs.write_text(MOTIFS + ">hollow\n1 0 0 0\n0 0 0 0\n")
    assert main(["plan", str(motifs), "--density", "0.001"]) == 0
    assert re.fullmatch("hmmlib plan: .*skipped.*'hollow'.*\n", capsys.readouterr().err)
