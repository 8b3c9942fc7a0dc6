"""StatsBomb 360: events, each with a freeze frame of the unnamed players whom the camera saw."""

import dataclasses
import re
from collections import defaultdict
from pathlib import Path

from passchoice.data.schema import Extract, Found, Id, Source, Terms
from passchoice.data.statsbomb.formats import Fixture, read_list
from passchoice.errors import DataError

LAYOUT = (
    "StatsBomb's three files a match, plain or gzipped: "
    "events/<id>.json; lineups/<id>.json; three-sixty/<id>.json"
)
LOGO = "img/SB - Icon Lockup - Colour positive.png"  # where the open data keeps it
OWN_LOGO = "statsbomb-logo.png"
_NAME = re.compile(r"(\d{1,12})\.json(\.gz)?", re.I)


@dataclasses.dataclass(frozen=True)
class MatchFiles(Source):
    """One match's files. Most published matches have no `frames`; `season` is its list."""

    match_id: int
    events: Path
    lineups: Path
    frames: Path | None
    season: Path | None

    def terms(self) -> Terms:
        data = self.events.parent.parent
        places = (folder / name for folder in (data, data.parent) for name in (OWN_LOGO, LOGO))
        return Terms(
            "StatsBomb's open data may not be redistributed, or used commercially.",
            logo=next((path for path in places if path.is_file() and path.stat().st_size), None),
            without_logo="StatsBomb asks for its logo on anything that you share: save it from "
            f"StatsBomb's media pack as {OWN_LOGO} beside the events folder, and make this again.",
        )

    def read(self) -> Extract:
        from passchoice.data.statsbomb.extract import extract_match

        return extract_match(self)


def find(paths: list[Path]) -> Found:
    """Every copy of each match among these files, and what each of the others lacks."""
    found: dict[int, dict[str, list[Path]]] = defaultdict(lambda: defaultdict(list))
    lists = []
    for path in paths:
        if name := _NAME.fullmatch(path.name):
            if (kind := path.parent.name.lower()) in ("events", "lineups", "three-sixty"):
                found[int(name[1])][kind].append(path)
            elif kind.isdecimal() and path.parent.parent.name.lower() == "matches":
                lists.append(path)
    seasons = {match_id: path for path in lists if found for match_id in _listed(path)}

    matches: dict[Id, list[Source]] = {}
    incomplete: dict[Id, str] = {}
    for match_id, files in sorted(found.items()):
        present = next(iter(files.values()))[0]
        if missing := [kind for kind in ("events", "lineups") if kind not in files]:
            wanted = " and ".join(f"{kind}/{match_id}.json" for kind in missing)
            incomplete[match_id] = f"{present} cannot be read alone. Add {wanted}."
            continue
        kinds: list[list] = [files["events"], files["lineups"], files["three-sixty"] or [None]]
        matches[match_id] = [
            MatchFiles(match_id, *(own[copy % len(own)] for own in kinds), seasons.get(match_id))  # type: ignore[call-arg]
            for copy in range(max(map(len, kinds)))
        ]
    return matches, incomplete


def _listed(path: Path) -> list[int]:
    try:
        return [fixture.match_id for fixture in read_list(path, Fixture)]
    except DataError as error:
        raise DataError(f"{error} Or remove it, and do without the matches' dates.") from error
