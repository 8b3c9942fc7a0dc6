"""Part of a match's files would give a plausible, wrong table. Each fault is made in a real one."""

import gzip
import json
import shutil

import pandas as pd
import pytest

import passchoice as pc


@pytest.fixture(scope="module")
def original(real_data):
    return min((real_data / "matches").iterdir())


@pytest.fixture(scope="module")
def clean(original):
    return pc.load_passes(original)


@pytest.fixture(scope="module")
def events(original):
    return pd.read_csv(next(original.glob("*.csv")), dtype=str)


@pytest.fixture
def copy(original, tmp_path):
    return shutil.copytree(original, tmp_path / "match", copy_function=shutil.copyfile)


def only_targets(rows):
    is_target = rows.event_id.isin(rows.targeted_passing_option_event_id)
    return rows[(rows.event_type != "passing_option") | is_target]


FAULTS = {
    "first 1000 lines": (lambda rows: rows[:999], "cut off"),
    "first half": (lambda rows: rows[rows.period == "1"], "cut off"),
    "second half": (lambda rows: rows[rows.period == "2"], "cut off"),
    "last twentieth lost": (lambda rows: rows[: len(rows) * 19 // 20], "cut off"),
    "no engagements": (
        lambda rows: rows[rows.event_type != "on_ball_engagement"],
        "no on_ball_engagement rows",
    ),
    "only targets": (only_targets, "passing_option rows but the targeted"),
    "blank column": (
        lambda rows: rows.assign(passing_option_at_pass_moment=None),
        "no passing_option_at_pass_moment",
    ),
    "rounded": (
        lambda rows: rows.assign(xthreat=rows.xthreat.astype(float).round(2)),
        "xthreat rounded",
    ),
}


@pytest.mark.parametrize(("spoil", "message"), FAULTS.values(), ids=FAULTS)
def test_part_of_the_events_is_refused(copy, events, spoil, message):
    path = next(copy.glob("*.csv"))
    spoil(events).to_csv(path, index=False)
    with pytest.raises(pc.DataError, match=f"{path.name}.*{message}"):
        pc.load_passes(copy)


def retrack(folder, clean, change):
    """Changes the players in the frames of the passes, which are all that a table reads."""
    path, wanted = next(folder.glob("*.gz")), {*clean.frame, *clean.frame_start}
    lines = gzip.decompress(path.read_bytes()).splitlines()
    for at, line in enumerate(lines):
        if int(line[9 : line.index(b",")]) in wanted:
            frame = json.loads(line)
            if frame["player_data"]:
                lines[at] = json.dumps(frame | {"player_data": change(frame)}).encode()
    path.write_bytes(b"\n".join(lines))
    return pc.load_passes(folder)


def squad(folder):
    return json.loads(next(folder.glob("*.json")).read_text(encoding="utf-8"))["players"]


def test_substituted_players_left_in_the_frames_change_nothing(copy, clean):
    everybody = {player["id"] for player in squad(copy) if player["start_time"]}

    def with_the_bench(frame):
        off = everybody - {player["player_id"] for player in frame["player_data"]}
        bench = [{"x": 0, "y": 30, "player_id": player, "is_detected": False} for player in off]
        return frame["player_data"] + bench

    pd.testing.assert_frame_equal(retrack(copy, clean, with_the_bench), clean)


def without(players, clean):
    """Takes these players out of the second half, but for the passes that they play."""
    carriers = dict(zip(clean.frame, clean.player_id, strict=True))

    def change(frame):
        gone = players - {carriers.get(frame["frame"])} if frame["period"] == 2 else set()
        return [player for player in frame["player_data"] if player["player_id"] not in gone]

    return change


def whole_match(folder):
    return [one for one in squad(folder) if one["start_time"] == "00:00:00" and not one["end_time"]]


def test_six_a_side_is_not_modelled(copy, clean):
    gone = pd.DataFrame(whole_match(copy)).groupby("team_id").head(5)["id"]
    passes = retrack(copy, clean, without(set(gone), clean))
    assert pc.modelled(passes).period.unique().tolist() == [1]
    assert passes.query("period == 1").equals(clean.query("period == 1"))


def test_a_red_card_is_fine(copy, clean):
    outfield = [one for one in whole_match(copy) if one["player_role"]["acronym"] != "GK"]
    passes = retrack(copy, clean, without({outfield[0]["id"]}, clean))
    assert len(pc.modelled(passes)) > 0.95 * len(pc.modelled(clean))
