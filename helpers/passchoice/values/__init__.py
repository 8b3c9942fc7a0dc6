"""Our own values for every teammate, from the frame of the pass alone.

`measures` describes each teammate, `models` turns that into values, `adapt` corrects completion
on a user's matches, `fit` makes the files in fitted/, and `score` tries them on unseen matches.
"""

import numpy as np

from passchoice.data.frames import Frames
from passchoice.values.adapt import value_adapted
from passchoice.values.models import OPTION_BAR, risk, shipped, value
from passchoice.values.moments import Moments

__all__ = ["OPTION_BAR", "risk", "shipped", "value_matches", "value_teammates"]


def value_teammates(
    frames: Frames, carrier: np.ndarray, carrier_slot: np.ndarray, pitch: np.ndarray
) -> dict[str, np.ndarray]:
    """Each teammate's `option_score`, `xpass`, `xthreat` and `risk`, by the shipped models.

    Each is (passes, attacker slots), and NaN for the carrier, empty slots and empty frames.

    Args:
        frames: Both teams at each pass.
        carrier: The carrier's position, (passes, 2).
        carrier_slot: The carrier's column in `frames.attackers`, or -1 if absent.
        pitch: Its length and width, (passes, 2).
    """
    return value(Moments(frames, carrier, carrier_slot, pitch), shipped())


def value_matches(
    frames: Frames,
    carrier: np.ndarray,
    carrier_slot: np.ndarray,
    pitch: np.ndarray,
    match_ids: np.ndarray,
    target_slot: np.ndarray,
    completed: np.ndarray,
) -> tuple[dict[str, np.ndarray], str]:
    """As `value_teammates`, with completion adapted to these matches; and a phrase saying how.

    A match learns from its own outcomes only if it is the only one. `target_slot` is -1 where the
    target is unknown, and such a pass teaches nothing.
    """
    moments = Moments(frames, carrier, carrier_slot, pitch)
    outcomes = np.asarray(match_ids), np.asarray(target_slot), np.asarray(completed, dtype=bool)
    return value_adapted(moments, shipped(), *outcomes)
