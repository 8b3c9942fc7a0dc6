"""Save a table for R, pandas or a spreadsheet."""

import os
import re
import stat
from pathlib import Path
from typing import BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

from passchoice.errors import PassChoiceError
from passchoice.paths import replacing

FORMATS = (".csv", ".parquet")
_IN_EVERY_PASS_TABLE = {"match_id", "event_id", "lane_defenders", "ptr", "suboptimal", "excluded"}
_FORMULA = r"^(\s*[=+\-@]|[\t\r])"


def as_text(text: str) -> str:
    """Text that a spreadsheet would run as a formula, behind the apostrophe that stops it."""
    return re.sub(_FORMULA, r"'\1", text)


def check_format(path: Path) -> None:
    """Refuse a file name that `write_table` could not write."""
    if path.suffix.lower() not in FORMATS:
        raise PassChoiceError(f"{path} must end in {' or '.join(FORMATS)}.")


def check_destination(path: Path) -> None:
    """Refuse to write a pass table in place of anything but an earlier one."""
    check_format(path)
    path = path.expanduser()
    if path.is_symlink() or (path.is_file() and path.stat().st_nlink > 1):
        problem = "is a link"
    elif not path.exists():
        return
    elif not (os.access(path, os.W_OK) and path.stat().st_mode & stat.S_IWUSR):
        problem = "is read-only"
    elif not (path.is_file() and _is_pass_table(path)):
        problem = "is not a pass table as passchoice writes it"
    else:
        return
    raise PassChoiceError(f"{path} {problem}, so it is left alone. Move it, or pick another name.")


def _is_pass_table(path: Path) -> bool:
    """One with a column that we never wrote holds somebody's own work, so it does not count."""
    from passchoice.passes import COLUMNS

    try:
        if path.suffix.lower() == ".csv":
            names = pd.read_csv(path, nrows=0).columns
        else:
            names = pyarrow.parquet.read_schema(path).names
    except ValueError, OSError:
        return False
    return _IN_EVERY_PASS_TABLE <= set(names) <= set(COLUMNS)


def write_table(table: pd.DataFrame, path: Path | str) -> Path:
    """Write a table as CSV or Parquet, by the file's ending. A named index becomes a column.

    An older file of that name is replaced only once the new one is whole.
    """
    path = Path(path).expanduser()
    check_format(path)
    table = table.reset_index(drop=not any(table.index.names))
    try:
        with replacing(path) as draft:
            if path.suffix.lower() == ".csv":
                with open(draft, "wb") as file:
                    write_csv(table, file)
            else:
                table.to_parquet(draft)
    except OSError as error:
        raise PassChoiceError(
            f"{path} cannot be written: {error.strerror}. Close it if it is open, or pick another."
        ) from error
    return path


def write_csv(table: pd.DataFrame, file: BinaryIO) -> None:
    """Write CSV in which text stays text, in any spreadsheet."""
    columns = [_for_spreadsheet(column) for _, column in table.items()]
    names = [as_text(str(name)) for name in table.columns]
    file.write(b"\xef\xbb\xbf")  # without this mark, Excel garbles names outside ASCII
    pyarrow.csv.write_csv(pa.table(columns, names), file)


def _for_spreadsheet(column: pd.Series) -> pa.Array:
    if pd.api.types.is_datetime64_dtype(column) and column.equals(column.dt.normalize()):
        return pa.array(column).cast(pa.date32())
    if pd.api.types.is_bool_dtype(column):
        return pc.if_else(pa.array(column), "TRUE", "FALSE")  # R takes true and false for text
    if pd.api.types.is_numeric_dtype(column):
        return pa.array(column)
    if column.dtype == object:  # may mix marks with remarks; a negative mark stays a number
        texts = column.map(lambda v: as_text(v) if isinstance(v, str) else v, na_action="ignore")
        return pa.array(texts.astype("string"))
    return pc.replace_substring_regex(pa.array(column.astype("string")), _FORMULA, r"'\1")
