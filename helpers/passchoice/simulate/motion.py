"""How the 22 players move: a shape that follows the ball, runs, marking and pressing."""

from dataclasses import dataclass, fields

import numpy as np

from .formations import GOAL_LINE, TOUCHLINE
from .league import League

TRAIL, CRUISE, RUN, SPRINT = 3.6, 4.8, 6.5, 8.2  # top speeds, m/s
HORIZON = 1.3  # seconds in which a player means to reach the place he is heading for
INERTIA = 0.7  # seconds he takes to change pace or direction
ELBOW_ROOM = 6.0  # metres that teammates keep between them
SETTLED = 60.0  # a restart counts as this many seconds since the last turnover
RUN_LENGTH = 5.0  # seconds for which he keeps straying the same way


@dataclass
class Play:
    """Many spells of play at once, one a row.

    Columns 0-10 are the team on the ball, attacking left to right, and 11-21 the defenders.
    Each team's goalkeeper comes first.
    """

    spell: np.ndarray
    players: np.ndarray  # rows of the league's player table
    position: np.ndarray
    velocity: np.ndarray
    stray: np.ndarray  # each player's current run away from his place, in units of his `roam`
    carrier: np.ndarray  # the column of the player on the ball
    away: np.ndarray  # the away side has the ball
    since_turnover: np.ndarray  # seconds
    breaking: np.ndarray  # a counterattack is on
    aerial: np.ndarray  # the ball arrived in the air

    @property
    def rows(self) -> np.ndarray:
        """0, 1, 2, ..., for picking one column from each row."""
        return np.arange(len(self.spell))

    @property
    def ball(self) -> np.ndarray:
        """The carrier's position."""
        return self.position[self.rows, self.carrier]

    def only(self, keep: np.ndarray) -> Play:
        """The spells where `keep` is true."""
        return Play(*(getattr(self, field.name)[keep] for field in fields(self)))

    def turn_over(self, lost: np.ndarray) -> None:
        """Swap the teams and turn the pitch round where the ball was `lost`."""
        swap = np.roll(np.arange(22), 11)
        self.players = np.where(lost[:, None], self.players[:, swap], self.players)
        for name in ("position", "velocity", "stray"):
            values = getattr(self, name)
            setattr(self, name, np.where(lost[:, None], -values[:, swap], values))
        self.carrier = self.carrier % 11
        self.away = self.away ^ lost
        self.since_turnover = np.where(lost, 0.0, self.since_turnover)


class Movement:
    """Decides where the players of one league head for, and moves them there."""

    def __init__(self, league: League, rng: np.random.Generator) -> None:
        players = league.players
        self.rng = rng
        self.attack = players.attack.to_numpy(complex)
        self.defence = players.defence.to_numpy(complex)
        self.follow = players.follow.to_numpy(complex)
        self.roam = players.roam.to_numpy()
        self.pressing = league.style.pressing
        self.marking = players.marking.to_numpy()
        self.grip = min(0.45 * self.pressing, 0.95)  # the share of the way from zone to man

    def shape(self, play: Play, ball: np.ndarray) -> np.ndarray:
        """Where everyone wants to be, given where the ball is or is about to be."""
        follow = self.follow[play.players]
        depth = np.repeat(ball.real[:, None], 22, axis=1)
        depth[:, 11:] = depth[:, 11:].clip(min=-34)  # the back line holds near halfway
        aim = follow.real * depth + 1j * follow.imag * ball.imag[:, None]
        stray = self.roam[play.players] * play.stray
        # Both teams also drift up and down the pitch together; the two keepers' strays drive it.
        tide = 3.0 * (play.stray[:, [0]] + play.stray[:, [11]]).real
        aim += tide * (np.arange(22) % 11 > 0)
        attackers = aim[:, :11] + self.attack[play.players[:, :11]] + stray[:, :11]
        zones = aim[:, 11:] - self.defence[play.players[:, 11:]] + 0.5 * stray[:, 11:]

        attackers += 16.0 * self._breaking(play)[:, :11]
        attackers[:, 1:] = _spaced(_crowding_the_box(attackers[:, 1:]))
        last_defender = (play.position + play.velocity)[:, 12:].real.max(axis=1)
        offside = np.maximum(np.maximum(last_defender, ball.real), 0)
        attackers.real = np.minimum(attackers.real, offside[:, None] - 0.5)
        attackers = on_pitch(attackers, margin=1.5)

        zones[:, 1:] = _spaced(self._mark(play, _crowding_the_box(zones[:, 1:]), attackers, ball))
        return on_pitch(np.hstack([attackers, zones]), margin=1.5)

    def press(self, play: Play, aim: np.ndarray, ball: np.ndarray) -> None:
        """Send the nearest defender to stand between the ball and his goal."""
        presser = 12 + np.abs(play.position[:, 12:] - ball[:, None]).argmin(axis=1)
        stand_off = np.interp(ball.real, [-40, 0, 35], [5.0, 2.6, 1.5]) / self.pressing
        stand_off *= np.exp(0.55 * play.stray[play.rows, presser].real)  # keener at some times
        aim[play.rows, presser] = ball + stand_off * towards(ball, GOAL_LINE)

    def shut(self, play: Play, option: np.ndarray, seconds: np.ndarray) -> None:
        """The defender nearest to `option` ends up nearer to its lane if he reads danger well.

        A poor marker ends up further away. Neither can gain much in a short possession.
        """
        man = play.position[play.rows, option]
        marker = 12 + np.abs(play.position[:, 12:] - man[:, None]).argmin(axis=1)
        place, cover = play.position[play.rows, marker], man + 1.2 * towards(man, play.ball)
        step = self.marking[play.players[play.rows, marker]].clip(-1.5 * seconds, 1.5 * seconds)
        step = np.minimum(step, 0.75 * np.abs(cover - place)) * (option != play.carrier)
        play.position[play.rows, marker] = on_pitch(
            place + step * towards(place, cover), margin=0.3
        )

    def run(self, play: Play, aim: np.ndarray, seconds: np.ndarray) -> None:
        """Move everyone towards `aim` for `seconds`, within a footballer's speed and agility."""
        time = seconds[:, None]
        wanted = (aim - play.position) / np.maximum(time, HORIZON)
        # Only those near the ball hurry. On a counterattack most defenders are left trailing.
        near_ball = np.abs(play.position - play.ball[:, None]) < 8
        limit = np.where(near_ball & ~play.breaking[:, None], RUN, CRUISE)
        limit = np.where(play.breaking[:, None] & (np.arange(22) > 10), TRAIL, limit)
        limit[self._breaking(play)] = SPRINT
        limit[play.rows, play.carrier] = SPRINT
        wanted /= (1 + (np.abs(wanted) / limit) ** 2) ** 0.5
        fade = np.exp(-time / INERTIA)
        excess = play.velocity - wanted
        free = play.position + wanted * time + excess * INERTIA * (1 - fade)
        play.position = on_pitch(free, margin=0.3)
        play.velocity = np.where(play.position == free, wanted + excess * fade, 0)
        memory = np.exp(-time / RUN_LENGTH)
        play.stray = memory * play.stray + np.sqrt(1 - memory**2) * scatter(self.rng, aim.shape)
        play.since_turnover = play.since_turnover + seconds

    def _breaking(self, play: Play) -> np.ndarray:
        """Who sprints in a counterattack: the forwards, and the centre-backs who face them."""
        line = self.attack[play.players].real
        return play.breaking[:, None] & np.hstack([line[:, :11] > 6, line[:, 11:] < -8])

    def _mark(
        self, play: Play, zones: np.ndarray, attackers: np.ndarray, ball: np.ndarray
    ) -> np.ndarray:
        """Pull each outfield defender from his zone towards the goal side of the nearest man."""
        men = (play.position[:, 1:11] + attackers[:, 1:]) / 2
        gaps = np.abs(zones[:, :, None] - men[:, None, :])
        man = gaps.argmin(axis=2)
        # Only the nearest defender takes a man, so that two do not end up on the same spot.
        his_own = np.take_along_axis(gaps.argmin(axis=1), man, axis=1) == np.arange(10)
        marked = np.take_along_axis(men, man, axis=1)
        goal_side = marked + 1.8 * towards(marked, GOAL_LINE) + towards(marked, ball[:, None])
        return zones + his_own * self.grip * (goal_side - zones)


def _crowding_the_box(places: np.ndarray) -> np.ndarray:
    """A shape runs out of pitch near the goal: it gets shallower and narrower."""
    depth = np.interp(places.real, [-60, 28, 44, 70], [-60, 28, 39, 46])
    return depth + 1j * places.imag * np.interp(places.real, [22, 50], [1, 0.7])


def _spaced(places: np.ndarray) -> np.ndarray:
    """Push apart teammates who are heading for nearly the same place."""
    gaps = places[:, :, None] - places[:, None, :]
    size = np.maximum(np.abs(gaps), 1e-9)
    return places + (gaps * (0.5 * (ELBOW_ROOM - size).clip(min=0) / size)).sum(axis=2)


def towards(origin: np.ndarray, destination: np.ndarray | complex) -> np.ndarray:
    """A step of one metre from `origin` in the direction of `destination`."""
    gap = destination - origin
    return gap / np.maximum(np.abs(gap), 1e-9)


def on_pitch(places: np.ndarray, margin: float) -> np.ndarray:
    """The nearest places that are at least `margin` metres inside the lines."""
    length, width = GOAL_LINE - margin, TOUCHLINE - margin
    return places.real.clip(-length, length) + 1j * places.imag.clip(-width, width)


def scatter(rng: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
    """Standard normal noise in x and in y."""
    return rng.normal(size=shape) + 1j * rng.normal(size=shape)
