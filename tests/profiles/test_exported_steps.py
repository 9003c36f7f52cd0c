"""The library runs on what notebook 9 exports, and on nothing compiled from an earlier export."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import hmmlib

SCRIPT = """
import json, hmmlib, sympy

def profile(half):
    gap = {"MM": half, "MI": half, "IM": "1/4", "II": "3/4"}
    return hmmlib.ProfileHMM([gap, gap], [["1/2", "1/4", "1/8", "1/8"]])

results = [profile(half).probability("CAG") for half in ("1/2", 0.5, sympy.Symbol("x"))]
results += [profile("1/2").probability("*AG*"), profile(0.5).log_probability("CAG")[0]]
results += [profile(0.5).best_path("CAG").log_probability]
results += [profile(0.5).expected_counts("CAG").transitions.tolist()]
print(json.dumps(list(map(str, results))))
"""


def test_a_wrong_step_changes_the_answers_that_use_it_with_no_cache_cleared(tmp_path):
    package = Path(shutil.copytree(Path(hmmlib.__file__).parent, tmp_path / "hmmlib"))
    environment = {key: value for key, value in os.environ.items() if key != "NUMBA_CACHE_DIR"}

    def answers():
        return json.loads(
            subprocess.check_output([sys.executable, "-c", SCRIPT], cwd=tmp_path, env=environment)
        )

    right = answers()
    assert list(package.glob("profiles/inference/__pycache__/*forward_scaled*.nbc"))
    steps = package / "formulas" / "profile_steps.py"
    source = steps.read_text("utf-8")
    for old, new, changed in [
        ("mm * m + im * i", "mm * m + ii * i", [True] * 7),
        ("im * by_m + ii * by_i", "ii * by_m + ii * by_i", [False] * 6 + [True]),
    ]:
        steps.write_text(source.replace(old, new), "utf-8")
        assert [before != after for before, after in zip(right, answers(), strict=True)] == changed
