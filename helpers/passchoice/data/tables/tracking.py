"""Read the tracking table as a film, with the team that is listed first attacking right."""

import dataclasses
from pathlib import Path

import numpy as np
import pandas as pd

from passchoice.data.files import too_large
from passchoice.data.tables import checks
from passchoice.data.tables.film import Film, clock
from passchoice.data.tables.line_up import directions, slots_of
from passchoice.data.tables.table import Table
from passchoice.errors import DataError

MOST_ROWS = 12_000_000  # extra time at 60 frames a second
MOST_FRAMES = 600_000
SAME_MOMENT = 0.1  # seconds
SAME_PLACE = 0.05  # metres


def read_film(path: Path, players: pd.DataFrame) -> tuple[Film, np.ndarray]:
    """The film, and -1 for each frame that was turned round to make it; 1 for the others."""
    table = Table(path, ["player_id", "frame", "period", "time", "x", "y"], [], MOST_ROWS)
    ids = table.text("player_id")
    frame, period = (table.numbers(name, whole=True) for name in ("frame", "period"))
    time, x, y = (table.numbers(name) for name in ("time", "x", "y"))
    # Providers give the warm-up and the interval no period, or period 0.
    used = ~(np.isnan(x) | np.isnan(y)) & (period > 0)
    if not used.any():
        raise DataError(f"{path} has no row with a period, an x and a y. Count periods from 1.")
    table.require("player_id", ids.isna() & used)
    table.require("frame", np.isnan(frame) & used)
    table.require("time", np.isnan(time) & used)
    if not used.all():
        ids, frame, period, time, x, y = (cells[used] for cells in (ids, frame, period, time, x, y))

    slots = slots_of(ids, players)
    checks.everybody_is_listed(path, ids, slots)
    checks.clock_is_in_seconds(path, period, time)
    checks.places_are_in_metres(path, x, y, "x and y")

    rows, numbers, moments = _frames(path, frame, period, time)
    places = np.full((len(numbers), len(players) + 1), np.nan + 1j * np.nan, np.complex64)
    points = np.empty(len(x), np.complex64)  # as one number, a place is moved in one step
    points.real, points.imag = x, y
    cells = rows * places.shape[1] + slots
    places.ravel()[cells] = points
    if np.count_nonzero(~np.isnan(places.real)) < len(points):
        clash = np.abs(places.ravel()[cells] - points) > SAME_PLACE
        if clash.any():
            raise DataError(
                f"{path} puts {ids[clash.argmax()]} in two places in frame "
                f"{frame[clash.argmax()]:.0f}. Give one row a player in a frame, of one match."
            )
    film = Film(numbers, moments, places.view(np.float32).reshape(*places.shape, 2))
    # A position far outside the ground is a provider's way of saying that it has none.
    places[(np.abs(places.real) > checks.GROUND[0]) | (np.abs(places.imag) > checks.GROUND[1])] = (
        np.nan + 1j * np.nan
    )
    if not (distinct := np.append(True, np.diff(moments) > 0)).all():
        film = dataclasses.replace(
            film, numbers=numbers[distinct], clock=moments[distinct], places=film.places[distinct]
        )
    checks.goalkeepers_face_each_other(path, film, players)
    signs = directions(film, players)
    np.multiply(film.places, signs[:, None, None], out=film.places)
    return film, signs


def frame_key(period: np.ndarray, frame: np.ndarray) -> np.ndarray:
    """One number for a frame, since some providers count again from each kick-off."""
    return period.astype(np.int64) * 10**16 + frame.astype(np.int64)


def _frames(
    path: Path, frame: np.ndarray, period: np.ndarray, time: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each row's place in the order of the frames, and each frame's number and moment."""
    starts = np.flatnonzero(
        np.append(True, (frame[1:] != frame[:-1]) | (period[1:] != period[:-1]))
    )
    _, first, rows = np.unique(
        frame_key(period[starts], frame[starts]), return_index=True, return_inverse=True
    )
    first, rows = starts[first], np.repeat(rows, np.diff(starts, append=len(frame)))
    if len(first) > MOST_FRAMES:
        raise too_large(path, f"{MOST_FRAMES:,} frames")
    moments = clock(period[first], time[first])
    steps = np.diff(moments)
    if (odd := np.abs(time[first][rows] - time) > SAME_MOMENT).any():
        problem = f"gives frame {frame[odd.argmax()]:.0f} two different times"
    elif (steps < 0).any():
        problem = f"has its time going backwards after frame {frame[first][steps.argmin()]:.0f}"
    elif (steps == 0).sum() > 0.05 * len(steps):
        problem = "gives different frames the same time, which may have been rounded"
    else:
        return rows, frame[first].astype(np.int64), moments
    raise DataError(f"{path} {problem}. Give each frame of one match its own time, in seconds.")
