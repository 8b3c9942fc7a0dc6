import gc
import os
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock

ROOT = Path(__file__).parents[1]
REAL_DATA = Path(os.environ.get("PASSCHOICE_REAL_DATA", ROOT.parent / "shared" / "data"))

gc.set_threshold(200_000)  # or Python spends its time searching the libraries for garbage
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or every subprocess compiles its imports afresh
os.environ["UV_PYTHON_DOWNLOADS"] = "never"
os.environ["MPLBACKEND"] = "Agg"
if "PYTEST_XDIST_WORKER" in os.environ:  # every core already has a worker
    os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


@pytest.fixture(scope="session")
def shared_folder(tmp_path_factory):
    """A folder that lasts for this run, and is the same for every xdist worker."""
    own = tmp_path_factory.getbasetemp()
    return own.parent if "PYTEST_XDIST_WORKER" in os.environ else own


@pytest.fixture(scope="session", autouse=True)
def private_cache(shared_folder):
    """Keep the tests out of the user's own cache. Workers share one, so a match is read once."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PASSCHOICE_CACHE", str(shared_folder / "cache"))
        yield


@pytest.fixture(autouse=True)
def no_shared_fits(monkeypatch):
    """A test that opens a chapter must not switch on the fit cache for the next."""
    monkeypatch.setattr("passchoice.cache._sharing_fits", False)


@pytest.fixture(scope="session")
def real_data():
    """The folder of three real matches, which cannot be committed."""
    if not (REAL_DATA / "matches").is_dir():
        pytest.skip(f"the three real matches are not in {REAL_DATA}; see the contributing page")
    return REAL_DATA


@pytest.fixture(scope="session")
def sample_site(shared_folder):
    """The finished site on the sample. PASSCHOICE_SITE names one that is already built."""
    if built := os.environ.get("PASSCHOICE_SITE"):
        return Path(built)
    out, log = shared_folder / "sample-site", shared_folder / "sample-site.log"
    with FileLock(shared_folder / "sample-site.lock"):
        if not log.exists():
            command = [sys.executable, "-m", "passchoice", "book", "--out", out]
            log.write_bytes(subprocess.run(command, capture_output=True).stderr)
    problems = log.read_text(encoding="utf-8", errors="replace")
    assert (out / "html/index.html").exists() and "Warning from" not in problems, problems
    return out / "html"
