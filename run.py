"""Set up passchoice in .venv, once, and run it. Needs only Python.

python run.py book [options]   build the site
python run.py lab              copy the notebooks to my-notebooks, and open them in JupyterLab
python run.py test [options]   run the linter, the type checker and the tests
python run.py COMMAND ...      any other passchoice command; `python run.py help` lists them
"""

# No new syntax here: an old Python 3 has to get far enough to say that it is too old.
import hashlib
import os
import subprocess
import sys

ROOT = os.path.dirname(os.path.abspath(__file__))
VENV = os.path.join(ROOT, ".venv")
PYTHON = os.path.join(VENV, *(["Scripts", "python.exe"] if os.name == "nt" else ["bin", "python"]))
OLDEST, NEWEST = (3, 11), (3, 14)

OPENMP_REMEDY = {
    "darwin": "brew install libomp (or use environment.yml with conda)",
    "win32": "install Microsoft's Visual C++ Redistributable",
    "linux": "install your system's libgomp, as in: sudo apt install libgomp1",
}


def succeeds(*command: str) -> bool:
    """Run a command quietly."""
    try:
        return subprocess.call(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) == 0
    except OSError:
        return False


def check_python() -> None:
    if not OLDEST <= sys.version_info[:2] <= NEWEST:
        sys.exit(
            "passchoice needs Python 3.11 to 3.14, and this is "
            + sys.version.split()[0]
            + ". Install one from python.org and run this with it, as in: python3.13 run.py book"
            " (on Windows: py -3.13 run.py book)."
        )


def fingerprint(requirements: str) -> str:
    """Changes when the pins do, or the checkout moves."""
    state = hashlib.sha256(os.fsencode(ROOT))
    for name in (requirements, "pyproject.toml"):
        with open(os.path.join(ROOT, name), "rb") as file:
            state.update(file.read())
    return state.hexdigest()[:16]


def install(requirements: str) -> None:
    """Bring .venv up to these pins. The mark is made last, so an interrupted install resumes."""
    mark = os.path.join(VENV, "installed-" + fingerprint(requirements))
    if os.path.exists(mark) and os.path.exists(PYTHON):
        return
    print("Setting up .venv from " + requirements + ". This takes a few minutes, once.", flush=True)
    if not succeeds(PYTHON, "-m", "pip", "--version") and subprocess.call(
        [sys.executable, "-m", "venv", "--clear", VENV]
    ):
        sys.exit("Python could not make .venv. On Debian or Ubuntu: sudo apt install python3-venv")
    for name in os.listdir(VENV):
        if name.startswith("installed-") and requirements == "requirements.txt":
            os.remove(os.path.join(VENV, name))

    pip = [PYTHON, "-m", "pip", "install", "--disable-pip-version-check", "--no-deps"]
    # pip trusts a package that it was killed while unpacking, so a second try redoes them all,
    # from the downloads that it has kept.
    started = os.path.join(VENV, "installing-" + requirements)
    again = ["--ignore-installed"] if os.path.exists(started) else []
    open(started, "w").close()
    for arguments in ([*again, "-r", requirements], ["--quiet", "-e", "."]):
        if subprocess.call(pip + arguments, cwd=ROOT):
            sys.exit("The install stopped, as pip says above. Run the same command to resume it.")
    os.remove(started)
    check_openmp()
    open(mark, "w").close()


def check_openmp() -> None:
    result = subprocess.run([PYTHON, "-c", "import xgboost"], capture_output=True, text=True)
    if result.returncode:
        remedy = OPENMP_REMEDY.get(sys.platform, OPENMP_REMEDY["linux"])
        sys.exit(
            result.stderr[-500:]
            + "\nXGBoost cannot load, which usually means that the OpenMP library is missing. "
            + "The remedy: "
            + remedy
            + ". Then run the same command again."
        )


def test(options: "list[str]") -> int:
    install("requirements-test.txt")
    for tool in (["ruff", "check", "."], ["ruff", "format", "--check", "."], ["mypy"]):
        if subprocess.call([PYTHON, "-m", *tool], cwd=ROOT):
            return 1
    return subprocess.call([PYTHON, "-m", "pytest", *options], cwd=ROOT)


def lab(options: "list[str]") -> int:
    """Work on copies: notebooks/ holds the exercises solved, and `git pull` changes it."""
    folder = os.path.join(ROOT, "my-notebooks")
    return subprocess.call([PYTHON, "-m", "passchoice", "init", folder]) or subprocess.call(
        [PYTHON, "-m", "jupyterlab", "00_introduction.ipynb", *options], cwd=folder
    )


def main(arguments: "list[str]") -> int:
    if not arguments or arguments[0] in ("-h", "--help"):
        print(__doc__)
        return 0
    check_python()
    install("requirements.txt")
    command, options = arguments[0], arguments[1:]
    if command == "test":
        return test(options)
    if command == "lab":
        return lab(options)
    return subprocess.call(
        [PYTHON, "-m", "passchoice", *(["--help"] if command == "help" else arguments)]
    )


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
