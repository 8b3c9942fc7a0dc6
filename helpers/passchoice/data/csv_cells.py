"""Read a CSV file as it was exported, or after a trip through a spreadsheet, R or pandas."""

import csv
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from passchoice.data.files import DOWNLOAD_AGAIN
from passchoice.errors import DataError

_BLANK = pa.array(["", "na", "n/a", "nan", "null", "none", "<na>", "#n/a"])
_TRUE = ["true", "t", "yes", "1", "1.0", "1,0"]
_FALSE = ["false", "f", "no", "0", "0.0", "0,0"]


def split(
    content: bytes,
    path: Path,
    needed: Sequence[str],
    optional: Sequence[str] = (),
    types: Mapping[str, pa.DataType] | None = None,
) -> pa.Table:
    """Find the header and its separator, and cut out these columns as text or as their `types`.

    The header is the first line with `needed[0]` in it. An absent optional column is all missing.
    """
    key = needed[0].replace("_", "[_ .]").encode()
    header = re.search(rb"(?im)(?:^|(?<=\r))[^\r\n]*\b%b\b[^\r\n]*" % key, content[:50_000])
    if not header:
        raise DataError(
            f"{path} has no header row with the column {needed[0]}. "
            "Check that it is the right file, and save it as CSV in UTF-8."
        )
    line = header[0].decode(errors="replace")
    separator = max(",;\t|", key=line.count)
    fields = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    names = [re.sub(r"[ .]", "_", name.strip().lower()) for name in fields]
    if missing := [name for name in needed if name not in names]:
        raise DataError(f"{path} has no column {', '.join(missing)}. Export it with every column.")
    wanted = [*needed, *optional]
    if twice := [name for name in wanted if names.count(name) > 1]:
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
            pyarrow.csv.ReadOptions(column_names=names, use_threads=bool(types)),
            pyarrow.csv.ParseOptions(
                delimiter=separator, newlines_in_values=True, invalid_row_handler=skip_if_empty
            ),
            pyarrow.csv.ConvertOptions(
                include_columns=wanted,
                include_missing_columns=True,
                column_types=dict.fromkeys(wanted, pa.string()) | dict(types or {}),
            ),
        )
    except pa.ArrowInvalid as error:
        cause = str(error)[:200]
        if "invalid UTF8" in cause:
            raise DataError(f"{path} is not in UTF-8. Save it as CSV in UTF-8.") from error
        if ragged:
            cause = (
                f"the row that begins {ragged[0].text[:20]!r} has {ragged[0].actual_columns} "
                f"values for {len(names)} columns"
            )
        raise DataError(f"{path} is cut off or damaged: {cause}. {DOWNLOAD_AGAIN}") from error


def tidy(cells: pa.ChunkedArray) -> pa.Array:
    """Text in lower case and without padding; missing for every spelling of a blank."""
    cells = pc.ascii_lower(pc.utf8_trim_whitespace(cells.combine_chunks()))
    return pc.if_else(pc.is_in(cells, _BLANK), pa.scalar(None, pa.string()), cells)


def flags(cells: pa.ChunkedArray, name: str, path: Path) -> pa.ChunkedArray:
    """Tidied text as true, false or missing."""
    spelling = pc.index_in(cells, pa.array(_TRUE + _FALSE))
    if spelling.null_count > cells.null_count:
        odd = cells.filter(pc.is_null(spelling)).drop_null()[0]
        raise DataError(f"{path} has '{odd}' in the column {name}. Write True, False or nothing.")
    return pc.less(spelling, len(_TRUE))


def numbers(cells: pa.ChunkedArray, name: str, path: Path, whole: bool = False) -> pa.ChunkedArray:
    """Tidied text as numbers, with a decimal point or comma."""
    try:
        values = pc.replace_substring(cells, ",", ".").cast(pa.float64())
        return values.cast(pa.int64()) if whole else values
    except pa.ArrowInvalid as error:
        raise DataError(
            f"{path} has a value in the column {name} that is not a plain "
            f"{'whole ' if whole else ''}number ({error}). "
            "Save it without units or thousands separators."
        ) from error
