"""Where everybody was: at many passes as arrays, at one pass as a table, and through a move."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from passchoice import cache
from passchoice.data.dataset import Data, Dataset, open_dataset
from passchoice.data.frames import Frames
from passchoice.data.schema import BALL as BALL
from passchoice.data.schema import UNNAMED, Id

LONGEST_GAP = 0.35  # seconds without a frame, in a move that counts as whole
FACTS = ["player_id", "player_name", "team", "opponent", "time", "completed"]
FACTS += ["carrier_x", "carrier_y", "pitch_length", "pitch_width"]


class Move(NamedTuple):
    """A pass (its `row` of the pass table) and the `tracking` around it."""

    row: pd.Series
    tracking: pd.DataFrame


def load_frames(data: Data, rows: pd.DataFrame) -> Frames:
    """Positions and velocities at the pass, for each row of a pass table or an option table."""
    dataset = open_dataset(data)
    return dataset.frames.take(dataset.locate(rows))


def load_scene(data: Data, row: pd.Series) -> pd.DataFrame:
    """The players at one pass, a row each, with the carrier's team attacking left to right.

    Where only part of the pitch was seen, `attrs["view"]` lists the corners of that part.
    `attrs["unit"]` lists the defensive unit, and `attrs["pass"]` has the facts that a picture
    needs. The row needs only `match_id` and `event_id`.
    """
    dataset = open_dataset(data)
    at = dataset.locate(pd.DataFrame([row]))
    frame = dataset.frames.take(at)

    def both(name: str) -> np.ndarray:
        return np.concatenate([getattr(frame, side + name)[0] for side in ("attacker", "defender")])

    ids, (x, y), (vx, vy) = both("_ids"), both("s").T, both("_velocity").T
    attacking = np.arange(len(ids)) < frame.attackers.shape[1]
    players = dataset.players[dataset.players["match_id"] == row["match_id"]]
    known = players.astype({"number": "Int64"}).set_index("player_id").reindex(ids)
    scene = pd.DataFrame(
        {
            "player_id": ids,
            "player_name": known["player_name"].array,
            "number": known["number"].array,
            "position": known["position"].mask(both("_keeper"), "GK").array,
            **{"attacking": attacking, "x": x, "y": y, "vx": vx, "vy": vy},
        }
    )
    scene = scene.fillna(
        {"player_name": scene["attacking"].map({True: UNNAMED, False: "an opponent"})}
    )
    scene = scene.dropna(subset="x").infer_objects().sort_values("player_id", ignore_index=True)
    scene.attrs["view"] = frame.view[0][~np.isnan(frame.view[0, :, 0])].tolist()
    scene.attrs["unit"] = frame.defender_ids[0][frame.defender_unit[0]].tolist()
    (scene.attrs["pass"],) = dataset.passes.iloc[at][FACTS].to_dict("records")
    return scene


def load_moves(
    data: Data,
    candidates: pd.DataFrame,
    count: int = 1,
    before: float = 3.0,
    after: float = 3.0,
    whole: bool = False,
) -> list[Move]:
    """The first `count` candidate passes that are on film, with the tracking around them.

    A move runs from `before` seconds before the pass to `after` seconds after it, or as far as
    the tracking does; `whole` passes over those that stop short. Its table has a row for each
    player in each frame, and one for the ball, whose `player_id` is -1. The candidates need only
    `match_id` and `event_id`.
    """
    dataset = open_dataset(data)
    known = dataset.passes.iloc[dataset.locate(candidates)].set_axis(candidates.index)
    rates = dataset.matches.set_index("match_id")["frame_rate"]
    filmed: dict[Id, np.ndarray] = {}
    spans: dict[int, np.ndarray] = {}
    for at, (match_id, frame) in enumerate(zip(known["match_id"], known["frame"], strict=True)):
        if len(spans) == count:
            break
        if match_id not in filmed:
            filmed[match_id] = _filmed_frames(dataset, match_id)
        rate = rates[match_id]
        first, last = frame - round(before * rate), frame + round(after * rate)
        run = _unbroken(filmed[match_id], first, frame, last, longest=max(LONGEST_GAP * rate, 1))
        if len(run) and (not whole or max(run[0] - first, last - run[-1]) < max(rate / 10, 1)):
            spans[at] = run

    missing = ["frame", "period", "time", "team_id", "player_id", "pitch_length", "pitch_width"]
    rows = candidates.assign(
        **{name: known[name].array for name in missing if name not in candidates}
    )
    films = _films(dataset, known, spans)
    return [
        Move(rows.iloc[at], _tracking(dataset, known.iloc[at], films[at], rates)) for at in spans
    ]


def _unbroken(filmed: np.ndarray, first: int, frame: int, last: int, longest: float) -> np.ndarray:
    """The run of frames through this one, between the first and the last, without a long gap."""
    near = filmed[filmed.searchsorted(first) : filmed.searchsorted(last, "right")]
    if not len(near) or np.abs(near - frame).min() > longest:
        return near[:0]
    near = np.union1d(near, [frame])
    runs = np.split(near, np.flatnonzero(np.diff(near) > longest) + 1)
    return next(run for run in runs if frame in run)


def _filmed_frames(dataset: Dataset, match_id: Id) -> np.ndarray:
    name, key = f"filmed/{cache.digest(dataset.source, match_id)}", dataset.stamps[match_id]
    numbers = cache.read(name, key)
    if numbers is None:
        cache.write(name, key, numbers := np.unique(dataset.files[match_id].filmed()))
    return numbers


def _films(
    dataset: Dataset, passes: pd.DataFrame, spans: dict[int, np.ndarray]
) -> dict[int, pd.DataFrame]:
    """The tracking in each span, read once for all of a team's passes in a period."""
    wanted = passes.reset_index(drop=True).iloc[list(spans)]
    films: dict[int, pd.DataFrame] = {}
    for (match_id, team_id, period), some in wanted.groupby(["match_id", "team_id", "period"]):
        frames = np.unique(np.concatenate([spans[at] for at in some.index]))
        name = f"fits/{cache.digest(dataset.source, match_id, team_id, frames.tolist())}"
        film = cache.read(name, key := dataset.stamps[match_id])
        if film is None:
            cache.write(name, key, film := dataset.files[match_id].film(frames, team_id, period))
        films |= {at: film[film["frame"].isin(spans[at])] for at in some.index}
    return films


def _tracking(
    dataset: Dataset, row: pd.Series, film: pd.DataFrame, rates: pd.Series
) -> pd.DataFrame:
    """The ball and those playing at the pass, since a file can keep players who have gone off."""
    scene = load_scene(dataset, row)
    playing = scene.set_index(scene["player_id"].astype(str))
    ids = film["player_id"].astype(str)
    film = film[ids.isin(playing.index) | (ids == str(BALL))].reset_index(drop=True)
    who = playing.reindex(film["player_id"].astype(str))
    film = film.assign(
        seconds=(film["frame"] - row["frame"]) / rates[row["match_id"]],
        number=who["number"].array,
        attacking=who["attacking"].eq(True).to_numpy(),
    )
    return film[["frame", "seconds", "player_id", "number", "attacking", "x", "y"]]
