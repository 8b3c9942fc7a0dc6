"""Find the player or team that somebody means, from a name as they would type it."""

from difflib import SequenceMatcher

import pandas as pd

from passchoice.data.dataset import Dataset
from passchoice.data.schema import Id
from passchoice.errors import PassChoiceError
from passchoice.plots.names import words

MOST_LISTED = 12


def find_player(dataset: Dataset, typed: str) -> Id:
    """The id of the one player who goes by this name or id."""
    players = dataset.players.drop_duplicates("player_id", keep="last").set_index("player_id")
    ids = players.index.to_series().astype(str)
    if (ids == typed.strip()).any():
        return ids.index[ids == typed.strip()].tolist()[0]
    labels = players["player_name"] + " (" + players["team"] + ", id " + ids + ")"
    return _the_one(typed, players["player_name"], labels, "player")


def find_team(dataset: Dataset, typed: str) -> Id:
    """The id of the one team that goes by this name."""
    names = dataset.players.drop_duplicates("team_id", keep="last").set_index("team_id")["team"]
    return _the_one(typed, names, names, "team")


def _the_one(typed: str, names: pd.Series, labels: pd.Series, kind: str) -> Id:
    wanted, known = words(typed), names.map(words)
    fit = known.map(lambda name: _fit(wanted, name))
    if fit.max() == 0:
        alike = known.map(lambda name: _likeness(wanted, name)).nlargest(MOST_LISTED)
        raise PassChoiceError(
            f"There is no {kind} called {typed!r}. The nearest are:{_lines(labels[alike.index])}"
        )
    found = labels[fit == fit.max()].sort_values()
    if len(found) > 1:
        remedy = "Give the full name or the id" if kind == "player" else "Give more of the name"
        raise PassChoiceError(f"{typed!r} could be {len(found)} {kind}s. {remedy}:{_lines(found)}")
    return found.index.tolist()[0]


def _fit(wanted: list[str], name: list[str]) -> int:
    """2 for the very name, and 1 if either is part of the other. An initial stands for a word."""
    if not any(len(word) > 1 and word in name for word in wanted):
        return 2 * (wanted == name != [])
    is_part = _within(wanted, name) or (len(name) > 1 and _within(name, wanted))
    return (wanted == name) + is_part


def _within(part: list[str], whole: list[str]) -> bool:
    rest = iter(whole)
    return all(any(a in (b, b[0]) or a[0] == b for b in rest) for a in part)


def _likeness(wanted: list[str], name: list[str]) -> float:
    typed = " ".join(wanted)
    return max(SequenceMatcher(None, typed, part).ratio() for part in [" ".join(name), *name])


def _lines(labels: pd.Series) -> str:
    more = f"\n  and {len(labels) - MOST_LISTED} more" if len(labels) > MOST_LISTED else ""
    return "".join(f"\n  {label}" for label in labels[:MOST_LISTED]) + more
