"""Put matches end to end, as the tables of one dataset."""

import ctypes
import dataclasses
import platform
import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from passchoice.data.frames import Frames
from passchoice.data.schema import OPTIONAL, Extract, Id

# Columns that hold the same kind of id. If one match has them as text, every match must.
ID_KINDS = [["match_id"], ["team_id", "opponent_id"], ["player_id", "target_id"]]


def release_memory() -> None:
    """Hand freed memory back to the system, as far as the allocators allow."""
    pa.default_memory_pool().release_unused()
    if sys.platform == "linux" and platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def joined(extracts: dict[Id, Extract]) -> dict[str, Any]:
    """The matches' tables end to end, with each option pointing at its pass's new row.

    This empties `extracts` and drops each kind of table once it is joined, so that a season is
    never in memory twice.
    """
    for names in ID_KINDS:
        if len({pa.types.is_integer(one.passes[names[0]].type) for one in extracts.values()}) > 1:
            extracts |= {key: _with_text_ids(one, names) for key, one in extracts.items()}
    matches, players, passes, options, frames = map(list, zip(*extracts.values(), strict=True))
    extracts.clear()
    first_rows = np.cumsum([0, *map(len, passes[:-1])])

    def join(parts: list, concat: Callable[[list], Any] = _concat) -> Any:
        whole = concat(parts)
        parts.clear()
        release_memory()
        return whole

    tables = {"matches": pd.DataFrame(matches), "players": join(players), "options": None}
    tables["passes"] = _with_blanks(join(passes))
    if all(options):
        offsets = np.repeat(first_rows, [*map(len, options)])
        tables["options"] = join(options).assign(pass_row=lambda rows: rows["pass_row"] + offsets)
    return tables | {"frames": join(frames, Frames.concat)}


def _concat(tables: list[pa.Table]) -> pd.DataFrame:
    pool = pa.system_memory_pool()  # Arrow's own is slow to hand back what it frees
    table = pa.concat_tables(tables, promote_options="permissive").combine_chunks(pool)
    return table.to_pandas(memory_pool=pool)


def _with_blanks(passes: pd.DataFrame) -> pd.DataFrame:
    """Flags and counts that can be missing get the types that pandas has for that."""
    kinds = {
        name: "boolean" if kind == pa.bool_() else "Int64"
        for name, (kind, _) in OPTIONAL.items()
        if kind in (pa.bool_(), pa.int64()) and passes[name].hasnans
    }
    always = dict.fromkeys(["organised_defense", "inside_defensive_shape"], "boolean")
    if pd.api.types.is_integer_dtype(passes["player_id"]):
        always["target_id"] = "Int64"
    return passes.astype(kinds | always)


def _with_text_ids(extract: Extract, names: list[str]) -> Extract:
    def cast(table: pa.Table) -> pa.Table:
        fields = [f.with_type(pa.string()) if f.name in names else f for f in table.schema]
        return table.cast(pa.schema(fields))

    def text(ids: np.ndarray) -> np.ndarray:
        return np.where(ids == -1, -1, ids.astype(str).astype(object))

    match, players, passes, options, frames = extract
    if "match_id" in names:
        match = match | {"match_id": str(match["match_id"])}
    if "player_id" in names:
        frames = dataclasses.replace(
            frames, attacker_ids=text(frames.attacker_ids), defender_ids=text(frames.defender_ids)
        )
    return Extract(match, cast(players), cast(passes), options, frames)
