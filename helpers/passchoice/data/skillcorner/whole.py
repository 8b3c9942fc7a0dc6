"""Check that an events file is the whole export. Part of one gives a plausible, wrong table."""

import numpy as np
import pandas as pd

from passchoice import spatial
from passchoice.data.files import DOWNLOAD_AGAIN
from passchoice.data.match import Match
from passchoice.data.schema import BALL
from passchoice.data.skillcorner import MatchFiles
from passchoice.data.tracking import FPS
from passchoice.errors import DataError

MIN_PASSES = 100  # among fewer, anything can be absent by chance
WHOLE_EXPORT = "Use the whole export, as SkillCorner made it."
# Columns that every real match fills in, for its passes and for their options.
OF_PASSES = [
    *("targeted_passing_option_event_id", "duration", "game_state", "pass_outcome", "one_touch"),
    *("x_start", "y_start", "x_end", "y_end", "organised_defense", "inside_defensive_shape_start"),
    *("n_passing_options_line_break", "n_passing_options_dangerous_not_difficult", "is_header"),
    *("is_player_possession_start_matched", "is_player_possession_end_matched"),
    "team_out_of_possession_phase_type",
]
OF_OPTIONS = [
    *("passing_option_at_pass_moment", "xthreat", "xpass_completion", "passing_option_score"),
    "peak_passing_option_frame",
]
TOO_FEW_DECIMALS = {"xthreat": 3, "xpass_completion": 2, "duration": 0, "x_end": 0, "y_end": 0}

LOOK_EVERY = 2  # seconds
LONGEST_UNLOGGED_PLAY = 60  # seconds with the ball moving
LONGEST_STOPPAGE = 300  # seconds at either end of a period


def nothing_is_missing(
    files: MatchFiles, events: pd.DataFrame, passes: pd.DataFrame, options: pd.DataFrame
) -> None:
    """Refuse events that have lost a kind of row, a column's values, or their decimals."""
    if len(passes) < MIN_PASSES:
        return
    rivals = options[~options["event_id"].isin(passes["targeted_passing_option_event_id"])]
    engagements = events[events["event_type"] == "on_ball_engagement"]
    absent = {
        "on_ball_engagement rows": engagements.empty,
        "passing_option rows but the targeted ones": rivals.empty,
        "passes by the other team": passes["team_id"].nunique() < 2,
        "event_subtype for its engagements": engagements["event_subtype"].isna().all(),
        "associated_player_possession_event_id for its engagements": (
            engagements["pass_row"] < 0
        ).all(),
        **{f"{name} for its passes": passes[name].isna().all() for name in OF_PASSES},
        **{f"{name} for its options": rivals[name].isna().all() for name in OF_OPTIONS},
        "option with passing_option_at_pass_moment true": not rivals[OF_OPTIONS[0]].any(),
    }
    if any(absent.values()):
        raise DataError(
            f"{files.events} has no {max(absent, key=absent.__getitem__)}. {WHOLE_EXPORT}"
        )
    for name, decimals in TOO_FEW_DECIMALS.items():
        values = events[name].dropna().to_numpy()
        if np.allclose(values, values.round(decimals), rtol=0, atol=1e-9):
            raise DataError(
                f"{files.events} has {name} rounded to {decimals} decimals or fewer, which "
                f"changes the verdicts. A spreadsheet saves numbers as it shows them. "
                f"{WHOLE_EXPORT}"
            )


def frames_beyond(match: Match, events: pd.DataFrame) -> pd.Series:
    """Frames to look at before and after each period's events, with their seconds from an event."""
    first, last = events["frame_start"], events["frame_end"]
    periods = [half for half in match.match_periods or [] if half.end_frame and half.period < 5]
    spans = [(half.start_frame, half.end_frame) for half in periods]
    looks = []
    for start, end in spans or [(first.min(), last.max() + 7200 * FPS)]:
        frames = np.arange(start, end, LOOK_EVERY * FPS, dtype=int)
        inside = first.between(start, end)
        gap = np.fmax(first[inside].min() - frames, frames - last[inside].max())
        looks.append(pd.Series(gap / FPS, frames).fillna(np.inf))
    return pd.concat(looks).loc[lambda gap: gap > 0]


def events_cover_the_play(files: MatchFiles, beyond: pd.Series, tracking: pd.DataFrame) -> None:
    """Refuse events that stop, or have not begun, while the tracking shows the match going on."""
    seen = tracking[tracking["frame"].isin(beyond.index)]
    ball = seen.loc[seen["player_id"] == BALL, ["x", "y"]].to_numpy()
    moving = LOOK_EVERY * (spatial.distance(ball[:-1], ball[1:]) > 2 * LOOK_EVERY).sum()
    gaps = beyond[beyond.index.isin(seen["frame"][seen["player_id"] != BALL])]
    if moving > LONGEST_UNLOGGED_PLAY or (gaps > LONGEST_STOPPAGE).sum() > 2:
        raise DataError(
            f"{files.events} is cut off: {files.tracking.name} shows play at frame "
            f"{gaps.idxmax():,}, which its events do not reach. {DOWNLOAD_AGAIN}"
        )
