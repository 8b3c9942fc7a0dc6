"""The package installed away from the checkout, and the script that sets the checkout up."""

import ast
import importlib.util
import os
import shutil
import subprocess
import sys
import venv
from importlib.metadata import requires

import pytest
from uv import find_uv_bin

from passchoice.paths import PROJECT

NEWEST_PYTHON = "3.15"
# One quick file for each layer of the helper, and for each library that it leans on.
ON_NEWEST = [
    "tests/test_passes.py",
    "tests/test_export.py",
    "tests/test_page.py",
    "tests/test_shrinkage.py",
    "tests/models/test_glm.py",
    "tests/models/test_boosting.py",
    "tests/plots/test_charts.py",
]


def run(*command, **options):
    result = subprocess.run(
        command, capture_output=True, encoding="utf-8", errors="replace", **options
    )
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr
    return result.stdout


def from_wheel(tmp_path):
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, PROJECT)
    return next(tmp_path.glob("*.whl"))


def from_git(tmp_path):
    if not (PROJECT / ".git").exists() or not shutil.which("git"):
        pytest.skip("this is not a git checkout")
    return f"git+{PROJECT.as_uri()}"


@pytest.mark.slow
@pytest.mark.parametrize("source", [from_wheel, from_git])
def test_an_installed_package_has_its_notebooks_and_its_sample(tmp_path, source):
    target, work = tmp_path / "site-packages", tmp_path / "work"
    pip = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-build-isolation",
        "--no-index",
    ]
    run(*pip, "--target", target, source(tmp_path))
    work.mkdir()

    def python(*arguments):
        return run(
            sys.executable, *arguments, cwd=work, env=os.environ | {"PYTHONPATH": str(target)}
        )

    assert str(target) in python("-c", "from passchoice.paths import SAMPLE; print(SAMPLE)")
    python("-m", "passchoice", "init", "mine")
    assert (work / "mine/03_ptr.ipynb").is_file()
    bundle = target / "passchoice" / "_bundle"
    assert all((bundle / name).is_file() for name in ("_toc.yml", "book/_ext/pages.py"))
    if source is from_wheel:  # both hold the same files, so one build does for both
        python("-m", "passchoice", "book", "--only", "01")
        page = (work / "_build/sample/html/01_decision.html").read_text("utf-8")
        assert "30 simulated matches" in page


def test_help_loads_no_heavy_library():
    code = "import sys, passchoice.cli as c; c._parser(); print(*sys.modules)"
    assert not {"numpy", "pandas", "matplotlib"} & set(run(sys.executable, "-c", code).split())


@pytest.fixture
def newest(tmp_path):
    """The interpreter of an empty environment on the newest Python."""
    command = [find_uv_bin(), "venv", "--no-project", "--python", NEWEST_PYTHON, tmp_path / "new"]
    if subprocess.run(command, cwd=tmp_path, capture_output=True).returncode:
        pytest.skip(f"uv finds no Python {NEWEST_PYTHON} on this machine")
    return tmp_path / "new" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


@pytest.mark.slow
def test_the_helper_installs_and_works_on_the_newest_python(newest, tmp_path):
    install = [find_uv_bin(), "pip", "install", "--no-config", "--python", newest]
    run(*install, "--editable", PROJECT, "pytest", "hypothesis", "beautifulsoup4", cwd=tmp_path)
    run(newest, "-c", "from importlib.util import find_spec; assert not find_spec('pygam')")
    options = ["-q", "-p", "no:cacheprovider", "-m", "not slow", f"--basetemp={tmp_path / 'tests'}"]
    outside = {name: value for name, value in os.environ.items() if "PYTEST_" not in name}
    run(newest, "-m", "pytest", *options, *ON_NEWEST, cwd=PROJECT, env=outside)


@pytest.mark.slow
def test_the_book_is_refused_on_the_newest_python_for_want_of_pygam(newest):
    """When this fails, pygam has caught up: move .python-version on."""
    pygam = next(line for line in requires("passchoice") if line.startswith("pygam"))
    pip = [sys.executable, "-m", "pip", "--python", newest, "install", "--dry-run", "--no-deps"]
    result = subprocess.run([*pip, pygam.partition(";")[0]], capture_output=True, text=True)
    assert result.returncode and "require a different python version" in result.stderr


@pytest.fixture
def script(tmp_path, monkeypatch):
    """run.py in a folder of its own, with the real uv, and a project that needs nothing."""
    for name in ("run.py", ".python-version"):
        shutil.copyfile(PROJECT / name, tmp_path / name)
    for name in ("pyproject.toml", "requirements.txt", "requirements-test.txt"):
        (tmp_path / name).write_text(f"# {name}")
    spec = importlib.util.spec_from_file_location("run", tmp_path / "run.py")
    script = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(script)
    script.installs, script.outcomes, real_call = [], [], subprocess.call

    def call(command, **options):
        if list(command[1:3]) != ["pip", "install"]:
            return real_call(command, **options)
        script.installs.append(command)
        return script.outcomes.pop() if script.outcomes else 0

    monkeypatch.setattr(subprocess, "call", call)
    monkeypatch.setenv("UV_SYSTEM_CERTS", "1")
    monkeypatch.setenv(
        "PATH", os.pathsep.join([os.path.dirname(find_uv_bin()), *os.get_exec_path()])
    )
    script.real_check, script.check_openmp = script.check_openmp, lambda: None
    return script


def test_the_install_is_tried_again_then_happens_only_when_the_pins_change(script, tmp_path):
    script.outcomes.append(1)
    with pytest.raises(SystemExit, match="try again"):
        script.install("requirements.txt")
    for pins in [["requirements.txt"], ["requirements.txt", "requirements-test.txt"]] * 2:
        script.install(*pins)
    assert len(script.installs) == 3
    (tmp_path / ".venv/mine").touch()
    (tmp_path / "requirements.txt").write_text("numpy==2.5")
    script.install("requirements.txt")
    assert len(script.installs) == 4 and (tmp_path / ".venv/mine").exists()


def test_a_venv_from_the_first_release_is_rebuilt_on_the_right_python(script, tmp_path):
    venv.create(tmp_path / ".venv")
    (tmp_path / ".venv/installed-0123456789abcdef").touch()
    script.install("requirements.txt")
    assert not list(tmp_path.glob(".venv/installed-*"))
    assert run(script.PYTHON, "--version").startswith(f"Python {script.VERSION}.")


def test_the_remedy_for_a_python_that_cannot_be_had(script):
    script.VERSION = "3.99"
    with pytest.raises(SystemExit, match=r"^Install Python 3\.99 from python\.org"):
        script.main("book")


def test_run_py_is_written_for_old_pythons_too():
    ast.parse((PROJECT / "run.py").read_text(encoding="utf-8"), feature_version=(3, 8))


def test_the_remedy_for_a_missing_openmp(script, tmp_path, monkeypatch):
    (tmp_path / "xgboost.py").write_text("raise OSError('libomp.dylib not found')")
    monkeypatch.chdir(tmp_path)
    script.PYTHON = sys.executable
    with pytest.raises(SystemExit, match=r"OpenMP library is missing\. The remedy"):
        script.real_check()
