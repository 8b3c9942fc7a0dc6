import importlib.util
import os
import subprocess
import sys
import venv
from importlib.metadata import version
from pathlib import Path

import nbformat
import pytest
from course.classroom import read_rows
from nbformat.v4 import new_code_cell, new_notebook

from passchoice.course.grading.assign import assign
from passchoice.course.grading.grade import grade
from passchoice.course.site.bootstrap import with_install_cell
from passchoice.course.site.packing import WHEEL_NAME


def install_cell(repository="", source="1"):
    notebook = new_notebook(cells=[new_code_cell(source)])
    return with_install_cell(notebook, repository, WHEEL_NAME).cells[0].source


@pytest.fixture
def pip_calls(monkeypatch, tmp_path):
    """What pip would have been asked for, with the versions that it was told to hold."""
    calls = []

    def run(command, **options):
        at = command.index("-c")
        calls.append((Path(command[at + 1]).read_text().split(), list(map(str, command[at + 2 :]))))
        return subprocess.CompletedProcess(command, 0)

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(subprocess, "run", run)
    monkeypatch.setattr(sys, "path", list(sys.path))
    return calls


@pytest.fixture
def bare_host(monkeypatch):
    find, absent = importlib.util.find_spec, ("passchoice", "pygam")
    monkeypatch.setattr(importlib.util, "find_spec", lambda n: None if n in absent else find(n))


def test_it_does_nothing_where_the_helper_is_installed(pip_calls, capsys):
    exec(install_cell("https://example.invalid/book"), {})
    assert (pip_calls, capsys.readouterr().out) == ([], "")


def test_a_wheel_comes_first_even_if_a_browser_renamed_it(pip_calls, bare_host):
    Path(WHEEL_NAME.replace(".whl", " (1).whl")).touch()
    exec(install_cell("https://example.invalid/book"), {})
    ((held, wanted),) = pip_calls
    assert held[:2] == [f"numpy=={version('numpy')}", f"pandas=={version('pandas')}"]
    assert [Path(path).name for path in wanted] == [WHEEL_NAME]


def test_the_address_stays_text_and_pygam_comes_only_when_used(pip_calls, bare_host):
    address = 'https://example.invalid/"$x'
    exec(install_cell(address, "from pygam import LogisticGAM"), {})
    assert pip_calls[0][1] == ["pygam>=0.12", f"git+{address}"]


def test_with_no_source_it_says_what_to_do_and_never_asks_by_name(pip_calls, bare_host):
    with pytest.raises(RuntimeError, match=f"Put the file {WHEEL_NAME} beside"):
        exec(install_cell(), {})
    assert pip_calls == []


def test_a_second_install_cell_replaces_the_first():
    notebook = with_install_cell(with_install_cell(new_notebook(), "a"), "b")
    nbformat.validate(notebook)
    assert len(notebook.cells) == 1


@pytest.mark.slow
def test_a_lone_notebook_on_a_host_with_older_numpy_and_pandas(tmp_path):
    if sys.version_info >= (3, 13):
        pytest.skip("NumPy 1.26 has no wheels for this Python")
    venv.create(tmp_path / "host", with_pip=True)
    scripts = tmp_path / "host" / ("Scripts" if os.name == "nt" else "bin")
    environment = os.environ | {"PATH": f"{scripts}{os.pathsep}{os.environ['PATH']}"}
    (tmp_path / "roster.csv").write_text("student\n007\n")
    assign(tmp_path / "roster.csv", tmp_path / "out")
    folder = tmp_path / "out" / "students" / "007"

    def on_host(*arguments):
        command = [scripts / "python", "-m", *arguments]
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr[-3000:]
        return done.stdout

    old = ["numpy==1.26.4", "pandas==2.2.2"]
    on_host("pip", "install", *old, "ipykernel", "nbclient")
    on_host("jupyter", "execute", "short.ipynb")  # as handed out
    installed = on_host("pip", "freeze").lower().split()
    assert set(old) <= set(installed)
    assert not [line for line in installed if line.startswith(("sphinx", "jupyter-book"))]

    for path in (tmp_path / "out" / "key" / "007").glob("*.ipynb"):
        (folder / path.name).write_bytes(path.read_bytes())
        on_host("jupyter", "execute", "--inplace", path.name)
    grade([folder], tmp_path / "out" / "key", tmp_path / "grades.csv")
    assert read_rows(tmp_path / "grades.csv")["007"]["score"] == "27"
