"""Read a few frames out of a large tracking file, without decoding the rest."""

import io
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from passchoice.data.files import DOWNLOAD_AGAIN, MB, opened, too_large
from passchoice.data.schema import BALL
from passchoice.errors import DataError

FPS = 10
MAX_BYTES = 1000 * MB
MAX_LINES = 1_000_000
BLOCK = 400_000  # bytes read at a time


class _Ball(msgspec.Struct, gc=False):
    x: float | None = None
    y: float | None = None


class _Player(msgspec.Struct, gc=False):
    x: float | None
    y: float | None
    player_id: int | None
    is_detected: bool | None = None


class _Frame(msgspec.Struct, gc=False):
    frame: int
    player_data: list[_Player] | None
    ball_data: _Ball | None = None


_decode = msgspec.json.Decoder(_Frame, strict=False).decode
_NUMBER = re.compile(rb'"frame"\s*:\s*"?(\d{1,18})')
_HAS_PLAYERS = re.compile(rb'"player_data"\s*:\s*\[\s*\{')


def read_frames(path: Path | str, frames: Iterable[int]) -> pd.DataFrame:
    """The wanted frames, with a row for each player and one for the ball (`player_id` -1).

    Columns are frame, player_id, x, y and detected. Positions are the file's own: metres from the
    centre spot, not turned. A frame that is absent or empty has no rows.
    """
    path = Path(path)
    wanted = np.unique(np.fromiter(frames, dtype=np.int64)).tolist()
    with _explained(path):
        found = _pick(path, wanted, count_lines=True)
        if found is None:
            found = _pick(path, wanted, count_lines=False) or {}

    squads = [frame.player_data or [] for frame in found.values()]
    players = [player for squad in squads for player in squad]
    balls = [frame.ball_data or _Ball() for frame in found.values()]
    everyone: list[Any] = players + balls
    numbers = np.array(list(found), dtype=np.int64)
    columns = {
        "frame": np.append(np.repeat(numbers, [len(squad) for squad in squads]), numbers),
        "player_id": np.array([p.player_id for p in players] + [BALL] * len(balls), dtype=float),
        "x": np.array([one.x for one in everyone], dtype=float),
        "y": np.array([one.y for one in everyone], dtype=float),
        "detected": np.array(
            [p.is_detected is not False for p in players] + [True] * len(balls), dtype=bool
        ),
    }
    keep = np.flatnonzero(~np.isnan(columns["x"] + columns["y"] + columns["player_id"]))
    keep = keep[np.argsort(columns["frame"][keep], kind="stable")]
    columns = {name: values[keep] for name, values in columns.items()}
    return pd.DataFrame(columns | {"player_id": columns["player_id"].astype(np.int64)}, copy=False)


def filmed_frames(path: Path) -> np.ndarray:
    """The numbers of the frames that list any players."""
    with _explained(path):
        records = (record for batch in _batches(path) for record in batch)
        return np.array([_number(record) for record in records if _HAS_PLAYERS.search(record)])


def _pick(path: Path, wanted: list[int], count_lines: bool) -> dict[int, _Frame] | None:
    """Decode the wanted frames.

    Where a batch's first and last frames show that it runs without a gap, `count_lines` goes
    straight to the wanted lines. The result is None if that ever lands on the wrong frame.
    """
    found: dict[int, _Frame] = {}
    lookup = set(wanted)
    for batch in _batches(path):
        first, last = _number(batch[0]), _number(batch[-1])
        if count_lines and first >= 0 and last - first == len(batch) - 1:
            inside = wanted[bisect_left(wanted, first) : bisect_right(wanted, last)]
            picks = [(number, batch[number - first]) for number in inside]
        else:
            picks = [(number, record) for record in batch if (number := _number(record)) in lookup]
        for number, record in picks:
            if count_lines and _number(record) != number:
                return None
            frame = _decode(record)
            if found.setdefault(number, frame) != frame:
                raise DataError(
                    f"{path} has two different frames numbered {number}. "
                    "Give each match a tracking file of its own."
                )
    return found


def _number(record: Any) -> int:
    if number := _NUMBER.search(record):
        return int(number[1])
    return _decode(record).frame if bytes(record).strip() else -1


def _batches(path: Path) -> Iterator[list[Any]]:
    """The file's frames, still as bytes, a few hundred at a time."""
    with opened(path, MAX_BYTES) as file:
        if file.peek(1).lstrip().startswith(b"["):
            content = bytearray()
            while block := file.read(BLOCK):
                content += block
            # Raw finds where each element ends without building it.
            records = msgspec.json.decode(content, type=list[msgspec.Raw])
            batches: Iterable[list[Any]] = (
                records[start : start + 500] for start in range(0, len(records), 500)
            )
        else:
            batches = _lines(file)
        count, last = 0, b""
        for batch in batches:
            count += len(batch)
            if count > MAX_LINES:
                raise too_large(path, f"{MAX_LINES:,} frames")
            last = bytes(batch[-1])
            yield batch
        if last.strip():
            _decode(last)  # a cut-off download ends in half a frame


def _lines(file: io.BufferedReader) -> Iterator[list[bytes]]:
    while block := file.read(BLOCK):
        lines = io.BytesIO(block).readlines()  # twice as fast as the file's own `readlines`
        if not block.endswith(b"\n"):
            lines[-1] += file.readline()
        yield lines


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except msgspec.ValidationError as error:
        if "missing required field `player_data`" in str(error):
            raise DataError(
                f"{path} has no `player_data`, so it is SkillCorner's version 2 tracking or older. "
                "Export it again as version 3 (data_version=3), which goes with dynamic events."
            ) from error
        raise DataError(
            f"{path} is not SkillCorner tracking that we can use: {error}. {DOWNLOAD_AGAIN}"
        ) from error
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise DataError(
            f"{path} is cut off, or is neither JSON Lines nor one JSON array ({error}). "
            f"{DOWNLOAD_AGAIN}"
        ) from error
