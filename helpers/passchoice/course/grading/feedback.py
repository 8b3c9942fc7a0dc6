"""The report: a page for each student, the written answers, the class, and files for an LMS."""

import functools
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from passchoice.course.grading.entries import Entry, as_mark
from passchoice.course.grading.key import Key, Question
from passchoice.course.grading.lms import lms_rows
from passchoice.course.grading.marking import EARLIER, OK, RIGHT, STATUSES
from passchoice.course.grading.matching import Submission
from passchoice.course.grading.prose import as_html
from passchoice.course.grading.sheets import as_csv


def report_files(
    entries: list[Entry], strays: list[Submission], key: Key, show_expected: bool
) -> dict[str, bytes]:
    """The content of each file, by its path in the report's folder."""
    page, files = _renderer(), {}
    for entry in entries:
        expected = key.answers[entry.student.id] if show_expected else None
        files[f"feedback/{entry.student.folder}.html"] = page(
            "feedback", entry=entry, expected=expected
        )
    names = [name for name in key.papers if any(name in entry.results for entry in entries)]
    takers = {
        question: [entry for entry in entries if name in entry.results]
        for name in names
        for question in key.papers[name].questions
    }
    waiting = Counter(question for entry in entries for question in entry.to_mark)
    by_hand = {q: takers[q] for q in takers if waiting[q] or not q.automatic}
    summaries = {n: [_summary(q, takers[q]) for q in key.papers[n].questions] for n in names}
    files["answers.html"] = page("answers", takers=by_hand, waiting=waiting, key=key)
    files["class.html"] = page(
        "class", entries=entries, summaries=summaries, waiting=waiting, strays=strays
    )

    scores = [(entry.student, as_mark(entry.score)) for entry in entries]
    files["lms.csv"] = as_csv(lms_rows(scores, f"passchoice {' + '.join(names)}"))
    for name in names if len(names) > 1 else []:
        scores = [(e.student, as_mark(e.subtotal(name))) for e in entries if name in e.results]
        files[f"lms_{name}.csv"] = as_csv(lms_rows(scores, f"passchoice {name}"))
    return files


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
        "mistakes": Counter(text for text in remarks if text not in (RIGHT, None)).most_common(),
    }


@functools.cache
def _renderer() -> Callable[..., bytes]:
    """Every value is escaped, but for Markdown, which is cleaned."""
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("report")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    markdown = functools.lru_cache(1_000)(as_html)
    environment.filters.update(markdown=markdown, mark=as_mark, number="{:.7g}".format)
    environment.globals.update(statuses=STATUSES, ok=OK, earlier=EARLIER, correct=RIGHT)
    return lambda name, **values: environment.get_template(f"{name}.html").render(values).encode()
