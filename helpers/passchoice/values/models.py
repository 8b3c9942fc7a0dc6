"""The four models, and their files: who is an option, completion, threat and risk."""

import dataclasses
import functools
from collections.abc import Callable
from pathlib import Path

import msgspec
import numpy as np
from joblib import Parallel, delayed

from passchoice.values.curves import Curves, Rows, logistic
from passchoice.values.measures import Measures, measure
from passchoice.values.moments import Moments, in_frame, points

FOLDER = Path(__file__).parent / "fitted"
OPTION_BAR = 0.6  # a teammate with a higher option score is an option, as in the study
SCORES = [0, OPTION_BAR, 0.7, 0.8, 0.9, 0.95, 1]
VALUES = ("option_score", "xpass", "xthreat", "risk")
# Each kind of frame has its own models, fitted on frames that lack what it lacks.
KINDS = ("whole_moving", "whole_still", "partial_moving", "partial_still")
WHOLE = 20  # players in a frame that shows everybody, red cards allowed for
BLOCK = 1500  # passes at a time: few enough for the processor's cache, and enough to share out


@dataclasses.dataclass(frozen=True)
class Models:
    """The models for one kind of frame.

    Attributes:
        receiver: How strongly a teammate draws the ball, beside the others.
        shares: The share of the pull that earns each of the option scores in `SCORES`.
        completion: Whether a pass to the teammate would arrive.
        threat: Whether a goal would follow within ten seconds if it did.
    """

    receiver: Curves
    shares: list[float]
    completion: Curves
    threat: Curves

    def share(self, found: Measures, teammates: np.ndarray) -> np.ndarray:
        """Each teammate's share of the team's pull on the ball."""
        pull = np.zeros(teammates.shape)
        pull[teammates] = logistic(self.receiver(found))
        return (pull / pull.sum(axis=1, keepdims=True).clip(min=1e-300))[teammates]


@functools.cache
def shipped() -> dict[str, Models]:
    """The models that come with the book, by kind of frame."""
    return {
        kind: msgspec.json.decode((FOLDER / f"{kind}.json").read_bytes(), type=Models)
        for kind in KINDS
    }


@functools.cache
def _shipped_risk() -> Curves:
    return msgspec.json.decode((FOLDER / "risk.json").read_bytes(), type=Curves)


def risk(carrier: np.ndarray, option: np.ndarray, pitch: np.ndarray) -> np.ndarray:
    """The chance of conceding within ten seconds if a pass is lost. Each argument is (..., 2)."""
    return logistic(_shipped_risk()(risk_measures(carrier, option, pitch)))


def risk_measures(carrier: np.ndarray, option: np.ndarray, pitch: np.ndarray) -> Measures:
    """How far from the team's own goal a pass starts and ends."""
    own_goal = -np.asarray(pitch)[..., 0] / 2
    return {
        "carrier_to_own_goal": abs(points(carrier) - own_goal),
        "to_own_goal": abs(points(option) - own_goal),
    }


def blocks(moments: Moments) -> list[tuple[str, np.ndarray]]:
    """The row numbers of the frames with somebody to value, in blocks of one kind."""
    frames = moments.frames
    players = in_frame(frames.attackers).sum(axis=1) + in_frame(frames.defenders).sum(axis=1)
    kinds = 2 * (players < WHOLE) + ~in_frame(frames.attacker_velocity).any(axis=1)
    kinds[~moments.teammates.any(axis=1)] = -1
    rows = {kind: np.flatnonzero(kinds == number) for number, kind in enumerate(KINDS)}
    return [
        (kind, at[start : start + BLOCK])
        for kind, at in rows.items()
        for start in range(0, len(at), BLOCK)
    ]


def value(
    moments: Moments,
    models: dict[str, Models],
    correction: Callable[[Rows, np.ndarray], np.ndarray] | None = None,
) -> dict[str, np.ndarray]:
    """The four values of every teammate, each as (passes, attacker slots).

    `correction` adds to the log odds of completion, given some teammates' measures and row numbers.
    """
    values = {name: np.full(moments.frames.attackers.shape[:2], np.nan) for name in VALUES}

    def fill(kind: str, rows: np.ndarray) -> None:
        block, model = moments.take(rows), models[kind]
        teammates = block.teammates
        found = {name: measured[teammates] for name, measured in measure(block).items()}
        row, slot = np.nonzero(teammates)
        completion = model.completion(found)
        if correction:
            completion += correction(found | {"shipped": completion}, rows[row])

        at = rows[row], slot
        values["option_score"][at] = np.interp(model.share(found, teammates), model.shares, SCORES)
        values["xpass"][at] = logistic(completion)
        # Four decimals, like the study's: a smaller gap is a tie, not a miss.
        values["xthreat"][at] = logistic(model.threat(found)).round(4)
        option = block.frames.attackers[teammates]
        values["risk"][at] = risk(block.carrier[row], option, block.pitch[row])

    jobs = -1 if len(moments) > 10 * BLOCK else 1  # on a few matches, threads only get in the way
    Parallel(jobs, require="sharedmem")(delayed(fill)(*block) for block in blocks(moments))
    return values
