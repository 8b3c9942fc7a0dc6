"""Tables as a spreadsheet or an LMS saves them, with every cell as text."""

import csv
import io
import itertools
import re
import zipfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import chardet

from passchoice.errors import DataError
from passchoice.export import as_text

MAX_BYTES = 20_000_000
MAX_ROWS = 20_000
MAX_COLUMNS = 2_000
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]  # those that Excel saves in
type Row = dict[str, str]
type Table = list[list[str]]


def plain(heading: str) -> str:
    """A heading without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", heading).casefold()


def read_sheet(path: Path, is_header: Callable[[set[str]], bool]) -> dict[int, Row] | None:
    """The rows under the header, by row number and without empty ones; None if there is no header.

    `is_header` is given a row's cells, made `plain`. Titles above the header are passed over.
    """
    try:
        readings = _readings(path)
    except OSError as error:
        raise DataError(f"{path} cannot be read: {error.strerror}. Check the path.") from error
    except (UnicodeError, csv.Error, zipfile.BadZipFile, KeyError, SyntaxError) as error:
        raise DataError(
            f'{path} is neither text nor an Excel workbook. Save it as "CSV UTF-8".'
        ) from error

    # Several rows can pass for the header, such as the title "Student ID": the widest is it.
    headers = [
        (sum(map(bool, row)), -at, sheet, table)
        for sheet, table in readings
        for at, row in enumerate(table[:50])
        if is_header({plain(cell) for cell in row})
    ]
    if not headers:
        return None
    width, up, used, table = max(headers, key=lambda header: header[:2])
    # A list may go on over the page, with its header or without.
    lists = [header[2] for header in headers]
    lists += [name for name, rows in readings if any(sum(map(bool, r)) >= width for r in rows)]
    if others := [sheet for sheet in lists if sheet != used]:
        raise DataError(
            f"{path} has a list on the sheet {others[0]!r} as well as {used!r}. "
            "Put all the students on one sheet, and save that sheet alone as CSV."
        )
    header, *body = table[-up:]
    if len(table) > MAX_ROWS or max(map(len, table)) > MAX_COLUMNS:
        raise _too_large(path)
    if table[-1]:
        raise DataError(f"{path}, row {len(table)} has a stray quotation mark. Remove it.")
    names: list[str] = []
    for at in range(max(map(len, table[-up:]))):
        name = header[at] if at < len(header) else ""
        names.append(name if name and name not in names else f"{name} (column {at + 1})".strip())
    return {
        number: dict(itertools.zip_longest(names, row, fillvalue=""))
        for number, row in enumerate(body, 2 - up)
        if any(row) and row != header
    }


def _too_large(path: Path) -> DataError:
    return DataError(
        f"{path} holds more than {MAX_BYTES // 1_000_000} MB, {MAX_ROWS:,} rows or "
        f"{MAX_COLUMNS:,} columns, far more than a class needs. Check that it is the right file."
    )


def _readings(path: Path) -> list[tuple[str, Table]]:
    """Each way to read the file: a workbook's sheets, by name, or text cut at each separator."""
    if path.stat().st_size > MAX_BYTES:
        raise _too_large(path)
    content = path.read_bytes()
    if content.startswith(b"PK\x03\x04"):
        return _sheets(path, io.BytesIO(content))
    found = chardet.detect(content, max_bytes=MAX_BYTES, include_encodings=ENCODINGS)
    text = content.decode(found["encoding"] or "utf-8")
    text += "\n\n"  # gives an empty last row, unless an open quotation swallows it
    readers = [csv.reader(io.StringIO(text, newline=""), delimiter=mark) for mark in ",;\t|"]
    return [
        ("", [[cell.strip() for cell in row] for row in itertools.islice(reader, MAX_ROWS + 1)])
        for reader in readers
    ]


def _sheets(path: Path, content: io.BytesIO) -> list[tuple[str, Table]]:
    import openpyxl

    if sum(part.file_size for part in zipfile.ZipFile(content).infolist()) > MAX_BYTES:
        raise _too_large(path)
    sheets = []
    for sheet in openpyxl.load_workbook(content, read_only=True, data_only=True).worksheets:
        sheet.reset_dimensions()  # some programs write a wrong size
        rows = itertools.islice(sheet.rows, MAX_ROWS + 1)
        table = [[_shown(cell) for cell in row[: MAX_COLUMNS + 1]] for row in rows]
        sheets.append((sheet.title, [*table, []]))
    return sheets


def _shown(cell: Any) -> str:
    """A cell as Excel shows it: 7 in the format 000 is 007."""
    if isinstance(cell.value, int | float) and float(cell.value).is_integer():
        zeros = re.fullmatch("0+", cell.number_format)
        return str(int(cell.value)).zfill(len(zeros[0]) if zeros else 0)
    return "" if cell.value is None else str(cell.value).strip()


def as_csv(rows: Sequence[Row]) -> bytes:
    """A CSV file, in which no text can run as a formula."""
    headings = list(dict.fromkeys(name for row in rows for name in row))
    lines = [headings, *([row.get(name, "") for name in headings] for row in rows)]
    csv.writer(text := io.StringIO()).writerows(map(_escaped, line) for line in lines)
    return text.getvalue().encode("utf-8-sig")  # without this mark, Excel garbles accents


def _escaped(text: str) -> str:
    return text if re.fullmatch(r"-[\d.,]*", text) else as_text(text)


def unescaped(text: str) -> str:
    """A cell without the apostrophe that `as_csv` put before it."""
    return text[1:] if text and as_text(text[1:]) == text else text
