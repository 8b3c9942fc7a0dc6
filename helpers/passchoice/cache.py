"""Keep slow results on disk. Losing the cache, or any part of it, costs only time."""

import functools
import hashlib
import inspect
import os
import pickle
from collections.abc import Callable
from contextlib import ExitStack, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
from filelock import FileLock
from isal.isal_zlib import crc32

from passchoice.paths import PACKAGE, cache_folder, replacing

P = ParamSpec("P")
T = TypeVar("T")

MAX_FIT_BYTES = 1_000_000_000
_sharing_fits = False


def digest(*parts: object) -> str:
    """A short name for some plain values."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


@functools.cache
def code_digest(*patterns: str) -> str:
    """Changes whenever these source files do, or the libraries that shape their results."""
    files = sorted(file for pattern in patterns for file in PACKAGE.glob(pattern))
    sources = [hashlib.sha256(file.read_bytes()).digest() for file in files]
    return digest(sources, np.__version__, pd.__version__, pa.__version__)


def read(name: str, key: str) -> Any:
    """What was stored under `name` for this `key`; None if it is absent, stale or damaged."""
    try:
        with open(cache_folder() / name, "rb", buffering=0) as file:
            if file.read(len(key)) != key.encode():
                return None
            checksum, payload = file.read(4), file.read()
    except OSError:
        return None
    return pickle.loads(payload) if payload and checksum == _checksum(payload) else None


def write(name: str, key: str, value: object) -> None:
    """Store a value, unless the disk is full or read-only."""
    payload = pickle.dumps(value, protocol=5)
    with suppress(OSError), replacing(cache_folder() / name) as draft:
        draft.write_bytes(key.encode() + _checksum(payload) + payload)


def _checksum(payload: bytes) -> bytes:
    return crc32(payload).to_bytes(4)


def share_fits() -> None:
    """From now on, `remembered` functions share their results with other notebooks."""
    global _sharing_fits
    _sharing_fits = True
    with suppress(OSError):
        _forget_oldest(cache_folder() / "fits")


def _forget_oldest(folder: Path) -> None:
    kept = 0
    for file in sorted(folder.iterdir(), key=os.path.getmtime, reverse=True):
        kept += max(file.stat().st_size, 100_000)  # the floor bounds the number of files too
        if kept > MAX_FIT_BYTES:
            file.unlink()


def remembered(function: Callable[P, T]) -> Callable[P, T]:
    """Let chapters share a pure function's results, keyed by its arguments' content.

    Outside a chapter this does nothing, and the function touches no file.
    """
    if not function.__module__.startswith("passchoice."):
        return function  # we could not tell when its code changed

    @functools.wraps(function)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> T:
        if not _sharing_fits:
            return function(*args, **kwargs)
        call = inspect.signature(function).bind(*args, **kwargs)
        call.apply_defaults()
        key = digest(
            function.__module__,
            function.__qualname__,
            code_digest("**/*.py"),
            _model_libraries(),
            _content(call.arguments),
        )
        name = f"fits/{key}"
        with ExitStack() as held:
            # A chapter that wants what another is fitting waits for it.
            with suppress(OSError):
                (cache_folder() / "fits").mkdir(parents=True, exist_ok=True)
                held.enter_context(FileLock(cache_folder() / f"{name}.lock"))
            result = read(name, key)
            if result is None:
                result = function(*args, **kwargs)
                write(name, key, result)
        return result

    return wrapper


@functools.cache
def _model_libraries() -> list[str]:
    versions = []
    for name in ("scipy", "scikit-learn", "statsmodels", "xgboost", "xgboost-cpu"):
        with suppress(ImportError):
            versions.append(version(name))
    return versions


def _content(value: Any) -> object:
    """A value reduced to something small that is equal whenever the content is."""
    if isinstance(value, pd.Series):
        value = value.to_frame()
    if isinstance(value, pd.DataFrame):
        rows = pd.util.hash_pandas_object(value).to_numpy()
        return list(value), [repr(kind) for kind in value.dtypes], _content(rows)
    if isinstance(value, dict):
        return [(name, _content(item)) for name, item in value.items()]
    if isinstance(value, list | tuple):
        return [_content(item) for item in value]
    if hasattr(value, "cache_key"):
        return value.cache_key
    if isinstance(value, str):
        return value
    return hashlib.sha256(pickle.dumps(value)).hexdigest()
