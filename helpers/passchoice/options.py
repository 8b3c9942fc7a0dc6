"""The option table: one row for each teammate whom the carrier could have picked."""

from concurrent.futures import Executor

import pandas as pd

from passchoice.data.dataset import Data, open_dataset
from passchoice.offers import Rule, measured, offers
from passchoice.passes import judged
from passchoice.settings import Settings

COLUMNS = [
    *("match_id", "event_id", "frame", "option_id", "player_id", "player_name", "position"),
    *("excluded", "chosen", "best", "open", "realistic", "xthreat", "xpass", "option_score"),
    *("seconds_closed", "seconds_since_valued", "x", "y", "carrier_x", "carrier_y"),
    *("distance", "forward_gain", "defender_distance", "defenders_within_5m"),
    *("lane_defenders", "lane_defender_distance", "carrier_space"),
    *("crowding", "defenders_bypassed", "teammates_in_front", "risk", "expected_value"),
]


def load_options(
    data: Data = "sample",
    settings: Settings | None = None,
    *,
    score: Rule | None = None,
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
    options = offers(dataset, settings, score)
    excluded = judged(dataset, options, settings)["excluded"]
    options = measured(dataset, options, settings)
    return options.assign(excluded=excluded.array.take(options["pass_row"].to_numpy()))[COLUMNS]
