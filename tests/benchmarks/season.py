"""Make a season of files by repeating a few real matches under new match, team and player ids.

It is for timing only: the repeats are the same football, so no model learns anything from them.
"""

import gzip
import json
import os
import re
from datetime import date, timedelta

import pandas as pd

from passchoice.data.find import find_matches

LEAGUES = 10  # each has its own players, which makes about 750 from three matches
STEP = 10_000_000


def make_season(source, folder, matches=502):
    """Write the season, unless it is there already. Tracking is uncompressed, and hard-linked."""
    originals = [copies[0] for copies in find_matches(source)[0].values()]
    distinct = len(originals) * LEAGUES
    if not (folder / f"complete-{matches}").exists():
        for first in range(min(distinct, matches)):
            league, original = divmod(first, len(originals))
            _repeat(originals[original], league, range(first + 1, matches + 1, distinct), folder)
        (folder / f"complete-{matches}").touch()
    return list(range(1, min(distinct, matches) + 1))


def plain_bytes(path):
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def _repeat(files, league, match_ids, folder):
    shift = (league + 1) * STEP
    match = json.loads(plain_bytes(files.match))
    for team in (match["home_team"], match["away_team"]):
        team |= {"id": team["id"] + shift, "short_name": f"{team['short_name']} {league}"}
    for player in match["players"]:
        player |= {"id": player["id"] + shift, "team_id": player["team_id"] + shift}
        player["short_name"] += f" {league}"

    events = pd.read_csv(files.events, dtype=str).assign(match_id="@")
    for name in ("player_id", "team_id"):
        events[name] = events[name].astype(int) + shift
    events = events.to_csv(index=False).encode()
    tracking = re.sub(
        rb'(?<="player_id": )\d+',
        lambda n: b"%d" % (int(n[0]) + shift),
        plain_bytes(files.tracking),
    )

    first = None
    for match_id in match_ids:
        here = folder / str(match_id)
        here.mkdir(parents=True, exist_ok=True)
        day = date(2025, 1, 1) + timedelta(match_id // 2)
        match |= {"id": match_id, "date_time": f"{day}T12:00:00Z"}
        (here / f"{match_id}_match.json").write_text(json.dumps(match))
        (here / f"{match_id}_dynamic_events.csv").write_bytes(
            events.replace(b",@,", b",%d," % match_id)
        )
        path = here / f"{match_id}_tracking_extrapolated.jsonl"
        path.unlink(missing_ok=True)
        if first:
            os.link(first, path)
        else:
            (first := path).write_bytes(tracking)
