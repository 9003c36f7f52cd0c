"""The cache never serves stale machine code, and compiling needs no cache."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import hmmlib

KERNEL = """
from hmmlib.compiling import inlined, kernel
from hmmlib.middle import OFFSET, step

_step = inlined(step)

@kernel
def run(x):
    return _step(x) + OFFSET
"""
RUN = "from hmmlib.top import run; print(run(1), sum(run.stats.cache_hits.values()))"


@pytest.fixture
def package(tmp_path):
    """A kernel that inlines a function and a constant from two imports away."""
    folder = tmp_path / "hmmlib"
    folder.mkdir()
    shutil.copy(Path(hmmlib.__file__).with_name("compiling.py"), folder)
    (folder / "__init__.py").touch()
    (folder / "bottom.py").write_text("OFFSET = 10\ndef step(x): return 2 * x\n")
    (folder / "middle.py").write_text("from hmmlib.bottom import (\n    OFFSET,\n    step,\n)\n")
    (folder / "top.py").write_text(KERNEL)
    return folder


def result_and_cache_hits(package, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"} | variables
    command = [sys.executable, "-B", "-c", RUN]
    done = subprocess.run(command, cwd=package.parent, env=environment, capture_output=True, text=True)
    assert not done.stderr
    return tuple(map(int, done.stdout.split()))


def test_an_edit_to_an_imported_file_compiles_afresh(package):
    assert result_and_cache_hits(package) == (12, 0)
    assert result_and_cache_hits(package) == (12, 1)
    (package / "bottom.py").write_text("OFFSET = 20\ndef step(x): return 3 * x\n")
    assert result_and_cache_hits(package) == (23, 0)


def test_a_kernel_runs_where_no_cache_can_be_written(package):
    # Not even root can make a folder below a file.
    (blocked := package / "__pycache__").touch()
    places = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked / "cache"))
    assert result_and_cache_hits(package, **places) == (12, 0)
