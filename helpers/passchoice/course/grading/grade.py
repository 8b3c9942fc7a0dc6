"""Mark saved notebooks against the key. No student's code is ever run."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from passchoice.course.grading.feedback import write_report
from passchoice.course.grading.gradebook import (
    Entry,
    gradebook_table,
    keep_entered,
    new_entry,
    read_gradebook,
)
from passchoice.course.grading.key import KEY_FILE, Key, read_key
from passchoice.course.grading.marking import mark
from passchoice.course.grading.matching import Submission, match_files
from passchoice.course.grading.roster import Student
from passchoice.course.grading.sheets import Row
from passchoice.course.grading.submissions import find_files
from passchoice.errors import PassChoiceError
from passchoice.export import write_table
from passchoice.paths import replacing


def grade(
    submissions: Sequence[Path],
    key_folder: Path,
    out: Path,
    assignments: list[str] | None = None,
    show_expected: bool = False,
) -> list[str]:
    """Write the gradebook `out` and a folder of pages beside it, and return what to tell.

    Args:
        submissions: Folders, zip files or notebooks.
        key_folder: The `key` folder that `assign` made.
        out: A CSV file. Marks and comments that were entered in it are kept.
        assignments: Which to mark; by default, those that anyone has worked on or `out` holds.
        show_expected: Put each student's right values on the feedback page.
    """
    if out.suffix.lower() != ".csv":
        raise PassChoiceError(f"{out} must end in .csv.")
    if (key_folder / "key" / KEY_FILE).exists() and not (key_folder / KEY_FILE).exists():
        key_folder /= "key"
    key = read_key(key_folder)
    report = out.with_name(f"{out.stem}_report")
    old_rows = read_gradebook(out, key)

    ours = [key_folder, key_folder / KEY_FILE, report, out]
    handed_in = match_files(find_files(submissions, ours), key)
    names = _to_grade(assignments, handed_in, old_rows, key)
    by_student = defaultdict(list)
    for submission in handed_in:
        by_student[submission.student].append(submission)
    entries = [_entry(s, names, by_student[s.id], key) for s in key.students.values()]
    entries = [entry for entry in entries if entry.results]
    stray_rows = keep_entered(out, old_rows, entries, key)

    if old_rows:
        with replacing(report / "previous_gradebook.csv") as draft:
            draft.write_bytes(out.read_bytes())
    write_table(gradebook_table(entries, stray_rows), out)
    edited = write_report(report, entries, by_student[""], key, show_expected)

    lines = _summary(entries, names, out, report)
    if by_student[""]:
        lines.append(f"Files of no student in the key: {len(by_student[''])}. See the class page.")
    if stray_rows:
        lines.append(
            f"Gradebook rows of no student in the key, kept at its end: {len(stray_rows)}."
        )
    return lines + [f"{path} was edited, so it was left. Delete it to renew it." for path in edited]


def _to_grade(
    wanted: list[str] | None, handed_in: list[Submission], old_rows: dict[int, Row], key: Key
) -> list[str]:
    if not handed_in:
        raise PassChoiceError("The submissions hold no files. Give the folder or zip with them.")
    named = {Path(name).stem for name in wanted or []}
    if unknown := sorted(named - set(key.papers)):
        raise PassChoiceError(
            f"The key has no assignment {unknown[0]!r}. Use one of: {', '.join(key.papers)}."
        )
    headings = next(iter(old_rows.values()), {})
    earlier = {name for name, paper in key.papers.items() if paper.questions[0].column in headings}
    # A student who zips the whole hand-out also hands in next month's notebooks, untouched.
    attempted = {s.assignment for s in handed_in if s.student and s.answers and s.answers.answered}
    present = {submission.assignment for submission in handed_in}
    for choice in (named, earlier | attempted, present):
        if names := [name for name in key.papers if name in choice]:
            return names
    return list(key.papers)


def _entry(student: Student, names: list[str], handed_in: list[Submission], key: Key) -> Entry:
    results = {}
    for name in names:
        if name in key.answers.get(student.id, {}):
            files = [s for s in handed_in if s.assignment == name or s.assignment not in names]
            results[name] = mark(student.id, name, files, key)
    return new_entry(student, results, key)


def _summary(entries: list[Entry], names: list[str], out: Path, report: Path) -> list[str]:
    lines = []
    for name in names:
        statuses = Counter(entry.results[name].status for entry in entries if name in entry.results)
        lines.append(f"{name}: " + ", ".join(f"{n} {text}" for text, n in statuses.most_common()))
    if len(names) > 1:
        lines.append("The score adds these up. To mark one alone, give --assignment NAME.")
    lines += [
        f"Gradebook        {out}",
        f"The class        {report / 'class.html'}",
        f"Written answers  {report / 'answers.html'}",
        f"To hand back     {report / 'feedback'}",
        f"For your LMS     {report / 'lms.csv'}",
    ]
    if waiting := sum(len(entry.to_mark) for entry in entries):
        lines.append(
            f"Written answers still to mark: {waiting}. Enter their marks in the gradebook, "
            "then run this command again."
        )
    return lines
