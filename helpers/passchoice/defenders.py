"""Who shuts the best option? Credit from a model's verdict with and without each defender.

Nobody moves to cover for the defender who is taken away, so the credit describes where they stood.
It is not what would happen if they did not play.
"""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit

from passchoice import spatial
from passchoice.columns import modelled
from passchoice.data.dataset import Data, Dataset, open_dataset
from passchoice.errors import DataError, TooLittleData
from passchoice.models.design import or_default, read_predictors, require
from passchoice.models.glm import GLM_PREDICTORS, fit_glm
from passchoice.models.regression import Regression
from passchoice.models.scoring import FEWEST_CLUSTERS, Z_95
from passchoice.ratings import role_of
from passchoice.ratings.compare import PASS, groups
from passchoice.ratings.intervals import around, averaging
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
LEAST_SEEN = 0.1  # of a group's luck; below it, the group is being compared with itself


def defender_credits(
    data: Data,
    passes: pd.DataFrame,
    settings: Settings | None = None,
    fit: Regression | None = None,
) -> pd.DataFrame:
    """One row an opportunity: a modelled pass, and a defender who was placed to shut it.

    That is the nearest to the best option or its lane, or any within 5 m of it or in the lane.
    Taking any other defender away would change none of the best option's predictors.

    Args:
        data: The data that the table was made from.
        passes: A pass table.
        settings: The settings that made it.
        fit: A GLM of `suboptimal`; by default one on `PREDICTORS`, fitted to `passes`.

    Returns:
        `match_id`, `event_id`, the defender's `player_id`, and the `credit`: how much less likely
        the best option is to be picked with that defender than without. `marking` and `lane` sum to
        it. A defender without a name has a negative id, which means nothing at the next pass.
    """
    rows = modelled(passes)
    fit = fit or fit_glm(rows, or_default(rows, None, PREDICTORS))
    earned = _credits(open_dataset(data), rows, settings or Settings(), fit)[0]
    return earned.drop(columns=["team", "kind"])


def rate_defenders(
    data: Data,
    passes: pd.DataFrame,
    settings: Settings | None = None,
    fit: Regression | None = None,
    by: str = "player_id",
) -> pd.DataFrame:
    """Average the `defender_credits` per opportunity, and compare like with like.

    Arguments as for `defender_credits`. `by` is "player_id", "role" or "team"; only "team" if the
    source does not name the defenders.

    Returns:
        One row a group: `passes`, its number of opportunities, and `matches`; mean `marking`,
        `lane` and `credit`, the last between `credit_low` and `credit_high`, which allow for luck
        and for the error in the model's coefficients. `above_role` is the credit less what is usual
        for the same position in the same situations, with its `se`, `low`, `high` and shrunken
        value. Those are blank for a group that has nobody to be compared with, such as a whole
        role. A player also has a `player_name`, and the `team` and `role` of most opportunities.
    """
    if by not in ("player_id", "role", "team"):
        raise DataError(f'Defenders are rated by "player_id", "role" or "team", not {by!r}.')
    dataset, rows = open_dataset(data), modelled(passes)
    if by != "team" and not dataset.has_names:
        raise TooLittleData(
            "This data does not say who the defenders are: only teams can be rated."
        )
    fit = fit or fit_glm(rows, or_default(rows, None, PREDICTORS))
    earned, slopes, situation = _credits(dataset, rows, settings or Settings(), fit)
    named = dataset.players[["match_id", "player_id", "player_name", "position"]]
    earned = earned.merge(named, how="left").fillna({"position": "Unknown"})
    earned["role"] = role_of(earned).fillna("Unknown")

    table, group = groups(earned, [by])
    if by == "player_id":
        table = table[["player_name"]].join([_usual(earned), table.drop(columns="player_name")])
    mean = averaging(group, len(table))
    table[PARTS] = mean @ earned[PARTS].to_numpy()

    # Most credits are small and a few are large, so a short record understates its own variance.
    credit = earned["credit"]
    noise = credit.groupby(earned["kind"]).transform("var").fillna(0)
    noise += (credit.groupby(earned["kind"]).transform("mean") - (mean @ credit)[group]) ** 2
    luck = _clumping(credit, noise, group, earned) * (mean**2 @ noise)
    moved = mean @ slopes  # the delta method passes on the coefficients' errors
    margin = Z_95 * np.sqrt(luck + np.sum(moved @ fit.engine.solution.covariance * moved, axis=1))
    table = table.assign(credit_low=table["credit"] - margin, credit_high=table["credit"] + margin)

    above, se = _against_peers(earned, situation, group, mean)
    gain = around(pd.Series(above, table.index), se).rename(columns={"value": "above_role"})
    return table.join([gain, shrink(gain["above_role"], gain["se"], 0)])


def _against_peers(
    earned: pd.DataFrame, situation: np.ndarray, group: np.ndarray, mean: sparse.csr_array
) -> tuple[np.ndarray, np.ndarray]:
    """Each group's credit beyond a regression on position and situation, and its standard error.

    A role is too wide a class: formation alone sets a lone holding midfielder apart from one of a
    pair, by more than luck does.
    """
    position = earned["position"].str.replace("^[LR]", "side ", regex=True)
    X = np.hstack([pd.get_dummies(position, dtype=float), situation])
    inverse, credit = np.linalg.pinv(X.T @ X, 1e-10, hermitian=True), earned["credit"]
    beyond = credit - X @ (inverse @ (credit.to_numpy() @ X))
    spare = max(len(X) - np.linalg.matrix_rank(inverse, hermitian=True), 1)
    noise = (beyond**2).groupby(earned["kind"]).transform("mean") * len(X) / spare
    # A group is part of what it is compared with, which hides some of its luck.
    own = mean @ X
    seen = 1 - np.bincount(group) * np.sum(own @ inverse * own, axis=1)
    luck = _clumping(beyond, noise, group, earned) * (mean**2 @ noise)
    return mean @ beyond, np.sqrt(luck * np.where(seen > LEAST_SEEN, seen, np.nan))


def _credits(
    dataset: Dataset, rows: pd.DataFrame, settings: Settings, fit: Regression
) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    """The credits, how each would move with the model's coefficients, and each `_situation`."""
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
    # Without the only defender in view, there would be no distance left to measure.
    has_cover = (~np.isnan(to_best)).sum(axis=1, keepdims=True) > 1
    at, slot = np.nonzero((marker | close | screen | in_lane) & has_cover)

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
    earned = rows[PASS].iloc[at].reset_index(drop=True)
    earned = earned.assign(
        player_id=dataset.frames.defender_ids[located[at], slot],
        marking=marking,
        lane=there - gone - marking,
        credit=there - gone,
        team=dataset.passes["opponent"].array[located[at]],
        kind=2 * marker[at, slot] + (screen | in_lane)[at, slot],
    )
    slopes = X * (there * (1 - there))[:, None] - X_gone * (gone * (1 - gone))[:, None]
    return earned, slopes, _situation(earned["kind"], opened, carrier[at], best[at])


def _situation(
    kind: pd.Series, opened: dict[str, np.ndarray], carrier: np.ndarray, best: np.ndarray
) -> np.ndarray:
    """Terms for what an opportunity offers: its kind, its place, and the cover from teammates."""
    space, clearance = (np.log1p(opened[f"{to}defender_distance"]) for to in ("", "lane_"))
    kinds = pd.get_dummies(kind, dtype=float).to_numpy().T
    cover = [space**2, clearance**2, space * clearance]
    cover += [opened["defenders_within_5m"], opened["lane_defenders"]]
    (x, y), (from_x, from_y) = (np.array([at[:, 0], abs(at[:, 1])]) / 30 for at in (best, carrier))
    place = [x, y, x**2, y**2, x * y, from_x, from_y, np.log1p(opened["distance"])]
    terms = [*kinds, *(kinds * space), *(kinds * clearance), *cover, *place]
    return np.nan_to_num(np.transpose(terms))


def _clumping(
    values: pd.Series, noise: pd.Series, group: np.ndarray, earned: pd.DataFrame
) -> float:
    """How many times more a group varies, by match or by pass, than independent credits would."""
    gaps, ratios = values - values.groupby(group).transform("mean"), [1.0]
    for unit in (PASS[:1], PASS):
        keys = [group, *(earned[name] for name in unit)]
        sums = pd.DataFrame({"gap": gaps, "noise": noise}).groupby(keys, sort=False).sum()
        if (spare := len(sums) - group.max() - 1) >= FEWEST_CLUSTERS:
            ratios.append((sums["gap"] ** 2 / sums["noise"]).sum() / spare)
    return max(ratios)


def _usual(earned: pd.DataFrame) -> pd.DataFrame:
    """The team and the role in which each player had the most opportunities."""
    columns = {}
    for name in ("team", "role"):
        faced = earned.groupby(["player_id", name], as_index=False).size()
        columns[name] = faced.sort_values("size", kind="stable").groupby("player_id")[name].last()
    return pd.DataFrame(columns)
