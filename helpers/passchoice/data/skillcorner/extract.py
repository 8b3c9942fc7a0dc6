"""Join one match's three files into the schema."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from passchoice import spatial
from passchoice.columns import ENGAGEMENTS
from passchoice.data.events import read_events
from passchoice.data.match import Match, read_match
from passchoice.data.roster import Roster
from passchoice.data.schema import BALL, VELOCITY_SECONDS, About, Extract, assemble
from passchoice.data.skillcorner import MatchFiles, checks, whole
from passchoice.data.skillcorner.line_up import line_up, on_the_pitch
from passchoice.data.tracking import FPS, read_frames


def extract_match(files: MatchFiles) -> Extract:
    """Read a match's files, check that they belong together, and keep what the tables need."""
    match, events = read_match(files.match), read_events(files.events)
    passes = events[(events["event_type"] == "player_possession") & (events["end_type"] == "pass")]
    owner = pd.Index(passes["event_id"]).get_indexer(
        events["associated_player_possession_event_id"]
    )
    events = events.assign(pass_row=owner)
    options = events[(events["event_type"] == "passing_option") & (owner >= 0)]
    options = options.sort_values(["pass_row", "event_id"])
    checks.events_fit_match(files, match, passes, options)
    whole.nothing_is_missing(files, events, passes, options)

    start, end = (passes[name].to_numpy(int) for name in ("frame_start", "frame_end"))
    moments = np.stack([start, end, end - round(VELOCITY_SECONDS * FPS)])
    beyond = whole.frames_beyond(match, events)
    tracking = read_frames(files.tracking, np.append(moments, beyond.index))
    whole.events_cover_the_play(files, beyond, tracking)
    tracking = tracking[(tracking["player_id"] != BALL) & tracking["frame"].isin(moments.ravel())]

    players = line_up(match)
    roster = Roster(players)
    sign = match.attack_sign(passes["team_id"].to_numpy(), passes["period"].to_numpy(int))
    positions = roster.positions(tracking, moments) * sign[:, None, None]
    carriers = positions[1, np.arange(len(passes)), roster.slots(passes["player_id"])]
    checks.tracking_fits_events(files, passes, carriers, tracking, roster.ids)
    at_start, at_pass, just_before = on_the_pitch(match, positions, moments)

    attacking = roster.teams == passes["team_id"].to_numpy()[:, None]
    defenders_at_start = np.where((attacking | roster.is_keeper)[..., None], np.nan, at_start)
    return assemble(
        _about(match, files, detected=tracking["detected"][tracking["frame"].isin(end)]),
        players,
        _identity(passes, options, match)
        | _context(passes, events)
        | _reception(passes, defenders_at_start),
        roster.frames(attacking, at_pass, (at_pass - just_before) / VELOCITY_SECONDS),
        pa.table(_options(options, passes, players, at_pass)),
    )


def _about(match: Match, files: MatchFiles, detected: pd.Series) -> About:
    return About(
        match_id=match.id,
        provider="SkillCorner",
        home_team=match.home_team.label,
        away_team=match.away_team.label,
        frame_rate=FPS,
        date=checks.match_date(files, match),
        competition=match.competition_edition.name if match.competition_edition else "",
        home_score=match.home_team_score,
        away_score=match.away_team_score,
        pitch_length=match.pitch_length,
        pitch_width=match.pitch_width,
        simulated=match.simulated,
        estimated_share=float(1 - detected.mean()),
        period_seconds=tuple(
            ((half.end_frame or half.start_frame) - half.start_frame) / FPS
            for half in sorted(match.match_periods or [], key=lambda half: half.period)
        ),
    )


def _identity(passes: pd.DataFrame, options: pd.DataFrame, match: Match) -> dict[str, Any]:
    """Who passed, to whom, where and when."""
    kick_offs = {half.period: half.start_frame for half in match.match_periods or []}
    seconds = (passes["frame_end"] - passes["period"].map(kick_offs)) / FPS
    targets = options.set_index("event_id")["player_id"].astype("Int64")
    return {
        "event_id": passes["event_id"],
        "period": passes["period"],
        "frame": passes["frame_end"],
        "frame_start": passes["frame_start"].to_numpy(int),
        "player_id": passes["player_id"].to_numpy(int),
        "target_id": targets.reindex(passes["targeted_passing_option_event_id"]).array,
        "carrier_x": passes["x_end"],
        "carrier_y": passes["y_end"],
        # The frame gives the clock where it can: a spreadsheet saves 92:36.9 as 32:36.9.
    } | ({"time": passes["time_end"]} if seconds.isna().any() else {"seconds": seconds})


def _context(passes: pd.DataFrame, events: pd.DataFrame) -> dict[str, Any]:
    """What SkillCorner says of each possession."""
    engaged = events.loc[
        (events["event_type"] == "on_ball_engagement") & (events["pass_row"] >= 0),
        ["pass_row", "event_subtype", "frame_end"],
    ]
    rows, whose = np.arange(len(passes)), engaged["pass_row"].to_numpy()
    lasted = engaged["frame_end"].to_numpy() >= passes["frame_end"].to_numpy()[whose]
    return {
        kind: np.isin(rows, whose[engaged["event_subtype"] == kind]) for kind in ENGAGEMENTS
    } | {
        "provider_pressure": np.isin(rows, whose[lasted]),  # engaged until the pass
        "duration": passes["duration"],
        "game_state": passes["game_state"],
        "team_score": passes["team_score"],
        "opponent_score": passes["opponent_team_score"],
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


def _reception(passes: pd.DataFrame, defenders: np.ndarray) -> dict[str, Any]:
    return {
        "space_at_reception": spatial.nearest(passes[["x_start", "y_start"]], defenders),
        "tracked": ~np.isnan(defenders).all(axis=(1, 2)),
    }


def _options(
    options: pd.DataFrame, passes: pd.DataFrame, players: pd.DataFrame, at_pass: np.ndarray
) -> dict[str, Any]:
    rows = options["pass_row"].to_numpy()
    slots = pd.Index(players["player_id"]).get_indexer(options["player_id"])
    pass_frame = passes["frame_end"].to_numpy(float)[rows]
    targets = passes["targeted_passing_option_event_id"].to_numpy()[rows]
    x, y = at_pass[rows, slots].T
    return {
        "pass_row": rows,
        "option_id": options["event_id"],
        "teammate": slots,
        **{name: players[name].take(slots) for name in ("player_id", "player_name", "position")},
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
