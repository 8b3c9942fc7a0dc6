"""Turns a played match into a recorded one: a clock, a score, and a data provider's lapses."""

import numpy as np
import pandas as pd

from .play import SPELLS, Log

FPS = 10
INTERVAL_FRAMES = 15 * 60 * FPS
HALF_FRAMES = 47 * 60 * FPS
DEAD_BALL_FRAMES = 120  # the shortest stoppage


def record(log: Log, rng: np.random.Generator) -> Log:
    """Add to the log what only the finished match can tell."""
    log = log | _clock(log, rng)
    log = log | _score(log) | _lapses(log, rng)
    return log | {"modelled": _modelled(log)}


def _clock(log: Log, rng: np.random.Generator) -> Log:
    """Lay the spells end to end in two halves, with stoppages of random length between them."""
    held = np.rint(log["duration"] * FPS).astype(int)
    flight = np.rint(log["flight"] * FPS).astype(int)
    period = np.where(log["spell"] < SPELLS // 2, 1, 2)
    start, kick_off = np.zeros_like(held), 100
    for half in (1, 2):
        now = period == half
        taken = (held + flight + DEAD_BALL_FRAMES * log["dead"])[now]
        stoppage = rng.exponential(size=now.sum()) * log["dead"][now]
        taken += (max(HALF_FRAMES - taken.sum(), 0) * stoppage / stoppage.sum()).astype(int)
        start[now] = kick_off + taken.cumsum() - taken
        kick_off += taken.sum() + INTERVAL_FRAMES
    end = start + held
    return {"period": period, "frame_start": start, "frame_end": end, "frame_landed": end + flight}


def _score(log: Log) -> Log:
    """The carrier's lead in goals, and whether his team shoots within ten seconds."""
    side = np.where(log["away"], -1, 1)
    goals = side * log["goal"]
    shot_frame = pd.Series(np.where(log["end_type"] == "shot", log["frame_end"], np.nan))
    next_shot = shot_frame.groupby([log["spell"], log["away"]]).bfill().to_numpy()
    return {
        "lead": side * (goals.cumsum() - goals),
        "lead_to_shot": next_shot - log["frame_end"] <= 10 * FPS,
    }


def _lapses(log: Log, rng: np.random.Generator) -> Log:
    """Possessions that were not matched to the video, not tracked, or left partly blank."""
    luck = rng.random((4, len(log["spell"])))
    return {
        "start_matched": luck[0] > 0.025,
        "end_matched": luck[0] > 0.035,
        "untracked": luck[1] < 0.005,
        "blank": luck[2] < 0.002,
        "hand_pass": (log["carrier"] == 0) & ~log["one_touch"] & (luck[3] < 0.15),
    }


def _modelled(log: Log) -> np.ndarray:
    """The passes that the book models under its default settings."""
    return (
        log["targeted"]
        & (log["realistic_options"] > 0)
        & ~log["overreach"]
        & (log["duration"] >= 0.5)
        & (log["phase"] != "disruption")
        & (np.minimum.reduce([log["carrier"], log["target"], log["best"]]) > 0)
        & log["end_matched"]
        & ~log["untracked"]
        & ~log["blank"]
    )
