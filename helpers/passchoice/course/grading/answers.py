"""Read what a saved notebook says: whose it is, its records, and its work under each question.

The notebook is only ever read as JSON. None of its code is run.
"""

import dataclasses
import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from passchoice.course.grading.writing import CHECK, Work, as_text, work_by_question
from passchoice.course.records import NOT_GIVEN, Record, read_records, standing

MAX_CELLS = 5_000
MAX_RECORDS = 10_000


@dataclasses.dataclass
class Answers:
    """One notebook's content, by question number.

    Attributes:
        assignment: The assignment that it says it is; "" if it does not say.
        student: Whom it says it was issued to; "" if it does not say.
        data: The fingerprint of the matches that it was issued with; "" if it does not say.
        asked: The settings that each question asked for when it was issued.
        records: The result that counts.
        work: The student's own words, figures and code.
        has_code: Were all the blanks in the code filled in?
    """

    assignment: str
    student: str
    data: str
    asked: dict[str, str]
    records: dict[str, Record]
    work: dict[str, Work]
    has_code: bool

    @property
    def recorded(self) -> set[str]:
        """The questions that have a number."""
        return {number for number, record in self.records.items() if record.value is not None}

    @property
    def answered(self) -> int:
        """How many questions have a number, some words or a figure."""
        shown = {n for n, work in self.work.items() if n and (work.words or work.figures)}
        return len(shown | self.recorded)


def read_answers(notebook: Any, given: Collection[str] = ()) -> Answers:
    """Read a notebook's JSON, leaving out the `given` lines that we handed out.

    Raises TypeError, ValueError, LookupError or AttributeError if it is not a notebook.
    """
    cells = notebook["cells"]
    if not isinstance(cells, list) or len(cells) > MAX_CELLS:
        raise ValueError("not a list of cells, or too long a one")
    code = [cell for cell in cells if cell["cell_type"] == "code"]
    source = "\n".join(as_text(cell["source"]) for cell in code)
    records = _records(code)
    issued = next((r for r in records.values() if r.student != NOT_GIVEN), None)
    check = source.partition(CHECK)[2][:10_000]
    return Answers(
        assignment=issued.assignment if issued else _literal("assignment", source),
        student=_literal("student", source) or (issued.student if issued else ""),
        data=_literal(" +data", check) or (issued.data if issued else ""),
        asked=dict(re.findall(r'"(\w{1,20})": "([^"]{1,300})"', check.partition("written=")[0])),
        records=records,
        work=work_by_question(cells, given),
        has_code=not re.search(r"(?m)^\w+ = \.\.\.$", source),
    )


def _literal(name: str, source: str) -> str:
    """The text that a line such as `student = "007"` gives a name."""
    line = re.search(rf"""(?m)^{name} ?= ?(["'])(.{{1,400}}?)(?<!\\)\1""", source)
    with suppress(ValueError):
        return as_text(json.loads(f'"{line[2]}"')) if line else ""
    return ""


def _records(cells: list[Any]) -> dict[str, Record]:
    """A record's own time says when it was made. Without one, its cell's number must do.

    Numbers start again with the kernel. One that is used twice, or is past the hand-in check's,
    may be from before a restart: there the page's order decides, as corrections go below.
    """
    counts = [int(cell.get("execution_count") or 0) for cell in cells]
    checks = [n for n, cell in zip(counts, cells, strict=True) if CHECK in as_text(cell["source"])]
    checked, uses = max(checks, default=0) or math.inf, Counter(counts)
    found: list[Record] = []
    latest: dict[str, int] = defaultdict(int)
    for count, cell in zip(counts, cells, strict=True):
        printed = [as_text(o["text"]) for o in cell.get("outputs", []) if o.get("name") == "stdout"]
        is_sure = count < checked and uses[count] == 1
        for record in read_records("".join(printed))[-MAX_RECORDS:]:
            if record.time or not is_sure or count >= latest[record.question]:
                found.append(record)
                if record.value is not None:
                    latest[record.question] = count if is_sure else min(count, 1)
    return standing(found)
