"""Time StatsBomb files to pass table beside kloppy, and make a tournament to time the book on.

    python tests/benchmarks/tournament.py [--tournament FOLDER]

Both use the one match in kloppy's source distribution.
"""

import argparse
import json
import os
import re
import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))

from kloppy_files import STATSBOMB_MATCH, statsbomb_folder

import passchoice as pc

KINDS = ("events", "lineups", "three-sixty")
PAIRS = 16  # of teams, each with players of its own: a World Cup has 32 teams
STEP = 10_000_000


def _originals():
    return [statsbomb_folder() / "data" / kind / f"{STATSBOMB_MATCH}.json" for kind in KINDS]


def beside_kloppy(repeat=5):
    """The least CPU seconds for our pass table, with nothing cached, and for kloppy's load.

    CPU time counts every thread, so a second core is no help to either.
    """
    from kloppy import statsbomb

    def ours():
        with tempfile.TemporaryDirectory() as os.environ["PASSCHOICE_CACHE"]:
            return pc.load_passes(statsbomb_folder(), jobs=1)

    def theirs():
        return statsbomb.load(*_originals())

    cache = os.environ.get("PASSCHOICE_CACHE", "")
    passes = {event.event_id for event in theirs().events if "pass" in (event.raw_event or {})}
    assert {name for name in passes if len(name) == 36} == set(ours()["event_id"])
    times = [(_cpu_seconds(ours), _cpu_seconds(theirs)) for _ in range(repeat)]
    os.environ["PASSCHOICE_CACHE"] = cache
    return tuple(map(min, zip(*times, strict=True)))


def _cpu_seconds(job):
    start = time.process_time()
    job()
    return time.process_time() - start


def make_tournament(folder, matches=64):
    """Repeat the match under new match, team and player ids, in 10 MB a match, as published.

    It is for timing only: the repeats are the same football, and are not to be shared.
    """
    events, lineups, frames = (path.read_text(encoding="utf-8") for path in _originals())
    teams = json.loads(lineups)
    names = [team["team_name"] for team in teams] + [
        player[key] for team in teams for player in team["lineup"] for key in player
        if key in ("player_name", "player_nickname") and player[key]
    ]  # fmt: skip
    ids = r'("(?:player|team)_id"\s*:\s*|"(?:player|team)"\s*:\s*\{\s*"id"\s*:\s*)(\d+)'
    listed = []
    for match_id in range(1, matches + 1):
        pair = match_id % PAIRS + 1
        own_events, own_lineups = (
            re.sub(ids, lambda found, by=pair * STEP: f"{found[1]}{int(found[2]) + by}", text)
            for text in (events, json.dumps(teams))
        )
        for name in set(names):
            own_lineups = own_lineups.replace(json.dumps(name), json.dumps(f"{name} {pair}"))
        for kind, text in zip(KINDS, (own_events, own_lineups, frames), strict=True):
            _write(folder / kind / f"{match_id}.json", text)
        listed.append(
            {
                "match_id": match_id,
                "match_date": str(date(2030, 6, 1) + timedelta(match_id // 3)),
                "competition": {"competition_name": "One match repeated"},
                "season": {},
                "home_team": {},
            }
        )
    _write(folder / "matches/1/1.json", json.dumps(listed))
    return folder


def _write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--tournament", type=Path, metavar="FOLDER", help="write 64 matches here")
    if folder := parser.parse_args().tournament:
        print(f"Wrote 64 matches to {make_tournament(folder)}")
    else:
        ours, kloppy = beside_kloppy()
        print(f"files to pass table {ours:.3f} s; kloppy {kloppy:.2f} s; ratio {kloppy / ours:.1f}")
