"""Keep slow results on disk. Losing the cache, or any part of it, costs only time.

joblib.Memory will not do: it sees only a function's own source, and unpickles whatever it finds.
"""

import functools
import hashlib
import inspect
import os
import pickle
import re
import stat
import sys
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from filelock import FileLock
from isal.isal_zlib import crc32

from passchoice.paths import PACKAGE, cache_folder, replacing

MAX_FIT_BYTES = 1_000_000_000
# No remembered result depends on these parts of the package.
_NOT_IN_FITS = re.compile(r"_.*|(cache|chapter|cli|course|page|plots|reports|simulate)(\..*)?")
_sharing_fits = False


def digest(*parts: object) -> str:
    """A short name for some plain values."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


@functools.cache
def code_digest(*patterns: str) -> str:
    """Changes whenever these files do, any file in these folders, or the main libraries."""
    found = [path for pattern in patterns for path in PACKAGE.glob(pattern)]
    files = sorted(file for path in found for file in (path, *path.rglob("*")) if file.is_file())
    sources = [hashlib.sha256(f.read_bytes()).digest() for f in files if f.suffix != ".pyc"]
    return digest(sources, np.__version__, pd.__version__, pa.__version__)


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
            draft.write_bytes(key.encode() + _checksum(payload) + payload)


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
        if not _sharing_fits:
            return function(*args, **kwargs)
        call = inspect.signature(function).bind(*args, **kwargs)
        call.apply_defaults()
        try:
            parts = _content(call.arguments), _as_loaded(), _on_disk()
        except _Unknowable:
            return function(*args, **kwargs)
        key = digest(function.__module__, function.__qualname__, *parts)
        name = f"fits/{key}"
        with ExitStack() as held:
            # A chapter that wants what another is fitting waits for it.
            with suppress(OSError):
                held.enter_context(FileLock(_private(f"{name}.lock"), mode=0o600))
            result = read(name, key)
            if result is None:
                result = function(*args, **kwargs)
                write(name, key, result)
        return result

    return wrapper


class _Unknowable(Exception):
    """A user's own function is involved, which may read any of their variables."""


def _parts() -> list[str]:
    return sorted(path.name for path in PACKAGE.iterdir() if not _NOT_IN_FITS.fullmatch(path.name))


@functools.cache
def _on_disk() -> list[str]:
    versions = [code_digest(*_parts())]
    for name in ("scipy", "scikit-learn", "statsmodels", "xgboost", "xgboost-cpu"):
        with suppress(ImportError):
            versions.append(version(name))
    return versions


@functools.cache
def _modules() -> list[Any]:
    files = [file for part in _parts() for file in (PACKAGE / part, *(PACKAGE / part).rglob("*"))]
    paths = [f.relative_to(PACKAGE.parent).with_suffix("") for f in files if f.suffix == ".py"]
    modules = []
    for path in sorted(paths):
        with suppress(ImportError):  # one that needs an optional library
            modules.append(import_module(".".join(path.parts).removesuffix(".__init__")))
    return modules


def _as_loaded() -> list[object]:
    """The helper's constants and functions as they are now, which a notebook may have changed."""
    owners = _modules() + [
        value
        for module in _modules()
        for value in vars(module).values()
        if isinstance(value, type) and value.__module__ == module.__name__
    ]
    return [
        (name, _content(value))
        for owner in owners
        for name, value in vars(owner).items()
        if name.isupper() or isinstance(value, FunctionType)
    ]


def _content(value: Any) -> object:
    """A value reduced to something small that is equal whenever the content is."""
    match value:
        case str() | int() | float() | None:
            return value
        case pd.Series():
            return _content(value.to_frame())
        case pd.DataFrame():
            rows = pd.util.hash_pandas_object(value).to_numpy()
            return list(value), [repr(kind) for kind in value.dtypes], _content(rows)
        case Mapping():
            return [(name, _content(item)) for name, item in value.items()]
        case list() | tuple():
            return [_content(item) for item in value]
        case set() | frozenset():
            return sorted(repr(_content(item)) for item in value)
        case functools.partial():
            return _content((value.func, value.args, value.keywords))
        case FunctionType():
            return _function(value)
        case _ if hasattr(value, "cache_key"):
            return value.cache_key
    try:
        return hashlib.sha256(pickle.dumps(value)).hexdigest()
    except (pickle.PicklingError, TypeError) as error:
        raise _Unknowable from error


def _function(function: FunctionType) -> object:
    home = str(function.__module__)
    package = home.partition(".")[0]
    if package == "passchoice":
        inner = inspect.unwrap(function)
        return _code(inner.__code__), _content((inner.__defaults__, inner.__kwdefaults__))
    file = getattr(sys.modules.get(home), "__file__", "")
    if package in sys.stdlib_module_names or "-packages" in str(file):
        return home, function.__qualname__
    raise _Unknowable


@functools.cache
def _code(code: CodeType) -> str:
    constants = [_code(c) if isinstance(c, CodeType) else _content(c) for c in code.co_consts]
    return digest(code.co_code, code.co_names, constants)
