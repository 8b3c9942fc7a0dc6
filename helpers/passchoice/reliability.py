"""Is a rating the player or luck? Ways to tell, all from passes that have `expected`."""

import numpy as np
import pandas as pd

from passchoice.errors import PassChoiceError
from passchoice.models.design import require
from passchoice.models.scoring import Z_95, Estimate
from passchoice.ratings.intervals import around, clustered_margin
from passchoice.ratings.measures import EXPECTED, numbers, observed, outcome_of, rated_rows
from passchoice.shrinkage import true_spread


def gains(passes: pd.DataFrame, measure: str = "best") -> pd.Series:
    """Return each pass's part in a rating: its score minus what `with_expected` expected of it.

    By default the score is 1 for the best option and 0 for any other.
    """
    require(passes, [outcome_of(measure), EXPECTED[measure]], "with_expected")
    gain = observed(passes, measure) - numbers(passes, EXPECTED[measure])
    return pd.Series(gain, index=passes.index, name="gain")


def split_half(
    passes: pd.DataFrame, by: str = "player_id", fewest: int = 20, measure: str = "best"
) -> pd.DataFrame:
    """Rate everyone twice: on their first, third, fifth... matches, and on the others.

    Whole matches alternate, so that one good afternoon cannot count in both halves.

    Returns:
        The raw ratings `odd` and `even`, and `odd_passes` and `even_passes`, for those with at
        least `fewest` passes in each half.
    """
    rows = rated_rows(passes, measure)
    require(rows, [by, "match_id"])
    dated = "date" in rows and rows["date"].notna().all()
    order = [by, "date", "match_id"] if dated else [by, "match_id"]
    matches = (
        gains(rows, measure)
        .groupby([rows[key] for key in order], observed=True)
        .agg(["sum", "size"])
    )
    is_even = matches.groupby(level=0, observed=True).cumcount() % 2 == 1
    halves: dict[str, pd.Series] = {}
    for name, part in [("odd", matches[~is_even]), ("even", matches[is_even])]:
        totals = part.groupby(level=0, observed=True).sum()
        halves |= {name: totals["sum"] / totals["size"], f"{name}_passes": totals["size"]}
    table = pd.DataFrame(halves).dropna().astype({"odd_passes": int, "even_passes": int})
    return table[table[["odd_passes", "even_passes"]].min(axis=1) >= fewest]


def agreement(halves: pd.DataFrame) -> Estimate:
    """Return the correlation between the two halves, with its interval; missing below five rows."""
    if len(halves) < 5 or (halves[["odd", "even"]].nunique() < 2).any():
        return Estimate(np.nan, np.nan, np.nan)
    value = halves["odd"].corr(halves["even"])
    fisher, margin = np.arctanh(np.clip(value, -0.9999, 0.9999)), Z_95 / np.sqrt(len(halves) - 3)
    return Estimate(value, np.tanh(fisher - margin), np.tanh(fisher + margin))


def passes_needed(ratings: pd.DataFrame, reliability: float = 0.5) -> Estimate:
    """Return how many passes make this share of the variance in raw ratings real.

    The interval has no upper end if the players may not differ at all.

    Args:
        ratings: From `rate`.
        reliability: At 0.5 a raw rating is half player and half luck.
    """
    if not 0 < reliability < 1:
        raise PassChoiceError(f"reliability is {reliability!r}, but must be between 0 and 1.")
    spread = true_spread(ratings["above_expected"], ratings["se"], centre=0)
    one_pass = np.average(ratings["se"] ** 2 * ratings["passes"], weights=ratings["passes"])
    needed = one_pass * reliability / (1 - reliability)
    value, low, high = (needed / sd**2 if sd else np.inf for sd in spread)
    return Estimate(value, high, low)


def clustered_mean(values: pd.Series, by: pd.Series, unit: pd.Series) -> pd.DataFrame:
    """Average `values` in each group, with an interval that counts players or matches, not passes.

    Passes by one player, or in one match, resemble each other, so the interval comes from how much
    the `unit`s differ. It is missing for a group with one unit. For gains against an expectation
    that was fitted to the same passes, it is a little too wide: use `rate(..., unit=)`.

    Returns:
        One row a group: `passes`, `units`, `value`, `low`, `high` and `se`.
    """
    table = values.groupby(by, observed=True).agg(passes="size", value="mean")
    spread = clustered_margin(values, by, unit)
    return table[["passes"]].join(
        [spread["units"], around(table["value"], spread["margin"] / Z_95)]
    )
