"""Passing Threat Reduction: the best option, the threat given up, and which passes to model.

Options point at their pass through `pass_row`, its row number, and come sorted by their id.
"""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from pandas.api.extensions import take

from passchoice.columns import EXCLUSIONS, NO_GROUP
from passchoice.settings import Settings


def counted(options: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    """The options that count under these settings. The chosen one always does."""
    counts = options["open"] | (settings.definition == "published")
    if settings.option_score is not None:
        counts &= ~(options["option_score"] <= settings.option_score)
    return options[counts | options["chosen"]]


def mark_options(
    options: pd.DataFrame, settings: Settings, score: pd.Series | None = None
) -> pd.DataFrame:
    """Keep the options that count, give each its verdict, and mark each pass's `best`.

    A `score` for each option replaces the study's rule, and any that has one is realistic.
    """
    options = counted(options, settings)
    if score is None:
        score, realistic = options["xthreat"], options["xpass"] > settings.xpass
    else:
        realistic = score.notna()
    options = options.assign(realistic=realistic)
    options = pd.concat(
        [options, verdicts(score, realistic, options["pass_row"], settings)], axis=1
    )
    # A tie goes to the chosen option, and otherwise to the first.
    return options.assign(best=first_of_each(options, options["top"]))


def verdicts(
    score: pd.Series, realistic: pd.Series, pass_row: ArrayLike, settings: Settings
) -> pd.DataFrame:
    """The PTR rule: what each option would be called, had it been the one chosen."""
    highest = score.where(realistic).groupby(pass_row).transform("max")
    ptr = (highest - score).round(6).clip(lower=0) + 0.0
    top = realistic & (score == highest)
    suboptimal = pd.arrays.BooleanArray((ptr > settings.min_ptr).to_numpy(), ptr.isna().to_numpy())
    return pd.DataFrame(
        {"ptr": ptr, "suboptimal": suboptimal, "overreach": (ptr == 0) & ~top, "top": top}
    )


def first_of_each(options: pd.DataFrame, tied: pd.Series) -> np.ndarray:
    """Marks one of each pass's `tied` options: the chosen one if it is among them."""
    at, marks = np.flatnonzero(tied), np.zeros(len(options), dtype=bool)
    at = at[np.argsort(~options["chosen"].to_numpy()[at], kind="stable")]
    marks[at] = ~pd.Index(options["pass_row"].to_numpy()[at]).duplicated()
    return marks


def stands_for_teammate(options: pd.DataFrame) -> np.ndarray:
    """Marks one row for a teammate who opened more than once: the chosen, the best or the first."""
    claim = 2 * options["chosen"].to_numpy(int) + options["best"].to_numpy(int)
    order = np.argsort(-claim, kind="stable")
    marks = np.empty(len(options), dtype=bool)
    teammate = options["teammate"].to_numpy()
    pair = options["pass_row"].to_numpy() * (teammate.max(initial=0) + 1) + teammate
    marks[order] = ~pd.Index(pair[order]).duplicated()
    return marks


def picked(options: pd.DataFrame, flag: ArrayLike, passes: pd.Index, *names: str) -> pd.DataFrame:
    """One row a pass, from its one flagged option; blank where it has none."""
    flagged, at = np.flatnonzero(flag), np.full(len(passes), -1)
    at[options["pass_row"].to_numpy()[flagged]] = flagged
    ids = options["player_id"]
    columns = {name: options[name].values for name in names}
    columns["player_id"] = pd.array(ids.values, "Int64" if ids.dtype.kind == "i" else "str")
    rows = {name: take(values, at, allow_fill=True) for name, values in columns.items()}
    return pd.DataFrame(rows, passes, copy=False)


def judge(options: pd.DataFrame, passes: pd.Index, settings: Settings) -> pd.DataFrame:
    """One row a pass, from its marked options: what was chosen, what was best, and the PTR."""
    place = ["x", "y"] if settings.definition == "at-pass" else ["x_end", "y_end"]
    about, verdict = ["position", "xthreat", "xpass"], ["ptr", "suboptimal", "overreach"]
    chosen = picked(options, options["chosen"], passes, *about, *verdict, "x", "y", "open")
    best = picked(options, options["best"], passes, *about, *place, "seconds_since_valued")

    inputs = ["xthreat", "xpass"] + ([] if settings.option_score is None else ["option_score"])
    has_blank = passes.isin(options["pass_row"][options[inputs].isna().any(axis=1)])
    teammates = options[["pass_row", "teammate"]]
    return pd.DataFrame(
        {
            "options": _count(teammates, len(passes)),
            "realistic_options": _count(teammates[options["realistic"]], len(passes)),
            "target_valued": chosen["player_id"].notna(),
            "target_open": chosen["open"].eq(True),
            "target_position": chosen["position"],
            "target_x": chosen["x"],
            "target_y": chosen["y"],
            "chosen_xthreat": chosen["xthreat"],
            "chosen_xpass": chosen["xpass"],
            "best_player_id": best["player_id"],
            "best_position": best["position"],
            "best_x": best[place[0]],
            "best_y": best[place[1]],
            "best_xthreat": best["xthreat"],
            "best_xpass": best["xpass"],
            "best_valued_ago": valued_ago(best, chosen),
            "ptr": chosen["ptr"].mask(has_blank),
            "suboptimal": chosen["suboptimal"].mask(has_blank),
            "overreach": chosen["overreach"].eq(True) & ~has_blank,
        },
        copy=False,
    )


def valued_ago(option: pd.DataFrame, chosen: pd.DataFrame) -> pd.Series:
    """Seconds from an option's values to the pass. A target is always valued at the pass."""
    is_target = option["player_id"].eq(chosen["player_id"]).fillna(False).astype(bool)
    return option["seconds_since_valued"].mask(is_target, 0.0)


def _count(teammates: pd.DataFrame, passes: int) -> np.ndarray:
    """Teammates a pass. One who opens, closes and opens again has several rows, and counts once."""
    seen = np.zeros((passes, teammates["teammate"].to_numpy().max(initial=0) + 1), dtype=bool)
    seen[teammates["pass_row"], teammates["teammate"]] = True
    return seen.sum(axis=1)


def exclusions(
    passes: pd.DataFrame, predictors: list[str], settings: Settings, own_values: bool = False
) -> pd.Series:
    """The first reason not to model each pass; missing where there is none."""
    roles = passes[["position", "best_position", "target_position"]]
    best_untracked = passes["best_x"].isna() & passes["best_player_id"].notna()
    tracked = passes["tracked"] & passes["target_valued"]
    applies = {
        "no_target": passes["target_player_id"].isna(),
        "no_realistic_option": passes["target_valued"] & (passes["realistic_options"] == 0),
        "header_or_hand": passes["header_or_hand"],
        "unmatched": ~passes["matched"],
        "overreach": passes["overreach"] & (not settings.keep_overreach),
        "short": passes["one_touch"] | (passes["duration"] < settings.min_duration),
        "disruption": passes["disruption"],
        "goalkeeper": roles.isin(NO_GROUP).any(axis=1),
        "no_tracking": ~tracked | (best_untracked & (settings.definition == "at-pass")),
        # It counts only for being chosen, so as the best option it would give the choice away.
        "not_an_option": ~passes["target_open"] & own_values,
        "incomplete": passes[["ptr", *predictors]].isna().any(axis=1),
    }
    first = np.select([applies[reason] for reason in EXCLUSIONS], range(len(EXCLUSIONS)), -1)
    reasons = pd.Series(list(EXCLUSIONS))
    return reasons.reindex(first).set_axis(passes.index)
