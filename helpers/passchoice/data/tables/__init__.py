"""Plain tables from any provider, and kloppy's objects, which come in through them."""

import dataclasses
import re
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd

from passchoice.data.schema import Extract, Found, Id, Source

NEEDED = ("players", "tracking", "passes")
LAYOUT = "a folder a match, named by its id, with players, tracking and passes as .csv or .parquet"
_NAME = re.compile(r"(players|tracking|passes|match)\.(?:csv|csv\.gz|parquet)", re.I)


@dataclasses.dataclass(frozen=True)
class TableFiles(Source):
    """The tables of one match."""

    match_id: Id
    players: Path
    tracking: Path
    passes: Path
    match: Path | None = None

    def read(self) -> Extract:
        from passchoice.data.tables.extract import extract_match

        return extract_match(self)

    def filmed(self) -> np.ndarray:
        from passchoice.data.tables.clips import filmed

        return filmed(self)

    def film(self, frames: np.ndarray, team_id: Id, period: int) -> pd.DataFrame:
        from passchoice.data.tables.clips import clip

        return clip(self, frames, team_id, period)


def is_table(path: Path) -> bool:
    """Would this file be taken for a table of the match in its folder?"""
    return bool(_NAME.fullmatch(path.name)) and any(find([path, *path.parent.glob("*")]))


def find(paths: list[Path]) -> Found:
    """Every copy of each complete match among these files, and what each of the others lacks."""
    folders: dict[Path, dict[str, list[Path]]] = defaultdict(lambda: defaultdict(list))
    for path in paths:
        if name := _NAME.fullmatch(path.name):
            folders[path.parent][name[1].lower()].append(path)

    matches: dict[Id, list[Source]] = {}
    incomplete: dict[Id, str] = {}
    for folder in sorted(folders, key=lambda folder: folder.name.zfill(20)):
        files, is_number = folders[folder], re.fullmatch(r"0|[1-9][0-9]{0,17}", folder.name)
        match_id: Id = int(folder.name) if is_number else folder.name
        missing = [kind for kind in NEEDED if kind not in files]
        if not missing:
            matches.setdefault(match_id, []).extend(
                TableFiles(match_id, **{kind: of[copy % len(of)] for kind, of in files.items()})
                for copy in range(max(map(len, files.values())))
            )
        # A list of players alone, or a saved pass table, is not part of a match.
        elif "tracking" in files or len(missing) == 1:
            incomplete[match_id] = (
                f"{folder} has no {' or '.join(missing)} table. "
                f"Add {missing[0]}.csv or {missing[0]}.parquet."
            )
    return matches, {key: problem for key, problem in incomplete.items() if key not in matches}
