"""Take things out of full tracking, to make the frames that a poorer source would give."""

import dataclasses

import numpy as np

from passchoice.data.frames import Frames

SHOT = (17.0, 27.0)  # metres either side of its centre, along and across: about 14 players
LEAD = 3.0  # metres by which the camera looks ahead of the ball


def without_velocities(frames: Frames) -> Frames:
    """The frames as photographs."""
    return dataclasses.replace(
        frames,
        attacker_velocity=np.full_like(frames.attacker_velocity, np.nan),
        defender_velocity=np.full_like(frames.defender_velocity, np.nan),
    )


def in_shot(frames: Frames, carrier: np.ndarray, zoom: np.ndarray | float = 1.0) -> Frames:
    """Only the players in a box that follows the ball, as a television camera does."""
    centre = (carrier * [1, 0.7] + [LEAD, 0])[:, None]
    reach = np.reshape(zoom, (-1, 1, 1)) ** -1.0 * SHOT
    changes = {"view": centre + reach * [[-1, -1], [1, -1], [1, 1], [-1, 1]]}
    for team in ("attacker", "defender"):
        hidden = (abs(getattr(frames, f"{team}s") - centre) > reach).any(axis=2)
        for name in (f"{team}s", f"{team}_velocity"):
            changes[name] = np.where(hidden[..., None], np.nan, getattr(frames, name))
        changes[f"{team}_ids"] = np.where(hidden, -1, getattr(frames, f"{team}_ids"))
    return dataclasses.replace(frames, **changes)
