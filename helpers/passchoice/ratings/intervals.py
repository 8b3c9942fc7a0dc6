"""How much of a difference could be luck: the intervals that every rating shares.

A rating is a weighted sum of its passes' gains, each the score minus its expectation. Its luck has
two sources: the passes themselves, and the other matches' passes, from which the expectation was
learnt. The two partly cancel for a group that fills much of the data, such as a role.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import stdtrit

from passchoice.models.scoring import Z_95
from passchoice.ratings.expectation import Expectation, regression_behind
from passchoice.ratings.measures import EXPECTED, Loss, numbers, observed, starting_point


def wilson[T: (float, pd.Series)](share: T, count: T) -> tuple[T, T]:
    """Wilson's interval for a share, which unlike ± 1.96 standard errors holds on a few passes."""
    extra = Z_95**2 / count
    middle, margin = share + extra / 2, (extra * share * (1 - share) + extra**2 / 4) ** 0.5
    return (middle - margin) / (1 + extra), (middle + margin) / (1 + extra)


def around(value: pd.Series, se: pd.Series | np.ndarray) -> pd.DataFrame:
    """Return `value` from `low` to `high`, 1.96 of its `se` either side."""
    ends = {"low": value - Z_95 * se, "high": value + Z_95 * se}
    return pd.DataFrame({"value": value, **ends, "se": se})


def averaging(group: np.ndarray, count: int, among: np.ndarray | None = None) -> sparse.csr_array:
    """Return weights, a row a group and a column a pass, that average each group's passes."""
    at = np.arange(len(group)) if among is None else np.flatnonzero(among)
    share = 1 / np.bincount(group[at], minlength=count)[group[at]]
    return sparse.csr_array((share, (group[at], at)), shape=(count, len(group)))


def clustered_margin(values: pd.Series, by: pd.Series, unit: pd.Series) -> pd.DataFrame:
    """Return each group's number of `units`, and the 95% `margin` of its mean if they were others.

    The variance comes from how the units' totals scatter, corrected for the pull of each on the
    mean, and a few busy units count as fewer than their number (Bell and McCaffrey, 2002).
    """
    gaps = values - values.groupby(by, observed=True).transform("mean")
    cells = gaps.groupby([by, unit], observed=True).agg(["sum", "size"])
    count = cells["size"].groupby(level=0, observed=True).transform("sum")
    share = cells["size"] / count
    rest = (1 - share).where(share < 1)
    parts = {
        "variance": (cells["sum"] / count) ** 2 / rest,
        "own": share**2,
        "cross": share**2 / rest,
        "double": (share**2 / rest) ** 2,
    }
    groups = pd.DataFrame(parts).groupby(level=0, observed=True)
    sums = groups.sum(min_count=1)
    freedom = 1 / (sums["own"] + sums["cross"] ** 2 - sums["double"])
    margin = stdtrit(freedom, 0.975) * np.sqrt(sums["variance"])
    return pd.DataFrame({"units": groups.size(), "margin": margin})


@dataclass(frozen=True)
class Luck:
    """The gains of some passes that have their expectation, and what chance alone would do."""

    rows: pd.DataFrame
    measure: str | None  # None for plain values, from which nothing was expected
    observed: np.ndarray
    expected: np.ndarray
    variance: np.ndarray

    @classmethod
    def of(cls, rows: pd.DataFrame, measure: str) -> Luck:
        """Read the passes, as `expected_for` returns them."""
        score, expected = observed(rows, measure), numbers(rows, EXPECTED[measure])
        start = starting_point(rows, measure)
        variance = start.variance(expected)
        if isinstance(start, Loss) and (open_ := start.stake > 0).any():
            variance = variance * np.mean((score - expected)[open_] ** 2 / variance[open_])
        return cls(rows, measure, score, expected, variance)

    @property
    def gains(self) -> np.ndarray:
        """Each pass's score minus its expectation."""
        return self.observed - self.expected

    @property
    def stake(self) -> np.ndarray:
        """The size of what each pass could gain or lose; 1 if it just succeeds or fails."""
        start = starting_point(self.rows, self.measure) if self.measure else None
        return start.stake if isinstance(start, Loss) else np.ones(len(self.rows))

    @cached_property
    def fit(self) -> Expectation | None:
        """The regression that gave the expectation, if these are the passes that it learnt from."""
        return regression_behind(self.rows, self.measure) if self.measure else None

    def se(self, weights: sparse.csr_array, common: np.ndarray | None = None) -> np.ndarray:
        """Return the standard error of each row of `(weights - common) @ gains`."""
        common = np.zeros(weights.shape[1]) if common is None else common

        def weigh(values: np.ndarray, at: np.ndarray | slice = slice(None)) -> np.ndarray:
            return weights[:, at] @ values - common[at] @ values

        noise = self.variance
        total = weights**2 @ noise - 2 * weights @ (common * noise) + common**2 @ noise
        if fit := self.fit:
            slope = fit.start.slope(self.expected)
            pull = slope / fit.start.variance(self.expected)
            folds = [np.flatnonzero(fit.fold == k) for k in np.unique(fit.fold)]
            terms = [fit.X[at] for at in folds]
            parts = list(zip(folds, terms, strict=True))
            known = [X.T @ (X * (pull * slope)[at, None]) for at, X in parts]
            # How a nudge to the evidence behind each fold's model would move each rating.
            moved = [
                np.linalg.solve(sum(known) - own + fit.prior, weigh(X * slope[at, None], at).T).T
                for (at, X), own in zip(parts, known, strict=True)
            ]
            for (at, X), own in zip(parts, moved, strict=True):
                through = sum(moved) - own  # a fold's passes are evidence for every other fold
                shared = weigh(X * (pull * noise)[at, None], at)
                spread = X.T @ (X * (pull**2 * noise)[at, None])
                total += ((through @ spread - 2 * shared) * through).sum(axis=1)
        return np.sqrt(total.clip(1e-24))
