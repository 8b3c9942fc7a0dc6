"""The moments to value: each pass's frame, its carrier and its pitch, and nothing else."""

import dataclasses
from typing import TYPE_CHECKING, Self

import numpy as np

from passchoice.data.frames import Frames

if TYPE_CHECKING:
    from passchoice.data.dataset import Dataset

SHOT = (17.0, 27.0)  # metres either side of its centre, along and across: about 14 players
LEAD = 3.0  # metres by which the camera looks ahead of the ball


@dataclasses.dataclass(frozen=True)
class Moments:
    """Frames, with the carrier's place (n, 2) and slot (n,), and the pitch's size (n, 2)."""

    frames: Frames
    carrier: np.ndarray
    carrier_slot: np.ndarray
    pitch: np.ndarray

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        """Every pass of a dataset, in the order of its pass table."""
        passes = dataset.passes
        return cls(
            dataset.frames,
            passes[["carrier_x", "carrier_y"]].to_numpy(),
            passes["carrier_slot"].to_numpy(),
            passes[["pitch_length", "pitch_width"]].to_numpy(),
        )

    def __len__(self) -> int:
        return len(self.carrier)

    def take(self, rows: np.ndarray | slice) -> Moments:
        """The moments at these row numbers."""
        return Moments(
            self.frames.take(rows), self.carrier[rows], self.carrier_slot[rows], self.pitch[rows]
        )

    def still(self) -> Moments:
        """The same moments as photographs, without velocities."""
        return self._with(
            attacker_velocity=np.full_like(self.frames.attacker_velocity, np.nan),
            defender_velocity=np.full_like(self.frames.defender_velocity, np.nan),
        )

    def in_shot(self, zoom: np.ndarray | float = 1.0) -> Moments:
        """Only the players in a box that follows the ball, as a television camera does."""
        frames, centre = self.frames, (self.carrier * [1, 0.7] + [LEAD, 0])[:, None]
        reach = np.reshape(zoom, (-1, 1, 1)) ** -1.0 * SHOT
        box = centre + reach * [[-1, -1], [1, -1], [1, 1], [-1, 1]]
        seen = frames.view if frames.view.shape[1] else box
        changes = {"view": seen.clip(centre - reach, centre + reach)}
        for team in ("attacker", "defender"):
            hidden = (abs(getattr(frames, f"{team}s") - centre) > reach).any(axis=2)
            for name in (f"{team}s", f"{team}_velocity"):
                changes[name] = np.where(hidden[..., None], np.nan, getattr(frames, name))
            changes[f"{team}_ids"] = np.where(hidden, -1, getattr(frames, f"{team}_ids"))
        return self._with(**changes)

    def _with(self, **arrays: np.ndarray) -> Moments:
        return dataclasses.replace(self, frames=dataclasses.replace(self.frames, **arrays))

    @property
    def is_carrier(self) -> np.ndarray:
        """Which attacker slot has the ball."""
        return np.arange(self.frames.attackers.shape[1]) == self.carrier_slot[:, None]

    @property
    def teammates(self) -> np.ndarray:
        """Which attacker slots hold somebody who can be valued."""
        frames = self.frames
        # With no opponent and no view, nobody was tracked: that is not an empty pitch.
        seen = in_frame(frames.defenders).any(axis=1) | in_frame(frames.view).any(axis=1)
        seen &= in_frame(self.carrier)
        return in_frame(frames.attackers) & ~self.is_carrier & seen[:, None]


def in_frame(xy: np.ndarray) -> np.ndarray:
    """Is each point known?"""
    return np.isfinite(points(xy))


def points(xy: np.ndarray) -> np.ndarray:
    """(x, y) pairs as complex numbers."""
    return np.ascontiguousarray(xy, dtype=float).view(complex)[..., 0]
