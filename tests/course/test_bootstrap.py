"""The install cell, as a host runs it."""

import importlib.util
import os
import subprocess
import sys
import zipfile
from importlib.metadata import version
from pathlib import Path

import nbformat
import pytest
from course.classroom import read_rows
from nbformat.v4 import new_code_cell, new_notebook
from uv import find_uv_bin

from passchoice.course.grading.assign import assign
from passchoice.course.grading.grade import grade
from passchoice.course.site.bootstrap import with_install_cell
from passchoice.course.site.packing import WHEEL_NAME, pack_wheel


def install_cell(source="1", **where):
    return with_install_cell(new_notebook(cells=[new_code_cell(source)]), **where).cells[0].source


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return pack_wheel(tmp_path_factory.mktemp("wheel"))


@pytest.fixture
def pip_calls(monkeypatch, tmp_path):
    """What pip would have been asked to install."""
    calls = []

    def run(command, **options):
        calls.append(list(map(str, command[command.index("install") + 1 :])))
        return subprocess.CompletedProcess(command, 0)

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(subprocess, "run", run)
    monkeypatch.setattr(sys, "path", list(sys.path))
    return calls


@pytest.fixture
def absent(monkeypatch):
    """The modules that the host lacks."""
    find, names = importlib.util.find_spec, {"passchoice", "pygam"}
    monkeypatch.setattr(importlib.util, "find_spec", lambda n: None if n in names else find(n))
    return names


def test_it_does_nothing_where_the_helper_is_installed(pip_calls, capsys):
    exec(install_cell(), {})
    assert (pip_calls, capsys.readouterr().out) == ([], "")


def test_an_older_python_is_told_which_it_needs(pip_calls, monkeypatch):
    cell = compile(install_cell(), "cell", "exec")
    with monkeypatch.context() as patch, pytest.raises(RuntimeError) as refusal:
        patch.setattr(sys, "version_info", (3, 13, 5))
        exec(cell, {})
    assert str(refusal.value) == "This notebook needs Python 3.14 or later, and this is 3.13."
    assert pip_calls == []


def test_a_wheel_is_found_even_if_a_browser_renamed_it(pip_calls, absent, wheel):
    os.link(wheel, WHEEL_NAME.replace(".whl", " (1).whl"))
    exec(install_cell(), {})
    libraries, helper = pip_calls
    assert {f"numpy=={version('numpy')}", f"pandas=={version('pandas')}"} < set(libraries)
    assert not [name for name in libraries if name.startswith(("pygam", "jupyter", "passchoice"))]
    assert [Path(word).name for word in helper] == ["--no-deps", WHEEL_NAME]


@pytest.mark.parametrize("has_its_own", [True, False])
def test_a_hosts_own_xgboost_is_never_replaced(pip_calls, absent, wheel, has_its_own):
    os.link(wheel, WHEEL_NAME)
    absent |= set() if has_its_own else {"xgboost"}
    exec(install_cell(), {})
    assert any(name.startswith("xgboost") for name in pip_calls[0]) != has_its_own


def test_pygam_comes_only_to_a_notebook_that_uses_it(pip_calls, absent):
    absent.remove("passchoice")
    exec(install_cell("from pygam import LogisticGAM"), {})
    assert [call[0] for call in pip_calls] == ["pygam>=0.12"]


def test_with_no_wheel_it_says_where_to_get_one_and_never_asks_by_name(pip_calls, absent):
    with pytest.raises(RuntimeError, match=f'Put the file {WHEEL_NAME} beside.*Ask "us"'):
        exec(install_cell(where='Ask "us".'), {})
    assert pip_calls == []


def test_the_wheel_holds_the_sample_and_no_solved_notebook(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    assert "passchoice/_bundle/data_sample/truth.json" in names
    assert not [name for name in names if name.endswith(".ipynb") or "/answers/" in name]


def test_a_second_install_cell_replaces_the_first():
    notebook = with_install_cell(with_install_cell(new_notebook(), "a"), "b")
    nbformat.validate(notebook)
    assert len(notebook.cells) == 1


@pytest.mark.slow
def test_a_lone_notebook_on_a_host_with_the_oldest_numpy_and_pandas(tmp_path):
    uv, host = find_uv_bin(), tmp_path / "host"
    scripts = host / ("Scripts" if os.name == "nt" else "bin")
    environment = os.environ | {"PATH": f"{scripts}{os.pathsep}{os.environ['PATH']}"}
    environment |= {"VIRTUAL_ENV": str(host), "PYTHONPATH": "", "PIP_NO_COMPILE": "0"}
    (tmp_path / "roster.csv").write_text("student\n007\n")
    assign(tmp_path / "roster.csv", tmp_path / "out")
    folder = tmp_path / "out" / "students" / "007"

    def on_host(*command):
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr[-3000:]
        return done.stdout

    own = ["numpy==2.3.3", "pandas==3.0.0"]
    on_host(uv, "venv", "--python", sys.executable, host)
    on_host(uv, "pip", "install", *own, "pip", "scipy", "ipykernel", "nbclient")
    execute = [scripts / "python", "-m", "jupyter", "execute"]
    on_host(*execute, "short.ipynb")  # as handed out
    installed = on_host(uv, "pip", "freeze").lower().split()
    assert set(own) <= set(installed)
    assert not [line for line in installed if line.startswith(("sphinx", "jupyter-book"))]

    for path in (tmp_path / "out" / "key" / "007").glob("*.ipynb"):
        (folder / path.name).write_bytes(path.read_bytes())
        on_host(*execute, "--inplace", path.name)
    grade([folder], tmp_path / "out" / "key", tmp_path / "grades.csv")
    assert read_rows(tmp_path / "grades.csv")["007"]["score"] == "27"
