import gzip

import pytest

import hmmlib
from hmmlib.cli import main

MADE1, FN3 = (str(hmmlib.data.path(f"{name}.hmm.gz")) for name in ("MADE1", "fn3"))


def test_a_row_for_each_model_in_order(capsys):
    assert main(["identify", MADE1, FN3, MADE1]) == 0
    out = capsys.readouterr().out
    assert [line.split()[:4] for line in out.splitlines()[1:4]] == [
        ["MADE1", "80", "4", "identifiable"],
        ["fn3", "86", "20", "identifiable"],
        ["MADE1", "80", "4", "identifiable"],
    ]
    assert "core model" in out and "local search" in " ".join(out.split())


@pytest.mark.parametrize(
    ("among", "row", "rivals"),
    [
        ("same length", "identifiable same length Theorem C", "Plan7 profiles of the same length"),
        ("any-length", "undecided any length Theorem L1", "positive Plan7 profiles of any length"),
        ("search scores", "not identifiable search scores Theorem S", "HMMER 3's local search profile"),
    ],
)
def test_each_verdict_names_its_rivals(capsys, among, row, rivals):
    assert main(["identify", MADE1, "--among", among]) == 0
    out = " ".join(capsys.readouterr().out.split())
    assert f"MADE1 80 4 {row}" in out and rivals in out


def test_workers_give_the_same_table(capsys, monkeypatch):
    main(["identify", MADE1, FN3])
    alone = capsys.readouterr().out
    monkeypatch.setattr("hmmlib.cli.identify._PARALLEL_NODES", 0)
    main(["identify", MADE1, FN3])
    assert capsys.readouterr().out == alone


def test_names_stay_text(tmp_path, capsys):
    with gzip.open(MADE1, "rt") as file:
        (tmp_path / "odd.hmm").write_text(file.read().replace("NAME  MADE1", "NAME  <b>=1+1\x1b[2J"))
    main(["identify", str(tmp_path / "odd.hmm")])
    assert "<b>=1+1?[2J" in capsys.readouterr().out


@pytest.mark.parametrize("text", [None, "", ">a\nACGT\n"])
def test_bad_input_gives_one_line(tmp_path, capsys, text):
    path = tmp_path / "bad.hmm"
    if text is not None:
        path.write_text(text)
    assert main(["identify", str(path)]) == 2
    out, err = capsys.readouterr()
    assert not out and err.count("\n") == 1 and "bad.hmm" in err
