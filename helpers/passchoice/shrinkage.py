"""Pull noisy estimates towards the average, the noisiest furthest.

The model: true values are normal around a centre, with a standard deviation that we call the
spread, and each estimate is its true value plus noise of a known standard error. The spread is
unknown too, so every result is averaged over the spreads that the data finds plausible
(Gelman et al., Bayesian Data Analysis, 3rd edition, section 5.4).
"""

import numpy as np
import pandas as pd

from passchoice.models.scoring import Z_95, Estimate

COLUMNS = ["shrunk", "shrunk_low", "shrunk_high", "weight"]
CANDIDATES = 400  # spreads whose likelihood is worked out
DRAWS = 50  # equally likely spreads that a result is averaged over


def shrink(
    estimates: pd.Series,
    se: pd.Series,
    centre: float | None = None,
    spreads: np.ndarray | None = None,
) -> pd.DataFrame:
    """Return each estimate `shrunk`, its 95% interval, and the `weight` left on the estimate.

    Args:
        estimates: One a player, team or other group.
        se: Their standard errors. A row without a positive one is left blank.
        centre: What to shrink towards; by default the estimates' own average.
        spreads: From `plausible_spreads`; by default learnt from these estimates.
    """
    result = pd.DataFrame(np.nan, index=estimates.index, columns=COLUMNS)
    usable, value, noise = _usable(estimates, se)
    if not usable.any():
        return result
    if spreads is None:
        spreads = plausible_spreads(estimates, se, centre)

    signal = spreads[:, None] ** 2  # one row a spread, one column an estimate
    middle, middle_variance = _centre(value, signal + noise, centre)
    weight = signal / (signal + noise)
    shrunk = middle + weight * (value - middle)
    variance = weight * noise + (1 - weight) ** 2 * middle_variance

    mean = shrunk.mean(axis=0)
    margin = Z_95 * np.sqrt(variance.mean(axis=0) + shrunk.var(axis=0))
    result.loc[usable] = np.column_stack([mean, mean - margin, mean + margin, weight.mean(axis=0)])
    return result


def plausible_spreads(
    estimates: pd.Series, se: pd.Series, centre: float | None = None
) -> np.ndarray:
    """Return values of the spread that are equally likely given the estimates, smallest first."""
    if not _usable(estimates, se)[0].any():
        return np.full(DRAWS, np.nan)
    candidates, fit = _log_likelihoods(estimates, se, centre)
    return _quantiles(candidates, fit, (np.arange(DRAWS) + 0.5) / DRAWS)


def true_spread(estimates: pd.Series, se: pd.Series, centre: float | None = None) -> Estimate:
    """Return how much the true values differ, as a standard deviation with its interval.

    The interval starts at 0 when luck alone explains the estimates (by a likelihood-ratio test).
    """
    candidates, fit = _log_likelihoods(estimates, se, centre)
    value, low, high = _quantiles(candidates, fit, np.array([0.5, 0.025, 0.975])).tolist()
    beats_luck = 2 * (fit.max() - fit[0]) > Z_95**2
    return Estimate(value, low if beats_luck else 0.0, high)


def _usable(estimates: pd.Series, se: pd.Series) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    value, noise = np.asarray(estimates, dtype=float), np.asarray(se, dtype=float) ** 2
    usable = np.isfinite(value + noise) & (noise > 0)
    return usable, value[usable], noise[usable]


def _centre(
    value: np.ndarray, variance: np.ndarray, known: float | None
) -> tuple[np.ndarray | float, np.ndarray | float]:
    """The centre and its variance: as given, or else the precision-weighted mean."""
    if known is not None:
        return known, 0.0
    precision = (1 / variance).sum(axis=-1, keepdims=True)
    return (value / variance).sum(axis=-1, keepdims=True) / precision, 1 / precision


def _log_likelihoods(
    estimates: pd.Series, se: pd.Series, centre: float | None
) -> tuple[np.ndarray, np.ndarray]:
    """Spreads from next to nothing up to far more than is seen, and how well each fits."""
    _, value, noise = _usable(estimates, se)
    seen = np.ptp(value if centre is None else np.append(value, centre))
    errors = np.sqrt(noise)
    candidates = np.geomspace(np.median(errors) / 1000, 3 * (seen + errors.max()), CANDIDATES)

    variance = candidates[:, None] ** 2 + noise
    middle, middle_variance = _centre(value, variance, centre)
    misfit = np.sum(np.log(variance) + (value - middle) ** 2 / variance, axis=1)
    if centre is None:
        misfit -= np.log(middle_variance).ravel()
    return candidates, -misfit / 2


def _quantiles(candidates: np.ndarray, fit: np.ndarray, levels: np.ndarray) -> np.ndarray:
    # Every spread is equally likely beforehand, and a larger candidate stands for a wider range.
    chance = np.exp(fit - fit.max()) * candidates
    return np.interp(levels, (chance.cumsum() - chance / 2) / chance.sum(), candidates)
