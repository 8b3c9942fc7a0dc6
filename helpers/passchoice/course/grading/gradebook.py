"""The gradebook: one row a student, which keeps whatever the instructor has entered in it."""

import dataclasses
import re
from collections.abc import Mapping
from decimal import Decimal
from pathlib import Path
from typing import Any

import pandas as pd

from passchoice.course.grading.key import Key, Question
from passchoice.course.grading.marking import EARLIER, MISSING, Result
from passchoice.course.grading.roster import Student, loosely
from passchoice.course.grading.sheets import Row, plain, read_sheet
from passchoice.errors import DataError
from passchoice.export import as_text

FIRST = ["student", "name", "score", "out_of", "status", "to_mark"]
# `as_graded` repeats the id and our own marks as text that no spreadsheet reformats. With it, a row
# is still recognised after 007 has become 7, and a mark that was typed over ours can be told apart.
LAST = ["adjustment", "comment", "status_detail", "file", "as_graded"]
_RECEIPT = re.compile(r"for (\S+):((?: [\w-]+=-?\d+(?:\.\d+)?)*)")
_NUMBER = re.compile(r"[-+]?(\d{1,6}([.,]\d*)?|[.,]\d+)([eE][-+]?0?\d)?")


@dataclasses.dataclass
class Entry:
    """One student's row. Marks are by the question's column.

    Attributes:
        student: Whose row it is.
        results: The work, by assignment.
        questions: The questions that were set to this student.
        automatic: The marks that `grade` gave.
        entered: The marks that the instructor gave, which come first.
        adjustment: Added to the score; negative for a penalty.
        comment: Shown on the feedback page.
        extra: Columns that the instructor added.
    """

    student: Student
    results: dict[str, Result]
    questions: list[Question]
    automatic: dict[str, float]
    entered: dict[str, float] = dataclasses.field(default_factory=dict)
    adjustment: float = 0.0
    comment: str = ""
    extra: Row = dataclasses.field(default_factory=dict)

    @property
    def marks(self) -> dict[str, float]:
        """Every mark so far."""
        return self.automatic | self.entered

    @property
    def score(self) -> float:
        """The marks so far, with the adjustment."""
        return round(sum(self.marks.values()) + self.adjustment, 4)

    @property
    def out_of(self) -> float:
        """The marks on offer."""
        return round(sum(question.marks for question in self.questions), 4)

    @property
    def to_mark(self) -> list[Question]:
        """The written answers that have no mark yet."""
        unmarked = [(q, self.results[q.assignment]) for q in self.questions]
        return [
            question
            for question, result in unmarked
            if question.column not in self.marks
            and (result.written(question) or result.figures(question) or result.status == EARLIER)
        ]


def new_entry(student: Student, results: dict[str, Result], key: Key) -> Entry:
    """A student's row before anything is entered in it."""
    questions = [question for name in results for question in key.papers[name].questions]
    automatic = {q.column: results[q.assignment].points(q) for q in questions if q.automatic}
    return Entry(student, results, questions, automatic)


def read_gradebook(path: Path, key: Key) -> dict[int, Row]:
    """The rows of an earlier gradebook, by row number, under our own headings."""
    if not path.exists() or not path.stat().st_size:
        return {}
    rows = read_sheet(path, lambda cells: {"student", "score", "outof"} <= cells)
    if rows is None:
        raise DataError(
            f"{path} exists, but lacks a gradebook's columns student, score and out_of. "
            "Put those headings back, or give another --out."
        )
    ours = {plain(name): name for name in [*FIRST, *LAST, *_columns(key)]}
    renamed = {}
    for number, row in rows.items():
        names = [
            name if ours.get(plain(name)) in row else ours.get(plain(name), name) for name in row
        ]
        renamed[number] = dict(zip(names, map(_unescaped, row.values()), strict=True))
    return renamed


def _columns(key: Key) -> list[str]:
    return [question.column for paper in key.papers.values() for question in paper.questions]


def _unescaped(text: str) -> str:
    return text[1:] if text and as_text(text[1:]) == text else text


def keep_entered(path: Path, rows: dict[int, Row], entries: list[Entry], key: Key) -> list[Row]:
    """Carry the instructor's work from the old rows into the entries. Returns nobody's rows."""
    graded = {question.column for entry in entries for question in entry.questions}
    headings = next(iter(rows.values()), {})
    if left_out := [name for name in _columns(key) if name in headings and name not in graded]:
        raise DataError(
            f"{path} holds marks for {left_out[0]}, which is not being graded now. "
            "Give another --out, or add its assignment with --assignment."
        )
    strays, seen = [], dict[str, int]()
    for number, row in rows.items():
        place = f"{path}, row {number}"
        entry = _owner(row, entries, place)
        if entry is None:
            strays.append(row)
        elif seen.setdefault(entry.student.id, number) != number:
            raise DataError(
                f"{path} has {entry.student.id} on rows {seen[entry.student.id]} and {number}. "
                "Delete one of them."
            )
        else:
            _keep(row, entry, place)
    return strays


def _owner(row: Row, entries: list[Entry], place: str) -> Entry | None:
    receipt = _RECEIPT.fullmatch(row.get("as_graded", ""))
    by_receipt = [entry for entry in entries if receipt and entry.student.folder == receipt[1]]
    alike = [entry for entry in entries if loosely(entry.student.id) == loosely(row["student"])]
    if by_receipt and alike and by_receipt[0] not in alike:
        raise DataError(
            f"{place} is {row['student']}'s, but its `as_graded` is another student's, as if only "
            "some columns were sorted. Check that the rows line up, then delete that column."
        )
    exact = [entry for entry in alike if entry.student.id == row["student"]]
    return next((found[0] for found in (by_receipt, exact, alike) if len(found) == 1), None)


def _keep(row: Row, entry: Entry, place: str) -> None:
    receipt = _RECEIPT.fullmatch(row.get("as_graded", ""))
    pairs = [pair.split("=") for pair in receipt[2].split()] if receipt else []
    ours = {name: float(value) for name, value in pairs}
    for name, result in entry.results.items():
        if result.status == MISSING and name in ours:
            entry.results[name] = Result(EARLIER)

    total = entry.adjustment = _number(row, "adjustment", place) or 0.0
    for question in entry.questions:
        name, mark = question.column, _number(row, question.column, place)
        if name in ours and entry.results[question.assignment].status == EARLIER:
            entry.automatic[name] = ours[name]
        if mark is None:
            continue
        if not 0 <= mark <= question.marks:
            raise DataError(
                f"{place}: {name} is {mark:g}, but is out of {question.marks:g}. "
                "Put a bonus or a penalty under `adjustment`."
            )
        total += mark
        if mark != (ours or entry.automatic).get(name):
            entry.entered[name] = mark

    # A score that is neither the one we wrote nor the row's sum was typed in.
    score = _number(row, "score", place)
    if receipt and score not in (None, ours.get("score"), round(total, 4)):
        entry.adjustment = round(entry.adjustment + (score or 0.0) - total, 4)
    entry.comment = row.get("comment", "")
    own = {*FIRST, *LAST, *(question.column for question in entry.questions)}
    entry.extra = {name: text for name, text in row.items() if name not in own}


def _number(row: Row, column: str, place: str) -> float | None:
    text = row.get(column, "").replace("−", "-")
    if text and not _NUMBER.fullmatch(text):
        raise DataError(
            f"{place}: {column} is {text[:40]!r}, which is not a number. "
            "Enter the mark alone, and any words under `comment`."
        )
    return round(float(text.replace(",", ".")), 4) if text else None


def gradebook_table(entries: list[Entry], strays: list[Row]) -> pd.DataFrame:
    """The gradebook as it is written. Rows that belong to no student stay, at the bottom."""
    rows = [_row(entry) for entry in entries] + [_as_entered(row) for row in strays]
    marks = dict.fromkeys(question.column for entry in entries for question in entry.questions)
    table = pd.DataFrame(rows, dtype=object)
    ours = [*FIRST, *marks, *LAST]
    unnamed = [name for name in table if name.startswith("(column") and not table[name].any()]
    return table[ours + [name for name in table if name not in ours + unnamed]]


def _row(entry: Entry) -> dict[str, Any]:
    def joined(part: str) -> str:
        texts = {name: getattr(result, part) for name, result in entry.results.items()}
        if len(set(texts.values())) == 1:
            return texts.popitem()[1]
        return "; ".join(f"{name}: {text}" for name, text in texts.items() if text)

    handed_in = {name: 1.0 for name, result in entry.results.items() if result.status != MISSING}
    receipt = {**handed_in, **entry.automatic, "score": entry.score}
    return {
        **_as_entered(entry.extra),
        "student": entry.student.id,
        "name": entry.student.name,
        "score": as_mark(entry.score),
        "out_of": as_mark(entry.out_of),
        "status": joined("status"),
        "to_mark": len(entry.to_mark),
        **{q.column: as_mark(entry.marks.get(q.column)) for q in entry.questions},
        "adjustment": as_mark(entry.adjustment or None),
        "comment": entry.comment,
        "status_detail": joined("note"),
        "file": joined("file"),
        "as_graded": f"for {entry.student.folder}:"
        + "".join(f" {name}={as_mark(value)}" for name, value in receipt.items()),
    }


def as_mark(value: float | None) -> float | None:
    """2 rather than 2.0."""
    return int(value) if value is not None and float(value).is_integer() else value


def _as_entered(row: Mapping[str, str]) -> dict[str, Any]:
    """The instructor's own cells, in which a negative number must not be escaped as a formula."""
    return {
        name: Decimal(text) if re.fullmatch(r"-\d+(\.\d+)?", text) else text
        for name, text in row.items()
    }


def lms_table(entries: list[Entry], heading: str) -> pd.DataFrame:
    """The roster's own columns and the score alone, since an LMS makes a task of every other."""
    rows = [{**entry.student.columns, heading: as_mark(entry.score)} for entry in entries]
    return pd.DataFrame(rows, dtype=object)
