"""The notebooks as a student gets them: without outputs, and with the exercises left to do."""

import base64
import copy
import re
import zlib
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
FOLDED = {"jupyter": {"source_hidden": True}}  # the same, as JupyterLab spells it
_unpacked: dict[str, exercises.Exercise] = {}


def read_notebooks(folder: Path) -> dict[str, NotebookNode]:
    """A folder's numbered notebooks in reading order, by name."""
    return {path.stem: nbformat.read(path, 4) for path in sorted(folder.glob("[0-9][0-9]_*.ipynb"))}


def packed(solved: NotebookNode) -> str:
    """Solved exercises as text that spoils nothing, for a downloaded notebook to `unpack`."""
    return base64.b64encode(zlib.compress(nbformat.writes(solved).encode())).decode()


def unpack(text: str) -> None:
    """Let `pc.check` use these exercises: the students' copy of the helper has none of its own."""
    solved = nbformat.reads(zlib.decompress(base64.b64decode(text)).decode(), 4)
    _unpacked.update(exercises.read_exercises(solved))


def find_exercise(number: str) -> exercises.Exercise:
    """The exercise with this number, from the solved notebooks that come with the package."""
    if str(number) in _unpacked:
        return _unpacked[str(number)]
    folder = NOTEBOOKS / EXERCISES
    if not folder.is_dir():
        raise PassChoiceError(
            "This copy of passchoice has no exercises. Download the exercise notebook from its "
            "chapter in the book, and run its first cells."
        )
    chapter = str(number).partition(".")[0].zfill(2)
    for path in sorted(folder.glob("*.ipynb")):
        if path.name.startswith(f"{chapter}_"):
            with suppress(KeyError):
                return exercises.read_exercises(nbformat.read(path, 4))[str(number)]
    raise PassChoiceError(f'There is no exercise {number!r}. Give its number, such as "3.1".')


def chapters() -> dict[str, NotebookNode]:
    """The book's chapters."""
    if not NOTEBOOKS.is_dir():
        raise PassChoiceError(
            "This is the students' copy of passchoice, which has no chapters. "
            "Download a notebook from its page in the book."
        )
    return read_notebooks(NOTEBOOKS)


def student_notebooks() -> dict[str, NotebookNode]:
    """Every chapter and every set of exercises, by the path to give it."""
    notebooks = {f"{name}.ipynb": chapter for name, chapter in chapters().items()}
    for name, solved in read_notebooks(NOTEBOOKS / EXERCISES).items():
        path = f"{EXERCISES}/{name}.ipynb"
        notebooks[path] = exercises.student_copy(solved)
        pointer = f"Now try [the exercises]({path}). They also end this chapter's page in the book."
        if chapter := notebooks.get(f"{name}.ipynb"):
            chapter.cells.append(new_markdown_cell(pointer, id="exercises"))
    for notebook in notebooks.values():
        for cell in notebook.cells:
            if HIDING.intersection(cell.metadata.get("tags", [])):
                cell.metadata.update(FOLDED)
    return notebooks


def with_exercises(chapters: dict[str, NotebookNode]) -> dict[str, NotebookNode]:
    """Copies of the chapters as the site shows them, each ending with its exercises."""
    pages = copy.deepcopy(chapters)
    for name, solved in read_notebooks(NOTEBOOKS / EXERCISES).items():
        if name in pages:
            pages[name].cells += exercises.page_cells(solved, name)
    return pages


def copy_notebooks(folder: Path) -> tuple[list[Path], list[Path]]:
    """Copy the notebooks into a folder. Returns those copied, and those that were already there.

    The book's other pages go in `book` inside it, since JupyterLab follows no link out of it.
    """
    copied: list[Path] = []
    kept: list[Path] = []
    for name, notebook in student_notebooks().items():
        for cell in notebook.cells:
            cell.source = re.sub(r"(\]\((?:\.\./)?)\.\./book/", r"\1book/", cell.source)
        is_new = _write_new(folder / name, nbformat.writes(notebook))
        (copied if is_new else kept).append(folder / name)
    for page in (PROJECT / "book").rglob("*.md"):
        text = page.read_text(encoding="utf-8").replace("../notebooks/", "../")
        _write_new(folder / page.relative_to(PROJECT), text)
    return copied, kept


def _write_new(path: Path, text: str) -> bool:
    if path.exists():
        return False
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")
    return True
