"""Where each position stands, and the formations made of them.

Throughout the simulator a place on the pitch is one complex number, x + iy in metres. A
distance is then ``abs(a - b)``, and turning the pitch by 180 degrees is ``-a``.
"""

from typing import NamedTuple

GOAL_LINE = 52.5
TOUCHLINE = 34.0


class Spot(NamedTuple):
    """A position's place when the ball is on the centre spot and his team plays left to right."""

    role: str
    number: int
    attack: complex
    defence: complex
    follow: complex  # the share of the ball's x, and of its y, that he moves with
    roam: float  # how far he strays from his place, in metres


def _pair(left: str, right: str, numbers: tuple[int, int], spot: Spot) -> dict[str, Spot]:
    """A left-sided position and its mirror image. A spot's own role, if any, is kept for both."""
    mirrored = spot._replace(attack=spot.attack.conjugate(), defence=spot.defence.conjugate())
    return {
        left: spot._replace(role=spot.role or left, number=numbers[0]),
        right: mirrored._replace(role=spot.role or right, number=numbers[1]),
    }


SPOTS = {
    "GK": Spot("GK", 1, -37, -42, 0.24 + 0.13j, 1.0),
    "CB": Spot("CB", 15, -16, -19, 0.64 + 0.42j, 2.0),
    "DM": Spot("DM", 6, -2, -11, 0.72 + 0.60j, 4.0),
    "AM": Spot("AM", 10, 9, -1, 0.72 + 0.58j, 5.5),
    "CF": Spot("CF", 9, 17, 4, 0.66 + 0.48j, 5.5),
    **_pair("LCB", "RCB", (5, 4), Spot("", 0, -13 + 11j, -18 + 5.5j, 0.64 + 0.42j, 2.5)),
    **_pair("LB", "RB", (3, 2), Spot("", 0, -1 + 23j, -16 + 14j, 0.72 + 0.38j, 4.0)),
    **_pair("LWB", "RWB", (3, 2), Spot("", 0, 4 + 25j, -14 + 16j, 0.74 + 0.36j, 4.5)),
    **_pair("LDM", "RDM", (6, 8), Spot("", 0, -1 + 6j, -10 + 5j, 0.72 + 0.58j, 4.5)),
    **_pair("LCM", "RCM", (8, 14), Spot("CM", 0, 4 + 9j, -8 + 7j, 0.72 + 0.56j, 5.0)),
    **_pair("LAM", "RAM", (10, 7), Spot("AM", 0, 9 + 10j, -4 + 8j, 0.72 + 0.54j, 5.5)),
    **_pair("LM", "RM", (11, 7), Spot("", 0, 9 + 19j, -7 + 13j, 0.72 + 0.42j, 5.5)),
    **_pair("LW", "RW", (11, 7), Spot("", 0, 12 + 19j, -6.5 + 13j, 0.72 + 0.42j, 5.5)),
    **_pair("LF", "RF", (11, 9), Spot("", 0, 16 + 8j, 3 + 6j, 0.66 + 0.48j, 5.5)),
}

# The goalkeeper always comes first.
FORMATIONS = {
    "4-2-3-1": "GK LB LCB RCB RB LDM RDM LW AM RW CF",
    "4-3-3": "GK LB LCB RCB RB DM LCM RCM LW RW CF",
    "3-5-2": "GK LWB LCB CB RCB RWB DM LCM RCM LF RF",
    "4-4-2 diamond": "GK LB LCB RCB RB DM LCM RCM AM LF RF",
    "3-4-2-1": "GK LWB LCB CB RCB RWB LDM RDM LAM RAM CF",
    "4-1-4-1": "GK LB LCB RCB RB DM LM LCM RCM RM CF",
}
