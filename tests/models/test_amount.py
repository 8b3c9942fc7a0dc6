import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit

import passchoice as pc
from passchoice.models.amount import fit_amount, threat_forgone, with_stakes

TERMS = ["often", "much", "idle"]


def planted(count=6000, effect=1.0, seed=0):
    """`often` drives the chance of a miss, `much` its size, and `idle` nothing."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(count, 3)), columns=TERMS)
    chance = expit(0.2 + 0.7 * effect * table.often)
    mean = expit(-5.5 + 0.8 * effect * table.much)
    precision = np.exp(5.8 - 0.6 * effect * table.much)
    table["suboptimal"] = random.random(count) < chance
    size = random.beta(mean * precision, (1 - mean) * precision)
    return table.assign(ptr=size * table.suboptimal, truth=chance * mean)


def test_each_half_finds_what_was_planted_in_it():
    table = planted()
    fit = fit_amount(table, TERMS)
    assert fit.miss.coefficients.log_odds.tolist() == pytest.approx([0.7, 0, 0], abs=0.08)
    assert fit.coefficients.logit.tolist() == pytest.approx([0, 0.8, 0], abs=0.05)
    assert fit.log_precision.tolist() == pytest.approx([5.8, 0, -0.6, 0], abs=0.08)
    assert (fit.predict(table) / table.truth - 1).abs().mean() < 0.05


def test_with_nothing_planted_about_one_interval_in_twenty_excludes_no_effect():
    fits = [fit_amount(planted(600, 0, seed), TERMS).coefficients for seed in range(80)]
    rows = pd.concat(fits)
    assert 0.02 < ((rows.low > 1) | (rows.high < 1)).mean() < 0.1


def test_residuals_are_normal_only_when_the_beta_is_right():
    table = planted()
    assert stats.kstest(fit_amount(table, TERMS).residuals(table), "norm").pvalue > 0.05
    table.loc[::30, "ptr"] = (table.ptr[::30] * 30).clip(upper=0.9)
    assert stats.kstest(fit_amount(table, TERMS).residuals(table), "norm").pvalue < 1e-6


def test_a_predictor_that_copies_another_or_never_varies_changes_nothing():
    table = planted(2000).assign(copy=lambda t: 2 * t.much, same=1.0)
    plain, padded = fit_amount(table, TERMS), fit_amount(table, [*TERMS, "copy", "same"])
    assert padded.coefficients.index.tolist() == TERMS
    assert padded.size(table).tolist() == pytest.approx(plain.size(table).tolist())


def test_bad_tables_are_refused():
    with pytest.raises(pc.TooLittleData, match="too few to model their size"):
        fit_amount(planted(50), TERMS)
    with pytest.raises(pc.DataError, match="between 0 and 1"):
        fit_amount(planted().eval("ptr = 100 * ptr"), TERMS)
    with pytest.raises(pc.DataError, match="no column named goal_distance"):
        fit_amount(planted())


def test_the_stakes_of_one_pass():
    row = {"pitch_length": 106, "best_x": 41, "best_y": -5, "realistic_options": 4}
    added = with_stakes(pd.DataFrame([row])).iloc[0]
    assert (added.goal_distance, added.blind_chance) == (13, 0.25)


def test_threat_forgone_by_hand():
    table = pd.DataFrame(
        {
            "team": [*"AAAABB"],
            "ptr": [0.03, 0.01, 0.0005, 0.5, 0.02, 0],
            "suboptimal": [True, True, False, True, True, False],  # the third is forgiven
            "excluded": [None, None, None, "short", None, None],
        }
    )
    result = threat_forgone(table, "team", pd.Series([1, 1, 1, 9, 2, 1]) / 1000)
    assert result[["passes", "misses"]].to_numpy().tolist() == [[3, 2], [2, 1]]
    assert result.per_100.tolist() == pytest.approx([4 / 3, 1])
    assert result.ratio.tolist() == pytest.approx([4 / 3, 2 / 3])  # each is expected to lose 0.03
    assert result.low.isna().all()


@pytest.mark.parametrize("size", [60, 400])
def test_intervals_cover_the_truth_when_groups_are_alike(size):
    table = planted(500 * size).assign(team=np.arange(500 * size) // size)
    result = threat_forgone(table, "team", table.truth)
    truth = 100 * table.truth.mean()
    assert 0.92 < ((result.low < truth) & (truth < result.high)).mean() < 0.985
    assert 0.92 < ((result.ratio_low < 1) & (result.ratio_high > 1)).mean() < 0.985


def test_a_wasteful_group_stands_out_and_one_with_more_at_stake_does_not():
    table = planted(20_000)
    table["team"] = np.select(
        [table.index < 1000, table.much > 1], ["wasteful", "attacking"], "rest"
    )
    table.loc[table.team == "wasteful", "ptr"] *= 1.5
    result = threat_forgone(table, "team", fit_amount(table, TERMS).predict(table))
    assert result.low["attacking"] > 2 * result.high["rest"]
    assert result.ratio_low["attacking"] < 1 < result.ratio_high["attacking"]
    assert result.ratio_low["wasteful"] > 1.1


def test_on_real_matches_the_expected_ptr_adds_up_to_the_observed(real_data):
    passes = pc.load_passes(real_data)
    expected, rows = fit_amount(passes).predict(passes), pc.modelled(passes)
    assert expected[rows.index].sum() == pytest.approx(rows.ptr.sum(), rel=0.05)
