"""Download a season of StatsBomb's open data, laid out as it is published."""

import re
import sys
from pathlib import Path
from urllib.parse import quote

import pandas as pd

from passchoice.data.fetch import File, download_all, downloading
from passchoice.data.files import MB
from passchoice.data.statsbomb import LOGO
from passchoice.data.statsbomb.formats import Fixture, Season, read_list
from passchoice.errors import DataError
from passchoice.paths import cache_folder

REPOSITORY = "hudl/open-data"
# Matches are revised under the same ids, so the commit is pinned.
COMMIT = "4b73468fc5b0f1950f9f66fada70ad3a4f9327cb"
RAW = f"https://raw.githubusercontent.com/{REPOSITORY}/{COMMIT}"
TYPICAL_BYTES = {"lineups": 20_000, "events": 3 * MB, "three-sixty": 7 * MB}
TERMS = f"""\
StatsBomb's open data comes under its Public Data User Agreement, which you accept by using it:
https://github.com/{REPOSITORY}/blob/{COMMIT}/LICENSE.pdf
In short:
- It is for research and analysis. Neither it nor your analysis may be used commercially.
- You may not redistribute the data.
- Whatever you publish or share must name StatsBomb as the data source, and carry its logo.
"""


def seasons() -> pd.DataFrame:
    """The seasons that have 360 frames, each with the `data` that opens it."""
    if not any(_root().glob("*.gz")):
        print(TERMS, file=sys.stderr)
    return _seasons("--list")


def fetch_season(data: str) -> Path:
    """Download what is still missing of a season, such as "statsbomb:43/106"; give its folder."""
    if not (ids := re.fullmatch(r"statsbomb:([0-9]{1,9})/([0-9]{1,9})", data.strip(), re.I)):
        raise DataError(
            f'"{data}" does not name a season. Give its competition and season ids, as in '
            "statsbomb:43/106. `passchoice fetch --list` shows them."
        )
    name = f"{int(ids[1])}/{int(ids[2])}"
    data, folder = f"statsbomb:{name}", _root() / name.replace("/", "-")

    def file(path: str, size: int = 0, if_absent: bytes | None = None) -> File:
        stored = f"{path}.gz" if path.endswith(".json") else path
        return File(f"{RAW}/{quote(path)}", folder / stored, size, if_absent=if_absent)

    listing = file(f"data/matches/{name}.json")
    if not listing.target.is_file():
        print(TERMS, file=sys.stderr)
        if data not in (known := _seasons(data)["data"].tolist()):
            raise DataError(
                f"{data} is not among the seasons with 360 frames: {', '.join(known)}. "
                "`passchoice fetch --list` names them."
            )
    # Some listed matches were never published. An empty list stands in, so as not to ask again.
    files = [
        file(f"data/{kind}/{fixture.match_id}.json", size, if_absent=b"[]")
        for fixture in _fetch_list(listing, Fixture, data)
        for kind, size in TYPICAL_BYTES.items()
    ]
    _fetch([*files, file(LOGO, if_absent=b"")], data)
    return folder


def _seasons(argument: str) -> pd.DataFrame:
    listing = File(f"{RAW}/data/competitions.json", _root() / "competitions.json.gz", 0)
    rows = [
        (
            f"statsbomb:{season.competition_id}/{season.season_id}",
            season.competition_name,
            season.season_name,
            {"male": "men", "female": "women"}.get(season.competition_gender, ""),
        )
        for season in _fetch_list(listing, Season, argument)
        if season.match_available_360
    ]
    table = pd.DataFrame(rows, columns=["data", "competition", "season", "players"])
    return table.sort_values(["competition", "season"], ignore_index=True)


def _root() -> Path:
    return cache_folder() / f"statsbomb-{COMMIT[:8]}"


def _fetch(files: list[File], argument: str) -> None:
    if all(file.target.is_file() for file in files):
        return
    with downloading(_root(), f"passchoice fetch {argument}", REPOSITORY) as session:
        download_all(session, files, "StatsBomb's open data", _root())


def _fetch_list[T](file: File, kind: type[T], argument: str) -> list[T]:
    _fetch([file], argument)
    try:
        return read_list(file.target, kind)
    except DataError:
        file.target.unlink()  # so that the next try starts afresh
        raise
