"""Take things out of a dataset, to see what a poorer source would make of the same matches."""

import dataclasses
from typing import Any

import numpy as np
import pandas as pd

from passchoice import cache
from passchoice.data.dataset import Dataset
from passchoice.data.frames import Frames, deepest
from passchoice.data.schema import BALL, VELOCITY_SECONDS, measure_space
from passchoice.data.statsbomb.freeze import targets
from passchoice.values.moments import Moments, in_frame

FLIGHT = np.array([0.5, 0.55, 0.6])  # seconds after a pass at which to look for the ball


def first(dataset: Dataset, count: int) -> Dataset:
    """The first few matches, as if there were no others for our completion model to learn from."""
    some = dataset.subset(list(dataset.files)[:count])
    return dataclasses.replace(some)  # a copy forgets what it was cut from


def without_values(dataset: Dataset) -> Dataset:
    """The same matches without the provider's options, so that our own models value them."""
    return _changed(dataset, "values", dataset.frames)


def without_velocities(dataset: Dataset) -> Dataset:
    """A photograph of each pass."""
    return _changed(dataset, "velocities", Moments.of(dataset).still().frames, has_velocities=False)


def without_names(dataset: Dataset) -> Dataset:
    """Nobody is known but the passer: the ball's direction gives the target, and depth the unit.

    Players keep their ids, so that the result can be compared with the original. A pass whose
    ball is not on film keeps its target.
    """
    passes, moments = dataset.passes, Moments.of(dataset)
    frames, target_id = dataset.frames, passes["target_id"]
    if dataset.has_film:
        rows = np.repeat(range(len(passes)), len(FLIGHT))
        ball = filmed(dataset, rows, np.tile(FLIGHT, len(passes)), np.full((len(rows), 1), BALL))
        ball = pd.DataFrame(ball[:, 0]).groupby(rows).last().to_numpy()
        teammates = np.where(moments.teammates[..., None], frames.attackers, np.nan)
        slot = targets(moments.carrier, ball - moments.carrier, teammates)
        aimed_at = pd.Series(frames.attacker_ids[range(len(passes)), slot], dtype=target_id.dtype)
        target_id = aimed_at.mask(slot < 0).where(in_frame(ball), target_id)
    dataset = dataclasses.replace(dataset, passes=passes.assign(target_id=target_id))
    return _changed(dataset, "names", _unit_by_depth(frames), has_names=False)


def in_shot(dataset: Dataset, zoom: float = 1.0) -> Dataset:
    """Only the players whom a television camera would show. A higher `zoom` shows fewer."""
    frames = Moments.of(dataset).in_shot(zoom).frames
    unit = frames.defender_unit & in_frame(frames.defenders)
    frames = dataclasses.replace(frames, defender_unit=unit)
    return _changed(dataset, zoom, frames if dataset.has_names else _unit_by_depth(frames))


def earlier(dataset: Dataset, rows: np.ndarray, seconds: np.ndarray) -> Moments:
    """The same players, so many seconds before each of these passes, if they were on film."""
    moments = Moments.of(dataset).take(rows)
    frames, count = moments.frames, len(rows)
    ids = np.hstack([frames.attacker_ids, frames.defender_ids])
    lags = np.concatenate([seconds, seconds + VELOCITY_SECONDS])
    places = filmed(dataset, np.tile(rows, 2), -lags, np.vstack([ids, ids]))
    places[np.vstack([ids, ids]) == -1] = np.nan  # an empty place has the ball's id
    then, split = places[:count], [frames.attackers.shape[1]]
    attackers, defenders = np.split(then, split, axis=1)
    runs, chase = np.split((then - places[count:]) / VELOCITY_SECONDS, split, axis=1)
    frames = dataclasses.replace(
        frames,
        attackers=attackers,
        attacker_velocity=runs,
        defenders=defenders,
        defender_velocity=chase,
    )
    carrier = np.where(
        moments.carrier_slot >= 0, attackers[range(count), moments.carrier_slot].T, np.nan
    )
    return dataclasses.replace(moments, frames=frames, carrier=carrier.T)


def filmed(dataset: Dataset, rows: np.ndarray, seconds: np.ndarray, ids: np.ndarray) -> np.ndarray:
    """Where the (rows, players) `ids` were so long after each pass; NaN where it is not on film."""
    passes = dataset.passes.iloc[rows].reset_index(drop=True)
    rate = passes["match_id"].map(dataset.matches.set_index("match_id")["frame_rate"])
    frame = (passes["frame"] + (seconds * rate).round()).to_numpy(int)
    places = np.full((*ids.shape, 2), np.nan)
    halves = passes.groupby(["match_id", "team_id", "period"]).indices
    for (match_id, team_id, period), at in halves.items():
        film = dataset.files[match_id].film(np.unique(frame[at]), team_id, period)
        film = film.astype({"player_id": str}).set_index(["frame", "player_id"])
        wanted = [frame[at].repeat(ids.shape[1]), ids[at].ravel().astype(str)]
        found = film[["x", "y"]].reindex(pd.MultiIndex.from_arrays(wanted))
        places[at] = found.to_numpy().reshape(len(at), -1, 2)
    return places


def _unit_by_depth(frames: Frames) -> Frames:
    unit = deepest(frames.defenders, frames.defender_keeper)
    return dataclasses.replace(frames, defender_unit=unit)


def _changed(dataset: Dataset, change: object, frames: Frames, **facts: Any) -> Dataset:
    """The dataset with these frames, measured afresh. A provider's values no longer apply."""
    passes = dataset.passes
    return dataclasses.replace(
        dataset,
        frames=frames,
        options=None,
        passes=passes.assign(**measure_space(passes, frames, passes["tracked"])),
        matches=dataset.matches.assign(**facts),
        stamps={key: cache.digest(stamp, change) for key, stamp in dataset.stamps.items()},
    )
