"""Observed against expected: who picks the best option more often than his situations predict?"""

import datetime
from collections.abc import Sequence

import numpy as np
import pandas as pd

from passchoice.columns import GROUP_OF, LABELS, modelled
from passchoice.errors import DataError, PassChoiceError, TooLittleData
from passchoice.models.design import read_predictors, require
from passchoice.models.scoring import Z_95
from passchoice.settings import Settings
from passchoice.shrinkage import plausible_spreads, shrink

# The position groups, with the midfield split in two as the study splits it.
ROLE_OF = (
    {position: LABELS[group] for position, group in GROUP_OF.items()}
    | dict.fromkeys(["DM", "LDM", "RDM"], "Defensive midfielder")
    | dict.fromkeys(["CM", "AM"], "Attacking midfielder")
)


def with_expected(
    passes: pd.DataFrame, model: str = "xgboost", predictors: Sequence[str] | None = None
) -> pd.DataFrame:
    """Return the modelled passes with `expected`, the chance of picking the best option.

    Each chance comes from a model that never saw that pass's match and does not know the player.
    (A lone match is cut into stretches of play instead.) Give it every match you have, and pick a
    club, role or period afterwards.

    Args:
        passes: A pass table.
        model: "xgboost", "gam" or "glm".
        predictors: By default the study's for that model.
    """
    from passchoice.models.validation import held_out

    if model.lower() == "gamm" or {"player_id", "player_name"} & set(predictors or ()):
        raise PassChoiceError(
            "A model that knows the player would expect his own habits of him, and rate everyone "
            'as average. Use "xgboost", "gam" or "glm", without the player as a predictor.'
        )
    return modelled(passes).assign(expected=1 - held_out(passes, model, predictors).to_numpy())


def rate(
    passes: pd.DataFrame, by: str | Sequence[str] = "player_id", league: pd.DataFrame | None = None
) -> pd.DataFrame:
    """Compare how often each player, team or other group picked the best option with expectation.

    Args:
        passes: A pass table. If it has no `expected` column, `with_expected` adds one.
        by: The column or columns that define a group.
        league: The larger table that `passes` was picked from. Shrinkage then learns from all of
            it how much groups differ, so a player's rating does not depend on who else is shown.

    Returns:
        One row a group: its `passes`; the `observed` and `expected` rates of picking the best
        option; `above_expected`, their difference, between `low` and `high` at 95%; `se`, the
        size of its luck; and `shrunk`, the difference with the likely luck taken out, between
        `shrunk_low` and `shrunk_high`, which keeps the share `weight` of it. Also `matches` and a
        player's `player_name`, where the table has them.
    """
    keys = [by] if isinstance(by, str) else list(by)
    ratings = _compare(passes, keys)
    peers = ratings if league is None else _compare(league, keys)
    spreads = plausible_spreads(peers["above_expected"], peers["se"], centre=0)
    return ratings.join(shrink(ratings["above_expected"], ratings["se"], 0, spreads))


def _compare(passes: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    require(passes, ["suboptimal", *keys])
    rows = modelled(passes) if "expected" in passes else with_expected(passes)
    _check(rows, keys)
    chance = rows["expected"].astype(float)
    parts = pd.DataFrame({"observed": 1 - rows["suboptimal"].astype(float), "expected": chance})
    parts["variance"] = (chance * (1 - chance)).clip(lower=0.001)  # no choice is ever certain
    grouping = {"by": [rows[key] for key in keys], "observed": True, "dropna": False}
    groups = parts.groupby(**grouping)

    table = groups.mean()
    table.insert(0, "passes", groups.size())
    se = np.sqrt(table.pop("variance") / table["passes"])
    observed, expected = table["observed"], table["expected"]
    low, high = _wilson(observed, count=(expected * (1 - expected)).clip(lower=0.001) / se**2)
    table = table.assign(
        above_expected=observed - expected, low=low - expected, high=high - expected, se=se
    )
    if "match_id" in rows and keys != ["match_id"]:
        table["matches"] = rows["match_id"].groupby(**grouping).nunique()
    if "player_name" in rows and "player_id" in keys and "player_name" not in keys:
        table.insert(0, "player_name", rows["player_name"].groupby(**grouping).last())
    return table


def _wilson(share: pd.Series, count: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Wilson's interval for a share, which unlike ± 1.96 standard errors holds on a few passes."""
    extra = Z_95**2 / count
    middle, margin = share + extra / 2, np.sqrt(extra * share * (1 - share) + extra**2 / 4)
    return (middle - margin) / (1 + extra), (middle + margin) / (1 + extra)


def _check(rows: pd.DataFrame, keys: list[str]) -> None:
    if rows.empty:
        raise TooLittleData("There is no modelled pass to rate. Use more matches or fewer filters.")
    numbers = read_predictors(rows, ["suboptimal", "expected"])
    if not (numbers["suboptimal"].isin([0, 1]) & numbers["expected"].between(0, 1)).all():
        raise DataError(
            "Every modelled pass needs `suboptimal` true or false and `expected` from 0 to 1. "
            "Mend or leave out the other rows, or drop `expected` to have it fitted."
        )
    if "player_name" in keys and "player_id" in rows and "player_id" not in keys:
        namesakes = rows.groupby(keys, observed=True)["player_id"].nunique()
        if namesakes.max() > 1:
            raise PassChoiceError(
                f'Several players are called {namesakes.idxmax()}. Rate by "player_id" instead.'
            )


def ranked(ratings: pd.DataFrame, settings: Settings | None = None) -> pd.DataFrame:
    """Return the players with enough passes and matches, by shrunken rating, with their `rank`."""
    floor = settings or Settings()
    require(ratings, ["passes", "matches", "shrunk"])
    enough = (ratings["passes"] >= floor.min_passes) & (ratings["matches"] >= floor.min_matches)
    table = ratings[enough].sort_values("shrunk", ascending=False, kind="stable")
    return table.assign(rank=table["shrunk"].rank(ascending=False, method="min").astype(int))


def focus(
    table: pd.DataFrame,
    team: str | None = None,
    since: str | datetime.date | None = None,
    until: str | datetime.date | None = None,
) -> pd.DataFrame:
    """Keep one club's passes, or those between two dates. Call `with_expected` first.

    Args:
        table: A pass table.
        team: The club's name, in any letter case.
        since: The first day to keep, such as "2023-06-01".
        until: The last day to keep.
    """
    if team is not None:
        require(table, ["team"])
        names = table["team"].astype(str).str.strip().str.casefold()
        is_club = names == str(team).strip().casefold()
        if not is_club.any():
            clubs = ", ".join(sorted(table["team"].dropna().astype(str).unique()))
            raise PassChoiceError(f"There is no club called {team!r}. Choose from: {clubs}.")
        table = table[is_club]
    if since is None and until is None:
        return table

    require(table, ["date"])
    days = pd.to_datetime(table["date"], format="ISO8601", errors="coerce", utc=True).dt.date
    if days.isna().any():
        raise DataError("`date` must be filled in, and written like 2023-06-01, in every row.")
    span = f"{team or 'The data'} has matches from {days.min()} to {days.max()}."
    try:
        first = datetime.date.min if since is None else _day(since)
        last = datetime.date.max if until is None else _day(until)
    except ValueError as error:
        raise PassChoiceError(f"Write dates like 2023-06-01 ({error}). {span}") from None
    kept = table[days.between(first, last)]
    if kept.empty:
        raise PassChoiceError(f"No match is {describe_focus(None, since, until)}. {span}")
    return kept


def describe_focus(team: object = None, since: object = None, until: object = None) -> str:
    """Say what `focus` keeps, as in "by Alder City on or after 2023-06-01"; "" for everything."""
    bounds = {"on or after": since, "on or before": until}
    dates = " and ".join(f"{words} {_day(day)}" for words, day in bounds.items() if day is not None)
    return dates if team is None else f"by {team} {dates}".strip()


def _day(day: object) -> datetime.date:
    return datetime.datetime.fromisoformat(str(day).strip()).date()
