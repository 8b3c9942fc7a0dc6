"""Move the threshold: one pass, and the whole dataset, at each xPass bar and lane width."""

from typing import Any

import numpy as np
import pandas as pd

from passchoice import spatial
from passchoice.columns import EXCLUSIONS, modelled
from passchoice.data.dataset import Dataset
from passchoice.markup import Text
from passchoice.options import load_options
from passchoice.passes import load_passes
from passchoice.plots import offered
from passchoice.plots.offered import KEY
from passchoice.plots.widgets import scene
from passchoice.plots.widgets.widget import Widget, build, joined, records, sentence
from passchoice.scenes import load_frames
from passchoice.settings import Settings
from passchoice.sweeps import sweep_counts

WIDTHS = range(1, 11)  # metres
MOST_MATCHES = 10  # enough to find a telling pass in
CAPTION = (
    "Move the xPass threshold to see which options stay realistic and which is then the best. "
    "The lane's width changes who counts as in the way, but never a verdict."
)


def threshold_explorer(
    dataset: Dataset,
    settings: Settings | None = None,
    row: pd.Series | None = None,
    caption: Text = CAPTION,
) -> Widget:
    """Sliders for xPass and lane width, over one pass and the dataset's totals.

    Args:
        dataset: The matches.
        settings: Where the sliders start; the defaults if left out.
        row: The pass to draw; by default, one whose best option changes with the threshold.
        caption: What the reader should notice.
    """
    settings = settings or Settings()
    passes = modelled(load_passes(dataset, settings))
    if passes.empty:
        return sentence("No pass is modelled at these settings, so there is none to explore.")
    counts = sweep_counts(dataset, "xpass", settings=settings)[["passes", "suboptimal_rate"]]
    widths = sorted({float(width) for width in [*WIDTHS, settings.lane_width]})
    if row is None:
        row = _telling_pass(dataset, passes, settings, counts.index.to_numpy())

    match = dataset.subset([row["match_id"]])
    options = offered.of_pass(load_options(match, settings), row)
    data = scene.describe(match, row, options, counts.index) | {
        "start": {"xpass": float(settings.xpass), "width": float(settings.lane_width)},
        "from": _place(row, "carrier"),
        "steps": [
            step
            | _judged(match, row, settings.replace(xpass=step["value"]), widths)
            | {
                "text": offered.bar(step["value"]),
                "realistic": options["player_id"][options["xpass"] > step["value"]].tolist(),
            }
            for step in records(counts.reset_index(), digits=9)
        ],
        "widths": widths,
        "blocked": _blocked_shares(dataset, passes, widths),
    }
    rates = counts["suboptimal_rate"].map("{:.1%}".format, na_action="ignore")
    still = pd.DataFrame({"Modelled passes": counts["passes"], "Suboptimal": rates})
    still = still.rename(index=offered.bar).rename_axis("xPass above").reset_index()
    if settings.definition == "published":
        more = "Under `published`, the lane ends where the best option was when it closed."
        caption = joined(caption, more)
    return build(["pitch", "film", "explorer"], data, still, caption, dataset)


def _place(row: pd.Series, who: str) -> list[float]:
    return [float(row[f"{who}_x"]), float(row[f"{who}_y"])]


def _telling_pass(
    dataset: Dataset, passes: pd.DataFrame, settings: Settings, bars: np.ndarray
) -> pd.Series:
    """A readable pass with many different best options, and a defender near the lane's edge."""
    some = dataset.subset(passes["match_id"].unique()[:MOST_MATCHES])
    options = modelled(load_options(some, settings)).sort_values("xthreat", ascending=False)
    # An option is the best somewhere if it clears more bars than every more threatening one.
    options["cleared"] = np.searchsorted(bars, options["xpass"])
    options["cleared"] = options.groupby(KEY)["cleared"].cummax().replace(0, np.nan)
    options["fresh"] = ~offered.is_stale(options)
    facts = options.groupby(KEY).agg(jumps=("cleared", "nunique"), fresh=("fresh", "all"))
    table = passes.join(facts, on=KEY, how="inner")
    table = table.assign(
        clear=offered.uncrowded(table, options),
        jumps=table["jumps"].clip(upper=3),
        near=table["lane_defender_distance"].between(0.5, 3) & (table["lane_defenders"] > 0),
    )
    order = ["fresh", "clear", "jumps", "near", "suboptimal", "best_xthreat"]
    return table.sort_values(order, kind="stable").iloc[-1]


def _judged(
    match: Dataset, row: pd.Series, settings: Settings, widths: list[float]
) -> dict[str, Any]:
    """The pass at one xPass threshold, with the defenders in its lane at each width."""
    judged = offered.of_pass(load_passes(match, settings), row)
    frame = load_frames(match, judged)
    ends = [_place(judged.iloc[0], who) for who in ("carrier", "best")]
    in_lane = [spatial.lane(ends[0], ends[1], frame.outfield[0], width)[0] for width in widths]
    verdict = judged[["best_player_id", "best_x", "best_y", "ptr", "suboptimal"]]
    return records(verdict.assign(excluded=judged["excluded"].map(EXCLUSIONS)))[0] | {
        "in_lane": [frame.defender_ids[0][inside].tolist() for inside in in_lane],
    }


def _blocked_shares(dataset: Dataset, passes: pd.DataFrame, widths: list[float]) -> list[float]:
    """At each width, the share of modelled passes with a defender in the best option's lane."""
    start, end = passes[["carrier_x", "carrier_y"]], passes[["best_x", "best_y"]]
    defenders = dataset.frames.take(passes.index.to_numpy()).outfield
    return [
        float(spatial.lane(start, end, defenders, width)[0].any(axis=1).mean()) for width in widths
    ]
