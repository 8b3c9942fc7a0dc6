"""A move, played on a pitch."""

from passchoice.data.dataset import Dataset
from passchoice.options import load_options
from passchoice.plots.widgets import scene
from passchoice.plots.widgets.widget import Widget, build
from passchoice.scenes import Move
from passchoice.settings import Settings


def animate(
    dataset: Dataset,
    move: Move,
    settings: Settings | None = None,
    play_on: bool = False,
    caption: str = "",
) -> Widget:
    """A move with play, pause and a scrubber. At the pass, every option shows its values.

    Args:
        dataset: The data that the move came from.
        move: One of the moves from `load_moves`.
        settings: The thresholds; the defaults if left out.
        play_on: Carry on past the pass, with arrows for the chosen and the best option.
            Otherwise the move freezes at the pass and gives neither away.
        caption: What the reader should notice.
    """
    options = load_options(dataset.subset([move.row["match_id"]]), settings)
    data = scene.describe(dataset, move.row, scene.options_of(options, move.row))
    data |= {"film": scene.film(move), "play_on": play_on}
    caption = caption or (
        "The move played on. The solid arrow is the pass, and the dashed one the best option."
        if play_on
        else "The move up to the pass, with the carrier's options marked."
    )
    return build(["pitch", "film", "animation"], data, scene.still(data), caption, dataset)
