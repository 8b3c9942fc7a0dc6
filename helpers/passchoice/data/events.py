"""Read a dynamic events file, as exported or after a trip through a spreadsheet, R or pandas."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from passchoice.data import csv_cells
from passchoice.data.files import MB, opened
from passchoice.errors import DataError

MAX_BYTES = 100 * MB

TEXT = [
    *("event_id", "event_type", "event_subtype", "end_type", "time_end", "pass_outcome"),
    *("associated_player_possession_event_id", "targeted_passing_option_event_id", "game_state"),
    *("team_in_possession_phase_type", "team_out_of_possession_phase_type"),
]
WHOLE = [
    *("match_id", "period", "frame_start", "frame_end", "player_id", "team_id"),
    *("n_passing_options_line_break", "n_passing_options_dangerous_not_difficult"),
    "peak_passing_option_frame",
]
PROBABILITIES = ["xthreat", "xpass_completion", "passing_option_score"]
DECIMAL = ["duration", "x_start", "y_start", "x_end", "y_end", *PROBABILITIES]
FLAGS = [
    *("one_touch", "is_header", "hand_pass", "lead_to_shot", "passing_option_at_pass_moment"),
    *("organised_defense", "inside_defensive_shape_start"),
    *("is_player_possession_start_matched", "is_player_possession_end_matched"),
]
COLUMNS = [*TEXT, *WHOLE, *DECIMAL, *FLAGS]
SCORES = ["team_score", "opponent_team_score"]  # read if they are there


def read_events(path: Path | str) -> pd.DataFrame:
    """The columns that we use, under SkillCorner's names, for all four kinds of event.

    Ids such as `8_122` stay text, a blank flag stays missing, and rows come in order of time.
    """
    path = Path(path)
    with opened(path, MAX_BYTES) as file:
        cells = csv_cells.split(file.read(), path, COLUMNS, SCORES)
    cells = {name: csv_cells.tidy(cells[name]) for name in cells.column_names}
    # Empty rows go, and so does a header that is repeated further down.
    is_event = pc.and_(
        pc.is_valid(cells["event_type"]), pc.not_equal(cells["event_type"], "event_type")
    )
    if pc.any(pc.xor(pc.is_valid(cells["event_id"]), pc.is_valid(cells["event_type"]))).as_py():
        raise DataError(
            f"{path} has a row without an event_id or an event_type. Remove or mend it."
        )
    table = pa.table(cells).filter(is_event)
    table = pa.table({name: _convert(table[name], name, path) for name in cells})
    table = table.sort_by([("frame_start", "ascending"), ("event_id", "ascending")])
    events = table.to_pandas(types_mapper={pa.bool_(): pd.BooleanDtype()}.get, use_threads=False)

    if not events["event_id"].is_unique:
        events = events.drop_duplicates(ignore_index=True)
        if len(twice := events["event_id"][events["event_id"].duplicated()]):
            raise DataError(
                f"{path} has different rows with the event_id {twice.iloc[0]}. "
                "Give each match a file of its own, with its ids unchanged."
            )
    return events


def _convert(cells: pa.ChunkedArray, name: str, path: Path) -> pa.ChunkedArray:
    """One column of text as its own type."""
    if name in TEXT:
        return cells
    if name in FLAGS:
        return csv_cells.flags(cells, name, path)
    if name in WHOLE + SCORES:
        return csv_cells.numbers(cells, name, path, whole=True)
    numbers = csv_cells.numbers(cells, name, path)
    low, high = (0, 1) if name in PROBABILITIES else (-1000, 1000)
    outside = numbers.filter(pc.or_(pc.less(numbers, low), pc.greater(numbers, high)))
    if len(outside):
        raise DataError(
            f"{path} has {outside[0]} in the column {name}, which runs from {low} to {high}. "
            "A spreadsheet may have lost its decimal points; use the original export."
        )
    # Some programs write 17 digits, or miss the last: that must not break a tie in xThreat.
    return pa.array(numbers.to_numpy().round(10), from_pandas=True)
