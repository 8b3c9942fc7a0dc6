import numpy as np
import pandas as pd
import pytest
from rating_tables import choices, misses
from scipy import stats

import passchoice as pc
from passchoice.reliability import agreement, clustered_mean, gains, passes_needed, split_half


def test_halves_alternate_a_players_own_matches_by_date():
    table = pd.DataFrame(
        {
            "player_id": [1, 1, 1, 1, 2],
            "match_id": [30, 10, 20, 20, 10],
            "date": ["2023-01-01", "2023-01-08", "2023-01-15", "2023-01-15", "2023-01-08"],
            "suboptimal": [False, True, False, True, False],
            "expected": 0.5,
        }
    )
    halves = split_half(table, fewest=1)
    assert halves.index.tolist() == [1]
    assert halves.loc[1].tolist() == pytest.approx([1 / 6, 3, -0.5, 1])
    assert split_half(table, fewest=2).empty
    assert np.isnan(agreement(halves).value)


def test_halves_of_the_needed_size_correlate_at_one_half():
    needed = passes_needed(pc.rate(choices(1500, 150, spread=0.3, seed=1)))
    table = choices(1500, 2 * round(needed.value), spread=0.3, seed=2)
    halves = split_half(table)
    result = agreement(halves)
    assert result.value == pytest.approx(0.5, abs=0.06)
    reference = stats.pearsonr(halves["odd"], halves["even"]).confidence_interval()
    assert [result.low, result.high] == pytest.approx(list(reference), abs=1e-6)


def test_without_a_player_effect_nothing_repeats_and_no_count_is_enough():
    table = choices(500, 100)
    result = agreement(split_half(table))
    assert result.low < 0 < result.high
    assert passes_needed(pc.rate(table)).high == np.inf


def test_a_higher_reliability_needs_more_passes():
    ratings = pc.rate(choices(200, 100, spread=0.4))
    assert passes_needed(ratings, 0.8).value == pytest.approx(4 * passes_needed(ratings).value)
    with pytest.raises(pc.PassChoiceError, match="between 0 and 1"):
        passes_needed(ratings, 80)


def test_equal_units_give_the_t_interval_of_their_means():
    table = choices(8, 200, spread=1.0).assign(role="all")
    row = clustered_mean(gains(table), table["role"], table["player_id"]).loc["all"]
    means = gains(table).groupby(table["player_id"]).mean()
    reference = stats.ttest_1samp(means, 0).confidence_interval()
    assert [row["low"], row["high"]] == pytest.approx(list(reference))


def test_roles_of_varied_players_are_not_called_different():
    table = choices(24_000, np.resize([5, 20, 60, 80], 24_000), spread=0.6)
    table["role"] = table["player_id"] // 12
    by_player = clustered_mean(gains(table), table["role"], table["player_id"])
    assert 0.03 < misses(by_player) < 0.07
    assert misses(pc.rate(table, by="role")) > 0.25


def test_one_unit_has_no_interval():
    table = choices(1, 30).assign(role="alone")
    row = clustered_mean(gains(table), table["role"], table["player_id"]).loc["alone"]
    assert row["value"] == pytest.approx(gains(table).mean())
    assert row[["low", "high"]].isna().all()
