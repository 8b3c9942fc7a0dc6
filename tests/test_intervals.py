"""The quick version of benchmarks/intervals.py: one null league, with its choices drawn afresh."""

import numpy as np
import pandas as pd
import pytest
from benchmarks.intervals import holds, planted_intervals

import passchoice as pc
from passchoice.defenders import rate_defenders
from passchoice.reliability import gains
from passchoice.simulate import Effects, simulate
from passchoice.teams import club_effects


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    folder = simulate(tmp_path_factory.mktemp("null"), 9, 7, Effects().without_people())
    return pc.open_dataset(folder)


@pytest.fixture(scope="module")
def league(dataset):
    return pc.load_passes(dataset)


def test_players_are_not_rated_on_how_many_options_they_had(league):
    rated = pc.with_expected(league)
    by_count = gains(rated).groupby(rated["realistic_options"].clip(upper=3)).mean()
    assert by_count.abs().max() < 0.02
    blind = pc.with_expected(league.drop(columns=["realistic_options", "chance_of_best"]))
    assert gains(blind)[rated["realistic_options"] == 1].mean() > 0.15


def test_one_player_in_twenty_is_flagged_on_every_measure(dataset, league):
    for rating in (pc.rate, pc.pressure_gap):
        held = [holds(rating(league, measure=name)) for name in ("best", "decision", "execution")]
        assert pd.concat(held).mean() == pytest.approx(0.95, abs=0.035)
    assert holds(rate_defenders(dataset, league)).mean() > 0.88


def test_on_three_matches_large_groups_allow_for_the_expectations_error(league):
    """Each match is judged by a model of the other two, whose luck is then part of its own."""
    rows = pc.modelled(league[league["match_id"].isin(league["match_id"].unique()[:3])])
    chance, rng = rows["chance_of_best"].clip(0.05, 0.95), np.random.default_rng(0)
    held = {"teams": [], "clubs": [], "roles": []}
    for _ in range(50):
        rated = pc.with_expected(rows.assign(suboptimal=rng.random(len(rows)) > chance))
        held["teams"] += [*holds(pc.rate(rated, "team"))]
        held["clubs"] += [*holds(club_effects(rated.assign(gain=gains(rated)), "gain").attack)]
        held["roles"] += [*holds(pc.rate(rated, "role", unit="player_id"))]
    assert pd.DataFrame(held).mean().tolist() == pytest.approx([0.95] * 3, abs=0.035)


def test_raw_and_shrunken_intervals_hold_what_was_planted(league):
    rng = np.random.default_rng(0)
    found = [(kind, held.mean()) for _ in range(8) for kind, held in planted_intervals(league, rng)]
    coverage = pd.DataFrame(found).groupby(0)[1].mean().drop("planted: roles, counting players")
    assert coverage.tolist() == pytest.approx([0.95] * 4, abs=0.04)
