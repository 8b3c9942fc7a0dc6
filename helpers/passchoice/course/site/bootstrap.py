"""A first cell that lets a lone notebook run on Colab or a JupyterHub."""

import copy
import json
import re
from string import Template

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from passchoice.paths import PROJECT

# passchoice is not on PyPI, so it is never asked for by name: that could fetch a stranger's code.
_CELL = Template("""\
# Installs the book's helper where it is missing, as on Colab. Otherwise it does nothing.
def install_helper(wheel, repository, also):
    import importlib.metadata
    import importlib.util
    import shutil
    import site
    import subprocess
    import sys
    import tempfile
    from pathlib import Path

    def has(module):
        return getattr(importlib.util.find_spec(module), "origin", None) is not None

    wanted = [requirement for module, requirement in also.items() if not has(module)]
    if has("passchoice") and not wanted:
        return
    with tempfile.TemporaryDirectory() as scratch:
        if not has("passchoice"):
            wheels = sorted(Path().glob("passchoice-*.whl"), key=lambda w: w.name == wheel)
            if wheels:
                # A browser adds " (1)" to the name of a second download, which pip rejects.
                name = wheels[-1].name.partition("-any")[0] + "-any.whl"
                wanted.append(shutil.copy(wheels[-1], Path(scratch, name)))
            elif repository:
                wanted.append(f"git+{repository}")
            else:
                raise RuntimeError(
                    f"The helper is missing. Put the file {wheel} beside this notebook (on Colab, "
                    "upload it in the Files pane) and run this cell again. Your instructor has "
                    "it, or `python -m pip wheel --no-deps .` makes it in a copy of the project."
                )
        # Hold NumPy and pandas at the versions that this host already has.
        held = [f"{n}=={importlib.metadata.version(n)}" for n in ("numpy", "pandas") if has(n)]
        if any(pin.startswith("numpy==1.") for pin in held):
            held.append("pyarrow<26")  # later ones need NumPy 2, but do not tell pip
        Path(scratch, "held.txt").write_text("\\n".join(held))
        print("Installing the helper, which can take a minute or two.")
        pip = [sys.executable, "-m", "pip", "install", "-c", Path(scratch, "held.txt"), *wanted]
        done = subprocess.run(pip, capture_output=True, text=True, errors="replace")
    if done.returncode:
        needs = "The helper needs Python 3.11, NumPy 1.26 and pandas 2.2, or later ones."
        raise RuntimeError(f"pip failed. {needs}\\n{done.stdout[-1000:]}\\n{done.stderr[-2000:]}")
    if site.ENABLE_USER_SITE and site.getusersitepackages() not in sys.path:
        sys.path.insert(1, site.getusersitepackages())  # where pip installs on a shared hub
    importlib.invalidate_caches()
    print("Installed.")


install_helper(
    wheel=$wheel,
    repository=$repository,
    also=$also,
)""")


def with_install_cell(
    notebook: NotebookNode, repository: str | None, wheel: str | None = None
) -> NotebookNode:
    """A copy that starts with a cell which installs the helper, unless it is already there.

    Args:
        notebook: Any notebook. An earlier install cell is replaced.
        repository: The project's git address, used if no wheel is beside the notebook; may be "".
        wheel: The file name of the wheel that is handed out with the notebook.
    """
    result = copy.deepcopy(notebook)
    cells = [cell for cell in result.cells if "install" not in cell.metadata.get("tags", [])]
    code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    # pygam caps SciPy's version, so only a notebook that uses it asks for it.
    also = {"pygam": "pygam>=0.12"} if re.search(r"(from|import) pygam\b", code) else {}
    source = _CELL.substitute(
        wheel=json.dumps(wheel or "passchoice-<version>-py3-none-any.whl"),
        repository=json.dumps(repository or "", ensure_ascii=False),
        also=json.dumps(also),
    )
    folded = {"tags": ["install"], "jupyter": {"source_hidden": True}}
    result.cells = [new_code_cell(source, id="install", metadata=folded), *cells]
    if result.nbformat_minor < 5:
        del result.cells[0]["id"]  # older notebooks may not have cell ids
    return result


def repository_address() -> str:
    """The `repository: url:` of _config.yml, or "" if the project has no address."""
    import yaml

    path = PROJECT / "_config.yml"
    config = yaml.safe_load(path.read_text(encoding="utf-8")) if path.exists() else {}
    return (config.get("repository") or {}).get("url") or ""
