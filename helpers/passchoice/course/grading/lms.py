"""Scores in the form that the roster's own LMS imports."""

from collections.abc import Iterable

from passchoice.course.grading.roster import Student
from passchoice.course.grading.sheets import Row, plain


def lms_rows(scores: Iterable[tuple[Student, str]], title: str) -> list[Row]:
    """The columns that identify each student, and the score: an LMS makes a task of any other."""
    return [_row(student.columns, score, title) for student, score in scores]


def _row(columns: Row, score: str, title: str) -> Row:
    cells = {plain(heading): text for heading, text in columns.items()}
    if {"identifier", "lastmodifiedgrade"} <= cells.keys():  # a Moodle worksheet
        return {**columns, "Grade": score}
    if {"orgdefinedid", "endoflineindicator"} & cells.keys():  # Brightspace
        ids = {h: text for h, text in columns.items() if plain(h) in ("orgdefinedid", "username")}
        return {**ids, f"{title} Points Grade": score, "End-of-Line Indicator": "#"}
    return {**columns, title: score}
