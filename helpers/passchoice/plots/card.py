"""A player's card in pictures: where each kind of choice is made, and what was missed."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from passchoice import cards
from passchoice.errors import TooLittleData
from passchoice.markup import Text
from passchoice.plots import pitch, style

MOST_CIRCLES = 400  # any more would hide the pitch
# kind: (colour, marker)
LOOKS = {
    "best": (style.BEST, "o"),
    "safer": (style.GREY, "x"),
    "overreach": (style.VERMILION, "^"),
}
# Each is shrunken, and shown a hundred times over. name: (label, unit, decimals)
RATINGS = {
    "shrunk": ("Picking the best option", "points above expected", 1),
    "decision": ("Decision", "goals per 100 passes", 3),
    "execution": ("Execution", "completions per 100 passes", 1),
    "pressure_gap": ("Under pressure", "points, against when free", 1),
}


def ratings(player: pd.Series) -> pd.DataFrame:
    """One row of `cards.player_table` as a table for `pc.table`, without what the data lacks."""
    rows = {}
    for name, (label, unit, digits) in RATINGS.items():
        if pd.notna(player.get(name)):
            value, low, high = (
                f"{100 * player[name + end]:+z.{digits}f}" for end in ("", "_low", "_high")
            )
            passes = int(player["passes" if name == "shrunk" else f"{name}_passes"])
            rows[f"{label} ({unit})"] = value, f"{low} to {high}", passes
    table = pd.DataFrame.from_dict(rows, "index", columns=["Rating", "95% interval", "Passes"])
    return table.rename_axis("Higher is better")


def choice_map(passes: pd.DataFrame, title: Text = "") -> Figure:
    """Mark where each pass was played from, by its kind, above a bar of their shares.

    Args:
        passes: One player's passes, with overreach kept: see `cards.with_kind`.
        title: A short heading.
    """
    rows = cards.with_kind(passes)
    if rows.empty:
        raise TooLittleData("There is no modelled pass to draw. Check the player's id.")
    fig, ax = pitch.empty(title=title, below=pitch.KEY)
    height = fig.get_figheight()
    bar = fig.add_axes((0.04, 0.34 / height, 0.92, 0.14 / height), xlim=(0, 1))
    bar.set_axis_off()

    size, start = np.clip(90 / np.sqrt(len(rows)), 3, 7), 0.0
    for kind in cards.KINDS:
        colour, marker = LOOKS[kind]
        x, y = _on_one_pitch(rows[rows["kind"] == kind], "carrier").T
        share = len(x) / len(rows)
        words = f"{cards.KIND_LABELS[kind].capitalize()} {share:.0%}"
        ax.plot(x, y, marker, color=colour, ms=size, alpha=0.8, zorder=3, label=words)
        bar.barh(0, share, left=start, color=colour, edgecolor="white")
        start += share
    tight: dict[str, Any] = {"handletextpad": 0, "columnspacing": 0.5, "handlelength": 1.3}
    fig.legend(
        loc="lower center", ncols=4, borderaxespad=0, markerscale=8 / size, fontsize=10, **tight
    )
    return fig


def miss_map(misses: pd.DataFrame, title: Text = "") -> Figure:
    """Draw a few missed options, numbered from 1: the pass played, and the best one on offer.

    Args:
        misses: One player's rows of `cards.costliest_misses`.
        title: A short heading.
    """
    carriers, targets, bests = (_on_one_pitch(misses, who) for who in ["carrier", "target", "best"])
    around = np.vstack([carriers, targets, bests]) if len(misses) else None
    fig, ax = pitch.empty(title=title, around=around, below=pitch.KEY)
    played = np.where(misses.get("completed", [True] * len(misses)), "chosen", "lost")
    for kinds, ends in [(played.tolist(), targets), (["best"] * len(misses), bests)]:
        for kind, start, end in zip(kinds, carriers, ends, strict=True):
            if np.isfinite(end).all():  # a teammate can be missing from the tracking
                pitch.arrow(ax, start, end, kind, gap=3)
    teammates = pd.DataFrame(np.vstack([targets, bests]), columns=["x", "y"])
    pitch.players(ax, teammates, "teammate")
    pitch.players(ax, pd.DataFrame(carriers, columns=["x", "y"]), "small_carrier")
    if len(misses):
        pitch.key(ax)
        # A player's misses often start from one spot, so the numbers go beside the marks.
        pitch.label(ax, carriers, [str(number + 1) for number in range(len(misses))])
    return fig


def value_map(
    passes: pd.DataFrame, clips: pd.DataFrame, title: Text = "", most: float | None = None
) -> Figure:
    """A circle where each pass was played from, with an area in proportion to its `value_lost`.

    Args:
        passes: The passes.
        clips: Some of them, to be labelled with their `clip` number.
        title: A short heading.
        most: The loss of the largest circle, so that two maps can share a scale.
    """
    fig, ax = pitch.empty(title=title)
    passes = passes.nlargest(MOST_CIRCLES, "value_lost")
    area = 500 * passes["value_lost"] / (most or passes["value_lost"].max() or 1)
    x, y = _on_one_pitch(passes, "carrier").T
    ax.scatter(x, y, area, color=style.ATTACK, alpha=0.45, linewidths=0, zorder=3)
    if len(clips):
        pitch.label(ax, _on_one_pitch(clips, "carrier"), clips["clip"].astype(str).tolist())
    return fig


def _on_one_pitch(rows: pd.DataFrame, who: str) -> np.ndarray:
    """Positions from pitches of any size, stretched to the one that is drawn."""
    sizes = rows[["pitch_length", "pitch_width"]].to_numpy(dtype=float)
    return rows[[f"{who}_x", f"{who}_y"]].to_numpy(dtype=float) / sizes * pitch.SIZE
