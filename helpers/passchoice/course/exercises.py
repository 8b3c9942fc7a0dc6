"""Practice exercises: written once, solved, and turned into a student's notebook and a page.

In `notebooks/exercises/`, an exercise is a run of cells with these tags:

    exercise   Markdown: `## Exercise 3.1: Title`, and the question
    hint       Markdown
    answer     code: what the student is given, then the solution between nbgrader's markers;
               it may rely on `pc`, `dataset`, `settings` and `passes`, but on no other exercise
    check      code: `pc.check("3.1", dataset, settings, rate=rate)`, which names the answers
    solution   code that says what came out, and Markdown that says why
    mistakes   Markdown: a line for each, as in "- `.mean()` → `.sum()`: What to tell the student."
"""

import ast
import copy
import re
from dataclasses import dataclass
from typing import NamedTuple

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from passchoice.course import solutions
from passchoice.errors import PassChoiceError

HEADING = re.compile(r"## Exercise (\d+\.\d+): .+")
_MISTAKE = re.compile(r"(?ms)^- `(.+?)` → `(.*?)`:\s(.+?)(?=^- |\Z)")
_HOW_TO_WORK = f"""\
Run the two set-up cells first. In each exercise, write your code in place of the `...`, and run
the `pc.check` cell below it. Double-click on {solutions.TEXT_STUB} to write in words. Make your
prediction before you run anything: a wrong one teaches more than none. The worked solutions are at
the end of the chapter's page in the book."""


class Mistake(NamedTuple):
    """A slip that students make: the solution with `wrong` in place of the pattern `right`."""

    right: str
    wrong: str
    nudge: str


@dataclass(frozen=True)
class Exercise:
    """One exercise: its number, such as "3.1", and its cells."""

    number: str
    cells: list[NotebookNode]

    def text(self, tag: str, cell_type: str = "") -> str:
        """The source of the cells that have this tag."""
        cells = [cell for cell in self.cells if _has(cell, tag)]
        return "\n\n".join(cell.source for cell in cells if cell_type in ("", cell.cell_type))

    @property
    def code(self) -> str:
        """The solved cell, without its markers."""
        return "\n".join(part.text for part in solutions.regions(self.text("answer")))

    @property
    def given(self) -> str:
        """The code that a student starts from."""
        parts = solutions.regions(self.text("answer"))
        return "\n".join(part.text for part in parts if not part.kind).strip()

    @property
    def answers(self) -> list[str]:
        """The names of the variables that the student must set."""
        nodes = ast.walk(ast.parse(self.text("check")))
        return [node.arg for node in nodes if isinstance(node, ast.keyword) and node.arg]

    @property
    def mistakes(self) -> list[Mistake]:
        """The slips that are particular to this exercise."""
        return [
            Mistake(re.escape(right), wrong, " ".join(nudge.split()))
            for right, wrong, nudge in _MISTAKE.findall(self.text("mistakes"))
        ]


def read_exercises(notebook: NotebookNode) -> dict[str, Exercise]:
    """A solved notebook's exercises, by number."""
    found: dict[str, Exercise] = {}
    cells: list[NotebookNode] = []
    for cell in notebook.cells:
        if _has(cell, "exercise"):
            heading = HEADING.match(cell.source)
            if not heading or heading[1] in found:
                raise PassChoiceError(
                    f"The exercise that starts {cell.source[:40]!r} needs a heading with a number "
                    "of its own, such as `## Exercise 3.4: Title`."
                )
            cells = []
            found[heading[1]] = Exercise(heading[1], cells)
        cells.append(cell)
    return found


def student_copy(notebook: NotebookNode) -> NotebookNode:
    """The notebook to work in: no solutions, hints folded, and room for answers in words."""
    student = copy.deepcopy(notebook)
    title, *rest = student.cells
    title.source = f"{title.source.splitlines()[0]}\n\n{_chapter_link(title)}{_HOW_TO_WORK}"
    student.cells, question = [title], ""
    for cell in rest:
        if _has(cell, "exercise"):
            question = cell.source
        if _has(cell, "hint"):
            cell.source = f"{_fold('Hint')}{cell.source}\n\n</details>"
        if _has(cell, "answer") and "**Predict.**" in question:
            student.cells.append(_room_for("prediction", cell))
        if not _has(cell, "mistakes"):
            student.cells.append(cell)
        if _has(cell, "check") and "**Explain.**" in question:
            student.cells.append(_room_for("explanation", cell))
    return solutions.student_version(student)


def page_cells(notebook: NotebookNode, name: str) -> list[NotebookNode]:
    """The cells that end a chapter's page: each question, with its hint and solution folded."""
    link = f'<a download="{name}_exercises.ipynb" href="_sources/exercises/{name}.ipynb">'
    opening = (
        f"## Exercises\n\nWork in {link}this chapter's exercise notebook</a>, which checks your "
        "answers as you go. It starts, like the chapter, with `dataset`, `settings` and `passes`."
    )
    cells = [new_markdown_cell(opening)]
    for number, exercise in read_exercises(notebook).items():
        question = ["#" + exercise.text("exercise")]
        solution = exercise.code
        if any(not _is_import(line) for line in ast.parse(exercise.given).body):
            question += ["Start from this:", _fenced(exercise.given)]
            solution = solution.removeprefix(exercise.given).strip()
        question += [f"{_fold('Hint')}{exercise.text('hint')}\n\n</details>"]
        question += [_fold("Solution") + _fenced(solution)]
        work = (
            "from passchoice.course.practice import show_solution\n"
            f"show_solution({number!r}, dataset, settings, passes)"
        )
        cells += [
            new_markdown_cell("\n\n".join(question)),
            new_code_cell(work, metadata={"tags": ["remove-input"]}),
            new_markdown_cell(exercise.text("solution", "markdown") + "\n\n</details>"),
        ]
    for cell in cells:
        cell.source = re.sub(r"\]\(\.\./(?=\d\d_)", "](", cell.source)  # now beside the chapters
    return cells


def _has(cell: NotebookNode, tag: str) -> bool:
    return tag in cell.metadata.get("tags", [])


def _chapter_link(title: NotebookNode) -> str:
    link = re.search(r"\[chapter \d+\]\(.+?\)", title.source)
    return f"These go with {link[0]}. " if link else ""


def _is_import(line: ast.stmt) -> bool:
    return isinstance(line, ast.Import | ast.ImportFrom)


def _fold(label: str) -> str:
    return f'<details class="pc-fold">\n<summary>{label}</summary>\n\n'


def _fenced(code: str) -> str:
    return f"```python\n{code}\n```"


def _room_for(what: str, beside: NotebookNode) -> NotebookNode:
    return new_markdown_cell(f"**Your {what}:** {solutions.TEXT_STUB}", id=f"{beside.id}-{what}")
