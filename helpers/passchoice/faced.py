"""The choice that a passer faced: what an ordinary player would have made of the same options.

It is the choice model of `models.choice` on its four main terms. The weights are fixed, so that a
pass's figures do not depend on what else was loaded; the ratings recalibrate them on your data.
"""

import numpy as np
import pandas as pd

from passchoice import spatial
from passchoice.data.frames import Frames
from passchoice.settings import Settings

# From `fit_choice(options, terms=FOUR_TERMS)` on three A-League matches of SkillCorner's.
WEIGHTS = {
    "log_distance": -0.64,
    "forward_gain": 0.020,
    "log_separation": 0.99,
    "log_lane_clearance": 0.63,
}
COLUMNS = ["chance_of_best", "usual_value_lost", "value_at_stake"]


def appeal(options: pd.DataFrame, passes: pd.DataFrame, frames: Frames) -> np.ndarray:
    """Each option's odds of getting the ball, from where everybody stands. No setting moves it."""
    rows, places = options["pass_row"].to_numpy(), options[["x", "y"]].to_numpy()
    carriers = passes[["carrier_x", "carrier_y"]].to_numpy()[rows]
    outfield = frames.outfield

    def measure(at: slice) -> dict[str, np.ndarray]:
        carrier, option, defenders = carriers[at], places[at], outfield[rows[at]]
        _, to_lane = spatial.lane(carrier, option, defenders, width=0)
        terms = {
            "log_distance": np.log(spatial.distance(carrier, option).clip(1)),
            "forward_gain": option[:, 0] - carrier[:, 0],
            "log_separation": np.log1p(spatial.nearest(option, defenders)),
            "log_lane_clearance": np.log1p(spatial.smallest(to_lane)),
        }
        return {"odds": np.exp(sum(WEIGHTS[name] * term for name, term in terms.items()))}

    return spatial.in_blocks(measure, len(rows))["odds"]


def choice_faced(options: pd.DataFrame, passes: int, settings: Settings) -> pd.DataFrame:
    """One row a pass, from its marked options with their `appeal` and the verdict on each.

    Returns:
        `chance_of_best`: how often an ordinary player would not be suboptimal.
        `usual_value_lost`: the expected value that such a player would lose on average.
        `value_at_stake`: the standard deviation of that loss.
    """
    options = options.filter(
        ["pass_row", "appeal", "open", "chosen", "suboptimal", "overreach", "expected_value"]
    )
    row, value = options["pass_row"].to_numpy(), options["expected_value"]
    # An option that is not in the frame counts as an ordinary one.
    odds = options["appeal"].fillna(np.exp(1)).where(options["open"] | options["chosen"], 0.0)
    lost = (value.groupby(row).transform("max") - value).to_numpy()
    valued = odds.where(value.notna(), 0.0).to_numpy()
    usual = _mean(lost, valued, row, passes)
    columns = (
        chance_of_best(options, odds.to_numpy(), row, passes, settings),
        usual,
        np.sqrt(_mean((lost - usual[row]) ** 2, valued, row, passes)),
    )
    return pd.DataFrame(dict(zip(COLUMNS, columns, strict=True)))


def chance_of_best(
    verdicts: pd.DataFrame, odds: np.ndarray, row: np.ndarray, passes: int, settings: Settings
) -> np.ndarray:
    """The share of each pass's odds that is not `suboptimal`, among the options it would model."""
    if not settings.keep_overreach:
        odds = odds * ~verdicts["overreach"].to_numpy(bool)
    best = 1 - verdicts["suboptimal"].to_numpy(float, na_value=np.nan)
    # Rounded so that equal chances stay equal, which matters to the AUC.
    return _mean(best, odds, row, passes).round(12)


def _mean(values: np.ndarray, odds: np.ndarray, row: np.ndarray, passes: int) -> np.ndarray:
    total = np.bincount(row, odds, passes)
    weighted = np.bincount(row, np.where(odds > 0, values, 0) * odds, passes)
    return weighted / np.where(total > 0, total, np.nan)
