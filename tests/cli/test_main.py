import os
import subprocess
import sys
from pathlib import Path

import pytest
from joblib.externals.loky.process_executor import TerminatedWorkerError

import hmmlib
from hmmlib.cli import main, plan

PRINTS = (
    "import sys; from hmmlib.cli import main, plan\n"
    "plan.run = lambda _: print('é\\n' * {}) or 0; sys.exit(main())"
)
WORDS = ["plan", "motifs", "--density", "0.1"]


def command(lines, words, **options):
    return subprocess.run(
        [sys.executable, "-c", PRINTS.format(lines), *words], stderr=subprocess.PIPE, **options
    )


@pytest.mark.parametrize(("lines", "words"), [(1, WORDS), (100_000, WORDS), (0, ["--help"])])
def test_a_closed_pipe_is_silent(lines, words):
    reader, writer = os.pipe()
    os.close(reader)
    ended = command(lines, words, stdout=writer, env=os.environ | {"PYTHONUNBUFFERED": ""})
    os.close(writer)
    assert (ended.returncode, ended.stderr) == (141, b"")


def test_a_letter_that_the_terminal_lacks_costs_no_result():
    ended = command(1, WORDS, stdout=subprocess.PIPE, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert (ended.returncode, ended.stdout.strip()) == (0, b"\\xe9")


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        (MemoryError(), "out of memory"),
        (RuntimeError("can't start new thread"), "memory"),
        (ImportError("failed to map segment"), "memory"),
        (TerminatedWorkerError("a\nb"), "memory"),
        (ValueError("\x1b[2J"), "?[2J"),
    ],
)
def test_a_failure_is_one_line(monkeypatch, capsys, error, cause):
    def fail(_):
        raise error

    monkeypatch.setattr(plan, "run", fail)
    assert main(WORDS) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("hmmlib plan: ") and cause in line


@pytest.mark.skipif(sys.platform != "linux", reason="the limit is Linux's")
@pytest.mark.parametrize("limit", ["-v 100000", "-v 700000", "-d 100000"])
def test_too_little_address_space_for_native_code_is_one_line(limit):
    peaks = Path(hmmlib.__file__).parent / "data" / "crp0.fa.gz"
    limited = ["sh", "-c", f'ulimit {limit} && exec "$@"', "sh"]
    words = [*limited, sys.executable, "-m", "hmmlib", "fit", peaks]
    ended = subprocess.run(words, capture_output=True, text=True, timeout=120)
    (line,) = ended.stderr.splitlines()
    assert ended.returncode == 2 and line.startswith("hmmlib fit: out of memory (the libraries need")


@pytest.mark.skipif(sys.platform != "linux", reason="the limit is Linux's")
def test_address_space_is_not_asked_of_the_memory():
    """The libraries' addresses can exceed all the memory of a machine that has enough for a fit."""
    script = (
        "from hmmlib.cli import memory\n"
        "memory._LIBRARIES_AND_COMPILER = 10**7; memory.require_address_space()"
    )
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (ended.returncode, ended.stderr) == (0, "")


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a POSIX shell")
def test_a_command_can_run_with_its_output_closed():
    words = ["sh", "-c", 'exec "$@" >&-', "sh", sys.executable, "-c", PRINTS.format(1), *WORDS]
    ended = subprocess.run(words, stderr=subprocess.PIPE)
    assert (ended.returncode, ended.stderr) == (0, b"")
