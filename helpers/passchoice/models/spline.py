"""The thin-plate regression spline (Wood, 2003) that smooths over the pitch.

The spline is a tilted plane plus a few waves. The waves are scaled so that the surface's bending
energy is the sum of their squared coefficients: they can then be penalised exactly as a set of
random intercepts is, with one variance.
"""

from dataclasses import dataclass

import numpy as np
from scipy import linalg
from scipy.spatial.distance import cdist

from passchoice.errors import DataError

BASIS_SIZE = 18  # the study's k: an intercept, two slopes and the waves
WAVES = BASIS_SIZE - 3
KNOT_SPACING = 6.0  # metres
UNIT = 30.0  # metres; distances in this unit keep every column near 1


@dataclass(frozen=True)
class ThinPlate:
    """A basis for smooth surfaces over the part of the pitch where passes were played."""

    knots: np.ndarray
    knots_to_waves: np.ndarray
    corners: np.ndarray
    centre: np.ndarray

    @classmethod
    def learn(cls, points: np.ndarray) -> tuple[ThinPlate, np.ndarray]:
        """Build the basis from (x, y) points in metres; return it and its value at those points."""
        if not 10 < (span := np.ptp(points, axis=0).max()) < 200:
            raise DataError(
                f"The passes' locations span {span:,.1f}, which does not look like a pitch. "
                "A location smooth needs `carrier_x` and `carrier_y` in metres."
            )
        spots, spot_of_point = _snap(points, 1.0)
        # A knot stands for a patch of pitch: it sits amid the square metres there that saw a pass.
        _, patch = _snap(spots, KNOT_SPACING)
        area = np.bincount(patch)[:, None]
        knots = np.column_stack([np.bincount(patch, axis) for axis in spots.T]) / area
        weight = np.sqrt(area)

        # Keep the broadest patterns of the full spline, which has one coefficient per knot.
        bending = _kernel(knots, knots)
        size, patterns = linalg.eigh(weight * bending * weight.T)
        broadest = weight * patterns[:, np.argsort(-np.abs(size))[:BASIS_SIZE]]
        # Take out the plane, which does not bend, and give each wave a bending energy of 1.
        plane = np.column_stack([np.ones(len(knots)), knots / UNIT])
        waves = broadest @ linalg.null_space(plane.T @ broadest)[:, :WAVES]
        energy, rotation = np.linalg.eigh(waves.T @ bending @ waves)
        knots_to_waves = waves @ rotation / np.sqrt(energy)

        basis = _basis(spots, knots, knots_to_waves)
        centre = np.average(basis, axis=0, weights=np.bincount(spot_of_point))
        corners = np.array([spots.min(axis=0), spots.max(axis=0)])
        return cls(knots, knots_to_waves, corners, centre), (basis - centre)[spot_of_point]

    def at(self, points: np.ndarray) -> np.ndarray:
        """Return two slope columns, then the waves. Beyond the training range they stay level."""
        spots, spot_of_point = _snap(np.clip(points, *self.corners), 1.0)
        return (_basis(spots, self.knots, self.knots_to_waves) - self.centre)[spot_of_point]


def _snap(points: np.ndarray, spacing: float) -> tuple[np.ndarray, np.ndarray]:
    """Round to a grid, so that a season's passes share a few thousand evaluations of the spline."""
    x, y = np.rint(points.T / spacing).astype(np.int64)
    west, south = x.min(initial=0), y.min(initial=0)
    height = y.max(initial=0) - south + 1
    cells, cell_of_point = np.unique((x - west) * height + y - south, return_inverse=True)
    return spacing * np.column_stack(
        [cells // height + west, cells % height + south]
    ), cell_of_point


def _kernel(points: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """r² log r: the shape a thin metal sheet takes when it is pushed at a knot."""
    squared = cdist(points / UNIT, knots / UNIT, "sqeuclidean")
    return squared * np.log(squared.clip(min=1e-300)) / 2  # 0 at the knot itself


def _basis(points: np.ndarray, knots: np.ndarray, knots_to_waves: np.ndarray) -> np.ndarray:
    return np.column_stack([points / UNIT, _kernel(points, knots) @ knots_to_waves])
