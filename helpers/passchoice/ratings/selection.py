"""Narrowing a table to one club or some dates."""

import datetime

import pandas as pd

from passchoice.errors import DataError, PassChoiceError, TooLittleData
from passchoice.models.design import require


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
    if table["date"].isna().all():
        raise TooLittleData("This data has no dates, so it cannot be narrowed to a period.")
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
