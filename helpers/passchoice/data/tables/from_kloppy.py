"""`from_kloppy`: save what kloppy loaded as plain tables, and open those."""

import filecmp
import hashlib
import os
import re
import shutil
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from passchoice.data.dataset import Dataset, open_dataset
from passchoice.data.tables import TableFiles
from passchoice.errors import DataError, PassChoiceError
from passchoice.paths import cache_folder

if TYPE_CHECKING:
    from kloppy.domain import EventDataset, TrackingDataset


def from_kloppy(
    tracking: TrackingDataset,
    events: EventDataset | pd.DataFrame,
    folder: str | os.PathLike[str] | None = None,
    match_id: int | str | None = None,
) -> Dataset:
    """One match that kloppy has loaded, as a dataset that is accepted wherever `data` is.

    Args:
        tracking: In any coordinate system and orientation. Passes outside it are left out.
        events: The same match's, from any provider; or a plain table of its passes.
        folder: Keep the match in `folder/<match_id>`. Give `folder` to the commands, or to
            `open_dataset` once it holds a season. By default the match goes in the cache.
        match_id: By default, the provider's.
    """
    # Whoever has kloppy's objects has kloppy, so this comes before the import.
    if type(tracking).__name__ != "TrackingDataset" or (
        type(events).__name__ != "EventDataset" and not isinstance(events, pd.DataFrame)
    ):
        raise PassChoiceError(
            f"from_kloppy takes kloppy's TrackingDataset and then its EventDataset, not "
            f"{type(tracking).__name__} and {type(events).__name__}."
        )
    from passchoice.data.tables.kloppy_tables import tables_of

    cache = cache_folder() / "kloppy"
    cache.mkdir(parents=True, exist_ok=True, mode=0o700)
    name = match_id if match_id is not None else tracking.metadata.game_id
    if name is None and folder is not None:
        raise PassChoiceError("This provider gives the match no id. Give from_kloppy a match_id.")
    name = re.sub(r"[^\w-]", "_", "match" if name is None else str(name)) or "match"

    with tempfile.TemporaryDirectory(dir=cache) as draft:
        content = hashlib.sha256()
        paths = {}
        for kind, table in tables_of(tracking, events, "" if folder is None else name).items():
            paths[kind] = Path(draft, f"{kind}.parquet")
            table.to_parquet(paths[kind], index=False)
            content.update(paths[kind].read_bytes())
        try:
            TableFiles(name, **paths).read()  # only a match that can be read joins a season
        except DataError as error:
            problem = str(error).replace(draft + os.sep, "").replace(".parquet", "")
            raise DataError(f"In what kloppy loaded, {problem}") from None
        parent = cache / content.hexdigest()[:16] if folder is None else Path(folder).expanduser()
        _keep(Path(draft), parent / name)
    return open_dataset(parent / name)


def _keep(source: Path, destination: Path) -> None:
    """Copy a match's tables, all or none, and never over different ones."""
    names = os.listdir(source)
    if destination.exists():
        if filecmp.cmpfiles(source, destination, names, shallow=False)[0] != names:
            raise DataError(
                f"{destination} already holds something else. Remove it, or give another match_id."
            )
        return
    try:
        destination.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".", dir=destination.parent) as draft:
            Path(draft, "match").mkdir()
            for name in names:
                shutil.copyfile(source / name, Path(draft, "match", name))
            Path(draft, "match").rename(destination)
    except OSError as error:
        raise DataError(
            f"{destination} cannot be written: {error}. Give another folder."
        ) from error
