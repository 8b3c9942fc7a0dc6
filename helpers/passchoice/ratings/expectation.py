"""What to expect of each pass, from a model that never saw its match and does not know the player.

The default starts from the choice that the passer faced (see `faced`), and lets a regression move
it for the rest of the situation.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from passchoice.columns import ENGAGEMENTS, FEWEST_PASSES, LOCATION, PREDICTORS
from passchoice.errors import DataError, PassChoiceError, TooLittleData
from passchoice.models.design import check_outcomes, read_predictors
from passchoice.models.folds import match_folds
from passchoice.ratings.measures import (
    EXPECTED,
    Chance,
    Loss,
    numbers,
    observed,
    rated_rows,
    starting_point,
)

# The position is left out: it describes the player, and roles are among the things to be rated.
SITUATION = [*(name for name in PREDICTORS if name != "position_group"), "under_pressure"]
# These all say how hard the passer is pressed, so one would stand in for another that is left out.
PRESSURE = {"under_pressure", "seconds_to_pressure", "carrier_defender_distance", *ENGAGEMENTS}
# Prior standard deviations of the weights. The situation adds little, so on a few matches it must
# not add noise; a season overrules the prior.
CHOICE_SD, SITUATION_SD = 3.0, 0.07
RECIPE = re.compile(r"(\w+) on (\d+) passes(?: knowing (.*))?")


def with_expected(
    passes: pd.DataFrame,
    model: str = "choice",
    predictors: Sequence[str] | None = None,
    measure: str = "best",
) -> pd.DataFrame:
    """Return the modelled passes with `expected`, the chance of picking the best option.

    Each chance comes from a model that never saw that pass's match and does not know the player.
    (A lone match is cut into stretches of play instead.) Give it every match you have, and pick a
    club, role or period afterwards. The column `expected_by` tells `rate` how it was made.

    Args:
        passes: A pass table.
        model: "choice" knows the choice that was faced: the table's `chance_of_best` and number of
            options, where it has them. "xgboost" is the study's own expectation, which does not,
            and nor do its "gam" and "glm".
        predictors: What else the model knows. By default the study's; "choice" swaps the
            passer's position for `under_pressure`.
        measure: With "decision" or "execution", return every pass that has that measure, with
            `expected_decision` or `expected_execution`. See `rate`.
    """
    model, rows = model.lower(), rated_rows(passes, measure)
    if model == "gamm" or {"player_id", "player_name"} & set(predictors or ()):
        raise PassChoiceError(
            "A model that knows the player would expect their own habits, and rate everyone as "
            'average. Use "choice", "xgboost", "gam" or "glm", without the player as a predictor.'
        )
    if model == "choice":
        expected = Expectation.on(rows, measure, predictors).held_out(observed(rows, measure))
    elif measure == "best":
        from passchoice.models.validation import held_out

        expected = 1 - held_out(passes, model, predictors).to_numpy()
    else:
        raise PassChoiceError(f'Only the model "choice" gives an expectation for {measure}.')
    recipe = f"{model} on {len(rows)} passes"
    recipe += "" if predictors is None else f" knowing {', '.join(predictors)}"
    made = pd.Categorical.from_codes(np.zeros(len(rows), int), [recipe])
    return rows.assign(**{EXPECTED[measure]: expected, f"{EXPECTED[measure]}_by": made})


def expected_for(passes: pd.DataFrame, measure: str, keys: Sequence[str] = ()) -> pd.DataFrame:
    """Return the rated passes with an expectation that is fit for comparing the groups of `keys`.

    A model expects of each group what it did, if it knows what sets the groups apart. It is then
    fitted again without that. An expectation that the user supplied is left alone.
    """
    rows = rated_rows(passes, measure)
    made = _recipe(rows, measure) if EXPECTED[measure] in rows else ("choice", 0, None)
    if made is not None:
        model, _, predictors = made
        known = _known(rows, measure, model) if predictors is None else predictors
        told = _telling(rows, keys, [name for name in known if name in rows])
        if told:
            if model == "gam" and told & set(LOCATION):
                model = "glm"  # a GAM always knows the location
            return with_expected(rows, model, [p for p in known if p not in told], measure)
        if EXPECTED[measure] not in rows:
            return with_expected(rows, measure=measure)
    chance = numbers(rows, EXPECTED[measure])
    if not ((chance >= 0) & (chance <= 1) if measure == "best" else np.isfinite(chance)).all():
        raise DataError(
            f"Every rated pass needs `{EXPECTED[measure]}`{' from 0 to 1' * (measure == 'best')}. "
            "Mend or leave out the other rows, or drop the column to have it fitted."
        )
    return rows


def regression_behind(rows: pd.DataFrame, measure: str) -> Expectation | None:
    """Return the default model's terms, if it was fitted on exactly these passes."""
    model, count, predictors = _recipe(rows, measure) or (None, 0, None)
    if (model, count) != ("choice", len(rows)) or "match_id" not in rows:
        return None
    return Expectation.on(rows, measure, predictors and [p for p in predictors if p in rows])


def _recipe(rows: pd.DataFrame, measure: str) -> tuple[str, int, list[str] | None] | None:
    """The model, the number of passes and the predictors with which `with_expected` was called."""
    texts = rows[made].unique() if (made := f"{EXPECTED[measure]}_by") in rows else []
    if len(texts) != 1 or not (found := RECIPE.fullmatch(str(texts[0]))):
        return None
    model, count, names = found.groups()
    return model, int(count), None if names is None else list(filter(None, names.split(", ")))


def _known(rows: pd.DataFrame, measure: str, model: str = "choice") -> list[str]:
    """A model's default predictors. Those of the best option say nothing of the other measures."""
    if model != "choice":
        from passchoice.models.validation import default_predictors

        return default_predictors(rows, model)
    names = [name for name in SITUATION if name in rows and rows[name].notna().any()]
    return [name for name in names if measure == "best" or not name.startswith(("best", "lane"))]


def _telling(rows: pd.DataFrame, keys: Sequence[str], known: list[str]) -> set[str]:
    """The predictors that a key is, renames or cuts into bands, and their stand-ins."""
    told = set(keys) & {*known, *PRESSURE}
    if others := [key for key in keys if key not in (*told, "player_id")]:
        table = read_predictors(rows, known)
        for name, column in table.select_dtypes("category").items():
            table[name] = column.cat.codes
        for key in others:
            groups = table.groupby(rows[key].to_numpy())
            starts, ends = (np.sort(edge, axis=0) for edge in (groups.min(), groups.max()))
            if len(starts) > 1:
                told |= set(table.columns[(starts[1:] > ends[:-1]).all(axis=0)])
    return (told | PRESSURE if told & PRESSURE else told) & set(known)


@dataclass(frozen=True)
class Expectation:
    """A ridge regression that moves each pass from its starting point, fitted fold by fold."""

    start: Chance | Loss
    X: np.ndarray
    prior: np.ndarray
    fold: np.ndarray

    @classmethod
    def on(cls, rows: pd.DataFrame, measure: str, predictors: Sequence[str] | None) -> Expectation:
        if measure == "best":
            check_outcomes(read_predictors(rows, ["suboptimal"]))
        elif len(rows) < FEWEST_PASSES:
            raise TooLittleData(
                f"There are {len(rows)} passes to learn from, and an expectation needs "
                f"{FEWEST_PASSES}. Use more matches."
            )
        start = starting_point(rows, measure)
        count = numbers(rows, "realistic_options" if measure == "best" else "options")
        choice = [np.ones(len(rows)), start.start, count == 1, count == 2, count == 3]
        if measure == "best":  # a pass that could not miss, and one that could not be the best
            chance = numbers(rows, "chance_of_best")
            choice += [chance == 1, chance == 0]

        table = read_predictors(rows, _known(rows, measure) if predictors is None else predictors)
        if {*LOCATION} <= {*table}:
            x, y = (table[name] for name in LOCATION)
            table = table.assign(**{"x²": x**2, "x³": x**3, "y²": y**2, "xy²": x * y**2})
        situation = pd.get_dummies(table).to_numpy(float) if table.shape[1] else table.to_numpy()
        X = np.empty((len(rows), len(choice) + situation.shape[1]))
        X[:, : len(choice)], X[:, len(choice) :] = np.transpose(choice), _standardised(situation)
        sds = np.repeat([CHOICE_SD, SITUATION_SD], [len(choice), situation.shape[1]])
        return cls(start, X, np.diag(sds**-2), match_folds(rows).to_numpy())

    def held_out(self, outcome: np.ndarray) -> np.ndarray:
        """Return each pass's expected score, from weights fitted to the other folds."""
        shift, weights = np.zeros(len(outcome)), np.zeros(self.X.shape[1])
        for k in np.unique(self.fold):
            held = self.fold == k
            weights = self._weights(outcome, ~held, weights)
            shift[held] = self.X[held] @ weights
        return self.start.expected(shift)

    def _weights(self, outcome: np.ndarray, learn: np.ndarray, guess: np.ndarray) -> np.ndarray:
        """Newton's method, in steps short enough not to overshoot. A guess only saves steps."""
        weights = guess.copy()
        for _ in range(100):
            expected = self.start.expected(self.X @ weights)
            pull = learn * self.start.slope(expected) / self.start.variance(expected)
            root = self.X * np.sqrt(pull * self.start.slope(expected, least=0))[:, None]
            uphill = (pull * (outcome - expected)) @ self.X - self.prior @ weights
            step = np.linalg.solve(root.T @ root + self.prior, uphill)
            weights += step / max(1, np.abs(step).max() / 2)
            if np.abs(step).max() < 1e-3:
                break
        return weights


def _standardised(values: np.ndarray) -> np.ndarray:
    """Columns of mean 0 and standard deviation 1, in which a blank is an average value."""
    known = ~np.isnan(values)
    count = known.sum(axis=0).clip(1)
    centred = np.where(known, values - np.nansum(values, axis=0) / count, 0.0)
    return centred / np.sqrt((centred**2).sum(axis=0) / count).clip(1e-9)
