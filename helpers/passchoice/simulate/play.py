"""Plays a match, one possession at a time.

A match is a set of spells, each from a restart until the ball is dead. They do not depend on
one another, so all are played side by side, one row of every array each.
"""

from dataclasses import replace

import numpy as np
from scipy.special import expit

from passchoice import quality
from passchoice.settings import Settings

from . import choice
from .effects import DILUTION
from .formations import GOAL_LINE, TOUCHLINE
from .league import Fixture, League, line_ups
from .motion import HORIZON, SETTLED, Movement, Play, on_pitch, scatter, towards
from .options import Options, geometry, look
from .situation import describe

SPELLS = 86
LONGEST_SPELL = 20  # possessions; the last one ends in a foul

Log = dict[str, np.ndarray]
"""Everything known about each possession: arrays whose first axis is the possession."""


class Match:
    """One match being played."""

    def __init__(self, league: League, fixture: Fixture, rng: np.random.Generator) -> None:
        self.league, self.fixture, self.rng = league, fixture, rng
        self.movement = Movement(league, rng)
        self.effect = league.players.effect.to_numpy()
        self.daring = league.players.overreach.to_numpy()
        self.judgement = league.players.judgement.to_numpy()
        self.nerve = league.players.nerve.to_numpy()

    def play(self) -> Log:
        """Play every spell to its end, and return the possessions in match order."""
        play = self._restarts()
        steps: list[Log] = []
        while len(play.spell):
            log = {"spell": play.spell, "players": play.players, "away": play.away}
            log |= {"carrier": play.carrier, "start": play.position}
            log |= {"start_velocity": play.velocity}
            options = self._carry(play, log)
            log |= describe(play, log, options, self.rng)
            self._decide(play, log, options, last=len(steps) + 1 == LONGEST_SPELL)
            self._release(play, log)
            steps.append(log)
            play = play.only(~log["dead"])
        order = np.argsort(np.concatenate([log["spell"] for log in steps]), kind="stable")
        return {name: np.concatenate([log[name] for log in steps])[order] for name in steps[0]}

    def _restarts(self) -> Play:
        """Line the teams up for goal kicks, throw-ins and free kicks."""
        rng, zeros = self.rng, np.zeros(SPELLS)
        kind = rng.choice(["goal kick", "throw-in", "free kick"], SPELLS, p=[0.2, 0.5, 0.3])
        across = rng.uniform(-1, 1, SPELLS)
        across = np.where(kind == "throw-in", 29 * np.sign(across), 24 * across)
        ball = rng.uniform(-38, 33, SPELLS) + 1j * across
        ball[kind == "goal kick"] = -46
        ball[[0, SPELLS // 2]] = -12  # played back from the kick-off
        play = Play(
            spell=np.arange(SPELLS),
            players=line_ups(self.league, self.fixture, SPELLS, rng),
            position=np.zeros((SPELLS, 22), complex),
            velocity=0.7 * scatter(rng, (SPELLS, 22)),
            stray=scatter(rng, (SPELLS, 22)),
            carrier=zeros.astype(int),
            away=zeros.astype(bool),
            since_turnover=zeros,
            breaking=zeros.astype(bool),
            aerial=zeros.astype(bool),
        )
        play.turn_over(rng.random(SPELLS) < 0.5)
        play.since_turnover = zeros + SETTLED
        for _ in range(3):  # markers and the offside line settle against each other
            play.position = self.movement.shape(play, ball)
        play.carrier = np.abs(play.position[:, :11] - ball[:, None]).argmin(axis=1)
        play.position[play.rows, play.carrier] = ball
        return play

    def _carry(self, play: Play, log: Log) -> Options:
        """The carrier keeps the ball for a while; return his options when he lets it go."""
        rng, style, ball, count = self.rng, self.league.style, play.ball, len(play.spell)
        quirks = rng.normal(size=(3, count, 11))
        early = look(play, quirks, style)
        gaps = play.position[:, 12:] - ball[:, None]
        marker = gaps[play.rows, np.abs(gaps).argmin(axis=1)]
        room = np.abs(marker)

        header = play.aerial & (play.carrier > 0) & (rng.random(count) < 0.75)
        hurried = expit(0.25 - 0.26 * room - 1.2 * play.breaking)
        one_touch = header | (rng.random(count) < hurried)
        seconds = rng.lognormal(0.3 + 0.025 * room.clip(max=15), 0.66) / style.tempo
        seconds = np.where(one_touch, 0, seconds.clip(0.4, 8 - 5 * play.breaking).round(1))

        heading = towards(ball, GOAL_LINE) + 0.45 * scatter(rng, ball.shape)
        heading -= marker / np.maximum(room, 0.1) * np.minimum(3.0 / np.maximum(room, 0.1), 1.1)
        pace = np.where(play.breaking & (ball.real < 32), 9.0, rng.uniform(1.0, 4.2, count))
        pace = np.where(play.carrier == 0, 0.8, pace)
        stride = pace * towards(np.zeros(count), heading)
        arrival = on_pitch(ball + 0.7 * stride * seconds, margin=1.5)
        aim = self.movement.shape(play, arrival)
        self.movement.press(play, aim, arrival)
        aim[play.rows, play.carrier] = on_pitch(ball + stride * np.maximum(seconds, HORIZON), 1.5)
        self.movement.run(play, aim, seconds)

        # The longer he waits, the more the picture changes.
        memory = np.exp(-seconds / 4)[:, None]
        quirks[2] = memory * quirks[2] + np.sqrt(1 - memory**2) * rng.normal(size=(count, 11))
        options = look(play, quirks, style)
        # The last step of the best option's marker comes after the options have been valued. It
        # changes how attractive the best option is, but not which options there are.
        self.movement.shut(play, options.on_offer.argmax(axis=1), seconds)
        options = replace(options, **geometry(play))
        closed = early.open & ~options.open & (seconds[:, None] > 0.6)
        log |= {"duration": seconds, "one_touch": one_touch, "is_header": header}
        log |= {"end": play.position, "end_velocity": play.velocity}
        log |= {"open": options.open, "open_early": early.open, "closed": closed}
        for name in ("xthreat", "xpass", "score"):
            log[name] = getattr(options, name)
            log[f"early_{name}"] = getattr(early, name)
        return options

    def _decide(self, play: Play, log: Log, options: Options, last: bool) -> None:
        """How the possession ends and, if in a pass, to whom and whether it arrives."""
        rng, effects, ball, rows = self.rng, self.league.effects, play.ball, play.rows
        player = play.players[rows, play.carrier]
        context = (
            effects.recovery_press * log["recovery_press"]
            + effects.organised_defense * log["organised_defense"]
            + effects.location * ball.real / 25
        )
        nearest = np.abs(play.position[:, 11:] - ball[:, None]).min(axis=1)
        pressed = quality.seconds_to_pressure(nearest) <= Settings.pressure_seconds
        own = context + self.effect[player] + self.nerve[player] * pressed
        wisdom = self.judgement[player, None] * choice.gambles(play, options)
        rule = {
            name: choice.chances(
                options, play.carrier, push / DILUTION, self.daring[player], wise, effects
            )
            for name, push, wise in [("own", own, wisdom), ("anyone's", context, 0.0)]
        }
        target = choice.draw(rule["own"], rng)
        chosen = np.arange(11) == target[:, None]
        optimal, overreach = choice.verdicts(options)
        best = np.where(optimal[rows, target], target, options.on_offer.argmax(axis=1))

        luck = rng.random((6, len(rows)))
        tight = log["carrier_defender_distance"] < 2.5
        range_ = np.abs(GOAL_LINE - ball) + 0.5 * np.abs(ball.imag)
        end_type = np.select(
            [
                luck[0] < 0.8 * expit((25 + 4 * play.breaking - range_) / 3.5),
                last | (tight & (luck[1] < 0.01)),
                tight & (luck[1] < 0.2) & (play.carrier > 0),
                (ball.real < -22) & log["one_touch"] & (luck[2] < 0.35),
            ],
            ["shot", "foul_suffered", "possession_loss", "clearance"],
            "pass",
        )
        aimless = luck[3] < np.select([log["is_header"], log["one_touch"]], [0.6, 0.22], 0.035)
        arrives = luck[4] < np.where(aimless, 0.4, options.xpass[rows, target])
        log |= {
            "end_type": end_type,
            "target": target,
            "targeted": (end_type == "pass") & ~aimless,
            "completed": (end_type == "pass") & arrives,
            "goal": (end_type == "shot") & (luck[5] < np.exp(-range_ / 11)),
            "best": best,
            "ptr": options.xthreat[rows, best] - options.xthreat[rows, target],
            "overreach": overreach[rows, target],
            "realistic_options": (options.realistic & (options.open | chosen)).sum(axis=1),
            "chance_of_best": choice.chance_of_best(options, rule["own"]),
            "anyones_chance": choice.chance_of_best(options, rule["anyone's"]),
        }

    def _release(self, play: Play, log: Log) -> None:
        """The ball travels to the next carrier, or out of play."""
        rng, ball, rows, end_type = self.rng, play.ball, play.rows, log["end_type"]
        lost = ~log["completed"]
        running_to = play.position + 0.8 * play.velocity
        intended = running_to[rows, log["target"]]
        wide = np.where(log["goal"], 3.0, 6.0) * rng.uniform(-1, 1, len(rows))
        landing = np.select(
            [~lost, end_type == "pass", end_type == "shot", end_type == "clearance"],
            [
                intended,
                ball + 0.85 * (intended - ball),
                GOAL_LINE + 1j * wide,
                ball + 28 + 3j * wide,
            ],
            ball,
        )
        landing = on_pitch(landing, margin=0)
        winner = 11 + np.abs(running_to[:, 11:] - landing[:, None]).argmin(axis=1)
        receiver = np.where(lost, winner, log["target"])
        length = np.abs(landing - ball)
        flight = np.where(end_type == "shot", 0.2 + length / 26, 0.55 + length / 16).round(1)
        near_line = np.abs(landing.imag) > TOUCHLINE - 14
        out = lost & (rng.random(len(rows)) < np.where(near_line, 0.45, 0.12))
        dead = out | (end_type == "shot") | (end_type == "foul_suffered")

        aim = self.movement.shape(play, landing)
        self.movement.press(play, aim, landing)
        aim[rows, receiver] = on_pitch(landing + 0.5 * play.velocity[rows, receiver], margin=1.0)
        play.carrier = receiver
        self.movement.run(play, aim, flight)
        log |= {"flight": flight, "dead": dead, "landing": np.where(dead, landing, play.ball)}

        loose = (end_type == "clearance") | (lost & (end_type == "pass"))
        play.aerial = rng.random(len(rows)) < np.where(length > 28, 0.5, 0.02) + 0.3 * loose
        play.turn_over(lost)
        breaks = lost & ~play.aerial & (play.ball.real < 5) & (rng.random(len(rows)) < 0.27)
        still_on = play.breaking & ~lost & (play.since_turnover < 13)
        play.breaking = breaks | (still_on & ((landing - ball).real > -6))
