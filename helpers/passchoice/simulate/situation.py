"""The labels that SkillCorner would put on a possession: phase, defensive shape, pressing."""

import numpy as np
from scipy.special import expit

from .motion import SETTLED, Play
from .options import Options

# The phase of the team on the ball, and what the other team is then doing.
PHASES = {
    "disruption": "disruption",
    "quick_break": "defending_quick_break",
    "transition": "defending_transition",
    "chaotic": "chaotic",
    "direct": "defending_direct",
    "set_play": "defending_set_play",
    "build_up": "high_block",
    "finish": "low_block",
    "create": "medium_block",
}
PRESSES = ("counter_press", "recovery_press", "pressing", "pressure")
DANGEROUS = 0.02  # xThreat above which SkillCorner calls an option dangerous
DIFFICULT = 0.65  # xPass up to which it calls one difficult


def describe(
    play: Play, log: dict[str, np.ndarray], options: Options, rng: np.random.Generator
) -> dict[str, np.ndarray]:
    """Label each possession from how things stand as it ends, before the choice is made."""
    ball, luck = play.ball, rng.random((6, len(play.spell)))
    fresh = play.since_turnover - log["duration"] < 2
    never_lost = play.since_turnover - log["duration"] > SETTLED - 1
    phase = np.select(
        [
            (ball.real < -25) & (luck[0] < np.where(log["one_touch"], 0.2, 0.02)),
            play.breaking & (ball.real - 4 * play.since_turnover > 0),
            play.breaking,
            fresh & (luck[0] < 0.75),
            (ball.real < 0) & (luck[0] > 0.93),
            never_lost & (ball.real > 20) & (luck[0] > 0.85),
            ball.real < -24,
            ball.real > 14,
        ],
        list(PHASES)[:-1],
        "create",
    )
    unsettled = play.breaking | (play.since_turnover < 5)
    organised = luck[1] < np.select([unsettled, ball.real > 14], [0.2, 0.38], 0.74)
    lines = np.sort(play.position[:, 12:].real, axis=1)[:, [1, 4, 7]]
    passed = (ball.real[:, None] < lines)[:, None, :] & (
        play.position[:, :11, None].real > lines[:, None, :]
    )
    return {
        "phase": phase,
        "organised_defense": organised,
        "inside_defensive_shape": inside_shape(log["start"], log["start"][play.rows, play.carrier]),
        "line_break_options": organised
        * (passed.any(axis=2) & options.open & options.realistic).sum(axis=1),
        "dangerous_options": (
            options.open & (options.xthreat > DANGEROUS) & (options.xpass > DIFFICULT)
        ).sum(axis=1),
        **_engagements(play, fresh, rng),
    }


def inside_shape(positions: np.ndarray, place: np.ndarray) -> np.ndarray:
    """Whether the outfield defenders surround each `place`: no half-turn is empty of them."""
    bearings = np.sort(np.angle(positions[:, 12:] - place[:, None]), axis=1)
    return np.diff(bearings, append=bearings[:, :1] + 2 * np.pi).max(axis=1) < np.pi


def _engagements(play: Play, fresh: np.ndarray, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """Whether each of the two nearest defenders engages the carrier, and how."""
    ball = play.ball[:, None]
    gaps = np.abs(play.position[:, 12:] - ball)
    nearest = gaps.argsort(axis=1, kind="stable")[:, :2]
    gap = np.take_along_axis(gaps, nearest, axis=1)
    retreat = np.take_along_axis(play.velocity[:, 12:], nearest, axis=1).real
    luck = rng.random((3, *gap.shape))
    kind = np.select(
        [
            luck[0] > expit((5.0 - gap) / 1.2),
            luck[1] < 0.25,
            fresh[:, None] & (luck[2] < 0.55),
            retreat > 1.9,
            luck[2] < expit(0.1 - ball.real / 14),
        ],
        ["", "other", *PRESSES[:-1]],
        "pressure",
    )
    return {
        "carrier_defender_distance": gap[:, 0],
        "engager": 12 + nearest,
        "engagement": kind,
        **{press: (kind == press).any(axis=1) for press in PRESSES},
    }
