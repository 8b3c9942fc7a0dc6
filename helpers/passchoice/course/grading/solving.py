"""Run an instructor's notebooks many times over, without a kernel for each."""

import base64
import gc
import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from joblib.externals import loky
from nbformat import NotebookNode
from nbformat.v4 import new_output
from traitlets.config import Config

from passchoice.course.grading.assignment import PERSONAL_CELL
from passchoice.data.dataset import Dataset
from passchoice.errors import PassChoiceError

# A worker takes about as long to start as this many notebooks take to run.
NOTEBOOKS_A_WORKER = 6
_ENVIRONMENT = {"MPLBACKEND": "agg", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
_dataset: Dataset | None = None


class Job(NamedTuple):
    """A notebook to run, and what to call it in an error."""

    label: str
    notebook: NotebookNode


@contextmanager
def workers(dataset: Dataset, notebooks: int) -> Iterator[Any]:
    """An executor for `run`, whose processes hold the matches in memory."""
    count = min(loky.cpu_count(), 8, 1 + notebooks // NOTEBOOKS_A_WORKER)
    pool = loky.ProcessPoolExecutor(
        count, initializer=_start, initargs=(dataset,), env=_ENVIRONMENT
    )
    try:
        yield pool
    except BaseException:
        pool.shutdown(kill_workers=True)
        raise
    pool.shutdown()


def _start(dataset: Dataset) -> None:
    global _dataset
    _dataset = dataset
    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    shell.enable_gui = lambda gui=None: None  # type: ignore[method-assign]  # for `%matplotlib`


def run(job: Job, strict: bool = True) -> NotebookNode:
    """The notebook with its outputs, run in an empty namespace. Call it through `workers`.

    If not `strict`, it goes on past a cell that fails.
    """
    shell = InteractiveShell.instance()
    shell.reset(new_session=False)
    gc.freeze()  # or every reset would search all the libraries for garbage again
    code = [(at, cell) for at, cell in enumerate(job.notebook.cells) if cell.cell_type == "code"]
    for count, (at, cell) in enumerate(code, 1):
        with capture_output() as captured:
            result = shell.run_cell(cell.source)
        if strict and (error := result.error_before_exec or result.error_in_exec):
            raise PassChoiceError(
                f"{job.label} stops at cell {at + 1} with {type(error).__name__}: {error}"
            )
        if cell.id == PERSONAL_CELL:
            shell.user_ns["data"] = _dataset  # the students' path to it need not exist here
        cell.execution_count = count
        cell.outputs = [new_output("stream", text=captured.stdout)] if captured.stdout else []
        shown = [output.data for output in captured.outputs] + _open_figures()
        cell.outputs += [new_output("display_data", _as_text(data)) for data in shown]
    return job.notebook


def _open_figures() -> list[dict[str, Any]]:
    """The figures that a cell drew with pyplot, which a kernel would show after it."""
    figures = []
    pyplot: Any = sys.modules.get("matplotlib.pyplot")
    for number in pyplot.get_fignums() if pyplot else []:
        pyplot.figure(number).savefig(png := io.BytesIO(), format="png")
        pyplot.close(number)
        figures.append({"image/png": png.getvalue()})
    return figures


def _as_text(data: dict[str, Any]) -> dict[str, Any]:
    return {
        kind: base64.b64encode(value).decode() if isinstance(value, bytes) else value
        for kind, value in data.items()
    }
