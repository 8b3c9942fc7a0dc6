"""Pack the running helper and the sample as a wheel for students, without the assignments."""

from importlib.metadata import distribution
from pathlib import Path
from tempfile import TemporaryDirectory

from wheel.wheelfile import WheelFile

from passchoice import __version__
from passchoice.paths import PACKAGE, PROJECT, replacing

WHEEL_NAME = f"passchoice-{__version__}-py3-none-any.whl"
_ABOUT = "Wheel-Version: 1.0\nGenerator: passchoice\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
# Named one by one: any other folder of a checkout may hold an instructor's solutions.
_BUNDLED = ["data_sample"]


def pack_wheel(folder: Path) -> Path:
    """Write the wheel into a folder. It needs no checkout, build tool or network."""
    files = {
        f"passchoice/{path.relative_to(PACKAGE).as_posix()}": path
        for path in PACKAGE.rglob("*")
        if not {"_bundle", "__pycache__"} & set(path.relative_to(PACKAGE).parts)
    } | {
        f"passchoice/_bundle/{path.relative_to(PROJECT).as_posix()}": path
        for name in _BUNDLED
        for path in (PROJECT / name).rglob("*")
    }
    installed = distribution("passchoice")
    about = f"passchoice-{__version__}.dist-info"
    with TemporaryDirectory() as scratch:
        with WheelFile(Path(scratch, WHEEL_NAME), "w") as wheel:
            for name, path in sorted(files.items()):
                if path.is_file():
                    wheel.write(str(path), name)
            for name in ("METADATA", "entry_points.txt", "licenses/LICENSE"):
                if text := installed.read_text(name):
                    wheel.writestr(f"{about}/{name}", text)
            wheel.writestr(f"{about}/WHEEL", _ABOUT)
        with replacing(folder / WHEEL_NAME) as draft:
            draft.write_bytes(Path(scratch, WHEEL_NAME).read_bytes())
    return folder / WHEEL_NAME
