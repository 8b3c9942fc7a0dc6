"""The pass table: one row a pass, with its verdict and its 20 predictors."""

from concurrent.futures import Executor

import pandas as pd

from passchoice import ptr, spatial
from passchoice.columns import PREDICTORS
from passchoice.data.dataset import Data, Dataset, open_dataset
from passchoice.settings import Settings

COLUMNS = [
    *("match_id", "event_id", "date", "competition", "period", "time", "frame", "frame_start"),
    *("team_id", "team", "opponent_id", "opponent", "player_id", "player_name", "position"),
    *("ptr", "suboptimal", "overreach", "excluded", "options", "realistic_options"),
    *("target_player_id", "target_x", "target_y", "chosen_xthreat", "chosen_xpass"),
    *("best_player_id", "best_x", "best_y", "best_xthreat", "best_xpass"),
    *PREDICTORS,
    *("unit_size", "phase", "completed", "lead_to_shot", "pitch_length", "pitch_width"),
]


def load_passes(
    data: Data = "sample",
    settings: Settings | None = None,
    *,
    skip_bad: bool = False,
    jobs: int | None = None,
    executor: Executor | None = None,
) -> pd.DataFrame:
    """The pass table, with a row for every pass. `excluded` says why a pass is not modelled.

    Args:
        data: "sample", "open", a folder of matches, or a dataset that is already open.
        settings: The thresholds; the defaults if left out.
        skip_bad: Leave out matches that cannot be read, instead of stopping.
        jobs: How many matches to read at once; by default, one for each available core.
        executor: Read the matches on this `concurrent.futures` executor, such as Dask's.
    """
    dataset = open_dataset(data, skip_bad=skip_bad, jobs=jobs, executor=executor)
    settings = settings or Settings()
    return pass_table(dataset, ptr.mark_options(dataset.options, settings), settings)


def pass_table(dataset: Dataset, options: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    """Judge every pass from its marked options, and measure the space around it."""
    passes = pd.concat([dataset.passes, ptr.judge(options, dataset.passes.index, settings)], axis=1)
    carrier, option = (passes[[f"{who}_x", f"{who}_y"]].to_numpy() for who in ("carrier", "best"))
    best = spatial.in_blocks(
        lambda at: spatial.option_geometry(
            carrier[at], option[at], dataset.frames.take(at).outfield, settings.lane_width
        ),
        len(passes),
    )
    moment = "space_at_pass" if settings.definition == "at-pass" else "space_at_reception"
    passes = passes.assign(
        carrier_defender_distance=passes[moment],
        best_distance=best["distance"],
        best_defender_distance=best["defender_distance"],
        best_defenders_within_5m=best["defenders_within_5m"],
        lane_defenders=best["lane_defenders"],
        lane_defender_distance=best["lane_defender_distance"],
    )
    return passes.assign(excluded=ptr.exclusions(passes, settings))[COLUMNS]
