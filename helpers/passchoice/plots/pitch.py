"""Pictures on a pitch, in metres from the centre spot, with the attack running left to right.

`empty`, `one_pass`, `lane`, `spread` and `surface` each return a figure and its axes, to which
`teams`, `players`, `arrow`, `label` and `key` can add. A `row` is one pass, from any table with
`match_id` and `event_id`, and a `scene` is its players, from `load_scene`.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Polygon
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from passchoice import spatial
from passchoice.markup import Text
from passchoice.plots import offered, style
from passchoice.plots.labels import keep_clear, label
from passchoice.plots.marks import KEY, SIZE, arrow, empty, key, players, size_of, teams, unseen
from passchoice.plots.offered import By, uncrowded
from passchoice.settings import Settings

__all__ = ["KEY", "SIZE", "arrow", "empty", "key", "label", "lane", "one_pass", "players"]
__all__ += ["size_of", "spread", "surface", "teams", "uncrowded", "unseen"]


def _cast(row: pd.Series, scene: pd.DataFrame) -> tuple[pd.Series, pd.DataFrame, pd.DataFrame]:
    """The row with what it lacks, the carrier at the place that the events give, and the others."""
    row = pd.Series(row.to_dict() | scene.attrs.get("pass", {}))
    is_carrier = scene["player_id"] == row["player_id"]
    carrier = scene[is_carrier].reset_index(drop=True).reindex([0])
    return row, carrier.assign(x=row["carrier_x"], y=row["carrier_y"]), scene[~is_carrier]


def one_pass(
    row: pd.Series,
    scene: pd.DataFrame,
    options: pd.DataFrame,
    *,
    title: Text = "",
    labels: Sequence[str] | None = None,
    arrows: Sequence[str] = ("chosen", "best"),
    xpass: float = Settings.xpass,
    by: By = "ptr",
) -> tuple[Figure, Axes]:
    """One pass, cropped to its options, with a solid arrow as played and a dashed one to the best.

    A lost pass is crossed out. An option valued at another moment is never drawn as the best.

    Args:
        row: The pass.
        scene: Its players.
        options: The option table, whole or just this pass's rows.
        title: A short heading.
        labels: A text for each of this pass's options, in the table's order; "" for none.
            By default its xThreat and xPass, unless they are from another moment.
        arrows: Which arrows to draw.
        xpass: The threshold in use. An xPass close to it gets more digits.
        by: "value" judges the options by expected value, in place of the study's rule.
    """
    options = offered.pictured(options, row, by)
    row, carrier, others = _cast(row, scene)
    lost = not row.get("completed", True)
    if labels is None:
        labels = ["\n".join(lines) for lines in offered.value_lines(options, [xpass], by, lost)]
    options = options.assign(text=list(labels), number=offered.shirts(options, scene))
    options = options.dropna(subset=["x", "y"])
    start = carrier[["x", "y"]].to_numpy()[0]

    action = np.vstack([start, options[["x", "y"]]])
    fig, ax = empty(size_of(row), title=title, around=action, below=KEY)
    teams(ax, others[~others["player_id"].isin(options["player_id"])])
    for kind in reversed(arrows):
        for option in options[options[kind]].to_dict("records"):
            end, shift = np.array([option["x"], option["y"]]), np.zeros(2)
            if len(arrows) == 2 and option["chosen"] and option["best"]:  # side by side
                angle = np.arctan2(*(end - start)[::-1]) + np.pi / 2 * (1 if kind == "best" else -1)
                shift = np.array([np.cos(angle), np.sin(angle)]) * np.ptp(ax.get_xlim()) / 95
            arrow(ax, start + shift, end + shift, "lost" if lost and kind == "chosen" else kind)
    players(ax, options[~options["realistic"]], "unrealistic")
    players(ax, options[options["realistic"]], "option")
    players(ax, carrier, "carrier")
    key(ax)
    written = options[options["text"] != ""].sort_values(["best", "chosen"], ascending=False)
    label(ax, written[["x", "y"]], written["text"].tolist())
    return fig, ax


def lane(
    row: pd.Series, scene: pd.DataFrame, width: float, *, title: Text = ""
) -> tuple[Figure, Axes]:
    """The lane of this `width` to the row's `best_x`, `best_y`, with its defenders picked out."""
    row, carrier, others = _cast(row, scene)
    start, end = np.array([[row["carrier_x"], row["carrier_y"]], [row["best_x"], row["best_y"]]])
    fig, ax = empty(size_of(row), title=title, around=[start, end], below=KEY)

    angle = np.arctan2(*(end - start)[::-1])
    side = np.array([-np.sin(angle), np.cos(angle)]) * width / 2
    corners = np.array([start + side, end + side, end - side, start - side])
    ax.add_patch(Polygon(corners, fc=(style.BEST, 0.18), ec=style.BEST, zorder=2, label="Lane"))
    arrow(ax, start, end, "best")
    for edge in (side, -side):
        keep_clear(ax, start + edge, end + edge)

    is_best = others["player_id"] == row["best_player_id"]
    defenders = others[~others["attacking"]]
    inside, _ = spatial.lane(start, end, defenders[["x", "y"]], width)
    inside &= (defenders["position"] != "GK").to_numpy()
    unseen(ax, scene)
    players(ax, others[others["attacking"] & ~is_best], "teammate")
    players(ax, defenders[~inside], "other_defender")
    players(ax, defenders[inside], "marked_defender", "In the lane")
    players(ax, others[is_best].assign(x=end[0], y=end[1]), "option", "Best option")
    players(ax, carrier, "carrier")
    key(ax)
    return fig, ax


def spread(row: pd.Series, scene: pd.DataFrame, *, title: Text = "") -> tuple[Figure, Axes]:
    """The defensive unit, each player joined to its centroid, on the whole pitch for scale."""
    row, carrier, others = _cast(row, scene)
    in_unit = others["player_id"].isin(scene.attrs["unit"])
    unit = others.loc[in_unit, ["x", "y"]]
    centroid = unit.mean().to_numpy()

    fig, ax = empty(size_of(row), title=title, below=KEY)
    unseen(ax, scene)
    for place in unit.to_numpy():
        ax.plot(*np.transpose([centroid, place]), color=style.DEFENCE, lw=1.2, zorder=2)
    players(ax, others[others["attacking"]], "teammate")
    players(ax, others[~others["attacking"] & ~in_unit], "other_defender")
    players(ax, unit, "marked_defender", "Defensive unit")
    ax.plot(*centroid, "P", ms=11, color=style.INK, mec="white", zorder=4, label="Centroid")
    players(ax, carrier, "carrier")
    key(ax, columns=3)
    return fig, ax


def surface(
    x: ArrayLike,
    y: ArrayLike,
    values: ArrayLike,
    name: str,
    *,
    size: Sequence[float] = SIZE,
    title: Text = "",
    around: ArrayLike | None = None,
    limits: tuple[float, float] | None = None,
    centre: float | None = None,
    cmap: str | None = None,
    percent: bool = False,
    cells: bool = False,
) -> tuple[Figure, Axes]:
    """A quantity that varies over the pitch, above a colour bar.

    Args:
        x: The grid's positions along the pitch, as a vector or from `np.meshgrid`.
        y: Its positions across the pitch.
        values: One row for each y and one column for each x. NaN is left blank.
        name: The colour bar's label, with the unit.
        size: The pitch's length and width.
        title: A short heading.
        around: Points to crop to.
        limits: The ends of the colour scale; by default, the range of the values.
        centre: A neutral value, such as 0, around which to use a diverging scale.
        cmap: Another Matplotlib colour map.
        percent: Show fractions as percentages.
        cells: Colour a cell around each grid point, in place of smooth contours.
    """
    grid = np.ma.masked_invalid(np.asarray(values, dtype=float))
    low, high = limits or ((grid.min(), grid.max()) if grid.count() else (0.0, 1.0))
    if centre is not None:
        reach = max(abs(low - centre), abs(high - centre))
        low, high = centre - reach, centre + reach
    if np.isclose(low, high, rtol=0):  # a flat surface still needs a scale
        low, high = low - 0.01, high + 0.01
    cmap = cmap or (style.SEQUENTIAL if centre is None else style.DIVERGING)

    below = 0.75
    fig, ax = empty(size, title=title, around=around, below=below)
    shown: Any
    if cells:
        shown = ax.pcolormesh(x, y, grid, cmap=cmap, vmin=low, vmax=high, shading="nearest")
    else:
        levels = MaxNLocator(12, steps=[1, 2, 5, 10]).tick_values(low, high)
        shown = ax.contourf(x, y, grid.clip(low, high), levels=levels, cmap=cmap, zorder=1)
    height = fig.get_figheight()
    bar = fig.add_axes((0.1, (below - 0.2) / height, 0.8, 0.13 / height))
    ticks = MaxNLocator(5, steps=[1, 2, 5, 10])
    fig.colorbar(shown, bar, orientation="horizontal", label=name, ticks=ticks)
    if percent:
        bar.xaxis.set_major_formatter(lambda x, _: f"{round(100 * x, 6):zg}%".replace("-", "−"))
    return fig, ax
