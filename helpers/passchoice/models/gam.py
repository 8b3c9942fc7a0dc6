"""The additive model: logistic regression plus a smooth surface over the pitch."""

from collections.abc import Sequence

import pandas as pd

from passchoice.models.gamm import fit_gamm
from passchoice.models.regression import Regression


def fit_gam(passes: pd.DataFrame, predictors: Sequence[str] | None = None) -> Regression:
    """Fit the GAM, which is the GAMM of `fit_gamm` with no random intercepts."""
    return fit_gamm(passes, predictors, groups=())
