"""Studies and screens go through joblib, so a Dask cluster gives the same results with no change to them."""

import pytest
from distributed import Client, LocalCluster, get_task_stream
from joblib import parallel_config

import hmmlib
from hmmlib.cli import main
from tests.studies import fit_coverage, identifiability, recovery


@pytest.fixture(scope="module")
def client():
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        yield client


def on_both(client, work):
    with parallel_config(backend="sequential"):
        local = work()
    with get_task_stream(client) as stream, parallel_config(backend="dask"):
        remote = work()
    assert stream.data, "nothing ran on the cluster"
    return local, remote


@pytest.mark.parametrize(
    "work",
    [
        lambda: fit_coverage.study([hmmlib.data.motif("RELA")], {200: 2}).tolist(),
        lambda: recovery.study(4, {"plan7": 4, "no-delete": 6}),
        lambda: identifiability.real_table([hmmlib.data.path("MADE1.hmm.gz")] * 2),
    ],
    ids=["coverage", "recovery", "identifiability"],
)
def test_a_study_gives_the_same_results(client, work):
    local, remote = on_both(client, work)
    assert local == remote


def test_a_screen_of_motifs_gives_the_same_table(client, tmp_path, capsys):
    many = tmp_path / "many.jaspar"
    many.write_text(hmmlib.data.path("jaspar2024.jaspar").read_text() * 3)

    def screen():
        assert main(["plan", str(many), "--density", "0.001"]) == 0
        return capsys.readouterr().out

    local, remote = on_both(client, screen)
    assert local == remote and local.count("CTCF") == 3
