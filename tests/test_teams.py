from itertools import permutations

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from rating_tables import misses

from passchoice.teams import club_effects

ATTACK = pd.Series([0.3, 0.1, 0.0, -0.1, -0.1, -0.2], index=list("ABCDEF"))


def season(seed=0, attack=ATTACK, clubs="ABCDEF"):
    """Attacks may differ and defences never do. Each side has good and bad days."""
    rng = np.random.default_rng(seed)
    sides = pd.DataFrame(
        [
            (f"{home}{away}", *side)
            for home, away in permutations(clubs, 2)
            for side in [(home, away), (away, home)]
        ],
        columns=["match_id", "team", "opponent"],
    )
    sides["mean"] = sides["team"].map(attack).fillna(0) + rng.normal(0, 0.05, len(sides))
    table = sides.loc[sides.index.repeat(rng.integers(80, 160, len(sides)))]
    return table.assign(gain=table["mean"] + rng.normal(0, 0.45, len(table)))


def test_it_matches_weighted_least_squares():
    table = season()
    sides = table.groupby(["match_id", "team", "opponent"], as_index=False)["gain"]
    sides = sides.agg(gain="mean", passes="size")
    fit = smf.wls("gain ~ C(team, Sum) + C(opponent, Sum)", sides, weights=sides["passes"]).fit()
    reference = np.column_stack([fit.params, fit.conf_int()])
    attack, defence, adjusted = club_effects(table, "gain")
    assert adjusted
    assert attack[["value", "low", "high"]].to_numpy()[:5] == pytest.approx(reference[1:6])
    assert defence[["value", "low", "high"]].to_numpy()[:5] == pytest.approx(reference[6:])


def test_planted_attacks_are_covered_and_leave_no_trace_on_defences():
    fits = [club_effects(season(seed), "gain") for seed in range(60)]
    assert 0.02 < np.mean([misses(fit.attack, ATTACK) for fit in fits]) < 0.09
    assert 0.02 < np.mean([misses(fit.defence) for fit in fits]) < 0.09
    # The boldest attack never meets itself, which would flatter its defence by 0.06.
    assert abs(np.mean([fit.defence.loc["A", "value"] for fit in fits])) < 0.01


@pytest.mark.parametrize(
    "table",
    [season(clubs="AB"), pd.concat([season(clubs="ABCD"), season(clubs="WXYZ")])],
    ids=["two matches", "two leagues that never meet"],
)
def test_without_enough_links_it_gives_plain_averages(table):
    attack, _, adjusted = club_effects(table, "gain")
    assert not adjusted
    plain = table.loc[table["team"] == "A", "gain"].mean() - table["gain"].mean()
    assert attack.loc["A", "value"] == pytest.approx(plain)
    assert (attack["low"] < attack["high"]).all()
