"""Line the tracking up with the line-ups: who is where, and on which side."""

import numpy as np
import pandas as pd
import pyarrow as pa

from passchoice.columns import DEFENSIVE_UNIT, GROUP_OF
from passchoice.data.frames import Frames
from passchoice.data.match import Match


class Roster:
    """A match's players in order of id. A player's place in that order is his slot."""

    def __init__(self, match: Match) -> None:
        self.ids = np.array([player.id for player in match.players])
        self.teams = np.array([player.team_id for player in match.players])
        self.names = pa.array([p.short_name or f"Player {p.id}" for p in match.players])
        roles = [player.player_role.acronym for player in match.players]
        self.roles = pa.array(roles)
        self.groups = pa.array([GROUP_OF.get(role) for role in roles], pa.string())
        self.is_keeper = np.isin(roles, ["GK"])
        self.in_unit = np.isin(roles, DEFENSIVE_UNIT)

    def slots(self, player_ids: pd.Series) -> np.ndarray:
        """Each id's slot, or -1 for a stranger."""
        return pd.Index(self.ids).get_indexer(player_ids)

    def positions(self, tracking: pd.DataFrame, frames: np.ndarray) -> np.ndarray:
        """Each slot's (x, y) in each of these frames."""
        numbers = np.unique(frames)
        rows, slots = numbers.searchsorted(tracking["frame"]), self.slots(tracking["player_id"])
        grid = np.full((len(numbers), len(self.ids), 2), np.nan)
        grid[rows, slots] = tracking[["x", "y"]].to_numpy()
        # A player who is in neither line-up might be the nearest defender: the frame is unusable.
        grid[rows[slots < 0]] = np.nan
        return grid[numbers.searchsorted(frames)]

    def table(self, match: Match) -> pa.Table:
        """Both line-ups, a row a player."""
        return pa.table(
            {
                "match_id": np.full(len(self.ids), match.id),
                "player_id": self.ids,
                "player_name": self.names,
                "number": pa.array([player.number or 0 for player in match.players]),
                "position": self.roles,
                "team_id": self.teams,
                "team": team_names(match, self.teams == match.home_team.id),
            }
        )


def split_teams(
    roster: Roster, attacking: np.ndarray, positions: np.ndarray, velocity: np.ndarray
) -> Frames:
    """Split the roster's slots into the two teams on the pitch."""
    sides = []
    for side in (attacking, ~attacking):
        playing = side & ~np.isnan(positions[..., 0])
        slots = np.argsort(~playing, axis=1, kind="stable")[:, : max(playing.sum(axis=1).max(), 11)]
        at = np.arange(len(slots))[:, None], slots
        filled = playing[at]
        sides += [
            np.where(filled[..., None], positions[at], np.nan),
            np.where(filled, roster.ids[slots], -1),
            np.where(filled[..., None], velocity[at], np.nan).astype(np.float32),
        ]
    sides += [roster.is_keeper[slots] & filled, roster.in_unit[slots] & filled]  # of the defenders
    return Frames(*sides)


def team_names(match: Match, is_home: np.ndarray) -> pa.Array:
    """The home team's name where `is_home`, and the away team's elsewhere."""
    return pa.array([match.away_team.label, match.home_team.label]).take(is_home.astype(int))
