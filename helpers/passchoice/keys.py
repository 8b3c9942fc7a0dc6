"""Name a call by all that could change its result: its arguments, and the helper's code."""

import functools
import hashlib
import inspect
import pickle
import re
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from importlib import import_module
from importlib.metadata import version
from types import CodeType, FunctionType
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from isal.isal_zlib import crc32

from passchoice.paths import PACKAGE

# No remembered result depends on these parts of the package, but through a dataset's own key.
_NOT_IN_FITS = re.compile(
    r"_.*|(cache|chapter|cli|course|data|keys|page|plots|reports|simulate)(\..*)?"
)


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


def key_of(function: Callable, *args: Any, **kwargs: Any) -> str | None:
    """None if the call cannot be named, as when a user's own function is involved."""
    call = inspect.signature(function).bind(*args, **kwargs)
    call.apply_defaults()
    try:
        parts = _content(call.arguments), as_loaded(*_parts()), _on_disk()
    except _Unknowable:
        return None
    return digest(function.__module__, function.__qualname__, *parts)


class _Unknowable(Exception):
    """A user's own function is involved, which may read any of their variables."""


@functools.cache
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
def _modules(*parts: str) -> list[Any]:
    files = [file for part in parts for file in (PACKAGE / part, *(PACKAGE / part).rglob("*"))]
    paths = [f.relative_to(PACKAGE.parent).with_suffix("") for f in files if f.suffix == ".py"]
    modules = []
    for path in sorted(paths):
        with suppress(ImportError):  # one that needs an optional library
            modules.append(import_module(".".join(path.parts).removesuffix(".__init__")))
    return modules


def as_loaded(*parts: str) -> list[object]:
    """These parts' constants and functions as they are now, which a notebook may have changed."""
    owners = _modules(*parts) + [
        value
        for module in _modules(*parts)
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
        case FunctionType():
            return _function(value)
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
        case _ if hasattr(value, "cache_key"):
            return value.cache_key, _checksums(value.passes, value.options, value.frames.arrays())
    try:
        return hashlib.sha256(pickle.dumps(value)).hexdigest()
    except (pickle.PicklingError, TypeError) as error:
        raise _Unknowable from error


def _checksums(*tables: object) -> list[int]:
    """Quick on a season. It tells a dataset that has been altered from the one in its files."""
    blocks: list[pickle.PickleBuffer] = []
    pickle.dumps(tables, protocol=5, buffer_callback=blocks.append)
    return [crc32(block.raw()) for block in blocks]


def _function(function: FunctionType) -> object:
    home = str(function.__module__)
    package = home.partition(".")[0]
    if package == "passchoice":
        inner = inspect.unwrap(function) if hasattr(function, "__wrapped__") else function
        defaults = inner.__defaults__, inner.__kwdefaults__
        return _code(inner.__code__), any(defaults) and _content(defaults)
    file = getattr(sys.modules.get(home), "__file__", "")
    if package in sys.stdlib_module_names or "-packages" in str(file):
        return home, function.__qualname__
    raise _Unknowable


@functools.cache
def _code(code: CodeType) -> str:
    constants = [_code(c) if isinstance(c, CodeType) else _content(c) for c in code.co_consts]
    return digest(code.co_code, code.co_names, constants)
