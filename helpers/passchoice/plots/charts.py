"""The book's dot-and-interval chart, for odds ratios, scores and ratings alike."""

import textwrap
from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any, Literal

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from passchoice.columns import CATEGORIES, LABELS
from passchoice.errors import PassChoiceError
from passchoice.markup import Text, plain
from passchoice.plots import style

MOST_ROWS = 60
NAME_WIDTH = 22  # characters on a line of a row's name
MARKERS = "oDs^vP"  # shapes as well as colours tell the series apart
# A model names a category's levels as in `game_state[losing]`.
NAMES = LABELS | {
    f"{name}[{level}]": LABELS[level] for name, levels in CATEGORIES.items() for level in levels
}


def intervals(
    tables: pd.DataFrame | Mapping[str, pd.DataFrame],
    value: str,
    low: str = "low",
    high: str = "high",
    *,
    label: Text = "",
    title: Text = "",
    reference: float | None = None,
    scale: Literal["linear", "log", "percent", "points"] = "linear",
    limits: tuple[float, float] | None = None,
    names: Mapping[Any, str] | pd.Series = NAMES,
    colours: Sequence[str] = style.PALETTE,
) -> Figure:
    """Draw a dot and its interval for every row, from the top down in the table's order.

    Args:
        tables: A table indexed by what its rows are, or several by name, such as
            `{"Ours": ours, "The study": theirs}`. Their rows are matched on the index.
        value: The column of dots. A missing value leaves a gap.
        low: The column of lower ends. A table without it gets dots alone.
        high: The column of upper ends.
        label: What the axis measures.
        title: A few words above the chart.
        reference: Where to draw the line of no effect: 1 for odds ratios, 0 for differences.
        scale: "log" suits ratios. "percent" and "points" show fractions as 25% and as +25.
        limits: The ends of the axis. An arrowhead marks whatever runs past them.
        names: Words for the index's values. Those that it lacks are shown as they are.
        colours: One for each table.
    """
    series = {"": tables} if isinstance(tables, pd.DataFrame) else dict(tables)
    rows = _all_rows(list(series.values()))
    texts = [_wrap(names.get(row, row), NAME_WIDTH) for row in rows]
    lines = max([text.count("\n") + 1 for text in texts], default=1)
    row_height = max(0.07 + 0.16 * lines, 0.12 + 0.11 * len(series))
    extras = 0.3 * bool(title) + 0.25 * (len(series) // 2)
    fig, ax = style.figure(0.9 + extras + row_height * len(rows))

    ends = {}
    for name, table in series.items():
        aligned = table if len(series) == 1 else table.reindex(rows)
        columns = [value, low, high] if low in table else [value] * 3
        ends[name] = aligned[columns].to_numpy(dtype=float, na_value=np.nan)
    _set_scale(ax, scale, limits, np.concatenate([*ends.values()], axis=None), reference)

    looks = zip(ends.items(), cycle(colours), cycle(MARKERS))
    for place, ((name, numbers), colour, marker) in enumerate(looks):
        y = np.arange(len(rows)) + (place - (len(series) - 1) / 2) * 0.7 / len(series)
        _draw(ax, y, numbers, colour, marker, style.literal(name))

    ax.tick_params(axis="y", left=False, pad=3, gridOn=False)
    ax.set_yticks(range(len(rows)), texts, fontsize=10.5, linespacing=0.95)
    ax.set_ylim(max(len(rows), 1) - 0.5, -0.5)
    ax.spines["left"].set_visible(False)
    stripes = [
        [(0, y - 0.5), (1, y - 0.5), (1, y + 0.5), (0, y + 0.5)] for y in range(0, len(rows), 2)
    ]
    shading = PolyCollection(stripes, fc="#F4F4F4", zorder=0, transform=ax.get_yaxis_transform())
    ax.add_collection(shading, autolim=False)
    ax.set_xlabel(_wrap(label, 38))
    ax.set_title(style.literal(title))
    if len(series) > 1:
        fig.legend(loc="outside upper right", ncols=2, handletextpad=0.1, columnspacing=1)
    return fig


def points(difference: float) -> str:
    """A difference between two rates, written in percentage points: 0.026 is "+2.6"."""
    return f"{round(100 * difference, 1) or 0:+.1f}".replace("-", "−")


def _all_rows(tables: list[pd.DataFrame]) -> pd.Index:
    rows = tables[0].index
    if len(tables) > 1:
        rows = rows.append([table.index for table in tables[1:]]).unique()
    if len(rows) > MOST_ROWS:
        raise PassChoiceError(
            f"{len(rows):,} rows are too many to read. Pick at most {MOST_ROWS}, with `.head()`."
        )
    return rows


def _wrap(text: object, width: int) -> str:
    words = ", ".join(map(str, text)) if isinstance(text, tuple) else plain(t"{text}")
    lines = [line for part in words.splitlines() for line in textwrap.wrap(part, width)]
    return style.literal("\n".join(lines[:3]))


def _set_scale(
    ax: Axes,
    scale: str,
    limits: tuple[float, float] | None,
    numbers: np.ndarray,
    reference: float | None,
) -> None:
    if scale == "log":
        ax.set_xscale("log")
        numbers = numbers[numbers > 0]
    if reference is not None:
        ax.axvline(reference, color=style.GREY, linewidth=1, linestyle="--")
    numbers = numbers[np.isfinite(numbers)]
    ax.update_datalim(np.column_stack([numbers, np.zeros_like(numbers)]))
    ax.autoscale_view()
    left, right = ax.set_xlim(ax.get_xlim() if limits is None else limits)

    ax.xaxis.set_major_locator(ticker.MaxNLocator(5, steps=[1, 2, 5, 10], min_n_ticks=3))
    if scale == "log":
        ax.minorticks_off()
        if right / left > 2:
            ax.set_xticks(_ratio_ticks(left, right))
        ax.xaxis.set_major_formatter("{x:g}")
    elif scale == "percent":
        ax.xaxis.set_major_formatter(lambda x, _: f"{round(100 * x, 6):g}%".replace("-", "−"))
    elif scale == "points":
        ax.xaxis.set_major_formatter(
            lambda x, _: f"{100 * x:+g}".replace("-", "−") if abs(x) > 1e-9 else "0"
        )


def _ratio_ticks(left: float, right: float) -> np.ndarray:
    """At most six round ratios, as finely spaced as will fit."""
    tens = 10.0 ** np.arange(np.floor(np.log10(left)), np.log10(right) + 1)
    for steps in [(1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,)]:
        ticks = np.outer(tens, steps).ravel()
        ticks = ticks[(left <= ticks) & (ticks <= right)]
        if len(ticks) <= 6:
            return ticks
    return ticks[:: len(ticks) // 4]


def _draw(
    ax: Axes, y: np.ndarray, numbers: np.ndarray, colour: str, marker: str, name: str
) -> None:
    left, right = ax.get_xlim()
    dot, low, high = numbers.T
    ax.hlines(y, low.clip(left, right), high.clip(left, right), colour, linewidth=1.8)
    shown = np.where((left <= dot) & (dot <= right), dot, np.nan)
    ax.plot(shown, y, marker, color=colour, markersize=6 if marker == "o" else 5, label=name)
    for edge, beyond, head in [(left, low < left, "<"), (right, high > right, ">")]:
        if beyond.any():
            ax.plot(np.full(beyond.sum(), edge), y[beyond], head, color=colour, clip_on=False)
