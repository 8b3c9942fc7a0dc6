"""A slider over a sweep: the odds ratios and the top of the ranking at each value."""

from typing import TYPE_CHECKING

import pandas as pd

from passchoice.columns import LABELS
from passchoice.data.dataset import Dataset
from passchoice.markup import Text
from passchoice.plots import offered
from passchoice.plots.widgets.widget import Widget, build, records, sentence

if TYPE_CHECKING:
    from passchoice.sweeps import Sweep

TERMS, PLAYERS = 8, 8
CAPTION = (
    "Move the threshold and watch how far each dot strays from its ring, which stays at the "
    "book's own setting. Lines are 95% intervals. A player's move is in places, among those "
    "who are ranked both times."
)


def sweep_slider(dataset: Dataset, sweep: Sweep, caption: Text = CAPTION) -> Widget:
    """One slider that drives the strongest odds ratios and the highest-ranked players.

    Args:
        dataset: The data that was swept.
        sweep: The result of `pc.sweep`, for any threshold.
        caption: What the reader should notice.
    """
    if not sweep.summary["passes"].any():
        return sentence("No pass is modelled at any of these values, so nothing can move.")
    ratios = sweep.odds_ratios.set_index(["value", "predictor"])[["odds_ratio_best", "low", "high"]]
    terms = _strongest(ratios.xs(sweep.baseline))
    players = sweep.players.sort_values("rank", kind="stable")
    before = players[players["value"] == sweep.baseline].set_index("player_id")
    # A threshold changes who is ranked, so places are counted among those in both rankings.
    was = players["player_id"].map(before["rank"])
    both = pd.DataFrame({"was": was, "now": players["rank"]}).dropna()
    places = both.groupby(players["value"]).rank(method="min")
    players = players.assign(
        risen=places["was"] - places["now"],
        baseline=players["player_id"].map(before["above_expected"]),
    )

    steps = records(sweep.summary[["passes", "suboptimal_rate"]].reset_index(), digits=9)
    for value, step in zip(sweep.summary.index, steps, strict=True):
        ranked = players[players["value"] == value]
        step["odds_ratios"] = records(ratios.xs(value).loc[terms])
        step["text"] = _text(sweep, value)
        step["ranked"] = len(ranked)
        step["players"] = records(ranked.head(PLAYERS).drop(columns="value"))
    data = {
        "label": sweep.label,
        "start": sweep.summary.index.tolist().index(sweep.baseline),
        "terms": [{"predictor": term, "label": LABELS[term]} for term in terms],
        "steps": steps,
    }
    still = ratios["odds_ratio_best"].unstack("value").loc[terms].round(2)
    still = still.rename(index=LABELS, columns=lambda value: _text(sweep, value))
    still = still.rename_axis(index=f"Odds ratio by {sweep.label}", columns=None).reset_index()
    return build(["sweep"], data, still, caption, dataset)


def _text(sweep: Sweep, value: float) -> str:
    """A threshold in the unit in which the widgets show what it is a threshold of."""
    if sweep.name == "min_ptr":
        return f"{100 * value:g} points"
    return offered.bar(value) if sweep.name == "xpass" else f"{value:g}"


def _strongest(ratios: pd.DataFrame) -> list[str]:
    """The terms whose intervals lie furthest from 1, in order of their odds ratio."""
    clearance = pd.concat([ratios["low"], 1 / ratios["high"]], axis=1).max(axis=1)
    strongest = ratios.loc[clearance.sort_values(ascending=False).index[:TERMS]]
    return strongest.sort_values("odds_ratio_best", ascending=False).index.tolist()
