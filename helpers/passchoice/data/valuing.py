"""A dataset's options as our own models value them, in the same table as a provider's."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from isal.isal_zlib import crc32

from passchoice import cache, faced, values
from passchoice.data.frames import Frames
from passchoice.data.schema import UNNAMED
from passchoice.keys import as_loaded

# SkillCorner's bars for its two counts, which we work out for ourselves from our own values.
DANGEROUS, NOT_DIFFICULT, CAN_BREAK_A_LINE = 0.02, 0.65, 0.68
LINE = 3  # outfield players whom a pass must leave behind to break a line
MODELS = [f"values/{name}.py" for name in ("adapt", "curves", "measures", "models", "moments")]


class Valued(NamedTuple):
    """Options, their `counts` for each pass, and how completion was `adapted` to the data."""

    options: pd.DataFrame
    counts: dict[str, np.ndarray]
    adapted: str


def providers_values(options: pd.DataFrame, passes: pd.DataFrame, frames: Frames) -> Valued:
    """A provider's options with our `risk` and `appeal`, which no provider gives."""
    rows = options["pass_row"].to_numpy()
    carrier, pitch = (array[rows] for array in _places(passes))
    tracked, last_seen = options[["x", "y"]].to_numpy(), options[["x_end", "y_end"]].to_numpy()
    risk = values.risk(carrier, np.where(np.isnan(tracked), last_seen, tracked), pitch)
    return Valued(options.assign(risk=risk, appeal=faced.appeal(options, passes, frames)), {}, "")


def own_values(passes: pd.DataFrame, frames: Frames, players: pd.DataFrame) -> Valued:
    """Every teammate who is an option at the pass, and the target whether one or not."""
    rows, slots, numbers, adapted = _kept_values(passes, frames)
    ids = pd.Series(frames.attacker_ids[rows, slots]).astype(players["player_id"].dtype)
    keys = ["match_id", "player_id"]
    known = pd.MultiIndex.from_frame(players[keys]).get_indexer(
        pd.MultiIndex.from_arrays([passes["match_id"].array.take(rows), ids])
    )
    names, positions = (
        pd.Series(players[name].array.take(known, allow_fill=True))
        for name in ("player_name", "position")
    )
    x, y = frames.attackers[rows, slots].T
    is_open = numbers["option_score"] > values.OPTION_BAR
    options = pd.DataFrame(
        {
            "pass_row": rows,
            "option_id": pd.Series(range(frames.attackers.shape[1]), dtype=str).array.take(slots),
            "teammate": slots,
            "player_id": ids,
            "player_name": names.fillna(UNNAMED),
            # Whoever is in goal now is the goalkeeper, whatever the line-up said.
            "position": positions.mask(frames.attacker_keeper[rows, slots], "GK"),
            "chosen": passes["target_slot"].to_numpy()[rows] == slots,
            "open": is_open,
            **numbers,
            **dict.fromkeys(["seconds_closed", "seconds_since_valued"], 0.0),
            **{"x": x, "y": y, "x_end": x, "y_end": y},
        }
    )

    depth = frames.outfield[..., 0]
    behind = (depth < passes["carrier_x"].to_numpy()[:, None]).sum(axis=1)
    bypassed = (depth[rows] < x[:, None]).sum(axis=1) - behind[rows]
    counted = {
        "dangerous_options": (numbers["xthreat"] > DANGEROUS) & (numbers["xpass"] > NOT_DIFFICULT),
        "line_break_options": (bypassed >= LINE) & (numbers["xpass"] > CAN_BREAK_A_LINE),
    }
    seen = np.where(np.isnan(depth).all(axis=1), np.nan, 1)
    counts = {
        name: np.bincount(rows, is_open & flags, len(passes)) * seen
        for name, flags in counted.items()
    }
    return Valued(options.assign(appeal=faced.appeal(options, passes, frames)), counts, adapted)


def _places(passes: pd.DataFrame) -> list[np.ndarray]:
    pairs = (["carrier_x", "carrier_y"], ["pitch_length", "pitch_width"])
    return [passes[pair].to_numpy() for pair in pairs]


def _kept_values(
    passes: pd.DataFrame, frames: Frames
) -> tuple[np.ndarray, np.ndarray, dict[str, np.ndarray], str]:
    """The row, slot and values of each option, from the cache if these very frames are there."""
    carrier, pitch = _places(passes)
    slot, target, completed = (
        passes[name].to_numpy() for name in ("carrier_slot", "target_slot", "completed")
    )
    matches = pd.factorize(passes["match_id"])[0]
    inputs = [carrier, slot, pitch, matches, target, completed]
    numeric = [array for array in (*frames.arrays(), *inputs) if array.dtype != object]
    content = cache.digest([(a.shape, crc32(np.ascontiguousarray(a))) for a in numeric])
    code = cache.code_digest("values", "spatial.py", "data/valuing.py")
    name, key = f"fits/{content}", cache.digest(code, as_loaded(*MODELS))
    if kept := cache.read(name, key):
        return kept

    numbers, adapted = values.value_matches(frames, *inputs)
    chosen = np.arange(frames.attackers.shape[1]) == target[:, None]
    is_valued = ~np.isnan(numbers["xpass"])
    rows, slots = np.nonzero(is_valued & (chosen | (numbers["option_score"] > values.OPTION_BAR)))
    numbers = {name: array[rows, slots].astype(float) for name, array in numbers.items()}
    cache.write(name, key, kept := (rows, slots, numbers, adapted))
    return kept
