"""Save a report's files, replacing only those that an earlier report left and nobody has changed.

The page ends in a comment that holds the digest of all three.
"""

import hashlib
import re
import stat
from pathlib import Path

from passchoice.errors import PassChoiceError
from passchoice.paths import replacing
from passchoice.plots.names import words

SEAL = re.compile(rb"<!-- passchoice ([0-9a-f ]+) -->\n\Z")


def save(folder: Path, name: str, html: str, others: dict[str, bytes]) -> list[Path]:
    """Write the page and, by their endings, the `others`. If one is in the way, write none."""
    stem = "-".join(words(name))[:100]
    page, text = folder / f"{stem}.html", html.encode()
    seal = " ".join(map(_digest, [text, *others.values()]))
    # The page goes last, so that after an interruption its seal still covers the old files.
    files = {folder / f"{stem}{ending}": content for ending, content in others.items()}
    files[page] = text + f"<!-- passchoice {seal} -->\n".encode()

    sealed = SEAL.search(page.read_bytes()) if page.is_file() else None
    ours = seal.split() + (sealed[1].decode().split() if sealed else [])
    for path in files:
        if path.is_symlink() or (path.exists() and not _is_unchanged(path, ours)):
            raise PassChoiceError(
                f"{path} is not as passchoice wrote it, or is read-only or a link, so nothing was "
                "written. Move it, or pick another --out."
            )
    for path, content in files.items():
        with replacing(path) as draft:
            draft.write_bytes(content)
    return [page, *list(files)[:-1]]


def _is_unchanged(path: Path, ours: list[str]) -> bool:
    is_open = path.is_file() and path.stat().st_mode & stat.S_IWUSR and path.stat().st_nlink == 1
    return bool(is_open) and _digest(SEAL.sub(b"", path.read_bytes())) in ours


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:20]
