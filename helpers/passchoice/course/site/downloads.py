"""What the site's download buttons give: notebooks that work alone, and the helper to run them."""

import json
import posixpath
import re
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from passchoice.course import workbook
from passchoice.course.site import bootstrap
from passchoice.course.site.edition import Edition, with_parameters
from passchoice.course.site.packing import pack_wheel
from passchoice.course.site.render import page_of

_LOCAL_LINK = re.compile(r"\[([^][]+)\]\(([^):#]+)\.(?:ipynb|md)(#[^)]*)?\)")
_FOLDER_CHECK = """\
# The book was built from a folder on another machine, whose path it does not give away.
if {name} == {here!r} and not __import__("os").path.isdir({name}):
    raise FileNotFoundError({remedy!r})"""
_CHECKER = """\
# What pc.check compares your answers with: the book's solutions, packed so as to spoil nothing.
from passchoice.course.workbook import unpack

unpack("{}")"""


def offer(built: Path, edition: Edition, url: str) -> None:
    """Write the downloads into a site."""
    folder, texts = built / "_sources", {}
    (folder / workbook.EXERCISES).mkdir(parents=True, exist_ok=True)
    solved = workbook.read_notebooks(workbook.NOTEBOOKS / workbook.EXERCISES)
    for path, notebook in workbook.student_notebooks().items():
        notebook = with_parameters(notebook, edition)
        _ask_for_folders(notebook, edition)
        if path.startswith(workbook.EXERCISES):
            checker = _CHECKER.format(workbook.packed(solved[Path(path).stem]))
            notebook.cells.insert(1, new_code_cell(checker, metadata=workbook.FOLDED))
        for cell in notebook.cells:
            if cell.cell_type == "markdown":
                cell.source = _to_the_site(cell.source, path, url)
        notebook = bootstrap.with_install_cell(notebook, bootstrap.FROM_SITE)
        name = page_of(path)
        texts[name] = json.dumps(notebook, indent=1)
        (folder / name).write_text(texts[name], encoding="utf-8")
    # A page opened from disk may neither fetch a file nor save one by a link: see _static/book.js.
    (folder / "notebooks.js").write_text(f"var notebooks = {json.dumps(texts)};", encoding="utf-8")
    pack_wheel(folder)


def _to_the_site(text: str, path: str, url: str) -> str:
    """A lone notebook has no neighbours. Its links go to the site, or without a `url`, nowhere."""

    def replaced(link: re.Match[str]) -> str:
        target = posixpath.normpath(posixpath.join(posixpath.dirname(path), link[2]))
        folder, _, name = target.rpartition("/")
        if folder == workbook.EXERCISES:
            address = f"{name}.html#exercises"
        else:
            address = f"{page_of(target.removeprefix('../book/'))}.html{link[3] or ''}"
        return f"[{link[1]}](<{url}{address}>)" if url else link[1]

    return _LOCAL_LINK.sub(replaced, text)


def _ask_for_folders(notebook: NotebookNode, edition: Edition) -> None:
    """Leave the parameters open, and follow them with a check that says which line to change."""
    at, cell = next(
        (at, cell)
        for at, cell in enumerate(notebook.cells)
        if "parameters" in cell.metadata.get("tags", [])
    )
    for name, folder in edition.folders.items():
        if re.search(rf"(?m)^{name} = ", cell.source):
            cell.metadata.pop("jupyter", None)
            remedy = (
                f"Change one line in the cell above: set {name} to the full path of the folder "
                f'{folder}, or to "sample".'
            )
            check = _FOLDER_CHECK.format(name=name, here=f"./{folder}", remedy=remedy)
            notebook.cells.insert(at + 1, new_code_cell(check, metadata=workbook.FOLDED))
