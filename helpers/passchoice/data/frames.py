"""The players' positions at many passes, as arrays."""

import dataclasses
from collections.abc import Sequence

import numpy as np


@dataclasses.dataclass(frozen=True)
class Frames:
    """Both teams at the moment of each pass, with the carrier's team attacking left to right.

    Positions (metres) and velocities (m/s, over the half second before the pass) have the shape
    (passes, players, 2). An empty place holds NaN, and the id -1. Velocities are NaN where the
    source has none. `view` is the polygon that the camera saw, (passes, corners, 2), padded with
    NaN; it has no corners where everybody is tracked.
    """

    attackers: np.ndarray
    attacker_ids: np.ndarray
    attacker_velocity: np.ndarray
    defenders: np.ndarray
    defender_ids: np.ndarray
    defender_velocity: np.ndarray
    defender_keeper: np.ndarray
    defender_unit: np.ndarray
    attacker_keeper: np.ndarray
    view: np.ndarray

    @property
    def outfield(self) -> np.ndarray:
        """The defenders without their goalkeeper, which is who the predictors look at."""
        outfield = self.defenders.copy()
        outfield[self.defender_keeper] = np.nan
        return outfield

    def arrays(self) -> list[np.ndarray]:
        """Every stored array, in the order of the fields."""
        return [getattr(self, field.name) for field in dataclasses.fields(self)]

    def take(self, rows: np.ndarray | slice) -> Frames:
        """The frames at these row numbers."""
        return Frames(*(array[rows] for array in self.arrays()))

    @staticmethod
    def concat(parts: Sequence[Frames]) -> Frames:
        """Several matches' frames as one."""
        return Frames(*map(_stack, zip(*(part.arrays() for part in parts), strict=True)))


def deepest(defenders: np.ndarray, keeper: np.ndarray, count: int = 7) -> np.ndarray:
    """The defensive unit where nobody's role is known: the outfield players nearest their goal."""
    depth = np.where(keeper, np.nan, defenders[..., 0])
    return (np.argsort(np.argsort(-depth, axis=1), axis=1) < count) & ~np.isnan(depth)


def _stack(arrays: Sequence[np.ndarray]) -> np.ndarray:
    """Join arrays end to end, adding empty places where one lists fewer players."""
    first = arrays[0]
    shape = (sum(map(len, arrays)), max(array.shape[1] for array in arrays), *first.shape[2:])
    stacked = np.empty(shape, first.dtype)
    start = 0
    for array in arrays:
        rows, width = slice(start, start + len(array)), array.shape[1]
        stacked[rows, :width] = array
        stacked[rows, width:] = {"f": np.nan, "i": -1, "O": -1, "b": False}[first.dtype.kind]
        start = rows.stop
    return stacked
