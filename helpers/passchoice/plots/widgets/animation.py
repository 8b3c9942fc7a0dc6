"""Moves, played on a pitch."""

import pandas as pd

from passchoice.data.dataset import Dataset
from passchoice.markup import Text
from passchoice.options import load_options
from passchoice.plots.offered import By
from passchoice.plots.widgets import scene
from passchoice.plots.widgets.widget import Widget, build, figure, script, style_sheet
from passchoice.scenes import Move, load_moves
from passchoice.settings import Settings

SCRIPTS = ["pitch", "film", "animation"]
START_ALL = """for (const root of document.querySelectorAll("[data-clip]"))
  start(root.querySelector(".pc-body"), data[root.dataset.clip]);"""


def animate(
    dataset: Dataset,
    move: Move | pd.Series,
    settings: Settings | None = None,
    play_on: bool = False,
    caption: Text = "",
    by: By = "ptr",
) -> Widget:
    """A move with play, pause and a scrubber. At the pass, every option shows its values.

    Args:
        dataset: The data that the move came from.
        move: One of the moves from `load_moves`. A pass's row gives a still frame.
        settings: The thresholds; the defaults if left out.
        play_on: Carry on past the pass, and come back to it with arrows for the chosen and the
            best option. Otherwise the move freezes at the pass and gives neither away.
        caption: What the reader should notice.
        by: "value" judges the options by expected value, in place of the study's rule.
    """
    settings = settings or Settings()
    row = move.row if isinstance(move, Move) else move
    options = load_options(dataset.subset([row["match_id"]]), settings)
    data = scene.describe(dataset, move, options, [settings.xpass], by) | {"play_on": play_on}
    caption = caption or (
        "The solid arrow is the pass, and the dashed one the best option."
        if play_on
        else "The carrier's options, at the moment of the pass."
    )
    return build(SCRIPTS, data, scene.still(data), caption, dataset)


def clips(
    dataset: Dataset,
    rows: pd.DataFrame,
    settings: Settings | None = None,
    by: By = "value",
    before: float = 4.0,
    after: float = 3.0,
) -> tuple[list[str], str]:
    """Clips for a page of your own, each resting on the frame of its pass until it is played.

    Args:
        dataset: The data that the passes came from.
        rows: The passes, with `match_id` and `event_id`. One that is not on film gets a still.
        settings: Whose values to show, and the thresholds.
        by: What makes an option the best: "value" or "ptr".
        before: Seconds of film before the pass.
        after: And after it.

    Returns:
        The HTML of each row's clip, and their style and script, which go once, after them all.
    """
    if rows.empty:
        return [], ""
    settings, rows = settings or Settings(), rows.reset_index(drop=True)
    options = load_options(dataset.subset(rows["match_id"].unique()), settings)
    moves = {move.row.name: move for move in load_moves(dataset, rows, len(rows), before, after)}
    data = [
        scene.describe(dataset, moves.get(at, row), options, [settings.xpass], by)
        | {"play_on": True, "listed": True}
        for at, row in rows.iterrows()
    ]
    figures = [
        f'<div class="pc-output" data-clip="{at}">{figure(SCRIPTS[-1], scene.still(one))}</div>'
        for at, one in enumerate(data)
    ]
    return figures, style_sheet() + script(SCRIPTS, data, START_ALL)
