"""Keep slow results on disk. Losing the cache, or any part of it, costs only time.

joblib.Memory will not do: it sees only a function's own source, and unpickles whatever it finds.
"""

import functools
import os
import pickle
import stat
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import pandas as pd
from filelock import FileLock
from isal.isal_zlib import crc32

from passchoice.keys import code_digest as code_digest
from passchoice.keys import digest as digest
from passchoice.keys import key_of
from passchoice.paths import cache_folder, replacing

MAX_FIT_BYTES = 1_000_000_000
MAX_HELD_BYTES = 60_000_000
_sharing_fits = False


def read(name: str, key: str) -> Any:
    """What was stored under `name` for this `key`; None if absent, stale, damaged or not ours."""
    try:
        with open(_private(name), "rb", buffering=0) as file:
            if not _is_ours_alone(os.fstat(file.fileno())) or file.read(len(key)) != key.encode():
                return None
            checksum, payload = file.read(4), file.read()
    except OSError:
        return None
    return pickle.loads(payload) if payload and checksum == _checksum(payload) else None


def write(name: str, key: str, value: object) -> None:
    """Store a value, unless the disk is full or read-only."""
    payload = pickle.dumps(value, protocol=5)
    with suppress(OSError):
        path = _private(name)
        path.unlink(missing_ok=True)  # or the new entry would take on its permissions
        with replacing(path) as draft:
            draft.touch(0o600)
            with open(draft, "wb") as file:
                file.writelines([key.encode(), _checksum(payload), payload])


def _checksum(payload: bytes) -> bytes:
    return crc32(payload).to_bytes(4)


def _is_ours_alone(status: os.stat_result) -> bool:
    """Can nobody else write to it? Windows keeps a user's cache folder private by itself."""
    if sys.platform == "win32":
        return True
    return status.st_uid == os.geteuid() and not status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)


def _private(name: str) -> Path:
    """An entry's path, in a folder closed to others: it holds licensed data, and pickles run."""
    root = cache_folder()
    root.mkdir(0o700, parents=True, exist_ok=True)
    if not _is_ours_alone(root.stat()):
        for folder in filter(Path.is_dir, [root / "matches", root / "fits"]):
            with suppress(OSError):
                _closed(folder)  # the first release left these open
        root = _closed(root / f"user-{os.geteuid()}")
    path = root / name
    return _closed(path.parent) / path.name


def _closed(folder: Path) -> Path:
    folder.mkdir(0o700, exist_ok=True)
    if sys.platform != "win32":
        status = folder.lstat()
        if status.st_uid != os.geteuid() or folder.is_symlink():
            raise PermissionError(f"{folder} is not this user's own.")
        if status.st_mode & 0o077:
            folder.chmod(0o700)
    return folder


def share_fits() -> None:
    """From now on, `remembered` functions share their results with other notebooks."""
    global _sharing_fits
    _sharing_fits = True
    with suppress(OSError):
        _forget_oldest(_private("fits/any").parent)


def _forget_oldest(folder: Path) -> None:
    kept = 0
    for file in sorted(folder.iterdir(), key=os.path.getmtime, reverse=True):
        kept += max(file.stat().st_size, 100_000)  # the floor bounds the number of files too
        if kept > MAX_FIT_BYTES:
            file.unlink()


def remembered[**P, T](function: Callable[P, T]) -> Callable[P, T]:
    """Let chapters share a pure function's results, keyed by its arguments and the helper's code.

    Outside a chapter this does nothing, and the function touches no file.
    """
    if not function.__module__.startswith("passchoice."):
        return function  # we could not tell when its code changed

    @functools.wraps(function)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> T:
        if not (key := _sharing_fits and key_of(function, *args, **kwargs)):
            return function(*args, **kwargs)
        name = f"fits/{key}"
        with ExitStack() as stack:
            # A chapter that wants what another is fitting waits for it.
            with suppress(OSError):
                stack.enter_context(FileLock(_private(f"{name}.lock"), mode=0o600))
            result = read(name, key)
            if result is None:
                result = function(*args, **kwargs)
                write(name, key, result)
        return result

    return wrapper


def held[**P](function: Callable[P, pd.DataFrame]) -> Callable[P, pd.DataFrame]:
    """Like `remembered`, for tables that are quick to make but big: the last few stay in memory."""
    tables: dict[str, pd.DataFrame] = {}
    sizes: dict[str, int] = {}

    @functools.wraps(function)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> pd.DataFrame:
        if not (key := _sharing_fits and key_of(function, *args, **kwargs)):
            return function(*args, **kwargs)
        tables[key] = table = tables.pop(key) if key in tables else function(*args, **kwargs)
        sizes[key] = sizes.get(key) or table.memory_usage().sum()
        while sum(sizes[name] for name in tables) > MAX_HELD_BYTES:
            del tables[next(iter(tables))]
        return table.copy() if key in tables else table

    return wrapper
