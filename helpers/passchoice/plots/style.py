"""The book's one look: Okabe and Ito's colour-blind-safe palette, on figures sized for a phone."""

from typing import Any

import matplotlib as mpl
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.transforms import Bbox

from passchoice.markup import plain

BLUE, ORANGE, GREEN, VERMILION = "#0072B2", "#E69F00", "#009E73", "#D55E00"
PURPLE, SKY, YELLOW = "#CC79A7", "#56B4E9", "#F0E442"
INK, GREY, PALE = "#222222", "#6B6B6B", "#E3E3E3"
GRASS, LINES = "#F3F6F1", "#A9B3A6"
PALETTE = [BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY]

# What a colour means, wherever it appears.
ATTACK, DEFENCE = BLUE, VERMILION
BEST, CHOSEN = GREEN, INK
OURS, STUDY = BLUE, ORANGE
SEQUENTIAL, DIVERGING = "cividis", "RdBu"

# At 5 inches, 11-point text is still about 10 pixels high on a 375-pixel screen.
WIDTH = 5.0

LOOK: dict[Any, Any] = {
    "figure.figsize": (WIDTH, 3.2),
    "figure.facecolor": "white",
    "font.size": 11,
    "text.color": INK,
    "axes.titlesize": 12,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.titley": 1.0,  # or Matplotlib measures every tick again to place the title
    "axes.labelcolor": INK,
    "axes.edgecolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.prop_cycle": cycler(color=PALETTE),
    "grid.color": PALE,
    "grid.linewidth": 0.6,
    "legend.frameon": False,
    "lines.linewidth": 2,
}


class Margins(ConstrainedLayoutEngine):
    """Matplotlib measures every label twice to share a figure out. A lone chart needs it once."""

    def execute(self, fig: Figure) -> None:
        """Give the chart all the room that its labels leave."""
        if len(fig.axes) != 1 or fig.legends or fig.texts:
            return super().execute(fig)
        (ax,) = fig.axes
        labelled = ax.get_tightbbox(for_layout_only=True)
        assert labelled
        spare = fig.bbox.padded(-0.06 * fig.dpi).get_points() - labelled.get_points()
        ax.set_position(Bbox((ax.bbox.get_points() + spare) / fig.bbox.size))
        ax.set_in_layout(True)
        return None


def use() -> None:
    """Give every later figure the book's look."""
    mpl.rcParams.update(LOOK)


def figure(height: float = 3.2, rows: int = 1, **subplots: Any) -> tuple[Figure, Any]:
    """A figure of the book's width and this height in inches, with its axes (one for each row)."""
    use()
    fig = Figure(figsize=(WIDTH, height), layout=Margins())
    axes = fig.subplots(rows, **subplots)
    for ax in fig.axes:
        ax.locator_params(nbins=6)  # few enough for a phone, and the same in any margins
    return fig, axes


def literal(text: object) -> str:
    """A name or a template string, safe to draw: Matplotlib reads text between dollars as maths."""
    return plain(t"{text}").replace("$", r"\$")


def as_percent(ax: Axes, axis: str = "y") -> None:
    """Label an axis of fractions as percentages."""
    from matplotlib.ticker import PercentFormatter

    getattr(ax, f"{axis}axis").set_major_formatter(PercentFormatter(1))
