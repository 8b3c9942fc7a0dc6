"""The pass table: one row a pass, with its verdicts and its 20 predictors."""

from concurrent.futures import Executor

import pandas as pd

from passchoice import cache, faced, ptr, quality, spatial
from passchoice.columns import PREDICTORS, STUDY_WINGERS
from passchoice.data.dataset import Data, Dataset, open_dataset
from passchoice.offers import Rule, offers
from passchoice.settings import Settings

MOST_UNSEEN = 10.0  # metres of an option's space that may be out of view, before it is unknown
COLUMNS = [
    *("match_id", "event_id", "date", "competition", "period", "time", "frame", "frame_start"),
    *("team_id", "team", "opponent_id", "opponent", "player_id", "player_name", "position"),
    *("ptr", "suboptimal", "overreach", "excluded", "options", "realistic_options"),
    *("target_player_id", "target_x", "target_y", "chosen_xthreat", "chosen_xpass"),
    *("best_player_id", "best_x", "best_y", "best_xthreat", "best_xpass"),
    *PREDICTORS,
    *("unit_size", "phase", "completed", "lead_to_shot", "pitch_length", "pitch_width"),
    *("value_lost", "execution", "chosen_value", "top_value", "top_player_id"),
    *("under_pressure", "seconds_to_pressure", "provider_pressure"),
    *("best_valued_ago", "top_valued_ago", "team_score", "opponent_score", *faced.COLUMNS),
]


def load_passes(
    data: Data = "sample",
    settings: Settings | None = None,
    *,
    score: Rule | None = None,
    skip_bad: bool = False,
    jobs: int | None = None,
    executor: Executor | None = None,
) -> pd.DataFrame:
    """The pass table, with a row for every pass. `excluded` says why a pass is not modelled.

    Args:
        data: "sample", "open", a folder of matches, or a dataset that is already open.
        settings: The thresholds; the defaults if left out.
        score: Your own rule, in place of the study's: a function from the option table to a
            number for each row. The highest is the best option, and a blank one is unrealistic.
        skip_bad: Leave out matches that cannot be read, instead of stopping.
        jobs: How many matches to read at once; by default, one for each available core.
        executor: Read the matches on this `concurrent.futures` executor, such as Dask's.
    """
    dataset = open_dataset(data, skip_bad=skip_bad, jobs=jobs, executor=executor)
    return _pass_table(dataset, settings or Settings(), score)


@cache.held
def _pass_table(dataset: Dataset, settings: Settings, score: Rule | None) -> pd.DataFrame:
    options = offers(dataset, settings, score)
    passes = judged(dataset, options, settings)
    parts = [
        quality.judge(options, passes.index),
        faced.choice_faced(options, len(passes), settings),
    ]
    passes = pd.concat([passes, *parts], axis=1)
    return passes.assign(execution=passes["completed"] - passes["chosen_xpass"])[COLUMNS]


def judged(dataset: Dataset, options: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    """The study's part: every pass's verdict from its marked options, and its predictors."""
    passes = _situations(dataset, settings)
    passes = pd.concat([passes, ptr.judge(options, passes.index, settings)], axis=1)
    carrier, option = (passes[[f"{who}_x", f"{who}_y"]].to_numpy() for who in ("carrier", "best"))
    best = spatial.in_blocks(
        lambda at: spatial.option_geometry(
            carrier[at], option[at], dataset.frames.take(at).outfield, settings.lane_width
        ),
        len(passes),
    )
    edge = spatial.to_edge(option, dataset.frames.view, passes[["pitch_length", "pitch_width"]])
    space = pd.Series(best["defender_distance"])
    passes = passes.assign(
        best_distance=best["distance"],
        best_defender_distance=space.mask(space > edge + MOST_UNSEEN),
        best_defenders_within_5m=best["defenders_within_5m"],
        lane_defenders=best["lane_defenders"],
        lane_defender_distance=best["lane_defender_distance"],
    )
    own_values = dataset.values_used(settings) == "own"
    return passes.assign(excluded=ptr.exclusions(passes, dataset.predictors, settings, own_values))


def _situations(dataset: Dataset, settings: Settings) -> pd.DataFrame:
    """What holds for each pass whichever option is best."""
    passes = dataset.passes.assign(**dataset.valued(settings).counts)
    seconds = pd.Series(quality.seconds_to_pressure(passes["nearest_opponent"]))
    under_pressure = (seconds <= settings.pressure_seconds).astype("boolean").mask(seconds.isna())
    as_published = settings.definition == "published"
    at_reception = as_published and passes["space_at_reception"].notna().any()
    passes = passes.assign(
        target_player_id=passes["target_id"],
        seconds_to_pressure=seconds,
        under_pressure=under_pressure,
        pressure=passes["pressure"] if passes["pressure"].notna().any() else under_pressure,
        carrier_defender_distance=passes["space_at_reception" if at_reception else "space_at_pass"],
        position_group=passes["position_group"].mask(
            passes["position"].isin(STUDY_WINGERS if as_published else []), "winger"
        ),
    )
    # A predictor that only some of the matches have is used for none.
    lacking = [name for name in PREDICTORS if name not in dataset.predictors]
    return passes.assign(**{name: passes[name].mask(passes.index.notna()) for name in lacking})
