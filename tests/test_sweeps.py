import dataclasses

import numpy as np
import pandas as pd
import pytest

import passchoice as pc
from passchoice.columns import FLAGS, NUMERIC
from passchoice.simulate import Effects, simulate
from passchoice.sweeps import THRESHOLDS, _counts, _rank_moves, sweep_counts

LOW_FLOOR = pc.Settings(min_passes=40, min_matches=2)
MOVED = {"xpass": 0.8, "option_score": 0.8, "lane_width": 7, "min_duration": 1.2, "min_ptr": 0.002}
MOVED |= {"pressure_seconds": 1.0, "loss_weight": 2.0}


@pytest.fixture(scope="module")
def league(tmp_path_factory):
    effects = Effects(player_sd=0.8)
    return pc.open_dataset(simulate(tmp_path_factory.mktemp("league"), 9, 5, effects))


def test_the_change_in_the_rate_is_split_as_worked_by_hand():
    before = pd.Series([True, True, False, False, False], index=[*"abcde"])
    after = pd.Series([False, True, False, True, True, True], index=[*"abcfgh"])
    row = _counts({1: before, 2: after}, baseline=1).loc[2]
    assert row[["passes", "left", "joined", "flipped"]].tolist() == [6, 2, 3, 1]
    # Among a, b and c the rate falls from 2/3 to 1/3, while overall it rises from 2/5 to 4/6.
    assert row.verdict_change == pytest.approx(-1 / 3)
    assert row.sample_change == pytest.approx(4 / 6 - 2 / 5 + 1 / 3)


def test_ranks_are_compared_only_among_players_who_are_in_both():
    before = pd.DataFrame({"player_id": [9, 1, 2, 3, 4], "rank": [1, 2, 3, 4, 5]})
    after = pd.DataFrame({"player_id": [2, 1, 3, 8, 4], "rank": [1, 2, 3, 4, 5]})
    moves = _rank_moves(before, after)
    assert moves == pytest.approx({"players": 4, "rank_correlation": 0.8, "rank_shift": 0.5})


@pytest.mark.parametrize(
    ("name", "definition"), [*((name, "at-pass") for name in THRESHOLDS), ("xpass", "published")]
)
def test_a_sweep_gives_what_starting_afresh_gives(league, name, definition):
    settings, value = LOW_FLOOR.replace(definition=definition), MOVED[name]
    result = pc.sweep(league, name, [value], settings)
    baseline = pc.modelled(pc.load_passes(league, settings))
    afresh = pc.modelled(pc.load_passes(league, settings.replace(**{name: value})))

    row = result.summary.loc[value]
    assert (row.passes, row.suboptimal_rate) == (len(afresh), afresh.suboptimal.mean())
    assert row.passes == len(baseline) - row.left + row.joined
    change = afresh.suboptimal.mean() - baseline.suboptimal.mean()
    assert row.sample_change + row.verdict_change == pytest.approx(change)

    fit = pc.fit_gam(afresh)
    units = (baseline[NUMERIC].std() / afresh[NUMERIC].std()).reindex(NUMERIC + FLAGS).fillna(1)
    ratios = result.odds_ratios.query("value == @value").set_index("predictor")
    expected = np.exp(-fit.coefficients.log_odds[units.index] * units)
    assert ratios.odds_ratio_best.to_dict() == pytest.approx(expected.to_dict())

    ratings = pc.rate(afresh)
    top = ratings.query("passes >= 40 and matches >= 2").shrunk.sort_values(ascending=False)
    players = result.players.query("value == @value")
    assert len(top) > 5 and players.player_id.tolist() == top.index.tolist()
    assert players.above_expected.tolist() == pytest.approx(top.tolist())


def test_each_threshold_acts_only_where_it_can(league):
    lane, duration, forgiven = (
        sweep_counts(league, name) for name in ("lane_width", "min_duration", "min_ptr")
    )
    assert not lane[["left", "joined", "flipped", "sample_change"]].any(axis=None)
    assert not duration[["flipped", "verdict_change"]].any(axis=None)
    assert duration.joined[0] > 0 and duration.left[2] > 0
    assert not forgiven[["left", "joined", "sample_change"]].any(axis=None)
    assert forgiven.flipped[0.001] > 0


def test_pressure_and_risk_move_their_own_measures_and_no_verdict(league):
    pressure = sweep_counts(league, "pressure_seconds", [0, 10])
    assert pressure.under_pressure_rate[[0, 10]].tolist() == [0, 1]
    risk = pc.sweep(league, "loss_weight", [8], LOW_FLOOR, measure="decision").summary
    assert risk.value_lost[8] != risk.value_lost[1] and risk.rank_correlation[8] < 0.99
    assert not pressure.flipped.any() and not risk.flipped.any()


def test_a_threshold_that_changes_nothing_moves_nothing(league):
    result = pc.sweep(league, "min_ptr", [1e-7], LOW_FLOOR)
    row = result.summary.loc[1e-7]
    assert (row.flipped, row.rank_shift, row.rank_correlation) == (0, 0, pytest.approx(1))


def test_ranks_that_hang_on_the_threshold_are_seen_to_move(league):
    """Plant it: for half the players, every teammate not chosen becomes a risky pass."""
    carriers = league.passes.player_id.to_numpy()[league.options.pass_row]
    risky = (carriers % 2 == 0) & ~league.options.chosen
    options = league.options.assign(
        xpass=league.options.xpass.where(~risky, lambda x: x.clip(0, 0.7))
    )
    planted = dataclasses.replace(league, options=options)
    plain, moved = (pc.sweep(d, "xpass", [0.72], LOW_FLOOR).summary for d in (league, planted))
    assert plain.rank_correlation[0.72] > 0.95 and moved.rank_correlation[0.72] < 0.8


def test_extreme_thresholds_give_missing_values(league):
    result = pc.sweep(league, "xpass", [1.0], LOW_FLOOR)
    assert result.summary.passes[1.0] == 0
    assert result.summary.loc[1.0, ["suboptimal_rate", "rank_correlation"]].isna().all()
    missing = result.odds_ratios.odds_ratio_best.isna()
    assert missing.equals(result.odds_ratios.value == 1.0)
    assert set(result.players.value) == {0.68}

    nothing = pc.sweep(league, "min_ptr", settings=pc.Settings(xpass=1.0))
    assert nothing.players.empty and nothing.odds_ratios.odds_ratio_best.isna().all()


def test_nobody_is_ranked_below_the_floor(league):
    result = pc.sweep(league, "lane_width", [2])
    assert result.players.empty and result.summary.rank_correlation.isna().all()


def test_values_are_sorted_and_can_be_looked_up(league):
    counts = sweep_counts(league, "min_duration", np.arange(0.9, 0.25, -0.2))
    assert counts.index.tolist() == [0.3, 0.5, 0.7, 0.9]
    assert sweep_counts(league, "option_score", [0.8, None]).index.tolist() == [0.6, 0.8]


@pytest.mark.parametrize(
    ("name", "values", "message"),
    [
        ("x_pass", None, "Choose from xpass, option_score"),
        ("xpass", [60, 70], "write 0.6"),
        ("xpass", 0.7, "as a list"),
        ("xpass", pc.Settings(), "settings after them"),
    ],
)
def test_a_mistake_is_named(league, name, values, message):
    with pytest.raises(pc.PassChoiceError, match=message):
        pc.sweep(league, name, values)


def test_the_real_matches_start_from_their_reference_counts(real_data):
    row = sweep_counts(real_data, "xpass", []).loc[0.68]
    assert (row.passes, row.suboptimal_rate) == (942, 492 / 942)
