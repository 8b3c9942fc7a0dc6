"""Download SkillCorner's open data: 20 A-League matches, © SkillCorner, under the MIT licence."""

import hashlib
import re
import sys
from pathlib import Path
from typing import NamedTuple

import requests
import tenacity
from filelock import FileLock
from isal import igzip
from tqdm import tqdm

from passchoice.data.files import MB
from passchoice.data.find import NAMES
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


class _File(NamedTuple):
    url: str
    target: Path
    size: int
    sha256: str | None = None


class _Spoilt(requests.RequestException):
    """What arrived is not the file that was asked for."""


def fetch() -> Path:
    """Download whatever is still missing of the open data, and return its folder."""
    folder = cache_folder() / f"open-{COMMIT[:8]}"
    if not _missing(folder):
        return folder
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".lock"), requests.Session() as session:
            for leftover in folder.rglob(".*.part"):
                leftover.unlink()
            files = [_describe(session, folder, *missing) for missing in _missing(folder)]
            total = sum(file.size for file in files)
            print(
                f"Downloading about {total / MB:,.0f} MB of SkillCorner's open data "
                f"({len(files)} files), to be stored compressed in {folder}",
                file=sys.stderr,
            )
            with tqdm(total=total, unit="B", unit_scale=True, leave=False) as progress:
                for file in files:
                    _download(session, file, progress)
    except requests.RequestException as error:
        raise DataError(f"{_explain(error)} The files already finished are kept.") from error
    except OSError as error:
        raise DataError(
            f"The open data cannot be saved in {folder}: {error.strerror}. "
            "Make room there, or set PASSCHOICE_CACHE to another folder."
        ) from error
    return folder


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
def _describe(session: requests.Session, folder: Path, kind: str, name: str) -> _File:
    url, target = f"{RAW}/{name}", folder / f"{name}.gz"
    if kind != "tracking":
        return _File(url, target, TYPICAL_BYTES[kind])
    with session.get(url, stream=True, timeout=TIMEOUT) as response:
        response.raise_for_status()
        pointer = re.search(rb"sha256:(\w{64})\s+size (\d+)", next(response.iter_content(500), b""))
    if not pointer:
        raise _Spoilt(f"{url} is not a Git LFS pointer")
    return _File(f"{MEDIA}/{name}", target, int(pointer[2]), pointer[1].decode())


@_retried
def _download(session: requests.Session, file: _File, progress: tqdm) -> None:
    sha256, received = hashlib.sha256(), 0
    try:
        with (
            session.get(file.url, stream=True, timeout=TIMEOUT) as response,
            replacing(file.target) as draft,
            igzip.open(draft, "wb") as stored,
        ):
            response.raise_for_status()
            if "html" in response.headers.get("Content-Type", ""):
                raise _Spoilt(f"{file.url} gave a web page, as a network's sign-in page does")
            for block in response.iter_content(MB):
                sha256.update(block)
                stored.write(block)
                received += len(block)
                progress.update(len(block))
                if received > MAX_BYTES:
                    raise DataError(f"{file.url} is over {MAX_BYTES // MB:,} MB. Try again later.")
            if not received or file.sha256 not in (None, sha256.hexdigest()):
                raise _Spoilt(f"{file.url} arrived empty, or does not match its published hash")
    finally:
        progress.update(-received)
    progress.update(file.size)


def _explain(error: requests.RequestException) -> str:
    if isinstance(error, _Spoilt):
        return f"{error}. Check the connection and run `passchoice fetch` again."
    if error.response is not None:
        remedy = (
            "Run `passchoice fetch` again in a few minutes."
            if _worth_retrying(error)
            else "Clone SkillCorner/opendata with Git LFS instead, and give its folder as the data."
        )
        return f"{error.response.url} answered {error.response.status_code}. {remedy}"
    return (
        "The open data cannot be reached: you seem to be offline, or the connection keeps "
        "dropping. Run `passchoice fetch` when it is back; the sample needs no network."
    )
