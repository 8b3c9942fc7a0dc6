"""Cross-validation by match: every prediction comes from a model that never saw that match."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from passchoice.cache import remembered
from passchoice.columns import LOCATION, PREDICTORS, modelled
from passchoice.errors import PassChoiceError
from passchoice.models.boosting import MOST_TREES, Boosted, boost
from passchoice.models.design import check_outcomes, or_default, training_table
from passchoice.models.folds import describe_folds, each_fold, match_folds
from passchoice.models.glm import GLM_PREDICTORS
from passchoice.models.regression import Regression, fit_regression
from passchoice.models.scoring import (
    auc,
    calibration,
    log_loss,
    paired_difference,
    score_interval,
    scores,
)

__all__ = [
    "MODELS",
    "auc",
    "calibration",
    "cross_validate",
    "default_predictors",
    "describe_folds",
    "describe_held_out",
    "fold_models",
    "held_out",
    "log_loss",
    "match_folds",
    "paired_difference",
    "score_interval",
    "scores",
]

MODELS = ("GLM", "GAM", "GAMM", "XGBoost")
Model = Regression | Boosted


def held_out(
    passes: pd.DataFrame, model: str = "xgboost", predictors: Sequence[str] | None = None
) -> pd.Series:
    """Return P(suboptimal) for each modelled pass, from a model fitted on the other folds.

    Scaling, smoothing, the number of trees and calibration are all learnt inside each fold. Only
    the GAMM knows who the player is.

    Args:
        passes: A pass table. The result has the index of its rows that have no `excluded`.
        model: "glm", "gam", "gamm" or "xgboost".
        predictors: By default the study's for that model.
    """
    probability, _ = _folded(passes, model, predictors)
    return pd.Series(probability, index=_timeline(passes).index, name="p_suboptimal")


def default_predictors(passes: pd.DataFrame, model: str = "xgboost") -> list[str]:
    """Return the study's predictors for a model, without those that this table's source lacks."""
    return or_default(passes, None, GLM_PREDICTORS if model.lower() == "glm" else PREDICTORS)


def fold_models(
    passes: pd.DataFrame, model: str = "xgboost", predictors: Sequence[str] | None = None
) -> list[Model]:
    """Return the models behind `held_out`, one a fold."""
    return _folded(passes, model, predictors)[1]


def cross_validate(
    passes: pd.DataFrame,
    models: str | Sequence[str] = MODELS,
    predictors: Sequence[str] | None = None,
) -> pd.DataFrame:
    """Score the study's models on held-out matches, each with the study's or these predictors.

    Returns:
        One row a model. `auc`, `accuracy`, `precision` and `log_loss` are means over the folds in
        which they exist. `calibration_error` is the mean gap between the predicted and the observed
        rate in ten equal bins of all the held-out predictions.
    """
    outcome = training_table(passes, [])["suboptimal"].to_numpy()
    fold = match_folds(_timeline(passes)).to_numpy()
    rows = {}
    for model in [models] if isinstance(models, str) else models:
        predicted = held_out(passes, model, predictors).to_numpy()
        by_fold = [scores(outcome[fold == k], predicted[fold == k]) for k in np.unique(fold)]
        bins = calibration(outcome, predicted)
        gap = np.average((bins["observed"] - bins["predicted"]).abs(), weights=bins["passes"])
        rows[model] = {**pd.DataFrame(by_fold).mean(), "calibration_error": gap}
    return pd.DataFrame(rows).T.rename_axis("model")


def describe_held_out(passes: pd.DataFrame, predictors: Sequence[str] | None = None) -> str:
    """Say how `held_out` split these passes and how large XGBoost grew on them."""
    fits = fold_models(passes, "xgboost", predictors)
    trees = round(np.mean([fit.trees for fit in fits if isinstance(fit, Boosted)]))
    return (
        f"{describe_folds(_timeline(passes))} XGBoost adds trees, up "
        f"to the study's {MOST_TREES}, while they help on passes kept back from its training data; "
        f"here it kept {trees} on average."
    )


def _timeline(passes: pd.DataFrame) -> pd.DataFrame:
    return modelled(passes.filter(["match_id", "frame", "excluded"]))


def _folded(
    passes: pd.DataFrame, model: str, predictors: Sequence[str] | None
) -> tuple[np.ndarray, list[Model]]:
    model = model.lower()
    if model not in map(str.lower, MODELS):
        raise PassChoiceError(f"There is no model {model!r}. Choose from {', '.join(MODELS)}.")
    if predictors is None:
        predictors = default_predictors(passes, model)
    if model in ("gam", "gamm"):
        predictors = [*LOCATION, *predictors]
    predictors = list(dict.fromkeys(predictors))
    labels = ["match_id", "player_id"] if model == "gamm" else ["match_id"]
    table = training_table(passes, predictors, labels)
    return _fit_folds(table, match_folds(_timeline(passes)).to_numpy(), model, predictors)


@remembered
def _fit_folds(
    table: pd.DataFrame, fold: np.ndarray, model: str, predictors: list[str]
) -> tuple[np.ndarray, list[Model]]:
    probability = np.empty(len(table))

    def fit_and_predict(held: np.ndarray) -> Model:
        train = table[~held]
        check_outcomes(train)
        fit: Model
        if model == "xgboost":
            fit = boost(train, predictors)
        else:
            groups = ["player_id"] if model == "gamm" else []
            fit = fit_regression(train, predictors, model != "glm", groups)
        probability[held] = fit.predict(table[held])
        return fit

    return probability, each_fold(fit_and_predict, fold, threads=model == "xgboost")
