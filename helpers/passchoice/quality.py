"""Decision quality: what a pass gave up once risk is counted, and the pressure on it."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from passchoice import ptr

# How a defender closes down. Speeds that were really run are left out, since many sources have
# none, and pressure has to mean the same in all of them.
REACTION = 0.3  # seconds before setting off
SPEED = 4.5  # metres a second, over a short run
REACH = 1.0  # metres from which a foot gets to the ball


def seconds_to_pressure(distance: ArrayLike) -> np.ndarray:
    """How soon an opponent who is this many metres away can reach the carrier."""
    run = np.maximum(np.asarray(distance, dtype=float) - REACH, 0)
    return (REACTION + run / SPEED).round(9)  # or floating-point error would settle a dead heat


def expected_value(options: pd.DataFrame | Mapping, loss_weight: float = 1.0) -> pd.Series:
    """The goal chance that a pass stands to gain, less the one that it stands to give away."""
    xpass = options["xpass"]
    return xpass * options["xthreat"] - loss_weight * (1 - xpass) * options["risk"]


def judge(options: pd.DataFrame, passes: pd.Index) -> pd.DataFrame:
    """One row a pass, from options with their `expected_value`: the top one, and the value lost."""
    value = options["expected_value"].where(ptr.stands_for_teammate(options))
    is_top = ptr.first_of_each(
        options, value == value.groupby(options["pass_row"]).transform("max")
    )
    top = ptr.picked(options, is_top, passes, "expected_value", "seconds_since_valued")
    chosen = ptr.picked(options, options["chosen"], passes, "expected_value")
    return pd.DataFrame(
        {
            "chosen_value": chosen["expected_value"],
            "top_value": top["expected_value"],
            "top_player_id": top["player_id"],
            "top_valued_ago": ptr.valued_ago(top, chosen),
            "value_lost": top["expected_value"] - chosen["expected_value"],
        },
        copy=False,
    )
