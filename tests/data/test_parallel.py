import multiprocessing
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor

import pandas as pd
import pytest
from tiny_match import TinyMatch

import passchoice as pc
from passchoice.data import reading


@pytest.fixture
def season(tmp_path, monkeypatch):
    """Four matches and their table, with nothing cached."""
    for match_id in range(1, 5):
        TinyMatch(match_id=match_id, shift=(match_id, 0)).write(tmp_path / "data")
    expected = pc.load_passes(tmp_path / "data", jobs=1)
    monkeypatch.setenv("PASSCHOICE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "data", expected


def test_processes_give_the_same_table(season, monkeypatch):
    monkeypatch.setattr(reading, "MIN_MATCHES_FOR_PROCESSES", 2)
    pd.testing.assert_frame_equal(pc.load_passes(season[0], jobs=3), season[1])


def test_a_script_needs_no_main_guard(season, tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import sys, passchoice.data.reading\n"
        "passchoice.data.reading.MIN_MATCHES_FOR_PROCESSES = 2\n"
        "print(len(passchoice.load_passes(sys.argv[1], jobs=2)))\n"
    )
    assert subprocess.check_output([sys.executable, script, season[0]], text=True).split() == ["4"]


def test_the_standard_pool_under_spawn(season):
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        pd.testing.assert_frame_equal(pc.load_passes(season[0], executor=pool), season[1])


def test_dask_on_a_loopback_cluster(season):
    from distributed import Client, LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        passes = pc.load_passes(season[0], executor=client.get_executor(pure=False))
        done = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert sum(done.values()) == 4
    pd.testing.assert_frame_equal(passes, season[1])


def test_a_subset_equals_those_matches_read_alone(season):
    subset = pc.open_dataset(season[0]).subset([4, 2])
    alone = pc.open_dataset(season[0], matches=[2, 4])
    pd.testing.assert_frame_equal(pc.load_options(subset), pc.load_options(alone))
    assert pc.load_passes(subset).carrier_x.tolist() == [2, 4]
