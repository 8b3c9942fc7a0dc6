"""A match, a player or a team on one page for a coach, with the clips and their playlist.

`decisions` picks the clips, `patterns` tests what may be claimed, and `match`, `player` and `team`
each write a `Sheet`.
"""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from passchoice.data.dataset import Data, open_around, open_dataset
from passchoice.data.schema import Id
from passchoice.errors import PassChoiceError
from passchoice.reports import playlist, saving
from passchoice.reports.match import match_sheet
from passchoice.reports.naming import find_player, find_team
from passchoice.reports.player import player_sheet
from passchoice.reports.team import team_sheet
from passchoice.settings import Settings

COMPANIONS = 2  # other matches that a match report reads, so as not to learn from its own outcomes


def report(
    data: Data,
    out: Path | str,
    *,
    match: Id | None = None,
    player: Id | None = None,
    team: str | None = None,
    settings: Settings | None = None,
    kick_offs: Sequence[str] = (),
    skip_bad: bool = False,
    jobs: int | None = None,
) -> list[Path]:
    """Write the page, the Sportscode playlist and the CSV into `out`, and return their paths.

    Args:
        data: As for `load_passes`.
        out: A folder. Only an unchanged report of the same name is ever replaced.
        match: A match's id. Give just one of `match`, `player` and `team`.
        player: A surname, a full name or an id.
        team: A team's name, or enough of it.
        settings: Unless they say otherwise, a report takes our own values, which are all from the
            frame that it shows.
        kick_offs: When each half starts in your video, as in "0:35,49:10". Where the clips are
            from several matches, give one for each, as in "2017461=0:35,49:10".
        skip_bad: Leave out matches that cannot be read, instead of stopping.
        jobs: How many matches to read at once.
    """
    if [match, player, team].count(None) != 2:
        raise PassChoiceError("A report is on one thing: give a match, a player or a team.")
    if not find_spec("kloppy"):
        raise PassChoiceError(
            'The playlist needs kloppy: run pip install ".[kloppy]" in the project.'
        )
    starts = playlist.read_kick_offs(kick_offs)
    settings = settings or Settings()
    settings = settings.replace(values=settings.values or "own")
    if match is not None:
        dataset, match_id = open_around(data, match, COMPANIONS, jobs)
        sheet = match_sheet(dataset, settings, match_id)
    else:
        dataset = open_dataset(data, skip_bad=skip_bad, jobs=jobs)
        if player is not None:
            sheet = player_sheet(dataset, settings, find_player(dataset, str(player)))
        else:
            sheet = team_sheet(dataset, settings, find_team(dataset, str(team)))

    clips, timing = playlist.timed(dataset, sheet.listed(), starts)
    contents = {".xml": playlist.sportscode(clips), ".csv": playlist.spreadsheet(clips, dataset)}
    return saving.save(Path(out).expanduser(), sheet.name, sheet.html(timing), contents)
