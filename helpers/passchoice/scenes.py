"""Where everybody was: at many passes as arrays, at one pass as a table, and through a move."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from passchoice import cache
from passchoice.data.dataset import Data, Dataset, open_dataset
from passchoice.data.frames import Frames
from passchoice.data.match import read_match
from passchoice.data.tracking import BALL, FPS, filmed_frames, read_frames


class Move(NamedTuple):
    """A pass (its `row` of the pass table) and the `tracking` around it."""

    row: pd.Series
    tracking: pd.DataFrame


def load_frames(data: Data, rows: pd.DataFrame) -> Frames:
    """Positions and velocities at the pass, for each row of a pass table or an option table."""
    dataset = open_dataset(data)
    return dataset.frames.take(dataset.locate(rows))


def load_scene(data: Data, row: pd.Series) -> pd.DataFrame:
    """The players at one pass, a row each, with the carrier's team attacking left to right."""
    dataset = open_dataset(data)
    frame = load_frames(dataset, pd.DataFrame([row]))
    ids = np.concatenate([frame.attacker_ids[0], frame.defender_ids[0]])
    x, y = np.concatenate([frame.attackers[0], frame.defenders[0]]).T
    vx, vy = np.concatenate([frame.attacker_velocity[0], frame.defender_velocity[0]]).T
    places = pd.DataFrame({"player_id": ids, "x": x, "y": y, "vx": vx, "vy": vy})
    return _line_up(dataset, row).merge(places, on="player_id")


def load_moves(
    data: Data, candidates: pd.DataFrame, count: int = 1, before: float = 3.0, after: float = 3.0
) -> list[Move]:
    """The first `count` candidate passes that were tracked throughout, with that tracking.

    A move runs from `before` seconds before the pass to `after` seconds after it. Its table has a
    row for each player in each frame, and one for the ball, whose `player_id` is -1.
    """
    dataset = open_dataset(data)
    offsets = np.arange(-round(before * FPS), round(after * FPS) + 1)
    filmed: dict[int, set[int]] = {}
    moves: list[Move] = []
    for at, (match_id, frame) in enumerate(
        zip(candidates["match_id"], candidates["frame"], strict=True)
    ):
        if len(moves) == count:
            break
        if match_id not in filmed:
            filmed[match_id] = _filmed_frames(dataset, match_id)
        if filmed[match_id].issuperset((frame + offsets).tolist()):
            row = candidates.iloc[at]
            moves.append(Move(row, _tracking(dataset, row, offsets)))
    return moves


def _filmed_frames(dataset: Dataset, match_id: int) -> set[int]:
    """The frames of a match that show players and the ball."""
    files = dataset.files[match_id]
    name, key = f"filmed/{cache.digest(files)}", files.stamp()
    numbers = cache.read(name, key)
    if numbers is None:
        numbers = filmed_frames(files.tracking)
        cache.write(name, key, numbers)
    return set(numbers.tolist())


def _tracking(dataset: Dataset, row: pd.Series, offsets: np.ndarray) -> pd.DataFrame:
    files = dataset.files[row["match_id"]]
    frames = row["frame"] + offsets
    name, key = f"fits/{cache.digest(files, frames.tolist())}", files.stamp()
    tracking = cache.read(name, key)
    if tracking is None:
        tracking = read_frames(files.tracking, frames)
        cache.write(name, key, tracking)
    sign = read_match(files.match).attack_sign(row["team_id"], row["period"])
    tracking = tracking.assign(
        seconds=(tracking["frame"] - row["frame"]) / FPS,
        x=tracking["x"] * sign,
        y=tracking["y"] * sign,
    ).merge(_line_up(dataset, row), on="player_id", how="left")
    tracking = tracking[tracking["number"].notna() | (tracking["player_id"] == BALL)]
    tracking = tracking.astype({"number": "Int64"}).assign(attacking=tracking["attacking"].eq(True))
    return tracking[["frame", "seconds", "player_id", "number", "attacking", "x", "y"]]


def _line_up(dataset: Dataset, row: pd.Series) -> pd.DataFrame:
    players = dataset.players[dataset.players["match_id"] == row["match_id"]]
    players = players.assign(attacking=players["team_id"] == row["team_id"])
    return players[["player_id", "player_name", "number", "position", "attacking"]]
