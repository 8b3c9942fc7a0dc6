"""The pages that `grade` writes: one for each student, the written answers, and the class."""

import functools
import hashlib
import json
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup

from passchoice.course.grading.gradebook import Entry, as_mark, lms_table
from passchoice.course.grading.key import Key, Question
from passchoice.course.grading.marking import OK, RIGHT, STATUSES
from passchoice.course.grading.matching import Submission
from passchoice.export import write_table
from passchoice.paths import replacing

LEDGER = ".written.json"  # a digest of each file as we left it, so that edits are never overwritten


def write_report(
    folder: Path, entries: list[Entry], strays: list[Submission], key: Key, show_expected: bool
) -> list[Path]:
    """Write the pages and lms.csv. Returns the files that were left because someone edited them."""
    ledger: dict[str, str] = {}
    with suppress(OSError, ValueError):
        ledger = json.loads((folder / LEDGER).read_bytes())
    edited = []
    try:
        for name, content in _files(entries, strays, key, show_expected):
            path = folder / name
            if path.exists() and ledger.get(name) != _digest(path):
                edited.append(path)
                continue
            if isinstance(content, str):
                _write(content, path)
            else:
                write_table(content, path)
            ledger[name] = _digest(path)
    finally:
        _write(json.dumps(ledger, indent=1), folder / LEDGER)
    return edited


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _write(text: str, path: Path) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


def _files(
    entries: list[Entry], strays: list[Submission], key: Key, show_expected: bool
) -> Iterator[tuple[str, Any]]:
    page = _renderer()
    for entry in entries:
        expected = key.answers[entry.student.id] if show_expected else None
        yield (
            f"feedback/{entry.student.folder}.html",
            page("feedback", entry=entry, expected=expected),
        )
    questions = list(dict.fromkeys(question for entry in entries for question in entry.questions))
    takers = {q: [entry for entry in entries if q in entry.questions] for q in questions}
    yield "answers.html", page("answers", takers=takers, key=key)
    summaries = [_summary(question, takers[question]) for question in questions]
    yield "class.html", page("class", entries=entries, summaries=summaries, strays=strays)
    names = dict.fromkeys(question.assignment for question in questions)
    yield "lms.csv", lms_table(entries, f"passchoice {' + '.join(names)}")


def _summary(question: Question, entries: list[Entry]) -> dict[str, Any]:
    """How those whose notebook could be read did on a question."""
    readable = [entry for entry in entries if entry.results[question.assignment].answers]
    marks = [entry.marks[question.column] for entry in readable if question.column in entry.marks]
    remarks = [
        entry.results[question.assignment].remarks.get(question.number) for entry in readable
    ]
    return {
        "question": question,
        "marked": len(marks),
        "full": marks.count(question.marks),
        "mean": sum(marks) / len(marks) if marks else None,
        "waiting": sum(question in entry.to_mark for entry in entries),
        "mistakes": Counter(text for text in remarks if text not in (RIGHT, None)).most_common(),
    }


def _renderer() -> Callable[..., str]:
    """Every value is escaped. Only the instructor's own Markdown becomes markup."""
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("report")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    as_html = functools.cache(lambda text: Markup(markdown.render(text)))
    environment.filters.update(markdown=as_html, mark=as_mark, number="{:.7g}".format)
    environment.globals.update(statuses=STATUSES, ok=OK, correct=RIGHT)
    return lambda name, **values: environment.get_template(f"{name}.html").render(values)
