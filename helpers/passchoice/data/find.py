"""Find the matches under a folder, by the names of their files."""

import os
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from passchoice.data import skillcorner, tables
from passchoice.data.schema import Found
from passchoice.errors import DataError

# Each has `find(paths)` and `LAYOUT`. Providers are never mixed: the first with a match is read.
READERS = ["skillcorner", "statsbomb", "tables"]
MAX_FILES = 500_000


def find_matches(folder: Path) -> Found:
    """Every copy of each complete match, and what each incomplete match lacks, by match id."""
    if not folder.is_dir():
        cause = "is a file, not a folder" if folder.exists() else "does not exist"
        raise DataError(f'{folder} {cause}. Give "sample", "open" or a folder of matches.')
    paths, layouts = list(_walk(folder)), []
    partial: Found | None = None
    for name in READERS:
        reader = import_module(f"passchoice.data.{name}")
        matches, incomplete = reader.find(paths)
        if matches:
            return matches, incomplete
        if incomplete and not partial:
            partial = matches, incomplete
        layouts.append(f"- {reader.LAYOUT}")
    if partial:
        return partial
    raise DataError("\n".join([f"{folder} holds no matches. In any subfolder, put:", *layouts]))


def is_match_file(path: Path) -> bool:
    """Would a file of this name be taken for one of a match's own?"""
    return any(skillcorner.find([path])) or tables.is_table(path)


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
