"""Refuse tables that would give a plausible, wrong result, and name the cause."""

from pathlib import Path

import numpy as np
import pandas as pd

from passchoice.data.tables import TableFiles
from passchoice.data.tables.film import BALL, PERIOD, Film, length
from passchoice.errors import DataError

GROUND = (66.0, 48.0)  # metres from the centre spot, along and across
LAST_PERIOD = 5
LONGEST_PERIOD = 75 * 60  # seconds
ENOUGH = 10  # passes, to judge by
MAX_MEDIAN_GAP = 5.0  # metres from passer to ball
MIN_FOUND = 0.6  # of the passes
ONE_MATCH = "Use the tracking and the passes of one match, on one clock."


def everybody_is_listed(path: Path, ids: pd.Categorical, slots: np.ndarray) -> None:
    """Somebody who is on neither team might be a referee, or the nearest defender."""
    if not (strange := slots < 0).any():
        return
    who = f"the player_id {ids[strange.argmax()]}, whom the players table does not list"
    if strange.mean() > 0.3:
        raise DataError(
            f"{path} is of another match, or has other ids: {strange.mean():.0%} of its rows are "
            f"of strangers, such as {who}. Use the tables of one match."
        )
    raise DataError(
        f'{path} has {who}. Add that player, or remove those rows. The ball\'s id is "ball".'
    )


def clock_is_in_seconds(path: Path, period: np.ndarray, time: np.ndarray) -> None:
    """Refuse periods that football does not have, and clocks of another kind."""
    if period.min() < 1 or period.max() > LAST_PERIOD:
        odd = period.min() if period.min() < 1 else period.max()
        raise DataError(f"{path} has the period {odd:.0f}. Count them from 1 to {LAST_PERIOD}.")
    if (largest := np.nan_to_num(np.abs(time)).max()) > LONGEST_PERIOD:
        cause = "milliseconds" if largest > 3 * LONGEST_PERIOD else "a clock that runs on"
        raise DataError(
            f"{path} has the time {largest:,.0f}, which looks like {cause}. "
            "Give seconds since that period's own kick-off."
        )


def places_are_in_metres(path: Path, x: np.ndarray, y: np.ndarray, names: str) -> None:
    """Refuse other units and other origins. A few wild positions do not decide."""
    every = len(x) // 100_000 * 2 + 1
    points = np.column_stack([x[::every], y[::every]])
    low, high = np.quantile(points, [0.01, 0.99], axis=0)
    reach = np.maximum(-low, high)
    if reach.max() > 300:
        problem = "in centimetres" if reach.max() < 15_000 else "in millimetres"
    elif reach.max() < 1.5 and len(points) >= ENOUGH:
        problem = "as fractions of the pitch"
    elif ((low > -10) | (high < 10))[reach > GROUND].any():
        problem = "measured from a corner"
    elif reach[1] > GROUND[1] and reach[0] < GROUND[1]:
        problem = "the wrong way round"
    elif (reach > GROUND).any():
        problem = "in some other unit than metres"
    else:
        return
    raise DataError(
        f"{path} seems to have {names} {problem}: they run from {low[0]:.4g} to {high[0]:.4g} "
        f"and from {low[1]:.4g} to {high[1]:.4g}. Give metres from the centre spot, with x along "
        "the pitch."
    )


def goalkeepers_face_each_other(path: Path, film: Film, players: pd.DataFrame) -> None:
    """A short stretch of play can stay inside the ground's limits from the wrong origin or axis."""
    is_keeper = players["position"].eq("GK").to_numpy()
    places = film.places[:: len(film.clock) // 1000 + 1, :-1][:, is_keeper].reshape(-1, 2)
    along, across = np.abs(places[~np.isnan(places[:, 0])]).T
    if len(across) and np.median(across) > 20:
        cause = "the wrong way round" if np.median(along) < 10 else "measured from a corner"
        raise DataError(
            f"{path} has the goalkeepers {np.median(across):.0f} m wide of the goal, so x and y "
            f"seem to be {cause}. Give metres from the centre spot, with x along the pitch."
        )


def tracking_fits_passes(files: TableFiles, film: Film, passes: pd.DataFrame) -> None:
    """Refuse tracking that does not show the passes. Each period is judged alone too."""
    rows, passers = passes["row"].to_numpy(), passes["slot"].to_numpy()
    carriers = film.places[rows, passers]
    passes = passes.assign(
        seen=passes["filmed"] & ~np.isnan(carriers[:, 0]),
        gap=np.where(passes["filmed"], length(film.places[rows, BALL] - carriers), np.nan),
    )
    parts = {"the match": passes} | {
        f"period {period}": part for period, part in passes.groupby("period") if len(part) >= ENOUGH
    }
    for when, part in parts.items():
        watched = part[part["gap"].notna()]
        if part["seen"].mean() < 0.5:
            problem = f"shows the passer at only {part['seen'].sum()} of the {len(part)} passes"
        elif watched["gap"].median() > MAX_MEDIAN_GAP:
            problem = f"has the ball a median {watched['gap'].median():.0f} m from the passer"
        elif len(watched) >= ENOUGH and watched["matched"].mean() < MIN_FOUND:
            problem = f"shows the ball leaving the passer at only {watched['matched'].mean():.0%}"
        else:
            continue
        raise DataError(
            f"{files.tracking} seems to be of another match than {files.passes.name}, or on "
            f"another clock, or cut off: in {when} it {problem}. {ONE_MATCH}"
        )

    late = (passes["moment"] > film.clock[-1] + 1).sum()
    if late >= ENOUGH:
        raise DataError(
            f"{files.tracking} is cut off: it stops {film.clock[-1] % PERIOD:.0f} s into period "
            f"{film.periods[-1]}, before the last {late} passes. A spreadsheet keeps only a "
            "million rows. Export it again, or remove those passes."
        )


def ends_fit_tracking(path: Path, ends: np.ndarray, teammates: np.ndarray, of: np.ndarray) -> None:
    """Refuse completed passes that end nearer a teammate once they are turned round.

    `of` tells apart each team in each period, since event data often turns only some of these.
    """
    gaps = pd.DataFrame(
        {
            turn: np.fmin.reduce(length(teammates - (ends * turn)[:, None]), axis=1)
            for turn in ((1, 1), (-1, -1), (1, -1))
        }
    ).dropna()
    groups = gaps.groupby(of[gaps.index])
    medians = groups.median()[groups.size() >= ENOUGH].to_numpy()
    if (medians[:, 0] > 1.5 * medians.min(axis=1) + 1).any():
        raise DataError(
            f"{path} has end_x and end_y turned round or mirrored against the tracking. "
            "Give them in the tracking's own coordinates, whichever way the team attacks."
        )
