"""The StatsBomb reader, on matches worked by hand and on one real one."""

import base64
import gzip
import io
import json
import shutil

import numpy as np
import pandas as pd
import pytest
from kloppy_files import STATSBOMB_MATCH, statsbomb_folder
from PIL import Image
from tiny_360 import WHOLE_PITCH, Tiny360, fixture, ordinary, write_json

import passchoice as pc
from passchoice.credit import notice
from passchoice.data.statsbomb import formats, freeze
from passchoice.errors import DataError


@pytest.fixture
def match():
    return Tiny360()


@pytest.fixture
def read(tmp_path):
    return lambda match: pc.open_dataset(match.write(tmp_path))


def target_places(dataset):
    slots = dataset.passes["target_slot"].to_numpy()
    places = dataset.frames.attackers[np.arange(len(slots)), slots]
    return np.where(slots[:, None] < 0, np.nan, places)


def test_places_are_metres_with_y_upwards_for_both_teams(match, read):
    for seconds, player in ((1, 105), (2, 205)):
        view = {"mates": [(120, 0)], "rivals": [(90, 24)], "area": [60, 0, 120, 0, 120, 80, 60, 0]}
        match.play(seconds, player, at=(90, 20), to=(120, 0), view=view)
    dataset = read(match)
    passes, frames = dataset.passes, dataset.frames
    assert passes[["carrier_x", "carrier_y"]].to_numpy().tolist() == [[26.25, 17.0]] * 2
    assert target_places(dataset).tolist() == [[52.5, 34.0]] * 2
    assert passes["space_at_pass"].tolist() == pytest.approx([3.4, 3.4])
    assert frames.view[0].tolist() == [[0, 34], [52.5, 34], [52.5, -34], [0, 34]]
    assert frames.defenders[frames.defender_keeper].tolist() == [[50.75, 0]] * 2
    assert (dataset.provider, dataset.has_names, dataset.has_velocities, dataset.has_film) == (
        ("StatsBomb", False, False, False)
    )


@pytest.mark.parametrize("area", [[], None])
def test_without_a_visible_area_the_view_ends_at_the_players_seen(match, read, area):
    match.play(1, view={"mates": [(72, 20)], "rivals": [(84, 60)], "keeper": None, "area": area})
    view = read(match).frames.view[0]
    assert (view.min(axis=0).tolist(), view.max(axis=0).tolist()) == ([0, -17], [21, 17])


def test_neither_the_outcome_nor_the_length_picks_the_target(match, read):
    # The last is cut out beside another teammate, who is well off its line.
    view = {"mates": [(67, 45), (90, 40), (60, 10)]}
    match.play(1, to=(90, 40), view=view)
    match.play(2, to=(120, 40), said={"outcome": "Out"}, view=view)
    match.play(3, to=(67, 40), said={"outcome": "Incomplete"}, view=view)
    dataset = read(match)
    assert target_places(dataset).tolist() == [[26.25, 0]] * 3
    assert dataset.passes["completed"].tolist() == [True, False, False]


def test_of_two_teammates_on_the_line_the_nearer_is_the_target(match, read):
    match.play(1, to=(70, 40), view={"mates": [(100, 40), (72, 40)]})
    match.play(2, at=(6, 40), to=(110, 40), view={"mates": [(110, 40)]})
    assert target_places(read(match)).tolist() == [[10.5, 0], [43.75, 0]]


def test_a_pass_to_nobody_in_view_has_no_target(match, read):
    match.play(1, to=(60, 75))
    match.play(2, to=(60, 40))
    match.play(3, view={"mates": []})
    match.play(4, view=False)
    match.play(5)
    passes = pc.load_passes(read(match))
    assert passes["excluded"].eq("no_target").tolist() == [True] * 4 + [False]
    assert passes.loc[3, ["carrier_x", "carrier_y"]].tolist() == [0, 0]
    assert np.isnan(passes.loc[3, "carrier_defender_distance"])


def test_a_frame_of_another_moment_is_not_used(match, read):
    for seconds in (1, 2, 3):
        match.play(seconds)
    match.frames[0]["freeze_frame"][-1]["teammate"] = False
    match.frames[1]["freeze_frame"][-1]["location"] = [20, 40]
    assert read(match).passes["tracked"].tolist() == [False, False, True]


def test_an_unmarked_passer_is_not_their_own_teammate(match, read):
    match.play(1)
    match.frames[0]["freeze_frame"][-1] |= {"actor": False, "location": [61, 40]}
    dataset = read(match)
    assert np.isfinite(dataset.frames.attackers[0, :, 0]).sum() == 4
    assert target_places(dataset).tolist() == [[14, 0]]


def test_positions_are_those_of_the_moment(match, read):
    names = ["Left Midfield", "Left Center Midfield", "Left Center Midfield", "Goalkeeper"]
    for seconds, name in enumerate(names):
        match.play(seconds, position=name)
    dataset = read(match)
    assert dataset.passes["position"].tolist() == ["LW", "CM", "CM", "GK"]
    for definition in ("at-pass", "published"):
        groups = pc.load_passes(dataset, pc.Settings(definition=definition))["position_group"]
        assert groups[:3].tolist() == ["winger", "midfield", "midfield"]
    assert dataset.frames.attacker_keeper[:, 0].tolist() == [False, False, False, True]
    assert dataset.players.set_index("player_id")["position"][[105, 112]].tolist() == ["CM", "SUB"]


def test_restarts_headers_and_throws_are_never_modelled(match, read):
    kinds = [
        {"type": name} for name in ("Free Kick", "Corner", "Goal Kick", "Kick Off", "Throw-in")
    ]
    kinds += [{"body_part": name} for name in ("Head", "Keeper Arm", "Left Foot")]
    for number, said in enumerate(kinds):
        match.add("Ball Receipt*", 10 * number, 105)
        match.play(10 * number + 2, said=said)
    dataset = read(match)
    assert dataset.passes["disruption"].tolist() == [True] * 5 + [False] * 3
    assert dataset.passes["header_or_hand"].tolist() == [False] * 4 + [True] * 3 + [False]
    anything = pc.Settings(xpass=0.01, min_duration=0, keep_overreach=True)
    assert pc.load_passes(dataset, anything)["excluded"].isna().tolist() == [False] * 7 + [True]


def test_time_on_the_ball(match, read):
    match.see(match.add("Ball Receipt*", 10, 105), rivals=[(68, 40)])
    for kind, seconds, player in [("Carry", 10, 105), ("Pressure", 11, 203), ("Carry", 12, 105)]:
        match.add(kind, seconds, player)
    match.play(13.5)  # through a dribble, from the receipt
    match.add("Ball Receipt*", 15, 106)
    match.play(15, 106)  # first time
    match.add("Ball Receipt*", 16, 107, ball_receipt={"outcome": {"name": "Incomplete"}})
    match.play(19, 107)  # it never reached this player the first time
    match.add("Carry", 20, 204)
    match.play(21.25, 204)  # no receipt
    match.add("Ball Receipt*", 30, 205)
    match.add("Miscontrol", 31, 205)
    match.add("Ball Recovery", 33, 205)
    match.play(34, 205)  # lost, and won back
    match.add("Ball Receipt*", 40, 206)
    match.play(70, 206, said={"type": "Free Kick"})
    match.add("Ball Receipt*", 0.2, 207)  # its clock has started again
    match.add("Carry", 71, 207)
    match.play(73, 207)
    passes = read(match).passes
    assert passes["duration"].tolist() == [3.5, 0, 0, 1.25, 1, 0, 2]
    assert passes["one_touch"].tolist() == [False, True, True, False, False, True, False]
    assert passes["space_at_reception"][0] == pytest.approx(7)


def test_the_score_counts_own_goals_once_and_no_shoot_out(match, read):
    match.play(1)
    match.goal(5, 109)
    match.play(60, 205)
    for kind, player in (("Own Goal Against", 103), ("Own Goal For", 209)):
        match.add(kind, 70, player)
    match.play(80)
    match.goal(10, 209, period=2)
    match.play(90, 205, period=4)
    match.goal(1, 109, period=5)
    dataset = read(match)
    passes = dataset.passes
    assert passes["game_state"].tolist() == ["drawing", "losing", "drawing", "winning"]
    assert (passes["team_score"].tolist(), passes["opponent_score"].tolist()) == (
        ([0, 0, 1, 2], [0, 1, 1, 1])
    )
    assert passes["time"].tolist() == ["00:01.0", "01:00.0", "01:20.0", "106:30.0"]
    about = dataset.matches.iloc[0]
    assert about[["home_team", "home_score", "away_score"]].tolist() == ["Harbour", 1, 2]


def test_a_shot_follows_within_ten_seconds_for_the_same_team_and_period(match, read):
    for seconds, player in ((9, 105), (10, 105), (15, 205), (19, 105)):
        match.play(seconds, player, under_pressure=seconds == 15)
    match.add("Shot", 20, 109)
    match.play(21)
    match.add("Shot", 25, 109, period=2)
    passes = read(match).passes
    assert passes["lead_to_shot"].tolist() == [False, True, False, True, False]
    assert passes["provider_pressure"].tolist() == [False, False, True, False, False]


def test_the_list_adds_the_date_the_competition_and_who_was_at_home(tmp_path):
    bare = pc.open_dataset(ordinary().write(tmp_path))
    assert pd.isna(bare.matches["date"][0])
    write_json(tmp_path / "matches/5/6.json", [fixture(8), fixture(7, home=2)])
    listed = pc.open_dataset(tmp_path)
    assert listed.label == "1 match of Island Cup 2030"
    assert listed.matches.loc[0, ["date", "home_team"]].tolist() == [
        *(pd.Timestamp("2030-06-01"), "Uplands")
    ]
    assert listed.cache_key != bare.cache_key


def test_gzip_the_order_of_events_and_a_second_copy_change_nothing(tmp_path):
    match = ordinary()
    plain = pc.load_passes(match.write(tmp_path / "plain"))
    match.events.reverse()
    pd.testing.assert_frame_equal(pc.load_passes(match.write(tmp_path / "zip", zipped=True)), plain)
    pd.testing.assert_frame_equal(pc.load_passes(tmp_path), plain)


def test_names_and_numbers_that_another_program_wrote_back(read):
    match = ordinary()
    match.lineups[1]["team_name"] = "Harbour\xa0Town "
    match.lineups[1]["lineup"][4] |= {"player_id": 105.0, "player_nickname": " Zoe\u0308"}
    match.events[2]["period"] = "1"
    first = read(match).passes.loc[0, ["player_id", "player_name", "team", "period"]]
    assert first.tolist() == [105, "Zoë", "Harbour Town", 1]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.unlink(), "no 360 frames"),
        (lambda path: path.write_text("[]"), "no 360 frames"),
        (lambda path: path.write_text(path.read_text().replace("event-", "x")), "no 360 frames"),
        (lambda path: path.write_text(path.read_text().replace("true", "\0\0", 1)), "corrupt"),
        (lambda path: path.write_text(path.read_text()[:-40]), "corrupt"),
        (lambda path: path.write_text("<html>503</html>"), "corrupt"),
    ],
)
def test_a_match_without_usable_frames_is_named_and_left_out(tmp_path, spoil, message):
    ordinary(8).write(tmp_path)
    spoil(tmp_path / "three-sixty/8.json")
    with pytest.raises(DataError, match=message):
        pc.open_dataset(tmp_path)
    dataset = pc.open_dataset(ordinary(7).write(tmp_path))
    assert list(dataset.files) == [7]
    assert message in dataset.skipped[8]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda match: match.lineups.pop(), r"lineups.8.json does not hold two teams"),
        (lambda match: match.lineups[1]["lineup"].pop(4), "does not list Player 105 for Harbour"),
        (lambda match: match.events.append(match.events[-1]), "a pass twice"),
        (lambda match: match.events[-1].pop("location"), "event-7 lacks"),
        (lambda match: match.events[-1].update(timestamp="soon"), r"events.8.json.*timestamp"),
    ],
)
def test_files_that_do_not_fit_are_refused_by_name(tmp_path, spoil, message):
    spoil(match := ordinary(8))
    match.write(ordinary(7).write(tmp_path))
    with pytest.raises(DataError, match=message):
        pc.open_dataset(tmp_path)
    assert list(pc.open_dataset(tmp_path, skip_bad=True).skipped) == [8]


def test_missing_line_ups_are_asked_for(tmp_path):
    shutil.rmtree(ordinary().write(tmp_path) / "lineups")
    with pytest.raises(DataError, match=r"Add lineups/7\.json"):
        pc.open_dataset(tmp_path)


def test_a_file_that_expands_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(formats, "MAX_BYTES", 2_000_000)
    (ordinary().write(tmp_path, zipped=True) / "events/7.json.gz").write_bytes(
        gzip.compress(b" " * 3_000_000)
    )
    with pytest.raises(DataError, match="more than 2 MB"):
        pc.open_dataset(tmp_path)


def test_a_clone_names_its_corrupt_matches_but_not_all_its_frameless_ones(tmp_path, capsys):
    for match_id in range(101, 116):
        ordinary(match_id).write(tmp_path)
    for match_id in range(102, 115):
        (tmp_path / f"three-sixty/{match_id}.json").unlink()
    (tmp_path / "three-sixty/115.json").write_text("[{")
    assert set(pc.load_passes(tmp_path)["match_id"]) == {101}
    said = capsys.readouterr().err
    assert said.count("no 360 frames") == 10
    assert "112 and 2 more, for the same reason" in said
    assert "115.json is corrupt" in said


def test_a_page_carries_the_name_the_terms_and_the_logo(tmp_path):
    dataset = pc.open_dataset(ordinary().write(tmp_path / "data"))
    assert "Data: StatsBomb." in notice(dataset)
    assert "statsbomb-logo.png" in notice(dataset)

    logo = tmp_path / "data/statsbomb-logo.png"
    Image.new("RGB", (3000, 500), "red").save(logo)
    html = notice(dataset)
    assert "may not be redistributed" in html and "statsbomb-logo.png" not in html
    shown = Image.open(io.BytesIO(base64.b64decode(html.split("base64,")[1].split('"')[0])))
    assert (shown.size, shown.getpixel((5, 5))) == ((336, 56), (255, 0, 0, 255))

    logo.write_text("<html>")
    with pytest.raises(DataError, match=r"statsbomb-logo\.png cannot be read"):
        notice(dataset)


def test_a_teammate_at_the_edge_of_the_picture_is_not_taken_to_be_free(match, read):
    # The one teammate is 21 m from the one defender seen, and then 1.75 m from unseen grass.
    view = {"mates": [(76, 40)], "rivals": [(52, 40)], "keeper": None}
    for seconds, area in ((10, WHOLE_PITCH), (20, [40, 0, 78, 0, 78, 80, 40, 80, 40, 0])):
        match.add("Ball Receipt*", seconds, 105)
        match.play(seconds + 2, view=view | {"area": area})
    passes = pc.load_passes(read(match), pc.Settings(xpass=0.01))
    assert passes["best_defender_distance"].tolist() == pytest.approx([21, np.nan], nan_ok=True)
    assert passes["excluded"].isna().tolist() == [True, False]
    assert passes["chosen_xpass"][1] < passes["chosen_xpass"][0]


@pytest.fixture(scope="module")
def real():
    folder = statsbomb_folder()
    events = json.loads((folder / f"data/events/{STATSBOMB_MATCH}.json").read_bytes())
    return pc.open_dataset(folder), events


def test_the_real_match_agrees_with_its_record(real):
    dataset, events = real
    about = dataset.matches.loc[0, ["home_team", "home_score", "away_team", "away_score"]]
    assert about.tolist() == ["Turkey", 0, "Italy", 3]
    passes = dataset.passes
    assert (len(passes), passes["completed"].sum()) == (1059, 884)
    assert (passes["carrier_slot"] == 0).sum() == 934  # two of its 936 frames are astray
    assert passes["frame"].is_monotonic_increasing
    side = passes.groupby("position")["carrier_y"].mean()
    assert side["LB"] > 15 and side["RB"] < -15
    assisted = [e["id"] for e in events if e.get("pass", {}).get("shot_assist")]
    assert passes.set_index("event_id")["lead_to_shot"][assisted].all()


def test_real_targets_stand_where_the_ball_was_meant_to_be_received(real):
    dataset, events = real
    receipts = {e["id"]: e["location"] for e in events if e["type"]["name"] == "Ball Receipt*"}
    meant = [
        next((receipts[id] for id in e.get("related_events", []) if id in receipts), [np.nan] * 2)
        for e in events
        if "pass" in e
    ]
    apart = np.linalg.norm(dataset.frames.attackers[:, 1:] - freeze.metres(meant)[:, None], axis=2)
    apart = np.nan_to_num(apart, nan=np.inf)
    passes = dataset.passes.assign(
        found=dataset.passes["target_slot"] > 0,
        right=dataset.passes["target_slot"] == apart.argmin(axis=1) + 1,
    )
    open_play = passes["tracked"] & ~passes["disruption"]
    right = passes[open_play & (apart.min(axis=1) < 8)].groupby("completed")["right"].mean()
    assert right[True] > 0.85 and right[False] > 0.55  # by chance, about one in six
    found = passes[open_play].groupby("completed")["found"].mean()
    assert abs(found[True] - found[False]) < 0.05


def test_real_targets_ignore_every_outcome_and_end_point(real, tmp_path):
    dataset, events = real
    changed = json.loads(json.dumps(events))
    for event in changed:
        if detail := event.get("pass"):
            detail["outcome"] = {"name": "Incomplete"}
            detail["end_location"] = (
                np.add(event["location"], detail["end_location"]) / 2
            ).tolist()
            detail.pop("recipient", None)
    shutil.copytree(statsbomb_folder(), tmp_path, dirs_exist_ok=True)
    write_json(tmp_path / f"data/events/{STATSBOMB_MATCH}.json", changed)
    np.testing.assert_array_equal(target_places(pc.open_dataset(tmp_path)), target_places(dataset))
