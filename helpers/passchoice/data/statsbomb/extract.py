"""Join one match's events, line-ups and freeze frames into the schema."""

from collections import Counter
from datetime import datetime, time
from typing import Any

import numpy as np
import pandas as pd

from passchoice import spatial
from passchoice.data.files import too_large
from passchoice.data.frames import Frames
from passchoice.data.schema import About, Extract, assemble
from passchoice.data.statsbomb import MatchFiles, freeze
from passchoice.data.statsbomb.formats import Event, Fixture, Frame, Lineup, read_frames, read_list
from passchoice.data.statsbomb.play import Play, is_goal, lead_to_shot, plays
from passchoice.errors import DataError, Unpublished

FRAME_RATE = 10.0  # there are only stills, which are numbered by the clock
MAX_PASSES = 10_000
SHOOT_OUT = 5
RESTARTS = {"Throw-in", "Free Kick", "Goal Kick", "Corner", "Kick Off"}
STOPPED = {"Injury Clearance", "Unknown"}  # outcomes; the second is a whistle in mid-flight

# StatsBomb's Left Midfield plays wide, so is our LW: our LM plays in the middle.
_CODES = {
    "GK": ["Goalkeeper"],
    "CB": ["Center Back"],
    "DM": ["Center Defensive Midfield"],
    "CM": ["Center Midfield", "{} Center Midfield"],
    "AM": ["Center Attacking Midfield", "{} Attacking Midfield"],
    "CF": ["Center Forward", "Striker", "Secondary Striker"],
    "{}B": ["{} Back"],
    "{}CB": ["{} Center Back"],
    "{}WB": ["{} Wing Back"],
    "{}DM": ["{} Defensive Midfield"],
    "{}W": ["{} Midfield", "{} Wing"],
    "{}F": ["{} Center Forward"],
}
POSITIONS = {
    name.format(side): code.format(side[0])
    for code, names in _CODES.items()
    for name in names
    for side in ("Left", "Right")
}


def extract_match(files: MatchFiles) -> Extract:
    """Read a match's files, check that they belong together, and keep what the tables need."""
    if files.frames is None:
        raise Unpublished(f"It has no 360 frames: there is no three-sixty/{files.match_id}.json.")
    events = [event for event in read_list(files.events, Event) if event.period != SHOOT_OUT]
    events.sort(key=lambda event: event.index)
    played = list(plays(events))
    if not played:
        raise Unpublished(f"{files.events} holds no passes.")
    passes, starts = [play.event for play in played], [play.start for play in played]
    lineups = read_list(files.lineups, Lineup)
    _check(files, passes, lineups)

    try:
        seen = read_frames(files.frames, {event.id for event in passes + starts})
    except DataError as error:  # several were published corrupt
        raise Unpublished(str(error)) from error
    frames = freeze.freeze(passes, seen)
    if np.isnan(frames.attackers).all():
        raise Unpublished(f"It has no 360 frames: {files.frames} has none for any of its passes.")

    columns = _timing(played, events) | _context(played, events) | _space(played, frames, seen)
    return assemble(_about(files, events, lineups), _players(events, lineups), columns, frames)


def _check(files: MatchFiles, passes: list[Event], lineups: list[Lineup]) -> None:
    remedy = "Use the files as they were published, each under its own match's id."
    if len(passes) > MAX_PASSES:
        raise too_large(files.events, f"{MAX_PASSES:,} passes")
    if len({event.id for event in passes}) < len(passes):
        raise DataError(f"{files.events} lists a pass twice. {remedy}")
    team_of = {player.player_id: team.team_id for team in lineups for player in team.lineup}
    if len(lineups) != 2 or len(set(team_of.values())) != 2:
        raise DataError(f"{files.lineups} does not hold two teams. {remedy}")
    for event in passes:
        if not (event.player.name and event.location and event.pass_.end_location):
            raise DataError(
                f"{files.events}: pass {event.id} lacks its player, location or end_location. "
                f"{remedy}"
            )
        if team_of.get(event.player.id) != event.team.id:
            raise DataError(
                f"{files.lineups} does not list {event.player.name} for {event.team.name}, "
                f"who passes in {files.events}. {remedy}"
            )


def _about(files: MatchFiles, events: list[Event], lineups: list[Lineup]) -> About:
    listed = read_list(files.season, Fixture) if files.season else []
    fixture = next((fixture for fixture in listed if fixture.match_id == files.match_id), None)
    # The events open with the home team's starting eleven.
    home_id = fixture.home_team.home_team_id if fixture else events[0].team.id
    home, away = sorted(lineups, key=lambda team: team.team_id != home_id)
    goals = Counter(event.team.id for event in events if is_goal(event))
    ends = _half_ends(events)
    return About(
        match_id=files.match_id,
        provider="StatsBomb",
        home_team=home.team_name,
        away_team=away.team_name,
        home_score=goals[home.team_id],
        away_score=goals[away.team_id],
        date=datetime.combine(fixture.match_date, time()) if fixture else None,
        competition=fixture.title if fixture else "",
        frame_rate=FRAME_RATE,
        pitch_length=freeze.LENGTH,
        pitch_width=freeze.WIDTH,
        has_names=False,
        has_film=False,
        period_seconds=tuple(ends.get(half, 0.0) for half in range(1, max(ends, default=0) + 1)),
    )


def _half_ends(events: list[Event]) -> dict[int, float]:
    return {event.period: event.seconds for event in events if event.type.name == "Half End"}


def _players(events: list[Event], lineups: list[Lineup]) -> pd.DataFrame:
    """Both squads. A player's position here is the one in which they did most."""
    counts = Counter((event.player.id, event.position.name) for event in events)
    usual = {
        player: POSITIONS[name]
        for (player, name), _ in counts.most_common()[::-1]
        if name in POSITIONS
    }
    rows = {
        player.player_id: {
            "player_id": player.player_id,
            "player_name": player.name,
            "number": player.jersey_number or 0,
            "position": usual.get(player.player_id, "SUB"),
            "team_id": team.team_id,
            "team": team.team_name,
        }
        for team in lineups
        for player in team.lineup
    }
    return pd.DataFrame([rows[player_id] for player_id in sorted(rows)])


def _timing(played: list[Play], events: list[Event]) -> dict[str, Any]:
    """When each pass was struck, and how long its passer had had the ball."""
    period = np.array([play.event.period for play in played])
    seconds = np.array([play.event.seconds for play in played])
    duration = (seconds - [play.start.seconds for play in played]).clip(0).round(3)
    ends = _half_ends(events)
    kick_offs = np.cumsum([0, *(ends.get(half, 3600.0) for half in range(1, SHOOT_OUT))])
    clock = kick_offs[period - 1] + seconds
    return {
        "period": period,
        "seconds": seconds,
        "frame": np.rint(clock * FRAME_RATE).astype(int),
        "frame_start": np.rint((clock - duration) * FRAME_RATE).astype(int),
        "duration": duration,
        "one_touch": duration == 0,
    }


def _context(played: list[Play], events: list[Event]) -> dict[str, Any]:
    """What StatsBomb says of each pass."""
    passes = [play.event for play in played]
    details = [event.pass_ for event in passes]
    return {
        "event_id": [event.id for event in passes],
        "player_id": np.array([event.player.id for event in passes]),
        "position": [POSITIONS.get(event.position.name) for event in passes],
        "completed": [not detail.outcome.name for detail in details],
        "header_or_hand": [
            detail.body_part.name in ("Head", "Keeper Arm") or detail.type.name == "Throw-in"
            for detail in details
        ],
        "disruption": [
            detail.type.name in RESTARTS or detail.outcome.name in STOPPED for detail in details
        ],
        "provider_pressure": [bool(event.under_pressure) for event in passes],
        "team_score": np.array([play.team_score for play in played]),
        "opponent_score": np.array([play.opponent_score for play in played]),
        "lead_to_shot": lead_to_shot(events),
    }


def _space(played: list[Play], frames: Frames, seen: dict[str, Frame]) -> dict[str, Any]:
    """Where each passer stood, and whom the pass was for."""
    logged = freeze.metres([play.event.location[:2] for play in played])  # type: ignore[index]
    end = freeze.metres([play.event.pass_.end_location[:2] for play in played])  # type: ignore[index]
    # The passer's place in the frame agrees with the other players'; the logged one may not.
    carrier = np.where(np.isnan(frames.attackers[:, 0]), logged, frames.attackers[:, 0])
    target = freeze.targets((carrier + logged) / 2, end - logged, frames.attackers[:, 1:])
    ids = frames.attacker_ids[np.arange(len(played)), target + 1]
    at_start = freeze.freeze([play.start for play in played], seen)
    return {
        "carrier_x": carrier[:, 0],
        "carrier_y": carrier[:, 1],
        "target_id": pd.arrays.IntegerArray(ids, mask=target < 0),
        "space_at_reception": spatial.nearest(at_start.attackers[:, 0], at_start.outfield),
    }
