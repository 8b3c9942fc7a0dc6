"""A first cell that lets a lone notebook run on a JupyterHub, or wherever it was saved."""

import copy
import json
import re
from string import Template

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from passchoice.course.site.packing import WHEEL_NAME
from passchoice.course.workbook import FOLDED

FROM_INSTRUCTOR = "Your instructor has it."
FROM_SITE = "It is under the download button of any chapter of the book."

# passchoice is not on PyPI, so it is never asked for by name: that could fetch a stranger's code.
# Nor is it built from the project, whose own wheel holds the solutions.
_CELL = Template("""\
# Installs the book's helper where it is missing. Otherwise it does nothing.
def install_helper(wheel, where, also):
    import importlib.metadata
    import importlib.util
    import re
    import shutil
    import site
    import subprocess
    import sys
    import tempfile
    import zipfile
    from pathlib import Path

    def has(module):
        return getattr(importlib.util.find_spec(module), "origin", None) is not None

    def pip(*arguments):
        command = [sys.executable, "-m", "pip", "install", *arguments]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if done.returncode:
            needs = "The helper needs NumPy 2.3 and pandas 3.0, or later ones."
            needs += " This notebook also uses pygam, which needs Python 3.14." * bool(also)
            said = done.stdout[-900:] + done.stderr[-2000:]
            raise RuntimeError(f"pip failed. {needs}\\n{said}")

    if sys.version_info < (3, 14):
        running = "{}.{}".format(*sys.version_info)
        raise RuntimeError(f"This notebook needs Python 3.14 or later, and this is {running}.")
    wanted = [requirement for module, requirement in also.items() if not has(module)]
    if has("passchoice") and not wanted:
        return
    with tempfile.TemporaryDirectory() as scratch:
        helper = None
        if not has("passchoice"):
            wheels = sorted(Path().glob("passchoice-*.whl"), key=lambda w: w.name == wheel)
            if not wheels:
                raise RuntimeError(
                    f"The helper is missing. Put the file {wheel} beside this notebook and run "
                    f"this cell again. {where}"
                )
            # A browser adds " (1)" to the name of a second download, which pip rejects.
            name = wheels[-1].name.partition("-any")[0] + "-any.whl"
            helper = shutil.copy(wheels[-1], Path(scratch, name))
            with zipfile.ZipFile(helper) as packed:
                about = packed.read("-".join(name.split("-")[:2]) + ".dist-info/METADATA").decode()
            needs = re.findall(r"(?m)^Requires-Dist: (?!.*extra ==)(.*\\S)", about)
            # xgboost and xgboost-cpu write the same files, so one would overwrite the other.
            wanted += [n for n in needs if not (n.startswith("xgboost") and has("xgboost"))]
        # Hold NumPy and pandas at the versions that this host already has.
        wanted += [f"{n}=={importlib.metadata.version(n)}" for n in ("numpy", "pandas") if has(n)]
        print("Installing the helper, which can take a minute or two.")
        pip(*wanted)
        if helper:
            pip("--no-deps", helper)
    if site.ENABLE_USER_SITE and site.getusersitepackages() not in sys.path:
        sys.path.insert(1, site.getusersitepackages())  # where pip installs on a shared hub
    importlib.invalidate_caches()
    print("Installed.")


install_helper(
    wheel=$wheel,
    where=$where,
    also=$also,
)""")


def with_install_cell(notebook: NotebookNode, where: str = FROM_INSTRUCTOR) -> NotebookNode:
    """A copy that starts with a cell which installs the helper from a wheel beside it.

    Args:
        notebook: Any notebook. An earlier install cell is replaced.
        where: A sentence on where to get the wheel, for somebody who has none.
    """
    result = copy.deepcopy(notebook)
    cells = [cell for cell in result.cells if "install" not in cell.metadata.get("tags", [])]
    code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    # pygam caps SciPy's version, so only a notebook that uses it asks for it.
    also = {"pygam": "pygam>=0.12"} if re.search(r"(from|import) pygam\b", code) else {}
    source = _CELL.substitute(
        wheel=json.dumps(WHEEL_NAME),
        where=json.dumps(where, ensure_ascii=False),
        also=json.dumps(also),
    )
    folded = {"tags": ["install"]} | FOLDED
    result.cells = [new_code_cell(source, id="install", metadata=folded), *cells]
    if result.nbformat_minor < 5:
        del result.cells[0]["id"]  # older notebooks may not have cell ids
    return result
