"""How often each 95% interval holds the truth, over simulated leagues in which nobody differs.

    python tests/benchmarks/intervals.py --leagues 24

Each league of 30 matches is also cut into sets of three. Prints a table, and fails if a kind of
interval is outside 93 to 97% by more than the luck of this many leagues.
"""

import argparse
import tempfile
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from scipy import special

import passchoice as pc
from passchoice.defenders import rate_defenders
from passchoice.reliability import gains
from passchoice.simulate import Effects, simulate
from passchoice.teams import club_effects

MEASURES = ("best", "decision", "execution")
GROUPS = {"players": "player_id", "roles": "role", "teams": "team"}
PLANTED_SD = 0.33  # log odds, as among the sample's players


def holds(table, truth=0.0, prefix=""):
    """Whether each interval that is given holds the truth."""
    table = table.assign(truth=truth).dropna(subset=f"{prefix}low")
    return table["truth"].between(table[f"{prefix}low"], table[f"{prefix}high"])


def null_intervals(passes):
    """Every rating of passers, where the truth is zero."""
    for measure in MEASURES:
        rated = pc.with_expected(passes, measure=measure)
        for name, by in GROUPS.items():
            yield f"{measure}: {name}", holds(pc.rate(rated, by, measure=measure))
        by_player = pc.rate(rated, "role", measure=measure, unit="player_id")
        yield f"{measure}: roles, counting players", holds(by_player)
        yield f"{measure}: pressure gaps", holds(pc.pressure_gap(rated, measure=measure))
        clubs = club_effects(rated.assign(gain=gains(rated, measure)), "gain")
        yield f"{measure}: attacks and defences", pd.concat(map(holds, clubs[:2]))


def planted_intervals(passes, rng):
    """Choices drawn afresh, by players who differ while their roles do not.

    A shrunken interval is centred near zero, so only a league like this can find fault with it.
    """
    rows = pc.with_expected(passes)
    usual, player, pressed = rows.pop("expected"), rows["player_id"], rows["under_pressure"]

    def drawn(weight):
        effect = pd.Series(rng.normal(0, PLANTED_SD, player.nunique()), player.unique())
        chance = special.expit(special.logit(usual) + weight * player.map(effect))
        return rows.assign(suboptimal=rng.random(len(rows)) > chance), chance - usual

    table, added = drawn(1.0)
    table, truth = pc.with_expected(table), (added - added.mean()).groupby(player).mean()
    ratings = pc.rate(table)
    yield "planted: players", holds(ratings, truth)
    yield "planted: players, shrunken", holds(ratings, truth, "shrunk_")
    yield "planted: roles, counting players", holds(pc.rate(table, "role", unit="player_id"))

    table, added = drawn(pressed.astype(float))
    truth = (added - added[pressed].mean())[pressed].groupby(player).mean()
    gaps = pc.pressure_gap(table)
    yield "planted: pressure gaps", holds(gaps, truth)
    yield "planted: pressure gaps, shrunken", holds(gaps, truth, "shrunk_")


def defender_intervals(dataset, passes):
    for name in ("players", "teams"):
        yield f"defenders: {name}", holds(rate_defenders(dataset, passes, by=GROUPS[name]))


def one_league(folder, seed):
    """For each kind of interval and size of data, how many were given and how many held."""
    if not (folder / "truth.json").exists():
        simulate(folder, 30, seed, Effects().without_people())
    dataset, rng = pc.open_dataset(folder, jobs=1), np.random.default_rng(seed)
    league, ids = pc.load_passes(dataset), dataset.matches["match_id"].to_numpy()
    rows = []
    for matches in [ids, *rng.permutation(ids).reshape(-1, 3)[:3]]:
        passes = league[league["match_id"].isin(matches)]
        for kind, held in [
            *null_intervals(passes),
            *planted_intervals(passes, rng),
            *defender_intervals(dataset, passes),
        ]:
            rows.append((kind, len(matches), seed, len(held), held.sum()))
    return pd.DataFrame(rows, columns=["kind", "matches", "league", "intervals", "held"])


def summary(counts):
    """The `coverage` of each kind, with a 95% `margin` that takes leagues as the unit."""
    leagues = counts.groupby(["kind", "matches", "league"], sort=False).sum()
    kinds = leagues.groupby(["kind", "matches"], sort=False)
    table = kinds.sum()
    coverage = table.pop("held") / table["intervals"]
    gaps = leagues["held"] - leagues["intervals"] * coverage
    scatter = gaps.groupby(["kind", "matches"]).std() * np.sqrt(kinds.size())
    scatter = np.maximum(scatter, np.sqrt(table["intervals"] * 0.95 * 0.05))
    return table.assign(coverage=coverage, margin=1.96 * scatter / table["intervals"])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--leagues", type=int, default=24)
    parser.add_argument("--first-seed", type=int, default=100)
    parser.add_argument("--folder", type=Path, help="keep the leagues here, for another run")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = given.folder or Path(scratch)
        seeds = range(given.first_seed, given.first_seed + given.leagues)
        jobs = (joblib.delayed(one_league)(folder / str(seed), seed) for seed in seeds)
        table = summary(pd.concat(joblib.Parallel(-1)(jobs)))
    table["outside"] = (table["coverage"] - 0.95).abs() > 0.02 + table["margin"]
    print(table.unstack().swaplevel(axis=1).sort_index(axis=1).round(3).to_string())
    raise SystemExit(int(table["outside"].any()))


if __name__ == "__main__":
    main()
