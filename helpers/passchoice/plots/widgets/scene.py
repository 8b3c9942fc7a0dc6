"""A pass, its options and its film, in the form that pitch.js and film.js draw."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from passchoice.data.dataset import Dataset
from passchoice.data.tracking import BALL
from passchoice.plots import offered
from passchoice.plots.widgets.widget import records
from passchoice.scenes import Move, load_scene

FRAMES_A_SECOND = 10  # about as many as are kept; film.js fills in between them
OPTION = ["player_id", "player_name", "number", "xthreat", "xpass", "realistic", "chosen", "best"]
OPTION += ["distance", "forward_gain", "defender_distance"]


def describe(
    dataset: Dataset, move: Move | pd.Series, options: pd.DataFrame, bars: Iterable[float]
) -> dict[str, Any]:
    """Who passed, where and when, with each option and its label.

    Args:
        dataset: The data that the pass came from.
        move: A move, or a row of the pass table, which gives a film of one frame.
        options: The option table.
        bars: The xPass thresholds that the labels will be read against.
    """
    row = move.row if isinstance(move, Move) else move
    players, options = load_scene(dataset, row), offered.of_pass(options, row)
    lines = offered.value_lines(options, bars)
    options = options.assign(number=offered.shirts(options, players))
    stale = offered.is_stale(options)
    options = options.assign(**{name: options[name].mask(stale) for name in ["xthreat", "xpass"]})
    return {
        "match_id": row["match_id"],
        "event_id": row["event_id"],
        "carrier": row["player_id"],
        "name": row["player_name"],
        "fixture": f"{row['team']} v {row['opponent']}, {row['time'].split('.')[0]}",
        "size": [row["pitch_length"], row["pitch_width"]],
        "view": np.round(players.attrs.get("view", []), 1).tolist(),
        "options": records(options[OPTION].assign(lines=lines)),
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
        person["player_id"]: person | {axis: decimetres[axis, person["player_id"]] for axis in "xy"}
        for person in records(people)
    }
    return {
        "fps": round(1 / tick / step, 3),
        "pass_frame": frames.index(0),
        "ball": tracks.pop(BALL, {axis: [None] * len(frames) for axis in "xy"}),
        "players": list(tracks.values()),
    }


def still(scene: dict[str, Any]) -> pd.DataFrame:
    """The options as a table for people."""
    rows = [
        (f"{option['number']} {option['player_name'] or ''}", " ".join(option["lines"]))
        for option in scene["options"]
    ]
    return pd.DataFrame(rows, columns=[f"Options for {scene['name']}", "Values"])
