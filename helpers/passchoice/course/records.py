"""What a student calls in an assignment: open it, record each result, check before hand-in.

A record is printed text, so it survives editors that strip metadata and cell ids.
"""

import dataclasses
import hashlib
import math
import re
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, NamedTuple

from passchoice.errors import PassChoiceError
from passchoice.settings import Settings

if TYPE_CHECKING:
    from passchoice.data.dataset import Data, Dataset

NOT_GIVEN = "not given"
_LINE = re.compile(
    r"Recorded question (\w{1,20}) = (unanswered|-?\d{1,30}(?:\.\d{1,30})?(?:e[-+]\d\d)?)"
    r" \| settings: ([^|\n]{1,300}) \| data: ([^|\n]{1,60})"
    r" \| assignment: ([^|\n]{1,100}) \| student: ([^\r\n]{1,200})"
    r"(?:\s+\(at ([-\d]{10} [:.\d]{15}) UTC\))?"
)


class Record(NamedTuple):
    """One recorded result. `value` is None while the question is unanswered.

    `time` tells which of two came last, which a cell's number cannot once the kernel has restarted.
    """

    question: str
    value: float | None
    settings: str
    data: str
    assignment: str
    student: str
    time: str = ""

    def line(self) -> str:
        """The record as it is printed."""
        value = "unanswered" if self.value is None else f"{self.value:.10g}"
        return (
            f"Recorded question {self.question} = {value} | settings: {self.settings}"
            f" | data: {self.data} | assignment: {self.assignment} | student: {self.student}"
        ) + f"\n(at {self.time} UTC)" * bool(self.time)


def read_records(text: str) -> list[Record]:
    """The records in some printed output."""
    return [
        Record(question, None if value == "unanswered" else float(value), *rest)
        for question, value, *rest in _LINE.findall(text)
    ]


def standing(records: Iterable[Record]) -> dict[str, Record]:
    """The record that counts for each question: the last to hold a number."""
    return {r.question: r for r in sorted(records, key=lambda r: (r.value is not None, r.time))}


_opened = dict.fromkeys(["data", "assignment", "student"], NOT_GIVEN)
_records: list[Record] = []


def open_assignment(
    assignment: str, student: str, data: Data, matches: Iterable[int] | None
) -> Dataset:
    """Read a student's matches, and put the student's id on every record from here on."""
    from passchoice.chapter import open_chapter
    from passchoice.data.dataset import open_dataset

    dataset = open_chapter(open_dataset(data, matches=matches), Settings())
    now = {"data": fingerprint(dataset), "assignment": assignment, "student": student}
    if (assignment, student) != (_opened["assignment"], _opened["student"]):
        _records.clear()
    _opened.update(now)
    return dataset


def fingerprint(dataset: Dataset) -> str:
    """A few characters that tell one set of matches from another, on any machine."""
    counts = dataset.passes.value_counts("match_id")
    sizes = sorted(zip(counts.index.tolist(), counts.tolist(), strict=True))
    code = hashlib.sha256(repr(sizes).encode()).hexdigest()[:6]
    return f"{len(sizes)} {'match' if len(sizes) == 1 else 'matches'} #{code}"


def record(question: int | str, value: Any, settings: Settings | None = None) -> None:
    """Print an answer in the form that `passchoice grade` reads from the saved notebook.

    Args:
        question: The question's number, such as 3 or "3a".
        value: One number, not rounded. Rates are fractions.
        settings: The settings it was computed with.
    """
    if not re.fullmatch(r"\w{1,20}", str(question)):
        raise PassChoiceError(f'The question is {question!r}. Give its number, such as 3 or "3a".')
    number = _number(value)
    if number is None and value is not None and value is not ...:
        shown = repr(value) if isinstance(value, float | str) else f"a {type(value).__name__}"
        print(f"Question {question} needs one finite number, but was given {shown:.60}.")
    now = f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S.%f}"
    _records.append(Record(str(question), number, _describe(settings), **_opened, time=now))
    print(_records[-1].line())


def _number(value: Any) -> float | None:
    if getattr(value, "size", None) == 1 and hasattr(value, "item"):
        value = value.item()  # a NumPy number, or a Series of one
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    return float(value) if is_number and math.isfinite(value) else None


def _describe(settings: object) -> str:
    """The settings that differ from the defaults."""
    if not isinstance(settings, Settings):
        return NOT_GIVEN
    changed = [
        f"{name}={value:g}" if isinstance(value, float) else f"{name}={value}"
        for name, value in dataclasses.asdict(settings).items()
        if value != getattr(Settings, name)
    ]
    return ", ".join(changed) or "defaults"


def check_hand_in(student: str, data: str, settings: Mapping[str, str], written: list[str]) -> None:
    """List missing answers and changed settings. It cannot tell whether an answer is right.

    Args:
        student: Whom the notebook was issued to.
        data: The fingerprint of that student's matches.
        settings: The settings that each recorded question asks for.
        written: The questions that are answered in words.
    """
    problems, answers = [], standing(_records)
    if _opened["student"] != student:
        problems.append(f"This notebook was issued to {student}, not to {_opened['student']}.")
    for question, asked in settings.items():
        answer = answers.get(question)
        if answer is None or answer.value is None:
            problems.append(f"Question {question} has no recorded answer.")
        elif answer.data != data:
            problems.append(f"Question {question} used other matches than those you were given.")
        elif NOT_GIVEN not in (asked, answer.settings) and asked != answer.settings:
            problems.append(f"Question {question} asks for {asked}, but used {answer.settings}.")

    print("\n".join(f"- {p}" for p in problems) or "Every result is recorded, with your settings.")
    if written:
        print(f"This cell cannot see your answers in words, to questions {', '.join(written)}.")
    print("Save the notebook with its outputs showing, and hand in the .ipynb file.")
    # Printed again, so that they are what is marked even if a cell has since been deleted.
    if results := [answer.line() for answer in answers.values() if answer.value is not None]:
        print("\nThe results that will be marked:", *results, sep="\n")
