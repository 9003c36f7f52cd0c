import json

import pytest

from hmmlib.cli import main
from hmmlib.derivation.export import REWRITE_VARIABLE

CLAIM = """# %%
import os
from hmmlib.derivation import claim, same
assert not os.environ["{variable}"]
open("litter.txt", "w").close()
claim("binding", 6, "corrected", printed="1", derived="2", method="counting", note="Half of $\\\\rho$.",
      as_printed=same(1, 2), as_derived=same({repair}, 2))
"""


def verify(folder, name, repair, *options):
    source = folder / name
    source.write_text(CLAIM.format(repair=repair, variable=REWRITE_VARIABLE))
    return main(["verify", str(source), *options])


def test_it_prints_the_errata_and_writes_only_the_ledger(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(REWRITE_VARIABLE, "1")
    assert verify(tmp_path, "mine.py", 2, "--json", "ledger.json") == 0
    assert "Corrected. Half of ρ." in capsys.readouterr().out
    assert json.loads((tmp_path / "ledger.json").read_text()) == [
        {
            "paper": "binding",
            "equation": "6",
            "verdict": "corrected",
            "method": "counting",
            "notebook": "mine",
        }
    ]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["ledger.json", "mine.py"]


def test_a_failed_check_exits_1(tmp_path, capsys):
    assert verify(tmp_path, "mine.py", 3) == 1
    assert "FAILED mine, cell 1: AssertionError" in capsys.readouterr().out


def test_a_course_notebook_that_lost_claims_exits_1(tmp_path, capsys):
    assert verify(tmp_path, "02_hard_rods.py", 2) == 1
    assert "MISSING 9 claims: binding 1," in capsys.readouterr().out


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["99"], "no notebook '99'"),
        (["--json", "nowhere/a.json"], "cannot write"),
        (["--json", "a.py"], "notebook"),
    ],
)
def test_bad_arguments_are_refused_before_any_work(words, cause, capsys):
    assert main(["verify", *words]) == 2
    assert cause in capsys.readouterr().err
