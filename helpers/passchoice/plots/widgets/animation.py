"""A move, played on a pitch."""

import pandas as pd

from passchoice.data.dataset import Dataset
from passchoice.markup import Text
from passchoice.options import load_options
from passchoice.plots.widgets import scene
from passchoice.plots.widgets.widget import Widget, build
from passchoice.scenes import Move
from passchoice.settings import Settings


def animate(
    dataset: Dataset,
    move: Move | pd.Series,
    settings: Settings | None = None,
    play_on: bool = False,
    caption: Text = "",
) -> Widget:
    """A move with play, pause and a scrubber. At the pass, every option shows its values.

    Args:
        dataset: The data that the move came from.
        move: One of the moves from `load_moves`. A row of the pass table gives a still frame.
        settings: The thresholds; the defaults if left out.
        play_on: Carry on past the pass, and come back to it with arrows for the chosen and the
            best option. Otherwise the move freezes at the pass and gives neither away.
        caption: What the reader should notice.
    """
    settings = settings or Settings()
    row = move.row if isinstance(move, Move) else move
    options = load_options(dataset.subset([row["match_id"]]), settings)
    data = scene.describe(dataset, move, options, [settings.xpass]) | {"play_on": play_on}
    caption = caption or (
        "The solid arrow is the pass, and the dashed one the best option."
        if play_on
        else "The carrier's options, at the moment of the pass."
    )
    return build(["pitch", "film", "animation"], data, scene.still(data), caption, dataset)
