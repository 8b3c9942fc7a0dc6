"""Build the site: papermill runs each chapter once, and Jupyter Book only renders the results."""

import copy
import dataclasses
import importlib.util
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from html import escape
from pathlib import Path
from typing import Any

import nbformat
import yaml
from filelock import FileLock
from joblib import cpu_count
from nbformat import NotebookNode

from passchoice.course import workbook
from passchoice.course.site import bootstrap, publish
from passchoice.data.dataset import Dataset, open_dataset, release_memory
from passchoice.errors import PassChoiceError
from passchoice.paths import PROJECT
from passchoice.settings import Settings

FIRST_PAGE = "00_introduction"
MANY_PASSES = 100_000  # a quarter of a season


@dataclasses.dataclass(frozen=True)
class Edition:
    """What one build of the book is made from."""

    name: str
    label: str
    is_private: bool
    passes: int
    parameters: dict[str, Any]


def plan_edition(
    dataset: Dataset, settings: Settings, other: str | None = None, **focus: str
) -> Edition:
    """The chapters' parameters, checked now so that a mistake does not cost a whole build."""
    parameters = dataclasses.asdict(settings) | focus
    parameters |= {"data": dataset.source, "skip_bad": bool(dataset.skipped)}
    if focus:
        from passchoice import ratings

        ratings.focus(dataset.passes, **focus)
    is_private = dataset.is_private
    if other:
        second = open_dataset(other, skip_bad=bool(dataset.skipped))
        parameters["other"] = second.source
        is_private |= second.is_private
    return Edition(dataset.name, dataset.label, is_private, len(dataset.passes), parameters)


def build_book(
    edition: Edition,
    out: Path | None = None,
    only: Sequence[str] = (),
    jobs: int | None = None,
    url: str = "",
    other_edition: str = "",
) -> Path:
    """Build the site in `out`/html and return that folder. A failed build changes nothing there."""
    if not all(map(importlib.util.find_spec, ["jupyter_book", "papermill", "ipykernel"])):
        raise PassChoiceError(
            'Building the site needs the "book" extra. Install passchoice again with it: '
            'pip install ".[book]" in a checkout, or pip install "<the wheel>[book]".'
        )
    from passchoice.course.site.execute import run_notebooks

    out = (out or Path("_build") / edition.name).expanduser().absolute()
    site = out / "html"
    publish.check_free(site, {"index.html"})
    chapters = workbook.read_notebooks(workbook.NOTEBOOKS)
    chosen = workbook.with_exercises(_chosen(chapters, only))

    # Each chapter that is running holds all the data: 2 GB at its peak, on a season.
    jobs = jobs or min(cpu_count(), 2 if edition.passes > MANY_PASSES else 4)
    release_memory()  # the kernels read the data for themselves
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".building-", dir=out) as scratch:
        work = Path(scratch)
        pages = {name: _placeholder(chapter) for name, chapter in chapters.items()}
        pages |= run_notebooks(chosen, edition.parameters, work, jobs)
        source = _stage(work / "source", pages, edition)
        _configure(source, edition, url, other_edition)
        built = _render(source, jobs)
        _offer_downloads(built, edition)
        with FileLock(out / ".passchoice-lock"):
            publish.publish(built, site)
    return site


def _chosen(chapters: dict[str, NotebookNode], only: Sequence[str]) -> dict[str, NotebookNode]:
    names = set()
    for wanted in only:
        found = {name for name in chapters if name.startswith(wanted.zfill(2))}
        if not found:
            raise PassChoiceError(f"There is no chapter {wanted!r}. Use: {', '.join(chapters)}.")
        names |= found
    return {name: chapter for name, chapter in chapters.items() if name in names or not only}


def _placeholder(chapter: NotebookNode) -> NotebookNode:
    """Stands in for a chapter that `--only` left out, so that links to it still work."""
    text = "\n".join(cell.source for cell in chapter.cells if cell.cell_type == "markdown")
    title, *sections = re.findall(r"(?m)^#{1,3} .*", text)
    page = "\n\n".join([title, "This chapter was left out of this build.", *sections])
    return nbformat.v4.new_notebook(
        cells=[nbformat.v4.new_markdown_cell(page)], metadata=chapter.metadata
    )


def _stage(source: Path, pages: dict[str, NotebookNode], edition: Edition) -> Path:
    """Lay the pages and the chapters side by side, which gives the site its short addresses."""
    shutil.copytree(PROJECT / "book", source, copy_function=shutil.copyfile)
    shutil.copyfile(PROJECT / "_toc.yml", source / "_toc.yml")
    for path in source.rglob("*.md"):
        path.write_text(_relink(path.read_text(encoding="utf-8")), encoding="utf-8")
    for name, notebook in pages.items():
        notebook = _with_parameters(notebook, edition)
        for cell in notebook.cells:
            if cell.cell_type == "markdown":
                cell.source = _relink(cell.source)
            else:
                cell.outputs = [output for output in cell.outputs if _belongs_on_page(name, output)]
        nbformat.write(notebook, source / _relink(f"{name}.ipynb"))
    return source


def _relink(text: str) -> str:
    text = re.sub(r"(\]\((?:\.\./)?)\.\./(?:notebooks|book)/", r"\1", text)
    return text.replace(f"{FIRST_PAGE}.ipynb", "index.ipynb")


def _belongs_on_page(chapter: str, output: NotebookNode) -> bool:
    if output.get("name") == "stderr":
        print(f"Warning from {chapter}: {output.text.strip()}", file=sys.stderr)
    return output.get("name") != "stderr"


def _with_parameters(notebook: NotebookNode, edition: Edition) -> NotebookNode:
    """A copy whose parameters cell shows what was used, with a folder's name but not its path."""
    notebook = copy.deepcopy(notebook)
    shown = {
        name: Path(value).name if name in ("data", "other") else value
        for name, value in edition.parameters.items()
    }

    def assignment(line: re.Match[str]) -> str:
        if line[1] not in shown:
            return line[0]
        value = shown[line[1]]
        literal = f'"{value}"' if re.fullmatch(r"'[\w -]*'", repr(value)) else repr(value)
        return f"{line[1]} = {literal}{line[2]}"

    for cell in notebook.cells:
        if "parameters" in cell.metadata.get("tags", []):
            cell.source = re.sub(r"(?m)^(\w+) = .*?(  #.*|)$", assignment, cell.source)
    return notebook


def _configure(source: Path, edition: Edition, url: str, other_edition: str) -> None:
    config = yaml.safe_load((PROJECT / "_config.yml").read_text(encoding="utf-8"))
    html = config.setdefault("html", {})
    if url:
        html["baseurl"] = url.rstrip("/") + "/"
    footer = f"This edition was made from {escape(edition.label)}."
    if edition.is_private:
        footer += " It embeds data from your own folder."
    if other_edition:
        other = "real matches" if edition.name == "sample" else "the simulated sample"
        footer += f' <a href="{escape(other_edition)}">Read the edition made from {other}.</a>'
    html["extra_footer"] = f"<p>{footer}</p>{html.get('extra_footer', '')}"
    (source / "_config.yml").write_text(yaml.safe_dump(config), encoding="utf-8")


def _render(source: Path, jobs: int) -> Path:
    print("Rendering the pages…", file=sys.stderr)
    jupyter_book = [
        sys.executable,
        "-X",
        "utf8",
        "-c",
        "from jupyter_book.cli.main import main; main()",
    ]
    workers = 2 * jobs - 1  # Sphinx's workers spend about half their time waiting
    result = subprocess.run(
        [*jupyter_book, "build", ".", "--warningiserror", "--keep-going", "--quiet"],
        cwd=source,
        env=os.environ | {"NO_COLOR": "1", "PASSCHOICE_RENDER_JOBS": str(workers)},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if result.returncode:
        problems = result.stderr.split("Traceback (most recent call last)")[0] or result.stderr
        problems = problems.replace(f"{source}{os.sep}", "")
        raise PassChoiceError(f"Jupyter Book could not render the pages:\n{problems[-4000:]}")
    return source / "_build" / "html"


def _offer_downloads(built: Path, edition: Edition) -> None:
    """Put the notebook as a student wants it behind each page's download button."""
    for name, notebook in workbook.student_notebooks().items():
        path = built / "_sources" / _relink(name)
        path.parent.mkdir(exist_ok=True)
        notebook = _with_parameters(notebook, edition)
        nbformat.write(bootstrap.with_install_cell(notebook, bootstrap.FROM_SITE), path)
