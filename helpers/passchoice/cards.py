"""A player's card in numbers: the kinds of choice he makes, and the options he missed."""

import numpy as np
import pandas as pd

from passchoice.columns import modelled
from passchoice.errors import PassChoiceError
from passchoice.models.design import require
from passchoice.ratings import ROLE_OF, ranked
from passchoice.settings import Settings

KINDS = ["best", "safer", "overreach"]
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
    """Return each player's suboptimal passes of largest PTR, with where to find them on video."""
    rows = modelled(passes)
    require(rows, ["player_id", "suboptimal", "ptr"])
    missed = rows[rows["suboptimal"].astype(bool)].filter(MISS_COLUMNS)
    missed = missed.sort_values(["player_id", "ptr"], ascending=[True, False], kind="stable")
    return missed.groupby("player_id", observed=True).head(count).reset_index(drop=True)


def player_table(
    passes: pd.DataFrame, ratings: pd.DataFrame, settings: Settings | None = None
) -> pd.DataFrame:
    """Add to players' ratings what their cards show.

    Args:
        passes: The same players' passes, with overreach kept: see `with_kind`.
        ratings: From `rate(..., by="player_id")`.
        settings: Holds the floor for ranking.

    Returns:
        The ratings with the `shares`, his commonest `role`, his `teams` (busiest first) and the
        same as text in `team`, and whether he has played enough to be `ranked`.
    """
    rows = modelled(passes)
    require(rows, ["player_id", "team", "position"])

    def commonest_first(values: pd.Series) -> pd.Series:
        counts = values.groupby([rows["player_id"], values], observed=True).size()
        pairs = counts.sort_values(ascending=False, kind="stable").index.to_frame(index=False)
        return pairs.astype({values.name: object}).groupby("player_id")[values.name].agg(list)

    teams = commonest_first(rows["team"].astype(str))
    return ratings.join(shares(passes)).assign(
        team=teams.str.join(" / "),
        teams=teams,
        role=commonest_first(rows["position"].map(ROLE_OF)).str[0],
        ranked=ratings.index.isin(ranked(ratings, settings).index),
    )
