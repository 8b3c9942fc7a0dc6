"""Who shuts the best option? Credit from a model's verdict with and without each defender.

Nobody moves to cover for the defender who is taken away, so the credit describes where he stood.
It is not what would happen if he did not play.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import expit

from passchoice import spatial
from passchoice.columns import modelled
from passchoice.data.dataset import Data, Dataset, open_dataset
from passchoice.errors import DataError, TooLittleData
from passchoice.models.design import read_predictors, require
from passchoice.models.glm import GLM_PREDICTORS, fit_glm
from passchoice.models.regression import Regression
from passchoice.models.scoring import Z_95
from passchoice.ratings import ROLE_OF
from passchoice.settings import Settings
from passchoice.shrinkage import shrink

PREDICTORS = [*GLM_PREDICTORS, "realistic_options"]
# The pass table's columns that a defender can change, and `option_geometry`'s names for them.
MARKING = {
    "best_defender_distance": "defender_distance",
    "best_defenders_within_5m": "defenders_within_5m",
}
LANE = {"lane_defenders": "lane_defenders", "lane_defender_distance": "lane_defender_distance"}
PARTS = ["marking", "lane", "credit"]


def defender_credits(
    data: Data,
    passes: pd.DataFrame,
    settings: Settings | None = None,
    fit: Regression | None = None,
) -> pd.DataFrame:
    """One row an opportunity: a modelled pass, and a defender who was placed to shut it.

    He is the nearest to the best option or within 5 m of it, or the nearest to its lane or in it.
    Taking any other defender away would change none of the best option's predictors.

    Args:
        data: The data that the table was made from.
        passes: A pass table.
        settings: The settings that made it.
        fit: A GLM of `suboptimal`; by default one on `PREDICTORS`, fitted to `passes`.

    Returns:
        `match_id`, `event_id`, the defender's `player_id`, and his `credit`: how much less likely
        the best option is to be picked with him than without him. `marking` and `lane` sum to it.
    """
    rows = modelled(passes)
    fit = fit or fit_glm(rows, PREDICTORS)
    return _credits(open_dataset(data), rows, settings or Settings(), fit)[0]


def rate_defenders(
    data: Data,
    passes: pd.DataFrame,
    settings: Settings | None = None,
    fit: Regression | None = None,
    by: str = "player_id",
) -> pd.DataFrame:
    """Average the `defender_credits` per opportunity, and compare each defender with his role.

    Arguments as for `defender_credits`. `by` is "player_id", "role" or "team".

    Returns:
        One row a group: `passes`, its number of opportunities, and `matches`; mean `marking`,
        `lane` and `credit`, the last between `credit_low` and `credit_high`; and `above_role`, the
        credit less that of everyone in the same role, with its `se`, `low`, `high` and shrunken
        value. The intervals allow for luck and for the error in the model's coefficients. A player
        also has his `player_name`, and the `team` and `role` in which he had most opportunities.
    """
    if by not in ("player_id", "role", "team"):
        raise DataError(f'Defenders are rated by "player_id", "role" or "team", not {by!r}.')
    dataset, rows = open_dataset(data), modelled(passes)
    fit = fit or fit_glm(rows, PREDICTORS)
    spells, slopes = _spells(dataset, rows, settings or Settings(), fit)

    # What an average player of the same role would have gathered from as many opportunities.
    roles = spells.groupby("role")[["passes", "credit", "squares", *slopes]].transform("sum")
    usual = roles.div(roles["passes"], axis=0).mul(spells["passes"], axis=0)
    usual["scatter"] = usual["squares"] - usual["credit"] ** 2 / usual["passes"]
    groups = spells.groupby(by)
    total, peers = groups[["passes", *PARTS, "squares", *slopes]].sum(), usual.groupby(spells[by])
    count = total["passes"]
    own, peers = total.div(count, axis=0), peers.sum().div(count, axis=0)

    # Most credits are small and a few are large, so a short record understates its own variance.
    variance = np.maximum(own["squares"] - own["credit"] ** 2, peers["scatter"])
    luck = _clumping(spells, by, variance) * variance / count
    credit_se = np.sqrt(luck + _model_variance(own[slopes], fit))
    se = np.sqrt(luck + _model_variance(own[slopes] - peers[slopes], fit)).clip(lower=1e-9)
    above = own["credit"] - peers["credit"]
    table = own[PARTS].assign(
        credit_low=own["credit"] - Z_95 * credit_se,
        credit_high=own["credit"] + Z_95 * credit_se,
        above_role=above,
        se=se,
        low=above - Z_95 * se,
        high=above + Z_95 * se,
    )
    about = pd.DataFrame({"passes": count, "matches": groups["match_id"].nunique()})
    if by == "player_id":
        about = _usual(spells, ["player_name", "team", "role"]).join(about)
    return about.join(table).join(shrink(above, se, 0))


def _credits(
    dataset: Dataset, rows: pd.DataFrame, settings: Settings, fit: Regression
) -> tuple[pd.DataFrame, np.ndarray]:
    """The credits, and how each would move with each of the model's coefficients."""
    if not isinstance(fit, Regression) or fit.spline or fit.groups:
        raise DataError("Defenders' credit needs a GLM: make `fit` with `fit_glm`.")
    require(rows, ["match_id", "event_id", "carrier_x", "carrier_y", "best_x", "best_y", *LANE])
    if rows.empty:
        raise TooLittleData("There is no modelled pass. Use more matches or fewer filters.")
    located = dataset.locate(rows)
    defenders = dataset.frames.take(located).outfield
    carrier, best = (rows[[f"{who}_x", f"{who}_y"]].to_numpy(float) for who in ("carrier", "best"))
    in_lane, to_lane = spatial.lane(carrier, best, defenders, settings.lane_width)
    if (in_lane.sum(axis=1) != rows["lane_defenders"]).any():
        raise DataError(
            f"The table's `lane_defenders` were not counted in a lane {settings.lane_width:g} m "
            "wide on this data. Give the data and the settings that made the table."
        )
    to_best = spatial.distances(best, defenders)
    marker, screen = (metres == spatial.smallest(metres)[:, None] for metres in (to_best, to_lane))
    close = spatial.count_within(best[:, None], defenders[:, :, None], 5.0) == 1
    at, slot = np.nonzero(marker | close | screen | in_lane)

    others = defenders[at]
    others[np.arange(len(at)), slot] = np.nan
    opened = spatial.option_geometry(carrier[at], best[at], others, settings.lane_width)
    table = read_predictors(rows, fit.predictors).iloc[at]

    def design(changed: dict[str, str]) -> np.ndarray:
        without = table.assign(**{name: opened[source] for name, source in changed.items()})
        return np.array(list(fit.design.columns(without).values())).T

    weights = fit.engine.solution.coefficients
    X, X_gone = design({}), design(MARKING | LANE)
    there, gone, unmarked, unscreened = (
        expit(matrix @ weights) for matrix in (X, X_gone, design(MARKING), design(LANE))
    )
    # Which is taken away first changes the split a little, so average the two orders.
    marking = (there - unmarked + unscreened - gone) / 2
    earned = rows[["match_id", "event_id"]].iloc[at].reset_index(drop=True)
    earned = earned.assign(
        player_id=dataset.frames.defender_ids[located[at], slot],
        marking=marking,
        lane=there - gone - marking,
        credit=there - gone,
    )
    return earned, X * (there * (1 - there))[:, None] - X_gone * (gone * (1 - gone))[:, None]


def _spells(
    dataset: Dataset, rows: pd.DataFrame, settings: Settings, fit: Regression
) -> tuple[pd.DataFrame, list[str]]:
    """One row for each defender in each match, with his totals; and the slopes' column names."""
    earned, slopes = _credits(dataset, rows, settings, fit)
    keys, names = ["match_id", "player_id"], [f"slope {term}" for term in fit.terms]
    totals = pd.DataFrame(slopes, columns=names).join(earned[[*keys, *PARTS]])
    totals = totals.assign(passes=1, squares=earned["credit"] ** 2).groupby(keys).sum()
    spells = totals.reset_index().merge(dataset.players, on=keys)
    return spells.assign(role=spells["position"].map(ROLE_OF).fillna("Unknown")), names


def _clumping(spells: pd.DataFrame, by: str, variance: pd.Series) -> float:
    """How many times more a group varies from match to match than independent passes would."""
    matches = spells.groupby([by, "match_id"])[["passes", "credit"]].sum()
    overall = matches.groupby(by).transform("sum")
    gaps = matches["credit"] / matches["passes"] - overall["credit"] / overall["passes"]
    seen = (matches["passes"] * gaps**2).sum()
    expected = ((matches.groupby(by).size() - 1) * variance).sum()
    return max(seen / expected, 1.0) if expected > 0 else 1.0


def _model_variance(slopes: pd.DataFrame, fit: Regression) -> np.ndarray:
    """The variance that the coefficients' errors pass on (the delta method)."""
    rows = slopes.to_numpy()
    return np.sum(rows @ fit.engine.solution.covariance * rows, axis=1)


def _usual(spells: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """For each player, the value of each column under which he had the most opportunities."""
    columns = {}
    for name in names:
        faced = spells.groupby(["player_id", name], as_index=False)["passes"].sum()
        columns[name] = faced.sort_values("passes", kind="stable").groupby("player_id")[name].last()
    return pd.DataFrame(columns)
