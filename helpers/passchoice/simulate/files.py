"""A match's three files as bytes, and writing a league without harming anything already there."""

import gzip
import hashlib
import io
import json
from pathlib import Path
from typing import Any

import numpy as np

from passchoice.errors import DataError
from passchoice.paths import replacing

from .events import events_csv, events_table
from .formations import TOUCHLINE
from .league import Fixture, League
from .play import Log
from .tracking import RUN_ON_FRAMES, Camera, filmed_frames, tracking_text
from .truth import TRUTH_FILE


def match_files(
    log: Log, league: League, fixture: Fixture, ordinary_moves: int, rng: np.random.Generator
) -> dict[str, bytes]:
    """One match in the layout of SkillCorner's open data, by path within the league's folder."""
    sheet = _match_sheet(log, league, fixture)
    camera = Camera(log, sheet["pitch_length"])
    events = events_table(log, camera, league.players, fixture.match_id, rng)
    film = filmed_frames(log, ordinary_moves, rng)
    tracking = tracking_text(log, camera, league.players.player_id.to_numpy(), film)
    stem = f"matches/{fixture.match_id}/{fixture.match_id}"
    return {
        f"{stem}_dynamic_events.csv.gz": _gzip(events_csv(events)),
        # On one line, so that Git has no line endings to convert.
        f"{stem}_match.json": json.dumps(sheet).encode(),
        f"{stem}_tracking_extrapolated.jsonl.gz": _gzip(tracking.encode()),
    }


def earlier_league(out: Path) -> list[Path]:
    """The files of a league simulated in `out` before; an error if it holds anything else."""
    if out.is_file():
        raise DataError(f"{out} is a file. Name a new or empty folder for the simulated league.")
    try:
        checksums = dict(json.loads((out / TRUTH_FILE).read_bytes())["checksums"])
    except OSError, ValueError, KeyError, TypeError:
        checksums = {}
    ours = []
    for path in out.rglob("*"):
        name = path.relative_to(out)
        if path.is_dir() and not path.is_symlink():
            continue
        if any(part.startswith(".") for part in name.parts):
            continue  # left alone, and never in the way
        if not _written_by_us(path, name.as_posix(), checksums):
            raise DataError(
                f"{out} holds {name}, which the simulator did not write or which has been changed "
                "since. Nothing was written. Name a new or empty folder."
            )
        ours.append(path)
    return ours


def write_league(out: Path, files: dict[str, bytes], truth: dict[str, Any]) -> None:
    """Write the files and their truth, in place of any league simulated there before."""
    earlier = earlier_league(out)
    # The truth file goes last and comes back first, so an interrupted run can be repeated.
    for path in sorted(earlier, key=lambda path: path.name == TRUTH_FILE):
        path.unlink()
        if path.parent != out and not any(path.parent.iterdir()):
            path.parent.rmdir()
    truth = truth | {"checksums": {name: _checksum(content) for name, content in files.items()}}
    for name, content in {TRUTH_FILE: f"{json.dumps(truth, indent=1)}\n".encode(), **files}.items():
        with replacing(out / name) as draft:
            draft.write_bytes(content)


def _written_by_us(path: Path, name: str, checksums: dict[str, str]) -> bool:
    if name == TRUTH_FILE:
        return bool(checksums)
    return name in checksums and checksums[name] == _checksum(path.read_bytes())


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _gzip(content: bytes) -> bytes:
    # Unlike gzip.compress, GzipFile writes the same header on every platform.
    packed = io.BytesIO()
    with gzip.GzipFile(fileobj=packed, mode="wb", compresslevel=5, mtime=0) as file:
        file.write(content)
    return packed.getvalue()


def _match_sheet(log: Log, league: League, fixture: Fixture) -> dict[str, Any]:
    home, away = (league.teams.iloc[club] for club in fixture.clubs)
    squads = league.players[league.players.club.isin(fixture.clubs)]
    roles = squads.role.where(squads.index.isin(log["players"].ravel()), "SUB")
    return {
        "id": fixture.match_id,
        "simulated": True,
        "date_time": f"{fixture.kick_off.isoformat()}Z",
        "competition_edition": {"name": f"Simulated League {league.seed}"},
        "home_team": {"id": int(home.team_id), "name": home.team, "short_name": home.team},
        "away_team": {"id": int(away.team_id), "name": away.team, "short_name": away.team},
        "home_team_score": int(log["goal"][~log["away"]].sum()),
        "away_team_score": int(log["goal"][log["away"]].sum()),
        "home_team_side": ["left_to_right", "right_to_left"],
        "match_periods": [
            {
                "period": period,
                "start_frame": int(log["frame_start"][log["period"] == period][0]),
                "end_frame": int(log["frame_end"][log["period"] == period][-1]) + RUN_ON_FRAMES,
            }
            for period in (1, 2)
        ],
        "pitch_length": int(home.pitch_length),
        "pitch_width": int(2 * TOUCHLINE),
        "players": [
            {
                "id": player.player_id,
                "team_id": player.team_id,
                "short_name": player.player_name,
                "number": player.number,
                "player_role": {"acronym": role},
            }
            for player, role in zip(squads.itertuples(), roles, strict=True)
        ],
    }
