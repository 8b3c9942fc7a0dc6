"""Find the handed-in files in folders and zips. Nothing is unpacked to disk."""

import io
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from passchoice.course.grading.writing import as_text
from passchoice.errors import DataError

MB = 1_000_000
MAX_NOTEBOOK = 25 * MB
MAX_FILES = 50_000
# (files, bytes once unpacked) for an LMS's zip of the class, and for a student's zip inside it.
ZIP_LIMITS = [(MAX_FILES, 5_000 * MB), (1_000, 200 * MB)]
MAX_SWELLING = 200  # notebooks shrink about tenfold in a zip; a bomb, a thousandfold

TOO_LARGE = "too large"
UNREADABLE = "unreadable"
NOT_A_NOTEBOOK = "not a notebook"
_CLUTTER = re.compile(
    r"(^|/)(\.ipynb_checkpoints|\.git|\.venv|__MACOSX|__pycache__)/"
    r"|(^|/)(\._[^/]*|\.DS_Store|Thumbs\.db|desktop\.ini)$|\.whl$"
)
_DOCUMENTS = (".docx", ".xlsx", ".pptx", ".odt", ".ods")  # zips, but not of submissions
STAMP = "{:04}-{:02}-{:02} {:02}:{:02}:{:02}"
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)


class File(NamedTuple):
    """A handed-in file, and its bytes or its fault.

    Attributes:
        name: Its path, from the folder `source`.
        source: The name of the folder that was given, or that holds the file that was.
        saved: When the disk or the zip says it was saved.
    """

    name: str
    source: str
    saved: str
    content: bytes = b""
    problem: str = ""


def find_files(sources: Sequence[Path], skip: Collection[Path] = ()) -> Iterator[File]:
    """Every file in some folders, zips and notebooks, leaving out the paths in `skip`."""
    for given in sources:
        if not given.exists():
            raise DataError(f"{given} does not exist. Give a folder, a zip file or a notebook.")
        source = Path(os.path.abspath(given))
        folder = source if source.is_dir() else source.parent
        paths = _walk(source, {path.resolve() for path in skip}) if source.is_dir() else [source]
        for path in paths:
            for file in _on_disk(path, folder):
                is_the_class = len(sources) == 1 and file.name == source.name
                if file.problem and is_the_class and source.suffix.lower() == ".zip":
                    raise DataError(f"{given} is {file.problem}. Download it again, or unpack it.")
                yield file


def _walk(folder: Path, skip: set[Path]) -> list[Path]:
    paths: list[Path] = []
    for parent, subfolders, names in os.walk(folder):
        here = Path(parent).resolve()
        subfolders[:] = [
            n for n in subfolders if not (here / n in skip or _CLUTTER.search(n + "/"))
        ]
        paths += [Path(parent, n) for n in names if not (here / n in skip or _CLUTTER.search(n))]
        if len(paths) > MAX_FILES:
            raise DataError(f"{folder} holds over {MAX_FILES:,} files. Give the submissions alone.")
    return sorted(paths)


def _on_disk(path: Path, folder: Path) -> Iterator[File]:
    name, source = as_text(path.relative_to(folder).as_posix()), as_text(folder.name)
    if not path.is_file():
        return iter([File(name, source, "", problem=UNREADABLE)])
    stat = path.stat()
    saved = datetime.fromtimestamp(stat.st_mtime).isoformat(" ")
    return _read(File(name, source, saved), stat.st_size, lambda: path.open("rb"), depth=0)


def _read(file: File, size: int, opener: Callable[[], IO[bytes]], depth: int) -> Iterator[File]:
    """Judge a file by its first bytes, since its name may have been changed."""
    try:
        with opener() as stream:
            start = stream.read(64)
            is_zip = start.startswith(b"PK") and depth < len(ZIP_LIMITS)
            is_zip &= not file.name.lower().endswith(_DOCUMENTS)
            is_json = start.strip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"{")
            is_named = file.name.lower().endswith(".ipynb")
            if not (is_zip or is_json or is_named):
                yield file._replace(problem=NOT_A_NOTEBOOK)
            elif size > (ZIP_LIMITS[depth][1] if is_zip else MAX_NOTEBOOK):
                yield file._replace(problem=TOO_LARGE)
            elif is_zip:
                archive = io.BytesIO(start + stream.read(size)) if depth else stream
                yield from _in_zip(file, size, zipfile.ZipFile(archive), depth)
            else:
                yield file._replace(content=start + stream.read(size))
    except (OSError, *_ZIP_ERRORS):
        yield file._replace(problem=UNREADABLE)


def _in_zip(file: File, size: int, archive: zipfile.ZipFile, depth: int) -> Iterator[File]:
    most_files, most_bytes = ZIP_LIMITS[depth]
    members = [m for m in archive.infolist() if not (m.is_dir() or _CLUTTER.search(m.filename))]
    # A member past the limit is never read, so it cannot use up the others' allowance.
    unpacked = sum(m.file_size for m in members if m.file_size <= MAX_NOTEBOOK)
    allowance = min(most_bytes, 4 * MAX_NOTEBOOK + MAX_SWELLING * size)
    if len(members) > most_files or unpacked > allowance:
        yield file._replace(problem=TOO_LARGE)
        return
    if not members:
        yield file._replace(problem=NOT_A_NOTEBOOK)
    for member in members:
        name = f"{file.name}/{member.filename[:500]}".replace("\\", "/")
        inner = File(name, file.source, STAMP.format(*member.date_time))
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            yield inner._replace(problem=UNREADABLE)  # Python cannot bound the other methods
        elif member.file_size > max(MAX_NOTEBOOK, 10 * member.compress_size):
            yield inner._replace(problem=TOO_LARGE)
        else:
            yield from _read(inner, member.file_size, partial(archive.open, member), depth + 1)
