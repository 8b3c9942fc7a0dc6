"""Figures to play with, which need no kernel and no network once they are on a page.

Python works out every value. Each widget's script, in the file of the same name, only looks the
values up and draws them, so the method is never written twice.
"""

from passchoice.plots.widgets.animation import animate, clips
from passchoice.plots.widgets.explorer import threshold_explorer
from passchoice.plots.widgets.finder import player_finder
from passchoice.plots.widgets.game import make_the_call
from passchoice.plots.widgets.loss import loss_slider
from passchoice.plots.widgets.sweep import sweep_slider
from passchoice.plots.widgets.widget import Widget

__all__ = [
    "Widget",
    "animate",
    "clips",
    "loss_slider",
    "make_the_call",
    "player_finder",
    "sweep_slider",
    "threshold_explorer",
]
