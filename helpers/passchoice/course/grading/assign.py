"""Give every student on a roster their own notebooks, and keep the solved ones and the key."""

import math
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from tqdm import tqdm

from passchoice.course.grading import solving
from passchoice.course.grading.answers import read_answers
from passchoice.course.grading.assignment import (
    Assignment,
    lottery,
    read_assignment,
    shipped,
    with_hand_in_check,
)
from passchoice.course.grading.key import KEY_FILE, Key, read_key, write_key
from passchoice.course.grading.marking import borrowed_shares
from passchoice.course.grading.roster import Student, loosely, read_roster
from passchoice.course.records import Record, fingerprint
from passchoice.course.site.bootstrap import with_install_cell
from passchoice.course.site.packing import WHEEL_NAME, pack_wheel
from passchoice.course.solutions import solved_version, student_version
from passchoice.data.dataset import Dataset, open_dataset
from passchoice.errors import PassChoiceError
from passchoice.paths import replacing

MATCHES_EACH = 10
Pair = tuple[Student, Assignment]


def assign(
    roster: Path,
    out: Path,
    assignments: list[str] | None = None,
    *,
    data: str = "sample",
    data_path: str | None = None,
    matches: int | None = None,
    seed: int = 1,
    same: bool = False,
    id_column: str | None = None,
) -> list[str]:
    """Write `out/students/<id>/` to hand out and `out/key/` to keep, and return what to tell.

    Run again, it adds late students and further assignments, and changes no notebook.

    Args:
        roster: A CSV or Excel file with a row for each student.
        out: The folder to write in.
        assignments: Names of the book's assignments, or paths of solved notebooks; by default
            all of the book's.
        data: "sample", "open" or a folder of matches.
        data_path: Where students will find that folder, if not at the same path.
        matches: How many matches each student gets; by default half of them, up to ten.
        seed: With a student's id, it fixes that student's matches and thresholds.
        same: Give everyone the same matches and thresholds.
        id_column: The heading of the roster's ids, if it is not a usual one.
    """
    students = read_roster(roster, id_column)
    chosen = [
        read_assignment(name) for name in dict.fromkeys(assignments or shipped() or ["short"])
    ]
    if len({assignment.name.casefold() for assignment in chosen}) < len(chosen):
        raise PassChoiceError("Two of the assignments have the same file name. Rename one.")
    dataset = open_dataset(data)
    terms = {
        "seed": seed,
        "same": same,
        "data": fingerprint(dataset),
        "matches": _matches_each(matches, len(dataset.files)),
        "data-path": data_path or (data if data in ("sample", "open") else str(dataset.folder)),
    }
    key = _key_so_far(out, terms, chosen)
    students = _enrol(key, students)
    pairs = [(s, a) for s in students for a in chosen if _is_due(out, key, (s, a))]

    solved = _solve(pairs, dataset, key) if pairs else []
    write_key(key, out / "key")  # first, so that an interrupted run can be finished
    if not (out / WHEEL_NAME).exists():
        pack_wheel(out)
    for (student, assignment), notebook in zip(pairs, solved, strict=True):
        answers = key.answers[student.id][assignment.name]
        blank = student_version(_personal((student, assignment), dataset, terms))
        blank = with_hand_in_check(blank, key.papers[assignment.name], answers)
        handed_out, kept = _paths(out, (student, assignment))
        _write_new(notebook, kept)
        _write_new(with_install_cell(blank), handed_out)
        with suppress(OSError):  # it is there already, or this disk has no links
            os.link(out / WHEEL_NAME, handed_out.with_name(WHEEL_NAME))
    return _summary(out, key, pairs, chosen, dataset)


def _matches_each(wanted: int | None, available: int) -> int:
    if wanted is None:
        return min(MATCHES_EACH, math.ceil(available / 2))
    if not 1 <= wanted <= available:
        raise PassChoiceError(f"--matches is {wanted}, but must be from 1 to {available}.")
    return wanted


def _key_so_far(out: Path, terms: dict[str, Any], chosen: list[Assignment]) -> Key:
    """The key of an earlier run on the same terms, or an empty one."""
    if out.exists() and not out.is_dir():
        raise PassChoiceError(f"{out} is a file. Give --out a folder.")
    if not (out / "key" / KEY_FILE).exists():
        return Key(terms)
    key = read_key(out / "key")
    changed = [f"--{name} ({was})" for name, was in key.terms.items() if terms[name] != was]
    changed += [
        f"version of {assignment.path.name}"
        for assignment in chosen
        if assignment.name in key.papers and key.papers[assignment.name].digest != assignment.digest
    ]
    if changed:
        raise PassChoiceError(
            f"{out} was made with another {' and '.join(changed)}, and students may have begun. "
            "To add to it, repeat the first command's options. To start afresh, give a new --out."
        )
    return key


def _enrol(key: Key, roster: list[Student]) -> list[Student]:
    """Add the roster to the key. Whoever was 007 before a spreadsheet saved it stays 007."""
    listed = {student.id for student in roster}
    absent = {loosely(s.id): s for s in key.students.values() if s.id not in listed}
    folders = {student.folder.casefold(): student.id for student in key.students.values()}
    students = []
    for student in roster:
        if student.id not in key.students:
            student = absent.pop(loosely(student.id), student)
        if (twin := folders.get(student.folder.casefold(), student.id)) != student.id:
            raise PassChoiceError(f"The ids {student.id!r} and {twin!r} would share a folder.")
        key.students[student.id] = student
        students.append(student)
    return students


def _paths(out: Path, pair: Pair) -> tuple[Path, Path]:
    tail = Path(pair[0].folder, f"{pair[1].name}.ipynb")
    return out / "students" / tail, out / "key" / tail


def _is_due(out: Path, key: Key, pair: Pair) -> bool:
    present = [path for path in _paths(out, pair) if path.exists()]
    if present and pair[1].name not in key.answers.get(pair[0].id, {}):
        raise PassChoiceError(f"{present[0]} exists, and is not in the key. Give a new --out.")
    return len(present) < 2


def _personal(pair: Pair, dataset: Dataset, terms: dict[str, Any]) -> NotebookNode:
    """A student's solved notebook. The draw does not depend on who else is in the class."""
    student, assignment = pair
    seed = [terms["seed"], None if terms["same"] else student.id]
    shuffled = sorted(dataset.files, key=lambda match_id: lottery(seed, match_id))
    matches = sorted(shuffled[: terms["matches"]])
    values = {"student": student.id, "data": terms["data-path"], "matches": matches}
    return assignment.personalised(values, seed)


def _solve(pairs: list[Pair], dataset: Dataset, key: Key) -> list[NotebookNode]:
    """Run each student's solved notebook, and put its records in the key."""

    def job(pair: Pair, blank: bool = False) -> solving.Job:
        notebook = _personal(pair, dataset, key.terms)
        notebook = student_version(notebook) if blank else solved_version(notebook)
        label = "without its solutions" if blank else f"with the draw of student {pair[0].id}"
        return solving.Job(f"{pair[1].path}, {label},", notebook)

    solved = []
    with solving.workers(dataset, len(pairs)) as pool:
        for pair in {pair[1].name: pair for pair in pairs}.values():
            assignment = pair[1]
            answers = _records(pool.submit(solving.run, job(pair)).result())
            key.papers[assignment.name] = assignment.paper(answers)
            _refuse_leaks(assignment, _records(pool.submit(solving.run, job(pair, True)).result()))
        runs = pool.map(solving.run, map(job, pairs))
        for pair, notebook in zip(
            pairs, tqdm(runs, "Solving", len(pairs), leave=False, disable=None), strict=True
        ):
            _add_answers(key, pair, _records(notebook))
            solved.append(notebook)
    return solved


def _records(notebook: NotebookNode) -> dict[str, Record]:
    return read_answers(notebook).records


def _refuse_leaks(assignment: Assignment, blank_run: dict[str, Record]) -> None:
    for number, record in blank_run.items():
        if record.value is not None:
            raise PassChoiceError(
                f"{assignment.path} would hand out the answer to question {number}. Put the code "
                "that works it out between `### BEGIN SOLUTION` and `### END SOLUTION`."
            )


def _add_answers(key: Key, pair: Pair, records: dict[str, Record]) -> None:
    student, assignment = pair
    if not records or any(record.student != student.id for record in records.values()):
        raise PassChoiceError(
            f"{assignment.path} must call `open_assignment(assignment, student, data, matches)` "
            "and then `pc.record` at least once. The instructor's guide has an example."
        )
    for question in key.papers[assignment.name].questions:
        record = records.get(question.number)
        if question.automatic and (record is None or record.value is None):
            raise PassChoiceError(
                f"{assignment.path} records no number for question {question.number} with the draw "
                f"of student {student.id}. Mend the solution, or give each more --matches."
            )
    key.answers.setdefault(student.id, {}).setdefault(assignment.name, records)


def _write_new(notebook: NotebookNode, path: Path) -> None:
    if not path.exists():
        with replacing(path) as draft:
            draft.write_text(nbformat.v4.writes(notebook) + "\n", encoding="utf-8")


def _summary(
    out: Path, key: Key, pairs: list[Pair], chosen: list[Assignment], dataset: Dataset
) -> list[str]:
    students = {student.id: student for student, _ in pairs}
    lines = [
        f"Notebooks written: {len(pairs)}, for {len(students)} of the {len(key.students)} students "
        f"in the key. Each has {key.terms['matches']} of the {dataset.label}.",
        f"Hand out  {out / 'students'}{os.sep}<id>",
        f"Keep      {out / 'key'}",
        f"Students on Colab or a hub also need {out / WHEEL_NAME}",
    ]
    lines += [f"{s.id} has the folder {s.folder}" for s in students.values() if s.folder != s.id]
    if key.terms["data-path"] not in ("sample", "open"):
        lines.append(
            f"The matches were not copied. The notebooks look for them in {key.terms['data-path']}"
        )
    for assignment in [] if key.terms["same"] else chosen:
        if shares := borrowed_shares(key, assignment.name):
            line = (
                f"{assignment.name}: a classmate's numbers would earn "
                f"{sum(shares) / len(shares):.1%} of the automatic marks on average, "
                f"and {max(shares):.0%} at most."
            )
            lines.append(line + " More matches would part them further." * (max(shares) == 1))
    return lines
