"""What the run of events says of each pass: the time on the ball, the score, and what followed."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from passchoice.data.statsbomb.formats import Event

SHOT_WITHIN = 10.0  # seconds
EARLY = 5.0  # seconds by which events may be out of order before we distrust their clock
# After these the ball is nobody's until it is received, recovered or carried again.
LETTING_GO = {
    *("Pass", "Shot", "Clearance", "Miscontrol", "Dispossessed"),
    *("Referee Ball-Drop", "Half End"),
}


class Play(NamedTuple):
    """A pass, the event with which its passer got the ball, and the score as it was struck."""

    event: Event
    start: Event
    team_score: int
    opponent_score: int


def plays(events: list[Event]) -> Iterator[Play]:
    """Every pass among a match's events, which must be in order."""
    goals: Counter[int] = Counter()
    held, let_go = None, (0, 0.0)
    for event in events:
        kind = event.type.name
        own = held if held and held.player.id == event.player.id else None
        if kind == "Pass":
            # A pass with a type is a restart, or wins the ball and plays it in one touch.
            start = own if own and not event.pass_.type.name else event
            yield Play(event, start, goals[event.team.id], goals.total() - goals[event.team.id])
        if kind in LETTING_GO:
            held, let_go = None, (event.period, event.seconds)
        elif (event.period, event.seconds + EARLY) < let_go:
            pass  # the clock of a receipt near the whistle can start again from zero
        elif kind == "Carry":
            held = own or event
        elif kind in ("Ball Receipt*", "Ball Recovery") and not event.ball_receipt.outcome.name:
            held = event
        if is_goal(event):
            goals[event.team.id] += 1


def is_goal(event: Event) -> bool:
    """Did this event's team score? An own goal is logged for both teams, and counts once."""
    return event.shot.outcome.name == "Goal" or event.type.name == "Own Goal For"


def lead_to_shot(events: list[Event]) -> list[bool]:
    """For each pass: did its team shoot within ten seconds, in the same period?"""
    next_shot: dict[tuple[int, int], float] = {}
    followed = []
    for event in reversed(events):
        if event.type.name == "Shot":
            next_shot[event.team.id, event.period] = event.seconds
        elif event.type.name == "Pass":
            shot = next_shot.get((event.team.id, event.period), math.inf)
            followed.append(shot - event.seconds <= SHOT_WITHIN)
    return followed[::-1]
