"""Penalised logistic regression with variances chosen by REML: the engine of the GLM, GAM and GAMM.

The log odds are `X @ coefficients` plus one intercept from each grouping. Coefficients come in
*blocks* that share a normal prior of unknown variance: the players are one block, the spline's
waves another. Fitting repeats three steps, as mgcv's `bam` does (Wood, Goude and Shaw, 2015):

1. Replace the logistic model with the weighted least-squares problem that matches it at the
   current fit, and reduce that to its normal equations. Only this step reads the passes.
2. Choose the variances that maximise that problem's restricted likelihood (REML).
3. Solve for the coefficients.

A pass has one carrier, so the players' part of the equations is diagonal. Eliminating it leaves a
system of about forty unknowns, however many players there are.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import optimize, sparse
from scipy.special import expit

from passchoice.errors import TooLittleData

NO_BLOCK = -1
FLAT_PRECISION = 1e-6  # all but no prior, yet duplicate columns can still be solved for
RUNAWAY_SE = 5.0  # a standard error this large, in log odds, means the data sets no limit
RESTRAINT_SD = 2.5  # the weak prior for such a coefficient (Gelman et al., 2008)
ZERO_VARIANCE, LARGEST_VARIANCE = 1e-8, 1e3
CHI_SQUARED_95 = 3.8415
ROWS_PER_CHUNK = 2048  # few enough to stay in the processor's cache


@dataclass(frozen=True)
class Solution:
    """Coefficients (the columns of X, then each grouping's levels) and their uncertainty."""

    coefficients: np.ndarray
    variances: np.ndarray
    covariance: np.ndarray  # leaves out the diagonal part
    log_determinant: float


@dataclass(frozen=True)
class Equations:
    """The normal equations `[[dense, cross.T], [cross, diag(diagonal)]] @ b = right`."""

    dense: np.ndarray
    cross: np.ndarray
    diagonal: np.ndarray
    right: np.ndarray

    def solve(self, precision: np.ndarray) -> Solution:
        """Solve with a prior precision (one over the variance) added for each coefficient."""
        split = len(self.dense)
        diagonal = self.diagonal + precision[split:]
        ratio = self.cross / diagonal[:, None]
        reduced = self.dense + np.diag(precision[:split]) - self.cross.T @ ratio
        covariance = np.linalg.inv(reduced)
        first = covariance @ (self.right[:split] - ratio.T @ self.right[split:])
        rest = self.right[split:] / diagonal - ratio @ first
        rest_variances = 1 / diagonal + np.einsum("ij,ij->i", ratio @ covariance, ratio)
        return Solution(
            coefficients=np.concatenate([first, rest]),
            variances=np.concatenate([np.diag(covariance), rest_variances]),
            covariance=covariance,
            log_determinant=np.linalg.slogdet(reduced)[1] + np.log(diagonal).sum(),
        )


@dataclass(frozen=True)
class Prior:
    """Each coefficient's block, and the precision of those that belong to none."""

    block: np.ndarray
    fixed_precision: np.ndarray

    def precision(self, variances: np.ndarray) -> np.ndarray:
        """Return one precision per coefficient, given one variance per block."""
        precision = self.fixed_precision.copy()
        in_block = self.block != NO_BLOCK
        precision[in_block] = 1 / variances[self.block[in_block]]
        return precision

    def block_sums(self, values: np.ndarray) -> np.ndarray:
        """Add up one value per coefficient within each block."""
        return np.bincount(self.block - NO_BLOCK, values)[1:]


@dataclass(frozen=True)
class PenalisedFit:
    """A finished fit.

    Attributes:
        solution: The coefficients and their uncertainty.
        equations: The last step's normal equations.
        prior: The blocks, and any restraint that was needed.
        variances: The variance of each block.
        reml: The restricted log likelihood, by Laplace's approximation.
    """

    solution: Solution
    equations: Equations
    prior: Prior
    variances: np.ndarray
    reml: float

    def degrees_of_freedom(self, block: int) -> float:
        """Return how many free coefficients a block is worth once it has been shrunk."""
        kept = 1 - self.solution.variances * self.prior.precision(self.variances)
        return max(float(kept[self.prior.block == block].sum()), 0.0)

    def sd_interval(self, block: int) -> tuple[float, float]:
        """Return the 95% likelihood interval of a block's standard deviation."""
        best = _reml(self.variances, self.equations, self.prior)[0]

        def margin(sd: float) -> float:
            trial = np.where(np.arange(len(self.variances)) == block, sd**2, self.variances)
            return CHI_SQUARED_95 / 2 - (best - _reml(trial, self.equations, self.prior)[0])

        least, fitted, most = np.sqrt([ZERO_VARIANCE, self.variances[block], LARGEST_VARIANCE])
        low = optimize.brentq(margin, least, fitted, xtol=1e-6) if margin(least) < 0 else 0.0
        high = optimize.brentq(margin, fitted, most, xtol=1e-6) if margin(most) < 0 else np.inf
        return low, high


def fit_penalised(
    X: np.ndarray, y: np.ndarray, block: np.ndarray, groupings: Sequence[np.ndarray] = ()
) -> PenalisedFit:
    """Fit the model.

    Args:
        X: One row a pass.
        y: The 0/1 response.
        block: The block of each column of X and then of each grouping's levels, or `NO_BLOCK`.
        groupings: For each random intercept, every pass's level, counted from 0. The last
            grouping is the one eliminated, so it should be the one with the most levels.
    """
    Z = _indicators(groupings, len(y))
    eliminated = groupings[-1].max() + 1 if groupings else 0
    prior = Prior(block, np.full(len(block), FLAT_PRECISION))
    variances = np.full(block.max() + 1, 0.1)
    coefficients, log_odds = np.zeros(len(block)), np.zeros(len(y))

    for step in range(100):
        equations = _normal_equations(X, Z, y, log_odds, eliminated)
        # On a few passes the variances can flip between two values for ever, so they get 25 tries.
        if len(variances) and step < 25:
            variances = _best_variances(variances, equations, prior)
        precision = prior.precision(variances)
        solution = equations.solve(precision)

        # A predictor that separates the outcomes, or copies another, has no finite best value.
        runaway = (precision == FLAT_PRECISION) & (np.abs(solution.variances) > RUNAWAY_SE**2)
        if runaway.any():
            prior = Prior(block, np.where(runaway, RESTRAINT_SD**-2, prior.fixed_precision))
            coefficients, log_odds = np.zeros(len(block)), np.zeros(len(y))
            continue

        moved = np.abs(solution.coefficients - coefficients) / np.sqrt(solution.variances)
        coefficients = solution.coefficients
        log_odds = X @ coefficients[: X.shape[1]] + Z @ coefficients[X.shape[1] :]
        if moved.max() < 0.005:
            likelihood = y @ log_odds - np.logaddexp(0, log_odds).sum()
            complexity = solution.log_determinant - np.log(precision[block != NO_BLOCK]).sum()
            reml = likelihood - (precision @ coefficients**2 + complexity) / 2
            return PenalisedFit(solution, equations, prior, variances, float(reml))
    raise TooLittleData(
        f"The model did not settle on these {len(y):,} passes. Use more matches or fewer terms."
    )


def _indicators(groupings: Sequence[np.ndarray], rows: int) -> sparse.csr_array:
    """A sparse 0/1 column for every level of every grouping."""
    blocks = [sparse.csr_array((np.ones(rows), level, np.arange(rows + 1))) for level in groupings]
    return sparse.hstack(blocks, format="csr") if blocks else sparse.csr_array((rows, 0))


def _normal_equations(
    X: np.ndarray, Z: sparse.csr_array, y: np.ndarray, log_odds: np.ndarray, eliminated: int
) -> Equations:
    """Step 1: the cross-products of iteratively reweighted least squares."""
    probability = expit(log_odds)
    weight = probability * (1 - probability)
    weighted_response = weight * log_odds + y - probability

    XWX = np.zeros((X.shape[1], X.shape[1]))
    root_weight = np.sqrt(weight)[:, None]
    for start in range(0, len(X), ROWS_PER_CHUNK):
        rows = slice(start, start + ROWS_PER_CHUNK)
        chunk = X[rows] * root_weight[rows]
        XWX += chunk.T @ chunk
    WZ = sparse.csr_array((weight.repeat(np.diff(Z.indptr)), Z.indices, Z.indptr), shape=Z.shape)
    ZWX = WZ.T @ X
    kept = Z.shape[1] - eliminated
    ZWZ = (WZ.T @ Z[:, :kept]).toarray() if kept else np.empty((eliminated, 0))

    return Equations(
        dense=np.block([[XWX, ZWX[:kept].T], [ZWX[:kept], ZWZ[:kept]]]),
        cross=np.hstack([ZWX[kept:], ZWZ[kept:]]),
        diagonal=(weight @ Z)[kept:],
        right=np.concatenate([weighted_response @ X, weighted_response @ Z]),
    )


def _reml(variances: np.ndarray, equations: Equations, prior: Prior) -> tuple[float, np.ndarray]:
    """The restricted log likelihood of the equations, less a constant, and its gradient."""
    precision = prior.precision(variances)
    solution = equations.solve(precision)
    fit = equations.right @ solution.coefficients
    value = (fit - solution.log_determinant + np.log(precision).sum()) / 2
    # Level where a block's variance is the mean of its coefficients' expected squares.
    excess = (solution.coefficients**2 + solution.variances) * precision - 1
    return value, prior.block_sums(excess) / (2 * variances)


def _best_variances(start: np.ndarray, equations: Equations, prior: Prior) -> np.ndarray:
    """Step 2. The search is over log(variance + shift), so that zero is within reach."""
    shift = 1e-3

    def loss(position: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = _reml(np.exp(position) - shift, equations, prior)
        return -value, -gradient * np.exp(position)

    bounds = [np.log([ZERO_VARIANCE + shift, LARGEST_VARIANCE])] * len(start)
    found = optimize.minimize(
        loss, np.log(start + shift), jac=True, bounds=bounds, options={"gtol": 1e-3, "ftol": 0}
    )
    return np.exp(found.x) - shift
