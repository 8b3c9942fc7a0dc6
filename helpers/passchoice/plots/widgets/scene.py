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
    lines = offered.value_lines(options, bars, by, lost=not facts["completed"])
    options = options.assign(number=offered.shirts(options, players), lines=lines)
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
    tracking = tracking.dropna(subset="x")
    seconds = tracking["seconds"].to_numpy()
    times = np.unique(seconds)
    tick = np.median(np.diff(times)) if len(times) > 1 else 1.0
    step = max(round(1 / tick / FRAMES_A_SECOND), 1)
    frames, skipped = np.divmod(np.rint(seconds / tick).astype(int), step)
    tracking, frames = tracking[skipped == 0], frames[skipped == 0]
    first, last = frames.min(initial=0), frames.max(initial=0)

    who, ids = pd.factorize(tracking["player_id"])
    places = np.full((len(ids), 2, last - first + 1), None)
    places[who, :, frames - first] = np.rint(10 * tracking[["x", "y"]].to_numpy()).astype(int)
    attacking = tracking.drop_duplicates("player_id")["attacking"].tolist()
    tracks = {
        str(player_id): {"player_id": player_id, "attacking": side, "x": x, "y": y}
        for player_id, side, (x, y) in zip(ids.tolist(), attacking, places.tolist(), strict=True)
    }
    return {
        "fps": round(1 / tick / step, 3),
        "pass_frame": -first,
        "ball": tracks.pop(str(BALL), {axis: [None] * (last - first + 1) for axis in "xy"}),
        "players": list(tracks.values()),
    }


def still(scene: dict[str, Any]) -> pd.DataFrame:
    """The options as a table for people."""
    rows = [
        (f"{option['number']} {option['player_name'] or ''}", " ".join(option["lines"]))
        for option in scene["options"]
    ]
    return pd.DataFrame(rows, columns=[f"Options for {scene['name']}", "Values"])
