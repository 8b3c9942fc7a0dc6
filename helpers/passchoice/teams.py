"""Split any measure of a pass between the club that attacked and the club that defended."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from passchoice.columns import modelled
from passchoice.errors import TooLittleData
from passchoice.models.design import require
from passchoice.models.scoring import Z_95
from passchoice.ratings.compare import groups
from passchoice.ratings.intervals import Luck, around, averaging
from passchoice.ratings.measures import EXPECTED, OUTCOME, numbers, rated_rows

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
    luck = _luck(passes, measure)
    if luck.rows.empty:
        raise TooLittleData(f"No modelled pass has `{measure}`. Use more matches or fewer filters.")
    rows = luck.rows[["match_id", *SIDES]].assign(**{measure: luck.gains})
    sides = rows.groupby(["match_id", *SIDES], observed=True)[measure].agg(["mean", "size"])
    clubs = [pd.get_dummies(sides.index.get_level_values(side), dtype=float) for side in SIDES]
    root_weight = np.sqrt(sides["size"].to_numpy())
    X, y = np.hstack(clubs) * root_weight[:, None], sides["mean"].to_numpy() * root_weight

    # Adding a constant to every attack and taking it from every defence changes nothing.
    effects = X.shape[1] - 1
    spare = len(y) - effects
    if spare < FEWEST_SPARE_ROWS or np.linalg.matrix_rank(X) < effects:
        attack, defence = (_plain(luck, side) for side in SIDES)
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
        tables.append(around(value, margin / Z_95))
    return ClubEffects(tables[0], tables[1], adjusted=True)


def _luck(passes: pd.DataFrame, column: str) -> Luck:
    """The luck in a column. If it holds a rating's gains, that includes the expectation's error."""
    for measure, expected in EXPECTED.items():
        if {expected, OUTCOME[measure]} <= {*passes} and passes[expected].notna().all():
            luck = Luck.of(rated_rows(passes, measure), measure)
            if np.allclose(luck.gains, numbers(luck.rows, column), atol=1e-12):
                return luck
    rows = modelled(passes).dropna(subset=column)
    values = numbers(rows, column)
    return Luck(
        rows, None, values, np.zeros(len(rows)), np.full(len(rows), pd.Series(values).var())
    )


def _plain(luck: Luck, side: str) -> pd.DataFrame:
    table, club = groups(luck.rows, [side])
    mean, everybody = averaging(club, len(table)), np.full(len(club), 1 / len(club))
    value = pd.Series(mean @ luck.gains - luck.gains.mean(), table.index)
    return around(value, luck.se(mean, everybody))
