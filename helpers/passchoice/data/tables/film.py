"""A match's tracking as one array, which can be asked where anybody was at any moment."""

import dataclasses
import functools

import numpy as np
from numpy.typing import ArrayLike

from passchoice.data.schema import VELOCITY_SECONDS

BALL = -1  # the last slot
PERIOD = 100_000.0  # seconds between kick-offs on the film's clock, so that periods never touch
SLOWEST_STEP = 1.0  # seconds; frames further apart than this are stills


def clock(period: ArrayLike, time: ArrayLike) -> np.ndarray:
    """A period and the seconds since its kick-off, as one number that only rises."""
    return np.asarray(period, float) * PERIOD + np.asarray(time, float)


@dataclasses.dataclass(frozen=True, eq=False)
class Film:
    """Every frame, in order of time.

    Attributes:
        numbers: The provider's number for each frame.
        clock: Each frame's moment, as `clock` gives it.
        places: (frames, slots, 2), in metres. A slot is a player, or the ball; NaN where unseen.
        stills: Is it known to hold only the frames of the passes?
    """

    numbers: np.ndarray
    clock: np.ndarray
    places: np.ndarray
    stills: bool = False

    @functools.cached_property
    def step(self) -> float:
        """The usual seconds between frames."""
        return float(np.median(np.diff(self.clock))) if len(self.clock) > 1 else np.inf

    @functools.cached_property
    def periods(self) -> np.ndarray:
        """Each frame's period."""
        return np.round(self.clock / PERIOD).astype(int)

    @property
    def period_seconds(self) -> tuple[float, ...]:
        """When each period's last frame was, or 0 if it has none."""
        lengths = np.zeros(self.periods.max(initial=0))
        np.maximum.at(lengths, self.periods - 1, self.clock - PERIOD * self.periods)
        return tuple(lengths.tolist())

    @functools.cached_property
    def moves(self) -> bool:
        """Is it a moving picture, and not just the frames of the passes?"""
        if self.stills or self.step > SLOWEST_STEP + 1e-3:
            return False
        return bool(np.mean(np.abs(np.diff(self.clock) / self.step - 1) < 0.35) > 0.6)

    @functools.cached_property
    def has_ball(self) -> bool:
        """Can the ball be followed from frame to frame?"""
        seen = ~np.isnan(self.places[:, BALL, 0])
        return self.moves and bool((seen[1:] & seen[:-1]).sum() > seen.sum() / 2)

    @property
    def frame_rate(self) -> float:
        """Frame numbers a second, which is more than frames a second if some are left out."""
        apart = max(min(len(self.clock) // 4, 250), 1) if self.moves else 1
        numbers, seconds = (row[apart:] - row[:-apart] for row in (self.numbers, self.clock))
        rates = (numbers / seconds)[(seconds < PERIOD / 2) & (numbers > 0)]
        return round(float(np.median(rates)), 2) if len(rates) else 1.0

    def nearest(self, moments: np.ndarray) -> np.ndarray:
        """The row of the frame that is closest to each moment."""
        return np.searchsorted((self.clock[1:] + self.clock[:-1]) / 2, moments)

    def at(self, moments: np.ndarray, slots: np.ndarray | int) -> np.ndarray:
        """Where each slot was at each moment: between two frames if need be, but not in a gap."""
        before = (np.searchsorted(self.clock, moments + 1e-6) - 1).clip(0)
        past = moments - self.clock[before]
        exact = np.abs(past) <= 1e-6
        after = (before + ~exact).clip(max=len(self.clock) - 1)
        gap = self.clock[after] - self.clock[before]
        bridged = self.moves & (past > 0) & (past < gap) & (gap < 2.5 * self.step)
        share = np.divide(past, gap, out=np.where(exact, 0, np.nan), where=bridged)
        start, end = self.places[before, slots], self.places[after, slots]
        return start + (end - start) * share[..., None].astype(start.dtype)

    def velocity(self, rows: np.ndarray) -> np.ndarray:
        """Every slot's velocity over the half second before each of these frames."""
        seconds = max(VELOCITY_SECONDS, self.step) if self.moves else VELOCITY_SECONDS
        earlier = self.at(self.clock[rows, None] - seconds, np.arange(self.places.shape[1]))
        return (self.places[rows] - earlier) / seconds


def length(vectors: np.ndarray) -> np.ndarray:
    """The length of each (x, y)."""
    return np.sqrt(vectors[..., 0] ** 2 + vectors[..., 1] ** 2)
