"""The folder beside a gradebook that remembers every submission, and whatever was replaced.

Each file is written whole or not at all, and a submission's is named after its content. So a run
can be repeated, or killed at any point, without harm.
"""

import dataclasses
import hashlib
import json
import stat
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

import msgspec
from filelock import FileLock

from passchoice.course.grading.answers import Answers, read_answers
from passchoice.course.grading.key import Key
from passchoice.course.grading.submissions import NOT_A_NOTEBOOK, UNREADABLE, File
from passchoice.errors import DataError
from passchoice.paths import replacing


@dataclasses.dataclass(frozen=True)
class Reading:
    """What was read from one `File`: its answers, or its fault. Whose it is comes later."""

    name: str
    source: str
    saved: str
    digest: str
    answers: Answers | None
    problem: str

    @property
    def id(self) -> str:
        """The same whenever the same file is read from the same place."""
        return digest(repr((self.name, self.source, self.saved, self.digest)).encode())


def digest(content: bytes) -> str:
    """A few characters that stand for some bytes."""
    return hashlib.sha256(content).hexdigest()[:20]


def read_files(files: Iterable[File], key: Key) -> Iterator[Reading]:
    """Read each file as a notebook."""
    given = {name: set(paper.given) for name, paper in key.papers.items()}
    for file in files:
        answers, problem = None, file.problem
        try:
            if not problem:
                notebook = json.loads(file.content)
                answers = read_answers(notebook, given.get(read_answers(notebook).assignment, ()))
        except ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RecursionError:
            is_meant = ".ipynb" in file.name.lower() or b'"cells"' in file.content
            problem = UNREADABLE if is_meant else NOT_A_NOTEBOOK
        yield Reading(file.name, file.source, file.saved, digest(file.content), answers, problem)


class Store:
    """`marks_store/` and `marks_report/`, for the gradebook `marks.csv`."""

    def __init__(self, gradebook: Path) -> None:
        self.gradebook = gradebook
        self.report = gradebook.with_name(f"{gradebook.stem}_report")
        self.folder = gradebook.with_name(f"{gradebook.stem}_store")
        self.backups = self.folder / "backups"
        self.as_written = self.folder / "as_written.csv"  # the gradebook as `grade` last left it

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Keep other runs out, and keep both folders as private as the gradebook."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder / "lock"):
            self._hide()
            try:
                yield
            finally:
                self._hide()

    def _hide(self) -> None:
        mode = self.gradebook.stat().st_mode if self.gradebook.exists() else 0o777
        hidden = sum(who for who in (stat.S_IRWXG, stat.S_IRWXO) if not mode & who)
        for folder in (self.folder, self.report) if hidden else ():
            for path in [folder, *folder.rglob("*")]:
                with suppress(OSError):
                    if not path.is_symlink():
                        path.chmod(stat.S_IMODE(path.stat().st_mode) & ~hidden)

    def readings(self) -> list[Reading]:
        """Everything that has been read so far."""
        readings = []
        for path in self.folder.glob("submissions/[0-9a-f]*.json"):
            try:
                readings.append(msgspec.json.decode(path.read_bytes(), type=Reading))
            except msgspec.DecodeError as error:
                raise DataError(
                    f"{path} is damaged. Delete it, and grade the term's submissions again."
                ) from error
        return readings

    def add(self, readings: Iterable[Reading]) -> None:
        """Remember some readings."""
        for reading in readings:
            write(self._path(reading), msgspec.json.encode(reading))

    def forget(self, readings: Iterable[Reading]) -> None:
        """Move some readings to the backups."""
        for reading in readings:
            self.back_up(self._path(reading))
            self._path(reading).unlink()

    def _path(self, reading: Reading) -> Path:
        return self.folder / "submissions" / f"{reading.id}.json"

    def back_up(self, path: Path) -> None:
        """Keep a copy of a file, unless there is one already."""
        content = path.read_bytes()
        ending = f"{digest(content)[:8]}_{path.name}"
        if not any(backup.name.endswith(ending) for backup in self.backups.glob("[0-9]*")):
            write(self.backups / f"{datetime.now():%Y-%m-%d_%H%M%S}_{ending}", content)

    def write_report(self, files: dict[str, bytes]) -> list[str]:
        """Bring the report up to date. Returns the files that held changes, now backed up."""
        ledger = self.folder / "pages.txt"
        ours: Collection[str] = set(ledger.read_text().split()) if ledger.exists() else set()
        write(ledger, "\n".join(sorted({*ours, *map(digest, files.values())})).encode())
        edited = []
        for name, content in files.items():
            path = self.report / name
            if path.exists() and digest(path.read_bytes()) not in {*ours, digest(content)}:
                self.back_up(path)
                edited.append(name)
            write(path, content)
        return edited


def write(path: Path, content: bytes) -> None:
    """Replace a file in one step, unless it already has this content."""
    if not (path.exists() and path.read_bytes() == content):
        with replacing(path) as draft:
            draft.write_bytes(content)
