"""Turn freeze frames into arrays, and work out which unnamed teammate each pass was for."""

import math
from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import ArrayLike

from passchoice import spatial
from passchoice.data.frames import Frames, deepest
from passchoice.data.statsbomb.formats import Event, Frame, Seen

LENGTH, WIDTH = 105.0, 68.0  # metres; the files do not give the real pitch's
SAME_PLAYER = 3.0  # yards from the logged place, within which an unmarked teammate is the passer
ASTRAY = 20.0  # yards from the logged place, past which the frame is of another moment

# A teammate's claim to be the target is the degrees off the line of the pass, plus so many for
# each metre away, up to FAR. The lowest wins, unless even that is over LOOSEST.
DEGREES_A_METRE, FAR, LOOSEST = 0.5, 40.0, 45.0


def metres(places: ArrayLike) -> np.ndarray:
    """From StatsBomb's 120 by 80, with y downwards, to metres from the centre spot."""
    return (np.asarray(places, dtype=float) - [60, 40]) * [LENGTH / 120, -WIDTH / 80]


def freeze(events: list[Event], frames: dict[str, Frame]) -> Frames:
    """Everybody in view at each event, with its own player first. Without a frame, nobody is."""
    sides = [_sides(event, frames.get(event.id)) for event in events]
    (attackers, attacker_keeper), (defenders, defender_keeper) = map(
        _team, zip(*sides, strict=True)
    )
    # Made-up ids, from -2 downwards, which mean nothing in the next frame.
    attacker_ids, defender_ids = (
        np.where(np.isnan(team[..., 0]), -1, first - np.arange(team.shape[1]))
        for team, first in ((attackers, -1), (defenders, -100))
    )
    attacker_ids[:, 0] = [
        event.player.id if own else -1 for event, (own, _) in zip(events, sides, strict=True)
    ]
    views = [
        _view(frames[event.id]) if own else []
        for event, (own, _) in zip(events, sides, strict=True)
    ]
    return Frames(
        attackers=attackers,
        attacker_ids=attacker_ids,
        attacker_velocity=np.full(attackers.shape, np.nan, np.float32),
        attacker_keeper=attacker_keeper,
        defenders=defenders,
        defender_ids=defender_ids,
        defender_velocity=np.full(defenders.shape, np.nan, np.float32),
        defender_keeper=defender_keeper,
        defender_unit=deepest(defenders, defender_keeper),
        view=metres(_padded(views, 2).reshape(len(events), -1, 2)),
    )


def targets(origin: np.ndarray, direction: np.ndarray, teammates: np.ndarray) -> np.ndarray:
    """The teammate at whom each pass was aimed, or -1 if nobody in view is near its line.

    A failed pass ends where it was cut out, and whoever stands nearest that spot is marked by
    definition. So neither the length of a pass nor its outcome has a say here.
    """
    towards = (teammates - origin[:, None]) @ [1, 1j]
    heading = (direction @ [1, 1j])[:, None]
    claim = np.abs(np.angle(towards * heading.conj(), deg=True))
    claim += DEGREES_A_METRE * np.minimum(np.abs(towards), FAR)
    claim = np.where((claim <= LOOSEST) & (heading != 0), claim, np.inf)
    return np.where(np.isfinite(spatial.smallest(claim)), claim.argmin(axis=1), -1)


def _sides(event: Event, frame: Frame | None) -> tuple[list[Seen], list[Seen]]:
    """The two teams in view; neither, if the frame cannot be this event's."""
    if not frame or not frame.freeze_frame or not event.location:
        return [], []
    logged = event.location[:2]
    mates = [seen for seen in frame.freeze_frame if seen.teammate and not seen.actor]
    actor = next((seen for seen in frame.freeze_frame if seen.actor), None)
    if actor is None:
        mates = [seen for seen in mates if math.dist(seen.location, logged) > SAME_PLAYER]
    elif not actor.teammate or math.dist(actor.location, logged) > ASTRAY:
        return [], []
    carrier = Seen(
        True, True, event.position.name == "Goalkeeper", actor.location if actor else logged
    )
    return [carrier, *mates], [seen for seen in frame.freeze_frame if not seen.teammate]


def _team(rows: Sequence[list[Seen]]) -> tuple[np.ndarray, np.ndarray]:
    """One side's positions and goalkeeper flags."""
    flat = [[value for seen in row for value in (*seen.location, seen.keeper)] for row in rows]
    team = _padded(flat, 11 * 3).reshape(len(rows), -1, 3)
    return metres(team[..., :2]), team[..., 2] == 1


def _view(frame: Frame) -> list[float]:
    """The corners of what the camera saw. Where that is not given, all we know is who was in it."""
    area = frame.visible_area or []
    if len(area) >= 6 and len(area) % 2 == 0:
        return area
    xs, ys = zip(*(seen.location for seen in frame.freeze_frame), strict=True)
    left, right, top, bottom = min(xs), max(xs), min(ys), max(ys)
    return [left, top, right, top, right, bottom, left, bottom, left, top]


def _padded(rows: list[list[float]], at_least: int) -> np.ndarray:
    lengths = np.array([*map(len, rows)])
    padded = np.full((len(rows), lengths.max(initial=at_least)), np.nan)
    padded[np.arange(padded.shape[1]) < lengths[:, None]] = [*chain.from_iterable(rows)]
    return padded
