"""Read a solved assignment, and make one student's copy of it."""

import ast
import copy
import dataclasses
import hashlib
import json
import re
from collections.abc import Collection, Iterable, Mapping
from decimal import Decimal
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from passchoice.course.grading.key import Paper, Question
from passchoice.course.records import Record
from passchoice.course.solutions import parse, regions, student_version
from passchoice.errors import DataError
from passchoice.paths import PROJECT

SHIPPED = PROJECT / "assignments"
PERSONAL_CELL = "personal"  # the id given to the cell that `assign` fills in
FILLED_IN = ("assignment", "student", "data", "matches")
_QUESTION = re.compile(r"^#+ +Question (\d\w*)[.: ]*(?:(.*?) *\((\d+(?:\.\d+)?) marks?\))?", re.M)
_RANGE = re.compile(r"# *personal: *(\d*\.?\d+) to (\d*\.?\d+) by (\d*\.?\d+)\s*$", re.I)
# These give XGBoost's output or ranks, which can differ from one machine to another.
_UNSTEADY = re.compile(
    r"(?i)xgb|\.(rate|rank)\(|\b(held_out|cross_validate|with_expected|rankdata|rank_\w+)\b"
)


def lottery(*parts: object) -> int:
    """A large number that depends on its arguments alone, on any machine or Python."""
    return int.from_bytes(hashlib.sha256(json.dumps(parts).encode()).digest())


@dataclasses.dataclass(frozen=True)
class Assignment:
    """A solved notebook, with the values that each personal threshold can take."""

    path: Path
    notebook: NotebookNode
    choices: dict[str, list[float]]

    @property
    def name(self) -> str:
        """The file's name, which the hand-outs and the gradebook's columns take."""
        return re.sub(r"[^\w-]+", "_", self.path.stem)[:60]

    @property
    def digest(self) -> str:
        """Changes whenever a cell's source does."""
        return f"{lottery([cell.source for cell in self.notebook.cells]):x}"[:16]

    def personalised(self, values: Mapping[str, object], seed: object) -> NotebookNode:
        """The solved notebook with `values`, and thresholds drawn from `seed`, written into it."""
        drawn = {
            name: choices[lottery(seed, self.name, name) % len(choices)]
            for name, choices in self.choices.items()
        }
        values = {"assignment": self.name, **values, **drawn}
        notebook = copy.deepcopy(self.notebook)
        cell = next(cell for cell in notebook.cells if cell.id == PERSONAL_CELL)
        lines = cell.source.splitlines()
        for name, line in reversed(_assignments(cell.source).items()):
            if name in values:
                text = f"{name} = {json.dumps(values[name], ensure_ascii=False)}"
                lines[line.lineno - 1 : line.end_lineno] = [text]
        cell.source = "\n".join(lines)
        return notebook

    def paper(self, recorded: Collection[str]) -> Paper:
        """The questions. Those in `recorded` are marked automatically."""
        questions: dict[str, Question] = {}
        number = ""
        texts = [cell for cell in self.notebook.cells if cell.cell_type == "markdown"]
        for cell in texts:
            for part in regions(cell.source):
                if part.kind or "solution" in cell.metadata.get("tags", []):
                    if number:
                        guidance = f"{questions[number].guidance}\n\n{part.text}".strip()
                        questions[number] = dataclasses.replace(
                            questions[number], guidance=guidance
                        )
                    continue
                pieces = _QUESTION.split(part.text)[1:]
                for at in range(0, len(pieces), 4):
                    number, title, marks, text = pieces[at : at + 4]
                    if not marks or number in questions:
                        raise self._needs_heading(number)
                    is_automatic = number in recorded
                    questions[number] = Question(
                        self.name, number, float(marks), is_automatic, title, text.strip(), ""
                    )
        for number in recorded:
            if number not in questions:
                raise self._needs_heading(number)
        cells = [*student_version(self.notebook).cells, new_markdown_cell(_HAND_IN)]
        given = "\n".join(cell.source for cell in cells).splitlines()
        return Paper(self.digest, list(questions.values()), sorted({t.strip() for t in given}))

    def _needs_heading(self, number: str) -> DataError:
        return DataError(
            f"{self.path}: question {number} needs one heading, with its marks, such as "
            f"`### Question {number}. A title (2 marks)`."
        )


def read_assignment(name: str) -> Assignment:
    """One of the assignments that ship with the book, by name, or a notebook, by path."""
    path = SHIPPED / f"{name}.ipynb" if name in shipped() else Path(name).expanduser()
    if not path.is_file():
        raise DataError(
            f"There is no assignment {name!r}. Give the path of a solved notebook"
            + "".join(f", or {known}" for known in shipped())
            + "."
        )
    try:
        notebook = nbformat.v4.upgrade(nbformat.read(path, as_version=4))
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise DataError(f"{path} is not a notebook. Save it again from Jupyter.") from error
    for at, cell in enumerate(notebook.cells):
        cell.id = f"cell-{at}"
    code = {at: cell.source for at, cell in enumerate(notebook.cells) if cell.cell_type == "code"}
    at = next((at for at in code if set(FILLED_IN) <= set(_assignments(code[at]))), -1)
    if at < 0:
        raise DataError(
            f"{path} needs a cell that sets {', '.join(FILLED_IN)}, one a line, for `assign` to "
            "fill in. The instructor's guide has an example."
        )
    _refuse_unsteady_records(path, code.values())
    personal = notebook.cells[at]
    personal.id, personal.source = PERSONAL_CELL, personal.source.strip()
    return Assignment(path, notebook, _choices(path, personal.source))


def shipped() -> list[str]:
    """The names of the book's own assignments, shortest first."""
    return [name for name in ("short", "medium", "project") if (SHIPPED / f"{name}.ipynb").exists()]


def _assignments(source: str) -> dict[str, ast.Assign]:
    return {
        line.targets[0].id: line
        for line in parse(source).body
        if isinstance(line, ast.Assign) and isinstance(line.targets[0], ast.Name)
    }


def _choices(path: Path, source: str) -> dict[str, list[float]]:
    """The values that each line like `x = 0.8  # personal: 0.75 to 0.9 by 0.01` allows."""
    choices = {}
    for name, assignment in _assignments(source).items():
        line = source.splitlines()[assignment.lineno - 1]
        if name in FILLED_IN or not re.search(r"# *personal", line, re.I):
            continue
        found = _RANGE.search(line)
        low, high, step = map(Decimal, found.groups() if found else "000")
        if not (step > 0 and 1 <= (high - low) / step <= 10_000):
            raise DataError(
                f"{path}: the range in `{line}` cannot be read. "
                "Write it as `# personal: 0.75 to 0.9 by 0.01`."
            )
        values = [low + step * count for count in range(int((high - low) / step) + 1)]
        choices[name] = [json.loads(f"{value:f}") for value in values]  # whole numbers stay int
    return choices


def _refuse_unsteady_records(path: Path, sources: Iterable[str]) -> None:
    """Follow XGBoost's output and ranks from name to name, and stop if one is recorded."""
    unsteady: set[str] = set()
    for line in (line for source in sources for line in parse(source).body):
        names = [node for node in ast.walk(line) if isinstance(node, ast.Name)]
        reads = {name.id for name in names if isinstance(name.ctx, ast.Load)}
        sets = {name.id for name in names if isinstance(name.ctx, ast.Store)}
        text = ast.unparse(line)
        if not (reads & unsteady or _UNSTEADY.search(text)):
            unsteady -= sets
        elif re.search(r"\brecord\(", text):
            raise DataError(
                f"{path}: `{text[:80]}` records a result of XGBoost or a rank, which can differ "
                "between machines. Ask for it in a written answer, or record a count, a rate or "
                "a GLM result."
            )
        else:
            unsteady |= sets


_HAND_IN = """\
## Before you hand in

Restart the kernel, run every cell and save. This last cell lists missing results and changed
settings, then the results that will be marked. It does not say whether they are right."""


def with_hand_in_check(
    notebook: NotebookNode, paper: Paper, answers: Mapping[str, Record]
) -> NotebookNode:
    """Add the last cell, which is told each answer's settings and matches but not its value."""
    arguments = {
        "student": next(iter(answers.values())).student,
        "data": next(iter(answers.values())).data,
        "settings": {number: answer.settings for number, answer in answers.items()},
        "written": [question.number for question in paper.questions if not question.automatic],
    }
    lines = [f"    {name}={json.dumps(v, ensure_ascii=False)},\n" for name, v in arguments.items()]
    source = "from passchoice.course.records import check_hand_in\n\n"
    source += f"check_hand_in(\n{''.join(lines)})"
    last = [new_markdown_cell(_HAND_IN, id="hand-in"), new_code_cell(source, id="hand-in-check")]
    return NotebookNode({**notebook, "cells": [*notebook.cells, *last]})
