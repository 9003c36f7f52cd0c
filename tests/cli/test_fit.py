from pathlib import Path

import numpy as np
import pytest

import hmmlib
from hmmlib.cli import main
from hmmlib.io.results import FILES

SITE = "TTGACCGTAC"


@pytest.fixture
def fasta(tmp_path):
    """Record k has a site at k: on the - strand in every fourth record."""
    flanks = hmmlib.MarkovBackground([0.25] * 4).sample(50, 32, seed=1)
    names = ["=1+1", "<b>x</b>", *(f"peak{k}" for k in range(2, 32))]
    seqs = [seq[:k] + ("GTACGGTCAA" if k % 4 == 3 else SITE) + seq[k:] for k, seq in enumerate(flanks)]
    path = tmp_path / "peaks.fa"
    path.write_text("".join(f">{name}\n{seq}\n" for name, seq in zip(names, seqs, strict=True)))
    return path


def fit(fasta, *options):
    return main(["fit", str(fasta), "--width", "10", *map(str, options)])


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_files_hold_the_fit(fasta, tmp_path, capsys):
    out = tmp_path / "new" / "out"
    assert fit(fasta, "--out", out) == 0
    assert SITE in capsys.readouterr().out and sorted(contents(out)) == sorted(FILES)
    (motif,) = hmmlib.read_motifs(out / "motif.meme")
    np.testing.assert_allclose(motif.pwm, hmmlib.fit_motif(hmmlib.read_fasta(fasta), 10).pwm, atol=1e-7)
    rows = [line.split("\t") for line in (out / "sites.bed").read_text().splitlines()]
    listed = {(row[0], int(row[1]), int(row[2]), row[5]) for row in rows}
    assert listed >= {(f"peak{k}", k, k + 10, "+++-"[k % 4]) for k in range(2, 32)} and len(rows) < 35
    assert [row[0] for row in rows[:3]] == ["'=1+1", "<b>x</b>", "peak2"]
    assert len((out / "intervals.tsv").read_text().splitlines()) == 1 + 40 + 2
    assert fit(fasta, "--start", out / "motif.meme") == 0


def test_a_result_is_replaced_only_when_asked(fasta, tmp_path, capsys):
    (tmp_path / "sites.bed").write_text("mine")
    before = contents(tmp_path)
    assert fit(fasta, "--out", tmp_path) == 2
    assert "--force" in capsys.readouterr().err and contents(tmp_path) == before
    assert fit(fasta, "--out", tmp_path, "--force") == 0
    assert contents(tmp_path)["sites.bed"] != b"mine" and contents(tmp_path)["peaks.fa"] == before["peaks.fa"]


def test_an_interrupted_write_leaves_the_old_result(fasta, tmp_path, monkeypatch):
    (tmp_path / "motif.meme").write_text("mine")
    before, rename = contents(tmp_path), Path.rename

    def interrupted(path, target):
        if target.name == FILES[-1]:
            raise KeyboardInterrupt
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", interrupted)
    assert fit(fasta, "--out", tmp_path, "--force") == 130
    assert contents(tmp_path) == before


def test_no_motif_is_a_result_too(tmp_path, capsys):
    path = tmp_path / "noise.fa"
    path.write_text(">x\n" + hmmlib.MarkovBackground([0.25] * 4).sample(2000, seed=1)[0])
    assert fit(path, "--out", tmp_path) == 0
    assert "No motif found" in capsys.readouterr().out and not (tmp_path / "sites.bed").read_text()
    assert "not_significant" in hmmlib.read_motifs(tmp_path / "motif.meme")[0].name


def test_bad_input_gets_one_line(fasta, capsys):
    for options, cause in (
        (["--out", fasta], "is not a folder"),
        (["--width", 99], "from 1 to 50"),
        (["--out", ""], "empty"),
        (["--control", ""], "empty"),
        (["--motifs", 0], "number of motifs"),
        (["--seed", -1], "seed"),
        (["--start", hmmlib.data.path("jaspar2024.jaspar")], "holds 16 motifs"),
    ):
        assert fit(fasta, *options) == 2
        (line,) = capsys.readouterr().err.splitlines()
        assert cause in line


def test_several_motifs_are_all_written_and_shared_names_are_told_apart(tmp_path, capsys):
    other, flanks = "GCATTACGGA", hmmlib.MarkovBackground([0.25] * 4).sample(50, 200, seed=2)
    seqs = [
        seq[: k % 40] + (other if k % 3 == 0 else SITE) + seq[k % 40 :] for k, seq in enumerate(flanks[:60])
    ]
    names = ["same", "same", *(f"peak {k}" for k in range(2, 60))]
    (tmp_path / "peaks.fa").write_text("".join(f">{a}\n{b}\n" for a, b in zip(names, seqs, strict=True)))
    (tmp_path / "control.fa").write_text(">all\n" + "".join(flanks[60:]))
    assert (
        fit(tmp_path / "peaks.fa", "--motifs", 3, "--control", tmp_path / "control.fa", "--out", tmp_path)
        == 0
    )
    printed = capsys.readouterr().out
    assert "7,000 letters of control" in printed and "No further motif" in printed
    assert [motif.name for motif in hmmlib.read_motifs(tmp_path / "motif.meme")] == [SITE, other]
    rows = [line.split("\t") for line in (tmp_path / "sites.bed").read_text().splitlines()]
    assert {("same#1", "0", other), ("same#2", "1", SITE), ("peak#3", "2", SITE)} <= {
        (r[0], r[1], r[3]) for r in rows
    }
    for motif in SITE, other:
        assert f"{sum(row[3] == motif for row in rows)} with a probability over" in printed
    assert len((tmp_path / "intervals.tsv").read_text().splitlines()) == 1 + 2 * 42
