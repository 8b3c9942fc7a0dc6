"""Put each logged pass on the frame in which the ball leaves the passer.

People log passes a second or so off, on a clock that need not be the cameras'. A pass shows in
the tracking as a *release*: the ball is at the passer's feet, is struck, and goes away. We find
the shift between the clocks, then give each pass its best release, keeping the passes in order.
"""

from typing import Any, NamedTuple

import numpy as np

from passchoice.data.tables.film import BALL, PERIOD, Film, length

MAX_SHIFT = 120.0  # seconds between the two clocks
WINDOW = 6.0  # seconds either side of the logged time, once shifted
STRIKE_SECONDS = 0.16  # the ball's velocity is compared over this long before and after
LEAVE_SECONDS = (0.4, 1.2)  # when we look to see whether it has gone
SAME_TOUCH = 0.4  # seconds
FEET, REACH = 2.0, 5.0  # metres from a player's tracked position

# A release scores up to STRIKE for a hard strike and up to LEAVE for each look that finds the ball
# gone, and loses FAR for each metre beyond the feet. Below DOUBT it is no evidence of a pass.
STRIKE, LEAVE, FAR, DOUBT = 4.0, 2.0, 1.5, 1.0
CLEAR = 4.0  # the score of a release that is unlikely to be a mere touch
# The cost of each second from the logged time. A log is more often late than early.
EARLIER, LATER = 0.5, 0.8


class Releases(NamedTuple):
    """The rows of the film at which the ball may have left one player, and their scores."""

    rows: np.ndarray
    scores: np.ndarray


def synchronise(
    film: Film, logged: np.ndarray, passers: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each pass's moment on the film's clock, and whether the tracking bears it out.

    Args:
        film: The tracking.
        logged: Each pass's approximate moment on the film's clock, in rising order.
        passers: Each passer's slot.
    """
    if film.moves and not film.has_ball:
        return logged, np.ones(len(logged), bool)  # there is nothing to go by
    releases = (_releases if film.moves else _stills)(film, np.unique(passers))
    own = [releases[passer] for passer in passers]
    gaps = [film.clock[rows] - moment for (rows, _), moment in zip(own, logged, strict=True)]
    shifts = np.zeros(len(logged))
    for period in np.unique(periods := np.round(logged / PERIOD)):
        of = np.flatnonzero(periods == period)
        shifts[of] = _shift([gaps[at] for at in of], [own[at].scores for at in of])

    choices = []
    for (rows, scores), gap, shift in zip(own, gaps, shifts, strict=True):
        late = gap - shift
        gains = scores - DOUBT - np.maximum(LATER * late, -EARLIER * late)
        near = np.abs(late) <= WINDOW
        choices.append(Releases(rows[near], gains[near]))
    rows = _in_order(choices)
    return np.where(rows < 0, logged + shifts, film.clock[rows]), rows >= 0


def _releases(film: Film, slots: np.ndarray) -> dict[int, Releases]:
    """Each player's releases, one for each touch."""
    ball, span = film.places[:, BALL], max(STRIKE_SECONDS, film.step)
    before = (ball - film.at(film.clock - span, BALL)) / span
    after = (film.at(film.clock + span, BALL) - ball) / span
    # Tracking often starts at a restart, when the ball was still.
    change = after - np.nan_to_num(before)
    # Only the change along the ball's new path counts, since stopping a ball changes it too.
    strike = (change * after).sum(axis=1) / (length(after) + 1e-6)

    releases = {}
    for slot in slots:
        apart = length(ball - film.places[:, slot])
        rows = np.flatnonzero((apart < REACH) & (strike > 0))
        scores = STRIKE * np.tanh(strike[rows] / 10) - FAR * (apart[rows] - FEET).clip(0)
        gone = np.zeros(len(rows))
        for seconds in LEAVE_SECONDS:
            then = film.clock[rows] + seconds
            speed = (length(film.at(then, BALL) - film.at(then, slot)) - apart[rows]) / seconds
            gone = np.where(np.isnan(speed), gone, np.tanh(speed / 5))
            scores += LEAVE * gone
        keep = (scores > DOUBT) & _peaks(film.clock[rows], scores, round(SAME_TOUCH / film.step))
        releases[slot] = Releases(rows[keep], scores[keep])
    return releases


def _peaks(moments: np.ndarray, scores: np.ndarray, reach: int) -> np.ndarray:
    """Which scores are the highest of their touch, looking `reach` places either way?"""
    top = np.ones(len(scores), bool)
    for by in range(1, reach + 1):
        close = moments[by:] - moments[:-by] < SAME_TOUCH + 1e-3
        top[by:] &= ~(close & (scores[by:] <= scores[:-by]))
        top[:-by] &= ~(close & (scores[by:] > scores[:-by]))
    return top


def _stills(film: Film, slots: np.ndarray) -> dict[int, Releases]:
    """With only the frames of the passes, any frame will do unless its ball is somebody else's."""
    releases = {}
    for slot in slots:
        apart = np.nan_to_num(length(film.places[:, BALL] - film.places[:, slot]))
        scores = 2 * CLEAR - FAR * (apart - FEET).clip(0)
        releases[slot] = Releases(np.flatnonzero(scores > DOUBT), scores[scores > DOUBT])
    return releases


def _shift(gaps: list[np.ndarray], scores: list[np.ndarray]) -> float:
    """The seconds to add to a period's logged times, so that most fall on a clear release."""
    shifts = np.arange(-MAX_SHIFT, MAX_SHIFT + 0.1, 0.25)
    # A handful of passes fit somewhere by chance, so a large shift has to earn its place.
    support = -np.sqrt(np.abs(shifts))
    for gap, score in zip(gaps, scores, strict=True):
        near = np.abs(gap) < MAX_SHIFT + WINDOW
        fits = score[near, None] - CLEAR - np.abs(gap[near, None] - shifts)
        support += fits.max(axis=0, initial=0)
    return shifts[support.argmax()]


def _in_order(choices: list[Releases]) -> np.ndarray:
    """One row for each pass, or -1, rising from pass to pass and with the highest total score."""
    # The best chains so far, by their last row. One that ends later is kept only if it scores more.
    ends, totals = np.array([-1]), np.array([0.0])
    chains: list[Any] = [None]
    for index, (rows, scores) in enumerate(choices):
        links = np.searchsorted(ends, rows) - 1
        chains += [(index, row, chains[link]) for row, link in zip(rows, links, strict=True)]
        ends, totals = np.append(ends, rows), np.append(totals, totals[links] + scores)
        order = np.lexsort((-totals, ends))
        best = np.maximum.accumulate(totals[order])
        keep = order[np.append(True, best[1:] > best[:-1])]
        # Old chains cannot be overtaken any more; dropping them keeps this linear.
        keep = np.append(keep[:1], keep[1:][-50:])
        ends, totals, chains = ends[keep], totals[keep], [chains[at] for at in keep]
    picked, chain = np.full(len(choices), -1), chains[-1]
    while chain:
        index, row, chain = chain
        picked[index] = row
    return picked
