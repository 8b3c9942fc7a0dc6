"""What the carrier sees: each teammate's geometry, xThreat, xPass and option score."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from .effects import Style
from .formations import GOAL_LINE
from .motion import Play

REALISTIC = 0.68  # the xPass above which the simulated carrier thinks a pass is on
OPEN = 0.6  # the option score above which a teammate is an option


@dataclass(frozen=True)
class Options:
    """One row a possession, one column for each of the eleven attackers."""

    distance: np.ndarray
    forward_gain: np.ndarray
    separation: np.ndarray  # metres to the nearest outfield defender
    lane_clearance: np.ndarray  # metres from the lane to its nearest outfield defender
    xthreat: np.ndarray
    xpass: np.ndarray
    score: np.ndarray

    @property
    def open(self) -> np.ndarray:
        """Who is a passing option."""
        return self.score > OPEN

    @property
    def realistic(self) -> np.ndarray:
        """Who could be reached, open or not."""
        return self.xpass > REALISTIC

    @property
    def on_offer(self) -> np.ndarray:
        """The xThreat of the open, realistic options, and -1 for everyone else."""
        return np.where(self.open & self.realistic, self.xthreat, -1.0)


def geometry(play: Play) -> dict[str, np.ndarray]:
    """The four measures of `Options` that are plain distances."""
    ball, mates, defenders = play.ball[:, None], play.position[:, :11], play.position[:, 12:]
    lane = mates - ball
    distance = np.maximum(np.abs(lane), 1.0)
    # Turn the pitch so that each lane runs along the x axis.
    turned = (defenders - ball)[:, None, :] * (lane.conj() / distance)[:, :, None]
    return {
        "distance": distance,
        "forward_gain": lane.real,
        "separation": np.abs(mates[:, :, None] - defenders[:, None, :]).min(axis=2),
        "lane_clearance": np.abs(turned - turned.real.clip(0, distance[:, :, None])).min(axis=2),
    }


def look(play: Play, quirks: np.ndarray, style: Style) -> Options:
    """Value every teammate from where the players stand.

    `quirks` is standard normal noise, (3, possessions, 11), for what SkillCorner's three models
    would see and plain geometry does not.
    """
    ball, mates, defenders = play.ball[:, None], play.position[:, :11], play.position[:, 12:]
    measures = geometry(play)
    distance, gain = measures["distance"], measures["forward_gain"]
    room, sight = np.log1p(measures["separation"]), np.log1p(measures["lane_clearance"])

    to_goal = np.abs(GOAL_LINE - mates)
    log_threat = -1.7 - 0.086 * to_goal - 0.5 * (mates.imag / to_goal) ** 2 + 0.17 * room
    xthreat = np.exp(log_threat + 0.35 * quirks[0]).clip(max=0.6)

    # The carrier's own column of quirks stands for his footing, which affects every pass.
    footing = quirks[:, play.rows, play.carrier, None]
    ease = -1.35 + 1.32 * room + 1.45 * sight - 0.025 * distance - 0.04 * gain
    ease += 1.1 * footing[1] - 1.5 * play.aerial[:, None]
    xpass = expit(ease + 0.8 * quirks[1]).clip(0.03, 0.9995)

    looking_ahead = (0.055 + 0.035 * footing[0]) * style.directness + 0.1 * play.breaking[:, None]
    appeal = 0.45 * room + 0.3 * sight - 0.095 * np.abs(distance - 13) + 0.02 * np.abs(mates.imag)
    appeal += looking_ahead * gain.clip(-25, 30) + 12 * np.minimum(xthreat, 0.08)
    appeal += 0.55 * quirks[2]
    offside = np.maximum(defenders.real.max(axis=1, keepdims=True), ball.real).clip(min=0)
    appeal -= 3.0 * (mates.real > offside + 0.5)
    appeal[play.rows, play.carrier] = -np.inf
    # Scores are relative: however poor the choice, two or three teammates are the likeliest.
    par = np.sort(appeal, axis=1)[:, -4:].mean(axis=1, keepdims=True)
    score = expit(0.87 + 3.0 * (appeal - par))
    return Options(**measures, xthreat=xthreat.round(4), xpass=xpass.round(4), score=score.round(4))
