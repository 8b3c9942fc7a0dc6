"""Join one match's three files into everything that no threshold can change."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from passchoice import spatial
from passchoice.columns import ENGAGEMENTS
from passchoice.data import checks
from passchoice.data.events import read_events
from passchoice.data.find import MatchFiles
from passchoice.data.frames import Frames
from passchoice.data.match import Match, read_match
from passchoice.data.roster import Roster, split_teams, team_names
from passchoice.data.tracking import BALL, FPS, read_frames

VELOCITY_FRAMES = 5
KICK_OFF_MINUTE = {1: 0, 2: 45, 3: 90, 4: 105, 5: 120}


class Extract(NamedTuple):
    """One match. Its tables are in Arrow, which stores and joins them quickly."""

    match: dict[str, Any]
    players: pa.Table
    passes: pa.Table
    options: pa.Table
    frames: Frames


def extract_match(match_id: int, files: MatchFiles) -> Extract:
    """Read a match's files, check that they belong together, and keep what the tables need."""
    match, events = read_match(files.match), read_events(files.events)
    passes = events[(events["event_type"] == "player_possession") & (events["end_type"] == "pass")]
    owner = pd.Index(passes["event_id"]).get_indexer(
        events["associated_player_possession_event_id"]
    )
    events = events.assign(pass_row=owner)
    options = events[(events["event_type"] == "passing_option") & (owner >= 0)]
    options = options.sort_values(["pass_row", "event_id"])
    checks.events_fit_match(match_id, files, match, passes, options)

    start, end = (passes[name].to_numpy(int) for name in ("frame_start", "frame_end"))
    moments = np.stack([start, end, end - VELOCITY_FRAMES])
    tracking = read_frames(files.tracking, moments.ravel())
    tracking = tracking[tracking["player_id"] != BALL]
    roster = Roster(match)
    sign = match.attack_sign(passes["team_id"].to_numpy(), passes["period"].to_numpy(int))
    at_start, at_pass, just_before = roster.positions(tracking, moments) * sign[:, None, None]
    carriers = at_pass[np.arange(len(passes)), roster.slots(passes["player_id"])]
    checks.tracking_fits_events(files, passes, carriers, tracking, roster.ids)

    attacking = roster.teams == passes["team_id"].to_numpy()[:, None]
    frames = split_teams(
        roster, attacking, at_pass, (at_pass - just_before) * FPS / VELOCITY_FRAMES
    )
    defenders_at_start = np.where((attacking | roster.is_keeper)[..., None], np.nan, at_start)
    about = _about(match, files, detected=tracking["detected"][tracking["frame"].isin(end)])
    return Extract(
        about,
        roster.table(match),
        pa.table(
            _identity(passes, match, roster, about)
            | _context(passes, events)
            | _space(passes, frames, defenders_at_start)
        ),
        pa.table(_options(options, passes, roster, at_pass)),
        frames,
    )


def _about(match: Match, files: MatchFiles, detected: pd.Series) -> dict[str, Any]:
    competition = match.competition_edition
    return {
        "match_id": match.id,
        "date": checks.match_date(files, match),
        "competition": competition.name if competition else "Unnamed competition",
        "home_team": match.home_team.label,
        "away_team": match.away_team.label,
        "home_score": match.home_team_score,
        "away_score": match.away_team_score,
        "pitch_length": match.pitch_length,
        "pitch_width": match.pitch_width,
        "simulated": match.simulated,
        "estimated_share": float(1 - detected.mean()),
    }


def _identity(
    passes: pd.DataFrame, match: Match, roster: Roster, about: dict[str, Any]
) -> dict[str, Any]:
    """Who passed, for whom, and when."""
    is_home = passes["team_id"].to_numpy() == match.home_team.id
    slots = roster.slots(passes["player_id"])
    constants = ("match_id", "date", "competition", "pitch_length", "pitch_width")
    return {name: pa.repeat(about[name], len(passes)) for name in constants} | {
        "event_id": passes["event_id"],
        "period": passes["period"].to_numpy(int),
        "time": _clock(passes, match),
        "frame": passes["frame_end"].to_numpy(int),
        "frame_start": passes["frame_start"].to_numpy(int),
        "team_id": passes["team_id"].to_numpy(int),
        "team": team_names(match, is_home),
        "opponent_id": np.where(is_home, match.away_team.id, match.home_team.id),
        "opponent": team_names(match, ~is_home),
        "player_id": roster.ids[slots],
        "player_name": roster.names.take(slots),
        "position": roster.roles.take(slots),
        "position_group": roster.groups.take(slots),
    }


def _clock(passes: pd.DataFrame, match: Match) -> Any:
    """The match clock at each pass, from its frame: a spreadsheet saves 92:36.9 as 32:36.9."""
    zero = {
        half.period: half.start_frame - KICK_OFF_MINUTE.get(half.period, 0) * 60 * FPS
        for half in match.match_periods or []
    }
    tenths = passes["frame_end"] - passes["period"].map(zero)
    if tenths.isna().any():
        return passes["time_end"]
    return [f"{t // 600:02d}:{t % 600 / 10:04.1f}" for t in tenths.clip(lower=0).astype(int)]


def _context(passes: pd.DataFrame, events: pd.DataFrame) -> dict[str, Any]:
    """What SkillCorner says of each possession."""
    engaged = events.loc[
        events["event_type"] == "on_ball_engagement", ["pass_row", "event_subtype"]
    ]
    rows = np.arange(len(passes))
    return {
        kind: np.isin(rows, engaged["pass_row"][engaged["event_subtype"] == kind])
        for kind in ENGAGEMENTS
    } | {
        "duration": passes["duration"],
        "game_state": passes["game_state"],
        "organised_defense": passes["organised_defense"],
        "inside_defensive_shape": passes["inside_defensive_shape_start"],
        "dangerous_options": passes["n_passing_options_dangerous_not_difficult"].to_numpy(float),
        "line_break_options": passes["n_passing_options_line_break"].to_numpy(float),
        "phase": passes["team_in_possession_phase_type"],
        "completed": (passes["pass_outcome"] == "successful").to_numpy(bool),
        "lead_to_shot": _is_true(passes["lead_to_shot"]),
        "one_touch": _is_true(passes["one_touch"]),
        "header_or_hand": _is_true(passes["is_header"]) | _is_true(passes["hand_pass"]),
        "matched": _is_true(passes["is_player_possession_start_matched"])
        & _is_true(passes["is_player_possession_end_matched"]),
        "disruption": (passes["team_out_of_possession_phase_type"] == "disruption").to_numpy(bool),
    }


def _space(passes: pd.DataFrame, frames: Frames, defenders_at_start: np.ndarray) -> dict[str, Any]:
    """The geometry that does not depend on which option is best."""
    unit = np.where(frames.defender_unit[..., None], frames.defenders, np.nan)
    return {
        "carrier_x": passes["x_end"],
        "carrier_y": passes["y_end"],
        "space_at_pass": spatial.nearest(passes[["x_end", "y_end"]], frames.outfield),
        "space_at_reception": spatial.nearest(passes[["x_start", "y_start"]], defenders_at_start),
        "unit_spread": spatial.spread(unit),
        "unit_size": frames.defender_unit.sum(axis=1),
        "tracked": frames.defender_unit.any(axis=1)
        & ~np.isnan(defenders_at_start).all(axis=(1, 2)),
    }


def _options(
    options: pd.DataFrame, passes: pd.DataFrame, roster: Roster, at_pass: np.ndarray
) -> dict[str, Any]:
    rows, slots = options["pass_row"].to_numpy(), roster.slots(options["player_id"])
    pass_frame = passes["frame_end"].to_numpy(float)[rows]
    targets = passes["targeted_passing_option_event_id"].to_numpy()[rows]
    x, y = at_pass[rows, slots].T
    return {
        "pass_row": rows,
        "option_id": options["event_id"],
        "teammate": slots,
        "player_id": roster.ids[slots],
        "player_name": roster.names.take(slots),
        "position": roster.roles.take(slots),
        "chosen": options["event_id"].to_numpy() == targets,
        "open": _is_true(options["passing_option_at_pass_moment"]),
        "xthreat": options["xthreat"],
        "xpass": options["xpass_completion"],
        "option_score": options["passing_option_score"],
        "seconds_closed": np.maximum(pass_frame - options["frame_end"].to_numpy(float), 0) / FPS,
        "seconds_since_valued": (pass_frame - options["peak_passing_option_frame"].to_numpy(float))
        / FPS,
        "x": x,
        "y": y,
        "x_end": options["x_end"],
        "y_end": options["y_end"],
    }


def _is_true(flags: pd.Series) -> np.ndarray:
    return flags.to_numpy(bool, na_value=False)  # a flag is blank where it does not apply
