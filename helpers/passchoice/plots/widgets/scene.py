"""A pass, its options and its film, in the form that pitch.js and film.js draw."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from passchoice.data.dataset import Dataset
from passchoice.plots import offered
from passchoice.plots.widgets.widget import records
from passchoice.scenes import BALL, Move, load_scene

FRAMES_A_SECOND = 10  # about as many as are kept; film.js fills in between them
OPTION = ["player_id", "player_name", "number", "lines", "realistic", "chosen", "best"]


def describe(
    dataset: Dataset,
    move: Move | pd.Series,
    options: pd.DataFrame,
    bars: Iterable[float] = (),
    by: offered.By = "ptr",
    more: Iterable[str] = (),
) -> dict[str, Any]:
    """Who passed, where and when, with each option and its label.

    Args:
        dataset: The data that the pass came from.
        move: A move, or a pass's row, which gives a film of one frame.
        options: The option table.
        bars: The xPass thresholds that the labels will be read against.
        by: What makes an option the best.
        more: Further columns of the options to include.
    """
    row = move.row if isinstance(move, Move) else move
    players, options = load_scene(dataset, row), offered.pictured(options, row, by)
    facts = players.attrs["pass"]
    options = options.assign(
        number=offered.shirts(options, players), lines=offered.value_lines(options, bars, by)
    )
    return {
        "match_id": row["match_id"],
        "event_id": row["event_id"],
        "carrier": facts["player_id"],
        "name": facts["player_name"],
        "fixture": f"{facts['team']} v {facts['opponent']}, {facts['time'].split('.')[0]}",
        "played": "chosen" if facts["completed"] else "lost",
        "size": [facts["pitch_length"], facts["pitch_width"]],
        "view": np.round(players.attrs["view"], 1).tolist(),
        "options": records(options[[*OPTION, *more]]),
        "film": film(move.tracking if isinstance(move, Move) else players.assign(seconds=0.0)),
    }


def film(tracking: pd.DataFrame) -> dict[str, Any]:
    """Everybody's place in every frame, in whole decimetres to keep the page light."""
    times = np.unique(tracking["seconds"])
    tick = np.median(np.diff(times)) if len(times) > 1 else 1.0
    step = max(round(1 / tick / FRAMES_A_SECOND), 1)
    ticks = (tracking["seconds"] / tick).round().astype(int)
    tracking = tracking.assign(frame=ticks // step)[ticks % step == 0]
    frames = range(min(tracking["frame"].min(), 0), max(tracking["frame"].max(), 0) + 1)

    places = tracking.pivot_table(["x", "y"], "frame", "player_id", sort=False).reindex(frames)
    decimetres = (places * 10).round().astype("Int64").to_dict("list")
    people = tracking.dropna(subset="x").drop_duplicates("player_id")[["player_id", "attacking"]]
    tracks = {
        str(person["player_id"]): person
        | {axis: decimetres[axis, person["player_id"]] for axis in "xy"}
        for person in records(people)
    }
    return {
        "fps": round(1 / tick / step, 3),
        "pass_frame": frames.index(0),
        "ball": tracks.pop(str(BALL), {axis: [None] * len(frames) for axis in "xy"}),
        "players": list(tracks.values()),
    }


def still(scene: dict[str, Any]) -> pd.DataFrame:
    """The options as a table for people."""
    rows = [
        (f"{option['number']} {option['player_name'] or ''}", " ".join(option["lines"]))
        for option in scene["options"]
    ]
    return pd.DataFrame(rows, columns=[f"Options for {scene['name']}", "Values"])
