"""Have Jupyter Book turn the pages, and the chapters that have run, into a site."""

import json
import os
import re
import shutil
import subprocess
import sys
from html import escape
from pathlib import Path

import yaml
from nbformat import NotebookNode

from passchoice.course.site.edition import Edition, with_parameters
from passchoice.course.site.packing import WHEEL_NAME
from passchoice.errors import PassChoiceError
from passchoice.paths import PROJECT

FIRST_PAGE = "00_introduction"


def page_of(chapter: str) -> str:
    """A chapter's name on the site. Also renames it inside a path or a link."""
    return chapter.replace(FIRST_PAGE, "index")


def stage(source: Path, chapters: dict[str, NotebookNode], edition: Edition) -> Path:
    """Lay the pages and the chapters side by side, which gives the site its short addresses."""
    shutil.copytree(PROJECT / "book", source, copy_function=shutil.copyfile)
    shutil.copyfile(PROJECT / "_toc.yml", source / "_toc.yml")
    for path in source.rglob("*.md"):
        path.write_text(_relink(path.read_text(encoding="utf-8")), encoding="utf-8")
    for name, notebook in chapters.items():
        notebook = with_parameters(notebook, edition)
        for cell in notebook.cells:
            if cell.cell_type == "markdown":
                cell.source = _relink(cell.source)
            else:
                cell.outputs = [output for output in cell.outputs if _belongs_on_page(name, output)]
        (source / f"{page_of(name)}.ipynb").write_text(json.dumps(notebook), encoding="utf-8")
    return source


def _relink(text: str) -> str:
    text = re.sub(r"(\]\((?:\.\./)?)\.\./(?:notebooks|book)/", r"\1", text)
    return re.sub(r"\]\([^)]*", lambda link: page_of(link[0]), text)


def _belongs_on_page(chapter: str, output: NotebookNode) -> bool:
    if output.get("name") == "stderr":
        print(f"Warning from {chapter}: {output.text.strip()}", file=sys.stderr)
    return output.get("name") != "stderr"


def configure(source: Path, edition: Edition, url: str, other_edition: str) -> None:
    """Write the project's _config.yml with what only this build knows."""
    config = yaml.safe_load((PROJECT / "_config.yml").read_text(encoding="utf-8"))
    footer = edition.credit
    if edition.is_private:
        footer += "<p>These pages embed that data: check its licence before you share them.</p>"
    if other_edition:
        other = "real matches" if edition.name == "sample" else "the simulated sample"
        link = f'<a href="{escape(other_edition)}">Read the edition made from {other}.</a>'
        footer += f"<p>{link}</p>"
    config["html"] |= {"baseurl": url, "extra_footer": footer}
    config["sphinx"]["config"]["html_context"]["wheel"] = WHEEL_NAME
    (source / "_config.yml").write_text(yaml.safe_dump(config), encoding="utf-8")


def render(source: Path, jobs: int) -> Path:
    """Run Jupyter Book, to which any warning is an error, and return the folder that it made."""
    print("Rendering the pages…", file=sys.stderr)
    # The process is short-lived, and looking for garbage among the pages' nodes only costs time.
    start = "import gc; gc.disable(); from jupyter_book.cli.main import main; main()"
    options = ["--warningiserror", "--keep-going", "--quiet"]
    workers = 2 * jobs - 1  # Sphinx's workers spend about half their time waiting
    result = subprocess.run(
        [sys.executable, "-X", "utf8", "-c", start, "build", ".", *options],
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
