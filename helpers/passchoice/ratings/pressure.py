"""Who keeps their head: a rating under pressure, minus the same rating when free."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import ndtri

from passchoice.errors import DataError, PassChoiceError, TooLittleData
from passchoice.models.design import require
from passchoice.models.scoring import Z_95
from passchoice.ratings.compare import groups, picked, shrunken, with_keys
from passchoice.ratings.expectation import expected_for
from passchoice.ratings.intervals import Luck, around, averaging
from passchoice.ratings.measures import numbers, rated_rows


def pressure_gap(
    passes: pd.DataFrame,
    by: str | Sequence[str] = "player_id",
    league: pd.DataFrame | None = None,
    measure: str = "best",
) -> pd.DataFrame:
    """Find who suffers less from pressure than everybody does, and who more.

    Args:
        passes: A pass table with `under_pressure`.
        by: The column or columns that define a group, as for `rate`.
        league: The larger table that `passes` was picked from, which then stands for everybody.
        measure: "best", "decision" or "execution", as for `rate`.

    Returns:
        One row a group: its `passes`, of which `pressed_passes` and `free_passes`; how far it is
        above expectation when `pressed` and when `free`, beyond everybody in the same state; and
        `gap`, the first minus the second, between `low` and `high` at 95%, with its `se`. `shrunk`,
        `shrunk_low`, `shrunk_high` and `weight` are as for `rate`. A positive gap is a cool head.
        It is missing for a group that lacks either kind of pass.
    """
    keys = [by] if isinstance(by, str) else list(by)
    pool = passes if league is None else league
    require(pool, ["under_pressure"])
    luck = Luck.of(expected_for(with_keys(pool, keys), measure, keys), measure)
    gaps = peers = _gaps(luck, keys)
    if league is not None:
        gaps = _gaps(luck, keys, picked(rated_rows(passes, measure), luck.rows))
    return shrunken(gaps, peers, "gap")


def _gaps(luck: Luck, keys: list[str], among: np.ndarray | None = None) -> pd.DataFrame:
    state = numbers(luck.rows, "under_pressure")
    if not np.isin(state[~np.isnan(state)], [0, 1]).all():
        raise DataError("`under_pressure` must be true or false (or 1 or 0).")
    pressed, free = state == 1, state == 0
    if not (pressed.any() and free.any()):
        raise TooLittleData("A gap needs passes both under pressure and free. Use more matches.")

    table, group = groups(luck.rows, keys, among)
    means, everybody = [], []
    for name, kind in {"pressed": pressed, "free": free}.items():
        own = kind & (group >= 0)
        means.append(averaging(group, len(table), own))
        everybody.append(kind / kind.sum())
        count = table[f"{name}_passes"] = np.bincount(group[own], minlength=len(table))
        table[name] = np.where(count, means[-1] @ luck.gains - luck.gains[kind].mean(), np.nan)
    gap = table["pressed"] - table["free"]
    se = luck.se(means[0] - means[1], common=everybody[0] - everybody[1])
    table = table.join(around(gap, np.where(gap.isna(), np.nan, se)))
    return table.rename(columns={"value": "gap"}).assign(stake=means[0] @ luck.stake)


def passes_to_tell(gaps: pd.DataFrame, size: float, power: float = 0.8) -> float:
    """Return how many passes a player needs before a true gap of this size would be flagged.

    Args:
        gaps: From `pressure_gap`. They give the noise of a pass and the share under pressure.
        size: The true gap, in the measure's unit: 0.1 is ten points.
        power: How often the interval is to exclude zero.
    """
    if not (abs(size) > 0 and 0.025 < power < 1):
        raise PassChoiceError("Give a gap other than 0, and a power between 0.025 and 1.")
    known = gaps.dropna(subset="gap")
    if known.empty:
        raise TooLittleData("Nobody has passes both under pressure and free. Use more matches.")
    pressed, free = known["pressed_passes"], known["free_passes"]
    one_pass = np.average(known["se"] ** 2 / (1 / pressed + 1 / free), weights=known["passes"])
    share = pressed.sum() / (pressed + free).sum()
    return float(one_pass / (share * (1 - share)) * ((Z_95 + ndtri(power)) / size) ** 2)
