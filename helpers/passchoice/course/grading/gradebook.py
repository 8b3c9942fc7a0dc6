"""The gradebook as a file: one row a student, into which the instructor types."""

import dataclasses
import re
from pathlib import Path

from passchoice.course.grading.entries import Entry, as_mark
from passchoice.course.grading.key import Key
from passchoice.course.grading.receipts import Receipt, read_receipt, receipt_for
from passchoice.course.grading.roster import loosely
from passchoice.course.grading.sheets import Row, as_csv, plain, read_sheet, unescaped
from passchoice.errors import DataError

FIRST = ["student", "name", "score", "out_of", "status", "to_mark", "recheck"]
LAST = ["adjustment", "comment", "status_detail", "file", "as_graded"]
_NUMBER = re.compile(r"[-+]?(\d{1,6}([.,]\d*)?|[.,]\d+)([eE][-+]?0?\d)?")


@dataclasses.dataclass
class Line:
    """A row as the instructor left it. `place` is where, for a message."""

    place: str
    cells: Row
    receipt: Receipt

    def number(self, column: str) -> float | None:
        """The number in a cell; None if it is empty."""
        text = self.cells.get(column, "").replace("−", "-")
        if text and not _NUMBER.fullmatch(text):
            raise DataError(
                f"{self.place}: {column} is {text[:40]!r}, which is not a number. "
                "Enter the mark alone, and any words under `comment`."
            )
        return round(float(text.replace(",", ".")), 4) if text else None


def read_gradebook(path: Path, as_written: Path, key: Key) -> tuple[dict[str, Line], list[Row]]:
    """Each student's row, by id, and the rows that are nobody's.

    A row or a column of ours that has been deleted comes back from the copy `as_written`.
    """
    lines, strays = _read(path, key)
    for student, last in _read(as_written, key)[0].items():
        line = lines.setdefault(student, last)
        ours = {name: last.cells[name] for name in _headings(key) if name in last.cells}
        line.cells = ours | line.cells
        line.receipt.cells = last.receipt.cells | line.receipt.cells
    return lines, strays


def _headings(key: Key) -> list[str]:
    return [*FIRST, *(q.column for paper in key.papers.values() for q in paper.questions), *LAST]


def _read(path: Path, key: Key) -> tuple[dict[str, Line], list[Row]]:
    lines: dict[str, Line] = {}
    strays, numbers = [], dict[str, int]()
    for number, row in _rows(path, key).items():
        line = Line(f"{path}, row {number}", row, read_receipt(row.get("as_graded", "")))
        if not (student := _owner(line, key)):
            strays.append(line)
        elif numbers.setdefault(student, number) != number:
            raise DataError(
                f"{path} has {student} on rows {numbers[student]} and {number}. Delete one of them."
            )
        else:
            lines[student] = line
    if sum(bool(line.receipt.folder) for line in strays) > len(lines):
        raise DataError(
            f"Most students in {path} are not in this key, so it is another class's gradebook. "
            "Give the --key that it was made with, or a new --out."
        )
    return lines, [line.cells for line in strays]


def _rows(path: Path, key: Key) -> dict[int, Row]:
    """A gradebook's rows, under our own headings."""
    if not path.exists() or not path.stat().st_size:
        return {}
    rows = read_sheet(path, lambda cells: {"student", "score", "outof"} <= cells)
    if rows is None:
        raise DataError(
            f"{path} exists, but lacks a gradebook's columns student, score and out_of. "
            "Put those headings back, or give another --out."
        )
    ours = {plain(name): name for name in _headings(key)}
    renamed = {}
    for number, row in rows.items():
        names = [
            name if ours.get(plain(name)) in row else ours.get(plain(name), name) for name in row
        ]
        renamed[number] = dict(
            zip(map(unescaped, names), map(unescaped, row.values()), strict=True)
        )
    return renamed


def _owner(line: Line, key: Key) -> str:
    typed = line.cells["student"]
    by_receipt = [s.id for s in key.students.values() if s.folder == line.receipt.folder]
    alike = [student for student in key.students if loosely(student) == loosely(typed)]
    if by_receipt and alike and by_receipt[0] not in alike:
        raise DataError(
            f"{line.place} is {typed}'s, but its `as_graded` is another student's, as if only "
            "some columns were sorted. Check that the rows line up, then delete that column."
        )
    exact = [student for student in alike if student == typed]
    return next((found[0] for found in (by_receipt, exact, alike) if len(found) == 1), "")


def extra_cells(line: Line, key: Key) -> Row:
    """The columns that the instructor added, and marks for work that this student was not set."""
    ours = set(_headings(key))
    return {
        name: text
        for name, text in line.cells.items()
        if name not in ours or (text and name not in [*FIRST, *LAST, *line.receipt.cells])
    }


def gradebook_csv(entries: list[Entry], strays: list[Row], key: Key) -> bytes:
    """The gradebook as it is written. Rows that belong to no student stay, at the bottom."""
    rows = [_row(entry) for entry in entries] + strays
    present = dict.fromkeys(name for row in rows for name in row)
    headings = [
        name
        for name in dict.fromkeys([*_headings(key), *present])
        if name in present and (not name.startswith("(column") or any(r.get(name) for r in rows))
    ]
    return as_csv([{name: row.get(name, "") for name in headings} for row in rows])


def _row(entry: Entry) -> Row:
    def joined(part: str) -> str:
        texts = {name: getattr(result, part) for name, result in entry.results.items()}
        if len(set(texts.values())) == 1:
            return texts.popitem()[1]
        return "; ".join(f"{name}: {text}" for name, text in texts.items() if text)

    typed = f"score typed in place of {as_mark(entry.total)}" * (entry.typed_score is not None)
    return {
        **entry.extra,
        "student": entry.student.id,
        "name": entry.student.name,
        "score": as_mark(entry.score),
        "out_of": as_mark(entry.out_of),
        "status": joined("status"),
        "to_mark": str(len(entry.to_mark)),
        "recheck": " ".join(entry.recheck),
        **{q.column: as_mark(entry.marks.get(q.column)) for q in entry.questions},
        "adjustment": as_mark(entry.adjustment or None),
        "comment": entry.comment,
        "status_detail": "; ".join(filter(None, [typed, joined("note")])),
        "file": joined("file"),
        "as_graded": receipt_for(entry),
    }
