"""Judging a choice model on matches it has not seen, and its chance of the best option."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from passchoice import faced, ptr
from passchoice.cache import remembered
from passchoice.errors import DataError, TooLittleData
from passchoice.models.choice import (
    PASS,
    fit_arrays,
    flag,
    open_choices,
    pass_numbers,
    share_out,
    training_rows,
)
from passchoice.models.choice_terms import term_values
from passchoice.models.design import require
from passchoice.models.folds import each_fold, match_folds
from passchoice.models.scoring import Estimate, influence_interval
from passchoice.settings import Settings


def held_out_choice(
    options: pd.DataFrame, model: str = "logit", terms: Sequence[str] | None = None
) -> pd.Series:
    """Return each option's chance of being chosen, from a model fitted on the other matches.

    The result has the index of `open_choices(options)`. Arguments as for `fit_choice`.
    """
    rows, terms = training_rows(options, model, terms)
    if rows.empty:
        raise TooLittleData("No modelled pass has an open target. Use looser thresholds.")
    is_open, utility = flag(rows, "open"), np.zeros(len(rows))
    X, fold = term_values(rows, terms).to_numpy(), match_folds(rows).to_numpy()
    chosen, number = flag(rows, "chosen")[is_open], pass_numbers(rows)[is_open]
    utility[is_open] = _fit_folds(X[is_open], chosen, number, fold[is_open], terms, model)
    return share_out(rows, utility)


@remembered
def _fit_folds(
    X: np.ndarray,
    chosen: np.ndarray,
    number: np.ndarray,
    fold: np.ndarray,
    terms: list[str],
    model: str,
) -> np.ndarray:
    def fit_and_predict(held: np.ndarray) -> None:
        fit = fit_arrays(X[~held], chosen[~held], number[~held], terms, model)
        utility[held] = fit.utility(X[held])

    utility = np.empty(len(X))
    each_fold(fit_and_predict, fold, threads=model == "boosted")
    return utility


def score_choices(options: pd.DataFrame, chance: pd.Series) -> pd.DataFrame:
    """Score each modelled pass that had an open target and at least one other open option.

    Returns:
        By `match_id` and `event_id`: `named`, 1 if the target was the likeliest option (shared if
        it tied), and `log_loss`, minus the log of the chance that it was given.
    """
    rows, p = _with_chances(options, chance)
    number, chosen = pass_numbers(rows), flag(rows, "chosen")
    favourite = p == pd.Series(p).groupby(number).transform("max").to_numpy()
    scored = rows[PASS].assign(
        named=favourite / np.bincount(number, favourite)[number], log_loss=-np.log(p.clip(1e-12))
    )
    had_a_choice = np.bincount(number, flag(rows, "open"))[number] > 1
    return scored[chosen & had_a_choice].set_index(PASS)


def chance_of_best(
    options: pd.DataFrame, chance: pd.Series, settings: Settings | None = None
) -> pd.Series:
    """Add up the chances of the options to which a pass would not be suboptimal.

    An overreach is not modelled, so the other options share its chance, unless the settings keep
    it. Give the settings that made the table. The result is by `match_id` and `event_id`, for the
    modelled passes whose target was open.
    """
    settings = settings or Settings()
    require(options, ["xthreat", "realistic"], "load_options")
    rows, p = _with_chances(options, chance)
    number = pass_numbers(rows)
    realistic = pd.Series(flag(rows, "realistic"), index=rows.index)
    verdicts = ptr.verdicts(rows["xthreat"], realistic, number, settings)
    passes = rows[PASS].groupby(PASS, observed=True).size().index
    best = faced.chance_of_best(verdicts, p, number, len(passes), settings)
    return pd.Series(best, index=passes, name="p_best")


def mean_interval(values: ArrayLike, matches: ArrayLike | None = None) -> Estimate:
    """Return the mean of one score a pass, or of paired differences, with its 95% interval.

    Given `matches`, whole matches are the unit, provided that there are at least ten of them.
    """
    scores = np.asarray(values, dtype=float)
    if len(scores) < 2:
        raise TooLittleData("An interval for a mean needs at least two passes.")
    return influence_interval(float(scores.mean()), (scores - scores.mean()) / len(scores), matches)


def _with_chances(options: pd.DataFrame, chance: pd.Series) -> tuple[pd.DataFrame, np.ndarray]:
    """The rows that can be judged, and their chances."""
    table = options.filter([*PASS, "chosen", "open", "excluded", "xthreat", "realistic"])
    same_rows = chance.index.equals(table.index)
    if not (same_rows or table.index.is_unique):
        raise DataError("The option table repeats its row labels. Call `.reset_index(drop=True)`.")
    rows = open_choices(table.assign(chance=chance))
    if rows["chance"].isna().any():
        raise DataError("Give a chance for every option, on the option table's own index.")
    return rows, rows["chance"].to_numpy(float)
