"""Join one match's tables into the schema."""

from datetime import date, datetime, time
from typing import Any

import numpy as np
import pandas as pd

from passchoice import spatial
from passchoice.data.roster import TEAM_SIZE, Roster
from passchoice.data.schema import About, Extract, assemble
from passchoice.data.tables import TableFiles, checks, flight
from passchoice.data.tables.film import PERIOD, Film
from passchoice.data.tables.line_up import read_players, sides, with_roles
from passchoice.data.tables.passes import place, read_passes
from passchoice.data.tables.table import Table
from passchoice.data.tables.tracking import read_film
from passchoice.errors import DataError

PITCH = {"pitch_length": (80, 120), "pitch_width": (45, 90)}  # the least and most, in metres


def extract_match(files: TableFiles) -> Extract:
    """Read a match's tables, check that they belong together, and work out what they leave out."""
    players = read_players(files.players)
    passes = read_passes(files.passes, players)
    film, turned = read_film(files.tracking, players)
    passes, film = place(passes, film)
    checks.tracking_fits_passes(files, film, passes)
    players, about = with_roles(players, film), _about(files, players, film)

    rows, slots, everyone = passes["row"].to_numpy(), passes["slot"].to_numpy(), np.s_[:, :-1]
    side = sides(players)
    sign, attacking = side[slots, None, None], side == side[slots, None]
    places = _on_the_pitch(film.places[rows][everyone], side, about)
    carriers = places[np.arange(len(rows)), slots]
    places[~passes["filmed"] | np.isnan(carriers[:, 0])] = np.nan
    carriers = places[np.arange(len(rows)), slots] * sign[:, 0]

    ends = passes[["end_x", "end_y"]].to_numpy()
    targets = _targets(files, film, passes, places, attacking, ends, turned[rows, None])
    roster, ids = Roster(players), players["player_id"].convert_dtypes().array
    columns = {
        "event_id": passes["event_id"],
        "period": passes["period"],
        "seconds": passes["moment"] - PERIOD * passes["period"],
        "frame": passes["frame"],
        "player_id": roster.ids[slots],
        "target_id": ids.take(targets, allow_fill=True),
        "carrier_x": carriers[:, 0],
        "carrier_y": carriers[:, 1],
        "completed": passes["completed"],
        "matched": passes["matched"],
        "lead_to_shot": passes["lead_to_shot"],
        "disruption": passes["set_piece"].to_numpy(bool, na_value=False),
        "header_or_hand": passes["header"].to_numpy(bool, na_value=False),
    }
    if passes[["team_score", "opponent_score"]].notna().all(axis=1).any():
        columns |= {name: passes[name] for name in ("team_score", "opponent_score")}
    if film.has_ball:
        columns |= _reception(film, passes, ~attacking & ~roster.is_keeper)
    frames = roster.frames(attacking, places * sign, film.velocity(rows)[everyone] * sign)
    return assemble(about, players, columns, frames)


def _on_the_pitch(places: np.ndarray, side: np.ndarray, about: About) -> np.ndarray:
    """Without the substitutes by the touchline, and blank where a team still has too many."""
    places = places.astype(float).round(4)  # single precision makes 20.1 into 20.100000381
    outside = (np.abs(places) > (about.pitch_length / 2, about.pitch_width / 2)).any(axis=2)
    for own in (side == 1, side == -1):
        for gone in (outside & own, True):
            crowded = (~np.isnan(places[:, own, 0])).sum(axis=1) > TEAM_SIZE
            places[np.broadcast_to(crowded[:, None] & gone, outside.shape)] = np.nan
    return places


def _targets(
    files: TableFiles,
    film: Film,
    passes: pd.DataFrame,
    places: np.ndarray,
    attacking: np.ndarray,
    ends: np.ndarray,
    turned: np.ndarray,
) -> np.ndarray:
    """Each target's slot: as given, or else from the ball's flight, or else from the end point."""
    rows, slots, targets, completed = (
        passes[name].to_numpy(copy=True) for name in ("row", "slot", "target", "completed")
    )
    each, has_end = np.arange(len(rows)), ~np.isnan(ends).any(axis=1)
    if not (film.has_ball or has_end.any() or (targets >= 0).any()):
        raise DataError(
            f"{files.passes} has no target_id and no end_x and end_y, and {files.tracking.name} "
            "does not follow the ball, so nothing says whom a pass was for. Add one of the three."
        )
    is_mate = attacking & ~np.isnan(places[..., 0])
    is_mate[each, slots] = False
    mates = np.argsort(~is_mate, axis=1, kind="stable")[:, : TEAM_SIZE - 1]
    is_mate = np.take_along_axis(is_mate, mates, axis=1)

    def fill(at: np.ndarray, picked: np.ndarray) -> None:
        targets[at] = np.where(picked >= 0, mates[at, picked], -1)

    if film.has_ball and (at := (targets < 0) & is_mate.any(axis=1)).any():
        # The empty places of a short team repeat its first player, who wins the tie.
        listed = np.where(is_mate, mates, mates[:, :1])
        is_soon = np.diff(passes["moment"], append=np.inf) < flight.SOON
        known = rows, listed, completed, np.where(is_soon, np.roll(slots, -1), -1)
        fill(at, flight.targets_by_flight(film, *(column[at] for column in known)))
    if (at := (targets < 0) & has_end).any():
        checks.places_are_in_metres(
            files.passes, ends[has_end, 0], ends[has_end, 1], "end_x and end_y"
        )
        ends = ends * turned
        teammates = np.where(is_mate[..., None], places[each[:, None], mates], np.nan)
        half = 2 * passes["period"].to_numpy() + attacking[:, 0]
        checks.ends_fit_tracking(files.passes, *(of[completed] for of in (ends, teammates, half)))
        start = places[each, slots]
        fill(at, flight.targets_by_end(start[at], ends[at], teammates[at], completed[at]))
    return targets


def _reception(film: Film, passes: pd.DataFrame, defending: np.ndarray) -> dict[str, Any]:
    """How long the passer had the ball, and how much space there was at the first touch."""
    rows, slots = passes["row"].to_numpy(), passes["slot"].to_numpy()
    duration = np.where(passes["filmed"], flight.time_on_ball(film, rows, slots), np.nan)
    first = film.nearest(film.clock[rows] - np.nan_to_num(duration))
    defenders = np.where(defending[..., None], film.places[first, :-1], np.nan)
    space = spatial.nearest(film.places[first, slots].astype(float), defenders.astype(float))
    return {
        "duration": duration,
        "frame_start": np.where(np.isnan(duration), np.nan, film.numbers[first]),
        "space_at_reception": np.where(np.isnan(duration), np.nan, space),
    }


def _about(files: TableFiles, players: pd.DataFrame, film: Film) -> About:
    """The match, with whatever its optional table adds. The team listed first is at home."""
    home, away = players["team"].unique()
    facts: dict[str, Any] = {"provider": ""} | (_facts(files) if files.match else {})
    return About(
        files.match_id,
        home_team=home,
        away_team=away,
        frame_rate=film.frame_rate,
        has_film=film.moves,
        period_seconds=film.period_seconds,
        **facts,
    )


def _facts(files: TableFiles) -> dict[str, Any]:
    assert files.match
    scores, words = ["home_score", "away_score"], ["competition", "date"]
    table = Table(files.match, ["provider"], [*words, *scores, *PITCH, "simulated"], 1000)
    if len(table) > 1:
        raise DataError(f"{files.match} has {len(table)} rows. Keep only this match's.")
    cells = (
        {name: table.text(name)[0] for name in ("provider", *words)}
        | {name: table.numbers(name, whole=name in scores)[0] for name in (*scores, *PITCH)}
        | {"simulated": table.flags("simulated").to_numpy(bool, na_value=False).item()}
    )
    facts = {name: value for name, value in cells.items() if not pd.isna(value)}
    for name, (least, most) in PITCH.items():
        if not least <= facts.get(name, least) <= most:
            raise DataError(f"{files.match} has the {name} {facts[name]:g}. Give it in metres.")
    if day := facts.get("date"):
        try:
            facts["date"] = datetime.combine(date.fromisoformat(day[:10].replace("/", "-")), time())
        except ValueError as error:
            raise DataError(
                f"{files.match} has the date {day!r}. Write it year first, as in 2025-04-12."
            ) from error
    return facts | {name: int(facts[name]) for name in scores if name in facts}
