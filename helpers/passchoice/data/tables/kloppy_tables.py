"""kloppy's objects as plain tables, in metres and with the home team attacking right."""

from collections import Counter
from itertools import count
from typing import Any

import numpy as np
import pandas as pd
from kloppy import domain
from kloppy.exceptions import KloppyError

from passchoice.data.tables.kloppy_events import passes_of
from passchoice.data.tables.kloppy_pitch import PITCH, in_metres, turn
from passchoice.errors import DataError

SHOOT_OUT = 5
PROVIDERS = {
    "second_spectrum": "Second Spectrum",
    "statsperform": "Stats Perform",
    "skillcorner": "SkillCorner",
    "statsbomb": "StatsBomb",
    "hawkeye": "Hawk-Eye",
    "sportvu": "SportVU",
    "pff": "PFF",
    "other": "",
    "kloppy": "",
}
WIDE = {"LM": "LW", "RM": "RW"}  # kloppy's are wide players, and SkillCorner's central ones


def tables_of(
    tracking: domain.TrackingDataset, events: domain.EventDataset | pd.DataFrame, prefix: str
) -> dict[str, pd.DataFrame]:
    """The four tables. `prefix` goes before ids like "home_7", which next week is somebody else."""
    sources = [tracking.metadata, *([] if isinstance(events, pd.DataFrame) else [events.metadata])]
    if len({one.provider for one in sources}) == 1:
        games = list(dict.fromkeys(str(one.game_id) for one in sources if one.game_id))
        if len(games) > 1:
            raise DataError(
                f"The tracking is of the match {games[0]}, and the events of another match, "
                f"{games[1]}. Load both from one match."
            )
    try:
        film, seen = _tracking(tracking)
        players, ids = _players(sources, seen)
        passes = events if isinstance(events, pd.DataFrame) else passes_of(events, ids, film)
    except KloppyError as error:
        raise DataError(
            f"kloppy cannot say where these positions are: {error} Load the match again with "
            "kloppy's default coordinates, and a pitch_length and pitch_width if it takes them."
        ) from error

    def renamed(old: Any) -> Any:
        return f"{prefix}_{old}" if prefix and str(old).startswith(("home_", "away_")) else old

    tables = {"players": players, "tracking": film, "passes": passes}
    for kind, table in tables.items():
        named = table.columns.intersection(["player_id", "target_id"])
        tables[kind] = table.assign(**{name: table[name].map(renamed) for name in named})
    return tables | {"match": _match(sources)}


class _StandIns:
    """A few players a team, who take turns at broadcast tracking's hundreds of nameless tracks."""

    REST = 30  # frames, so that no velocity is measured from one track to the next

    def __init__(self) -> None:
        self.latest: dict[str, tuple[str, int]] = {}  # each stand-in's track, and its last frame
        self.cast: dict[str, domain.Player] = {}

    def of(self, track: domain.Player, frame: int) -> domain.Player:
        player = self.cast.get(track.player_id)
        if not player or self.latest[player.player_id][0] != track.player_id:
            ids = (f"{track.team.ground}_unknown_{number}" for number in count(1))
            free = next(
                one for one in ids if frame - self.latest.get(one, ("", -np.inf))[1] > self.REST
            )
            player = domain.Player(free, track.team, 0, name="an unidentified player")
        self.cast[track.player_id], self.latest[player.player_id] = player, (track.player_id, frame)
        return player


def _tracking(tracking: domain.TrackingDataset) -> tuple[pd.DataFrame, list[domain.Player]]:
    """The tracking table, and everybody in it."""
    # Some providers repeat a frame.
    unique = {(frame.period.id, frame.frame_id): frame for frame in tracking if frame.period}
    frames = [frame for (period, _), frame in unique.items() if 0 < period < SHOOT_OUT]
    slots: dict[str, int] = {"ball": 0}
    rows: list[float] = []  # a slot, an x and a y, over and over
    seen, counts = [], []
    stand_ins = _StandIns()
    for index, frame in enumerate(frames):
        before = len(rows)
        if ball := frame.ball_coordinates:
            rows += (0, ball.x, ball.y)
        for player, data in frame.players_data.items():
            if (point := data.coordinates) and player.team:
                if "_anon_" in str(player.player_id):
                    player = stand_ins.of(player, index)
                if player.player_id not in slots:
                    slots[player.player_id] = len(slots)
                    seen.append(player)
                rows += (slots[player.player_id], point.x, point.y)
        counts.append((len(rows) - before) // 3)
    if not seen:
        raise DataError("The tracking shows no players. Load more of it.")

    metadata = tracking.metadata
    each = {
        "frame": [frame.frame_id for frame in frames],
        "period": [frame.period.id for frame in frames],
        "time": [frame.timestamp.total_seconds() for frame in frames],
        "sign": [turn(metadata, frame.period, frame.ball_owning_team) or 1 for frame in frames],
    }
    table = pd.DataFrame({name: np.repeat(values, counts) for name, values in each.items()})
    points = np.array(rows, np.float64).reshape(-1, 3)
    if metadata.provider == domain.Provider.PFF:
        _mend_extra_time(points[:, 1:], table["period"].to_numpy() > 2, metadata)
    table[["x", "y"]] = in_metres(points[:, 1:], metadata) * table.pop("sign").to_numpy()[:, None]
    table["player_id"] = pd.Categorical.from_codes(points[:, 0].astype(int), [*map(str, slots)])
    return table, seen


def _mend_extra_time(points: np.ndarray, extra: np.ndarray, metadata: domain.Metadata) -> None:
    """kloppy 3.19 may turn PFF's extra time round the origin, even where that is a corner."""
    x, y = metadata.pitch_dimensions.x_dim, metadata.pitch_dimensions.y_dim
    if extra.any() and np.nanmedian(points[extra, 1]) < y.min:
        points[extra] += (x.min + x.max, y.min + y.max)


def _players(
    sources: list[domain.Metadata], seen: list[domain.Player]
) -> tuple[pd.DataFrame, dict[str, str]]:
    """The players table, and the id in it of each player whom the events list."""
    tracked = sources[0]
    listed = [player for team in tracked.teams for player in team.players]
    everyone = {player.player_id: player for player in (*listed, *seen)}
    shirts = {(player.team.ground, str(player.jersey_no)): player for player in (*listed, *seen)}
    # Two providers share no ids, but a shirt is the same shirt.
    ids, twins = {}, {}
    for player in (player for team in sources[-1].teams for player in team.players):
        own = everyone.get(player.player_id) if sources[-1].provider == tracked.provider else None
        if own := own or shirts.get((player.team.ground, str(player.jersey_no))):
            ids[player.player_id], twins[own.player_id] = str(own.player_id), player

    names = {team.ground: str(team.name or team.ground) for team in tracked.teams}
    if max(Counter(names.values()).values()) > 1:
        names = {ground: f"{name} ({ground})" for ground, name in names.items()}
    rows = []
    for player in sorted(everyone.values(), key=lambda one: one.team.ground != domain.Ground.HOME):
        twin = twins.get(player.player_id, player)
        is_named = player.name or player.last_name
        rows.append(
            {
                "player_id": str(player.player_id),
                "team": names[player.team.ground],
                "name": str((player if is_named else twin).full_name),
                "number": str(player.jersey_no or ""),
                "position": _position(player, tracked) or _position(twin, sources[-1]),
            }
        )
    return pd.DataFrame(rows), ids


def _position(player: domain.Player, metadata: domain.Metadata) -> str:
    """The player's first known position, if any."""
    known = [player.starting_position, *player.positions.items.values()]
    codes = [one.code for one in known if isinstance(one, domain.PositionType)]
    code = next((code for code in codes if code != "UNK"), "")
    return code if metadata.provider == domain.Provider.SKILLCORNER else WIDE.get(code, code)


def _match(sources: list[domain.Metadata]) -> pd.DataFrame:
    def first(name: str) -> Any:
        return next((value for one in sources if (value := getattr(one, name))), None)

    providers = [one.provider.value for one in sources if one.provider]
    credits = dict.fromkeys(PROVIDERS.get(name, name.title()) for name in providers)
    facts = {
        "provider": " and ".join(filter(None, credits)),
        "date": first("date"),
        "home_score": getattr(first("score"), "home", None),
        "away_score": getattr(first("score"), "away", None),
        "pitch_length": sources[0].pitch_dimensions.pitch_length or PITCH[0],
        "pitch_width": sources[0].pitch_dimensions.pitch_width or PITCH[1],
    }
    return pd.DataFrame([{name: str(value) for name, value in facts.items()}])
