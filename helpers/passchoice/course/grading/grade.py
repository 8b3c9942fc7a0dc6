"""Mark saved notebooks against the key. No student's code is ever run.

A run only adds to the store. The gradebook and the report are then made afresh from all that the
store holds and all that the instructor has entered, so it cannot matter which run brought a file.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path

from passchoice.course.grading.entering import holds_marks, keep_earlier, keep_entered
from passchoice.course.grading.entries import Entry, new_entry
from passchoice.course.grading.feedback import report_files
from passchoice.course.grading.gradebook import Line, extra_cells, gradebook_csv, read_gradebook
from passchoice.course.grading.key import KEY_FILE, Key, read_key
from passchoice.course.grading.marking import EARLIER, NOTHING, fits, mark
from passchoice.course.grading.matching import Submission, match
from passchoice.course.grading.receipts import versions_on_page
from passchoice.course.grading.store import Reading, Store, read_files, write
from passchoice.course.grading.submissions import find_files
from passchoice.errors import PassChoiceError

WORKBOOKS = (".xlsx", ".xls", ".ods", ".numbers")


def grade(
    submissions: Sequence[Path],
    key_folder: Path,
    out: Path,
    assignments: list[str] | None = None,
    show_expected: bool = False,
    forget: Collection[str] = (),
) -> list[str]:
    """Write the gradebook `out`, with its store and its report beside it, and return what to tell.

    Args:
        submissions: Folders, zip files or notebooks; none, to take in newly entered marks.
        key_folder: The `key` folder that `assign` made.
        out: A CSV file. Marks and comments that were entered in it are kept.
        assignments: Which to add to `out`; by default, all that anyone has worked on.
        show_expected: Put each student's right values on the feedback page.
        forget: Files to take out of the store, as the gradebook names them.
    """
    key_folder, out = key_folder.expanduser(), out.expanduser()
    if out.suffix.lower() != ".csv":
        raise PassChoiceError(f"{out} must end in .csv.")
    if (key_folder / "key" / KEY_FILE).exists() and not (key_folder / KEY_FILE).exists():
        key_folder /= "key"
    key, store = read_key(key_folder), Store(out.resolve() if out.is_symlink() else out)
    ours = [key_folder, key_folder / KEY_FILE, store.report, store.folder, out]
    new = list(read_files(find_files([path.expanduser() for path in submissions], ours), key))
    if not new and (submissions or not out.exists()) and not store.as_written.exists():
        raise PassChoiceError("The submissions hold no files. Give the folder or zip with them.")

    with store.opened():
        before = out.read_bytes() if out.exists() else b""
        old = store.readings()
        _refuse_another_term(old, new, key, key_folder)
        lines, stray_rows = read_gradebook(out, store.as_written, key)
        _read_old_pages(lines, store, key)
        readings = {reading.id: reading for reading in [*old, *new]}
        dropped = _forget(forget, readings, lines, key)
        handed_in = match(list(readings.values()), key)
        names = _to_grade(assignments, handed_in, lines, key)
        entries, notices = _entries(names, handed_in, lines, key)
        strays = [submission for submission in handed_in if not submission.student]
        gradebook = gradebook_csv(entries, stray_rows, key)

        # The gradebook goes last, so that no mark is tied to an answer that its page did not show.
        store.add(new)
        edited = store.write_report(report_files(entries, strays, key, show_expected))
        _replace(store, before, gradebook)
        store.forget(dropped)

    if strays:
        notices.append(f"Files of no student in the key: {len(strays)}. See the class page.")
    if stray_rows:
        notices.append(f"Rows of no student in the key, kept at the end: {len(stray_rows)}.")
    if edited:
        listed = ", ".join(edited[:3]) + ", …" * (len(edited) > 3)
        notices.append(f"Renewed {listed}. What was there is in {store.backups}.")
    notices += [
        f"{path} was NOT read. If you entered marks there, save it as {out.name} and grade again."
        for path in map(out.with_suffix, WORKBOOKS)
        if path.exists()
    ]
    return _summary(entries, names, store) + notices


def _refuse_another_term(old: list[Reading], new: list[Reading], key: Key, folder: Path) -> None:
    """One odd notebook gets a status. When most are odd, the fault is the key's."""
    for readings in (old, new if len(new) > 1 else [], old + new):
        notebooks = [(r, r.answers) for r in readings if r.answers and r.answers.assignment]
        odd = [reading for reading, answers in notebooks if not fits(answers, key)]
        if 2 * len(odd) > len(notebooks):
            which = "already in this gradebook" if readings is old else "to grade"
            raise PassChoiceError(
                f"The key in {folder} did not issue {len(odd)} of the {len(notebooks)} notebooks "
                f"{which}, such as {odd[0].name}: the student, assignment, matches or thresholds "
                "differ. Is it another term's? Nothing was changed. Give their own --key."
            )


def _read_old_pages(lines: dict[str, Line], store: Store, key: Key) -> None:
    """Give the receipts of version 0.1 the versions of the answers that were marked."""
    for student, line in lines.items():
        if line.receipt.cells and "out_of" not in line.receipt.cells:
            shown = versions_on_page(store.report / f"feedback/{key.students[student].folder}.html")
            for name, paper in key.papers.items():
                for column in (question.column for question in paper.questions):
                    version = shown.get(column, "") if name in line.receipt.cells else NOTHING
                    line.receipt.cells[column] = line.receipt[column]._replace(version=version)


def _forget(
    files: Collection[str], readings: dict[str, Reading], lines: dict[str, Line], key: Key
) -> list[Reading]:
    """Take some files out of `readings`, and their work out of the receipts."""
    dropped = []
    for file in files:
        found = [s for s in match(list(readings.values()), key) if s.file == file]
        if len({submission.student for submission in found}) != 1:
            raise PassChoiceError(
                f"{file!r} is not the name of one student's file. Give --forget a name as it is "
                "in the gradebook's column `file` or on the class page."
            )
        newest = max(found, key=lambda submission: submission.age)
        dropped += [readings.pop(reading.id) for reading in newest.copies]
        if newest.student in lines:
            lines[newest.student].receipt.cells.pop(newest.assignment, None)
    return dropped


def _to_grade(
    wanted: list[str] | None, handed_in: list[Submission], lines: dict[str, Line], key: Key
) -> list[str]:
    named = {Path(name).stem for name in wanted or []}
    if unknown := sorted(named - set(key.papers)):
        raise PassChoiceError(
            f"The key has no assignment {unknown[0]!r}. Use one of: {', '.join(key.papers)}."
        )
    marked = {
        name
        for name, paper in key.papers.items()
        if any(holds_marks(line, paper.questions) for line in lines.values())
    }
    # A student who zips the whole hand-out also hands in next month's notebooks, untouched.
    attempted = {
        s.assignment
        for s in handed_in
        if s.student and s.answers and s.answers.answered and fits(s.answers, key)
    }
    present = {submission.assignment for submission in handed_in}
    for choice in (marked | (named or attempted), present):
        if names := [name for name in key.papers if name in choice]:
            return names
    return list(key.papers)


def _entries(
    names: list[str], handed_in: list[Submission], lines: dict[str, Line], key: Key
) -> tuple[list[Entry], list[str]]:
    files = defaultdict(list)
    for submission in handed_in:
        files[submission.student].append(submission)
    entries, notices = [], []
    for student in key.students.values():
        set_for_them = [name for name in names if name in key.answers.get(student.id, {})]
        results = {name: mark(student.id, name, files[student.id], key) for name in set_for_them}
        entry = new_entry(student, results, key)
        if line := lines.get(student.id):
            for name in results:
                keep_earlier(line, entry, name, files[student.id])
            notices += keep_entered(line, entry)
            entry.extra = extra_cells(line, key)
        if results or line:
            entries.append(entry)
    return entries, notices


def _replace(store: Store, before: bytes, gradebook: bytes) -> None:
    out = store.gradebook
    if out.exists() and out.read_bytes() != before:
        raise PassChoiceError(f"{out} was saved while it was being graded. Run this again.")
    if before and before != gradebook:
        store.back_up(out)
    try:
        write(out, gradebook)
    except PermissionError as error:
        raise PassChoiceError(f"{out} cannot be written. Close it, and run this again.") from error
    write(store.as_written, gradebook)


def _summary(entries: list[Entry], names: list[str], store: Store) -> list[str]:
    lines, everyone = [], Counter[str]()
    for name in names:
        statuses = Counter(entry.results[name].status for entry in entries if name in entry.results)
        lines.append(f"{name}: " + ", ".join(f"{n} {text}" for text, n in statuses.most_common()))
        everyone += statuses
    lines += [
        f"Gradebook        {store.gradebook}",
        f"The class        {store.report / 'class.html'}",
        f"Written answers  {store.report / 'answers.html'}",
        f"To hand back     {store.report / 'feedback'}",
        f"For your LMS     {store.report / 'lms.csv'}",
    ]
    if len(names) > 1:
        lines.append(f"The score adds these up. Each also has a file such as lms_{names[0]}.csv.")
    if waiting := sum(len(entry.to_mark) for entry in entries):
        lines.append(
            f"Answers still to mark: {waiting}. Enter their marks in the gradebook, "
            "then run this command again."
        )
    if changed := sum(len(entry.recheck) for entry in entries):
        lines.append(
            f"Changed since you marked them: {changed} of those. Enter a new mark, or empty the "
            "student's `recheck` cell to keep the old one."
        )
    if everyone[EARLIER]:
        lines.append(
            "Some marks were kept for notebooks that the store does not hold. Grade the earlier "
            "submissions once more to bring their answers back to the pages."
        )
    return lines
