"""An empty pitch, and what can be drawn on it. Shape and line style say all that colour says."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch, PathPatch
from matplotlib.path import Path
from numpy.typing import ArrayLike

from passchoice.markup import Text
from passchoice.plots import offered, style
from passchoice.plots.labels import keep_clear

SIZE = (105.0, 68.0)
HEIGHT, TITLE, KEY = 3.4, 0.32, 0.52  # inches: the pitch, and the strips above and below it
BORDER, MARGIN, NARROWEST = 3.0, 6.0, 38.0  # metres: round the pitch, round the action, in view

# How each kind of player is drawn: (words in the key, marker, size in points, fill, edge).
MARKS = {
    "teammate": ("Teammate", "o", 8, "#A6CBE3", style.ATTACK),
    "defender": ("Defender", "^", 9, style.DEFENCE, "white"),
    "other_defender": ("Other defender", "^", 8, "white", style.DEFENCE),
    "marked_defender": ("Defender", "^", 13, style.DEFENCE, style.INK),
    "unrealistic": ("Unrealistic", "o", 17, "white", style.ATTACK),
    "option": ("Option", "o", 17, style.ATTACK, "white"),
    "carrier": ("Carrier", "s", 16, style.INK, "white"),
    "small_carrier": ("Carrier", "s", 8, style.INK, "white"),
}
ARROWS: dict[str, tuple[str, str, Any]] = {
    "chosen": ("Played", style.CHOSEN, "solid"),
    "lost": ("Played, lost", style.CHOSEN, "solid"),
    "best": ("Best", style.BEST, (0, (2.4, 1.3))),
}
KEY_SPACING: dict[str, Any] = {
    "borderaxespad": 0.1,
    "borderpad": 0.3,
    "labelspacing": 0.35,
    "columnspacing": 0.9,
    "handlelength": 1.5,
    "handletextpad": 0.4,
}


def empty(
    size: Sequence[float] = SIZE,
    *,
    title: Text = "",
    around: ArrayLike | None = None,
    below: float = 0.0,
    direction: str = "Attack →",
) -> tuple[Figure, Axes]:
    """A pitch with nobody on it.

    Args:
        size: Its length and width in metres.
        title: A short heading, of about 45 characters at most.
        around: Points (n, 2) to crop to; the whole pitch if left out.
        below: Inches to leave under the pitch, such as `KEY` for a key.
        direction: A note for the bottom edge; "" for none.
    """
    from mplsoccer import Pitch

    height = below + HEIGHT + (TITLE if title else 0)
    fig, ax = style.figure(height)
    # A fixed layout fixes the scale, which `label` needs to know before anything is drawn.
    fig.set_layout_engine(None)
    ax.set_position((0, below / height, 1, HEIGHT / height))
    Pitch(
        "skillcorner",
        pitch_length=size[0],
        pitch_width=size[1],
        pitch_color=style.GRASS,
        line_color=style.LINES,
        linewidth=1,
        line_zorder=1.5,
        goal_type="box",
    ).draw(ax)
    low, high = _view(np.array(size, dtype=float), around)
    ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))
    ax.set_title(style.literal(title), x=0.01)
    if direction:
        note = ax.text(0.04, 0.004, direction, transform=ax.transAxes, va="bottom", gid="label")
        note.set(size=10, color=style.GREY, zorder=2, bbox={"fc": style.GRASS, "lw": 0, "pad": 0.3})
    return fig, ax


def _view(size: np.ndarray, around: ArrayLike | None) -> tuple[np.ndarray, np.ndarray]:
    """The corners of a window of the figure's shape that holds these points."""
    edge = size / 2 + BORDER
    low, high = -edge, edge
    if around is not None:
        points = np.asarray(around, dtype=float)
        least, most = np.nanmin(points, axis=0), np.nanmax(points, axis=0)
        edge = np.maximum(edge, np.maximum(-least, most) + BORDER)  # players leave the pitch
        low, high = np.maximum(least - MARGIN, -edge), np.minimum(most + MARGIN, edge)
    shape = np.array([1, HEIGHT / style.WIDTH])
    half = max(*((high - low) / shape), NARROWEST) * shape / 2
    slack = np.maximum(edge - half, 0)
    centre = np.clip((low + high) / 2, -slack, slack)
    return centre - half, centre + half


def size_of(row: pd.Series) -> tuple[float, float]:
    """The length and width of the pitch on which a pass was played."""
    return row["pitch_length"], row["pitch_width"]


def players(ax: Axes, rows: pd.DataFrame, kind: str, name: str | None = None) -> None:
    """Draw the players at `x`, `y` as one kind from `MARKS`, under this `name` in the key."""
    words, marker, size, fill, edge = MARKS[kind]
    xs, ys = (rows[axis].to_numpy(dtype=float) for axis in "xy")
    seen = np.isfinite(xs + ys)
    if not seen.any():
        return
    # Defenders go on top, or a big mark would hide the one who is closest to it.
    layer = 3.8 if marker == "^" else 3 + list(MARKS).index(kind) / 10
    look: dict[str, Any] = {"marker": marker, "ms": size, "mfc": fill, "mec": edge, "ls": ""}
    ax.plot(xs[seen], ys[seen], mew=1, zorder=layer, label=name or words, **look)
    if size > 15 and "number" in rows:
        ink = style.INK if fill == "white" else "white"
        font: dict[str, Any] = {"size": 10, "weight": "bold", "ha": "center", "clip_on": True}
        font |= {"color": ink, "va": "center_baseline", "zorder": 3.9}
        for at in np.flatnonzero(seen & rows["number"].notna().to_numpy()):
            ax.text(xs[at], ys[at], offered.shirt(rows["number"].iloc[at]), **font)


def teams(ax: Axes, scene: pd.DataFrame) -> None:
    """Draw both teams plainly: circles attack and triangles defend."""
    unseen(ax, scene)
    players(ax, scene[scene["attacking"]], "teammate")
    players(ax, scene[~scene["attacking"]], "defender")


def unseen(ax: Axes, scene: pd.DataFrame) -> None:
    """Shade what the camera did not see, if anything: that space is unknown, not free."""
    corners = np.reshape(scene.attrs.get("view", []), (-1, 2))
    if not len(corners):
        return
    x, y = corners.T
    if x @ np.roll(y, -1) > y @ np.roll(x, -1):  # a hole must wind against its surround
        corners = corners[::-1]
    rings = [[(-99, -99), (99, -99), (99, 99), (-99, 99), (-99, -99)], [*corners, corners[0]]]
    shape = Path.make_compound_path(*(Path(ring, closed=True) for ring in rings))
    ax.add_artist(PathPatch(shape, fc=(style.GREY, 0.22), lw=0, zorder=1.8, label="Out of view"))


def arrow(ax: Axes, start: ArrayLike, end: ArrayLike, kind: str = "chosen", gap: float = 8) -> None:
    """A pass between two players: solid for the "chosen" one, dashed for the "best".

    A "lost" pass is crossed out. An arrow stops `gap` points short of each end.
    """
    words, colour, dashes = ARROWS[kind]
    (x0, y0), (x1, y1) = np.asarray([start, end], dtype=float)
    both: dict[str, Any] = {"color": colour, "shrinkA": gap, "zorder": 2.5, "mutation_scale": 20}
    # The head is drawn apart from the shaft, or it would be dashed too.
    shaft = FancyArrowPatch((x0, y0), (x1, y1), arrowstyle="-", shrinkB=gap + 7, lw=2.2, **both)
    shaft.set(linestyle=dashes, capstyle="butt")
    ax.add_artist(shaft)
    ax.add_artist(FancyArrowPatch((x0, y0), (x1, y1), arrowstyle="-|>", shrinkB=gap, lw=0, **both))
    middle = [[(x0 + x1) / 2], [(y0 + y1) / 2]]
    cross: dict[str, Any] = {"marker": "X" if kind == "lost" else "None", "ms": 10, "mec": "white"}
    ax.plot(*middle, color=colour, ls=dashes, label=words, zorder=2.6, **cross)
    keep_clear(ax, (x0, y0), (x1, y1))


def key(ax: Axes, columns: int = 4) -> None:
    """Name everything drawn so far, in up to two rows. Needs `empty(below=KEY)`."""
    handles, names = ax.get_legend_handles_labels()
    named = dict(zip(names[::-1], handles[::-1], strict=True))
    legend = ax.legend(
        named.values(),
        named.keys(),
        ncols=columns,
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        fontsize=10.5,
        **KEY_SPACING,
    )
    for line in legend.get_lines():
        line.set_markersize(min(line.get_markersize(), 11))
