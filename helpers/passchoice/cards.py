"""A player's card in numbers: the kinds of choice made, the ratings, and the options missed."""

from contextlib import suppress

import numpy as np
import pandas as pd

from passchoice.columns import fresh, modelled
from passchoice.errors import PassChoiceError, TooLittleData
from passchoice.models.design import require
from passchoice.ratings import pressure_gap, ranked, rate, role_of
from passchoice.ratings.compare import PASS
from passchoice.settings import Settings

# A miss is less threatening than the best option. Despite its key, it is not always the safer pass.
KIND_LABELS = {"best": "best option", "safer": "less threatening", "overreach": "overreach"}
KINDS = list(KIND_LABELS)
# The card's other ratings, and the column that each needs.
FURTHER = {"decision": "value_lost", "execution": "execution", "pressure_gap": "under_pressure"}
MISS_COLUMNS = [
    *("player_id", "player_name", "team", "opponent", "date", "match_id", "period", "time"),
    *("frame", "event_id", "ptr", "chosen_xthreat", "best_xthreat", "chosen_xpass", "best_xpass"),
    *("target_player_id", "best_player_id", "carrier_x", "carrier_y", "target_x", "target_y"),
    *("best_x", "best_y", "pitch_length", "pitch_width"),
]


def with_kind(passes: pd.DataFrame) -> pd.DataFrame:
    """Return the modelled passes with the `kind` of each: "best", "safer" or "overreach".

    Args:
        passes: A pass table made with `keep_overreach=True`. Only then have all three kinds been
            through the same filters, so that their shares can be compared.
    """
    require(passes, ["suboptimal", "overreach"])
    if "excluded" in passes and passes["excluded"].eq("overreach").any():
        raise PassChoiceError(
            "This table leaves overreach out, so its share cannot be counted. "
            "Load the passes with `settings.replace(keep_overreach=True)`."
        )
    rows = modelled(passes)
    tests = [rows["overreach"].to_numpy(dtype=bool), rows["suboptimal"].to_numpy(dtype=bool)]
    return rows.assign(kind=np.select(tests, ["overreach", "safer"], "best"))


def shares(passes: pd.DataFrame, by: str = "player_id") -> pd.DataFrame:
    """Return each group's `best`, `safer` and `overreach` shares of its `judged` passes.

    The table must keep overreach: see `with_kind`.
    """
    rows = with_kind(passes)
    require(rows, [by])
    counts = rows.groupby([by, "kind"], observed=True).size().unstack(fill_value=0)
    counts = counts.reindex(columns=KINDS, fill_value=0).rename_axis(columns=None)
    judged = counts.sum(axis=1)
    return counts.div(judged, axis=0).assign(judged=judged)


def costliest_misses(passes: pd.DataFrame, count: int = 5) -> pd.DataFrame:
    """Return each player's suboptimal passes of largest PTR, with where to find them on video.

    Only the `fresh` ones are listed, unless the table does not say when its options were valued.
    """
    rows = modelled(fresh(passes) if "best_valued_ago" in passes else passes)
    require(rows, ["player_id", "suboptimal", "ptr"])
    missed = rows[rows["suboptimal"].astype(bool)].filter(MISS_COLUMNS)
    missed = missed.sort_values(["player_id", "ptr"], ascending=[True, False], kind="stable")
    return missed.groupby("player_id", observed=True).head(count).reset_index(drop=True)


def player_table(
    passes: pd.DataFrame,
    ratings: pd.DataFrame,
    settings: Settings | None = None,
    league: pd.DataFrame | None = None,
) -> pd.DataFrame:
    """Add to players' ratings what their cards show.

    Args:
        passes: The same players' passes, with overreach kept: see `with_kind`.
        ratings: From `rate(..., by="player_id")`.
        settings: Holds the floor for ranking.
        league: The whole pass table, if `passes` holds only some of it or has other settings.

    Returns:
        The ratings with the `shares`; the commonest `role`; the `teams` (busiest first) and the
        same as text in `team`; the matches `played`, which are those with any pass; and whether
        the player is `ranked`. Then the shrunken `decision`, `execution` and `pressure_gap`, each
        with its `_low`, `_high` and `_passes`, and blank where the data cannot say.
    """
    rows = modelled(passes)
    require(rows, ["player_id", "match_id", "team", "position"])

    def commonest_first(values: pd.Series) -> pd.Series:
        counts = values.groupby([rows["player_id"], values], observed=True).size()
        pairs = counts.sort_values(ascending=False, kind="stable").index.to_frame(index=False)
        return pairs.astype({values.name: object}).groupby("player_id")[values.name].agg(list)

    table = ratings.join(shares(passes))
    for name in FURTHER:
        table = table.join(further(name, passes, league))
    teams = commonest_first(rows["team"].astype(str))
    return table.assign(
        played=passes.groupby("player_id", observed=True)["match_id"].nunique(),
        team=teams.str.join(" / "),
        teams=teams,
        role=commonest_first(role_of(rows)).str[0],
        ranked=ratings.index.isin(ranked(ratings, settings).index),
    )


def further(name: str, passes: pd.DataFrame, league: pd.DataFrame | None) -> pd.DataFrame:
    """One of the `FURTHER` ratings, by player."""
    if league is not None:
        ours, all_ = (pd.MultiIndex.from_frame(table[PASS]) for table in (passes, league))
        passes = league[all_.isin(ours)]
    found = pd.DataFrame()
    if FURTHER[name] in passes:
        with suppress(TooLittleData):
            if name == "pressure_gap":
                found = pressure_gap(passes, league=league)
            else:
                found = rate(passes, league=league, measure=name)
    ends = {"shrunk": "", "shrunk_low": "_low", "shrunk_high": "_high", "passes": "_passes"}
    return found.reindex(columns=[*ends]).set_axis([name + end for end in ends.values()], axis=1)
