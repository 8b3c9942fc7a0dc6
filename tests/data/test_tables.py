import numpy as np
import pandas as pd
import pytest
from as_tables import save, skillcorner_tables
from made_match import BLUES, EVERYONE, REDS, made_match, runner_y, spot

import passchoice as pc
from passchoice.columns import GROUP_OF
from passchoice.data.find import is_match_file

ENDS = ["end_x", "end_y"]


@pytest.fixture
def match():
    return made_match()


@pytest.fixture
def read(tmp_path):
    def read(tables, suffix=".csv", **changed):
        return pc.open_dataset(save(tmp_path / "7", tables | changed, suffix))

    return read


def only(passes, *columns):
    return passes[["period", "player_id", "completed", *columns]]


def stills(match):
    return match["tracking"][match["tracking"]["frame"].isin(match["passes"]["frame"])]


def assert_true_to(dataset, truth):
    """Frames, targets and places, with every passer attacking right."""
    assert dataset.passes["frame"].tolist() == truth["frame"].tolist()
    assert dataset.passes["target_id"].tolist() == truth["target_id"].tolist()
    places = [spot(player) * (1 if player in REDS else -1) for player in truth["player_id"]]
    np.testing.assert_allclose(dataset.passes[["carrier_x", "carrier_y"]], places)
    assert dataset.passes[["matched", "tracked"]].all(axis=None)


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_the_first_pass_worked_by_hand(match, read, suffix):
    dataset = read(match, suffix)
    assert_true_to(dataset, match["passes"])
    for row, time in ((0, "00:02.0"), (14, "45:02.0")):
        first = dataset.passes.iloc[row]
        assert first[["match_id", "time", "team", "opponent"]].tolist() == [
            7,
            time,
            "Reds",
            "Blues",
        ]
        assert first["space_at_pass"] == pytest.approx(np.hypot(6, 11))  # blue 29
        scene = pc.load_scene(dataset, first).set_index("player_id")
        assert scene.loc[9, ["x", "y", "vx", "vy"]].tolist() == pytest.approx([22, -6, 0, 2])
        assert scene.loc[21, ["x", "position"]].tolist() == [48, "GK"]


@pytest.mark.parametrize("rate", [5, 12.5, 29.97, 60])
@pytest.mark.parametrize("offset", [0, -1.5, 47])
def test_logged_times_find_their_frames_and_targets(read, rate, offset):
    match = made_match(rate)
    truth = match["passes"]
    late = offset + np.random.default_rng(1).uniform(-1, 1.2, len(truth))
    dataset = read(match, ".parquet", passes=only(truth).assign(time=truth["time"] + late))
    assert (dataset.passes["frame"] - truth["frame"]).abs().max() / rate <= 0.1
    assert dataset.passes["target_id"].tolist() == truth["target_id"].tolist()
    assert dataset.matches["frame_rate"][0] == pytest.approx(rate, abs=0.02)
    np.testing.assert_allclose(dataset.passes["duration"], truth["held"], atol=0.25)


def test_a_frame_is_exact_and_a_given_target_stands(match, read):
    passes = match["passes"].assign(frame=match["passes"]["frame"] - 3, target_id=None)
    passes.loc[0, "target_id"] = 9
    passes.loc[7, "target_id"] = 28  # who cut it out
    found = read(match, passes=passes).passes
    assert found["frame"].tolist() == passes["frame"].tolist()
    assert found["target_id"][[0, 1, 7]].tolist() == [9, 3, 11]


@pytest.mark.parametrize("columns", [["frame", "target_id"], ["frame", *ENDS], ["time", *ENDS]])
@pytest.mark.parametrize("ball", [True, False])
def test_tracking_of_only_the_passes_frames(match, read, columns, ball):
    tracking, passes = stills(match), match["passes"].assign(time=lambda p: p["time"] + 0.7)
    tracking = tracking if ball else tracking[tracking["player_id"] != "ball"]
    dataset = read(match, tracking=tracking, passes=only(passes, *columns))
    assert_true_to(dataset, passes)
    assert not dataset.has_film and not dataset.has_velocities
    assert "duration" not in dataset.predictors
    assert len(pc.modelled(pc.load_passes(dataset))) > 5
    assert pc.load_moves(dataset, dataset.passes) == []


def test_text_ids_and_tables_in_any_order(match, read):
    def named(table):
        ids = table.columns.intersection(["player_id", "target_id"])
        text = {name: ("P-" + table[name].astype(str)).replace("P-ball", "Ball") for name in ids}
        return table.assign(**text).sample(frac=1, random_state=0)

    found = read({kind: named(table) for kind, table in match.items()}).passes
    assert found["target_id"].tolist() == [f"P-{n}" for n in match["passes"]["target_id"]]
    assert found["carrier_x"][[0, 8, 14]].tolist() == [-26, 1, -26]


def test_frames_may_be_counted_again_from_each_kick_off(match, read):
    for kind in ("tracking", "passes"):
        match[kind]["frame"] %= 100_000
    assert_true_to(read(match), match["passes"])


def test_tracking_that_turns_round_with_possession(match, read):
    tracking = match["tracking"]
    tracking.loc[tracking["time"] % 14 > 7, ["x", "y"]] *= -1
    assert_true_to(read(match, passes=only(match["passes"], "time")), match["passes"])


def test_positions_are_worked_out_where_nobody_gives_them(match, read):
    dataset = read(match, players=match["players"].assign(position=None))
    assert_true_to(dataset, match["passes"])
    found = dataset.players.set_index("player_id")["position"]
    assert found[found == "GK"].index.tolist() == [1, 21]
    plain = [2, 3, 4, 5, 7, 9, 11, 22, 23, 24, 25, 29]
    assert [GROUP_OF[role] for role in found[plain]] == [GROUP_OF[EVERYONE[n][0]] for n in plain]


def test_a_substitute_by_the_touchline_is_not_playing(match, read):
    match["players"].loc[22] = [32, "Blues", "Sub", "CF"]
    bench = match["tracking"].query("player_id == '21'").assign(player_id="32", x=0, y=37)
    dataset = read(match, tracking=pd.concat([match["tracking"], bench]))
    assert set(dataset.frames.defender_ids[0]) == set(BLUES)


def test_a_pass_that_the_tracking_missed_is_not_modelled(match, read):
    tracking, frame = match["tracking"], match["passes"]["frame"][3]
    dataset = read(match, tracking=tracking[(tracking["frame"] - frame).abs() > 5])
    assert dataset.passes.index[~dataset.passes["tracked"]].tolist() == [3]
    assert dataset.passes["frame"][3] == frame
    assert pd.notna(pc.load_passes(dataset)["excluded"][3])


def test_the_optional_columns_and_table(match, read):
    assert "game_state" not in read(match).predictors
    passes = match["passes"].assign(team_score=1, opponent_score=[0, 1, 2, 0] * 7)
    passes = passes.assign(set_piece=passes.index == 1, header=passes.index == 2)
    facts = {"provider": "Acme", "date": "2025-04-12", "home_score": 2, "pitch_length": 100}
    dataset = read(match, passes=passes, match=pd.DataFrame([facts]))
    assert dataset.credit == "Data: Acme."
    found = dataset.passes.head(3)
    assert found["game_state"].tolist() == ["winning", "drawing", "losing"]
    assert found["disruption"].tolist() == [False, True, False]
    assert found["header_or_hand"].tolist() == [False, False, True]
    assert found.loc[0, ["date", "pitch_length"]].tolist() == [pd.Timestamp("2025-04-12"), 100]


def test_a_clip_has_the_passers_team_attacking_right(match, read):
    dataset = read(match)
    for row, sign in ((1, 1), (9, -1), (15, 1)):
        (move,) = pc.load_moves(dataset, dataset.passes.iloc[[row]], before=1, after=1)
        runner = move.tracking[move.tracking["player_id"] == 9]
        seconds = match["passes"]["time"][row] + np.arange(-10, 11) / 10
        np.testing.assert_allclose(runner["y"], sign * runner_y(seconds), atol=1e-3)
        assert len(move.tracking) == 21 * 23


def test_tables_as_a_spreadsheet_saves_them(match, tmp_path):
    folder = tmp_path / "7"
    folder.mkdir()
    match["passes"] = match["passes"].astype({"target_id": float})
    match["players"].loc[0, "name"] = "Nu\u0301mero\xa01 "
    for kind, table in match.items():
        text = table.rename(columns=str.title).to_csv(sep=";", decimal=",", index=False)
        lines = ["Match 7", *text.replace("True", "TRUE").splitlines(), ";" * (table.shape[1] - 1)]
        (folder / f"{kind.title()}.CSV").write_text("\r\n".join(lines), "utf-8-sig", newline="")
    assert_true_to(dataset := pc.open_dataset(tmp_path), match["passes"])
    assert dataset.players["player_name"][0] == "Número 1"


def test_a_season_mixes_formats_and_kinds_of_id(match, tmp_path):
    save(tmp_path / "12", match)
    save(tmp_path / "cup" / "final", match, ".parquet")
    match["passes"].to_csv(tmp_path / "passes.csv")  # alone, it is no match
    passes = pc.load_passes(tmp_path)
    assert passes["match_id"].value_counts().to_dict() == {"12": 28, "final": 28}
    assert is_match_file(tmp_path / "12" / "passes.parquet")
    assert not is_match_file(tmp_path / "passes.csv")


def tracked(**changes):
    return lambda match: {"tracking": match["tracking"].assign(**changes)}


def logged(*columns, **changes):
    return lambda match: {"passes": only(match["passes"], *columns).assign(**changes)}


def listed(**changes):
    return lambda match: {"players": match["players"].assign(**changes)}


def another_match(*columns):
    def change(match):
        """The same players and frames, but another game."""
        passes = only(match["passes"], *columns)
        return {"passes": passes.assign(player_id=np.resize([9, 24, 11, 30, 1, 25, 4], 28))}

    return change


X, Y = pd.col("x"), pd.col("y")
REFUSED = [
    (tracked(x=X * 100, y=Y * 100), "centimetres"),
    (tracked(x=X + 52.5, y=Y + 34), "corner"),
    (tracked(x=X + 52.5), "corner"),
    (tracked(y=Y + 34), "corner"),
    (tracked(x=X / 105 + 0.5, y=Y / 68 + 0.5), "fractions"),
    (tracked(x=X * 3.28, y=Y * 3.28), "other unit"),
    (tracked(x=lambda t: t["y"], y=lambda t: made_match()["tracking"]["x"]), "wrong way round"),
    (tracked(time=pd.col("time") * 1000), "milliseconds"),
    (tracked(time=lambda t: t["time"].round()), "rounded"),
    (tracked(player_id="x" + pd.col("player_id")), "another match"),
    (tracked(player_id=lambda t: t["player_id"].replace("7", "referee")), "referee"),
    (tracked(frame=pd.col("frame") + 5000), "another match"),
    (another_match("frame"), "another match"),
    (another_match("time"), "another match"),
    (lambda m: {"tracking": m["tracking"].query("period == 1")}, "cut off"),
    (lambda m: {"tracking": pd.concat([m["tracking"], tracked(x=X + 1)(m)["tracking"]])}, "two pl"),
    (lambda m: {"tracking": stills(m)} | logged("frame")(m), "whom a pass was for"),
    (logged(), "no frame or time"),
    (logged("frame", completed="maybe"), "'maybe' in the column completed"),
    (logged("frame", player_id=99), "player_id 99"),
    (logged("frame", period=0), "period 0"),
    (logged(time="12:30"), "column time"),
    (listed(position="Libero"), "unknown position 'LIBERO'.*CAM"),
    (listed(team=[*"AB" * 10, "C", "C"]), "two teams"),
    (listed(player_id=[*range(11)] * 2), "to two players"),
    (lambda m: {"match": pd.DataFrame([{"provider": "", "date": "1/2/2024"}])}, "year first"),
    (lambda m: {"passes": pd.concat([m["passes"]] * 400)}, "more than 10,000 rows"),
]


@pytest.mark.parametrize(("change", "words"), REFUSED)
def test_tables_that_would_mislead_are_refused_by_name(match, read, change, words):
    with pytest.raises(pc.DataError, match=rf"\.parquet .*{words}"):
        read(match, ".parquet", **change(match))


def test_end_points_in_other_coordinates_than_the_trackings(match, read):
    passes = pd.concat(
        [match["passes"].assign(event_id=match["passes"].index + n) for n in (0, 50)]
    )
    passes.loc[passes["period"] == 2, ENDS] *= -1
    with pytest.raises(pc.DataError, match="turned round"):
        read(match, tracking=stills(match), passes=only(passes, "event_id", "frame", *ENDS))


def test_missing_and_damaged_files(match, tmp_path):
    folder = save(tmp_path / "7", match, ".parquet")
    (folder / "passes.parquet").write_bytes((folder / "passes.parquet").read_bytes()[:-20])
    with pytest.raises(pc.DataError, match=r"passes\.parquet is cut off"):
        pc.open_dataset(folder)
    (folder / "players.parquet").unlink()
    with pytest.raises(pc.DataError, match="has no players table"):
        pc.open_dataset(folder)
    match["players"].to_csv(folder / "players.csv", encoding="cp1252")
    with pytest.raises(pc.DataError, match="not in UTF-8"):
        pc.open_dataset(folder)


def test_a_real_match_has_skillcorners_geometry_and_finds_its_passes(real_data, read):
    original = pc.open_dataset(real_data / "matches", matches=[2011166])
    tables, theirs = skillcorner_tables(original), original.passes
    ours = read(tables, ".parquet").passes.set_index("event_id").loc[theirs["event_id"]]
    both = ours["tracked"].to_numpy() & theirs["tracked"]
    assert both.mean() > 0.97
    for name in ("carrier_x", "carrier_y", "space_at_pass", "unit_spread"):
        assert np.isclose(ours[name][both.array], theirs[name][both], atol=0.02).mean() > 0.97
    assert np.nanmedian(np.abs(ours["duration"].to_numpy() - theirs["duration"])) <= 0.2

    late = np.random.default_rng(0).normal(0.5, 0.9, len(theirs))
    bare = only(tables["passes"], "event_id").assign(time=tables["passes"]["time"] + late)
    ours = read(tables, ".parquet", passes=bare).passes.set_index("event_id")
    ours = ours.loc[theirs["event_id"]].reset_index()
    assert ((ours["frame"] - theirs["frame"]).abs() <= 2).mean() > 0.8
    assert (ours["target_id"] == theirs["target_id"])[theirs["target_id"].notna()].mean() > 0.8


def test_the_labelled_passes_are_put_within_a_fifth_of_a_second(real_data):
    folder = next((real_data / "tables").iterdir())
    labels = pd.read_csv(next(real_data.glob("*_true_times.csv")))
    log = pd.read_csv(folder / "passes.csv")
    labels = labels.merge(log.assign(event_id=(log.index + 1).astype(str)))
    frames = pc.open_dataset(folder).passes.set_index("event_id")["frame"][labels["event_id"]]
    times = pd.read_parquet(folder / "tracking.parquet").groupby("frame")["time"].first()
    errors = np.abs(times[frames].to_numpy() - labels["true_time"])
    assert len(errors) == 49
    assert (errors <= 0.2).mean() > 0.95
