"""The three things that a passer is rated on. In each, higher is better."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from passchoice.columns import modelled
from passchoice.errors import DataError, PassChoiceError, TooLittleData
from passchoice.models.design import read_predictors, require

# Each measure's column in the pass table, and the column that holds its expectation.
OUTCOME = {"best": "suboptimal", "decision": "value_lost", "execution": "execution"}
EXPECTED = {"best": "expected", "decision": "expected_decision", "execution": "expected_execution"}
LEAST_CHANCE = 0.005  # nothing in football is certain


def outcome_of(measure: str) -> str:
    """Return the pass table's column for a measure."""
    if measure not in OUTCOME:
        raise PassChoiceError(f"There is no measure {measure!r}. Choose from {', '.join(OUTCOME)}.")
    return OUTCOME[measure]


def rated_rows(passes: pd.DataFrame, measure: str) -> pd.DataFrame:
    """Return the passes that a measure judges: for "best" the modelled, else all that have it."""
    require(passes, [outcome_of(measure)])
    rows = modelled(passes) if measure == "best" else passes[passes[OUTCOME[measure]].notna()]
    if rows.empty:
        kind = "modelled pass" if measure == "best" else f"pass with `{OUTCOME[measure]}`"
        raise TooLittleData(f"There is no {kind} to rate. Use more matches or fewer filters.")
    return rows


def observed(rows: pd.DataFrame, measure: str) -> np.ndarray:
    """Return what each pass scored: 1 for the best option, minus `value_lost`, or `execution`."""
    values = numbers(rows, OUTCOME[measure])
    if measure == "best" and not np.isin(values, [0, 1]).all():
        raise DataError("`suboptimal` must be true or false (or 1 or 0) for every modelled pass.")
    return {"best": 1 - values, "decision": 0 - values, "execution": values}[measure]


def numbers(rows: pd.DataFrame, name: str) -> np.ndarray:
    """Return one column as floats; all blank if the table lacks it."""
    if name not in rows:
        return np.full(len(rows), np.nan)
    return read_predictors(rows, [name])[name].to_numpy(float)


@dataclass(frozen=True)
class Chance:
    """A pass that succeeds or fails. The situation moves its log odds from where they `start`.

    The measure is the success minus `par`, which for execution is the pass's xPass.
    """

    start: np.ndarray
    par: np.ndarray

    def expected(self, shift: np.ndarray) -> np.ndarray:
        """Return each pass's expected score, given how far its situation shifts it."""
        return expit(self.start + shift) - self.par

    def slope(self, expected: np.ndarray, least: float = 0.001) -> np.ndarray:
        """Return how fast the expected score moves with the shift, but no less than `least`."""
        chance = expected + self.par
        return (chance * (1 - chance)).clip(least)

    def variance(self, expected: np.ndarray) -> np.ndarray:
        """Return the variance of each pass's score."""
        return self.slope(expected)


@dataclass(frozen=True)
class Loss:
    """A pass that gives up some value. The situation moves it from the `usual`, in `stake`s.

    Stakes near goal are a hundred times those in defence, which is what skews `value_lost`.
    Measured in its own stake, one pass is as noisy as another.
    """

    usual: np.ndarray
    stake: np.ndarray

    @property
    def start(self) -> np.ndarray:
        """The usual loss in stakes."""
        return np.divide(self.usual, self.stake, np.zeros(len(self.usual)), where=self.stake > 0)

    def expected(self, shift: np.ndarray) -> np.ndarray:
        """As for `Chance`."""
        return self.stake * shift - self.usual

    def slope(self, expected: np.ndarray, least: float = 0.0) -> np.ndarray:
        """As for `Chance`."""
        return self.stake

    def variance(self, expected: np.ndarray) -> np.ndarray:
        """As for `Chance`, up to a factor that the passes themselves must show."""
        return self.stake**2 + 1e-18  # a pass with one option has nothing at stake


def starting_point(rows: pd.DataFrame, measure: str) -> Chance | Loss:
    """Return what the choice faced, or the pass attempted, predicts before anything is fitted."""
    if measure == "decision":
        usual, stake = (numbers(rows, name) for name in ("usual_value_lost", "value_at_stake"))
        if np.isnan(stake).all():
            stake = np.nanstd(numbers(rows, "value_lost")) * (numbers(rows, "options") != 1)
        return Loss(np.nan_to_num(usual), np.nan_to_num(stake))
    if measure == "best":
        chance, par = numbers(rows, "chance_of_best"), np.zeros(len(rows))
    else:
        require(rows, ["completed"])
        chance = par = numbers(rows, "completed") - numbers(rows, "execution")
    return Chance(np.nan_to_num(logit(chance.clip(LEAST_CHANCE, 1 - LEAST_CHANCE))), par)
