"""Set some passes against others, and claim a difference only where its interval supports it."""

from collections.abc import Mapping
from string.templatelib import Template

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy import sparse
from scipy.special import ndtri

from passchoice.models.scoring import Z_95
from passchoice.plots.charts import intervals
from passchoice.ratings.intervals import Luck, clustered_margin

FEWEST = 20  # passes on each side, below which nothing is claimed
MANY_MATCHES = 5  # from here on, a difference must also hold from match to match


def contrast(
    luck: Luck, own: pd.Series, others: pd.Series, cases: Mapping[str, pd.Series]
) -> pd.DataFrame:
    """In each case, the mean gain of the `own` passes minus that of the `others`.

    All are flags for `luck.rows`. Beside the interval are the `passes`, both means, and a `claim`:
    1 or -1 if the difference is clear even allowing for the number of cases, and otherwise 0.
    """
    gains, match = pd.Series(luck.gains, luck.rows.index), luck.rows["match_id"]
    rows, weights = {}, []
    for name, case in cases.items():
        ours, theirs = own & case, others & case
        if min(ours.sum(), theirs.sum()) < FEWEST:
            continue
        weights.append(sparse.csr_array([ours / ours.sum() - theirs / theirs.sum()]))
        by_match = clustered_margin(gains[ours], ours[ours], match[ours]).iloc[0]
        rows[name] = {
            "passes": ours.sum(),
            "own": gains[ours].mean(),
            "others": gains[theirs].mean(),
            "least_se": by_match["margin"] / Z_95 if by_match["units"] >= MANY_MATCHES else 0,
        }
    table = pd.DataFrame.from_dict(rows, "index", columns=["passes", "own", "others", "least_se"])
    se = np.maximum(luck.se(sparse.vstack(weights)) if rows else [], table.pop("least_se"))
    return claimed(table.assign(value=table["own"] - table["others"], se=se))


def shares(
    rows: pd.DataFrame, own: pd.Series, others: pd.Series, flags: Mapping[str, pd.Series]
) -> pd.DataFrame:
    """As `contrast`, for how often each flag is true. A pass where it is blank does not count."""
    rows, tables = rows[["match_id"]], []
    for name, flag in flags.items():
        happened = flag.astype(float)
        values, share = happened.fillna(0).to_numpy(), happened[own | others].mean()
        luck = Luck(rows, None, values, 0 * values, np.full(len(rows), share * (1 - share)))
        tables.append(contrast(luck, own, others, {name: happened.notna()}))
    return claimed(pd.concat(tables))


def claimed(table: pd.DataFrame) -> pd.DataFrame:
    """Add `low`, `high` and the `claim`, so widely that luck makes one in only one table in 20."""
    bar = -ndtri(0.025 / max(len(table), 1))
    value, se = (table[name].astype(float) for name in ("value", "se"))
    low, high = value - bar * se, value + bar * se
    return table.assign(low=low, high=high, claim=1 * (low > 0) - (high < 0))


def levels(split: pd.Series) -> dict[str, pd.Series]:
    """A case for each value of a column."""
    values = split.astype("category").cat.categories
    return {str(value).replace("_", " ").capitalize(): split == value for value in values}


def clear_shares(table: pd.DataFrame, others: str) -> Template | None:
    """The rows of `shares` that may be claimed, as the end of a sentence."""
    found = [
        t"{str(name).lower()} ({row['own']:.0%}, against {row['others']:.0%} for {others})"
        for name, row in table[table["claim"] != 0].iterrows()
    ]
    return listed(found) if found else None


def listed(parts: list) -> Template:
    """Phrases or names, joined with commas and an "and"."""
    *first, last = parts
    commas = sum((t", {part}" for part in first[1:]), t"")
    return t"{first[0]}{commas} and {last}" if first else t"{last}"


def chart(table: pd.DataFrame, label: str) -> Figure:
    """The differences with their intervals, a hundred times over."""
    names = {name: f"{name} ({count:,.0f})" for name, count in table["passes"].items()}
    return intervals(table, "value", label=label, reference=0, scale="points", names=names)
