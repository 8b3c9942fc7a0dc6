"""Geometry on plain arrays, in metres.

A point is an array whose last axis is (x, y): shape (2,) for one pass, (n, 2) for many. A group of
players has one more axis, (k, 2) or (n, k, 2), and is NaN where a player is absent.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

# Positions come in centimetres, so a defender can stand exactly on a boundary. This margin keeps
# floating-point error from deciding which side he is on.
_MARGIN = 1e-9


def _points(points: ArrayLike) -> np.ndarray:
    """Points as complex numbers x + iy, for which `abs` is length."""
    return np.ascontiguousarray(points, dtype=float).view(complex)[..., 0]


def distance(start: ArrayLike, end: ArrayLike) -> np.ndarray:
    """The straight-line distance between two points."""
    return np.abs(_points(end) - _points(start))


def distances(point: ArrayLike, players: ArrayLike) -> np.ndarray:
    """The distance from a point to each player."""
    return np.abs(_points(players) - _points(point)[..., None])


def smallest(values: np.ndarray) -> np.ndarray:
    """The least value among the players who are present; NaN if none is."""
    # With each player's column laid out in one piece, NumPy does this ten times as fast.
    return np.fmin.reduce(np.asfortranarray(values), axis=-1)


def nearest(point: ArrayLike, players: ArrayLike) -> np.ndarray:
    """The distance from a point to the nearest player."""
    return smallest(distances(point, players))


def count_within(point: ArrayLike, players: ArrayLike, radius: float) -> np.ndarray:
    """How many players are at most `radius` from a point."""
    return (distances(point, players) <= radius + _MARGIN).sum(axis=-1)


def lane(
    start: ArrayLike, end: ArrayLike, players: ArrayLike, width: float
) -> tuple[np.ndarray, np.ndarray]:
    """For each player: are they in the lane of a pass, and how far from the pass?

    The lane is the rectangle of this width around the segment from `start` to `end`, with its
    ends but not its sides. The distance is to the segment, not to the line through it.
    """
    origin = _points(start)[..., None]
    step = _points(end)[..., None] - origin
    length = np.abs(step)
    # Turn the pitch so that the pass runs along the x axis.
    turned = (_points(players) - origin) * np.exp(-1j * np.angle(step))
    along, across = turned.real, np.abs(turned.imag)
    overshoot = along - np.clip(along, 0, length)
    inside = (np.abs(overshoot) <= _MARGIN) & (across < width / 2 - _MARGIN) & (length > 0)
    return inside, np.sqrt(overshoot**2 + across**2)


def spread(players: ArrayLike) -> np.ndarray:
    """The sum of the players' squared distances to their centroid, in m²; NaN without players."""
    points = _points(players)
    present = ~np.isnan(points)
    count = present.sum(axis=-1)
    centroid = np.nansum(points, axis=-1) / np.maximum(count, 1)
    squares = np.abs(points - centroid[..., None]) ** 2
    return np.where(count > 0, np.nansum(squares, axis=-1), np.nan)


def to_edge(point: ArrayLike, view: ArrayLike, pitch: ArrayLike) -> np.ndarray:
    """The distance to the nearest part of the pitch that is out of view; infinite if none is.

    `view` has the corners of what the camera saw, and `pitch` the length and the width.
    """
    place, half, start = _points(point)[..., None], _points(pitch)[..., None] / 2, _points(view)
    end = np.roll(start, -1, axis=-1)
    side = np.where(np.isnan(end), start[..., :1], end) - start
    share = ((place - start) * side.conj()).real / np.maximum(np.abs(side), _MARGIN) ** 2
    edge = start + side * share.clip(0, 1)
    on_pitch = (np.abs(edge.real) < half.real - 1) & (np.abs(edge.imag) < half.imag - 1)
    return np.where(on_pitch, np.abs(edge - place), np.inf).min(axis=-1, initial=np.inf)


def option_geometry(
    carrier: ArrayLike, option: ArrayLike, defenders: ArrayLike, lane_width: float
) -> dict[str, np.ndarray]:
    """The five measures of how far away, how marked and how screened an option is."""
    in_lane, to_lane = lane(carrier, option, defenders, lane_width)
    separation = nearest(option, defenders)
    known = np.where(np.isnan(separation), np.nan, 1.0)  # nobody tracked is not nobody there
    return {
        "distance": distance(carrier, option),
        "defender_distance": separation,
        "defenders_within_5m": count_within(option, defenders, 5.0) * known,
        "lane_defenders": in_lane.sum(axis=-1) * known,
        "lane_defender_distance": smallest(to_lane),
    }


def in_blocks(
    measure: Callable[[slice], dict[str, np.ndarray]], count: int, size: int = 4_000
) -> dict[str, np.ndarray]:
    """Measure `count` rows a block at a time, since a whole season's arrays are slow and large."""
    parts = [measure(slice(start, start + size)) for start in range(0, max(count, 1), size)]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
