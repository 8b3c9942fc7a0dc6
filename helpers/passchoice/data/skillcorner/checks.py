"""Check that a match's three files describe the same match."""

from datetime import date, datetime, time

import numpy as np
import pandas as pd

from passchoice import spatial
from passchoice.columns import CATEGORIES
from passchoice.data.files import DOWNLOAD_AGAIN
from passchoice.data.match import Match
from passchoice.data.skillcorner import MatchFiles
from passchoice.errors import DataError

# Files that belong together put the carrier within centimetres; others miss by 25 m or more.
MAX_MEDIAN_GAP = 5.0
MIN_CARRIERS_FOUND = 0.5
MIN_PASSES_TO_JUDGE_A_PERIOD = 10
MAX_LOST_TARGETS = 0.02
SAME_EXPORT = "Use three files of one match, from one release."


def events_fit_match(
    files: MatchFiles, match: Match, passes: pd.DataFrame, options: pd.DataFrame
) -> None:
    """Refuse events that are not this match's, or that lack what PTR is made from."""
    if passes.empty or options.empty:
        raise DataError(
            f"{files.events} has no passes with passing options. Export it with every event type."
        )
    for name in ("match_id", "period", "frame_start", "frame_end", "player_id", "team_id"):
        if passes[name].isna().any():
            event = passes["event_id"][passes[name].isna()].iloc[0]
            raise DataError(f"{files.events} has no {name} for the pass {event}. {DOWNLOAD_AGAIN}")
    for path, ids in ((files.match, [match.id]), (files.events, passes["match_id"].unique())):
        if others := set(ids) - {files.match_id}:
            raise DataError(
                f"{path} is named for match {files.match_id} but holds match "
                f"{int(min(others))}. {SAME_EXPORT}"
            )

    line_ups = {(player.id, player.team_id) for player in match.players}
    for rows in (passes, options):
        named = set(zip(rows["player_id"].tolist(), rows["team_id"].tolist(), strict=True))
        if strangers := named - line_ups:
            player, team = min(strangers)
            raise DataError(
                f"{files.events} names player {player:.0f} of team {team:.0f}, whom "
                f"{files.match.name} does not list. {SAME_EXPORT}"
            )
    if periods := set(passes["period"].unique()) - set(range(1, len(match.home_team_side) + 1)):
        raise DataError(
            f"{files.match} does not say who attacks which way in period {min(periods):.0f}. "
            "Give home_team_side one entry for each period."
        )
    if states := set(passes["game_state"].dropna().unique()) - set(CATEGORIES["game_state"]):
        raise DataError(
            f"{files.events} has the unknown game_state {min(states)!r}. "
            f"Use one of: {', '.join(CATEGORIES['game_state'])}."
        )
    targets = set(passes["targeted_passing_option_event_id"].dropna().tolist())
    if len(lost := targets - set(options["event_id"].tolist())) > MAX_LOST_TARGETS * len(targets):
        raise DataError(
            f"{files.events} lacks the rows of {len(lost)} targeted options, such as {min(lost)}, "
            "so it has been filtered or cut off. Use the whole export."
        )


def tracking_fits_events(
    files: MatchFiles,
    passes: pd.DataFrame,
    carriers: np.ndarray,
    tracking: pd.DataFrame,
    roster: np.ndarray,
) -> None:
    """Refuse tracking that does not show each carrier where the events do.

    Each period is judged alone too, since one flipped half can hide behind the other's median.
    """
    gaps = pd.Series(spatial.distance(passes[["x_end", "y_end"]], carriers))
    parts = {"the match": gaps} | {
        f"period {period:.0f}": part
        for period, part in gaps.groupby(passes["period"].to_numpy())
        if len(part) >= MIN_PASSES_TO_JUDGE_A_PERIOD
    }
    for when, part in parts.items():
        if part.notna().mean() < MIN_CARRIERS_FOUND:
            strangers = np.setdiff1d(tracking["player_id"], roster)
            cause = (
                f"It lists player {strangers[0]}, who is not in {files.match.name}."
                if len(strangers)
                else "It is cut off, or belongs to another match or release."
            )
            raise DataError(
                f"{files.tracking} shows the carrier for only {part.count()} of the {len(part)} "
                f"passes of {when}. {cause} {SAME_EXPORT}"
            )
        if part.median() > MAX_MEDIAN_GAP:
            raise DataError(
                f"{files.tracking} does not line up with the events: in {when} the carrier is a "
                f"median {part.median():.0f} m from that place. It is flipped, or belongs "
                f"to another match or release. {SAME_EXPORT} Check home_team_side too."
            )

    # A file that was cut at the end of a line is still valid JSON Lines, but stops too soon.
    unseen = int((passes["frame_end"] > tracking["frame"].max()).sum())
    if unseen >= MIN_PASSES_TO_JUDGE_A_PERIOD:
        raise DataError(
            f"{files.tracking} is cut off: its players stop before the last {unseen} passes. "
            f"{DOWNLOAD_AGAIN}"
        )


def match_date(files: MatchFiles, match: Match) -> datetime:
    """The day of the match, as its file writes it."""
    try:
        return datetime.combine(date.fromisoformat(match.date_time[:10].replace("/", "-")), time())
    except ValueError as error:
        raise DataError(
            f"{files.match} has the date_time {match.date_time!r}. "
            "Write it year first, as in 2025-04-12T05:00:00Z."
        ) from error
