"""A set of matches, read once and held in memory, from which any threshold's tables are quick."""

import ctypes
import dataclasses
import functools
import os
import platform
import re
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from passchoice import cache
from passchoice.data.extract import Extract
from passchoice.data.find import MatchFiles, find_matches
from passchoice.data.frames import Frames
from passchoice.data.reading import read_matches
from passchoice.errors import DataError
from passchoice.paths import SAMPLE


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Some matches, before any threshold is applied.

    Attributes:
        source: "sample", "open", or the folder's full path: what opens the same data again.
        folder: Where the files are.
        files: Each match's three files, by match id.
        skipped: What is wrong with each match that `skip_bad` left out.
        matches: One row a match.
        players: One row for each player in each match.
    """

    source: str
    folder: Path
    files: dict[int, MatchFiles]
    skipped: dict[int, str]
    matches: pd.DataFrame
    players: pd.DataFrame
    passes: pd.DataFrame
    options: pd.DataFrame
    frames: Frames
    stamps: dict[int, str]

    def __repr__(self) -> str:
        return f"<Dataset: {self.label}>"

    @property
    def name(self) -> str:
        """The source without the path that leads to it."""
        return Path(self.source).name or "data"

    @property
    def is_private(self) -> bool:
        """Did it come from a user's own folder, whose licence we cannot know?"""
        return self.source not in ("sample", "open")

    @property
    def simulated(self) -> bool:
        """Was any of the matches made up by the simulator?"""
        return bool(self.matches["simulated"].any())

    @property
    def interpolated(self) -> bool:
        """Are these real matches in which some positions are estimates, not detections?"""
        return not self.simulated and bool(self.matches["estimated_share"].any())

    @property
    def label(self) -> str:
        """The data in a few words, such as "30 simulated matches"."""
        count = len(self.matches)
        matches = "match" if count == 1 else "matches"
        if self.simulated:
            return f"{count:,} simulated {matches}"
        competitions = self.matches["competition"].unique()
        # SkillCorner writes "AUS - A-League - 2024/2025".
        short = re.sub(r"^[A-Z]{3} - ", "", competitions[0]).replace(" - ", " ")
        source = short if len(competitions) == 1 else f"{len(competitions)} competitions"
        return f"{count:,} {matches} of {source}"

    @property
    def credit(self) -> str:
        """Whose data it is, short enough to go under a figure."""
        if self.simulated:
            return "Simulated data."
        return "Data: SkillCorner" + (
            "; tracking partly interpolated." if self.interpolated else "."
        )

    @property
    def cache_key(self) -> str:
        """Equal for two datasets only if they were read from the same files."""
        return cache.digest(self.stamps)

    def is_current(self, data: Data) -> bool:
        """Would opening `data` now give these same matches, with none left out?"""
        if isinstance(data, Dataset) or _source(data)[0] != self.source:
            return False
        found, incomplete = find_matches(self.folder)
        return not incomplete and _stamps(found) == self.stamps

    @functools.cached_property
    def _keys(self) -> pd.MultiIndex:
        return pd.MultiIndex.from_frame(self.passes[["match_id", "event_id"]])

    def locate(self, rows: pd.DataFrame) -> np.ndarray:
        """The row number, among all the passes, of each (`match_id`, `event_id`) in a table."""
        found = self._keys.get_indexer(pd.MultiIndex.from_frame(rows[["match_id", "event_id"]]))
        if (found < 0).any():
            raise DataError(
                f"{(found < 0).sum():,} of these passes are not among the {self.label}. "
                "Give the data that the table was made from."
            )
        return found

    def subset(self, match_ids: Iterable[int]) -> Dataset:
        """The same data with only these matches."""
        ids = _checked_ids(match_ids, self.files, self.folder)
        keep = self.passes["match_id"].isin(ids).to_numpy()
        options = self.options[keep[self.options["pass_row"]]].reset_index(drop=True)
        return dataclasses.replace(
            self,
            files={match_id: self.files[match_id] for match_id in ids},
            stamps={match_id: self.stamps[match_id] for match_id in ids},
            matches=self.matches[self.matches["match_id"].isin(ids)].reset_index(drop=True),
            players=self.players[self.players["match_id"].isin(ids)].reset_index(drop=True),
            passes=self.passes[keep].reset_index(drop=True),
            options=options.assign(pass_row=(keep.cumsum() - 1)[options["pass_row"]]),
            frames=self.frames.take(np.flatnonzero(keep)),
        )


Data = Dataset | str | os.PathLike[str]


def open_dataset(
    data: Data = "sample",
    skip_bad: bool = False,
    matches: Iterable[int] | None = None,
    *,
    jobs: int | None = None,
    executor: Executor | None = None,
) -> Dataset:
    """Read matches once, to make tables from at many thresholds. Arguments as for `load_passes`.

    `matches` picks some of them by id. Every bad match is reported, not just the first.
    """
    if isinstance(data, Dataset):
        return data if matches is None else data.subset(matches)
    source, folder = _source(data)
    found, bad = find_matches(folder)
    if matches is not None:
        ids = _checked_ids(matches, found | bad, folder)
        found = {match_id: found[match_id] for match_id in ids if match_id in found}
        bad = {match_id: bad[match_id] for match_id in ids if match_id in bad}
    stamps = _stamps(found)
    good, unreadable = read_matches(found, jobs, executor)
    bad = dict(sorted((bad | unreadable).items()))
    if bad and not (skip_bad and good):
        raise DataError(_report(bad, len(good)))

    files = {match_id: found[match_id][0] for match_id in good}
    stamps = {match_id: stamps[match_id] for match_id in good}
    return Dataset(source, folder, files, skipped=bad, stamps=stamps, **_joined(good))


def release_memory() -> None:
    """Hand freed memory back to the system, as far as the allocators allow."""
    pa.default_memory_pool().release_unused()
    if sys.platform == "linux" and platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def _source(data: str | os.PathLike[str]) -> tuple[str, Path]:
    if data == "sample":
        return "sample", SAMPLE
    if data == "open":
        from passchoice.data.fetch import fetch

        return "open", fetch()
    folder = Path(data).expanduser().resolve()
    return str(folder), folder


def _stamps(found: dict[int, list[MatchFiles]]) -> dict[int, str]:
    return {match_id: "".join(map(MatchFiles.stamp, copies)) for match_id, copies in found.items()}


def _checked_ids(wanted: Iterable[int], known: Iterable[int], folder: Path) -> list[int]:
    ids = sorted({int(match_id) for match_id in wanted})
    if not ids:
        raise DataError("No matches were picked. Give at least one match id.")
    if missing := sorted(set(ids) - set(known)):
        raise DataError(f"{folder} has no match {missing[0]}. Pick ids that are in that folder.")
    return ids


def _report(bad: dict[int, str], good: int) -> str:
    if len(bad) == 1 and not good:
        return next(iter(bad.values()))
    lines = [f"{len(bad):,} of the {len(bad) + good:,} matches cannot be used:"]
    lines += [f"- {match_id}: {problem}" for match_id, problem in bad.items()]
    if good:
        lines += ["Mend these, or leave them out with --skip-bad (in Python, skip_bad=True)."]
    return "\n".join(lines)


def _concat(tables: list[pa.Table]) -> pd.DataFrame:
    pool = pa.system_memory_pool()  # Arrow's own is slow to hand back what it frees
    table = pa.concat_tables(tables, promote_options="permissive").combine_chunks(pool)
    return table.to_pandas(memory_pool=pool)


def _joined(extracts: dict[int, Extract]) -> dict:
    """The matches' tables end to end, with each option pointing at its pass's new row.

    This empties `extracts` and drops each kind of table once it is joined, so that a season is
    never in memory twice.
    """
    matches, players, passes, options, frames = map(list, zip(*extracts.values(), strict=True))
    extracts.clear()
    first_rows = np.cumsum([0, *map(len, passes[:-1])])
    offsets = np.repeat(first_rows, [*map(len, options)])

    def join(parts: list, concat: Callable[[list], Any] = _concat) -> Any:
        whole = concat(parts)
        parts.clear()
        release_memory()
        return whole

    flags = dict.fromkeys(["organised_defense", "inside_defensive_shape"], "boolean")
    tables = {
        "matches": pd.DataFrame(matches),
        "players": join(players),
        "passes": join(passes).astype(flags),
        "options": join(options),
        "frames": join(frames, Frames.concat),
    }
    tables["options"]["pass_row"] += offsets
    return tables
