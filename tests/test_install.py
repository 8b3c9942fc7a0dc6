"""The package installed away from the checkout, and the script that sets the checkout up."""

import importlib.util
import os
import shutil
import subprocess
import sys

import pytest

from passchoice.paths import PROJECT


def run(*command, **options):
    result = subprocess.run(
        command, capture_output=True, encoding="utf-8", errors="replace", **options
    )
    assert result.returncode == 0, result.stderr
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
    python("-m", "passchoice", "book", "--only", "01")
    assert "30 simulated matches" in (work / "_build/sample/html/01_decision.html").read_text(
        "utf-8"
    )


def test_help_loads_no_heavy_library():
    code = "import sys, passchoice.cli as c; c._parser(); print(*sys.modules)"
    assert not {"numpy", "pandas", "matplotlib"} & set(run(sys.executable, "-c", code).split())


@pytest.fixture
def script(tmp_path, monkeypatch):
    """run.py in a folder of its own, with pip's calls noted and answered from `outcomes`."""
    for name in ("run.py", "pyproject.toml", "requirements.txt"):
        shutil.copyfile(PROJECT / name, tmp_path / name)
    spec = importlib.util.spec_from_file_location("run", tmp_path / "run.py")
    script = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(script)
    (tmp_path / ".venv").mkdir()
    script.PYTHON, script.installs, script.outcomes = sys.executable, [], []

    def call(command, **_):
        if "-r" not in command:
            return 0
        script.installs.append(command)
        return script.outcomes.pop() if script.outcomes else 0

    monkeypatch.setattr(subprocess, "call", call)
    return script


def test_the_install_resumes_then_happens_only_when_the_pins_change(script, tmp_path):
    script.check_openmp = lambda: None
    script.outcomes.append(1)
    with pytest.raises(SystemExit, match="resume"):
        script.main(["book"])
    assert script.main(["book"]) == script.main(["book"]) == 0
    assert ["--ignore-installed" in command for command in script.installs] == [False, True]
    (tmp_path / "requirements.txt").write_text("numpy==2.0")
    script.main(["book"])
    assert len(script.installs) == 3


def test_the_remedy_for_a_wrong_python(script):
    script.OLDEST = (3, 99)
    with pytest.raises(SystemExit, match=r"needs Python 3\.11 to 3\.14.*python\.org"):
        script.main(["book"])


def test_the_remedy_for_a_missing_openmp(script, tmp_path, monkeypatch):
    (tmp_path / "xgboost.py").write_text("raise OSError('libomp.dylib not found')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pytest.raises(SystemExit, match=r"OpenMP library is missing\. The remedy"):
        script.main(["book"])
