"""Move the threshold: one pass, and the whole dataset, at each xPass bar and lane width."""

from typing import Any

import numpy as np
import pandas as pd

from passchoice import spatial
from passchoice.columns import EXCLUSIONS, fresh, modelled
from passchoice.data.dataset import Dataset
from passchoice.markup import Text
from passchoice.offers import offers
from passchoice.options import load_options
from passchoice.passes import judged
from passchoice.plots import offered
from passchoice.plots.offered import KEY
from passchoice.plots.widgets import scene
from passchoice.plots.widgets.widget import Widget, build, joined, records, sentence
from passchoice.settings import Settings

BARS = [bar / 100 for bar in range(50, 100, 5)]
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
    passes = modelled(judged(dataset, offers(dataset, settings), settings))
    if passes.empty:
        return sentence("No pass is modelled at these settings, so there is none to explore.")
    bars = sorted({*BARS, settings.xpass})
    widths = sorted({*WIDTHS, settings.lane_width})
    matches = passes["match_id"].unique()[:MOST_MATCHES] if row is None else [row["match_id"]]
    options = load_options(dataset.subset(matches), settings)
    if row is None:
        row = _telling_pass(passes, modelled(options), bars)

    options = offered.of_pass(options, row)
    (at,) = dataset.locate(pd.DataFrame([row]))
    steps = [
        _step(dataset, at, settings.replace(xpass=bar), widths)
        | {"realistic": options["player_id"][options["xpass"] > bar].tolist()}
        for bar in bars
    ]
    data = scene.describe(dataset, row, options, bars) | {
        "start": {"bar": bars.index(settings.xpass), "width": widths.index(settings.lane_width)},
        "from": _place(dataset.passes.iloc[at], "carrier"),
        "steps": steps,
        "widths": widths,
        "blocked": _blocked_shares(dataset, passes, widths),
    }
    totals = [(step["text"], step["passes"], step["suboptimal_rate"]) for step in steps]
    still = pd.DataFrame(totals, columns=["xPass above", "Modelled passes", "Suboptimal"])
    still["Suboptimal"] = still["Suboptimal"].map("{:.1%}".format, na_action="ignore")
    if settings.definition == "published":
        more = "Under `published`, the lane ends where the best option was when it closed."
        caption = joined(caption, more)
    return build(["pitch", "film", "explorer"], data, still, caption, dataset)


def _place(row: pd.Series, who: str) -> list[float]:
    return [float(row[f"{who}_x"]), float(row[f"{who}_y"])]


def _telling_pass(passes: pd.DataFrame, options: pd.DataFrame, bars: list[float]) -> pd.Series:
    """A readable pass with many different best options, and a defender near the lane's edge."""
    options = options.sort_values("xthreat", ascending=False)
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


def _step(dataset: Dataset, at: int, settings: Settings, widths: list[float]) -> dict[str, Any]:
    """One xPass threshold: the totals, and the pass in row `at` with its lane at each width."""
    table = judged(dataset, offers(dataset, settings), settings)
    verdicts, row = table["suboptimal"][table["excluded"].isna()], table.iloc[at]
    frame, ends = dataset.frames.take(np.array([at])), (_place(row, "carrier"), _place(row, "best"))
    in_lane = [spatial.lane(*ends, frame.outfield[0], width)[0] for width in widths]
    verdict = table[["best_player_id", "best_x", "best_y", "ptr", "suboptimal"]].iloc[[at]]
    return records(verdict)[0] | {
        "value": settings.xpass,
        "text": offered.bar(settings.xpass),
        "passes": len(verdicts),
        "suboptimal_rate": verdicts.astype(float).mean(),
        "excluded": EXCLUSIONS.get(row["excluded"]),
        "is_fresh": len(fresh(table.iloc[[at]])) > 0,
        "in_lane": [frame.defender_ids[0][inside].tolist() for inside in in_lane],
    }


def _blocked_shares(dataset: Dataset, passes: pd.DataFrame, widths: list[float]) -> list[float]:
    """At each width, the share of modelled passes with a defender in the best option's lane."""
    start, end = passes[["carrier_x", "carrier_y"]], passes[["best_x", "best_y"]]
    defenders = dataset.frames.take(passes.index.to_numpy()).outfield
    return [
        float(spatial.lane(start, end, defenders, width)[0].any(axis=1).mean()) for width in widths
    ]
