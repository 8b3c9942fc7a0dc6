"""Pictures on a pitch, in metres from the centre spot, with the attack running left to right.

`empty`, `one_pass`, `lane`, `spread` and `surface` each return a figure and its axes. The other
functions add to those axes. A `row` is one row of the pass table, and a `scene` is its players,
from `load_scene`. Shape and line style say everything that colour says.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch, PathPatch, Polygon
from matplotlib.path import Path
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from passchoice import spatial
from passchoice.columns import DEFENSIVE_UNIT
from passchoice.markup import Text
from passchoice.plots import offered, style
from passchoice.plots.labels import keep_clear, label
from passchoice.plots.offered import uncrowded as uncrowded
from passchoice.settings import Settings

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
    layer = 3 + list(MARKS).index(kind) / 10
    look: dict[str, Any] = {"marker": marker, "ms": size, "mfc": fill, "mec": edge, "ls": ""}
    ax.plot(xs[seen], ys[seen], mew=1, zorder=layer, label=name or words, **look)
    if size > 15 and "number" in rows:
        ink = style.INK if fill == "white" else "white"
        font: dict[str, Any] = {"size": 10, "weight": "bold", "ha": "center", "clip_on": True}
        font |= {"color": ink, "va": "center_baseline", "zorder": layer}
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

    It stops `gap` points short of each end, to leave room for the players' marks.
    """
    words, colour, dashes = ARROWS[kind]
    (x0, y0), (x1, y1) = np.asarray([start, end], dtype=float)
    both: dict[str, Any] = {"color": colour, "shrinkA": gap, "zorder": 2.5, "mutation_scale": 20}
    # The head is drawn apart from the shaft, or it would be dashed too.
    shaft = FancyArrowPatch((x0, y0), (x1, y1), arrowstyle="-", shrinkB=gap + 7, lw=2.2, **both)
    shaft.set(linestyle=dashes, capstyle="butt")
    ax.add_artist(shaft)
    ax.add_artist(FancyArrowPatch((x0, y0), (x1, y1), arrowstyle="-|>", shrinkB=gap, lw=0, **both))
    ax.plot([], [], color=colour, ls=dashes, label=words)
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


def _with_carrier(row: pd.Series, scene: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The carrier, at the place that the events give, and everybody else."""
    is_carrier = scene["player_id"] == row["player_id"]
    carrier = scene[is_carrier].reset_index(drop=True).reindex([0])
    return carrier.assign(x=row["carrier_x"], y=row["carrier_y"]), scene[~is_carrier]


def one_pass(
    row: pd.Series,
    scene: pd.DataFrame,
    options: pd.DataFrame,
    *,
    title: Text = "",
    labels: Sequence[str] | None = None,
    arrows: Sequence[str] = ("chosen", "best"),
    xpass: float = Settings.xpass,
) -> tuple[Figure, Axes]:
    """One pass, cropped to its options, with a solid arrow as played and a dashed one to the best.

    Args:
        row: The pass.
        scene: Its players.
        options: The option table, whole or just this pass's rows.
        title: A short heading.
        labels: A text for each of this pass's options, in the table's order; "" for none.
            By default its xThreat and xPass, unless they are from another moment.
        arrows: Which arrows to draw.
        xpass: The threshold in use. An xPass close to it gets more digits.
    """
    options = offered.of_pass(options, row)
    if labels is None:
        labels = ["\n".join(lines) for lines in offered.value_lines(options, [xpass])]
    options = options.assign(text=list(labels), number=offered.shirts(options, scene))
    options = options.dropna(subset=["x", "y"])
    carrier, others = _with_carrier(row, scene)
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
            arrow(ax, start + shift, end + shift, kind)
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
    """The lane of this `width` to the best option, with the outfield defenders in it picked out."""
    carrier, others = _with_carrier(row, scene)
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
    carrier, others = _with_carrier(row, scene)
    in_unit = ~others["attacking"] & others["position"].isin(DEFENSIVE_UNIT)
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
