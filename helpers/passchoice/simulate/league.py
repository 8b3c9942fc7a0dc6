"""The clubs, their squads with each player's planted effects, and the fixtures."""

from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np
import pandas as pd

from .effects import Effects, Style
from .formations import FORMATIONS, SPOTS

COLOURS = (
    "Ash Bronze Cherry Denim Fern Gold Amber Cobalt Ivory Jade Ruby Slate "
    "Azure Coral Ebony Lilac Olive Sand Copper Indigo Mint Pearl Rust Teal "
    "Cream Lemon Maroon Navy Plum Sage Cyan Khaki Mauve Ochre Silver Umber"
)
CLUBS = len(FORMATIONS)
RESERVES = 6
ROTATION = 0.12  # the chance that a reserve starts in place of the regular he covers
SUBSTITUTIONS = 3
ROLE_SIDE = {"AM": 0.5, "CM": 0.5, "DM": -0.5, "LDM": -0.5, "RDM": -0.5}


@dataclass(frozen=True)
class League:
    """One row a club in `teams` and one row a player in `players`, both numbered from 0."""

    seed: int
    effects: Effects
    style: Style
    teams: pd.DataFrame
    players: pd.DataFrame


@dataclass(frozen=True)
class Fixture:
    """A match to be played. `clubs` holds the home and the away club's rows in the league."""

    match_id: int
    kick_off: datetime
    clubs: tuple[int, int]


def make_league(seed: int, effects: Effects, style: Style) -> League:
    """Found six clubs, one for each formation, and draw what is planted in them."""
    rng = np.random.default_rng([seed, 0])
    names = np.reshape(COLOURS.split(), (-1, CLUBS))
    suffix = f"-{seed}" if seed >= len(names) else ""
    # Evenly spaced rather than drawn, so that six clubs really have the stated spread.
    ladder = np.arange(CLUBS) - (CLUBS - 1) / 2
    ladder /= ladder.std()
    teams = pd.DataFrame(
        {
            "team_id": _first_id(seed) + 100 * np.arange(1, CLUBS + 1),
            "colour": [name + suffix for name in names[seed % len(names)]],
            "formation": rng.permutation(list(FORMATIONS)),
            "pitch_length": rng.choice([104, 105, 105, 106], CLUBS),
            "team_effect": effects.team_sd * rng.permutation(ladder),
            "overreach": effects.overreach_sd * rng.permutation(ladder),
            "team_marking": effects.team_marking_sd * rng.permutation(ladder),
        }
    )
    teams["team"] = "Sim " + teams.colour
    squads = [_squad(club, formation, rng) for club, formation in enumerate(teams.formation)]
    players = pd.concat(squads, ignore_index=True).join(teams, on="club")
    players["player_id"] = players.team_id + players.number
    players["player_name"] = players.colour + " " + players.number.astype(str)
    players["role_effect"] = effects.role_gap * players.role.map(ROLE_SIDE).fillna(0)
    players["player_effect"] = effects.player_sd * _balanced_draw(players, rng)
    players["effect"] = players.player_effect + players.role_effect + players.team_effect
    players["marking"] = effects.marking_sd * _balanced_draw(players, rng) + players.team_marking
    players["judgement"] = effects.judgement_sd * _balanced_draw(players, rng)
    players["nerve"] = effects.nerve_sd * _balanced_draw(players, rng)
    return League(seed, effects, style, teams, players)


def fixture(league: League, number: int) -> Fixture:
    """The league's match `number`, from 0: three a week, in round robins that swap the venue."""
    week, game = divmod(number, CLUBS // 2)
    circle = [CLUBS - 1, *np.roll(np.arange(CLUBS - 1), week).tolist()]
    home, away = circle[game], circle[-1 - game]
    if week % 2:
        home, away = away, home
    kick_off = datetime(2030, 8, 3, 13) + timedelta(weeks=week, hours=2 * game)
    return Fixture(_first_id(league.seed) + number + 1, kick_off, (home, away))


def line_ups(league: League, match: Fixture, spells: int, rng: np.random.Generator) -> np.ndarray:
    """Who is on the pitch in each spell of play: (spells, 22) player rows, the home side first."""
    slots = league.players.slot.to_numpy()
    sides = []
    for club in match.clubs:
        squad = np.flatnonzero(league.players.club.to_numpy() == club)
        on_pitch = np.tile(squad[:11], (spells, 1))
        for order, reserve in enumerate(rng.permutation(squad[11:])):
            slot = slots[reserve]
            starter, substitute = squad[slot], reserve
            if rng.random() < ROTATION:
                starter, substitute = substitute, starter
            on_pitch[:, slot] = starter
            if order < SUBSTITUTIONS:
                on_pitch[int(spells * rng.uniform(0.62, 0.9)) :, slot] = substitute
        sides.append(on_pitch)
    return np.hstack(sides)


def _first_id(seed: int) -> int:
    return (900 + seed) * 10_000


def _squad(club: int, formation: str, rng: np.random.Generator) -> pd.DataFrame:
    """Eleven regulars, then reserves who each cover one outfield place."""
    slots = [*range(11), *np.sort(rng.choice(np.arange(1, 11), RESERVES, replace=False))]
    places = FORMATIONS[formation].split()
    squad = pd.DataFrame([SPOTS[places[slot]] for slot in slots])
    squad.loc[11:, "number"] = 16 + np.arange(RESERVES)
    return squad.assign(club=club, slot=slots, regular=squad.index < 11)


def _balanced_draw(players: pd.DataFrame, rng: np.random.Generator) -> np.ndarray:
    """Normal scores with spread 1 that average 0 within each club and midfield role.

    Otherwise a few lucky draws would pass for a team's style or cancel the gap between roles.
    Goalkeepers get 0, since their passes are never modelled.
    """
    outfield = (players.role != "GK").to_numpy()
    side = players.role.map(ROLE_SIDE).fillna(0)
    groups = np.column_stack([np.eye(CLUBS)[players.club], side > 0, side < 0])
    weight = np.where(players.regular, 1.0, 0.2) * outfield  # roughly, time on the pitch
    draw = rng.normal(size=len(players))
    root = np.sqrt(weight)
    draw -= groups @ np.linalg.lstsq(groups * root[:, None], draw * root, rcond=None)[0]
    return outfield * draw / np.sqrt(np.average(draw**2, weights=weight))
