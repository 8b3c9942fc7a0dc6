"""What the models see of each teammate: plain measures of the frame, in metres and seconds.

Points are complex numbers x + iy. No measure tells left from right, or one slot from another.
"""

import numpy as np

from passchoice import spatial
from passchoice.values.moments import Moments, in_frame, points

FAR = 40.0  # metres: nobody further away than this matters
ABSENT = 1000.0  # metres: how far away a player who is not in the frame counts as being
GOAL_WIDTH = 7.32
TOP_SPEED = 10.0  # m/s: anything faster is a fault in the tracking
LURKING = 7.0  # metres past the edge of the view, within which a defender stands one time in four
LOOK_AHEAD = 0.7  # seconds for which a player is taken to keep running

type Measures = dict[str, np.ndarray]


def measure(moments: Moments, slots: np.ndarray | None = None) -> Measures:
    """Every measure of each teammate, as (passes, slots); or (passes, 1) of one slot a pass.

    There are measures of motion only if some velocity is known. A player without one stands still.
    """
    frames = moments.frames

    def wanted(values: np.ndarray) -> np.ndarray:
        return values if slots is None else np.take_along_axis(values, slots[:, None], axis=1)

    ball = points(moments.carrier)[:, None]
    team = np.where(moments.is_carrier, np.nan, points(frames.attackers))
    mate, defenders = wanted(team), _group(points(frames.defenders))
    outfield = np.where(_group(frames.defender_keeper), np.nan, defenders)
    goal, touchline = moments.pitch[:, :1] / 2, moments.pitch[:, 1:] / 2
    place = mate[..., None].view(float)
    unseen = spatial.to_edge(place, frames.view[:, None], moments.pitch[:, None]) + LURKING

    found = (
        _place(ball, mate, goal, touchline)
        | _marking(ball, mate, defenders, unseen)
        | _lane(ball, mate, defenders)
        | _defence(ball, mate, outfield, goal)
        | _attack(ball, mate, _group(team))
    )
    if in_frame(frames.attacker_velocity).any():
        runs = _velocity(frames.attacker_velocity, frames.attackers)
        chase = _group(_velocity(frames.defender_velocity, frames.defenders))
        carry = (runs * moments.is_carrier).sum(axis=1, keepdims=True)
        found |= _running(ball, mate, carry, wanted(runs), goal)
        found |= _chasing(ball, mate, defenders, carry, wanted(runs), chase, unseen)
    return {name: np.broadcast_to(values, mate.shape) for name, values in found.items()}


def _place(ball: np.ndarray, mate: np.ndarray, goal: np.ndarray, side: np.ndarray) -> Measures:
    """The pass, and where on the pitch it starts and ends."""
    step, to_goal = mate - ball, goal - mate
    posts = (to_goal + 0.5j * GOAL_WIDTH) * np.conj(to_goal - 0.5j * GOAL_WIDTH)
    return {
        "length": abs(step),
        "forward": step.real,
        "direction": _unit(step).real,
        "towards_goal": (_unit(step) * np.conj(_unit(goal - ball))).real,
        "towards_middle": -_unit(step).imag * np.sign(ball.imag),
        "inward": abs(ball.imag) - abs(mate.imag),
        "to_goal": abs(to_goal),
        "to_goal_line": to_goal.real,
        "to_touchline": side - abs(mate.imag),
        "goal_angle": np.degrees(abs(np.angle(posts))),
        "carrier_to_goal": abs(goal - ball),
        "carrier_to_touchline": side - abs(ball.imag),
    }


def _marking(
    ball: np.ndarray, mate: np.ndarray, defenders: np.ndarray, unseen: np.ndarray
) -> Measures:
    """How closely the carrier and the teammate are guarded, counting one `unseen` marker."""
    from_ball, from_mate = _apart(defenders, ball), _apart(defenders, mate)
    space, close = np.minimum(_least(from_mate), unseen), np.exp(-from_mate / 5)
    return {
        "carrier_space": _least(from_ball),
        "carrier_crowding": np.exp(-from_ball / 5).sum(axis=0),
        "space": space,
        "space_per_metre": space / (abs(mate - ball) + 5),
        "crowding": close.sum(axis=0) + np.exp(-unseen / 5),
        "marker_behind": _mean(np.nan_to_num(defenders.real), close**2) - mate.real,
    }


def _lane(ball: np.ndarray, mate: np.ndarray, defenders: np.ndarray) -> Measures:
    """Who stands in the way."""
    length, from_ball = abs(mate - ball), _apart(defenders, ball)
    along, across = _turned(defenders - ball, mate - ball)
    between = (along > 0) & (along < length)
    reached = np.clip(along, 0, length)
    # A defender further down the lane has longer to step into it.
    gap = np.sqrt(across**2 + (along - reached) ** 2) / (1 + 0.15 * reached)
    blockers = (np.exp(-np.minimum(gap**2, FAR) / 2) * between).sum(axis=0)
    cosine = np.where(from_ball < length, along / np.maximum(from_ball, 0.01), -1)
    return {
        "lane": _least(np.where(between, across, FAR)),
        "lane_reach": _least(gap),
        "lane_angle": np.degrees(np.arccos(cosine.max(axis=0, initial=-1).clip(max=1))),
        "blockers": blockers,
        "blockers_if_short": blockers * np.exp(-length / 20),
        "presser_in_line": (np.exp(-from_ball / 3) * cosine).sum(axis=0),
    }


def _defence(
    ball: np.ndarray, mate: np.ndarray, outfield: np.ndarray, goal: np.ndarray
) -> Measures:
    """Where the teammate stands in the opponents' shape."""
    depth, present = outfield.real, np.isfinite(outfield)
    last = np.fmax.reduce(depth, axis=0, initial=-FAR)
    along, across = _turned(outfield - mate, goal - mate)
    from_mate, goal_side = np.sqrt(along**2 + across**2), across < along
    behind_ball = (depth > ball.real).sum(axis=0)
    return {
        "offside": mate.real - np.maximum(last, ball.real).clip(min=0),
        "last_line": goal - last,
        "depth": mate.real - _mean(np.nan_to_num(depth), present),
        "behind_ball": behind_ball,
        "bypassed": behind_ball - (depth > mate.real).sum(axis=0),
        "space_ahead": _least(np.where(goal_side, from_mate, FAR)),
        "defenders_ahead": (goal_side * np.exp(-from_mate / 15)).sum(axis=0),
    }


def _attack(ball: np.ndarray, mate: np.ndarray, team: np.ndarray) -> Measures:
    """Where the teammate stands among the carrier's other choices."""
    apart, nearer = _apart(team, mate), _apart(team, ball) < abs(mate - ball) - 1e-6
    in_line = np.nan_to_num(_unit(team - ball)) * np.conj(_unit(mate - ball))
    side, present = np.nan_to_num(team.imag), np.isfinite(team)
    return {
        "support": _least(np.where(apart > 0, apart, FAR)),
        "teammates_nearer": nearer.sum(axis=0),
        "teammates_in_line": (nearer * np.exp(8 * (in_line.real - 1))).sum(axis=0),
        "team_width": np.sqrt(_mean((side - _mean(side, present)) ** 2, present)),
    }


def _running(
    ball: np.ndarray, mate: np.ndarray, carry: np.ndarray, run: np.ndarray, goal: np.ndarray
) -> Measures:
    """Which way the carrier and the teammate are going."""
    turn = np.conj(_unit(mate - ball))
    return {
        "speed": abs(run),
        "run_forward": run.real,
        "run_away": (run * turn).real,
        "run_across": abs((run * turn).imag),
        "run_at_goal": (run * np.conj(_unit(goal - mate))).real,
        "to_goal_later": abs(goal - mate - 2 * LOOK_AHEAD * run),
        "length_later": abs(mate + 2 * LOOK_AHEAD * run - ball),
        "carrier_speed": abs(carry),
        "carrier_forward": carry.real,
        "carrier_towards": (carry * turn).real,
        "carrier_across": abs((carry * turn).imag),
        "carrier_facing": (carry * turn).real / (abs(carry) + 0.5),
    }


def _chasing(
    ball: np.ndarray,
    mate: np.ndarray,
    defenders: np.ndarray,
    carry: np.ndarray,
    run: np.ndarray,
    chase: np.ndarray,
    unseen: np.ndarray,
) -> Measures:
    """Which way the defenders are going, and the cover once everybody has run on."""
    present = np.isfinite(defenders)
    later = (ball + carry * 0.2, mate + run * LOOK_AHEAD, defenders + chase * LOOK_AHEAD)
    cover = _marking(*later, unseen) | _lane(*later)
    return {
        "retreat": _mean(chase.real, present),
        "defence_speed": _mean(abs(chase), present),
        "run_against_defence": run.real - _mean(chase.real, present),
    } | {
        f"{name}_later": cover[name]
        for name in ("carrier_space", "space", "crowding", "lane_reach", "lane_angle", "blockers")
    }


def _group(players: np.ndarray) -> np.ndarray:
    """Players laid out as (players, passes, 1), so that sums over them are quick."""
    return np.ascontiguousarray(players.T)[..., None]


def _velocity(xy: np.ndarray, positions: np.ndarray) -> np.ndarray:
    velocity = np.where(in_frame(xy) & in_frame(positions), points(xy), 0)
    return velocity * (TOP_SPEED / np.maximum(abs(velocity), TOP_SPEED))


def _unit(step: np.ndarray) -> np.ndarray:
    return step * (1 / np.maximum(abs(step), 0.01))


def _turned(offsets: np.ndarray, direction: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How far each offset lies along a direction, and how far to either side of it."""
    turned = offsets * np.conj(_unit(direction))
    return np.fmax(turned.real, -ABSENT), np.fmin(abs(turned.imag), ABSENT)


def _apart(players: np.ndarray, point: np.ndarray) -> np.ndarray:
    return np.fmin(abs(players - point), ABSENT)


def _least(distances: np.ndarray) -> np.ndarray:
    return distances.min(axis=0, initial=FAR)


def _mean(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return (values * weights).sum(axis=0) / np.maximum(weights.sum(axis=0), 1e-30)
