"""Rating players, roles, teams or any other groups of passes against their expectation."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from passchoice.errors import DataError, PassChoiceError
from passchoice.models.design import require
from passchoice.models.scoring import Z_95
from passchoice.ratings.expectation import expected_for
from passchoice.ratings.intervals import Luck, around, averaging, clustered_margin, wilson
from passchoice.ratings.measures import Chance, rated_rows, starting_point
from passchoice.ratings.roles import role_of
from passchoice.settings import Settings
from passchoice.shrinkage import plausible_spreads, shrink

PASS = ["match_id", "event_id"]


def rate(
    passes: pd.DataFrame,
    by: str | Sequence[str] = "player_id",
    league: pd.DataFrame | None = None,
    measure: str = "best",
    unit: str | None = None,
) -> pd.DataFrame:
    """Compare what each player, team or other group did with what its situations predict.

    Args:
        passes: A pass table. If it has no expectation for the measure, `with_expected` adds one.
        by: The column or columns that define a group; "role" is worked out if the table lacks it.
            If the expectation knows such a column, as it knows `pressure`, it is fitted again
            without. It always knows the number of options.
        league: The larger table that `passes` was picked from. The expectation and the shrinkage
            then learn from all of it, so a player's rating does not depend on who else is shown.
        measure: Higher is better in each. "best" is the rate of picking the best option, over the
            modelled passes. "decision" is minus `value_lost`, in goals a pass, and "execution" is
            completions beyond xPass, each over every pass that has it.
        unit: By default an interval asks whether these passes beat luck. To ask whether other
            players in the same role would do likewise, give "player_id". The interval then counts
            players, not passes, and is missing for a group that has only one.

    Returns:
        One row a group: its `passes`; the `observed` and `expected` means of the measure;
        `above_expected`, their difference, between `low` and `high` at 95%; `se`, the size of its
        luck; and `shrunk`, the difference with the likely luck taken out, between `shrunk_low` and
        `shrunk_high`, which keeps the share `weight` of it. Also `matches` and a player's
        `player_name`, where the table has them.
    """
    keys = [by] if isinstance(by, str) else list(by)
    pool = expected_for(with_keys(passes if league is None else league, keys), measure, keys)
    require(pool, [unit] if unit else [])
    luck = Luck.of(pool, measure)
    ratings = peers = compare(luck, keys, unit)
    if league is not None:
        ratings = compare(luck, keys, unit, picked(rated_rows(passes, measure), pool))
    return shrunken(ratings, peers, "above_expected")


def shrunken(ratings: pd.DataFrame, peers: pd.DataFrame, name: str) -> pd.DataFrame:
    """Add the shrunken column `name`, learning from the `peers` how much groups really differ.

    Both are measured in each group's `stake`: the same flaw costs a forward more than a defender.
    """
    stake, peers_stake = (table["stake"].where(table["stake"] > 0) for table in (ratings, peers))
    spreads = plausible_spreads(peers[name] / peers_stake, peers["se"] / peers_stake, centre=0)
    shrunk = shrink(ratings[name] / stake, ratings["se"] / stake, 0, spreads)
    shrunk = shrunk.mul(stake, axis=0).assign(weight=shrunk["weight"])
    return ratings.drop(columns="stake").join(shrunk)


def compare(
    luck: Luck, keys: list[str], unit: str | None, among: np.ndarray | None = None
) -> pd.DataFrame:
    """Return the raw ratings of each group, from all the passes or those `among` them."""
    table, group = groups(luck.rows, keys, among)
    mean = averaging(group, len(table), among)
    table = table.assign(observed=mean @ luck.observed, expected=mean @ luck.expected)
    gain = around(table["observed"] - table["expected"], luck.se(mean))
    if unit:
        gains, units = pd.Series(luck.gains), pd.Series(luck.rows[unit].array)
        margin = clustered_margin(gains, pd.Series(group), units)["margin"].reindex(
            range(len(table))
        )
        # The expectation's share in the luck is taken to be the same for units as for passes.
        share = gain["se"] / np.sqrt(mean**2 @ luck.variance)
        gain = around(gain["value"], share * margin.to_numpy() / Z_95)
    elif isinstance(start := starting_point(luck.rows, str(luck.measure)), Chance):
        share, chance = (table[name] + mean @ start.par for name in ("observed", "expected"))
        count = (chance * (1 - chance)).clip(lower=0.001) / gain["se"] ** 2
        gain["low"], gain["high"] = (end - chance for end in wilson(share.clip(0, 1), count))
    table = table.join(gain.rename(columns={"value": "above_expected"}))
    table["stake"] = mean @ luck.stake
    return table[sorted(table, key="matches".__eq__)]


def with_keys(passes: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """Return the table with every column that it is to be grouped by."""
    if "role" in keys and "role" not in passes and "position" in passes:
        passes = passes.assign(role=role_of(passes))
    require(passes, keys)
    return passes


def groups(
    rows: pd.DataFrame, keys: list[str], among: np.ndarray | None = None
) -> tuple[pd.DataFrame, np.ndarray]:
    """Return one row a group, with its name and counts, and each pass's group by number."""
    among = np.ones(len(rows), bool) if among is None else among
    about = rows.filter(dict.fromkeys([*keys, "match_id", "player_id", "player_name"]))[among]
    grouped = about.groupby(keys, observed=True, dropna=False)
    table = grouped.size().to_frame("passes")
    if "match_id" in rows and keys != ["match_id"]:
        table["matches"] = grouped["match_id"].nunique()
    if {"player_id", "player_name"} <= set(about):
        if "player_name" not in keys and "player_id" in keys:
            table.insert(0, "player_name", grouped["player_name"].last())
        elif "player_name" in keys and (namesakes := grouped["player_id"].nunique()).max() > 1:
            raise PassChoiceError(
                f'Several players are called {namesakes.idxmax()}. Rate by "player_id" instead.'
            )
    number = np.full(len(rows), -1)
    number[among] = grouped.ngroup()
    return table, number


def picked(rows: pd.DataFrame, league: pd.DataFrame) -> np.ndarray:
    """Return which of the league's passes are among `rows`, by their ids or else their labels."""
    has_ids = {*PASS} <= {*rows} & {*league}
    ours, all_ = (pd.MultiIndex.from_frame(t[PASS]) if has_ids else t.index for t in (rows, league))
    among = all_.isin(ours)
    if among.sum() != len(rows):
        raise DataError("`league` must hold each of the passes to be rated, once.")
    return among


def ranked(ratings: pd.DataFrame, settings: Settings | None = None) -> pd.DataFrame:
    """Return the players with enough passes and matches, by shrunken rating, with their `rank`."""
    floor = settings or Settings()
    require(ratings, ["passes", "matches", "shrunk"])
    enough = (ratings["passes"] >= floor.min_passes) & (ratings["matches"] >= floor.min_matches)
    table = ratings[enough & ratings["shrunk"].notna()].sort_values(
        "shrunk", ascending=False, kind="stable"
    )
    return table.assign(rank=table["shrunk"].rank(ascending=False, method="min").astype(int))
