"""The parts of StatsBomb's files that we use. Decoding passes over everything else."""

import datetime
import unicodedata
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import msgspec

from passchoice.data.files import DOWNLOAD_AGAIN, MB, opened
from passchoice.errors import DataError

MAX_BYTES = 100 * MB  # a 360 file is about 7 MB

Id = Annotated[int, msgspec.Meta(ge=0, lt=10**12)]
Yards = Annotated[float, msgspec.Meta(ge=-1000, le=1000)]
Place = Annotated[list[Yards], msgspec.Meta(min_length=2, max_length=2)]
Spot = Annotated[list[Yards], msgspec.Meta(min_length=2, max_length=3)]  # a shot has a height


class Named(msgspec.Struct, frozen=True, gc=False):
    id: Id = 0
    name: str = ""


class Detail(msgspec.Struct, frozen=True, gc=False):
    """What is said of a pass, a shot or a receipt. A pass that arrives has no outcome."""

    type: Named = Named()
    outcome: Named = Named()
    body_part: Named = Named()
    end_location: Spot | None = None


class Event(msgspec.Struct, gc=False):
    id: str
    index: int
    period: Annotated[int, msgspec.Meta(ge=1, le=5)]
    timestamp: datetime.time  # since that period's kick-off
    type: Named
    team: Named
    player: Named = Named()
    position: Named = Named()
    location: Spot | None = None
    under_pressure: bool | None = None
    pass_: Detail = msgspec.field(name="pass", default=Detail())
    shot: Detail = Detail()
    ball_receipt: Detail = Detail()

    @property
    def seconds(self) -> float:
        time = self.timestamp
        return 3600 * time.hour + 60 * time.minute + time.second + time.microsecond / 1e6


class Player(msgspec.Struct):
    player_id: Id
    player_name: str
    player_nickname: str | None = None
    jersey_number: Id | None = None

    @property
    def name(self) -> str:
        return tidy(self.player_nickname or self.player_name) or f"Player {self.player_id}"


class Lineup(msgspec.Struct):
    team_id: Id
    team_name: str
    lineup: Annotated[list[Player], msgspec.Meta(max_length=100)]

    def __post_init__(self) -> None:
        self.team_name = tidy(self.team_name)


class Seen(msgspec.Struct, gc=False):
    """A player in view. The actor is the one on the ball."""

    teammate: bool
    actor: bool
    keeper: bool
    location: Place


class Frame(msgspec.Struct, gc=False):
    freeze_frame: Annotated[list[Seen], msgspec.Meta(max_length=40)]
    visible_area: Annotated[list[Yards], msgspec.Meta(max_length=100)] | None = None  # x, y, x, ...


class _Key(msgspec.Struct, gc=False):
    event_uuid: str


class Season(msgspec.Struct):
    competition_id: Id
    season_id: Id
    competition_name: str
    season_name: str
    competition_gender: str = ""
    match_available_360: str | None = None


class _Label(msgspec.Struct):
    competition_name: str = ""
    season_name: str = ""
    home_team_id: Id | None = None


class Fixture(msgspec.Struct):
    """A match, as its season's list has it."""

    match_id: Id
    match_date: datetime.date
    competition: _Label
    season: _Label
    home_team: _Label

    @property
    def title(self) -> str:
        return tidy(f"{self.competition.competition_name} {self.season.season_name}")


def tidy(name: str) -> str:
    """A name as it would be typed, so that it is the same in every match."""
    return " ".join(unicodedata.normalize("NFC", name).split())


_CONTENTS: dict[type, str] = {
    Event: "events",
    Lineup: "line-ups",
    Season: "list of competitions",
    Fixture: "list of matches",
}


def read_list[T](path: Path, kind: type[T]) -> list[T]:
    """Every entry of one of StatsBomb's files."""
    with _decoding(path, _CONTENTS[kind]) as content:
        return msgspec.json.decode(content, type=list[kind], strict=False)  # type: ignore[valid-type]


def read_frames(path: Path, event_ids: Collection[str]) -> dict[str, Frame]:
    """The freeze frames of these events. Decoding the others would take most of the time."""
    key = msgspec.json.Decoder(_Key, strict=False).decode
    frame = msgspec.json.Decoder(Frame, strict=False).decode
    with _decoding(path, "360 frames") as content:
        entries = msgspec.json.decode(content, type=list[msgspec.Raw])
        return {id: frame(entry) for entry in entries if (id := key(entry).event_uuid) in event_ids}


@contextmanager
def _decoding(path: Path, contents: str) -> Iterator[bytes]:
    try:
        with opened(path, MAX_BYTES) as file:
            yield file.read()
    except msgspec.ValidationError as error:
        raise DataError(
            f"{path} is not StatsBomb's {contents} ({error}). Use the file as it was published."
        ) from error
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise DataError(f"{path} is corrupt ({error}). {DOWNLOAD_AGAIN}") from error
