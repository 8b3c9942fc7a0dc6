"""What Python hands to the widgets. tests/browser drives them."""

import base64
import dataclasses
import itertools
import json
import re
import zlib

import numpy as np
import pandas as pd
import pytest

import passchoice as pc
from passchoice import cards
from passchoice.columns import FRESH_SECONDS
from passchoice.plots import pitch, widgets
from passchoice.plots.widgets import scene

KEY = ["match_id", "event_id"]
NOTHING_REALISTIC = pc.Settings(xpass=1)


@pytest.fixture(scope="module")
def sample():
    return pc.open_dataset("sample")


@pytest.fixture(scope="module")
def few(sample):
    return sample.subset(list(sample.files)[:6])


def check_game(dataset, settings):
    """Every verdict of a game, worked out again from the option table."""
    rounds = widgets.make_the_call(dataset, settings).data["rounds"]
    passes = pc.load_passes(dataset, settings).set_index(KEY)
    options = pc.load_options(dataset, settings).set_index(KEY)
    for situation in rounds:
        row = passes.loc[situation["match_id"], situation["event_id"]]
        assert pd.isna(row["excluded"])
        shown = options.loc[[row.name]].query("open")
        assert len(situation["options"]) == len(shown) >= 2
        assert shown.query("~chosen")["seconds_since_valued"].abs().max() < FRESH_SECONDS
        for option in situation["options"]:
            forgone = round(max(row["best_xthreat"] - option["xthreat"], 0), 6)
            assert option["ptr"] == pytest.approx(forgone)
            assert option["suboptimal"] == (forgone > settings.min_ptr)
            assert option["overreach"] == (forgone == 0 and option["xpass"] <= settings.xpass)
            if option["chosen"]:
                assert option["ptr"] == row["ptr"]
    return passes.loc[[(one["match_id"], one["event_id"]) for one in rounds]].reset_index()


def test_game_has_ten_separate_moves_with_both_verdicts(sample):
    rows = check_game(sample, pc.Settings())
    assert len(pc.fresh(rows)) == len(rows) == 10
    assert 3 <= rows["suboptimal"].sum() <= 7
    for first, second in itertools.combinations(rows.itertuples(), 2):
        assert first.match_id != second.match_id or abs(first.frame - second.frame) > 50


@pytest.mark.parametrize(
    "changes",
    [{"definition": "published"}, {"xpass": 0.85, "min_ptr": 0.003}, {"option_score": 0.7}],
)
def test_game_follows_the_settings(few, changes):
    assert len(check_game(few, pc.Settings(**changes)))


def test_game_on_real_matches(real_data):
    dataset = pc.open_dataset(real_data, matches=[2011166])
    assert len(check_game(dataset, pc.Settings(definition="published"))) == 10


def test_short_game_says_so(sample):
    game = widgets.make_the_call(sample.subset(list(sample.files)[:1]), pc.Settings(min_duration=4))
    rounds = len(game.data["rounds"])
    assert 0 < rounds < 10
    assert f"only {rounds} of the 10" in game.html


def test_thin_data_gets_a_sentence(few):
    sweep = pc.sweep(few, "xpass", [], NOTHING_REALISTIC)
    for widget in [
        widgets.make_the_call(few, NOTHING_REALISTIC),
        widgets.threshold_explorer(few, NOTHING_REALISTIC),
        widgets.sweep_slider(few, sweep),
        widgets.player_finder(few, pd.DataFrame(), pd.DataFrame()),
    ]:
        assert re.fullmatch(r"<div[^>]*><p>[^<]+\.</p></div>", widget._repr_html_())


def test_film_is_the_tracking_to_a_decimetre_with_gaps_left_blank(few):
    move = pc.load_moves(few, pc.modelled(pc.load_passes(few)), before=1, after=2, whole=True)[0]
    carrier = move.tracking[move.tracking["player_id"] == move.row["player_id"]]
    film = scene.film(move.tracking.drop(carrier.index[0]))
    track = next(one for one in film["players"] if one["player_id"] == move.row["player_id"])
    assert film["pass_frame"] == 10
    assert track["x"][0] is None
    assert np.array(track["y"][1:]) / 10 == pytest.approx(carrier["y"].to_numpy()[1:], abs=0.051)


def test_a_faster_film_is_thinned_around_the_pass_and_keeps_time_across_a_gap():
    seconds = np.delete(np.arange(-25, 26), range(30, 40)) / 25
    tracking = pd.DataFrame({"seconds": seconds, "x": 10 * seconds})
    film = scene.film(tracking.assign(y=0, player_id="DFL-1", attacking=True))
    (x,) = (player["x"] for player in film["players"])
    assert (film["fps"], x[film["pass_frame"]], x[-1]) == (12.5, 0, 96)
    assert x.count(None) == 5
    assert len(x) == 25


def test_explorer_draws_the_pass_it_is_given(few):
    row = pc.modelled(pc.load_passes(few)).iloc[7]
    data = widgets.threshold_explorer(few, row=row).data
    step = next(step for step in data["steps"] if step["value"] == 0.68)
    assert (data["event_id"], step["ptr"]) == (row["event_id"], row["ptr"])
    assert len(step["in_lane"][data["widths"].index(4)]) == row["lane_defenders"]


def test_finder_of_a_season_is_light(few):
    passes = pc.load_passes(few, pc.Settings(keep_overreach=True))
    ratings = pc.rate(pc.modelled(passes).assign(expected=0.5), "player_id")
    players, misses = cards.player_table(passes, ratings), cards.costliest_misses(passes)
    ids = pd.Index(range(1_000_000, 1_000_900), name="player_id")
    players = players.sample(len(ids), replace=True, random_state=0).set_axis(ids)
    misses = misses.sample(5 * len(ids), replace=True, random_state=0)
    finder = widgets.player_finder(few, players, misses.assign(player_id=ids.repeat(5)))
    assert len(json.loads(zlib.decompress(base64.b64decode(finder.data["misses"])))["ptr"]) == 4500
    assert len(finder.html.encode()) < 250_000
    assert "Simulated data." in finder.html


def test_two_columns_are_enough_to_draw_a_pass(few):
    passes, options = pc.load_passes(few), pc.load_options(few)
    row = pc.fresh(passes[~passes["completed"]], "top").nlargest(1, "value_lost").iloc[0]
    keys = row[KEY]
    _, ax = pitch.one_pass(keys, pc.load_scene(few, keys), options, by="value")
    (carrier,) = (line.get_xydata() for line in ax.lines if line.get_label() == "Carrier")
    assert carrier.tolist() == [[row["carrier_x"], row["carrier_y"]]]
    for data in [
        widgets.animate(few, keys, by="value").data,
        widgets.loss_slider(few, row=keys).data,
    ]:
        (best,) = (option["player_id"] for option in data["options"] if option["best"])
        assert (data["name"], data["played"]) == (row["player_name"], "lost")
        assert best == row["top_player_id"]
    assert widgets.threshold_explorer(few.subset([row["match_id"]]), row=keys).data["steps"]


def test_a_move_in_the_ranking_is_among_those_ranked_both_times():
    dataset = pc.open_dataset("sample", matches=[9010001])
    sweep = pc.sweep(dataset, "xpass", [0.9])
    ranks = {0.68: {1: 1, 2: 2, 3: 3, 4: 4}, 0.9: {4: 1, 9: 2, 3: 3}}
    rows = [(value, who, rank) for value in ranks for who, rank in ranks[value].items()]
    players = pd.DataFrame(rows, columns=["value", "player_id", "rank"]).assign(above_expected=0.0)
    step = widgets.sweep_slider(dataset, dataclasses.replace(sweep, players=players)).data["steps"][
        1
    ]
    assert [player["risen"] for player in step["players"]] == [1, None, -1]
