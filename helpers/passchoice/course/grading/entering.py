"""Carry what the instructor typed in a row of the gradebook into that student's new entry."""

import dataclasses
import re

from passchoice.course.grading.entries import Entry, as_mark
from passchoice.course.grading.gradebook import Line
from passchoice.course.grading.key import Question
from passchoice.course.grading.marking import EARLIER, NOT_THEIRS, NOTHING
from passchoice.course.grading.matching import Submission
from passchoice.errors import DataError


def holds_marks(line: Line, questions: list[Question]) -> bool:
    """Would something be lost if the row went without these questions?"""
    return questions[0].assignment in line.receipt.cells or any(
        _is_typed(line, question.column) for question in questions
    )


def _is_typed(line: Line, column: str) -> bool:
    ours = line.receipt[column]
    return line.number(column) is not None and (ours.is_stale or line.number(column) != ours.value)


def keep_earlier(line: Line, entry: Entry, assignment: str, files: list[Submission]) -> None:
    """Keep the automatic marks of work that the store does not hold, as after an upgrade."""
    marked, result = line.receipt[assignment], entry.results[assignment]
    is_held = marked.version and any(s.copies[0].digest.startswith(marked.version) for s in files)
    is_replaced = result.status != NOT_THEIRS and result.answers and result.answers.recorded
    if not marked.value or is_held or is_replaced:
        return
    questions = [question for question in entry.questions if question.assignment == assignment]
    earlier = {q.column: line.receipt[q.column].value or 0.0 for q in questions if q.automatic}
    if any(earlier.values()) or not files:
        entry.results[assignment] = dataclasses.replace(
            result, status=EARLIER, remarks={}, digest=""
        )
        entry.automatic |= earlier
        for question in questions:
            if entry.versions[question.column] == NOTHING:
                entry.versions[question.column] = line.receipt[question.column].version


def keep_entered(line: Line, entry: Entry) -> list[str]:
    """Take over the row's marks, score, adjustment and comment. Returns what to tell."""
    for question in entry.questions:
        _keep_mark(line, entry, question)
    entry.comment = line.cells.get("comment", "")
    entry.adjustment = line.number("adjustment") or 0.0
    if abs(entry.adjustment) > entry.out_of:
        raise DataError(
            f"{line.place}: adjustment is {entry.adjustment:g}, but the work is out of "
            f"{entry.out_of:g}. Give it in marks, not in percent."
        )
    return _keep_score(line, entry) if "score" in line.receipt.cells else []


def _keep_mark(line: Line, entry: Entry, question: Question) -> None:
    name = question.column
    mark, ours = line.number(name), line.receipt[name]
    is_ours = not line.receipt.cells and mark == entry.automatic.get(name)  # our best guess
    if mark is None or is_ours or not _is_typed(line, name):
        return
    if not 0 <= mark <= question.marks:
        raise DataError(
            f"{line.place}: {name} is {mark:g}, but is out of {question.marks:g}. "
            "Put a bonus or a penalty under `adjustment`."
        )
    entry.entered[name] = mark
    is_listed = name in re.findall(r"[\w-]+", line.cells.get("recheck", ""))
    has_changed = ours.version and entry.versions[name] not in (ours.version, NOTHING)
    if has_changed or (ours.is_stale and mark == ours.value and is_listed):
        entry.recheck.append(name)


def _keep_score(line: Line, entry: Entry) -> list[str]:
    """A score that is neither the one we wrote nor the row's sum was typed in, and stands."""
    score = line.number("score")
    marks = [line.number(question.column) or 0.0 for question in entry.questions]
    total = round(sum(marks) + entry.adjustment, 4)
    if score is None or score in (line.receipt["score"].value, total, entry.total):
        return []
    out_of = line.receipt["out_of"].value or line.number("out_of") or entry.out_of
    if not 0 <= score <= out_of:
        raise DataError(
            f"{line.place}: score is {score:g}, but is out of {out_of:g}. Give it in marks, or "
            "empty the cell to have the marks added up."
        )
    typed = f"{entry.student.id}: you typed the score {as_mark(score)}"
    if out_of != entry.out_of:
        entry.adjustment = round(entry.adjustment + score - total, 4)
        return [
            f"{typed} out of {as_mark(out_of)}. So that the new assignment counts, the "
            f"difference from the marks, {score - total:+g}, is now under `adjustment`."
        ]
    entry.typed_score = score
    return [
        f"{typed}, which stands although the marks add up to {as_mark(entry.total)}. "
        "Empty that cell to use the sum."
    ]
