"""Read what a saved notebook says: its records, its written answers and its figures.

The notebook is only ever read as JSON. None of its code is run.
"""

import dataclasses
import json
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

from passchoice.course.records import NOT_GIVEN, Record, read_records
from passchoice.course.solutions import TEXT_STUB

MAX_CELLS = 5_000
MAX_RECORDS = 10_000
MAX_CHARACTERS = 20_000  # of one written answer
MAX_FIGURES = 3  # under one question
_LABEL = re.compile(r"(#+ +Question|\*\*Answer) (\d\w{0,19})\b[.:*]*", re.I)
_KINDS = {"iVBORw0KGgo": "png", "UklGR": "webp"}  # how each begins in base64; `show` writes WebP
_IMAGE = re.compile(
    rf"(?<![A-Za-z0-9+/])({'|'.join(_KINDS)})[A-Za-z0-9+/=]{{1,2000000}}+(?![A-Za-z0-9+/=])"
)


@dataclasses.dataclass
class Answers:
    """One notebook's content, by question number.

    Attributes:
        assignment: The assignment that it says it is; "" if it does not say.
        student: Whom it says it was issued to; "" if it does not say.
        records: For each question, the number that was recorded last.
        written: The student's own Markdown.
        figures: Images, as data URLs.
        has_code: Were all the blanks in the code filled in?
    """

    assignment: str
    student: str
    records: dict[str, Record]
    written: dict[str, str]
    figures: dict[str, list[str]]
    has_code: bool

    @property
    def answered(self) -> int:
        """How many questions have a number or some words."""
        return len({*self.written, *(n for n, r in self.records.items() if r.value is not None)})


def read_answers(notebook: Any, given: Collection[str] = ()) -> Answers:
    """Read a notebook's JSON, leaving out the `given` lines of Markdown that we handed out.

    Raises TypeError, ValueError, LookupError or AttributeError if it is not a notebook.
    """
    cells = notebook["cells"]
    if not isinstance(cells, list) or len(cells) > MAX_CELLS:
        raise ValueError("not a list of cells, or too long a one")
    code = [cell for cell in cells if cell["cell_type"] == "code"]
    source = "\n".join(_text(cell["source"]) for cell in code)
    records = _records(code)
    issued = next((r for r in records.values() if r.student != NOT_GIVEN), None)
    written, figures = _by_question(cells, given)
    return Answers(
        assignment=issued.assignment if issued else _literal("assignment", source),
        student=_literal("student", source) or (issued.student if issued else ""),
        records=records,
        written=written,
        figures=figures,
        has_code=not re.search(r"(?m)^\w+ = \.\.\.$", source),
    )


def _text(value: str | list[str]) -> str:
    """Notebooks store text whole or as lines. JSON allows half a character; UTF-8 does not."""
    return "".join(value).encode(errors="replace").decode()


def _literal(name: str, source: str) -> str:
    """The text that a line such as `student = "007"` gives a name."""
    line = re.search(rf"""(?m)^{name} ?= ?(["'])(.{{1,400}}?)(?<!\\)\1""", source)
    with suppress(ValueError):
        return _text(json.loads(f'"{line[2]}"')) if line else ""
    return ""


def _records(cells: list[Any]) -> dict[str, Record]:
    """Cells may have been moved or copied, so the order of running counts, not that on the page."""
    found: list[Record] = []
    for cell in sorted(cells, key=lambda cell: int(cell.get("execution_count") or 0)):
        printed = [_text(o["text"]) for o in cell.get("outputs", []) if o.get("name") == "stdout"]
        found += read_records("".join(printed))[-MAX_RECORDS:]
    return {r.question: r for r in sorted(found, key=lambda record: record.value is not None)}


def _by_question(
    cells: list[Any], given: Collection[str]
) -> tuple[dict[str, str], dict[str, list[str]]]:
    """New words and figures belong to the nearest "Question 3" or "Answer 3" above them."""
    number = ""
    words: dict[str, list[str]] = {}
    figures: dict[str, list[str]] = {}
    for cell in cells:
        is_text = cell["cell_type"] != "code"
        lines = _text(cell["source"])[: 2 * MAX_CHARACTERS].splitlines() if is_text else []
        is_ours = False
        for at, line in enumerate(lines):
            # A line with no letters, such as a table's rule, goes with the one above it.
            is_ours = line.strip() in given and (is_ours or any(map(str.isalpha, line)))
            if (label := _LABEL.match(line)) and (is_ours or at == 0):
                number, line = label[2], line[label.end() :]
            if not is_ours:
                words.setdefault(number, []).append(line.replace(TEXT_STUB, ""))
        words.setdefault(number, []).append("")
        for figure in _figures(cell):
            figures[number] = [*figures.get(number, []), figure][-MAX_FIGURES:]

    written = {}
    for number, lines in words.items():
        text = re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in lines)).strip()
        if number and any(map(str.isalnum, text)):
            cut = len(text) > MAX_CHARACTERS
            written[number] = text[:MAX_CHARACTERS] + " [continues in the notebook]" * cut
    return written, figures


def _figures(cell: Any) -> Iterator[str]:
    shown = [output.get("data", {}) for output in cell.get("outputs", [])]
    for data in [*shown, *(cell.get("attachments") or {}).values()]:
        content = _text(data.get("image/png") or data.get("text/html") or "")
        for image in _IMAGE.finditer(content.replace("\n", "")):
            yield f"data:image/{_KINDS[image[1]]};base64,{image[0]}"
