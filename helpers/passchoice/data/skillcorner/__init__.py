"""SkillCorner's matches: three files each, with its own valued options."""

import dataclasses
import re
from collections import defaultdict
from pathlib import Path

import numpy as np
import pandas as pd

from passchoice.data.match import read_match
from passchoice.data.schema import Extract, Found, Id, Source
from passchoice.data.tracking import filmed_frames, read_frames
from passchoice.errors import DataError

# Each file's name in the open data, and in a licensed export.
NAMES = {
    "events": ("{}_dynamic_events.csv", "match_{}_events.csv"),
    "match": ("{}_match.json", "match_{}_data.json"),
    "tracking": ("{}_tracking_extrapolated.jsonl", "match_{}_tracking.json"),
}
_PATTERNS = [
    (kind, re.compile(re.sub(r"\.jsonl?", ".jsonl?", name).format(r"(\d+)") + r"(\.gz)?", re.I))
    for kind, names in NAMES.items()
    for name in names
]


def _expected(kind: str, match_id: object) -> str:
    return " or ".join(name.format(match_id) for name in NAMES[kind])


LAYOUT = "SkillCorner's three files a match, plain or gzipped: " + "; ".join(
    _expected(kind, "<id>") for kind in NAMES
)


@dataclasses.dataclass(frozen=True)
class MatchFiles(Source):
    """The three files of one match."""

    match_id: int
    events: Path
    match: Path
    tracking: Path

    def read(self) -> Extract:
        from passchoice.data.skillcorner.extract import extract_match

        return extract_match(self)

    def filmed(self) -> np.ndarray:
        return filmed_frames(self.tracking)

    def film(self, frames: np.ndarray, team_id: Id, period: int) -> pd.DataFrame:
        tracking = read_frames(self.tracking, frames)
        sign = read_match(self.match).attack_sign(team_id, period)
        return tracking.assign(x=tracking["x"] * sign, y=tracking["y"] * sign)


def find(paths: list[Path]) -> Found:
    """Every copy of each complete match among these files, and what each of the others lacks."""
    found: dict[int, dict[str, list[Path]]] = defaultdict(lambda: defaultdict(list))
    for path in paths:
        for kind, pattern in _PATTERNS:
            if name := pattern.fullmatch(path.name):
                found[int(name[1])][kind].append(path)
    if not found and (old := [path for path in paths if path.name.startswith("structured_data.j")]):
        raise DataError(
            f"{old[0]} is in SkillCorner's 2020 format, which has no dynamic events and so cannot "
            "give PTR. Use a newer export, or `--data open`."
        )

    matches: dict[Id, list[Source]] = {}
    incomplete: dict[Id, str] = {}
    for match_id, files in sorted(found.items()):
        if missing := [kind for kind in NAMES if kind not in files]:
            present = next(iter(files.values()))[0]
            incomplete[match_id] = (
                f"{present} has no {' or '.join(missing)} file to go with it. "
                f"Add {', and '.join(_expected(kind, match_id) for kind in missing)}."
            )
        else:
            copies = max(len(files[kind]) for kind in NAMES)
            matches[match_id] = [
                MatchFiles(match_id, *(files[kind][copy % len(files[kind])] for kind in NAMES))
                for copy in range(copies)
            ]
    return matches, incomplete
