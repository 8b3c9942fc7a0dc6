"""Download open data, so that a file is either stored whole or not at all.

`fetch` gets SkillCorner's: 20 A-League matches, © SkillCorner, under the MIT licence.
"""

import hashlib
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import requests
import tenacity
from filelock import FileLock
from isal import igzip
from tqdm import tqdm

from passchoice.data.files import MB
from passchoice.data.skillcorner import NAMES
from passchoice.data.tracking import MAX_BYTES
from passchoice.errors import DataError
from passchoice.paths import cache_folder, replacing

# Matches have been issued again with other values under the same ids, so the commit is pinned.
COMMIT = "4340d274572876239c154c90bc507a9b3250a656"
MATCH_IDS = (
    *(1874553, 1886347, 1899585, 1925299, 1927964, 1953632, 1959846, 1986691, 1996435, 1996436),
    *(2006229, 2006363, 2007448, 2007721, 2010085, 2011166, 2013725, 2015213, 2016236, 2017461),
)
RAW = f"https://raw.githubusercontent.com/SkillCorner/opendata/{COMMIT}/data"
# Tracking is in Git LFS: RAW has only a pointer, with the hash and size of what MEDIA serves.
MEDIA = f"https://media.githubusercontent.com/media/SkillCorner/opendata/{COMMIT}/data"

ATTEMPTS = 4
FIRST_WAIT = 1.0  # seconds, doubled after each failure
TIMEOUT = 30
TYPICAL_BYTES = {"events": 4 * MB, "match": 30_000}


class File(NamedTuple):
    """Something to download. It is stored compressed if `target` ends in .gz."""

    url: str
    target: Path
    size: int  # roughly, for the progress bar
    sha256: str | None = None
    if_absent: bytes | None = None  # stored in its place if it was never published


class _Spoilt(requests.RequestException):
    """What arrived is not the file that was asked for."""


def fetch() -> Path:
    """Download whatever is still missing of the open data, and return its folder."""
    folder = cache_folder() / f"open-{COMMIT[:8]}"
    if _missing(folder):
        with downloading(
            folder, "passchoice fetch", "SkillCorner/opendata with Git LFS"
        ) as session:
            files = [_describe(session, folder, *missing) for missing in _missing(folder)]
            download_all(session, files, "SkillCorner's open data", folder)
    return folder


@contextmanager
def downloading(folder: Path, command: str, repository: str) -> Iterator[requests.Session]:
    """A connection, with `folder` to itself. A failure says to run `command` again, or to clone."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".lock"), requests.Session() as session:
            for leftover in folder.rglob(".*.part"):
                leftover.unlink()
            yield session
    except requests.RequestException as error:
        cause = _explain(error, command, repository)
        raise DataError(f"{cause} The files already finished are kept.") from error
    except OSError as error:
        raise DataError(
            f"The open data cannot be saved in {folder}: {error.strerror}. "
            "Make room there, or set PASSCHOICE_CACHE to another folder."
        ) from error


def download_all(session: requests.Session, files: list[File], what: str, folder: Path) -> None:
    """Download those of the files that are not there yet, saying first how much that is."""
    files = [file for file in files if not file.target.is_file()]
    total = sum(file.size for file in files)
    if total >= MB:
        print(
            f"Downloading about {total / MB:,.0f} MB of {what} ({len(files)} files), "
            f"to be stored compressed in {folder}",
            file=sys.stderr,
        )
    with tqdm(total=total, unit="B", unit_scale=True, leave=False, delay=1) as progress:
        for file in files:
            _download(session, file, progress)


def _missing(folder: Path) -> list[tuple[str, str]]:
    wanted = [
        (kind, f"matches/{match_id}/{names[0].format(match_id)}")
        for match_id in MATCH_IDS
        for kind, names in NAMES.items()
    ]
    return [(kind, name) for kind, name in wanted if not (folder / f"{name}.gz").is_file()]


def _worth_retrying(error: BaseException) -> bool:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return error.response.status_code in (408, 429) or error.response.status_code >= 500
    return isinstance(error, requests.RequestException)


def _pause(state: tenacity.RetryCallState) -> float:
    """As long as the server asks for, up to a minute; otherwise twice as long each time."""
    response = getattr(state.outcome and state.outcome.exception(), "response", None)
    asked = "" if response is None else response.headers.get("Retry-After", "")
    return (
        min(int(asked), 60) if asked.isdecimal() else FIRST_WAIT * 2 ** (state.attempt_number - 1)
    )


_retried = tenacity.retry(
    retry=tenacity.retry_if_exception(_worth_retrying),
    stop=tenacity.stop_after_attempt(ATTEMPTS),
    wait=_pause,
    reraise=True,
)


@_retried
def _describe(session: requests.Session, folder: Path, kind: str, name: str) -> File:
    url, target = f"{RAW}/{name}", folder / f"{name}.gz"
    if kind != "tracking":
        return File(url, target, TYPICAL_BYTES[kind])
    with session.get(url, stream=True, timeout=TIMEOUT) as response:
        response.raise_for_status()
        pointer = re.search(rb"sha256:(\w{64})\s+size (\d+)", next(response.iter_content(500), b""))
    if not pointer:
        raise _Spoilt(f"{url} is not a Git LFS pointer")
    return File(f"{MEDIA}/{name}", target, int(pointer[2]), pointer[1].decode())


@_retried
def _download(session: requests.Session, file: File, progress: tqdm) -> None:
    with (
        session.get(file.url, stream=True, timeout=TIMEOUT) as response,
        replacing(file.target) as draft,
        (igzip.open if file.target.suffix == ".gz" else open)(draft, "wb") as stored,
    ):
        if response.status_code == 404 and file.if_absent is not None:
            stored.write(file.if_absent)
        else:
            for block in _checked_blocks(response, file, progress):
                stored.write(block)
    progress.update(file.size)


def _checked_blocks(response: requests.Response, file: File, progress: tqdm) -> Iterator[bytes]:
    response.raise_for_status()
    is_page = "html" in response.headers.get("Content-Type", "")
    sha256, received = hashlib.sha256(), 0
    try:
        for block in response.iter_content(MB):
            if not received and (is_page or block.lstrip().startswith(b"<")):
                raise _Spoilt(f"{file.url} gave a web page, such as an error or a sign-in page")
            sha256.update(block)
            received += len(block)
            progress.update(len(block))
            if received > MAX_BYTES:
                raise DataError(f"{file.url} is over {MAX_BYTES // MB:,} MB. Try again later.")
            yield block
    finally:
        progress.update(-received)
    if not received or file.sha256 not in (None, sha256.hexdigest()):
        raise _Spoilt(f"{file.url} arrived empty, or does not match its published hash")


def _explain(error: requests.RequestException, command: str, repository: str) -> str:
    if isinstance(error, _Spoilt):
        return f"{error}. Check the connection and run `{command}` again."
    if error.response is not None:
        remedy = (
            f"Run `{command}` again in a few minutes."
            if _worth_retrying(error)
            else f"Clone {repository} instead, and give its folder as the data."
        )
        return f"{error.response.url} answered {error.response.status_code}. {remedy}"
    return (
        "The open data cannot be reached: you seem to be offline, or the connection keeps "
        f"dropping. Run `{command}` when it is back; the sample needs no network."
    )
