"""kloppy's events as a plain table of passes."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
from kloppy import domain

from passchoice.data.tables.kloppy_pitch import in_metres, turn
from passchoice.errors import DataError

SHOT_SECONDS = 10  # a pass leads to a shot that its team takes this soon
MARGIN = 1.0  # seconds beyond the tracking in which a logged pass may still belong to it
NOT_BY_FOOT = {
    *(domain.PassType.HEAD_PASS, domain.PassType.HAND_PASS, domain.SetPieceType.THROW_IN),
    *(domain.BodyPart.HEAD, domain.BodyPart.KEEPER_ARM, domain.BodyPart.BOTH_HANDS),
    *(domain.BodyPart.LEFT_HAND, domain.BodyPart.RIGHT_HAND),
}
# kloppy names no receiver when a pass fails. These providers' own records say whom it was for.
RECIPIENT = {
    domain.Provider.SPORTEC: ["Recipient"],
    domain.Provider.STATSBOMB: ["pass", "recipient", "id"],
    domain.Provider.WYSCOUT: ["pass", "recipient", "id"],
    domain.Provider.METRICA: ["to", "id"],
}


def passes_of(
    events: domain.EventDataset, ids: dict[str, str], tracking: pd.DataFrame
) -> pd.DataFrame:
    """The passes within the tracking, whose own `ids` stand in for the events' players."""
    metadata, score, rows = events.metadata, Counter[domain.Ground](), []
    spans = tracking.groupby("period")["time"].agg(["min", "max"]).to_dict("index")
    shots = [event for event in events if event.event_type == domain.EventType.SHOT and event.team]
    for event in sorted(events, key=_moment):
        if event.event_type == domain.EventType.SHOT and event.team and event.period.id < 5:
            score[event.team.ground] += event.result == domain.ShotResult.GOAL
            score[_other(event.team.ground)] += event.result == domain.ShotResult.OWN_GOAL
        if event.event_type != domain.EventType.PASS or not (event.player and event.result):
            continue
        period, seconds = _moment(event)
        span = spans.get(period)
        if not span or not span["min"] - MARGIN <= seconds <= span["max"] + MARGIN:
            continue
        if event.player.player_id not in ids:
            raise DataError(
                f"The events have a pass by {event.player}, whose id and shirt number the tracking "
                "does not list. One of the two may be of another match."
            )
        ground, end = event.player.team.ground, event.receiver_coordinates
        kinds = {qualifier.value for qualifier in event.qualifiers or []}
        follows_ball = metadata.orientation == domain.Orientation.BALL_OWNING_TEAM
        team = event.ball_owning_team if follows_ball else event.team
        rows.append(
            {
                "period": period,
                "time": seconds,
                "event_id": str(event.event_id),
                "player_id": ids[event.player.player_id],
                "target_id": ids.get(_receiver(event, metadata.provider)),
                "completed": event.result.is_success,
                "end_x": end.x if end else None,
                "end_y": end.y if end else None,
                "sign": turn(metadata, event.period, team) or np.nan,
                "team_score": score[ground],
                "opponent_score": score[_other(ground)],
                "set_piece": any(isinstance(kind, domain.SetPieceType) for kind in kinds),
                "header": bool(kinds & NOT_BY_FOOT),
                "lead_to_shot": any(_follows(shot, event) for shot in shots),
            }
        )
    if not rows:
        raise DataError(
            "The events have no pass by a known player in the time that the tracking covers. "
            "Load both from one match, and more of the tracking."
        )
    passes, ends = pd.DataFrame(rows), ["end_x", "end_y"]
    signs = passes.pop("sign").to_numpy()[:, None]
    passes[ends] = in_metres(passes[ends].to_numpy(float, na_value=np.nan), metadata) * signs
    unknown = [] if passes["event_id"].is_unique else ["event_id"]
    # Events that were loaded without their shots would make every match a goalless draw.
    unknown += [] if shots else ["team_score", "opponent_score", "lead_to_shot"]
    return passes.drop(columns=unknown)


def _moment(event: domain.Event) -> tuple[int, float]:
    return event.period.id, event.timestamp.total_seconds()


def _other(ground: domain.Ground) -> domain.Ground:
    return domain.Ground.AWAY if ground == domain.Ground.HOME else domain.Ground.HOME


def _follows(shot: domain.Event, event: domain.Event) -> bool:
    return (
        (shot.team, shot.period) == (event.team, event.period)
        and shot.result != domain.ShotResult.OWN_GOAL
        and 0 <= (shot.timestamp - event.timestamp).total_seconds() <= SHOT_SECONDS
    )


def _receiver(event: domain.PassEvent, provider: domain.Provider) -> str:
    if event.receiver_player:
        return event.receiver_player.player_id
    record: Any = event.raw_event if provider in RECIPIENT else None
    for key in RECIPIENT.get(provider, []):
        record = record.get(key) if isinstance(record, dict) else None
    return str(record)
