"""Find a player: a table to search and sort, in which each name opens a card."""

import base64
import zlib
from typing import Any

import msgspec
import pandas as pd

from passchoice import cards
from passchoice.data.dataset import Dataset
from passchoice.markup import Text
from passchoice.plots import card, names
from passchoice.plots.widgets.widget import Widget, build, records, sentence
from passchoice.settings import Settings

PLAYER = ["player_id", "player_name", "team", "teams", "role", "passes", "ranked", "words"]
PLAYER += ["observed", "expected", "above_expected", "low", "high", *cards.KINDS, "judged"]
PLACES = [f"{who}_{axis}" for who in ("carrier", "target", "best") for axis in "xy"]
MISS = ["player_id", "date", "opponent", "period", "time", "ptr", *PLACES]
CAPTION = (
    "Each player against what their situations predict, with a 95% interval. Higher is better. "
    "Choose a name to open the card."
)


def player_finder(
    dataset: Dataset,
    players: pd.DataFrame,
    misses: pd.DataFrame,
    settings: Settings | None = None,
    caption: Text = CAPTION,
) -> Widget:
    """Every player's rating and card. Those under the floor are listed by name, never ranked.

    Args:
        dataset: The data that the ratings came from.
        players: The table from `cards.player_table`.
        misses: The table from `cards.costliest_misses`.
        settings: Those that set the floor; the defaults if left out.
        caption: What the reader should notice.
    """
    if players.empty:
        return sentence("No player has a modelled pass at these settings.")
    settings = settings or Settings()
    players = players.reset_index().sort_values("player_name", key=names.by_surname, kind="stable")
    players["words"] = players["player_name"].map(names.words)
    misses = misses[misses["player_id"].isin(players["player_id"])]
    misses = misses.assign(date=pd.to_datetime(misses["date"]).dt.strftime("%Y-%m-%d"))
    misses = misses.round(dict.fromkeys(PLACES, 1))
    players["shrunk_passes"] = players["passes"]
    ratings: list[dict[str, Any]] = [
        {"field": name, "label": label, "unit": unit, "digits": digits}
        for name, (label, unit, digits) in card.RATINGS.items()
        if name == "shrunk" or players[name].notna().any()
    ]
    rated = [one["field"] + end for one in ratings for end in ("", "_low", "_high", "_passes")]
    matches = "1 match" if settings.min_matches == 1 else f"{settings.min_matches:,} matches"
    data = {
        "players": _packed(players[PLAYER + rated]),
        "ratings": ratings,
        "misses": _packed(misses[MISS]),
        "kinds": cards.KIND_LABELS,
        "floor": f"{settings.min_passes:,} passes in {matches}",
    }
    busiest = players.nlargest(10, "passes")[["player_name", "team", "role", "passes"]]
    still = busiest.set_axis(["Busiest passers", "Team", "Role", "Passes"], axis=1)
    return build(["pitch", "card", "finder"], data, still, caption, dataset)


def _packed(table: pd.DataFrame) -> str:
    """Column by column and compressed, so that a season's players do not weigh down the page."""
    rows = records(table, 7)  # a decision rating is a few parts in 100,000
    columns = msgspec.json.encode({name: [row[name] for row in rows] for name in table})
    return base64.b64encode(zlib.compress(columns)).decode()
