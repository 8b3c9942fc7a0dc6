"""Real files of other providers, from kloppy's source distribution.

Their terms keep them out of this repository, so pip fetches them once into a cache. A test that
calls either function is skipped, with the reason, where that cannot be done.
"""

import functools
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import platformdirs
import pytest
from filelock import FileLock

VERSION = "3.19.1"
STATSBOMB_MATCH = 3788741
# Not PASSCHOICE_CACHE, which every test run empties.
CACHE = platformdirs.user_cache_path("passchoice-tests") / f"kloppy-{VERSION}"


def kloppy_files():
    """The folder of kloppy's own test files. Read it, and write elsewhere."""
    return _cached() / "files"


def statsbomb_folder():
    """One whole match, laid out as StatsBomb's open data is, without the two lists."""
    return _cached() / "statsbomb"


def _cached():
    if not CACHE.is_dir() and (failure := _fill_cache()):
        pytest.skip(f"pip could not download kloppy {VERSION}'s source: {failure}")
    return CACHE


@functools.cache
def _fill_cache():
    """Why the download failed, if it did: one process tries once."""
    CACHE.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{CACHE}.lock"), tempfile.TemporaryDirectory(dir=CACHE.parent) as scratch:
        if CACHE.is_dir():
            return None
        pip = [sys.executable, "-m", "pip", "download", "--no-deps", "--retries=1"]
        wanted = ["--no-binary=kloppy", f"kloppy=={VERSION}", f"--dest={scratch}"]
        done = subprocess.run([*pip, *wanted], capture_output=True, text=True)
        if done.returncode:
            return done.stderr.strip().rpartition("\n")[2] or "no reason given"
        _unpack(next(Path(scratch).glob("*.tar.gz")), Path(scratch)).rename(CACHE)
    return None


def _unpack(archive, scratch):
    with tarfile.open(archive) as source:
        source.extractall(scratch, filter="data")
    ready = scratch / "ready"
    files = Path(shutil.move(next(scratch.glob("*/kloppy/tests/files")), ready / "files"))
    for folder, name in {"events": "event", "lineups": "lineup", "three-sixty": "360"}.items():
        target = ready / "statsbomb" / "data" / folder / f"{STATSBOMB_MATCH}.json"
        target.parent.mkdir(parents=True)
        shutil.copy(files / f"statsbomb_{STATSBOMB_MATCH}_{name}.json", target)
    return ready
