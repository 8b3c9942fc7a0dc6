"""Decision, execution and pressure, on tables made by hand or with planted effects."""

import numpy as np
import pandas as pd
import pytest
from models.planted import planted_passes
from rating_tables import choices, misses

import passchoice as pc
from passchoice.ratings.pressure import passes_to_tell


def pressed(table, seed=0):
    """Two passes in five are under pressure, which spoils a third of everybody's best choices."""
    rng = np.random.default_rng(seed)
    under = rng.random(len(table)) < 0.4
    spoilt = under & (rng.random(len(table)) < 1 / 3)
    return table.assign(under_pressure=under, suboptimal=table["suboptimal"] | spoilt)


def test_a_gap_by_hand():
    table = pd.DataFrame(
        {
            "player_id": [1, 1, 1, 1, 2, 2, 2, 2, 3],
            "under_pressure": [True, True, False, False] * 2 + [False],
            "suboptimal": [False, False, False, True, True, True, False, False, True],
            "expected": 0.5,
        }
    )
    gaps = pc.pressure_gap(table)
    # Everybody finds the best option in 2 of 4 pressed passes and 3 of 5 free ones.
    assert gaps.loc[1, "gap"] == pytest.approx((1 - 0.5) - (0.5 - 0.6))
    assert gaps.loc[2, "gap"] == pytest.approx((0 - 0.5) - (1 - 0.6))
    assert gaps.loc[3, ["gap", "low", "high", "shrunk"]].isna().all()


def test_what_pressure_does_to_everybody_flags_one_player_in_twenty():
    gaps = pc.pressure_gap(pressed(planted_passes(30_000, players=800, player_sd=0.3)))
    assert 0.03 < misses(gaps.dropna()) < 0.07


def test_a_player_who_cracks_is_found_as_often_as_promised():
    table = pressed(choices(1000, 200)).drop(columns="expected").assign(suboptimal=False)
    cracks = (table["player_id"] % 2 - 0.5) * table["under_pressure"]
    table["suboptimal"] = np.random.default_rng(1).random(len(table)) < 0.5 + 0.4 * cracks
    gaps = pc.pressure_gap(table)
    assert gaps["gap"][1::2].mean() == pytest.approx(-0.2, abs=0.015)
    assert passes_to_tell(gaps, 0.2, power=misses(gaps)) == pytest.approx(200, rel=0.15)


def test_a_clubs_gaps_do_not_depend_on_who_else_is_shown():
    league = pressed(planted_passes(2000, players=20))
    few = pc.pressure_gap(league[league["player_id"] < 1005], league=league)
    pd.testing.assert_frame_equal(few, pc.pressure_gap(league).head(5))


@pytest.mark.parametrize(
    ("flag", "message"), [(False, "both under pressure and free"), (2, "true or false")]
)
def test_a_gap_needs_a_flag_that_varies(flag, message):
    with pytest.raises(pc.PassChoiceError, match=message):
        pc.pressure_gap(choices(5, 20).assign(under_pressure=flag))


def test_deciding_badly_and_passing_badly_are_told_apart():
    rng, count = np.random.default_rng(0), 12_000
    player, xpass = np.arange(count) % 30, rng.uniform(0.5, 0.95, count)
    stake = rng.lognormal(-5, 1, count)
    completed = rng.random(count) < xpass - 0.15 * (player == 1)
    table = pd.DataFrame(
        {
            "player_id": player,
            "match_id": np.arange(count) // 1200,
            "excluded": "short",
            "value_lost": 2 * stake * (rng.random(count) < 0.5 + 0.3 * (player == 0)),
            "usual_value_lost": stake,
            "value_at_stake": stake,
            "completed": completed,
            "execution": completed - xpass,
        }
    )
    decision, execution = (pc.rate(table, measure=name) for name in ("decision", "execution"))
    assert decision["shrunk"].idxmin() == 0 and execution["shrunk"].idxmin() == 1
    assert decision.loc[0, "low"] < -0.6 * stake.mean() < decision.loc[0, "high"] < 0
    assert execution.loc[1, "low"] < -0.15 < execution.loc[1, "high"] < 0
    assert decision.loc[1, "high"] > 0 and execution.loc[0, "high"] > 0


def test_shrunken_decisions_hold_for_players_with_much_and_with_little_at_stake():
    rng, player = np.random.default_rng(0), np.arange(60_000) % 600
    stake = np.array([0, 0.001, 0.02])[player % 3]
    flaw = rng.normal(0, 0.06, 600)[player]
    table = pd.DataFrame({"player_id": player, "value_at_stake": stake}).assign(
        value_lost=2 * stake * (rng.random(len(player)) < 0.5 + flaw), expected_decision=-stake
    )
    ratings, truth = pc.rate(table, measure="decision"), -2 * stake[:600] * flaw[:600]
    assert ratings["shrunk"][::3].isna().all()
    for kind in (1, 2):
        assert 0.02 < misses(ratings[kind::3], truth[kind::3], "shrunk_low", "shrunk_high") < 0.09


def test_an_unknown_measure_lists_the_valid_ones():
    with pytest.raises(pc.PassChoiceError, match="best, decision, execution"):
        pc.rate(choices(5, 20), measure="value_lost")
