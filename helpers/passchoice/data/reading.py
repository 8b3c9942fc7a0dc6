"""Read many matches: from the cache where it is current, and otherwise in parallel."""

from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack

import numpy as np

from passchoice import cache
from passchoice.data.schema import Extract, Id, Source
from passchoice.errors import DataError, PassChoiceError

# Starting processes takes about as long as reading this many matches.
MIN_MATCHES_FOR_PROCESSES = 40


def read_matches(
    matches: dict[Id, list[Source]], jobs: int | None, executor: Executor | None
) -> tuple[dict[Id, Extract], dict[Id, DataError]]:
    """The matches that could be read, and what is wrong with the others, by match id."""
    if jobs is not None and jobs < 1:
        raise PassChoiceError(f"jobs is {jobs}, but must be at least 1.")
    stamps = {files: files.stamp() for copies in matches.values() for files in copies}
    results = {files: cache.read(_entry(files), stamp) for files, stamp in stamps.items()}
    unread = [files for files, result in results.items() if result is None]
    for files, result in zip(unread, _read_all(unread, jobs, executor), strict=True):
        results[files] = result
        if isinstance(result, Extract) and files.stamp() == stamps[files]:
            cache.write(_entry(files), stamps[files], result)

    good, bad = {}, {}
    for match_id, (first, *others) in matches.items():
        outcomes = [results[copy] for copy in (first, *others)]
        if errors := [outcome for outcome in outcomes if isinstance(outcome, DataError)]:
            bad[match_id] = errors[0]
        elif differing := [copy for copy in others if not _same(results[first], results[copy])]:
            pairs = [f"{a} and {b}" for a, b in zip(first, differing[0], strict=False) if a != b]
            bad[match_id] = DataError(
                f"The match is there twice, and the copies differ ({'; '.join(pairs)}). "
                "Move the one you do not want out of the folder."
            )
        else:
            good[match_id] = results[first]
    return good, bad


def _entry(files: Source) -> str:
    return f"matches/{cache.digest(files)}"


def _read_all(
    unread: list[Source], jobs: int | None, executor: Executor | None
) -> Iterator[Extract | DataError]:
    if not unread:
        return
    # Unlike the standard library's, loky's pool needs no `__main__` guard in the user's script,
    # and its core count respects a container's CPU limit.
    from joblib.externals import loky
    from tqdm import tqdm

    with ExitStack() as stack:
        if executor is None:
            workers = min(jobs or loky.cpu_count(), len(unread))
            many = workers > 1 and len(unread) >= MIN_MATCHES_FOR_PROCESSES
            executor = (loky.ProcessPoolExecutor if many else ThreadPoolExecutor)(workers)
            stack.enter_context(executor)
        results = executor.map(_read_one, unread)
        yield from tqdm(results, "Reading", len(unread), unit=" matches", delay=2, leave=False)


def _read_one(files: Source) -> Extract | DataError:
    try:
        return files.read()
    except DataError as error:
        return type(error)(str(error))  # without its traceback, which holds the match in memory


def _same(one: Extract, other: Extract) -> bool:
    """Do two copies of a match agree in everything that we use?"""
    tables = zip(one[1:4], other[1:4], strict=True)
    arrays = zip(one.frames.arrays(), other.frames.arrays(), strict=True)
    return all(a.to_pandas().equals(b.to_pandas()) for a, b in tables if a and b) and all(
        np.array_equal(a, b, equal_nan=a.dtype.kind == "f") for a, b in arrays
    )
