"""How much threat a pass gives up: a zero-inflated beta model of PTR.

PTR is either exactly 0 or a small fraction, so the model has two halves that are fitted apart: a
logistic regression of whether the best option is missed, and a beta regression of the size of a
miss (Ospina and Ferrari, 2012). A PTR that `min_ptr` forgives counts as 0.

Misses near goal are both larger and more varied, so the beta's precision has a regression of its
own. With one precision for all, the fitted means come out far too much alike.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from passchoice.cache import remembered
from passchoice.columns import modelled
from passchoice.errors import DataError, TooLittleData
from passchoice.models.design import Design, read_predictors, training_table
from passchoice.models.glm import fit_glm
from passchoice.models.regression import Regression
from passchoice.models.scoring import Z_95

# Few, because each costs three coefficients, and led by the one that sets how much is at stake.
AMOUNT_PREDICTORS = [
    "goal_distance",
    "blind_chance",
    "best_distance",
    "best_defender_distance",
    "lane_defenders",
]
MISSES_PER_TERM = 10
FEWEST_MISSES = 5  # for a group's interval


@dataclass(frozen=True, repr=False)
class Amount:
    """A fitted zero-inflated beta model.

    Attributes:
        miss: The first half: the GLM of whether a pass is suboptimal.
        coefficients: The second half, by term: `logit` of a miss's mean size and its `se`, per
            standard deviation or flag, and `size_ratio` from `low` to `high`. PTR is small, so this
            odds ratio is all but the factor by which the mean miss grows. The errors are robust.
        intercept: The logit of the mean size at average values, no flags and reference levels.
        log_precision: By term, with the intercept: the regression of the log of the beta's φ. The
            larger φ is, the closer the misses lie to their mean.
        design: The scaling of the second half, which is learnt from the misses alone.
    """

    miss: Regression
    coefficients: pd.DataFrame
    intercept: float
    log_precision: pd.Series
    design: Design

    def __repr__(self) -> str:
        return f"<Zero-inflated beta model fitted on {self.miss.passes:,} passes>"

    def size(self, passes: pd.DataFrame) -> pd.Series:
        """Return the mean PTR of each pass, supposing that it misses the best option."""
        terms = self._terms(passes).drop(columns="intercept")
        return special.expit(self.intercept + terms @ self.coefficients["logit"])

    def predict(self, passes: pd.DataFrame) -> pd.Series:
        """Return the expected PTR of each pass: the chance of a miss times its mean size."""
        return (self.miss.predict(with_stakes(passes)) * self.size(passes)).rename("expected_ptr")

    def residuals(self, passes: pd.DataFrame) -> pd.Series:
        """Return each modelled miss's quantile residual: standard normal if the beta fits."""
        rows = modelled(passes)
        misses = rows[rows["suboptimal"].astype(bool)]
        mean, precision = self.size(misses), np.exp(self._terms(misses) @ self.log_precision)
        below = special.betainc(mean * precision, (1 - mean) * precision, misses["ptr"])
        return special.ndtri(below.clip(1e-15, 1 - 1e-15))

    def _terms(self, passes: pd.DataFrame) -> pd.DataFrame:
        columns = self.design.columns(read_predictors(with_stakes(passes), self.miss.predictors))
        return pd.DataFrame(columns, index=passes.index)[self.log_precision.index]


def with_stakes(passes: pd.DataFrame) -> pd.DataFrame:
    """Add two predictors, where the table has what they are made from.

    `goal_distance` is from the best option to the centre of the goal, in metres. `blind_chance` is
    the chance of finding it by picking a realistic option at random.
    """
    if {"pitch_length", "best_x", "best_y"} <= set(passes.columns):
        to_go = passes["pitch_length"] / 2 - passes["best_x"]
        passes = passes.assign(goal_distance=np.hypot(to_go, passes["best_y"]))
    if "realistic_options" in passes:
        passes = passes.assign(blind_chance=1 / passes["realistic_options"].clip(lower=1))
    return passes


def fit_amount(passes: pd.DataFrame, predictors: Sequence[str] | None = None) -> Amount:
    """Fit the zero-inflated beta model of `ptr` on the modelled passes.

    Args:
        passes: A pass table. Rows that have `excluded` are left out.
        predictors: For both halves; by default `AMOUNT_PREDICTORS`. See also `with_stakes`.
    """
    predictors = list(AMOUNT_PREDICTORS if predictors is None else predictors)
    return _fit(training_table(with_stakes(passes), [*predictors, "ptr"]), predictors)


@remembered
def _fit(table: pd.DataFrame, predictors: list[str]) -> Amount:
    from statsmodels.othermod.betareg import BetaModel

    misses = table[table["suboptimal"] == 1]
    if not misses["ptr"].between(0, 1, inclusive="neither").all():
        raise DataError("A suboptimal pass's `ptr` must lie between 0 and 1, not be a percentage.")
    design = Design.learn(misses, predictors)
    X = pd.DataFrame(design.columns(misses))
    # A term that the earlier ones add up to has no coefficient of its own.
    if len(X) >= X.shape[1]:
        X = X.loc[:, np.abs(np.diag(np.linalg.qr(X, mode="r"))) > 1e-8]
    if len(X) < MISSES_PER_TERM * X.shape[1] or misses["ptr"].nunique() == 1:
        raise TooLittleData(
            f"There are {len(X):,} misses, too few to model their size with {X.shape[1]} terms. "
            "Use more matches, fewer predictors or looser thresholds."
        )

    # Start from least squares on the log size, with a spread as large as the mean.
    size, terms = misses["ptr"].to_numpy(), X.to_numpy()
    rough = np.linalg.lstsq(terms, np.log(size), rcond=None)[0]
    model = BetaModel(size, terms, exog_precision=terms)
    result = model.fit(np.r_[rough, -rough], method="bfgs", cov_type="HC0", warn_convergence=False)
    # The search also gives up when it is merely close, so judge it by the slope that is left.
    if not np.abs(result.mle_retvals["gopt"]).max() < 1e-3:
        raise TooLittleData(f"The size of {len(X):,} misses would not fit. Use fewer predictors.")
    mean, log_precision = np.split(result.params, 2)
    logit, se = mean[1:], result.bse[1 : len(mean)]
    coefficients = pd.DataFrame(
        {
            "logit": logit,
            "se": se,
            "size_ratio": np.exp(logit),
            "low": np.exp(logit - Z_95 * se),
            "high": np.exp(logit + Z_95 * se),
        },
        index=X.columns[1:].rename("predictor"),
    )
    miss = fit_glm(table, predictors)
    return Amount(miss, coefficients, mean[0], pd.Series(log_precision, X.columns), design)


def threat_forgone(
    passes: pd.DataFrame, by: str | list[str], expected: pd.Series | None = None
) -> pd.DataFrame:
    """Add up the PTR that each group gave up. Passes are taken as independent.

    Args:
        passes: A pass table. Rows that have `excluded` are left out.
        by: The column or columns to group by.
        expected: Each pass's expected PTR, as from `Amount.predict`.

    Returns:
        By group: `passes`, `misses`, and the PTR `per_100` passes, from `low` to `high`. Given
        `expected`, also the `ratio` of forgone to expected threat, from `ratio_low` to
        `ratio_high`, scaled so that all the passes together have a ratio of 1.
    """
    rows = modelled(passes)
    rows = rows.assign(lost=rows["ptr"].where(rows["suboptimal"].astype(bool), 0.0))
    table = rows.groupby(by, observed=True)["suboptimal"].agg(passes="size", misses="sum")
    table[["per_100", "low", "high"]] = _ratio(rows.assign(per=0.01), by)
    if expected is not None:
        scaled = expected * rows["lost"].sum() / expected[rows.index].sum()
        table[["ratio", "ratio_low", "ratio_high"]] = _ratio(rows.assign(per=scaled), by)
    return table


def _ratio(rows: pd.DataFrame, by: str | list[str]) -> pd.DataFrame:
    """The sum of `lost` over the sum of `per`, with an interval that leans upwards as PTR does."""
    totals = rows.groupby(by, observed=True)[["lost", "per"]].transform("sum")
    square = (rows["lost"] - rows["per"] * totals["lost"] / totals["per"]) ** 2
    sums = rows.assign(square=square, fourth=square**2).groupby(by, observed=True)
    sums = sums[["lost", "per", "square", "fourth", "suboptimal"]].sum()
    ratio = sums["lost"] / sums["per"]
    # When a few large misses make up the variance, it rests on few degrees of freedom.
    freedom = 2 * sums["square"] ** 2 / sums["fourth"]
    margin = np.exp(special.stdtrit(freedom, 0.975) * np.sqrt(sums["square"]) / sums["lost"])
    margin = margin.where(sums["suboptimal"] >= FEWEST_MISSES)
    return pd.concat([ratio, ratio / margin, ratio * margin], axis=1)
