"""The option table: one row for each teammate whom the carrier could have picked."""

from concurrent.futures import Executor

import pandas as pd

from passchoice import ptr, spatial
from passchoice.data.dataset import Data, open_dataset
from passchoice.passes import pass_table
from passchoice.settings import Settings

COLUMNS = [
    *("match_id", "event_id", "option_id", "player_id", "player_name", "position", "excluded"),
    *("chosen", "best", "open", "realistic", "xthreat", "xpass", "option_score"),
    *("seconds_closed", "seconds_since_valued", "x", "y", "carrier_x", "carrier_y"),
    *("distance", "forward_gain", "defender_distance", "defenders_within_5m"),
    *("lane_defenders", "lane_defender_distance"),
]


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

    rows = options["pass_row"].to_numpy()
    shared = ["match_id", "event_id", "excluded", "carrier_x", "carrier_y"]
    passes = pass_table(dataset, marked, settings)[shared].iloc[rows].reset_index(drop=True)
    geometry = spatial.option_geometry(
        carrier=passes[["carrier_x", "carrier_y"]].to_numpy(),
        option=options[["x", "y"]].to_numpy(),
        defenders=dataset.frames.outfield[rows],
        lane_width=settings.lane_width,
    )
    table = pd.concat([passes, options], axis=1)
    return table.assign(forward_gain=table["x"] - table["carrier_x"], **geometry)[COLUMNS]


def _one_row_a_teammate(options: pd.DataFrame) -> pd.DataFrame:
    """Merge the rows of a teammate who opened more than once, keeping the one that was judged."""
    teammate = options.groupby(["pass_row", "teammate"], sort=False)
    merged = options.assign(
        **teammate[["chosen", "best", "open"]].transform("max"),
        seconds_closed=teammate["seconds_closed"].transform("min"),
    )
    judged_first = options.sort_values(["chosen", "best"], ascending=False).index
    merged = merged.loc[judged_first].drop_duplicates(["pass_row", "teammate"])
    # Ordered by player, since the order of SkillCorner's ids says who opened last.
    return merged.sort_values(["pass_row", "teammate"], ignore_index=True)
