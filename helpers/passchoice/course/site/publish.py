"""Put a finished site in its folder, touching only files that an earlier build wrote."""

import os
from contextlib import suppress
from pathlib import Path

from passchoice.errors import PassChoiceError
from passchoice.paths import replacing

MANIFEST = ".passchoice-files"


def check_free(site: Path, names: set[str]) -> None:
    """Refuse to go on if writing these files would replace somebody else's."""
    for name in sorted(names - _ours(site)):
        if os.path.lexists(site / name):
            raise PassChoiceError(
                f"{site / name} was not written by passchoice, and the site would replace it. "
                "Move it, or pick another --out."
            )


def publish(built: Path, site: Path) -> None:
    """Move every file of `built` into `site`, and remove what is left of the previous build."""
    new, old = files(built), _ours(site)
    check_free(site, new)
    _note(site, old | new)  # first, so that an interruption leaves no file unaccounted for
    for name in sorted(new):
        (site / name).parent.mkdir(parents=True, exist_ok=True)
        os.replace(built / name, site / name)
    for name in old - new:
        (site / name).unlink()
        with suppress(OSError):
            (site / name).parent.rmdir()
    _note(site, new)


def files(folder: Path) -> set[str]:
    """Every file under a folder, by its path from there."""
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def _ours(site: Path) -> set[str]:
    if not (site / MANIFEST).is_file():
        return set()
    return files(site) & set((site / MANIFEST).read_text(encoding="utf-8").splitlines())


def _note(site: Path, names: set[str]) -> None:
    with replacing(site / MANIFEST) as draft:
        draft.write_text("\n".join(sorted(names)), encoding="utf-8")
