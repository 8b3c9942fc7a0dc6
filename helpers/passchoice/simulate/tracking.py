"""The tracking file: smooth paths through the logged positions, and which frames to keep."""

import numpy as np
from scipy.interpolate import CubicHermiteSpline

from .formations import GOAL_LINE
from .motion import on_pitch
from .play import Log
from .record import FPS

PULL_UP_FRAMES = 22
RUN_ON_FRAMES = 80  # for which the players are followed once the ball is dead
VELOCITY_FRAMES = 5
FILM_MARGIN = 55  # frames filmed on each side of a chosen pass
CLEAR_PTR = 0.01


class Camera:
    """Where everyone is at any frame, in the stadium's own coordinates.

    Players are in line-up order, the home side first. The home side attacks left to right in the
    first half.
    """

    def __init__(self, log: Log, pitch_length: float) -> None:
        self.log = log
        self.stretch = pitch_length / (2 * GOAL_LINE)
        self.direction = np.where(log["away"] == (log["period"] == 2), 1, -1)
        self.order = (np.arange(22) + 11 * log["away"][:, None]) % 22

        dead = log["dead"]
        frames = [log["frame_start"], log["frame_end"]]
        places = [self._turn(log["start"]), self._turn(log["end"])]
        speeds = [self._turn(log["start_velocity"]), self._turn(log["end_velocity"])]
        # Once the ball is dead the players pull up, then walk back towards the middle.
        rest = on_pitch(places[1] + speeds[1] * PULL_UP_FRAMES / FPS / 2.5, margin=0.3)[dead]
        frames += [frames[1][dead] + PULL_UP_FRAMES, frames[1][dead] + RUN_ON_FRAMES]
        places += [rest, 0.92 * rest]
        speeds += [0 * rest, -0.02 * rest]
        knots, first = np.unique(np.concatenate(frames), return_index=True)
        self._paths = CubicHermiteSpline(
            knots, np.concatenate(places)[first], np.concatenate(speeds)[first] / FPS
        )

    def players(self, frames: np.ndarray) -> np.ndarray:
        """The 22 positions in each frame."""
        return self._measure(self._paths(frames))

    def player(self, possession: np.ndarray, column: np.ndarray, frames: np.ndarray) -> np.ndarray:
        """One player a frame, named by his column in a possession and seen in its direction."""
        places = self._paths(frames)[np.arange(len(frames)), self.order[possession, column]]
        return self._measure(places * self.direction[possession])

    def ball(self, frames: np.ndarray) -> np.ndarray:
        """At the carrier's feet, or slowing along a straight line to where it lands."""
        log, now = self.log, self.possession(frames)
        kicked = log["frame_end"][now]
        feet = self.player(now, log["carrier"][now], np.minimum(frames, kicked))
        flown = ((frames - kicked) / (log["frame_landed"][now] - kicked)).clip(0, 1)
        flown *= 1.3 - 0.3 * flown
        return (feet + flown * (self._measure(log["landing"][now]) - feet)) * self.direction[now]

    def possession(self, frames: np.ndarray) -> np.ndarray:
        """The latest possession to have begun at each frame."""
        return np.searchsorted(self.log["frame_start"], frames, side="right") - 1

    def _turn(self, values: np.ndarray) -> np.ndarray:
        return np.take_along_axis(values, self.order, axis=1) * self.direction[:, None]

    def _measure(self, places: np.ndarray) -> np.ndarray:
        # Adding zero turns -0.0 into 0.0.
        return (places.real * self.stretch + 1j * places.imag).round(1) + 0j


def filmed_frames(log: Log, ordinary_moves: int, rng: np.random.Generator) -> np.ndarray:
    """Every frame of the match's clearest counterattack, if it has one, and of some other moves."""
    spell, frame = log["spell"], log["frame_end"]
    first, last = np.searchsorted(spell, spell), np.searchsorted(spell, spell, side="right") - 1
    worth_filming = (
        log["modelled"]
        & (log["realistic_options"] >= 2)
        & (frame - log["frame_start"][first] >= FILM_MARGIN)
        & ~np.isin(spell, spell[log["untracked"]])
    )
    ball = log["end"][np.arange(len(spell)), log["carrier"]]
    counters = np.flatnonzero(
        worth_filming
        & np.isin(log["phase"], ["transition", "quick_break"])
        & log["completed"]
        & log["lead_to_shot"]
        & (log["ptr"] >= CLEAR_PTR)
        & (ball.real < 38)
        & (log["landing"].real > ball.real - 2)
        & (log["frame_end"][last] - frame < 70)
    )
    windows = []
    for chosen in counters[np.argsort(-log["ptr"][counters], kind="stable")[:1]]:
        after_shot = log["frame_landed"][last[chosen]] + FPS
        windows.append((frame[chosen] - FILM_MARGIN, max(after_shot, frame[chosen] + FILM_MARGIN)))

    # The other moves take turns to show the best option picked and the best option missed.
    worth_filming &= (ball.real > 5) & (log["open"].sum(axis=1) >= 3)
    worth_filming &= log["open"][np.arange(len(spell)), log["target"]] & log["completed"]
    worth_filming &= frame[last] - frame >= 30
    for turn in range(ordinary_moves):
        verdict = log["ptr"] >= CLEAR_PTR / 2 if turn % 2 else log["ptr"] == 0
        for chosen in rng.permutation(np.flatnonzero(worth_filming & verdict))[:1]:
            windows.append((frame[chosen] - FILM_MARGIN, frame[chosen] + FILM_MARGIN))
            worth_filming &= spell != spell[chosen]
    return np.array([f for begin, end in windows for f in range(begin, end + 1)], dtype=int)


def tracking_text(log: Log, camera: Camera, player_ids: np.ndarray, film: np.ndarray) -> str:
    """One JSON line for each frame that the book reads, and for each frame of `film`."""
    passes = log["end_type"] == "pass"
    before = log["frame_end"] - VELOCITY_FRAMES
    in_play = log["spell"][camera.possession(before)] == log["spell"]
    frames = np.unique(
        np.concatenate(
            [
                log["frame_start"][passes],
                log["frame_end"][passes],
                before[log["targeted"] & in_play],
                film,
            ]
        )
    )
    now = camera.possession(frames)
    untracked = np.isin(frames, log["frame_end"][log["untracked"]])
    ids = player_ids[np.take_along_axis(log["players"], camera.order, axis=1)]
    line_ups = ids[log["dead"]].tolist()  # one for each spell
    tenths = np.rint(10 * camera.players(frames).view(float)).astype(int)
    numerals = np.array(
        [str(tenth / 10) for tenth in range(tenths.min(), tenths.max() + 1)], object
    )

    # Filling in a template is several times quicker than encoding a dictionary for each player.
    head = '{"frame":%d,"period":%d,"ball_data":{"x":%.1f,"y":%.1f},"player_data":[%s]}\n'
    bodies = [
        ",".join(f'{{"x":%s,"y":%s,"player_id":{player}}}' for player in players)
        for players in line_ups
    ]
    rows = zip(
        frames.tolist(),
        log["period"][now].tolist(),
        (camera.ball(frames) + 0j).tolist(),
        numerals[tenths - tenths.min()].tolist(),
        log["spell"][now].tolist(),
        untracked.tolist(),
        strict=True,
    )
    return "".join(
        head % (frame, period, ball.real, ball.imag, "" if lost else bodies[who] % tuple(places))
        for frame, period, ball, places, who, lost in rows
    )
