"""Run notebooks with papermill, several at once."""

import logging
import os
import queue
import re
import textwrap
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, contextmanager
from html import escape
from pathlib import Path
from subprocess import DEVNULL
from typing import Any

import nbformat
from joblib import cpu_count
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_core.utils import run_sync
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode
from papermill.engines import NBClientEngine
from papermill.iorw import load_notebook_node
from papermill.parameterize import parameterize_notebook
from tqdm import tqdm

from passchoice.errors import PassChoiceError, TooLittleData

# On a season, a cell leaves hundreds of megabytes freed but not handed back.
ON_START = """\
__import__("gc").set_threshold(200_000)  # importing and drawing make many objects, and few die
def after_cell(_):
    import pyarrow
    if pyarrow.total_allocated_bytes() > 50_000_000:
        from passchoice.data.dataset import release_memory
        release_memory()
get_ipython().events.register("post_run_cell", after_cell)
"""

# A kernel runs several notebooks, so that the libraries are imported once. This cell goes first in
# each and takes away whatever the last one left.
FRESH_START = """\
get_ipython().reset(new_session=True)
__import__("gc").collect()
__import__("gc").freeze()  # what is left is libraries, which need not be searched again
if "matplotlib" in __import__("sys").modules:
    __import__("matplotlib").rcdefaults()
"""


class _Kernel(AsyncKernelManager):
    """Closes each notebook's connection, which papermill leaves open on a borrowed kernel."""

    connection: Any = None

    def client(self, **options: Any) -> Any:
        self.connection = super().client(**options)
        return self.connection

    def disconnect(self) -> None:
        if self.connection:
            self.connection.stop_channels()
            self.connection = None


def run_notebooks(
    notebooks: dict[str, NotebookNode], parameters: dict[str, Any], folder: Path, jobs: int
) -> dict[str, NotebookNode]:
    """Run each notebook in `folder`, with those parameters that it declares, and return them."""
    logging.getLogger("papermill").setLevel(logging.ERROR)
    workers = min(jobs, len(notebooks))
    idle: queue.SimpleQueue[_Kernel] = queue.SimpleQueue()

    def run(name: str) -> NotebookNode:
        kernel = idle.get()
        try:
            return _run(name, notebooks[name], parameters, kernel)
        finally:
            kernel.disconnect()
            idle.put(kernel)

    with ExitStack() as stack:
        pool = ThreadPoolExecutor(workers)
        stack.callback(pool.shutdown, cancel_futures=True)
        for _ in range(workers):
            idle.put(stack.enter_context(_kernel(folder, threads=max(cpu_count() // workers, 1))))
        # The later chapters are the slow ones, and a slow one at the end leaves cores idle.
        # Neighbours share fits, so one that ran beside another would only wait for it.
        names = list(notebooks)
        futures = {name: pool.submit(run, name) for name in names[::-2] + names[-2::-2]}
        stack.callback(pool.shutdown, wait=False, cancel_futures=True)
        finished = as_completed(futures.values())
        for future in tqdm(finished, "Running", len(futures), unit=" chapters", leave=False):
            future.result()
    return {name: futures[name].result() for name in notebooks}


@contextmanager
def _kernel(folder: Path, threads: int) -> Iterator[_Kernel]:
    # With no kernel folders to search, "python3" can only mean the Python that is running this.
    kernel = _Kernel(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    limits = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], str(threads))
    run_sync(kernel.start_kernel)(
        cwd=folder,
        env=os.environ | limits | {"TQDM_DISABLE": "1"},
        extra_arguments=["--HistoryManager.enabled=False", f"--IPKernelApp.code_to_run={ON_START}"],
        stderr=DEVNULL,
    )
    try:
        yield kernel
    finally:
        run_sync(kernel.shutdown_kernel)(now=True)


def declared(notebook: NotebookNode, parameters: dict[str, Any]) -> dict[str, Any]:
    """The parameters that this notebook's parameters cell assigns."""
    cells = [cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", [])]
    names = {name for cell in cells for name in re.findall(r"(?m)^(\w+) = ", cell.source)}
    return {name: value for name, value in parameters.items() if name in names}


def _run(
    name: str, notebook: NotebookNode, parameters: dict[str, Any], kernel: AsyncKernelManager
) -> NotebookNode:
    # In memory: papermill's own entry point would read the braces in a folder's name as fields.
    cells = [nbformat.v4.new_code_cell(FRESH_START), *notebook.cells]
    work = load_notebook_node(nbformat.v4.new_notebook(cells=cells, metadata=notebook.metadata))
    if given := declared(notebook, parameters):
        work = parameterize_notebook(work, given, kernel_name="python3", language="python")
    try:
        done = NBClientEngine.execute_notebook(work, "python3", progress_bar=False, km=kernel)
    except DeadKernelError as error:
        raise PassChoiceError(
            f"Chapter {name} lost its kernel, usually for want of memory. Try --jobs 1."
        ) from error

    del done.metadata["papermill"]  # it holds this machine's paths
    done.cells = [c for c in done.cells[1:] if "injected-parameters" not in c.metadata.tags]
    for number, cell in enumerate(done.cells, 1):
        for raised in [one for one in cell.get("outputs", []) if one.output_type == "error"]:
            if raised.ename != TooLittleData.__name__:
                lines = textwrap.indent("\n".join(cell.source.splitlines()[:8]), "    ")
                cause = f"{raised.ename}: {raised.evalue}"
                raise PassChoiceError(f"Chapter {name} failed in cell {number}:\n{lines}\n{cause}")
            text = f"<p><strong>The page stops here.</strong> {escape(raised.evalue)}</p>"
            cell.outputs.remove(raised)
            cell.outputs.append(nbformat.v4.new_output("display_data", {"text/html": text}))
            done.cells = done.cells[:number]
    return done
