"""Scores for predicted probabilities, with intervals that need no resampling."""

from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from passchoice.errors import DataError, TooLittleData

Z_95 = 1.959964
FEWEST_CLUSTERS = 10
Metric = Literal["auc", "log_loss"]


class Estimate(NamedTuple):
    """A value and its 95% interval."""

    value: float
    low: float
    high: float


def auc(outcome: ArrayLike, predicted: ArrayLike) -> float:
    """Return the chance that a random true row is ranked above a random false one; ties are half.

    It is missing if there is only one outcome.
    """
    y, p = _arrays(outcome, predicted)
    return _auc(y, p)[0] if 0 < y.sum() < len(y) else np.nan


def log_loss(outcome: ArrayLike, predicted: ArrayLike) -> float:
    """Return the mean of minus the log of the probability that was given to what happened."""
    return _log_loss(*_arrays(outcome, predicted))[0]


def scores(outcome: ArrayLike, predicted: ArrayLike) -> dict[str, float]:
    """Return AUC, accuracy and precision (both at 0.5), and log loss."""
    y, p = _arrays(outcome, predicted)
    called = p > 0.5
    return {
        "auc": auc(y, p),
        "accuracy": float(np.mean(called == y)),
        "precision": float(y[called].mean()) if called.any() else np.nan,
        "log_loss": log_loss(y, p),
    }


def calibration(outcome: ArrayLike, predicted: ArrayLike, bins: int = 10) -> pd.DataFrame:
    """Return `passes`, mean `predicted` and `observed` rate in equal bins of the prediction."""
    y, p = _arrays(outcome, predicted)
    edges = np.quantile(p, np.arange(1, bins) / bins)
    binned = pd.DataFrame({"y": y, "p": p}).groupby(np.searchsorted(edges, p))
    table = binned.agg(passes=("y", "size"), predicted=("p", "mean"), observed=("y", "mean"))
    return table.reset_index(drop=True)


def score_interval(
    outcome: ArrayLike,
    predicted: ArrayLike,
    metric: Metric = "auc",
    matches: ArrayLike | None = None,
) -> Estimate:
    """Return one model's AUC or log loss with its interval. See `paired_difference`."""
    value, low, high = influence_interval(*_influence(outcome, predicted, metric), matches)
    return Estimate(value, max(low, 0.0), min(high, 1.0) if metric == "auc" else high)


def paired_difference(
    outcome: ArrayLike,
    predicted: ArrayLike,
    baseline: ArrayLike,
    metric: Metric = "auc",
    matches: ArrayLike | None = None,
) -> Estimate:
    """Return the score of `predicted` minus that of `baseline`, on the same rows in the same order.

    The interval comes from how much each row moves the difference (for AUC, DeLong's method). It
    takes the predictions as given, so it leaves out the luck of the training data. Given `matches`,
    one id a row, whole matches are the unit, provided that there are at least ten of them.
    """
    value, influence = _influence(outcome, predicted, metric)
    baseline_value, baseline_influence = _influence(outcome, baseline, metric)
    return influence_interval(value - baseline_value, influence - baseline_influence, matches)


def _arrays(outcome: ArrayLike, predicted: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    y, p = np.asarray(outcome, dtype=float), np.asarray(predicted, dtype=float)
    if y.shape != p.shape or np.isnan(y + p).any():
        raise DataError("Scoring needs one outcome and one prediction a row, with no blanks.")
    return y == 1, p


def _influence(
    outcome: ArrayLike, predicted: ArrayLike, metric: Metric
) -> tuple[float, np.ndarray]:
    y, p = _arrays(outcome, predicted)
    if min(y.sum(), (~y).sum()) < 2:
        raise TooLittleData("An interval for a score needs at least two rows of each outcome.")
    return {"auc": _auc, "log_loss": _log_loss}[metric](y, p)


def _auc(y: np.ndarray, p: np.ndarray) -> tuple[float, np.ndarray]:
    """The AUC, and each row's part in its error."""
    _, rank = np.unique(p, return_inverse=True)
    true, false = np.bincount(rank, y) / y.sum(), np.bincount(rank, ~y) / (~y).sum()
    false_below = false.cumsum() - false / 2
    true_above = 1 - true.cumsum() + true / 2
    value = float(true @ false_below)
    pairs_won = np.where(y, false_below[rank], true_above[rank])
    return value, (pairs_won - value) / np.where(y, y.sum(), (~y).sum())


def _log_loss(y: np.ndarray, p: np.ndarray) -> tuple[float, np.ndarray]:
    """The log loss, and each row's part in its error."""
    losses = -np.log(np.where(y, p, 1 - p).clip(1e-12))
    return float(losses.mean()), (losses - losses.mean()) / len(y)


def influence_interval(value: float, influence: np.ndarray, matches: ArrayLike | None) -> Estimate:
    """A 95% interval from each pass's pull on a value, summed by match when there are enough."""
    if matches is not None:
        match, distinct = pd.factorize(np.asarray(matches))
        if len(distinct) >= FEWEST_CLUSTERS:
            influence = np.bincount(match, influence)
    units = len(influence)
    se = np.sqrt(influence @ influence * units / (units - 1))
    margin = float(stdtrit(units - 1, 0.975) * se)
    return Estimate(value, value - margin, value + margin)
