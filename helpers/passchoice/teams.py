"""Split any measure of a pass between the club that attacked and the club that defended."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from passchoice.columns import modelled
from passchoice.models.design import require
from passchoice.models.scoring import Z_95

SIDES = ("team", "opponent")
FEWEST_SPARE_ROWS = 10  # beyond one for each effect, to learn how much a club's matches vary


class ClubEffects(NamedTuple):
    """How far each club is from the average: `value`, `low`, `high` and `se`, by its name.

    Attributes:
        attack: With the ball.
        defence: Without it.
        adjusted: Do they allow for whom each club played? With too few matches, or clubs that
            no chain of fixtures links, they are plain averages over passes instead.
    """

    attack: pd.DataFrame
    defence: pd.DataFrame
    adjusted: bool


def club_effects(passes: pd.DataFrame, measure: str) -> ClubEffects:
    """Fit `measure = average + attack + defence`, to one row for each side in each match.

    The rows are weighted by their passes. The intervals come from how far they scatter around the
    fit, so they include whatever makes a whole match unusual.
    """
    require(passes, ["match_id", *SIDES, measure])
    rows = modelled(passes).astype({measure: float}).dropna(subset=measure)
    sides = rows.groupby(["match_id", *SIDES], observed=True)[measure].agg(["mean", "size"])
    clubs = [pd.get_dummies(sides.index.get_level_values(side), dtype=float) for side in SIDES]
    root_weight = np.sqrt(sides["size"].to_numpy())
    X, y = np.hstack(clubs) * root_weight[:, None], sides["mean"].to_numpy() * root_weight

    # Adding a constant to every attack and taking it from every defence changes nothing.
    effects = X.shape[1] - 1
    spare = len(y) - effects
    if spare < FEWEST_SPARE_ROWS or np.linalg.matrix_rank(X) < effects:
        attack, defence = (_plain(rows[measure], rows[side]) for side in SIDES)
        return ClubEffects(attack, defence, adjusted=False)

    solver = np.linalg.pinv(X, 1e-10)
    scatter = np.sqrt(np.sum((y - X @ (solver @ y)) ** 2) / spare)
    tables = []
    for side, dummies, part in zip(
        SIDES, clubs, np.split(solver, [clubs[0].shape[1]]), strict=True
    ):
        centred = part - part.mean(axis=0)
        value = pd.Series(centred @ y, index=dummies.columns.rename(side))
        margin = stdtrit(spare, 0.975) * scatter * np.linalg.norm(centred, axis=1)
        tables.append(_with_interval(value, margin))
    return ClubEffects(tables[0], tables[1], adjusted=True)


def _plain(values: pd.Series, club: pd.Series) -> pd.DataFrame:
    groups = values.groupby(club, observed=True)
    # The club's own passes are part of the average that it is compared with.
    se = values.std() * np.sqrt(1 / groups.size() - 1 / len(values))
    return _with_interval(groups.mean() - values.mean(), Z_95 * se)


def _with_interval(value: pd.Series, margin: pd.Series | np.ndarray) -> pd.DataFrame:
    columns = {"value": value, "low": value - margin, "high": value + margin, "se": margin / Z_95}
    return pd.DataFrame(columns)
