"""Passing Threat Reduction: the best option, the threat given up, and which passes to model.

Options point at their pass through `pass_row`, its row number, and come sorted by their id.
"""

import numpy as np
import pandas as pd

from passchoice.columns import EXCLUSIONS, NO_GROUP, PREDICTORS
from passchoice.settings import Settings


def mark_options(options: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    """Keep the options that count, and mark the `realistic` ones and each pass's `best`."""
    counts = options["open"] | (settings.definition == "published")
    if settings.option_score is not None:
        counts &= ~(options["option_score"] <= settings.option_score)
    options = options[counts | options["chosen"]]

    realistic = options["xpass"] > settings.xpass
    top = options["xthreat"].where(realistic).groupby(options["pass_row"]).transform("max")
    tied = options.loc[realistic & (options["xthreat"] == top), ["pass_row", "chosen"]]
    # A tie goes to the chosen option, and otherwise to the first.
    best = tied.sort_values("chosen", ascending=False, kind="stable").drop_duplicates("pass_row")
    return options.assign(realistic=realistic, best=options.index.isin(best.index))


def judge(options: pd.DataFrame, passes: pd.Index, settings: Settings) -> pd.DataFrame:
    """One row a pass, from its marked options: what was chosen, what was best, and the PTR."""
    place = ["x", "y"] if settings.definition == "at-pass" else ["x_end", "y_end"]

    def flagged(flag: str, *more: str) -> pd.DataFrame:
        columns = ["pass_row", "player_id", "position", "xthreat", "xpass", *more]
        return options[columns][options[flag]].set_index("pass_row").reindex(passes)

    chosen, best = flagged("chosen", "x", "y"), flagged("best", "chosen", *place)

    inputs = ["xthreat", "xpass"] + ([] if settings.option_score is None else ["option_score"])
    has_blank = passes.isin(options["pass_row"][options[inputs].isna().any(axis=1)])
    ptr = (best["xthreat"] - chosen["xthreat"]).round(6).clip(lower=0).mask(has_blank) + 0.0

    teammates = options[["pass_row", "teammate"]]
    return pd.DataFrame(
        {
            "options": _count(teammates, len(passes)),
            "realistic_options": _count(teammates[options["realistic"]], len(passes)),
            "target_player_id": chosen["player_id"].astype("Int64"),
            "target_position": chosen["position"],
            "target_x": chosen["x"],
            "target_y": chosen["y"],
            "chosen_xthreat": chosen["xthreat"],
            "chosen_xpass": chosen["xpass"],
            "best_player_id": best["player_id"].astype("Int64"),
            "best_position": best["position"],
            "best_x": best[place[0]],
            "best_y": best[place[1]],
            "best_xthreat": best["xthreat"],
            "best_xpass": best["xpass"],
            "ptr": ptr,
            "suboptimal": (ptr > settings.min_ptr).astype("boolean").mask(ptr.isna()),
            "overreach": (ptr == 0) & best["chosen"].eq(False),
        },
        copy=False,
    )


def _count(teammates: pd.DataFrame, passes: int) -> np.ndarray:
    """Teammates a pass. One who opens, closes and opens again has several rows, and counts once."""
    seen = np.zeros((passes, teammates["teammate"].to_numpy().max(initial=0) + 1), dtype=bool)
    seen[teammates["pass_row"], teammates["teammate"]] = True
    return seen.sum(axis=1)


def exclusions(passes: pd.DataFrame, settings: Settings) -> pd.Series:
    """The first reason not to model each pass; missing where there is none."""
    roles = passes[["position", "best_position", "target_position"]]
    best_untracked = passes["best_x"].isna() & (settings.definition == "at-pass")
    applies = {
        "no_target": passes["target_player_id"].isna(),
        "no_realistic_option": passes["realistic_options"] == 0,
        "header_or_hand": passes["header_or_hand"],
        "unmatched": ~passes["matched"],
        "overreach": passes["overreach"] & (not settings.keep_overreach),
        "short": passes["one_touch"] | (passes["duration"] < settings.min_duration),
        "disruption": passes["disruption"],
        "goalkeeper": roles.isin(NO_GROUP).any(axis=1),
        "no_tracking": ~passes["tracked"] | (best_untracked & passes["best_player_id"].notna()),
        "incomplete": passes[["ptr", *PREDICTORS]].isna().any(axis=1),
    }
    first = np.select([applies[reason] for reason in EXCLUSIONS], range(len(EXCLUSIONS)), -1)
    reasons = pd.Series(list(EXCLUSIONS))
    return reasons.reindex(first).set_axis(passes.index)
