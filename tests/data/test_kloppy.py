import dataclasses
from datetime import timedelta
from importlib import import_module

import numpy as np
import pandas as pd
import pytest
from as_tables import save
from kloppy_files import kloppy_files
from made_match import made_match

import passchoice as pc
from passchoice.columns import GROUP_OF

domain = pytest.importorskip("kloppy.domain")
PLACE = ["carrier_x", "carrier_y"]


def module(name):
    return import_module(f"kloppy.{name}")


@pytest.fixture(scope="module")
def sportec(real_data):
    folder = real_data / "sportec-xml"
    info = folder / "info.xml.gz"
    tracking = module("sportec").load_tracking(info, folder / "positions.xml.gz", sample_rate=0.5)
    return tracking, module("sportec").load_event(folder / "events.xml.gz", info)


def test_sportecs_files_agree_with_the_same_match_as_plain_tables(sportec, real_data):
    dataset = pc.from_kloppy(*sportec)
    assert dataset.credit == "Data: Sportec."
    assert dataset.passes["disruption"].tolist() == [True, False, True, False, False, False]
    assert "game_state" not in dataset.predictors  # no shot shows that goals were logged
    ours = pc.load_passes(dataset).iloc[[1, 3, 4, 5]]
    theirs = pc.load_passes(real_data / "tables").head(4)
    for name in ("frame", "player_id", "target_player_id", "completed", "position_group"):
        assert ours[name].tolist() == theirs[name].tolist()
    geometry = [*PLACE, "target_x", "target_y", "carrier_defender_distance", "unit_spread"]
    np.testing.assert_allclose(ours[geometry], theirs[geometry], atol=0.011)


@pytest.mark.parametrize(
    ("system", "orientation"),
    [
        ("tracab", "STATIC_HOME_AWAY"),
        ("opta", "BALL_OWNING_TEAM"),
        ("statsbomb", "HOME_AWAY"),
        ("sportec", "ACTION_EXECUTING_TEAM"),
    ],
)
def test_any_coordinates_and_orientation(sportec, system, orientation):
    tracking, events = sportec
    turned = tracking.transform(to_orientation=orientation).transform(to_coordinate_system=system)
    ours, theirs = pc.from_kloppy(turned, events), pc.from_kloppy(tracking, events)
    assert ours.passes["frame"].tolist() == theirs.passes["frame"].tolist()
    np.testing.assert_allclose(ours.frames.defenders, theirs.frames.defenders, atol=0.05)


def with_events(events, change):
    return dataclasses.replace(events, records=change([dataclasses.replace(e) for e in events]))


def test_a_failed_pass_takes_its_target_from_the_providers_record(sportec):
    tracking, events = sportec
    keeper = next(p for p in events.metadata.teams[1].players if p.starting_position.code == "GK")

    def name_the_keeper(records):
        failed = next(e for e in records if e.event_name == "pass" and not e.receiver_player)
        failed.raw_event = failed.raw_event | {"Recipient": keeper.player_id}
        return records

    dataset = pc.from_kloppy(tracking, with_events(events, name_the_keeper))
    assert dataset.passes.loc[1, ["completed", "target_id"]].tolist() == [False, keeper.player_id]


@pytest.mark.parametrize(("result", "state"), [("GOAL", "winning"), ("OWN_GOAL", "losing")])
def test_goals_give_the_score(sportec, result, state):
    tracking, events = sportec
    kick_off = events.find("pass")
    shared = {f.name: getattr(kick_off, f.name) for f in dataclasses.fields(domain.Event) if f.init}
    shared |= {"timestamp": timedelta(seconds=11), "result": domain.ShotResult[result]}
    goal = domain.ShotEvent(**shared, qualifiers=None)
    passes = pc.from_kloppy(tracking, with_events(events, lambda all: [*all, goal])).passes
    assert passes["game_state"][[0, 1, 3]].tolist() == ["drawing", "drawing", state]
    assert passes["lead_to_shot"].tolist() == [False, result == "GOAL", *[False] * 4]


def test_events_of_another_provider_are_joined_by_shirt(sportec):
    tracking, events = sportec
    teams = [dataclasses.replace(team) for team in events.metadata.teams]
    others = {}
    for team in teams:
        others |= {p: dataclasses.replace(p, player_id=p.player_id[::-1]) for p in team.players}
        team.players = [others[player] for player in team.players]
    passes = [
        dataclasses.replace(e, player=others[e.player], receiver_player=None)
        for e in events.find_all("pass")
    ]
    metadata = dataclasses.replace(events.metadata, teams=teams, provider=domain.Provider.OPTA)
    dataset = pc.from_kloppy(tracking, domain.EventDataset(records=passes, metadata=metadata))
    assert dataset.passes["player_id"].equals(pc.from_kloppy(*sportec).passes["player_id"])
    assert dataset.provider == "Sportec and Opta"


def test_a_saved_match_opens_again_and_is_never_overwritten(sportec, tmp_path):
    dataset = pc.from_kloppy(*sportec, folder=tmp_path, match_id=5)
    pd.testing.assert_frame_equal(pc.load_passes(tmp_path), pc.load_passes(dataset))
    assert len(pc.load_moves(dataset, dataset.passes, count=6)) == 6
    pc.from_kloppy(*sportec, folder=tmp_path, match_id=5)
    with pytest.raises(pc.DataError, match="already holds"):
        fewer = with_events(sportec[1], lambda records: records[1:])
        pc.from_kloppy(sportec[0], fewer, folder=tmp_path, match_id=5)
    assert len(pc.load_passes(tmp_path)) == 6


def test_what_does_not_belong_together_is_refused(sportec, tmp_path):
    tracking, events = sportec
    with pytest.raises(pc.PassChoiceError, match="not EventDataset and TrackingDataset"):
        pc.from_kloppy(events, tracking)
    files = kloppy_files()
    other = module("sportec").load_event(files / "sportec_events.xml", files / "sportec_meta.xml")
    with pytest.raises(pc.DataError, match="another match"):
        pc.from_kloppy(tracking, other)
    with pytest.raises(pc.DataError, match="passes has the player_id 4"):
        pc.from_kloppy(tracking, made_match()["passes"], folder=tmp_path)
    assert not any(tmp_path.iterdir())


def test_all_of_kloppys_position_codes(tmp_path):
    codes = sorted({position.code for position in domain.PositionType} - {"GK"})
    match, found = made_match(), {}
    for number, some in enumerate([codes[:20], codes[-20:]]):
        outfield = ~match["players"]["player_id"].isin([1, 21])
        match["players"].loc[outfield, "position"] = some
        players = pc.open_dataset(save(tmp_path / str(number), match, ".parquet")).players
        found |= dict(zip(some, players["position"][outfield].map(GROUP_OF), strict=True))
    assert all(found[code] in GROUP_OF.values() for code in codes)
    assert {found[code] for code in ("CDM", "LCM", "RCM", "CAM", "LAM", "RAM")} == {"midfield"}
    assert [found[code] for code in ("ST", "FB", "WM")] == ["forward", "wide_back", "winger"]


def test_a_skillcorner_match_agrees_with_our_own_reader(real_data):
    original = pc.open_dataset(real_data / "matches", matches=[2011166])
    (files,) = original.files.values()
    tracking = module("skillcorner").load(files.match, files.tracking, limit=2500, only_alive=False)
    theirs = original.passes[original.passes["frame"] <= tracking.frames[-1].frame_id]
    ours = pc.from_kloppy(tracking, theirs[["period", "frame", "player_id", "completed"]])
    assert len(theirs) > 20
    for name in ("position_group", "player_id"):
        assert ours.passes[name].fillna("").tolist() == theirs[name].fillna("").tolist()
    geometry = [*PLACE, "space_at_pass", "unit_spread"]
    np.testing.assert_allclose(ours.passes[geometry], theirs[geometry], atol=0.02)


# Each provider's loader, its files, and anything else that it needs.
PROVIDERS = {
    "Metrica": ("metrica.load_tracking_csv", "metrica_home.csv metrica_away.csv", {}),
    "PFF": (
        "pff.load_tracking",
        "pff_metadata_10517.json pff_rosters_10517.json pff_10517.jsonl",
        {},
    ),
    "Tracab": ("tracab.load", "tracab_meta.xml tracab_raw.dat", {}),
    "Second Spectrum": (
        "secondspectrum.load",
        "second_spectrum_fake_metadata.xml second_spectrum_fake_data.jsonl",
        {},
    ),
    "Stats Perform": (
        "statsperform.load_tracking",
        "statsperform_tracking_ma1.xml statsperform_tracking_ma25.txt",
        {"tracking_system": "sportvu", "pitch_length": 105, "pitch_width": 68},
    ),
    "Hawk-Eye": (
        "hawkeye.load",
        "hawkeye_1_1.football.samples.ball hawkeye_1_1.football.samples.centroids "
        "hawkeye_meta.json",
        {"limit": 200},
    ),
    "Signality": (
        "signality.load",
        "signality_meta_data.json signality_p2_raw_data_subset.json "
        "signality_venue_information.json",
        {},
    ),
    "SkillCorner": (  # the 2020 format, with nameless tracks
        "skillcorner.load",
        "skillcorner_match_data.json skillcorner_structured_data.json",
        {"limit": 500},
    ),
}


def load(provider, **more):
    loader, names, options = PROVIDERS[provider]
    name, function = loader.split(".")
    paths = [kloppy_files() / name for name in names.split()]
    paths = [[path] if "raw_data_subset" in path.name else path for path in paths]
    return getattr(module(name), function)(*paths, **options, **more)


def nearest_to_the_ball(frames):
    return min(
        (
            (frame.ball_coordinates.distance_to(data.coordinates), frame, player)
            for frame in frames
            for player, data in frame.players_data.items()
            if frame.ball_coordinates and data.coordinates and "anon" not in player.player_id
        ),
        key=lambda found: found[0],
    )[1:]


def one_pass(frame, player):
    mate = next(p for p in player.team.players if p in frame.players_data and p != player)
    row = {"period": frame.period.id, "frame": frame.frame_id, "completed": True}
    return pd.DataFrame([row | {"player_id": player.player_id, "target_id": mate.player_id}])


@pytest.mark.parametrize("provider", PROVIDERS)
def test_each_provider_is_where_kloppys_own_transform_puts_it(provider):
    tracking = load(provider)
    metres = tracking.transform(to_coordinate_system="secondspectrum")
    frame, player = nearest_to_the_ball([frame for frame in metres if frame.period.id <= 2])
    dataset = pc.from_kloppy(tracking, one_pass(frame, player))
    assert dataset.provider == provider
    assert pc.load_passes(dataset)["position"].notna().all()
    point, found = frame.players_data[player].coordinates, dataset.passes[PLACE].iloc[0]
    sign = 1 if frame.attacking_direction == domain.AttackingDirection.LTR else -1
    sign *= 1 if player.team.ground == domain.Ground.HOME else -1
    if provider == "Second Spectrum":  # its players are scattered at random
        sign = np.sign(found["carrier_x"] / point.x)
    assert found.tolist() == pytest.approx([sign * point.x, sign * point.y], abs=0.01)


def test_pffs_extra_time_is_on_the_pitch():
    native = load("PFF", coordinates="pff")
    passes = one_pass(*nearest_to_the_ball([frame for frame in native if frame.period.id == 3]))
    ours, theirs = (pc.from_kloppy(tracking, passes).frames for tracking in (load("PFF"), native))
    assert np.isfinite(ours.attackers).all()
    np.testing.assert_allclose(ours.attackers, theirs.attackers, atol=0.01)
