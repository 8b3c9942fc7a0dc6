"""Who was on the pitch in each frame, by the line-up's times."""

import numpy as np
import pandas as pd

from passchoice.data.match import Match, Player
from passchoice.data.roster import TEAM_SIZE
from passchoice.data.schema import KICK_OFF_MINUTE
from passchoice.data.tracking import FPS

MOST_UNSEEN = 2  # of a team's players; it also covers red cards that the line-up does not give


def line_up(match: Match) -> pd.DataFrame:
    """Both teams, a row a player."""
    labels = {team.id: team.label for team in (match.home_team, match.away_team)}
    return pd.DataFrame(
        {
            "player_id": [player.id for player in match.players],
            "player_name": [p.short_name or f"Player {p.id}" for p in match.players],
            "number": [player.number or 0 for player in match.players],
            "position": [player.player_role.acronym for player in match.players],
            "team_id": [player.team_id for player in match.players],
            "team": [labels[player.team_id] for player in match.players],
        }
    )


def on_the_pitch(match: Match, positions: np.ndarray, frames: np.ndarray) -> np.ndarray:
    """Positions without those who were not playing, and blank where a team is far from whole.

    The line-up's times can be a few seconds out, so they settle only frames that show too many.
    """
    first, last = np.array([_spell(match, player) for player in match.players]).T
    playing = (first <= frames[..., None]) & (frames[..., None] <= last)
    seen = ~np.isnan(positions[..., 0])
    usable = np.ones(frames.shape, dtype=bool)
    for team in (match.home_team, match.away_team):
        own = np.array([player.team_id == team.id for player in match.players])
        due = np.minimum((playing & own).sum(axis=-1), TEAM_SIZE)
        seen &= playing | ~own | ((seen & own).sum(axis=-1) <= due)[..., None]
        count = (seen & own).sum(axis=-1)
        usable &= (due - MOST_UNSEEN <= count) & (count <= TEAM_SIZE)
    return np.where((seen & usable[..., None])[..., None], positions, np.nan)


def _spell(match: Match, player: Player) -> tuple[float, float]:
    """A player's first and last frames."""
    if player.playing_time and (total := player.playing_time.total) and total.end_frame:
        return total.start_frame or 0, total.end_frame
    if player.player_role.acronym == "SUB" and not player.start_time:
        return np.inf, np.inf
    return _frame(match, player.start_time, 0), _frame(match, player.end_time, np.inf) - 1


def _frame(match: Match, clock: str | None, unknown: float) -> float:
    """The frame at a time on the match clock, which starts each period at its nominal minute."""
    if not (clock and match.match_periods):
        return unknown
    seconds, frame = pd.Timedelta(clock).total_seconds(), unknown
    for half in match.match_periods:
        since = (seconds - 60 * KICK_OFF_MINUTE.get(half.period, 0)) * FPS
        if since >= 0:
            frame = half.start_frame + since
            # A change in the interval is given the time at which the half ended.
            if half.end_frame and abs(frame - half.end_frame) <= 2 * FPS:
                return half.end_frame + 1
    return frame
