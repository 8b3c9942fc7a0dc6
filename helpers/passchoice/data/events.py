"""Read a dynamic events file, as exported or after a trip through a spreadsheet, R or pandas."""

import csv
import re
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from passchoice.data.files import DOWNLOAD_AGAIN, MB, opened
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

_BLANK = pa.array(["", "na", "n/a", "nan", "null", "none", "<na>", "#n/a"])
_TRUE = ["true", "t", "yes", "1", "1.0", "1,0"]
_FALSE = ["false", "f", "no", "0", "0.0", "0,0"]
_HEADER = re.compile(rb"(?im)(?:^|(?<=\r))[^\r\n]*\bevent[_ ]id\b[^\r\n]*")


def read_events(path: Path | str) -> pd.DataFrame:
    """The columns that we use, under SkillCorner's names, for all four kinds of event.

    Ids such as `8_122` stay text, a blank flag stays missing, and rows come in order of time.
    """
    path = Path(path)
    with opened(path, MAX_BYTES) as file:
        cells = _split(file.read(), path)
    cells = {name: _tidy(cells[name]) for name in COLUMNS}
    # Empty rows go, and so does a header that is repeated further down.
    is_event = pc.and_(
        pc.is_valid(cells["event_type"]), pc.not_equal(cells["event_type"], "event_type")
    )
    if pc.any(pc.xor(pc.is_valid(cells["event_id"]), pc.is_valid(cells["event_type"]))).as_py():
        raise DataError(
            f"{path} has a row without an event_id or an event_type. Remove or mend it."
        )
    table = pa.table(cells).filter(is_event)
    table = pa.table({name: _convert(table[name], name, path) for name in COLUMNS})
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


def _split(content: bytes, path: Path) -> pa.Table:
    """Find the header and its separator, and cut out the columns that we use, as text."""
    header = _HEADER.search(content, 0, 50_000)
    if not header:
        raise DataError(
            f"{path} has no header row with the column event_id. "
            "Use SkillCorner's dynamic events file, saved as CSV in UTF-8."
        )
    line = header[0].decode(errors="replace")
    separator = max(",;\t|", key=line.count)
    fields = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    names = [re.sub(r"[ .]", "_", name.strip().lower()) for name in fields]
    if missing := [name for name in COLUMNS if name not in names]:
        raise DataError(f"{path} has no column {', '.join(missing)}. Export it with every column.")
    if twice := [name for name in COLUMNS if names.count(name) > 1]:
        raise DataError(f"{path} has two columns called {twice[0]}. Remove one of them.")

    ragged = []

    def skip_if_empty(row: pyarrow.csv.InvalidRow) -> str:
        if row.text.strip(f'{separator}" \t\r\n\x1a'):
            ragged.append(row)
            return "error"
        return "skip"

    try:
        return pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(content)[header.end() :]),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False),
            pyarrow.csv.ParseOptions(
                delimiter=separator, newlines_in_values=True, invalid_row_handler=skip_if_empty
            ),
            pyarrow.csv.ConvertOptions(
                include_columns=COLUMNS, column_types=dict.fromkeys(COLUMNS, pa.string())
            ),
        )
    except pa.ArrowInvalid as error:
        cause = str(error)[:200]
        if ragged:
            cause = (
                f"the row that begins {ragged[0].text[:20]!r} has {ragged[0].actual_columns} "
                f"values for {len(names)} columns"
            )
        raise DataError(f"{path} is cut off or damaged: {cause}. {DOWNLOAD_AGAIN}") from error


def _tidy(cells: pa.ChunkedArray) -> pa.Array:
    cells = pc.ascii_lower(pc.utf8_trim_whitespace(cells.combine_chunks()))
    return pc.if_else(pc.is_in(cells, _BLANK), pa.scalar(None, pa.string()), cells)


def _convert(cells: pa.ChunkedArray, name: str, path: Path) -> pa.ChunkedArray:
    """One column of text as its own type."""
    if name in TEXT:
        return cells
    if name in FLAGS:
        spelling = pc.index_in(cells, pa.array(_TRUE + _FALSE))
        if spelling.null_count > cells.null_count:
            odd = cells.filter(pc.is_null(spelling)).drop_null()[0]
            raise DataError(
                f"{path} has '{odd}' in the column {name}. Write True, False or nothing."
            )
        return pc.less(spelling, len(_TRUE))
    try:
        numbers = pc.replace_substring(cells, ",", ".").cast(pa.float64())
        if name in WHOLE:
            return numbers.cast(pa.int64())
    except pa.ArrowInvalid as error:
        raise DataError(
            f"{path} has a value in the column {name} that is not a plain "
            f"{'whole ' if name in WHOLE else ''}number ({error}). "
            "Save it without units or thousands separators."
        ) from error
    low, high = (0, 1) if name in PROBABILITIES else (-1000, 1000)
    outside = numbers.filter(pc.or_(pc.less(numbers, low), pc.greater(numbers, high)))
    if len(outside):
        raise DataError(
            f"{path} has {outside[0]} in the column {name}, which runs from {low} to {high}. "
            "A spreadsheet may have lost its decimal points; use the original export."
        )
    # Some programs write 17 digits, or miss the last: that must not break a tie in xThreat.
    return pa.array(numbers.to_numpy().round(10), from_pandas=True)
