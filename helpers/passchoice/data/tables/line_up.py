"""The players: who they are, which way they attack, and what they play where nobody says."""

from pathlib import Path

import numpy as np
import pandas as pd

from passchoice.columns import GROUP_OF
from passchoice.data.tables.film import Film
from passchoice.data.tables.table import Table
from passchoice.errors import DataError

MOST_PLAYERS = 120
# Where each role stands on average, in metres ahead of and to the left of the team's middle.
STATIONS = {
    **{"CB": (-11, 0), "LCB": (-10, 7), "RCB": (-10, -7), "LB": (-4, 16), "RB": (-4, -16)},
    **{"DM": (-2, 0), "CM": (1, 0), "AM": (6, 0), "LW": (6, 13), "RW": (6, -13), "CF": (12, 0)},
}
UNKNOWN = list(STATIONS)
# What each code can mean. Where that is more than one role, the tracking decides.
ROLES = {role: [role] for role in (*GROUP_OF, "GK")} | {
    **dict.fromkeys(["LCM", "RCM"], ["CM"]),  # noqa: RUF024
    **dict.fromkeys(["LAM", "CAM", "RAM"], ["AM"]),  # noqa: RUF024
    **dict.fromkeys(["UNK", "SUB"], UNKNOWN),
    "CDM": ["DM"],
    "ST": ["CF"],
    "FB": ["LB", "RB"],
    "WM": ["LW", "RW"],
    "DEF": ["CB", "LCB", "RCB", "LB", "RB"],
    "MID": ["DM", "CM", "AM", "LW", "RW"],
    "ATT": ["CF", "LW", "RW"],
}
KEEPERS_APART = 30.0  # metres
IN_GOAL = 28.0  # metres from the halfway line, on average


def read_players(path: Path) -> pd.DataFrame:
    """Both teams, with the file's own position codes. A player's row is their slot in the film."""
    table = Table(path, ["player_id", "team", "name", "position"], ["number"], 10 * MOST_PLAYERS)
    players = pd.DataFrame(
        {name: table.text(name) for name in ("player_id", "team", "name", "position")}, dtype=str
    ).assign(number=np.nan_to_num(table.numbers("number", whole=True)).astype(int))
    players = players[~players["player_id"].str.lower().eq("ball")]
    for name in ("player_id", "team"):
        table.require(name, players[name].isna())
    if players["player_id"].str.fullmatch("[0-9]{1,18}").all():
        players["player_id"] = players["player_id"].astype(int)
    players = players.drop_duplicates(ignore_index=True)

    teams, codes = players["team"].unique(), players["position"].str.upper().fillna("UNK")
    if len(twice := players["player_id"][players["player_id"].duplicated()]):
        raise DataError(
            f"{path} gives the player_id {twice.iloc[0]} to two players. Give each their own id."
        )
    if len(teams) != 2 or len(players) > MOST_PLAYERS:
        raise DataError(
            f"{path} lists {len(players)} players of: {', '.join(teams[:5])}. List the two teams "
            f"of this match alone, each spelt one way, and at most {MOST_PLAYERS} players."
        )
    if unknown := set(codes) - set(ROLES):
        raise DataError(
            f"{path} has the unknown position {min(unknown)!r}. "
            f"Leave it blank, or use one of: {', '.join(sorted(ROLES))}."
        )
    return players.drop(columns="name").assign(
        player_name=players["name"].fillna("Player " + players["player_id"].astype(str)),
        position=codes,
        team_id=players["team"],
    )


def slots_of(ids: pd.Categorical, players: pd.DataFrame) -> np.ndarray:
    """Each id's slot: one past the last player for the ball, and -1 for a blank or a stranger."""
    words = pd.Series(ids.categories, dtype=str)
    is_ball = words.str.lower().eq("ball")
    if pd.api.types.is_integer_dtype(players["player_id"]):
        words = words.str.replace(r"^0+(\d)", r"\1", regex=True)
    slots = pd.Index(players["player_id"].astype(str)).get_indexer(words)
    return np.append(np.where(is_ball, len(players), slots), -1).astype(np.int16)[ids.codes]


def sides(players: pd.DataFrame) -> np.ndarray:
    """1 for each player of the team that is listed first, and -1 for the others."""
    return np.where(players["team"] == players["team"].iloc[0], 1, -1)


def directions(film: Film, players: pd.DataFrame) -> np.ndarray:
    """1 for each frame in which the first team attacks to the right, and -1 for the others."""
    x, side = film.places[:, :-1, 0], sides(players)
    is_keeper = players["position"].eq("GK").to_numpy()
    ours, theirs = (_mean(x[:, side == team]) for team in (1, -1))
    own, other = (_mean(x[:, is_keeper & (side == team)]) for team in (1, -1))
    # A goalkeeper stands behind the play. So, by a few metres, does a team against its opponents.
    middle = (ours + theirs) / 2
    signs = np.nansum([middle - own, other - middle, theirs - ours], axis=0)
    is_plain = np.abs(other - own) > KEEPERS_APART
    signs = np.where(is_plain, other - own, signs)
    for period in np.unique(film.periods):
        of = film.periods == period
        # Some tracking turns the pitch round with each change of possession.
        turns = abs(np.sign(signs[of & is_plain]).sum()) < 0.9 * (of & is_plain).sum()
        if not turns:
            signs[of & ~is_plain] = signs[of].sum()
    return np.where(signs < 0, -1, 1).astype(np.int8)


def with_roles(players: pd.DataFrame, film: Film) -> pd.DataFrame:
    """The players with our position codes. The film has the first team attacking right."""
    side, codes = sides(players), players["position"].to_numpy(object, copy=True)
    places = film.places[:: max(len(film.clock) // 3000, 1), :-1] * side[:, None]
    seen = ~np.isnan(places[..., 0])
    # A goalkeeper stays near the goal, and often nobody at all is nearer.
    for team in (1, -1):
        depth = np.where(seen, places[..., 0] * side * team, np.inf)
        last = (depth == depth.min(axis=1, keepdims=True)) & seen
        in_goal = (last.sum(axis=0) > 0.4 * seen.sum(axis=0)) & (_mean(places[..., 0].T) < -IN_GOAL)
        may_be = np.flatnonzero(in_goal & (side == team) & np.isin(codes, ["UNK", "SUB"]))
        for slot in may_be[np.argsort(_mean(places[:, may_be, 0].T))]:
            has_keeper = seen[:, (side == team) & (codes == "GK")].any(axis=1)
            if has_keeper[seen[:, slot]].mean() < 0.25:
                codes[slot] = "GK"

    for team in (1, -1):
        outfield = np.flatnonzero((side == team) & (codes != "GK"))
        own = places[:, outfield].transpose(0, 2, 1)
        stations = _mean((own - _mean(own)[..., None]).T)
        for slot, station in zip(outfield, stations, strict=True):
            roles = ROLES[codes[slot]]
            if len(roles) > 1 and np.isnan(station[0]):
                roles = ["SUB"]  # never on the pitch
            codes[slot] = min(roles, key=lambda role: np.hypot(*station - STATIONS.get(role, 0)))
    return players.assign(position=pd.array(codes, dtype=str))


def _mean(values: np.ndarray) -> np.ndarray:
    """Along the last axis, and without NumPy's warning where all are missing."""
    seen = ~np.isnan(values)
    with np.errstate(invalid="ignore"):
        return values.sum(axis=-1, where=seen) / seen.sum(axis=-1)
