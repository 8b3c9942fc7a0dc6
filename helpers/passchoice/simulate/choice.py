"""The choice rule: who gets the ball. Every planted effect on passing acts here."""

import numpy as np
from scipy.special import softmax

from passchoice import quality, values

from .effects import Effects
from .formations import GOAL_LINE, TOUCHLINE
from .motion import Play
from .options import Options

OVERLOOKED = -3.4  # log odds against a teammate who is not an open option
TEMPTATION = 1.3  # log odds for an overreach


def verdicts(options: Options) -> tuple[np.ndarray, np.ndarray]:
    """For each teammate, whether that pass would be optimal, and whether an overreach."""
    threatening = options.xthreat >= options.on_offer.max(axis=1, keepdims=True)
    return threatening & options.realistic, threatening & ~options.realistic


def gambles(play: Play, options: Options) -> np.ndarray:
    """1 for an unrealistic option that is worth its risk, and -1 for one that is not."""
    places = play.position[:, :11, None].view(float)
    carriers = np.broadcast_to(places[play.rows, play.carrier, None], places.shape)
    risk = values.risk(carriers, places, np.array([2 * GOAL_LINE, 2 * TOUCHLINE]))
    worth = quality.expected_value(
        {"xpass": options.xpass, "xthreat": options.xthreat, "risk": risk}
    )
    top = np.where(options.open, worth, -np.inf).max(axis=1, keepdims=True)
    return np.where(worth >= top, 1, -1) * (options.open & ~options.realistic)


def chances(
    options: Options,
    carrier: np.ndarray,
    push: np.ndarray,
    daring: np.ndarray,
    wisdom: np.ndarray | float,
    effects: Effects,
) -> np.ndarray:
    """The probability that each teammate is the target.

    Geometry makes an option attractive. `push` adds to the log odds of picking the best one,
    `daring` to those of an overreach, and `wisdom` to those of each teammate.
    """
    optimal, overreach = verdicts(options)
    utility = (
        effects.log_distance * np.log(options.distance)
        + effects.forward_gain * options.forward_gain
        + effects.log_separation * np.log1p(options.separation)
        + effects.log_lane_clearance * np.log1p(options.lane_clearance)
        + OVERLOOKED * ~options.open
        + push[:, None] * optimal
        + (TEMPTATION + daring[:, None]) * overreach
        + wisdom
    )
    utility[np.arange(len(carrier)), carrier] = -np.inf
    return softmax(utility, axis=1)


def chance_of_best(options: Options, probabilities: np.ndarray) -> np.ndarray:
    """The probability of an optimal pass, given that it is no overreach and not to the keeper."""
    optimal, overreach = verdicts(options)
    counted = (probabilities * ~overreach)[:, 1:]
    return (counted * optimal[:, 1:]).sum(axis=1) / np.maximum(counted.sum(axis=1), 1e-12)


def draw(probabilities: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """One column from each row, with the row's probabilities."""
    return (probabilities.cumsum(axis=1) > rng.random((len(probabilities), 1))).argmax(axis=1)
