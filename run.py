"""Set up passchoice in .venv, once, and run it. Needs only Python.

python run.py book [options]   build the site
python run.py lab              copy the notebooks to my-notebooks, and open them in JupyterLab
python run.py test [options]   run the linter, the type checker and the tests
python run.py COMMAND ...      any other passchoice command; `python run.py help` lists them
"""

# No new syntax here: whichever Python starts this has to get as far as fetching the right one.
import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
VERSION = (ROOT / ".python-version").read_text().strip()
PROGRAMS, SUFFIX = ("Scripts", ".exe") if os.name == "nt" else ("bin", "")
PYTHON = str(VENV / PROGRAMS / f"python{SUFFIX}")
MARK = VENV / f"ready-on-{VERSION}"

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


def find_uv() -> str:
    """The user's own uv, or else one that pip puts in .uv."""
    home = ROOT / ".uv"
    ours, python = (str(home / PROGRAMS / (name + SUFFIX)) for name in ("uv", "python"))
    for uv in ("uv", ours):
        if succeeds(uv, "--version"):
            return uv
    made = succeeds(sys.executable, "-m", "venv", "--clear", str(home))
    if not (made and succeeds(python, "-m", "pip", "install", "--only-binary", "uv", "uv")):
        sys.exit(
            "pip could not fetch uv, which sets passchoice up: check your connection, or install "
            "uv yourself (https://docs.astral.sh/uv/), and run the same command again."
        )
    return ours


def make_venv(uv: str) -> None:
    """uv finds the Python of .python-version on this machine, or downloads it."""
    if VENV.is_dir():
        (VENV / "pyvenv.cfg").touch()  # or uv would not clear a half-made one
    command = [uv, "venv", "--quiet", "--clear", "--no-project", "--python", VERSION, str(VENV)]
    if subprocess.call(command, cwd=ROOT):
        sys.exit(
            f"Install Python {VERSION} from python.org and run the same command again: the book "
            "needs that version, and uv could not find or download it."
        )


def fingerprint(pins: str) -> str:
    """Changes when the pins do, or the checkout moves."""
    files = [(ROOT / name).read_bytes() for name in ("pyproject.toml", pins)]
    return hashlib.sha256(b"".join([os.fsencode(ROOT), *files])).hexdigest()


def install(*pins: str) -> None:
    """Bring .venv up to these files of pins, unless its mark says that this has been done."""
    # With no mark it is half made, from the first release or on another Python: start again.
    is_sound = MARK.exists() and os.path.exists(PYTHON)
    wanted = [fingerprint(name) for name in pins]
    if is_sound and set(wanted) <= set(MARK.read_text().split()):
        return

    print(f"Setting up .venv with Python {VERSION}. This can take a few minutes, once.", flush=True)
    os.environ.setdefault("UV_SYSTEM_CERTS", "1")  # as pip does, which a campus proxy needs
    uv = find_uv()
    if not is_sound:
        make_venv(uv)
    command = [uv, "pip", "install", "--quiet", "--python", PYTHON, "--no-deps", "--editable", "."]
    command.append("--compile-bytecode")  # or imports are slow wherever Python may not save it
    if subprocess.call(command + [f"--requirement={name}" for name in pins], cwd=ROOT):
        sys.exit("The install stopped, as uv says above. Run the same command to try again.")
    check_openmp()
    MARK.write_text("\n".join(wanted))


def check_openmp() -> None:
    result = subprocess.run([PYTHON, "-c", "import xgboost"], capture_output=True, text=True)
    if result.returncode:
        remedy = OPENMP_REMEDY.get(sys.platform, OPENMP_REMEDY["linux"])
        sys.exit(
            f"{result.stderr[-500:]}\nXGBoost cannot load, which usually means that the OpenMP "
            f"library is missing. The remedy: {remedy}. Then run the same command again."
        )


def test(*options: str) -> int:
    for tool in (["ruff", "check", "."], ["ruff", "format", "--check", "."], ["mypy"]):
        if subprocess.call([PYTHON, "-m", *tool], cwd=ROOT):
            return 1
    return subprocess.call([PYTHON, "-m", "pytest", "--numprocesses=auto", *options], cwd=ROOT)


def lab(*options: str) -> int:
    """Work on copies: notebooks/ holds the exercises solved, and `git pull` changes it."""
    folder = ROOT / "my-notebooks"
    return subprocess.call([PYTHON, "-m", "passchoice", "init", str(folder)]) or subprocess.call(
        [PYTHON, "-m", "jupyterlab", "00_introduction.ipynb", *options], cwd=folder
    )


def main(command: str = "--help", *options: str) -> int:
    if command in ("-h", "--help"):
        print(__doc__)
        return 0
    install("requirements.txt", *(["requirements-test.txt"] if command == "test" else []))
    if command == "test":
        return test(*options)
    if command == "lab":
        return lab(*options)
    arguments = ["--help"] if command == "help" else [command, *options]
    return subprocess.call([PYTHON, "-m", "passchoice", *arguments])


if __name__ == "__main__":
    try:
        sys.exit(main(*sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
