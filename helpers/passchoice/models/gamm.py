"""The model for inference: linear terms, a location smooth and random intercepts."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from passchoice.cache import remembered
from passchoice.columns import LOCATION, PREDICTORS
from passchoice.errors import PassChoiceError
from passchoice.models.design import or_default, training_table
from passchoice.models.regression import Regression, fit_regression


def fit_gamm(
    passes: pd.DataFrame,
    predictors: Sequence[str] | None = None,
    groups: str | Sequence[str] = "player_id",
) -> Regression:
    """Fit the GAMM of `suboptimal`, with its smoothness and variances chosen by REML.

    Args:
        passes: A pass table. Rows that have `excluded` are left out.
        predictors: By default all 20, or those that the source has. The smooth of `carrier_x` and
            `carrier_y` is always there.
        groups: The column or columns that each get a normal random intercept, such as
            `["player_id", "opponent_id"]`.
    """
    predictors = list(dict.fromkeys([*LOCATION, *or_default(passes, predictors, PREDICTORS)]))
    groups = [groups] if isinstance(groups, str) else list(groups)
    return _fit(training_table(passes, predictors, groups), predictors, groups)


@remembered
def _fit(table: pd.DataFrame, predictors: list[str], groups: list[str]) -> Regression:
    return fit_regression(table, predictors, smooth=True, groups=groups)


class VarianceTest(NamedTuple):
    """Twice the gain in restricted log likelihood, and its p-value."""

    statistic: float
    p_value: float


def variance_test(smaller: Regression, larger: Regression) -> VarianceTest:
    """Test whether the one random intercept that `larger` adds to `smaller` has any variance.

    With no true variance the estimate is exactly zero half the time, so the usual chi-squared
    p-value is halved (Self and Liang, 1987).
    """
    added = larger.groups.keys() - smaller.groups.keys()
    nested = len(added) == 1 and len(larger.groups) == len(smaller.groups) + 1
    alike = smaller.design == larger.design and bool(smaller.spline) == bool(larger.spline)
    if not (nested and alike):
        raise PassChoiceError(
            "Compare two fits of the same passes and predictors, the second with one more group."
        )
    statistic = 2 * (larger.engine.reml - smaller.engine.reml)
    if statistic <= 0 or larger.sd(added.pop()) == 0:
        return VarianceTest(0.0, 1.0)
    return VarianceTest(statistic, math.erfc(math.sqrt(statistic / 2)) / 2)
