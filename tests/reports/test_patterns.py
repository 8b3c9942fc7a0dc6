import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.proportion import proportions_ztest

from passchoice.reports import patterns

ROWS = pd.DataFrame({"match_id": np.arange(1200) % 3})
OWN = ROWS.index.to_series() < 300


def tossed(rng, chance=0.4):
    return pd.Series(rng.random(len(ROWS)) < chance)


def test_a_share_is_judged_as_statsmodels_judges_it():
    flag = tossed(np.random.default_rng(0), np.where(OWN, 0.6, 0.4))
    row = patterns.shares(ROWS, OWN, ~OWN, {"planted": flag}).loc["planted"]
    z, _ = proportions_ztest([flag[OWN].sum(), flag[~OWN].sum()], [300, 900])
    assert row["value"] / row["se"] == pytest.approx(z) and row["claim"] == 1


def test_luck_makes_a_claim_in_few_tables_however_many_rows():
    rng = np.random.default_rng(1)
    tables = [
        patterns.shares(ROWS, OWN, ~OWN, {n: tossed(rng) for n in "abcde"}) for _ in range(50)
    ]
    assert sum(table["claim"].any() for table in tables) <= 6  # 11 without the higher bar


def test_one_odd_match_is_no_pattern():
    rows = pd.DataFrame({"match_id": np.arange(1200) % 6})
    flag = tossed(np.random.default_rng(2), np.where(OWN & (rows["match_id"] == 0), 1, 0.1))
    assert patterns.shares(rows, OWN, ~OWN, {"": flag})["claim"].tolist() == [0]
    assert patterns.shares(rows * 0, OWN, ~OWN, {"": flag})["claim"].tolist() == [1]


def test_too_few_passes_give_no_row():
    few = ROWS.index.to_series() < patterns.FEWEST - 1
    assert patterns.shares(ROWS, few, ~few, {"": few}).empty
