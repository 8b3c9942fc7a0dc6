"""Write on a pitch without hiding what is drawn there."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.transforms import Bbox
from numpy.typing import ArrayLike

from passchoice.plots import style


def keep_clear(ax: Axes, start: ArrayLike, end: ArrayLike) -> None:
    """Lay unseen points along a line, for labels to keep off."""
    ax.plot(*np.linspace(np.asarray(start), np.asarray(end), 20).T, visible=False, gid="keep clear")


def label(ax: Axes, points: ArrayLike, texts: Sequence[str]) -> None:
    """Write a text beside each point, in view and clear of the other labels. Call it last.

    Each label takes the nearest place that hides the fewest players and arrows.
    """
    figure: Any = ax.figure
    renderer, pixels = FigureCanvasAgg(figure).get_renderer(), figure.dpi / 72
    x, y, radius, cost = _obstacles(ax)
    turns = np.exp(2j * np.pi * np.arange(24) / 24)
    ways = np.tile(np.column_stack([turns.real, turns.imag]), (8, 1))
    gaps = np.repeat([14, 23, 30, 38, 50, 70, 100, 140], len(turns))
    earlier = [text for text in ax.texts if text.get_gid() == "label"]
    boxes = [text.get_window_extent(renderer).padded(3.5 * pixels) for text in earlier]

    for point, text in zip(np.asarray(points, dtype=float), texts, strict=True):
        note = ax.annotate(
            style.literal(text),
            tuple(point),
            xytext=(0, 0),
            textcoords="offset points",
            bbox={"boxstyle": "round,pad=0.18", "fc": "white", "ec": style.LINES, "lw": 0.6},
        )
        note.set(ha="center", va="center", size=11, zorder=5, gid="label")
        half = np.array(note.get_window_extent(renderer).size) / 2 + 3.5 * pixels
        offsets = ways * gaps[:, None] * pixels + np.clip(ways * 2, -1, 1) * (half - 3.5 * pixels)
        centres = ax.transData.transform(point) + offsets
        low, high = centres - half, centres + half
        hidden = (np.abs(centres[:, :1] - x) < half[0] + radius * pixels) & (
            np.abs(centres[:, 1:] - y) < half[1] + radius * pixels
        )
        clashes = ((low < ax.bbox.min) | (high > ax.bbox.max)).any(axis=1).astype(int)
        for box in boxes:
            clashes += ((low < box.max) & (high > box.min)).all(axis=1)
        pick = np.argmin(1e6 * clashes + hidden @ cost + gaps)
        note.set_position(tuple(offsets[pick] / pixels))
        boxes.append(Bbox([low[pick], high[pick]]))
        end = ax.transData.inverted().transform(centres[pick])
        ax.plot(*np.transpose([point, end]), color=style.INK, lw=0.8, zorder=2, gid="leader")


def _obstacles(ax: Axes) -> np.ndarray:
    """What is drawn already: x and y in pixels, radius in points, and the cost of hiding it."""
    found = [np.empty((0, 4))]
    for line in ax.lines:
        is_line = line.get_gid() == "keep clear"
        if is_line or line.get_marker() != "None":
            size = line.get_markersize()
            worth = (1, 25) if is_line else (size / 2 - 1, size**2)
            at = ax.transData.transform(line.get_xydata())
            found.append(np.column_stack([at, np.tile(worth, (len(at), 1))]))
            if size > 15:  # a label that merely touches another option could be misread
                found.append(np.column_stack([at, np.tile((18, 30), (len(at), 1))]))
    return np.concatenate(found).T
