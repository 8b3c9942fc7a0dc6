"""The notebooks as a student gets them: without outputs, and with the exercises left to do."""

from pathlib import Path

import nbformat
from nbformat import NotebookNode

from passchoice.paths import PROJECT, replacing

NOTEBOOKS = PROJECT / "notebooks"


def read_notebooks(folder: Path) -> dict[str, NotebookNode]:
    """A folder's numbered notebooks in reading order, by name."""
    return {path.stem: nbformat.read(path, 4) for path in sorted(folder.glob("[0-9][0-9]_*.ipynb"))}


def student_notebooks() -> dict[str, NotebookNode]:
    """Every chapter and every set of exercises, by the path to give it."""
    return {f"{name}.ipynb": chapter for name, chapter in read_notebooks(NOTEBOOKS).items()}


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
