"""Line the tracking up with the line-ups: who is where, and on which side."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from passchoice.columns import DEFENSIVE_UNIT
from passchoice.data.frames import Frames

TEAM_SIZE = 11


class Roster:
    """A match's players, as `schema.assemble` takes them. A player's row is his or her slot."""

    def __init__(self, players: pd.DataFrame) -> None:
        self.ids = players["player_id"].to_numpy()
        self.teams = players["team_id"].to_numpy()
        self.is_keeper = players["position"].eq("GK").to_numpy(bool)
        self.in_unit = players["position"].isin(DEFENSIVE_UNIT).to_numpy(bool)

    def slots(self, player_ids: ArrayLike) -> np.ndarray:
        """Each id's slot, or -1 for a stranger."""
        return pd.Index(self.ids).get_indexer(player_ids)

    def positions(self, tracking: pd.DataFrame, frames: np.ndarray) -> np.ndarray:
        """Each slot's (x, y) in each of these frames."""
        numbers = np.unique(frames)
        tracking = tracking[tracking["frame"].isin(numbers)]
        rows, slots = numbers.searchsorted(tracking["frame"]), self.slots(tracking["player_id"])
        grid = np.full((len(numbers), len(self.ids), 2), np.nan)
        grid[rows, slots] = tracking[["x", "y"]].to_numpy()
        # A player who is in neither line-up might be the nearest defender: the frame is unusable.
        grid[rows[slots < 0]] = np.nan
        return grid[numbers.searchsorted(frames)]

    def frames(self, attacking: np.ndarray, positions: np.ndarray, velocity: np.ndarray) -> Frames:
        """Split the slots into the two teams on the pitch.

        `attacking` has the shape (passes, slots), and the others (passes, slots, 2).
        """
        sides: list[np.ndarray] = []
        keepers = []
        for side in (attacking, ~attacking):
            playing = side & ~np.isnan(positions[..., 0])
            width = max(playing.sum(axis=1).max(), TEAM_SIZE)
            slots = np.argsort(~playing, axis=1, kind="stable")[:, :width]
            at = np.arange(len(slots))[:, None], slots
            filled = playing[at]
            sides += [
                np.where(filled[..., None], positions[at], np.nan),
                np.where(filled, self.ids[slots], -1),
                np.where(filled[..., None], velocity[at], np.nan).astype(np.float32),
            ]
            keepers.append(self.is_keeper[slots] & filled)
        unit, view = self.in_unit[slots] & filled, np.empty((len(slots), 0, 2), np.float32)
        return Frames(*sides, keepers[1], unit, keepers[0], view)  # type: ignore[call-arg]
