"""Expected value, pressure, and a rule of the user's own."""

import numpy as np
import pandas as pd
import pytest
from tiny_match import A, B, TinyMatch, a_pass, option

import passchoice as pc
from passchoice import values


@pytest.fixture
def match(tmp_path, monkeypatch):
    """Opens a match of these passes, in which every lost ball has a risk of 0.02."""
    monkeypatch.setattr(values, "risk", lambda carrier, *_: np.full(len(carrier), 0.02))
    return lambda *passes: pc.open_dataset(TinyMatch(*passes).write(tmp_path))


BOLD = a_pass(option(A, 0.1, 0.5), option(B, 0.03, 0.9, chosen=True), pass_outcome="successful")


def test_value_lost_and_execution_worked_by_hand(match):
    dataset = match(BOLD)
    # A: 0.5 × 0.1 − 0.5 × 0.02. B: 0.9 × 0.03 − 0.1 × 0.02.
    assert pc.load_options(dataset).expected_value.tolist() == pytest.approx([0.04, 0.025])
    row = pc.load_passes(dataset).iloc[0]
    assert (row.ptr, row.best_player_id, row.top_player_id) == (0, B, A)
    assert (row.value_lost, row.execution) == pytest.approx((0.015, 0.1))

    wary = pc.load_passes(dataset, pc.Settings(loss_weight=4)).iloc[0]
    assert (wary.value_lost, wary.top_player_id) == (0, B)
    assert wary.chosen_value == pytest.approx(0.027 - 0.008)


@pytest.mark.parametrize(
    ("spec", "reason", "lost"),
    [
        (a_pass(option(A, 0.1, 0.5, chosen=True), option(B, 0.03)), "overreach", 0),
        (BOLD | {"one_touch": True}, "short", 0.015),
        (
            a_pass(option(A, 0.1, 0.5), option(B, 0.03, 0.5, chosen=True)),
            "no_realistic_option",
            0.035,
        ),
    ],
)
def test_passes_that_ptr_drops_still_get_their_value_lost(match, spec, reason, lost):
    row = pc.load_passes(match(spec)).iloc[0]
    assert (row.excluded, row.value_lost) == (reason, pytest.approx(lost))


def test_a_closed_option_costs_nothing(match):
    closed = option(A, 0.1, passing_option_at_pass_moment=False)
    assert pc.load_passes(match(a_pass(closed, option(B, 0.01, chosen=True)))).value_lost[0] == 0


def test_pressure_is_the_time_that_the_nearest_opponent_needs(match):
    dataset = match(a_pass(), a_pass(absent=[13]), a_pass(absent=[11, 12, 13, 14, 15]))
    passes = pc.load_passes(dataset)
    assert passes.seconds_to_pressure[:2].tolist() == pytest.approx([0.3 + 2 / 4.5, 0.3 + 9 / 4.5])
    assert passes.under_pressure.tolist() == [True, False, pd.NA]
    assert not pc.load_passes(dataset, pc.Settings(pressure_seconds=0.7)).under_pressure[0]


def test_only_misses_valued_in_the_frame_of_the_pass_are_fresh(match):
    stale = option(A, 0.05, peak_passing_option_frame=110)
    chosen_early = option(A, 0.05, chosen=True, peak_passing_option_frame=170)
    passes = pc.load_passes(
        match(a_pass(stale, option(B, 0.01, chosen=True)), a_pass(), a_pass(chosen_early))
    )
    assert passes.best_valued_ago.tolist() == [1, 0, 0]
    for which in ("best", "top"):
        assert pc.fresh(passes, which).event_id.tolist() == ["8_1", "8_2"]


def test_a_users_rule_moves_the_best_option_its_verdict_and_its_predictors(match):
    dataset = match(BOLD)
    row = pc.load_passes(dataset, score=lambda options: options.expected_value).iloc[0]
    assert (row.best_player_id, row.ptr, row.suboptimal) == (A, 0.015, True)
    assert (row.best_distance, row.lane_defenders) == (20, 1) and pd.isna(row.excluded)

    nearest = pc.load_options(dataset, score=lambda options: -options.distance)
    assert nearest.player_id[nearest.best].tolist() == [B]
    ruled_out = pc.load_passes(dataset, score=lambda o: o.xthreat.where(o.distance < 15)).iloc[0]
    assert (ruled_out.best_player_id, ruled_out.realistic_options) == (B, 1)


@pytest.mark.parametrize("rule", [lambda o: 1.0, lambda o: o.player_name, lambda o: o.xpass[:1]])
def test_a_rule_must_score_every_option(match, rule):
    with pytest.raises(pc.PassChoiceError, match="for each row of the option table"):
        pc.load_passes(match(BOLD), score=rule)


@pytest.mark.parametrize("setting", [{}, {"values": "own"}, {"definition": "published"}])
def test_on_real_matches_every_valued_pass_loses_what_the_option_table_says(real_data, setting):
    dataset, settings = pc.open_dataset(real_data), pc.Settings(**setting)
    passes = pc.load_passes(dataset, settings).set_index(["match_id", "event_id"])
    options = pc.load_options(dataset, settings).set_index(["match_id", "event_id"])
    value = options.xpass * options.xthreat - (1 - options.xpass) * options.risk
    lost = (value.groupby(level=[0, 1]).max() - value[options.chosen]).dropna()
    assert len(lost) == passes.chosen_xpass.count() == passes.value_lost.count() > 1900
    np.testing.assert_allclose(passes.value_lost[lost.index], lost, atol=1e-12)


@pytest.mark.parametrize(
    ("definition", "group"), [("at-pass", "midfield"), ("published", "winger")]
)
def test_only_the_published_definition_makes_lm_a_winger(tmp_path, definition, group):
    match = TinyMatch()
    match.match["players"][0]["player_role"]["acronym"] = "LM"
    passes = pc.load_passes(match.write(tmp_path), pc.Settings(definition=definition))
    assert passes.position_group[0] == group
