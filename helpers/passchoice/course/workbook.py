"""The notebooks as a student gets them: without outputs, and with the exercises left to do."""

import copy
from contextlib import suppress
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from passchoice.course import exercises
from passchoice.errors import PassChoiceError
from passchoice.paths import PROJECT, replacing

NOTEBOOKS = PROJECT / "notebooks"
EXERCISES = "exercises"  # the folder beside the chapters
HIDING = {"hide-input", "remove-input", "hide-cell", "remove-cell"}  # tags that the site acts on


def read_notebooks(folder: Path) -> dict[str, NotebookNode]:
    """A folder's numbered notebooks in reading order, by name."""
    return {path.stem: nbformat.read(path, 4) for path in sorted(folder.glob("[0-9][0-9]_*.ipynb"))}


def find_exercise(number: str) -> exercises.Exercise:
    """The exercise with this number, from the solved notebooks that come with the package."""
    folder = NOTEBOOKS / EXERCISES
    if not folder.is_dir():
        raise PassChoiceError(
            "This copy of passchoice has no exercises: the one handed out with assignments "
            "leaves them out. Compare your answer with the solution in the book."
        )
    chapter = str(number).partition(".")[0].zfill(2)
    for path in sorted(folder.glob("*.ipynb")):
        if path.name.startswith(f"{chapter}_"):
            with suppress(KeyError):
                return exercises.read_exercises(nbformat.read(path, 4))[str(number)]
    raise PassChoiceError(f'There is no exercise {number!r}. Give its number, such as "3.1".')


def student_notebooks() -> dict[str, NotebookNode]:
    """Every chapter and every set of exercises, by the path to give it."""
    chapters, notebooks = read_notebooks(NOTEBOOKS), {}
    for name, solved in read_notebooks(NOTEBOOKS / EXERCISES).items():
        path = f"{EXERCISES}/{name}.ipynb"
        notebooks[path] = exercises.student_copy(solved)
        pointer = f"Now try [the exercises]({path}). They also end this chapter's page in the book."
        if name in chapters:
            chapters[name].cells.append(new_markdown_cell(pointer, id="exercises"))
    return {f"{name}.ipynb": chapter for name, chapter in chapters.items()} | notebooks


def with_exercises(chapters: dict[str, NotebookNode]) -> dict[str, NotebookNode]:
    """Copies of the chapters as the site shows them, each ending with its exercises."""
    pages = copy.deepcopy(chapters)
    for name, solved in read_notebooks(NOTEBOOKS / EXERCISES).items():
        if name in pages:
            pages[name].cells += exercises.page_cells(solved, name)
    return pages


def copy_notebooks(folder: Path) -> tuple[list[Path], list[Path]]:
    """Copy the notebooks into a folder. Returns those copied, and those that were already there."""
    copied, kept = [], []
    for name, notebook in student_notebooks().items():
        path = folder / name
        if path.exists():
            kept.append(path)
            continue
        with replacing(path) as draft:
            nbformat.write(notebook, draft)
        copied.append(path)
    return copied, kept
