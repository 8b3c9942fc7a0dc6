"""The choice model: which of the open options gets the ball.

Each option has a utility, and its chance is exp(utility) as a share of the pass's total. In a
conditional logit the utility is a weighted sum of terms; the boosted model adds trees to that sum.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import minimize

from passchoice.columns import modelled
from passchoice.errors import DataError, PassChoiceError, TooLittleData
from passchoice.models.choice_terms import TERMS, columns_for, term_values
from passchoice.models.design import FEWEST_PASSES, read_predictors, require
from passchoice.models.scoring import Z_95

if TYPE_CHECKING:
    import xgboost

PASS = ["match_id", "event_id"]
MODELS = ("logit", "boosted")
# A prior on each weight, per SD of its term: it matters only when a term separates the choices.
PRIOR_SD = 10.0
TREES = {"max_depth": 3, "learning_rate": 0.2, "min_child_weight": 10, "max_bin": 64, "nthread": 1}
MOST_TREES, PATIENCE = 100, 5


@dataclass(frozen=True, repr=False)
class Choice:
    """A fitted model of who gets the ball.

    Attributes:
        passes: How many passes it learnt from: those with an open target and another open option.
        coefficients: One row a term. `weight` is log odds per unit of the term, with its `se`,
            `low` and `high`; `sd` is how much the term varies among the options of one pass.
            Both are missing for a term that never varies within a pass.
        trees: The boosted model's trees, which add to the weighted sum; None for the logit.
    """

    passes: int
    coefficients: pd.DataFrame
    trees: xgboost.Booster | None = None

    def __repr__(self) -> str:
        kind = "Conditional logit" if self.trees is None else "Boosted choice model"
        return f"<{kind} of {len(self.coefficients)} terms fitted on {self.passes:,} passes>"

    def predict(self, options: pd.DataFrame) -> pd.Series:
        """Return the chance that each option is chosen. The chances of one pass sum to 1.

        A closed option gets 0, even if it was the target; only when nobody was open do the closed
        ones share the pass. An option with a blank in its geometry counts as an average one.
        """
        terms = list(self.coefficients.index)
        require(options, [*PASS, "open", *columns_for(terms)], "load_options")
        return share_out(options, self.utility(term_values(options, terms).to_numpy()))

    def utility(self, X: np.ndarray) -> np.ndarray:
        """Return the utility of options, given one column for each term."""
        utility = X @ self.coefficients["weight"].fillna(0).to_numpy()
        if self.trees is None or not len(X):
            return utility
        return utility + self.trees.inplace_predict(X, predict_type="margin")


def fit_choice(
    options: pd.DataFrame, model: str = "logit", terms: Sequence[str] | None = None
) -> Choice:
    """Fit a model of which open option the carrier picks.

    Args:
        options: An option table. Passes that have `excluded` are left out, and so are those whose
            target was not open, since it is in the table only because it was chosen.
        model: "logit" for a conditional logit, or "boosted" to add trees to it.
        terms: Names from `choice_terms.TERMS` (by default all ten) or numeric columns of your own.
    """
    rows, terms = training_rows(options, model, terms)
    rows = rows[flag(rows, "open")]
    X = term_values(rows, terms).to_numpy()
    return fit_arrays(X, flag(rows, "chosen"), pass_numbers(rows), terms, model)


def training_rows(
    options: pd.DataFrame, model: str, terms: Sequence[str] | None
) -> tuple[pd.DataFrame, list[str]]:
    """Check the arguments of a fit, and return the rows it may learn from and its terms."""
    if model not in MODELS:
        raise PassChoiceError(f"There is no choice model {model!r}. Use {' or '.join(MODELS)}.")
    terms = list(dict.fromkeys(TERMS if terms is None else terms))
    if not terms:
        raise PassChoiceError("A choice model needs at least one term.")
    wanted = [*PASS, "chosen", "open", *columns_for(terms)]
    require(options, wanted, "load_options")
    return open_choices(options.filter(dict.fromkeys([*wanted, "frame", "excluded"]))), terms


def open_choices(options: pd.DataFrame) -> pd.DataFrame:
    """The rows of the modelled passes whose target was open: those a choice model can judge."""
    require(options, [*PASS, "chosen", "open"], "load_options")
    rows = modelled(options)
    number, chosen = pass_numbers(rows), flag(rows, "chosen")
    if (np.bincount(number, chosen) > 1).any():
        raise DataError(
            "Some passes have more than one chosen option. Remove repeated rows, and keep "
            '`event_id` as text ("8_122").'
        )
    return rows[np.bincount(number, chosen & flag(rows, "open"))[number] == 1]


def share_out(options: pd.DataFrame, utility: np.ndarray | float = 0.0) -> pd.Series:
    """Turn utilities into chances over each pass's open options; by default, equal chances."""
    number, is_open = pass_numbers(options), flag(options, "open")
    in_play = is_open | (np.bincount(number, is_open) == 0)[number]
    values = pd.Series(np.where(in_play, utility, np.nan))
    values = values.fillna(values.groupby(number).transform("mean")).fillna(0)
    chance = _softmax(np.where(in_play, values, -np.inf), number)
    return pd.Series(chance, index=options.index, name="p_chosen")


def pass_numbers(options: pd.DataFrame) -> np.ndarray:
    """Number each row's pass from 0, in an order that does not depend on that of the rows."""
    if options[PASS].isna().any(axis=None):
        raise DataError("`match_id` or `event_id` is blank in some rows. Leave those rows out.")
    return options.groupby(PASS, observed=True).ngroup().to_numpy()


def flag(options: pd.DataFrame, name: str) -> np.ndarray:
    """A true-or-false column as plain booleans."""
    values = read_predictors(options, [name])[name]
    if not values.isin([0, 1]).all():
        raise DataError(f"`{name}` must be true or false (or 1 or 0) for every option.")
    return values.to_numpy() == 1


def fit_arrays(
    X: np.ndarray, chosen: np.ndarray, number: np.ndarray, terms: list[str], model: str
) -> Choice:
    """Fit open options, given their terms, whether each was chosen, and their passes' numbers."""
    blanks = np.bincount(number, np.isnan(X).any(axis=1))
    keep = np.flatnonzero(((np.bincount(number) > 1) & (blanks == 0))[number])
    # In an order that depends only on content, so that the table's order cannot matter.
    keep = keep[np.lexsort([X[keep].sum(axis=1), number[keep]])]
    X, chosen, number = X[keep], chosen[keep], pd.factorize(number[keep])[0]
    passes = int(chosen.sum())
    if passes < FEWEST_PASSES:
        raise TooLittleData(
            f"There are {passes:,} passes with an open target and another open option. A choice "
            f"model needs at least {FEWEST_PASSES}. Use more matches or looser thresholds."
        )
    coefficients = _conditional_logit(X, chosen, number).set_axis(pd.Index(terms, name="term"))
    if model == "logit":
        return Choice(passes, coefficients)
    utility = Choice(passes, coefficients).utility(X)
    return Choice(passes, coefficients, _boost(X, chosen, number, utility))


def _softmax(utility: np.ndarray, number: np.ndarray) -> np.ndarray:
    top = np.full(number.max(initial=0) + 1, -np.inf)
    np.maximum.at(top, number, utility)
    odds = np.exp(utility - top[number])
    return odds / np.bincount(number, odds)[number]


def _loss(chance: np.ndarray, chosen: np.ndarray) -> float:
    return float(-np.log(chance[chosen].clip(1e-300)).sum())


def _conditional_logit(X: np.ndarray, chosen: np.ndarray, number: np.ndarray) -> pd.DataFrame:
    """Maximise the likelihood by Newton's method. Each pass's rows must be together."""
    size = np.bincount(number)
    rows = np.arange(len(X))
    by_pass = sparse.csr_array((np.ones(len(X)), rows, np.r_[0, size.cumsum()]))  # adds up a pass
    # Only the differences among one pass's options matter.
    centred = X - (by_pass @ X / size[:, None])[number]
    sd = centred.std(axis=0)
    sd[sd < 1e-9] = np.nan
    Z = np.nan_to_num(centred / sd)
    prior = np.eye(len(sd)) / PRIOR_SD**2

    def loss_and_slope(weights: np.ndarray) -> tuple[float, np.ndarray]:
        chance, pull = _softmax(Z @ weights, number), prior @ weights
        return _loss(chance, chosen) + weights @ pull / 2, (chance - chosen) @ Z + pull

    def curvature(weights: np.ndarray) -> np.ndarray:
        weighted = Z * _softmax(Z @ weights, number)[:, None]
        means = by_pass @ weighted
        return weighted.T @ Z - means.T @ means + prior

    best = minimize(
        loss_and_slope,
        np.zeros(len(sd)),
        method="trust-exact",
        jac=True,
        hess=curvature,
        options={"gtol": 1e-7 * len(size)},
    )
    weight, se = best.x / sd, np.sqrt(np.diag(np.linalg.inv(best.hess))) / sd
    interval = {"low": weight - Z_95 * se, "high": weight + Z_95 * se}
    return pd.DataFrame({"weight": weight, "se": se, **interval, "sd": sd})


def _boost(
    X: np.ndarray, chosen: np.ndarray, number: np.ndarray, utility: np.ndarray
) -> xgboost.Booster:
    """Grow trees on the logit's errors, while they help on a quarter of the passes kept back."""
    import xgboost

    back = number % 4 == 0
    learn = xgboost.QuantileDMatrix(X[~back], base_margin=utility[~back], max_bin=64, nthread=1)
    check = xgboost.DMatrix(X[back], base_margin=utility[back], nthread=1)

    def slope_and_curvature(margin: np.ndarray, _: object) -> tuple[np.ndarray, np.ndarray]:
        chance = _softmax(margin.astype(float), number[~back])
        return chance - chosen[~back], chance * (1 - chance)

    def loss(margin: np.ndarray, _: object) -> tuple[str, float]:
        return "loss", _loss(_softmax(margin.astype(float), number[back]), chosen[back])

    return xgboost.train(
        TREES | {"base_score": 0.0, "disable_default_eval_metric": True},
        learn,
        MOST_TREES,
        obj=slope_and_curvature,
        evals=[(check, "kept_back")],
        custom_metric=loss,
        callbacks=[xgboost.callback.EarlyStopping(rounds=PATIENCE, save_best=True)],
        verbose_eval=False,
    )
