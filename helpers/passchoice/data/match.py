"""Read a match file: the teams, the line-ups, the pitch, and who attacks which way."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from passchoice.columns import GROUP_OF, NO_GROUP
from passchoice.data.files import DOWNLOAD_AGAIN, MB, opened
from passchoice.errors import DataError

MAX_BYTES = 10 * MB
MAX_PLAYERS = 200

Metres = Annotated[float, msgspec.Meta(ge=20, le=200)]
Clock = Annotated[str, msgspec.Meta(pattern=r"^(\d+:\d\d:\d\d(\.\d+)?)?$")]


class Team(msgspec.Struct):
    id: int
    name: str
    short_name: str | None = None

    @property
    def label(self) -> str:
        return self.short_name or self.name


class Role(msgspec.Struct):
    acronym: str


class Spell(msgspec.Struct):
    start_frame: int | None = None
    end_frame: int | None = None


class PlayingTime(msgspec.Struct):
    total: Spell | None = None


class Player(msgspec.Struct):
    id: int
    team_id: int
    player_role: Role
    short_name: str | None = None
    number: int | None = None
    start_time: Clock | None = None
    end_time: Clock | None = None
    playing_time: PlayingTime | None = None


class Competition(msgspec.Struct):
    name: str


class Period(msgspec.Struct):
    period: int
    start_frame: int
    end_frame: int | None = None


class Match(msgspec.Struct):
    """The fields of a match file that we use, under SkillCorner's names."""

    id: int
    date_time: str
    home_team: Team
    away_team: Team
    home_team_side: list[Literal["left_to_right", "right_to_left"]]
    pitch_length: Metres
    pitch_width: Metres
    players: Annotated[list[Player], msgspec.Meta(min_length=2, max_length=MAX_PLAYERS)]
    home_team_score: int | None = None
    away_team_score: int | None = None
    competition_edition: Competition | None = None
    match_periods: list[Period] | None = None
    simulated: bool = False

    def attack_sign(self, team_id: ArrayLike, period: ArrayLike) -> np.ndarray:
        """1 where a team attacks left to right, else -1. Multiply both x and y by it.

        The events' own `attacking_side` is sometimes wrong, so the direction comes from here.
        """
        home = np.where(np.array(self.home_team_side) == "left_to_right", 1, -1)
        is_home = np.asarray(team_id) == self.home_team.id
        return home[np.asarray(period) - 1] * np.where(is_home, 1, -1)


def read_match(path: Path | str) -> Match:
    """A match file, checked, with its players in order of id."""
    path = Path(path)
    with opened(path, MAX_BYTES) as file:
        try:
            match = msgspec.json.decode(file.read(), type=Match, strict=False)
        except msgspec.ValidationError as error:
            raise DataError(
                f"{path} is not a SkillCorner match file that we can use: {error}. {DOWNLOAD_AGAIN}"
            ) from error
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise DataError(
                f"{path} is cut off, or is not JSON in UTF-8 ({error}). {DOWNLOAD_AGAIN}"
            ) from error

    match.players.sort(key=lambda player: player.id)
    listed = Counter(player.id for player in match.players)
    roles = [*GROUP_OF, *NO_GROUP]
    for player in match.players:
        role = player.player_role.acronym = player.player_role.acronym.strip().upper()
        if role not in roles:
            raise DataError(
                f"{path} gives player {player.id} the unknown position {role!r}. "
                f"Change it to one of: {' '.join(roles)}."
            )
        if listed[player.id] > 1 or player.team_id not in (match.home_team.id, match.away_team.id):
            raise DataError(
                f"{path} lists player {player.id} twice, or for neither team. {DOWNLOAD_AGAIN}"
            )
    return match
