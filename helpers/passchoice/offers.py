"""What each pass had on offer: its options, marked by a rule and measured in the frame."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from passchoice import ptr, quality, spatial
from passchoice.data.dataset import Dataset
from passchoice.data.frames import Frames
from passchoice.errors import PassChoiceError
from passchoice.settings import Settings

type Rule = Callable[[pd.DataFrame], ArrayLike]

CROWDING_RANGE = 5.0  # metres over which a defender's weight falls by a factor of e
SAME_DIRECTION = np.radians(30)


def offers(dataset: Dataset, settings: Settings, score: Rule | None = None) -> pd.DataFrame:
    """The options that count, with their expected values, marked by the study's rule or yours."""
    options = ptr.mark_options(dataset.valued(settings).options, settings)
    options["expected_value"] = quality.expected_value(options, settings.loss_weight)
    if score is None:
        return options
    table = measured(dataset, options, settings)
    table = table.drop(columns=["ptr", "suboptimal", "overreach", "top", "best"])
    scores = np.asarray(score(table.copy()))
    if scores.shape != (len(table),) or scores.dtype.kind not in "biuf" or np.isinf(scores).any():
        raise PassChoiceError(
            "The scoring rule must give a number, or a blank, for each row of the option table, "
            'as `lambda options: options["xpass"] * options["xthreat"]` does.'
        )
    unmarked = table[[name for name in options if name in table]]
    return ptr.mark_options(unmarked, settings, pd.Series(scores, dtype=float))


def measured(dataset: Dataset, options: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    """Marked options, one row a teammate, with the geometry of each at the pass."""
    options = _one_row_a_teammate(options)
    if settings.option_score is not None:
        # A target under the bar has a row only for being chosen, like one who never opened.
        options["open"] &= ~(options["option_score"] <= settings.option_score)
    rows = options["pass_row"].to_numpy()
    shared = ["match_id", "event_id", "frame", "carrier_x", "carrier_y", "space_at_pass"]
    passes = dataset.passes[shared].iloc[rows].reset_index(drop=True)
    carrier, option = passes[["carrier_x", "carrier_y"]].to_numpy(), options[["x", "y"]].to_numpy()
    geometry = spatial.in_blocks(
        lambda at: _geometry(carrier[at], option[at], dataset.frames.take(rows[at]), settings),
        len(rows),
    )
    table = pd.concat([passes, options, pd.DataFrame(geometry, copy=False)], axis=1)
    return table.rename(columns={"space_at_pass": "carrier_space"})


def _geometry(
    carrier: np.ndarray, option: np.ndarray, frames: Frames, settings: Settings
) -> dict[str, np.ndarray]:
    """The study's five measures of each option, and what else the choice model looks at."""
    attackers, defenders = frames.attackers, frames.outfield
    study = spatial.option_geometry(carrier, option, defenders, settings.lane_width)
    step, length = option - carrier, study["distance"][:, None]
    depth = defenders[..., 0]
    passed = (depth < option[:, :1]).sum(axis=1) - (depth < carrier[:, :1]).sum(axis=1)
    closeness = np.exp(-spatial.distances(option, defenders) / CROWDING_RANGE)

    away = spatial.distances(carrier, attackers)
    along = sum((attackers[..., axis] - carrier[:, [axis]]) * step[:, [axis]] for axis in (0, 1))
    # The metre at each end keeps the carrier and the option from counting themselves.
    in_front = (along > away * length * np.cos(SAME_DIRECTION)) & (away > 1) & (away < length - 1)

    known = np.where(np.isnan(study["defender_distance"]), np.nan, 1.0)
    return study | {
        "forward_gain": step[:, 0],
        "crowding": np.nansum(closeness, axis=1) * known,
        "defenders_bypassed": passed * known,
        "teammates_in_front": in_front.sum(axis=1) * known,
    }


def _one_row_a_teammate(options: pd.DataFrame) -> pd.DataFrame:
    """Merge the rows of a teammate who opened more than once, keeping the one that was judged."""
    # Ordered by player, since the order of a provider's ids can say who opened last.
    teammate = options.groupby(["pass_row", "teammate"])
    merged = teammate.agg({"chosen": "max", "best": "max", "open": "max", "seconds_closed": "min"})
    judged = options[ptr.stands_for_teammate(options)].sort_values(["pass_row", "teammate"])
    return judged.reset_index(drop=True).assign(**merged.reset_index(drop=True))
