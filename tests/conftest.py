import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
REAL_DATA = Path(os.environ.get("PASSCHOICE_REAL_DATA", ROOT.parent / "shared" / "data"))


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Keep the tests out of the user's own cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PASSCHOICE_CACHE", str(tmp_path_factory.mktemp("cache")))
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
def sample_site(tmp_path_factory):
    """The finished site on the sample. PASSCHOICE_SITE names one that is already built."""
    if built := os.environ.get("PASSCHOICE_SITE"):
        return Path(built)
    out = tmp_path_factory.mktemp("sample-site")
    command = [sys.executable, "-m", "passchoice", "book", "--out", out]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    assert result.returncode == 0, result.stderr
    assert "Warning from" not in result.stderr, result.stderr
    return out / "html"
