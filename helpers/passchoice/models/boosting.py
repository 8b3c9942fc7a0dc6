"""Gradient-boosted trees with isotonic calibration: the study's benchmark and expectation."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from passchoice.cache import remembered
from passchoice.columns import PREDICTORS
from passchoice.models.design import or_default, read_predictors, training_table
from passchoice.models.folds import match_folds
from passchoice.models.scoring import calibration

if TYPE_CHECKING:
    import xgboost

STUDY_PARAMETERS = {"max_depth": 5, "learning_rate": 0.1, "min_child_weight": 5, "subsample": 0.8}
BINS = 64  # places to split a predictor at
# One thread a model gives the same trees on any number of cores; folds run side by side instead.
PARAMETERS = STUDY_PARAMETERS | {"objective": "binary:logistic", "max_bin": BINS, "nthread": 1}
MOST_TREES = 300  # the study's number, for a season
PATIENCE = 10  # trees without a better score before growing stops
PLENTY_OF_PASSES = 50_000


@dataclass(frozen=True, repr=False)
class Boosted:
    """A fitted and calibrated XGBoost model of whether a pass is suboptimal.

    Attributes:
        passes: How many passes it was fitted on.
        predictors: The columns that `predict` needs.
        levels: The levels of each category, in the order that the trees know them by.
        boosters: The sets of trees, whose predictions are averaged.
        curve: Raw probabilities, and the calibrated ones that they stand for.
    """

    passes: int
    predictors: list[str]
    levels: dict[str, list[str]]
    boosters: list[xgboost.Booster]
    curve: tuple[np.ndarray, np.ndarray]

    def __repr__(self) -> str:
        return f"<XGBoost of about {self.trees} trees fitted on {self.passes:,} passes>"

    def predict(self, passes: pd.DataFrame) -> pd.Series:
        """Return P(suboptimal) for every row; it is missing where a predictor is."""
        X = _matrix(read_predictors(passes, self.predictors), self.levels)
        complete = ~np.isnan(X).any(axis=1)
        probability = np.full(len(X), np.nan)
        if complete.any():
            raw = np.mean([trees.inplace_predict(X[complete]) for trees in self.boosters], axis=0)
            probability[complete] = np.interp(raw, *self.curve)
        return pd.Series(probability, index=passes.index, name="p_suboptimal")

    @property
    def trees(self) -> int:
        """How many trees a booster kept, on average."""
        return round(np.mean([booster.num_boosted_rounds() for booster in self.boosters]))

    @property
    def importance(self) -> pd.Series:
        """Each predictor's share of the training loss that the splits removed, largest first."""
        gains = [booster.get_score(importance_type="total_gain") for booster in self.boosters]
        numbered = [f"f{i}" for i in range(len(self.predictors))]
        total = pd.DataFrame(gains, columns=numbered, dtype=float).sum().set_axis(self.predictors)
        share = total.rename("importance") / (total.sum() or 1)
        return share.sort_values(ascending=False, kind="stable")


def fit_xgboost(passes: pd.DataFrame, predictors: Sequence[str] | None = None) -> Boosted:
    """Fit XGBoost with the study's settings, and calibrate it.

    Some of the given matches are kept back from the trees, to decide when to stop growing them and
    to calibrate. On a season that is one fifth, once. On less data each third is kept back in turn
    and the three boosters are averaged, so that no pass is wasted.

    Args:
        passes: A pass table. Rows that have `excluded` are left out.
        predictors: By default all 20.
    """
    predictors = list(dict.fromkeys(or_default(passes, predictors, PREDICTORS)))
    labels = ["match_id"] if "match_id" in passes else []
    return _fit(training_table(passes, predictors, labels), predictors)


def boost(table: pd.DataFrame, predictors: list[str]) -> Boosted:
    """Fit a training table."""
    import xgboost

    levels = {
        name: list(column.cat.categories)
        for name, column in table[predictors].select_dtypes("category").items()
    }
    X, y = _matrix(table[predictors], levels), table["suboptimal"].to_numpy()
    # Each tree draws its rows by position, so put them in an order that depends only on content.
    content = pd.util.hash_pandas_object(pd.DataFrame(X), index=False).to_numpy()
    order = np.lexsort([content, y])
    X, y, table = X[order], y[order], table.iloc[order]

    parts, turns = (5, 1) if len(table) >= PLENTY_OF_PASSES else (3, 3)
    if "match_id" in table and table["match_id"].nunique() >= parts:
        part = match_folds(table, parts).to_numpy()
    else:
        part = np.arange(len(table)) % parts

    boosters, raw = [], np.full(len(table), np.nan)
    for turn in range(turns):
        back = part == turn
        train = xgboost.QuantileDMatrix(X[~back], y[~back], max_bin=BINS, nthread=1)
        check = xgboost.DMatrix(X[back], y[back], nthread=1)
        start = (y[~back].sum() + 0.5) / ((~back).sum() + 1)
        booster = xgboost.train(
            PARAMETERS | {"base_score": start, "seed": turn},
            train,
            MOST_TREES,
            evals=[(check, "kept_back")],
            callbacks=[xgboost.callback.EarlyStopping(rounds=PATIENCE, save_best=True)],
            verbose_eval=False,
        )
        boosters.append(booster)
        raw[back] = booster.inplace_predict(X[back])
    scored = part < turns
    return Boosted(len(table), predictors, levels, boosters, _isotonic(y[scored], raw[scored]))


@remembered
def _fit(table: pd.DataFrame, predictors: list[str]) -> Boosted:
    return boost(table, predictors)


def _matrix(table: pd.DataFrame, levels: dict[str, list[str]]) -> np.ndarray:
    """One column a predictor; a category is its level's place in `levels`."""
    codes = {
        name: table[name].cat.set_categories(order).cat.codes for name, order in levels.items()
    }
    known = {name: code.where(code >= 0) for name, code in codes.items()}
    return np.ascontiguousarray(table.assign(**known).to_numpy(dtype=np.float32))


def _isotonic(y: np.ndarray, raw: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A rising curve from raw probability to observed rate.

    Plain isotonic regression is a staircase that, on a few matches, reaches 0 and 1. Fitting it to
    bins and joining the middles of its steps keeps the passes in order and no prediction certain.
    """
    from sklearn.isotonic import isotonic_regression

    bins = calibration(y, raw, bins=round(len(y) ** (1 / 3) / 2))
    passes = bins["passes"].to_numpy(dtype=float)
    rate = (bins["observed"].to_numpy() * passes + 0.5) / (passes + 1)
    heights, step = np.unique(isotonic_regression(rate, sample_weight=passes), return_inverse=True)
    middles = np.bincount(step, bins["predicted"] * passes) / np.bincount(step, passes)
    return np.r_[0, middles, 1], np.r_[0, heights, 1]
