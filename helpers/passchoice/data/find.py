"""Find the matches under a folder, by the names of their files."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from passchoice import cache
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
MAX_FILES = 500_000
OLD_FORMAT = (
    "is in SkillCorner's 2020 format, which has no dynamic events and so cannot give PTR. "
    "Use a newer export, or `--data open`."
)


class MatchFiles(NamedTuple):
    """The three files of one match."""

    events: Path
    match: Path
    tracking: Path

    def stamp(self) -> str:
        """Changes whenever a file does, or the code that reads them."""
        states = []
        for path in self:
            with suppress(OSError):  # reading it will say what is wrong
                stat = path.stat()
                # A copy can restore the modification time, but not the inode's change time.
                states.append((stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino))
        return cache.digest(states, cache.code_digest("data/*.py", "columns.py", "spatial.py"))


def find_matches(folder: Path) -> tuple[dict[int, list[MatchFiles]], dict[int, str]]:
    """Every copy of each complete match, and what each incomplete match lacks, by match id."""
    if not folder.is_dir():
        cause = "is a file, not a folder" if folder.exists() else "does not exist"
        raise DataError(f'{folder} {cause}. Give "sample", "open" or a folder of matches.')
    found: dict[int, dict[str, list[Path]]] = defaultdict(lambda: defaultdict(list))
    old_format = None
    for path in _walk(folder):
        if path.name.startswith("structured_data.json"):
            old_format = path
        for kind, pattern in _PATTERNS:
            if name := pattern.fullmatch(path.name):
                found[int(name[1])][kind].append(path)
    if not found and old_format:
        raise DataError(f"{old_format} {OLD_FORMAT}")
    if not found:
        raise DataError(
            f"{folder} holds no matches. Each needs three files, plain or gzipped, in any "
            f"subfolder: {'; '.join(_expected(kind, '<id>') for kind in NAMES)}."
        )

    matches, incomplete = {}, {}
    for match_id, paths in sorted(found.items()):
        if missing := [kind for kind in NAMES if kind not in paths]:
            present = next(iter(paths.values()))[0]
            incomplete[match_id] = (
                f"{present} has no {' or '.join(missing)} file to go with it. "
                f"Add {', and '.join(_expected(kind, match_id) for kind in missing)}."
            )
        else:
            copies = max(len(paths[kind]) for kind in NAMES)
            matches[match_id] = [
                MatchFiles(*(paths[kind][copy % len(paths[kind])] for kind in NAMES))
                for copy in range(copies)
            ]
    return matches, incomplete


def is_match_file(path: Path) -> bool:
    """Would a file of this name be taken for one of a match's three?"""
    return any(pattern.fullmatch(path.name) for _, pattern in _PATTERNS)


def _expected(kind: str, match_id: object) -> str:
    return " or ".join(name.format(match_id) for name in NAMES[kind])


def _walk(folder: Path) -> Iterator[Path]:
    """The files under a folder, in a fixed order, through links but never round a loop."""

    def refuse(error: OSError) -> None:
        raise DataError(
            f"{error.filename} cannot be listed: {error.strerror}. "
            "Make it readable, or give a folder that does not contain it."
        )

    seen, count = set(), 0
    for parent, subfolders, names in os.walk(folder, onerror=refuse, followlinks=True):
        if (real := os.path.realpath(parent)) in seen:
            subfolders.clear()
            continue
        seen.add(real)
        subfolders[:] = sorted(name for name in subfolders if not _is_system_folder(name))
        count += len(names) + 1
        if count > MAX_FILES:
            raise DataError(
                f"{folder} holds more than {MAX_FILES:,} files. Give the matches' own folder."
            )
        yield from (Path(parent, name) for name in sorted(names))


def _is_system_folder(name: str) -> bool:
    return name.startswith((".", "$")) or name in ("lost+found", "System Volume Information")
