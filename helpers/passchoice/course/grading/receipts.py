"""The gradebook's last column, `as_graded`, which says what `grade` wrote in the row.

It reads `for 007: short=1@3f2a1c short_q2=1@5d41aa short_q6=@9e107d score=1`: text that no
spreadsheet reformats. With it, a row is still recognised after 007 has become 7, a mark that was
typed over ours can be told apart, and each mark is tied to the version of the file or the answer
that it was given for. Being in the row, it holds however old a copy of the gradebook is saved.
"""

import dataclasses
import html
import re
from pathlib import Path
from typing import NamedTuple

from passchoice.course.grading.entries import Entry, as_mark
from passchoice.course.grading.marking import EARLIER, version_of
from passchoice.course.grading.writing import Work

_TOKEN = re.compile(r" ([\w-]+)=(~?)(-?\d+(?:\.\d+)?)?(?:@(\w+))?")


class Cell(NamedTuple):
    """What we wrote in one cell. `value` is None where we left it to the instructor.

    A stale value is the instructor's own, for an older version of the answer.
    """

    value: float | None = None
    version: str = ""
    is_stale: bool = False


@dataclasses.dataclass
class Receipt:
    """Whose row it is, and its cells by heading. An assignment's name stands for work handed in."""

    folder: str = ""
    cells: dict[str, Cell] = dataclasses.field(default_factory=dict)

    def __getitem__(self, heading: str) -> Cell:
        return self.cells.get(heading, Cell())


def read_receipt(text: str) -> Receipt:
    """The receipt in a cell; an empty one if there is none."""
    found = re.match(r"for (\S+):", text)
    cells = {
        name: Cell(float(value) if value else None, version, bool(stale))
        for name, stale, value, version in _TOKEN.findall(text)
    }
    return Receipt(found[1], cells) if found else Receipt()


def receipt_for(entry: Entry) -> str:
    """The text to put in a student's row."""
    tokens = [
        f"{name}=1@{result.digest[:6]}".removesuffix("@")
        for name, result in entry.results.items()
        if result.status == EARLIER or (result.answers and result.answers.recorded)
    ]
    for name in (question.column for question in entry.questions):
        value = "" if name in entry.entered else as_mark(entry.automatic.get(name))
        value = f"~{as_mark(entry.entered[name])}" if name in entry.recheck else value
        tokens.append(f"{name}={value}@{entry.versions[name]}".removesuffix("@"))
    tokens += [f"score={as_mark(entry.total)}", f"out_of={as_mark(entry.out_of)}"]
    return f"for {entry.student.folder}: {' '.join(tokens)}"


def versions_on_page(path: Path) -> dict[str, str]:
    """Receipts of version 0.1 name no versions, but its feedback pages show what was marked."""
    page = path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""
    versions = {}
    for name, part in re.findall(r"(?s)<h2>Assignment: ([\w-]+)</h2>(.*?)(?=<h2>Ass|\Z)", page):
        for number, section in re.findall(r"(?s)<h3><span>Question (\w+)(.*?)</section>", part):
            words = "".join(re.findall(r'(?s)<div class="words">(.*?)</div>', section))
            work = Work(html.unescape(words), re.findall(r'<img src="(data:[^"]+)"', section))
            if work or "No written answer was found" in section:
                versions[f"{name}_q{number}"] = version_of(work)
    return versions
