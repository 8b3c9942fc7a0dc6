"""Where the package's own files are, and how it writes a file without risking the old one."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

PACKAGE = Path(__file__).parent
# The notebooks, the pages and the sample: inside a wheel, or at the top of a checkout.
PROJECT = PACKAGE / "_bundle" if (PACKAGE / "_bundle").is_dir() else PACKAGE.parents[1]
SAMPLE = PROJECT / "data_sample"


def cache_folder() -> Path:
    """The folder for downloads and cached results; `PASSCHOICE_CACHE` moves it."""
    folder = os.environ.get("PASSCHOICE_CACHE") or platformdirs.user_cache_dir("passchoice")
    return Path(folder).expanduser().absolute()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a temporary path to write, which takes the place of `path` only once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.part")
    try:
        if path.is_file():
            draft.touch(0o600)  # a private file stays private, even while it is written
        yield draft
        with suppress(OSError):
            shutil.copymode(path, draft)
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)
