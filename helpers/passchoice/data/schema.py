"""What every reader makes of a match. Nothing outside `data` knows whose files it came from.

A reader has a `find`, which picks its matches out of a folder's files, and a `Source` for each
match, whose `read` hands what the provider knows to `assemble`.

Positions are metres from the centre spot, with the carrier's team attacking left to right. Ids
are whole numbers, or text throughout.
"""

import dataclasses
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from passchoice import cache, spatial
from passchoice.columns import ENGAGEMENTS, GROUP_OF, PREDICTORS
from passchoice.data.frames import Frames

type Id = int | str
type Found = tuple[dict[Id, list[Source]], dict[Id, str]]  # each match's copies; what others lack

BALL = -1  # the ball's player_id
UNNAMED = "a teammate"
KICK_OFF_MINUTE = {1: 0, 2: 45, 3: 90, 4: 105, 5: 120}
VELOCITY_SECONDS = 0.5  # a velocity is measured over this long before the pass

# Every reader gives these for each pass. `seconds` is since the period's kick-off, and
# `target_id` is missing where nobody knows whom the pass was for.
NEEDED = [
    *("event_id", "period", "seconds", "frame", "player_id", "target_id"),
    *("carrier_x", "carrier_y", "completed"),
]
# It may give these. Each has its type, and what stands where the source does not say.
OPTIONAL: dict[str, tuple[pa.DataType, Any]] = {
    "frame_start": (pa.int64(), None),
    "duration": (pa.float64(), None),
    "space_at_reception": (pa.float64(), None),
    "team_score": (pa.int64(), None),
    "opponent_score": (pa.int64(), None),
    "game_state": (pa.string(), None),
    "phase": (pa.string(), None),
    "lead_to_shot": (pa.bool_(), None),
    "provider_pressure": (pa.bool_(), None),  # the provider's own opinion, to check ours against
    "organised_defense": (pa.bool_(), None),
    "inside_defensive_shape": (pa.bool_(), None),
    **dict.fromkeys(ENGAGEMENTS, (pa.bool_(), None)),
    "dangerous_options": (pa.float64(), None),
    "line_break_options": (pa.float64(), None),
    "one_touch": (pa.bool_(), False),
    "header_or_hand": (pa.bool_(), False),
    "disruption": (pa.bool_(), False),  # not open, settled play
    "matched": (pa.bool_(), True),  # the pass was found in the tracking
    "tracked": (pa.bool_(), True),  # false rules a pass out even if its frame has players
}
FROM_FRAMES = ["pressure", "dangerous_options", "line_break_options"]  # when the source has none


@dataclasses.dataclass(frozen=True)
class About:
    """A match as a whole.

    Attributes:
        provider: Whom to credit; "" if the files do not say.
        frame_rate: Frames a second. A source of stills numbers them by the clock.
        estimated_share: The share of positions that are estimates, not detections.
        has_names: Does every player in a frame have his or her own id? If not, the others get
            ids from -2 downwards, which mean nothing in the next frame.
        has_film: Is there tracking between the passes?
        period_seconds: How long each period lasted. One that is not given ends at its last pass.
    """

    match_id: Id
    provider: str
    home_team: str
    away_team: str
    frame_rate: float
    date: datetime | None = None
    competition: str = ""
    home_score: int | None = None
    away_score: int | None = None
    pitch_length: float = 105.0
    pitch_width: float = 68.0
    simulated: bool = False
    estimated_share: float = 0.0
    has_names: bool = True
    has_film: bool = True
    period_seconds: tuple[float, ...] = ()


class Extract(NamedTuple):
    """One match, before any threshold. Its tables are in Arrow, which joins them quickly.

    `options` are the provider's valued options, if it has any.
    """

    match: dict[str, Any]
    players: pa.Table
    passes: pa.Table
    options: pa.Table | None
    frames: Frames


class Terms(NamedTuple):
    """What a provider asks of anything made from its data, and what to say if `logo` is missing."""

    text: str
    logo: Path | None
    without_logo: str


class Source:
    """One match's files. Each reader's is a frozen dataclass, whose paths are fields."""

    def __iter__(self) -> Iterator[Path]:
        return (value for value in vars(self).values() if isinstance(value, Path))

    def read(self) -> Extract:
        """The match, or a `DataError` that names the file and the remedy."""
        raise NotImplementedError

    def terms(self) -> Terms | None:
        """The provider's terms, if pages must carry them."""
        return None

    def filmed(self) -> np.ndarray:
        """The numbers of the frames that show players."""
        return np.array([], dtype=int)

    def film(self, frames: np.ndarray, team_id: Id, period: int) -> pd.DataFrame:
        """`frame`, `player_id`, `x` and `y` in these frames, with this team attacking right."""
        raise NotImplementedError

    def stamp(self) -> str:
        """Changes whenever a file does, or the code that reads them."""
        states = []
        for path in self:
            with suppress(OSError):  # reading it will say what is wrong
                stat = path.stat()
                # A copy can restore the modification time, but not the inode's change time.
                states.append((stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino))
        return cache.digest(states, cache.code_digest("data/**/*.py", "columns.py", "spatial.py"))


def assemble(
    about: About,
    players: pd.DataFrame,
    passes: Mapping[str, Any] | pd.DataFrame,
    frames: Frames,
    options: pa.Table | None = None,
) -> Extract:
    """Make a match from what its provider knows, and work out the rest.

    Args:
        about: The match.
        players: `player_id`, `player_name`, `number`, `position`, `team_id` and `team`, for both
            teams. Positions are those of `columns.POSITION_GROUPS`, "GK" or "SUB".
        passes: The `NEEDED` columns and any `OPTIONAL` ones, in order of time. A `position` takes
            the place of the line-up's, and a `time` of the clock made from `seconds`.
        frames: Everybody in view at each pass, the carrier and the target under their own ids.
        options: The provider's valued options.
    """
    count = len(frames.attackers)
    columns = {
        name: pa.array(passes[name], kind, from_pandas=True)
        if name in passes
        else pa.repeat(pa.scalar(default, kind), count)
        for name, (kind, default) in OPTIONAL.items()
    }
    if "team_score" in passes and "game_state" not in passes:
        lead = pd.Series(np.sign(passes["team_score"] - passes["opponent_score"]))
        columns["game_state"] = pa.array(lead.map({-1: "losing", 0: "drawing", 1: "winning"}))
    lacks = [name for name in PREDICTORS if name in columns and columns[name].null_count == count]
    lacks = [] if options else [name for name in lacks if name not in FROM_FRAMES]

    squad = pa.Table.from_pandas(players, preserve_index=False).replace_schema_metadata()
    columns |= _identity(about, squad, passes) | measure_space(passes, frames, columns["tracked"])
    match = dataclasses.asdict(about) | {
        "has_velocities": bool(np.isfinite(frames.attacker_velocity).any()),
        "lacks": tuple(lacks),
        "period_seconds": _period_seconds(about.period_seconds, passes),
    }
    squad = squad.add_column(0, "match_id", pa.repeat(about.match_id, len(squad)))
    return Extract(match, squad, pa.table(columns), options, frames)


def _period_seconds(given: tuple[float, ...], passes: Any) -> tuple[float, ...]:
    period = np.asarray(passes["period"], dtype=int)
    lengths = np.zeros(max(len(given), period.max(initial=0)))
    lengths[: len(given)] = given
    if "seconds" in passes:
        seconds = np.asarray(passes["seconds"], dtype=float)
    else:
        clock = pd.Series(passes["time"], dtype=str).str.extract(r"(\d+):([\d.]+)$").astype(float)
        seconds = clock.to_numpy() @ [60, 1] - [
            60 * KICK_OFF_MINUTE.get(half, 0) for half in period
        ]
    np.fmax.at(lengths, period - 1, seconds)
    return tuple(lengths.round(1).tolist())


def _identity(about: About, squad: pa.Table, passes: Any) -> dict[str, Any]:
    """Who passed, for whom, and when."""
    carriers = squad.take(pd.Index(squad["player_id"]).get_indexer(passes["player_id"]))
    teams = squad["team_id"].to_numpy()
    rival = np.where(carriers["team_id"].to_numpy() == teams[0], np.argmax(teams != teams[0]), 0)
    positions = pd.Series(passes["position"] if "position" in passes else carriers["position"])
    period = np.asarray(passes["period"], dtype=int)
    constants = {
        "match_id": about.match_id,
        "date": pa.scalar(about.date, pa.timestamp("us")),
        "competition": about.competition or "Unnamed competition",
        "pitch_length": float(about.pitch_length),
        "pitch_width": float(about.pitch_width),
    }
    return (
        {name: pa.repeat(value, len(period)) for name, value in constants.items()}
        | {name: carriers[name] for name in ("team_id", "team", "player_id", "player_name")}
        | {
            "event_id": pa.array(passes["event_id"], pa.string()),
            "period": period,
            "time": passes["time"] if "time" in passes else _clock(period, passes["seconds"]),
            "frame": np.asarray(passes["frame"], dtype=int),
            "opponent_id": squad["team_id"].take(rival),
            "opponent": squad["team"].take(rival),
            "position": pa.array(positions, pa.string()),
            "position_group": pa.array(positions.map(GROUP_OF), pa.string(), from_pandas=True),
            "target_id": pa.array(passes["target_id"], squad["player_id"].type, from_pandas=True),
            "completed": np.asarray(passes["completed"], dtype=bool),
        }
    )


def _clock(period: np.ndarray, seconds: Any) -> list[str]:
    start = np.array([KICK_OFF_MINUTE.get(half, 0) * 600 for half in period.tolist()])
    tenths = np.maximum(start + np.rint(10 * np.asarray(seconds, dtype=float)), 0).astype(int)
    return [f"{t // 600:02d}:{t % 600 / 10:04.1f}" for t in tenths.tolist()]


def measure_space(passes: Any, frames: Frames, tracked: pa.Array) -> dict[str, Any]:
    """The geometry that does not depend on which option is best."""
    x, y = (np.asarray(passes[name], dtype=float) for name in ("carrier_x", "carrier_y"))
    carrier = np.column_stack([x, y])
    unit = np.where(frames.defender_unit[..., None], frames.defenders, np.nan)
    return {
        "carrier_x": x,
        "carrier_y": y,
        "carrier_slot": _slot(frames.attacker_ids, passes["player_id"]),
        "target_slot": _slot(frames.attacker_ids, passes["target_id"]),
        "space_at_pass": spatial.nearest(carrier, frames.outfield),
        "nearest_opponent": spatial.nearest(carrier, frames.defenders),
        "unit_spread": spatial.spread(unit),
        "unit_size": frames.defender_unit.sum(axis=1),
        "tracked": frames.defender_unit.any(axis=1) & np.asarray(tracked, dtype=bool),
    }


def _slot(ids: np.ndarray, wanted: Any) -> np.ndarray:
    """Where each pass's frame lists this player; -1 if it does not."""
    wanted = pd.Series(wanted, dtype=object)
    known = wanted.notna().to_numpy()
    found = ids == wanted.to_numpy(ids.dtype, na_value=-1)[:, None]
    return np.where(found.any(axis=1) & known, found.argmax(axis=1), -1).astype(np.int8)
