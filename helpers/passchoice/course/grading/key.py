"""The key: what `assign` keeps so that `grade` can mark without running anything."""

import dataclasses
import json
from pathlib import Path
from typing import Any, NamedTuple

from passchoice.course.grading.roster import Student
from passchoice.course.records import Record
from passchoice.errors import DataError
from passchoice.paths import replacing

FORMAT = 1
KEY_FILE = "key.json"
type Mistaken = dict[str, dict[str, float]]


@dataclasses.dataclass(frozen=True)
class Question:
    """One question. An `automatic` one is marked from its record; the rest, by the instructor."""

    assignment: str
    number: str
    marks: float
    automatic: bool
    title: str
    text: str
    guidance: str  # the model answer and the mark scheme, for the instructor only

    @property
    def column(self) -> str:
        """Its heading in the gradebook."""
        return f"{self.assignment}_q{self.number}"


class Paper(NamedTuple):
    """An assignment as it was set. `given` is its lines, to tell a student's words from ours."""

    digest: str
    questions: list[Question]
    given: list[str]


@dataclasses.dataclass
class Key:
    """The terms of the draw, the papers by name, the students by id, and the right answers.

    `answers[student id][assignment][question number]` is the solved notebook's record, and
    `mistakes[student id][assignment][mistake][question number]` is what a common mistake gives.
    """

    terms: dict[str, Any]
    papers: dict[str, Paper] = dataclasses.field(default_factory=dict)
    students: dict[str, Student] = dataclasses.field(default_factory=dict)
    answers: dict[str, dict[str, dict[str, Record]]] = dataclasses.field(default_factory=dict)
    mistakes: dict[str, dict[str, Mistaken]] = dataclasses.field(default_factory=dict)


def write_key(key: Key, folder: Path) -> None:
    """Save the key as JSON."""
    content = {"format": FORMAT, **dataclasses.asdict(key)}
    with replacing(folder / KEY_FILE) as draft:
        draft.write_text(json.dumps(content, indent=1, ensure_ascii=False), encoding="utf-8")


def read_key(folder: Path) -> Key:
    """The key in a folder, or a message that says why it cannot be used."""
    path = folder / KEY_FILE
    if not path.is_file():
        raise DataError(f"{folder} has no {KEY_FILE}. Give the key folder that `assign` made.")
    try:
        saved = json.loads(path.read_bytes())
        if saved["format"] == FORMAT:
            return _rebuilt(saved)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise DataError(
            f"{path} is damaged. Make it again by giving `assign` the same roster and options, "
            "the --seed that it printed, and a new --out."
        ) from error
    raise DataError(
        f"{path} is in format {saved['format']!r}, and this passchoice reads format {FORMAT}. "
        "Use the version that made it: its wheel is beside the key folder."
    )


def _rebuilt(saved: dict[str, Any]) -> Key:
    papers = {
        name: Paper(digest, [Question(**question) for question in questions], given)
        for name, (digest, questions, given) in saved["papers"].items()
    }
    answers = {
        student: {
            name: {number: Record(*fields) for number, fields in records.items()}
            for name, records in by_paper.items()
        }
        for student, by_paper in saved["answers"].items()
    }
    students = {name: Student(**student) for name, student in saved["students"].items()}
    return Key(saved["terms"], papers, students, answers, saved.get("mistakes", {}))
