"""Read the passes, and put each on its frame."""

import dataclasses
from pathlib import Path

import numpy as np
import pandas as pd

from passchoice.data.sync import synchronise
from passchoice.data.tables import checks
from passchoice.data.tables.film import PERIOD, Film, clock
from passchoice.data.tables.line_up import sides, slots_of
from passchoice.data.tables.table import Table
from passchoice.data.tables.tracking import frame_key
from passchoice.errors import DataError

MOST_ROWS = 10_000
WHOLE = ["period", "frame", "team_score", "opponent_score"]
DECIMAL = ["time", "end_x", "end_y"]
FLAGS = ["completed", "set_piece", "header", "lead_to_shot"]


def read_passes(path: Path, players: pd.DataFrame) -> pd.DataFrame:
    """The file's columns, with the passer's `slot` and the `target`'s, which is -1 if unknown."""
    needed = ["player_id", "period", "completed"]
    optional = [name for name in (*WHOLE, *DECIMAL, *FLAGS) if name not in needed]
    table = Table(path, needed, [*optional, "target_id", "event_id"], MOST_ROWS)
    passes = pd.DataFrame(
        {name: table.numbers(name, whole=name in WHOLE) for name in WHOLE + DECIMAL}
        | {name: table.flags(name) for name in FLAGS}
        | {name: pd.Series(table.text(name), dtype=str) for name in ("player_id", "event_id")}
    )
    for name in needed:
        table.require(name, passes[name].isna())
    table.require("frame or time", passes["frame"].isna() & passes["time"].isna())
    logged = passes["time"].where(passes["frame"].isna())
    checks.clock_is_in_seconds(path, passes["period"].to_numpy(), logged.to_numpy())

    for name, column in (("slot", "player_id"), ("target", "target_id")):
        ids = table.text(column)
        passes[name] = slots = slots_of(ids, players).astype(int)
        if (strange := ~ids.isna() & ((slots < 0) | (slots == len(players)))).any():
            raise DataError(
                f"{path} has the {column} {ids[strange.argmax()]}, whom the players table does "
                "not list. Add that player, or check that it is not of another match."
            )
    # Some providers name whoever cut a pass out as its receiver.
    side, slot, target = sides(players), passes["slot"], passes["target"]
    passes["target"] = target.where((side[target] == side[slot]) & (target != slot), -1)

    passes = passes.drop_duplicates()
    if passes["event_id"].isna().all():
        passes["event_id"] = (passes.index + 1).astype(str)
    table.require("event_id", passes["event_id"].isna())
    if len(twice := passes["event_id"][passes["event_id"].duplicated()]):
        raise DataError(f"{path} has two passes with the event_id {twice.iloc[0]}. Change one.")
    return passes.astype({"period": int, "completed": bool})


def place(passes: pd.DataFrame, film: Film) -> tuple[pd.DataFrame, Film]:
    """The passes in order, each with its `moment` and the nearest `row` of the film.

    `filmed` says whether that row shows the moment, and `matched` whether the moment is sure.
    """
    film = dataclasses.replace(film, stills=len(film.clock) <= 2 * len(passes))
    period, frame = passes["period"].to_numpy(), passes["frame"].to_numpy()
    exact = ~np.isnan(frame)
    moments, matched = clock(period, passes["time"]), exact.copy()
    moments[exact] = _moments_of(film, period[exact], frame[exact])
    order = np.lexsort((passes.index, moments))
    if len(logged := order[~exact[order]]):
        slots = passes["slot"].to_numpy()
        moments[logged], matched[logged] = synchronise(film, moments[logged], slots[logged])

    rows = film.nearest(moments)
    away = moments - film.clock[rows]
    filmed = np.abs(away) < (0.75 * film.step if film.moves else 1e-6)
    guessed = film.numbers[rows] + np.where(filmed, 0, np.round(away * film.frame_rate))
    passes = passes.assign(
        moment=np.where(filmed, film.clock[rows], moments),
        frame=np.where(exact & ~filmed, frame, guessed),
        **{"row": rows, "filmed": filmed, "matched": matched},
    )
    return passes.iloc[order].sort_values("moment", kind="stable", ignore_index=True), film


def _moments_of(film: Film, period: np.ndarray, frame: np.ndarray) -> np.ndarray:
    """The moment of each frame, counted from the period's nearest if the film lacks it."""
    keys, wanted = frame_key(film.periods, film.numbers), frame_key(period, frame)
    after = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    before = (after - 1).clip(0)
    rows = np.where(abs(keys[after] - wanted) < abs(keys[before] - wanted), after, before)
    seconds = ((frame - film.numbers[rows]) / film.frame_rate).clip(-PERIOD / 4, PERIOD / 4)
    return np.where(film.periods[rows] == period, film.clock[rows] + seconds, period * PERIOD)
