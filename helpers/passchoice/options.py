"""The option table: one row for each teammate whom the carrier could have picked."""

from concurrent.futures import Executor

import numpy as np
import pandas as pd

from passchoice import ptr, spatial
from passchoice.data.dataset import Data, open_dataset
from passchoice.data.frames import Frames
from passchoice.passes import pass_table
from passchoice.settings import Settings

COLUMNS = [
    *("match_id", "event_id", "frame", "option_id", "player_id", "player_name", "position"),
    *("excluded", "chosen", "best", "open", "realistic", "xthreat", "xpass", "option_score"),
    *("seconds_closed", "seconds_since_valued", "x", "y", "carrier_x", "carrier_y"),
    *("distance", "forward_gain", "defender_distance", "defenders_within_5m"),
    *("lane_defenders", "lane_defender_distance", "carrier_space"),
    *("crowding", "defenders_bypassed", "teammates_in_front"),
]
CROWDING_RANGE = 5.0  # metres over which a defender's weight falls by a factor of e
SAME_DIRECTION = np.radians(30)


def load_options(
    data: Data = "sample",
    settings: Settings | None = None,
    *,
    skip_bad: bool = False,
    jobs: int | None = None,
    executor: Executor | None = None,
) -> pd.DataFrame:
    """The option table, with a row for every option that counts. Arguments as for `load_passes`.

    Under both definitions, every option's geometry is taken from the tracking at the pass, so
    nothing in it gives away which one was chosen.
    """
    dataset = open_dataset(data, skip_bad=skip_bad, jobs=jobs, executor=executor)
    settings = settings or Settings()
    marked = ptr.mark_options(dataset.options, settings)
    options = _one_row_a_teammate(marked)
    if settings.option_score is not None:
        # A target under the bar has a row only because he was chosen, like one who never opened.
        options["open"] &= ~(options["option_score"] <= settings.option_score)

    rows = options["pass_row"].to_numpy()
    shared = ["match_id", "event_id", "frame", "excluded", "carrier_x", "carrier_y"]
    passes = pass_table(dataset, marked, settings)[shared].iloc[rows].reset_index(drop=True)
    del marked  # a million rows on a season
    carrier, option = passes[["carrier_x", "carrier_y"]].to_numpy(), options[["x", "y"]].to_numpy()
    geometry = spatial.in_blocks(
        lambda at: _geometry(carrier[at], option[at], dataset.frames.take(rows[at]), settings),
        len(rows),
    )
    table = pd.concat([passes, options, pd.DataFrame(geometry, copy=False)], axis=1)
    return table.assign(carrier_space=dataset.passes["space_at_pass"].to_numpy()[rows])[COLUMNS]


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
    # Ordered by player, since the order of SkillCorner's ids says who opened last.
    teammate = options.groupby(["pass_row", "teammate"])
    merged = teammate.agg({"chosen": "max", "best": "max", "open": "max", "seconds_closed": "min"})
    claim = 2 * options["chosen"] + options["best"]
    judged = options.loc[claim.groupby(teammate.ngroup()).idxmax()]
    return judged.reset_index(drop=True).assign(**merged.reset_index(drop=True))
