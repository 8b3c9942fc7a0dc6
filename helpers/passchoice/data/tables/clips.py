"""The tracking around a pass, for animations."""

import functools

import numpy as np
import pandas as pd

from passchoice.data.schema import BALL, Id
from passchoice.data.tables import TableFiles
from passchoice.data.tables.film import Film
from passchoice.data.tables.line_up import read_players
from passchoice.data.tables.tracking import read_film


def filmed(files: TableFiles) -> np.ndarray:
    """The numbers of the frames that show players."""
    film, _ = _kept(files, files.stamp())
    return np.unique(film.numbers[~np.isnan(film.places[:, :-1, 0]).all(axis=1) & film.moves])


def clip(files: TableFiles, frames: np.ndarray, team_id: Id, period: int) -> pd.DataFrame:
    """Everybody in these frames, with this team attacking right."""
    film, players = _kept(files, files.stamp())
    wanted = np.flatnonzero((film.periods == period) & np.isin(film.numbers, frames))
    places = film.places[wanted] * (1 if team_id == players["team_id"].iloc[0] else -1)
    rows, slots = np.nonzero(~np.isnan(places[..., 0]))
    x, y = places[rows, slots].astype(float).round(4).T
    ids = np.append(players["player_id"].to_numpy(), BALL)
    return pd.DataFrame(
        {"frame": film.numbers[wanted[rows]], "player_id": ids[slots], "x": x, "y": y}
    )


@functools.lru_cache(maxsize=1)  # a match's clips are asked for one after another
def _kept(files: TableFiles, stamp: str) -> tuple[Film, pd.DataFrame]:
    players = read_players(files.players)
    return read_film(files.tracking, players)[0], players
