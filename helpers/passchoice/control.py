"""Pitch control: which team would get the ball if it were played to a point.

The model is Spearman's (2018, *Beyond Expected Goals*), with the simpler running rule and the
parameter values of Shaw's Friends of Tracking tutorial. It ignores offside and the ball's height.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from passchoice import spatial
from passchoice.cache import remembered
from passchoice.data.dataset import Data, Dataset, open_dataset
from passchoice.errors import DataError, PassChoiceError

FEATURES = ["receiver_control", "lane_control"]
LANE_POINTS = [0.25, 0.5, 0.75]  # shares of the way from the carrier to the receiver
STEP = 0.125  # seconds between two looks at who has arrived
SETTLED = 0.002  # stop once the ball is this unlikely to be still loose
BLOCK = 1000  # passes at a time, which keeps the arrays in the processor's cache


@dataclass(frozen=True)
class Physics:
    """The model's parameters.

    Attributes:
        reaction_time: Seconds for which a player carries on as he was going.
        top_speed: Metres a second at which he then runs straight to the point.
        arrival_sd: Seconds of uncertainty in when he gets there.
        control_rate: Once there, he controls the ball in 1 / `control_rate` seconds on average.
        ball_speed: Metres a second.
    """

    reaction_time: float = 0.7
    top_speed: float = 5.0
    arrival_sd: float = 0.45
    control_rate: float = 4.3
    ball_speed: float = 15.0

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            least = 0 if name == "reaction_time" else 0.1
            if not least <= value <= 100:
                raise PassChoiceError(f"`{name}` must be from {least} to 100, not {value!r}.")


PUBLISHED = Physics()


def time_to_arrive(
    points: ArrayLike, players: ArrayLike, velocity: ArrayLike = 0.0, physics: Physics = PUBLISHED
) -> np.ndarray:
    """Seconds for each player to reach a point. A missing velocity counts as standing still."""
    drift = np.nan_to_num(np.asarray(velocity, dtype=float)) * physics.reaction_time
    to_run = spatial.distances(points, np.asarray(players, dtype=float) + drift)
    return physics.reaction_time + to_run / physics.top_speed


def race(
    attack: ArrayLike, defence: ArrayLike, flight: ArrayLike, physics: Physics = PUBLISHED
) -> np.ndarray:
    """The chance that the attack controls the ball first.

    Args:
        attack: When each attacker arrives, in seconds, along the last axis; NaN if he is absent.
        defence: The same for the defenders. The result is NaN if a whole team is absent.
        flight: When the ball arrives.
        physics: The parameters.
    """
    teams = [np.asarray(team, dtype=float) for team in (attack, defence)]
    first = np.minimum(*map(spatial.smallest, teams))
    start = np.maximum(flight, first - 5 * physics.arrival_sd)  # until then nothing can happen
    steepness = np.pi / np.sqrt(3) / physics.arrival_sd
    step = STEP * min(1.0, physics.arrival_sd / PUBLISHED.arrival_sd)
    # The odds against each player's having arrived, half-way through the first step.
    late = [steepness * (np.moveaxis(team, -1, 0) - start - step / 2) for team in teams]
    late = [np.where(np.isnan(team), np.inf, team.clip(-30, 80)) for team in late]
    odds = [np.exp(team.astype(np.float32, order="C")) for team in late]

    won, loose = np.zeros_like(start), np.where(np.isnan(start), np.nan, 1.0)
    while (loose > SETTLED).any():
        ours, theirs = ((1 / (1 + team)).sum(axis=0) for team in odds)
        taken = -loose * np.expm1(-physics.control_rate * step * (ours + theirs))
        taken = taken * (loose > SETTLED)  # so that no point depends on the others
        won, loose = won + taken * ours / np.maximum(ours + theirs, 1e-30), loose - taken
        for team in odds:
            team *= np.float32(np.exp(-steepness * step))
    return won / (1 - loose)


def surface(
    scene: pd.DataFrame,
    ball: ArrayLike,
    x: ArrayLike,
    y: ArrayLike,
    moving: bool = True,
    physics: Physics = PUBLISHED,
) -> np.ndarray:
    """The attack's control of a grid, with a row for each `y` and a column for each `x`.

    `scene` comes from `load_scene`. Unless `moving`, every player starts from rest.
    """
    points = np.stack(np.meshgrid(x, y), axis=-1)
    velocity = scene[["vx", "vy"]] if moving else 0.0
    times = time_to_arrive(points, scene[["x", "y"]], velocity, physics)
    attacking = scene["attacking"].to_numpy(bool)
    attack, defence = np.where(attacking, times, np.nan), np.where(attacking, np.nan, times)
    return race(attack, defence, spatial.distance(ball, points) / physics.ball_speed, physics)


def with_control(
    data: Data, table: pd.DataFrame, moving: bool | None = None, physics: Physics = PUBLISHED
) -> pd.DataFrame:
    """Add `receiver_control`, at the receiver's feet, and `lane_control`, the least on the way.

    Args:
        data: The data that the table was made from.
        table: An option table, or a pass table, in which the receiver is the best option. The
            features are missing for a receiver who is not in the tracking at the pass.
        moving: Use the players' velocities? By default only if no position is interpolated, since
            interpolation looks ahead and so can give away where the pass went.
        physics: The parameters.
    """
    dataset = open_dataset(data)
    receiver = "best_player_id" if "best_player_id" in table else "player_id"
    if missing := [name for name in ("match_id", "event_id", receiver) if name not in table]:
        raise DataError(f"Pitch control needs the table's {', '.join(missing)} column.")
    receivers = table[receiver].to_numpy(dataset.frames.attacker_ids.dtype, na_value=-1)
    moving = not dataset.interpolated if moving is None else moving
    return table.assign(**_features(dataset, dataset.locate(table), receivers, moving, physics))


@remembered
def _features(
    dataset: Dataset, rows: np.ndarray, receivers: np.ndarray, moving: bool, physics: Physics
) -> dict[str, np.ndarray]:
    carriers = dataset.passes[["carrier_x", "carrier_y"]].to_numpy()
    shares = np.array([*LANE_POINTS, 1.0])[:, None, None]

    def measure(at: slice) -> dict[str, np.ndarray]:
        frames, ball = dataset.frames.take(rows[at]), carriers[rows[at]]
        is_receiver = (frames.attacker_ids == receivers[at, None])[..., None]
        receiver = np.fmin.reduce(np.where(is_receiver, frames.attackers, np.nan), axis=1)
        points = ball + shares * (receiver - ball)
        control = race(
            time_to_arrive(points, frames.attackers, frames.attacker_velocity * moving, physics),
            time_to_arrive(points, frames.defenders, frames.defender_velocity * moving, physics),
            spatial.distance(ball, points) / physics.ball_speed,
            physics,
        )
        return dict(zip(FEATURES, (control[-1], control[:-1].min(axis=0)), strict=True))

    return spatial.in_blocks(measure, len(rows), BLOCK)
