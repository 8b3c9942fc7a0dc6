"""Open a file that may be gzipped, and say plainly when it is damaged or too large."""

import gzip
import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from isal import igzip, isal_zlib

from passchoice.errors import DataError

MB = 1_000_000
LFS_POINTER = b"version https://git-lfs"
DOWNLOAD_AGAIN = "Download or export it again."


def too_large(path: Path, limit: str) -> DataError:
    """The error for a file past one of the size limits."""
    return DataError(
        f"{path} holds more than {limit}, far more than one match needs. "
        "Check that it is the right file, and that it holds a single match."
    )


class _Unzipped(igzip.IGzipFile):
    """A gzip file's content, which stops if it expands without end."""

    def __init__(self, file: Any, path: Path, limit: int) -> None:
        super().__init__(fileobj=file)
        self.path, self.limit, self.total = path, limit, 0

    def read(self, size: Any = None) -> bytes:
        return self._counted(super().read(size or self.limit + 1))

    def readline(self, size: Any = None) -> bytes:
        return self._counted(super().readline(size or self.limit + 1))

    def _counted(self, content: bytes) -> bytes:
        self.total += len(content)
        if self.total > self.limit:
            raise too_large(self.path, f"{self.limit // MB:,} MB")
        return content


@contextmanager
def opened(path: Path, limit: int) -> Iterator[io.BufferedReader]:
    """The file's content, unzipped if need be and past any byte-order mark, up to `limit` bytes."""
    try:
        if path.stat().st_size > limit:
            raise too_large(path, f"{limit // MB:,} MB")
        with open(path, "rb") as file:
            stream: Any = file
            if stream.peek(1).startswith(b"\x1f\x8b"):
                stream = _Unzipped(file, path, limit)
            if stream.peek(1).startswith(b"\xef\xbb\xbf"):
                stream.read(3)
            if not stream.peek(1):
                raise DataError(f"{path} is empty. {DOWNLOAD_AGAIN}")
            if stream.peek(1).startswith(LFS_POINTER):
                raise DataError(
                    f"{path} is a Git LFS pointer, not the data. "
                    "Run `git lfs pull` in that clone, or use `passchoice fetch`."
                )
            yield stream
    except (EOFError, gzip.BadGzipFile, isal_zlib.error) as error:  # type: ignore[misc]
        raise DataError(f"{path} is a cut-off or damaged gzip file. {DOWNLOAD_AGAIN}") from error
    except OSError as error:
        raise DataError(
            f"{path} cannot be read: {error.strerror}. Check that it is there and open to you."
        ) from error
