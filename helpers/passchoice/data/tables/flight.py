"""What the ball did around a pass: how long the passer had it, and whom it was meant for."""

import numpy as np

from passchoice.data.tables.film import BALL, Film, length

TICK = 0.1  # seconds between looks, whatever the frame rate
LONGEST_FLIGHT, LONGEST_SPELL, SOON = 5.0, 20.0, 8.0  # seconds
CONTROL, TOUCH, LOOSE = 1.5, 2.5, 5.0  # metres between a player and the ball
METRES_A_RADIAN = 80.0  # of two teammates, one 8 m nearer may be a tenth of a radian further off
OVERSHOT = 3.0  # each metre that the ball flew past a teammate counts as this many


def time_on_ball(film: Film, rows: np.ndarray, passers: np.ndarray) -> np.ndarray:
    """Seconds from each passer's first touch to the pass; NaN where the film does not show it."""
    back = np.arange(0, LONGEST_SPELL, TICK)
    moments = film.clock[rows, None] - back
    apart = length(film.at(moments, BALL) - film.at(moments, passers[:, None]))
    # A spell cannot reach back past the pass before it.
    order = np.argsort(rows, kind="stable")
    previous = np.empty(len(rows))
    previous[order] = np.append(-np.inf, film.clock[rows[order[:-1]]])
    theirs = np.logical_and.accumulate((apart < LOOSE) & (moments > previous[:, None]), axis=1)
    closest = np.where(theirs, apart, np.inf).min(axis=1, keepdims=True)
    held = theirs & (apart < np.maximum(CONTROL, closest + 0.5))
    first = (held * np.arange(len(back))).max(axis=1)
    # The ball comes within reach a moment before it is touched.
    earlier = np.take_along_axis(apart, (first[:, None] - np.arange(4)).clip(0), axis=1)
    slows = np.append(earlier[:, :-1] - earlier[:, 1:] < 0.3, np.ones((len(rows), 1), bool), axis=1)
    touch = (first - slows.argmax(axis=1)).clip(0)
    return np.where(np.isnan(apart[:, :2]).any(axis=1), np.nan, back[touch].round(1))


def targets_by_flight(
    film: Film,
    rows: np.ndarray,
    teammates: np.ndarray,
    completed: np.ndarray,
    following: np.ndarray,
) -> np.ndarray:
    """Which teammate each pass was for, by the path of the ball; -1 where it is not seen.

    Args:
        film: The tracking.
        rows: Each pass's row of the film.
        teammates: (passes, 10 or more): the slots of the passer's teammates.
        completed: Whether each pass arrived.
        following: The slot of whoever passed next, if that was soon; otherwise -1.
    """
    moments = film.clock[rows, None] + np.arange(0, LONGEST_FLIGHT, TICK)
    ball = film.at(moments, BALL)
    mates = film.at(moments[..., None], teammates[:, None])
    near = (length(mates - ball[:, :, None]) < TOUCH).any(axis=2)

    # The flight ends when the ball stops, swerves or is lost from view: for a completed pass, the
    # first time that it does so beside a teammate.
    before, after = (ball[:, 2:-2] - ball[:, :-4]), (ball[:, 4:] - ball[:, 2:-2])
    ends = (length(after - before) > 0.3 * length(before) + 0.2) | (length(after) < 0.6)
    ends &= length(ball[:, 2:-2] - ball[:, :1]) > TOUCH
    received = ends & near[:, 2:-2]
    ends = np.where((completed & received.any(axis=1))[:, None], received, ends)
    ends |= np.isnan(ball[:, 3:-1, 0])
    ends[:, -1] = True
    at = np.arange(len(rows)), ends.argmax(axis=1) + 2
    then = np.where(np.isnan(mates[at]), mates[:, 0], mates[at])
    picked = targets_by_end(ball[:, 0], ball[at], then, completed)
    # Where the tracking leaves a doubt, whoever passed next is likelier to have received it.
    is_plain = received[at[0], at[1] - 2] & (length(then[at[0], picked] - ball[at]) < CONTROL)
    is_next = teammates == following[:, None]
    return np.where(completed & ~is_plain & is_next.any(axis=1), is_next.argmax(axis=1), picked)


def targets_by_end(
    start: np.ndarray, end: np.ndarray, teammates: np.ndarray, arrived: np.ndarray
) -> np.ndarray:
    """Which of its (passes, players, 2) teammates each pass was meant for; -1 if nobody.

    A pass that arrived was meant for whoever is nearest its end. One that failed ends where it was
    cut out, and the teammate nearest that spot is marked by definition, so its direction
    decides, and its length only rules out those whom it flew past.
    """
    path, towards = (end - start)[:, None], teammates - start[:, None]
    across = path[..., 0] * towards[..., 1] - path[..., 1] * towards[..., 0]
    angle = np.abs(np.arctan2(across, (path * towards).sum(axis=2)))
    metres = length(towards) + OVERSHOT * (length(path) - length(towards)).clip(0)
    aim = np.where(angle < np.pi / 2, angle + metres / METRES_A_RADIAN, np.nan)
    cost = np.where(arrived[:, None], length(teammates - end[:, None]), aim)
    cost = np.where(np.isnan(cost) | (length(path) < 0.5), np.inf, cost)
    return np.where(np.isfinite(cost.min(axis=1)), cost.argmin(axis=1), -1)
