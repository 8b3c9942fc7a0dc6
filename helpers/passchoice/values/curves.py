"""The one kind of model used here: log odds that are a sum of curves, one curve a measure."""

import dataclasses
from collections.abc import Iterable, Mapping
from typing import Self

import numpy as np

type Rows = Mapping[str, np.ndarray]


def logistic(log_odds: np.ndarray) -> np.ndarray:
    """Log odds as a probability."""
    return 1 / (1 + np.exp(-log_odds))


def log_odds(probability: np.ndarray) -> np.ndarray:
    """A probability as log odds. One that was rounded to 0 or 1 stays finite."""
    return np.log((probability + 5e-5) / (1 - probability + 5e-5))


@dataclasses.dataclass(frozen=True)
class Curves:
    """A sum of curves, and of a few products for measures that matter more together.

    Attributes:
        knots: The values of each measure at which its curve may bend.
        heights: The curve at those knots. Straight lines join them; past the ends it is flat.
        pairs: The weight of each product, such as "length * crowding". In a product, a measure
            runs from -1 at its first knot to 1 at its last.
    """

    knots: dict[str, list[float]]
    heights: dict[str, list[float]] = dataclasses.field(default_factory=dict)
    pairs: dict[str, float] = dataclasses.field(default_factory=dict)

    @classmethod
    def over(cls, rows: Rows, names: Iterable[str], knots: int) -> Self:
        """Curves yet to be fitted, with about as many rows between one knot and the next."""
        shares = np.linspace(0.01, 0.99, knots)
        return cls({n: np.unique(np.quantile(rows[n], shares).round(2)).tolist() for n in names})

    def __call__(self, rows: Rows) -> np.ndarray:
        """The log odds of each row."""
        terms = [np.interp(rows[name], at, self.heights[name]) for name, at in self.knots.items()]
        terms += map(np.multiply, self.products(rows), self.pairs.values(), strict=True)
        return np.sum(terms, axis=0)

    def products(self, rows: Rows) -> list[np.ndarray]:
        """Each pair's product, before its weight."""
        pairs = [pair.split(" * ") for pair in self.pairs]
        scaled = {}
        for name in {name for pair in pairs for name in pair}:
            low, high = self.knots[name][0], self.knots[name][-1]
            scaled[name] = np.clip((2 * rows[name] - low - high) / max(high - low, 0.01), -1, 1)
        return [scaled[first] * scaled[second] for first, second in pairs]

    def design(self, rows: Rows) -> np.ndarray:
        """A column for each height, then each pair: what a regression needs to fit them."""
        shares = [
            np.interp(rows[name], at, only)
            for name, at in self.knots.items()
            for only in np.eye(len(at))
        ]
        return np.column_stack(shares + self.products(rows))

    def penalty(self, stiffness: float) -> np.ndarray:
        """What a fit pays for steep curves, bent curves and heavy pairs. The level is free."""
        owner = np.repeat(range(len(self.knots)), [len(at) for at in self.knots.values()])
        identity = np.eye(len(owner) + len(self.pairs))
        heights, pairs = identity[: len(owner)], identity[len(owner) :]
        steps = np.diff(heights, axis=0)[owner[1:] == owner[:-1]]
        bends = np.diff(heights, 2, axis=0)[owner[2:] == owner[:-2]]
        costs = steps.T @ steps + 5 * bends.T @ bends + 2 * pairs.T @ pairs
        return stiffness * costs + 0.01 * identity

    def fitted(self, coefficients: np.ndarray) -> Curves:
        """The same curves with these heights and weights, in the order of the design's columns."""
        numbers = iter(coefficients.tolist())
        heights = {name: [next(numbers) for _ in at] for name, at in self.knots.items()}
        return Curves(self.knots, heights, dict(zip(self.pairs, numbers, strict=True)))


def fit_logistic(
    design: np.ndarray, outcome: np.ndarray, penalty: np.ndarray, offset: np.ndarray | float = 0.0
) -> np.ndarray:
    """Penalised logistic regression, by Newton's method. An outcome may be a probability."""

    def loss(coefficients: np.ndarray) -> float:
        odds = offset + design @ coefficients
        misfit = np.logaddexp(0, odds) - outcome * odds
        return misfit.sum() + coefficients @ penalty @ coefficients / 2

    fitted = np.zeros(design.shape[1])
    for _ in range(50):
        chance = logistic(offset + design @ fitted)
        scaled = design * np.sqrt(chance * (1 - chance))[:, None]
        slope = design.T @ (outcome - chance) - penalty @ fitted
        step = np.linalg.solve(scaled.T @ scaled + penalty, slope)
        if step @ slope < 1e-6:
            break
        before = loss(fitted)
        while loss(fitted + step) > before:
            step /= 2
        fitted += step
    return fitted
