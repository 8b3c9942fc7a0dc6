"""A pass, its options and its film, in the form that pitch.js draws."""

from typing import Any

import numpy as np
import pandas as pd

from passchoice.data.dataset import Dataset
from passchoice.data.tracking import BALL, FPS
from passchoice.plots.widgets.widget import records
from passchoice.scenes import Move

KEY = ["match_id", "event_id"]
# On the narrowest phone, pitch.js fits the options into about this many pixels each way, and
# never shows fewer metres than NARROWEST in them.
ROOM, NARROWEST, FINGER = 230, 24, 44


def options_of(options: pd.DataFrame, row: pd.Series) -> pd.DataFrame:
    """One pass's rows of the option table."""
    options = options[options["match_id"] == row["match_id"]]
    return options[options["event_id"] == row["event_id"]]


def roomy(options: pd.DataFrame) -> pd.Series:
    """For each pass: are its options and carrier a finger's width apart, even on a phone?"""
    places = options[[*KEY, "player_id", "x", "y", "carrier_x", "carrier_y"]]
    pairs = places.merge(places[[*KEY, "player_id", "x", "y"]], on=KEY, suffixes=("", "2"))
    gap = np.hypot(pairs["x"] - pairs["x2"], pairs["y"] - pairs["y2"])
    to_carrier = np.hypot(pairs["x"] - pairs["carrier_x"], pairs["y"] - pairs["carrier_y"])
    spans = [(pairs[a] - pairs[b]).abs() for a in "xy" for b in (f"{a}2", f"carrier_{a}")]
    pairs = pairs.assign(
        gap=gap.where(pairs["player_id"] != pairs["player_id2"], to_carrier),
        span=np.maximum.reduce(spans),
    )
    each = pairs.groupby(KEY).agg(gap=("gap", "min"), span=("span", "max"))
    return each["gap"] * ROOM / each["span"].clip(lower=NARROWEST) >= FINGER


def describe(dataset: Dataset, row: pd.Series, options: pd.DataFrame) -> dict[str, Any]:
    """Who passed, where and when, and each option's values, the most threatening first."""
    line_up = dataset.players[dataset.players["match_id"] == row["match_id"]]
    options = options.merge(line_up[["player_id", "number"]], on="player_id", how="left")
    columns = ["player_id", "player_name", "number", "xthreat", "xpass", "open", "realistic"]
    columns += ["chosen", "best", "distance", "forward_gain", "defender_distance"]
    return {
        "match_id": int(row["match_id"]),
        "event_id": row["event_id"],
        "carrier": int(row["player_id"]),
        "name": row["player_name"],
        "fixture": f"{row['team']} v {row['opponent']}, {row['time'].split('.')[0]}",
        "size": [float(row["pitch_length"]), float(row["pitch_width"])],
        "options": records(options.sort_values("xthreat", ascending=False)[columns]),
    }


def film(move: Move) -> dict[str, Any]:
    """Everybody's place in every frame, in whole decimetres to keep the page light."""
    tracking = move.tracking.drop_duplicates(["frame", "player_id"])
    places = tracking.pivot(index="frame", columns="player_id", values=["x", "y"])
    decimetres = (places * 10).round().astype("Int64").to_dict("list")
    people = tracking.drop_duplicates("player_id")[["player_id", "number", "attacking"]]
    tracks = {
        person["player_id"]: person | {axis: decimetres[axis, person["player_id"]] for axis in "xy"}
        for person in records(people)
    }
    return {
        "fps": FPS,
        "pass_frame": int((places.index < move.row["frame"]).sum()),
        "ball": tracks.pop(BALL),
        "players": list(tracks.values()),
    }


def still(scene: dict[str, Any]) -> pd.DataFrame:
    """The options as a table for people."""
    options = pd.DataFrame(scene["options"], columns=["player_name", "xthreat", "xpass"])
    return pd.DataFrame(
        {
            f"Options for {scene['name']}": options["player_name"],
            "xThreat": options["xthreat"].map("{:.2%}".format, na_action="ignore"),
            "xPass": options["xpass"].map("{:.0%}".format, na_action="ignore"),
        }
    )
