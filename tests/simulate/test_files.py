"""What `simulate` writes, and what it refuses to write over."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest

import passchoice as pc
from passchoice.paths import SAMPLE
from passchoice.simulate import Effects, Style, read_truth, simulate


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


@pytest.fixture(scope="module")
def two_matches(tmp_path_factory):
    return simulate(tmp_path_factory.mktemp("league"), matches=2)


@pytest.fixture
def copy(two_matches, tmp_path):
    return shutil.copytree(two_matches, tmp_path / "copy")


def test_the_same_seed_gives_the_same_bytes_on_any_cores(two_matches, tmp_path, monkeypatch):
    monkeypatch.setitem(simulate.__globals__, "MATCHES_FOR_PROCESSES", 2)
    again = contents(simulate(tmp_path, matches=2))
    assert again == contents(two_matches)
    timestamps = {content[4:8] for name, content in again.items() if name.endswith(".gz")}
    assert timestamps == {bytes(4)}


def test_the_sample_is_what_the_code_writes(two_matches):
    # Values, not bytes: another platform may compress differently or round the other way.
    fresh = pc.open_dataset(two_matches)
    kept = pc.open_dataset("sample", matches=fresh.files)
    for match_id, files in fresh.files.items():
        twin = kept.files[match_id]
        assert files.match.read_bytes() == twin.match.read_bytes()
        new, old = pd.read_csv(files.events), pd.read_csv(twin.events)
        places = ["x_start", "y_start", "x_end", "y_end"]
        np.testing.assert_allclose(new[places], old[places], atol=0.11)
        pd.testing.assert_frame_equal(
            new.drop(columns=places), old.drop(columns=places), check_exact=False, atol=2e-4
        )
    np.testing.assert_allclose(fresh.frames.defenders, kept.frames.defenders, atol=0.11)
    planted = ["player_name", "effect", "marking"]
    pd.testing.assert_frame_equal(
        read_truth(fresh).players[planted], read_truth(kept).players[planted], atol=2e-4
    )


def test_the_sample_is_small_and_says_that_it_is_simulated(sample):
    assert sum(map(len, contents(SAMPLE).values())) <= 15e6
    assert sample.matches.simulated.all()
    assert sample.matches.competition.str.startswith("Simulated").all()


@pytest.mark.parametrize("seed", [2, 7, 2**32 - 1])
def test_another_seed_is_another_league(two_matches, tmp_path, seed):
    ours, theirs = pc.load_passes(two_matches), pc.load_passes(simulate(tmp_path, 1, seed))
    for column in ["match_id", "team_id", "team", "player_id", "player_name", "competition"]:
        assert set(ours[column]).isdisjoint(theirs[column])


def test_a_style_changes_the_football(two_matches, tmp_path):
    def habits(folder):
        passes = pc.modelled(pc.load_passes(folder))
        return passes[["carrier_x", "carrier_defender_distance", "duration"]].mean().tolist()

    upfield, space, time = habits(two_matches)
    assert habits(simulate(tmp_path, 2, style=Style(directness=2)))[0] > upfield + 2
    assert habits(simulate(tmp_path, 2, style=Style(pressing=2)))[1] < space - 0.4
    assert habits(simulate(tmp_path, 2, style=Style(tempo=2)))[2] < time - 0.5


def test_an_earlier_league_is_replaced_whole(copy):
    (copy / ".DS_Store").write_text("kept")
    simulate(copy, matches=1, seed=3)
    assert [path.name for path in (copy / "matches").iterdir()] == ["9030001"]
    assert read_truth(copy).seed == 3
    assert (copy / ".DS_Store").read_text() == "kept"


@pytest.mark.parametrize(
    "name",
    ["notes.txt", "truth.json", "matches/1/1_match.json", "matches/9010001/9010001_match.json"],
)
def test_a_foreign_or_edited_file_is_never_overwritten(copy, name):
    (copy / name).parent.mkdir(exist_ok=True)
    (copy / name).write_text('{"mine": true}')
    before = contents(copy)
    with pytest.raises(pc.DataError, match="Nothing was written"):
        simulate(copy, matches=1)
    assert contents(copy) == before


def test_a_file_is_not_a_folder(tmp_path):
    (tmp_path / "out").write_text("mine")
    with pytest.raises(pc.DataError, match="is a file"):
        simulate(tmp_path / "out", matches=1)


@pytest.mark.parametrize("bad", [{"matches": 0}, {"matches": 1001}, {"matches": 1.5}, {"seed": -1}])
def test_impossible_requests_are_refused(tmp_path, bad):
    with pytest.raises(pc.PassChoiceError, match=f"`{next(iter(bad))}` must be a whole number"):
        simulate(tmp_path / "out", **bad)
    assert not (tmp_path / "out").exists()


def test_sizes_must_be_numbers():
    with pytest.raises(pc.PassChoiceError, match="`player_sd` must be a number"):
        Effects(player_sd=float("nan"))
    with pytest.raises(pc.PassChoiceError, match="`tempo` must be a number above 0"):
        Style(tempo=0)


def test_data_without_a_truth_file_has_no_truth(copy):
    (copy / "truth.json").unlink()
    assert read_truth(copy) is None
    assert read_truth(pc.open_dataset(copy)) is None


def test_a_damaged_truth_file_is_named(copy):
    (copy / "truth.json").write_text(json.dumps({"seed": 1}))
    with pytest.raises(pc.DataError, match=r"truth\.json is not the file"):
        read_truth(copy)
