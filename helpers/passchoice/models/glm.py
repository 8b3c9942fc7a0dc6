"""The study's baseline: logistic regression."""

from collections.abc import Sequence

import pandas as pd

from passchoice.columns import LOCATION, PREDICTORS
from passchoice.models.design import or_default, training_table
from passchoice.models.regression import Regression, fit_regression

GLM_PREDICTORS = [name for name in PREDICTORS if name not in (*LOCATION, "position_group")]


def fit_glm(passes: pd.DataFrame, predictors: Sequence[str] | None = None) -> Regression:
    """Fit a logistic regression of `suboptimal` on the modelled passes.

    Args:
        passes: A pass table. Rows that have `excluded` are left out.
        predictors: By default the study's, which are all but location and `position_group`.
    """
    predictors = or_default(passes, predictors, GLM_PREDICTORS)
    return fit_regression(training_table(passes, predictors), predictors, smooth=False)
