"""A second simulated league, for chapters that need effects which the sample does not have."""

import atexit
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from passchoice import cache
from passchoice.data.dataset import Dataset, open_dataset
from passchoice.errors import DataError
from passchoice.paths import cache_folder
from passchoice.simulate import Effects, Style, simulate

MATCHES, SEED = 10, 19
STYLE = Style(directness=1.5, pressing=1.3, tempo=1.2)
# Judgement and nerve are planted large, so that ten matches can show them.
EFFECTS = Effects(recovery_press=-0.6, judgement_sd=2.0, nerve_sd=1.0)


def second_league() -> Dataset:
    """Open a league that plays differently, and whose players differ in judgement and nerve.

    It is simulated into the cache the first time.
    """
    code = cache.code_digest("simulate", "values/fitted/risk.json", "quality.py", "spatial.py")
    folder = cache_folder() / "leagues" / code
    try:
        folder.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        with FileLock(folder.with_suffix(".lock")):
            return _opened(folder)
    except OSError, DataError:  # the cache is read-only, or somebody has changed the league
        atexit.register(shutil.rmtree, spare := tempfile.mkdtemp(), ignore_errors=True)
        return _opened(Path(spare))


def _opened(folder: Path) -> Dataset:
    with suppress(DataError):
        if len((league := open_dataset(folder)).matches) == MATCHES:
            return league
    return open_dataset(simulate(folder, MATCHES, SEED, EFFECTS, STYLE))
