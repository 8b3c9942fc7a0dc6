"""One of a match's tables, as CSV or Parquet, whose columns can be asked for by type."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from passchoice.data import csv_cells
from passchoice.data.files import DOWNLOAD_AGAIN, MB, opened, too_large
from passchoice.errors import DataError

BYTES_A_ROW = 100  # a file's limit in bytes is this for each row that it may have, or 1 MB


class Table:
    """The wanted columns of a file. One that the file lacks is all blank."""

    def __init__(
        self, path: Path, needed: Sequence[str], optional: Sequence[str], most_rows: int
    ) -> None:
        self.path = path
        limit = max(most_rows * BYTES_A_ROW, MB)
        with opened(path, limit) as file:
            content = file.read(limit + 1)  # given a size, Python does not copy it twice
        if path.suffix.lower() == ".parquet":
            self.cells = _parquet(content, path, needed, optional, most_rows)
        else:
            self.cells = _csv(content, path, needed, optional)
        # Empty rows go, and so does a header that is repeated further down.
        key = self.text(needed[0])
        drop = np.array([*(_plain(cell) == needed[0] for cell in key.categories), False])[key.codes]
        if key.isna().any():
            rest = self.cells.filter(key.isna()).columns
            rest = [csv_cells.tidy(cells.cast(pa.string())) for cells in rest]
            drop[key.isna()] = np.all([pc.is_null(cells) for cells in rest], axis=0)
        if drop.any():
            self.cells = self.cells.filter(~drop)
        if not len(self):
            raise DataError(f"{path} has no rows. {DOWNLOAD_AGAIN}")
        if len(self) > most_rows:
            raise too_large(path, f"{most_rows:,} rows")

    def __len__(self) -> int:
        return len(self.cells)

    def text(self, name: str) -> pd.Categorical:
        """A column as text, without padding. A number loses the ".0" that pandas gave it."""
        coded = pc.dictionary_encode(self.cells[name]).combine_chunks()
        words = pa.chunked_array([coded.dictionary.cast(pa.string())])
        is_blank = pc.is_null(csv_cells.tidy(words))
        words = pc.replace_substring_regex(pc.utf8_trim_whitespace(words), r"^(\d+)[.,]0+$", r"\1")
        # A name must be the same name in every match, however its accents and spaces were saved.
        words = words.to_pandas().str.normalize("NFC").str.replace("\xa0", " ")
        codes, unique = pd.factorize(words.mask(np.asarray(is_blank)))
        rows = coded.indices.fill_null(-1).to_numpy()
        return pd.Categorical.from_codes(np.append(codes, -1).astype(np.int32)[rows], unique)

    def numbers(self, name: str, whole: bool = False) -> np.ndarray:
        """A column as floats, with NaN for a blank."""
        cells = self.cells[name]
        if pa.types.is_duration(cells.type):
            return cells.to_pandas().dt.total_seconds().to_numpy()
        if pa.types.is_floating(cells.type) or pa.types.is_integer(cells.type):
            values = cells.cast(pa.float64(), safe=False).to_numpy()
            if not np.isinf(values).any() and not (whole and (values > np.floor(values)).any()):
                return values
        values = csv_cells.numbers(self._tidy(name), name, self.path, whole)
        values = np.asarray(values.cast(pa.float64(), safe=False))
        return np.where(np.isinf(values), np.nan, values)

    def flags(self, name: str) -> pd.Series:
        """A column as true, false or missing."""
        return pd.Series(csv_cells.flags(self._tidy(name), name, self.path), dtype="boolean")

    def _tidy(self, name: str) -> pa.Array:
        return csv_cells.tidy(self.cells[name].cast(pa.string()))

    def require(self, name: str, blank: np.ndarray | pd.Series) -> None:
        """Refuse the table if any of its rows is marked as lacking this value."""
        if blank.any():
            raise DataError(
                f"{self.path} has no {name} in {blank.sum():,} of its rows, first in row "
                f"{np.argmax(blank) + 1:,} below the header. Fill it in, or remove those rows."
            )


def _plain(name: str) -> str:
    return re.sub(r"[ .]", "_", name.strip().lower())


def _csv(content: bytes, path: Path, needed: Sequence[str], optional: Sequence[str]) -> pa.Table:
    # Tracking that no spreadsheet has touched is read twice as fast straight into numbers.
    if "x" in needed:
        types = dict.fromkeys(needed, pa.float64())
        types[needed[0]] = pa.dictionary(pa.int32(), pa.string())
        with suppress(DataError):
            return csv_cells.split(content, path, needed, optional, types)
    return csv_cells.split(content, path, needed, optional)


def _parquet(
    content: bytes, path: Path, needed: Sequence[str], optional: Sequence[str], most_rows: int
) -> pa.Table:
    try:
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(content))
        names = {_plain(field.name): field for field in file.schema_arrow}
        if missing := [name for name in needed if name not in names]:
            raise DataError(
                f"{path} has no column {', '.join(missing)}. Export it with every column."
            )
        if file.metadata.num_rows > most_rows:
            raise too_large(path, f"{most_rows:,} rows")
        fields = {name: names[name] for name in (*needed, *optional) if name in names}
        if nested := [name for name, field in fields.items() if pa.types.is_nested(field.type)]:
            raise DataError(f"{path} has lists in the column {nested[0]}. Give one value a row.")
        columns = [field.name for field in fields.values()]
        table = pyarrow.parquet.ParquetFile(
            pa.BufferReader(content), read_dictionary=[names[needed[0]].name]
        ).read(columns)
    except (pa.ArrowException, OSError) as error:
        raise DataError(f"{path} is cut off, or is not Parquet. {DOWNLOAD_AGAIN}") from error
    blank = pa.nulls(len(table), pa.string())
    return pa.table(
        dict.fromkeys([*needed, *optional], blank)
        | {
            name: table[field.name]
            for name, field in fields.items()
            if not pa.types.is_null(field.type)
        }
    )
