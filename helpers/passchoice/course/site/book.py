"""Build the site: papermill runs each chapter once, and Jupyter Book only renders the results."""

import importlib.util
import json
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import nbformat
from filelock import FileLock, Timeout
from joblib import cpu_count
from nbformat import NotebookNode

from passchoice.course import workbook
from passchoice.course.site import downloads, publish, render
from passchoice.course.site.edition import Edition
from passchoice.data.dataset import release_memory
from passchoice.errors import PassChoiceError
from passchoice.paths import SAMPLE, replacing

MANY_PASSES = 100_000  # a quarter of a season
LEFT_OUT = "This chapter was left out of this build."
KEPT = ".passchoice-chapters.json"  # beside the site: its chapters as they ran, for `--only`

type Notebooks = dict[str, NotebookNode]


def build_book(
    edition: Edition,
    out: Path | None = None,
    only: Sequence[str] = (),
    jobs: int | None = None,
    url: str = "",
    other_edition: str = "",
) -> Path:
    """Build the site in `out`/html and return that folder. A failed build changes nothing there."""
    chapters = workbook.chapters()
    if not all(map(importlib.util.find_spec, ["jupyter_book", "papermill", "ipykernel"])):
        raise PassChoiceError(
            'Building the site needs the "book" extra: run pip install ".[book]" in the project.'
        )
    from passchoice.course.site.execute import run_notebooks

    out = (out or Path("_build") / edition.name).expanduser().absolute()
    site, url = out / "html", url and url.rstrip("/") + "/"
    publish.check_free(site, {"index.html"})
    chosen = workbook.with_exercises(_chosen(chapters, only))

    # Each chapter that is running holds all the data: 2 GB at its peak, on a season.
    jobs = jobs or min(cpu_count(), 2 if edition.passes > MANY_PASSES else 4)
    release_memory()  # the kernels read the data for themselves
    with _workshop(out) as work:
        done = _kept(out, edition, [name for name in chapters if name not in chosen])
        done |= run_notebooks(chosen, edition.parameters, work, jobs)
        pages = {name: done.get(name) or _placeholder(one) for name, one in chapters.items()}
        source = render.stage(work / "source", pages, edition)
        render.configure(source, edition, url, other_edition)
        with ThreadPoolExecutor(1) as pool:  # Jupyter Book leaves a core idle for much of its time
            extras = pool.submit(_extras, work, edition, url)
            built = render.render(source, jobs)
        shutil.copytree(extras.result(), built, dirs_exist_ok=True)
        publish.check_free(site, publish.files(built))
        (out / KEPT).unlink(missing_ok=True)  # or a kill would leave it beside another's pages
        publish.publish(built, site)
        with replacing(out / KEPT) as draft:
            draft.write_text(json.dumps({edition.key: done}), encoding="utf-8")
    return site


def _extras(work: Path, edition: Edition, url: str) -> Path:
    """A folder with the downloads, and the manual's report, which is simulated in every edition."""
    from passchoice.reports import report

    downloads.offer(folder := work / "extras", edition, url)
    page, *_ = report("sample", work, match=min((SAMPLE / "matches").iterdir()).name, jobs=1)
    page.rename(folder / "sample-report.html")
    return folder


@contextmanager
def _workshop(out: Path) -> Iterator[Path]:
    """A folder to build in. Builds take turns, so any other such folder is a killed build's."""
    out.mkdir(parents=True, exist_ok=True)
    lock = FileLock(out / ".passchoice-lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        print(f"Waiting for another build in {out}…", file=sys.stderr)
        lock.acquire()
    try:
        for left in out.glob(".building-" + "?" * 8):
            shutil.rmtree(left, ignore_errors=True)
        with tempfile.TemporaryDirectory(prefix=".building-", dir=out) as scratch:
            yield Path(scratch)
    finally:
        lock.release()


def _chosen(chapters: Notebooks, only: Sequence[str]) -> Notebooks:
    names = set()
    for wanted in only:
        found = {name for name in chapters if name.startswith(wanted.zfill(2))}
        if not found:
            raise PassChoiceError(f"There is no chapter {wanted!r}. Use: {', '.join(chapters)}.")
        names |= found
    return {name: chapter for name, chapter in chapters.items() if name in names or not only}


def _kept(out: Path, edition: Edition, names: list[str]) -> Notebooks:
    """These chapters as the site in `out` has them. Refuses if one of them would be lost."""
    kept = {}
    with suppress(OSError, ValueError, KeyError):
        stored = json.loads((out / KEPT).read_text(encoding="utf-8"))[edition.key]
        kept = {name: nbformat.from_dict(stored[name]) for name in names if name in stored}
    for name in names:
        page = out / "html" / f"{render.page_of(name)}.html"
        if name not in kept and page.is_file() and LEFT_OUT.encode() not in page.read_bytes():
            raise PassChoiceError(
                f"The site in {out} was made from other data or settings, or by another version, "
                "so --only would lose its other chapters. Build them all, or give another --out."
            )
    return kept


def _placeholder(chapter: NotebookNode) -> NotebookNode:
    """Stands in for a chapter that `--only` left out, so that links to it still work."""
    text = "\n".join(cell.source for cell in chapter.cells if cell.cell_type == "markdown")
    title, *sections = re.findall(r"(?m)^#{1,3} .*", text)
    page = "\n\n".join([title, LEFT_OUT, *sections])
    return nbformat.v4.new_notebook(
        cells=[nbformat.v4.new_markdown_cell(page)], metadata=chapter.metadata
    )
