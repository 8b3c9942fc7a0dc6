"""Give every student on a roster their own notebooks, and keep the solved ones and the key."""

import dataclasses
import math
import os
import secrets
from contextlib import suppress
from pathlib import Path
from typing import Any

import nbformat
from filelock import FileLock
from nbformat import NotebookNode

from passchoice.course.grading.assignment import (
    Assignment,
    read_assignment,
    shipped,
    with_hand_in_check,
)
from passchoice.course.grading.expected import Pair, personal, solve
from passchoice.course.grading.key import KEY_FILE, Key, read_key, write_key
from passchoice.course.grading.marking import borrowed_shares
from passchoice.course.grading.roster import Student, loosely, read_roster
from passchoice.course.records import fingerprint
from passchoice.course.site.bootstrap import with_install_cell
from passchoice.course.site.packing import WHEEL_NAME, pack_wheel
from passchoice.course.solutions import student_version
from passchoice.data.dataset import Dataset, open_dataset
from passchoice.errors import PassChoiceError
from passchoice.paths import replacing

MATCHES_EACH = 10


def assign(
    roster: Path,
    out: Path,
    assignments: list[str] | None = None,
    *,
    data: str = "sample",
    data_path: str | None = None,
    matches: int | None = None,
    seed: int | None = None,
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
        seed: With a student's id, it fixes that student's matches and thresholds. By default
            it is the key's, or random for a new key.
        same: Give everyone the same matches and thresholds.
        id_column: The heading of the roster's ids, if it is not a usual one.
    """
    out = out.expanduser()
    students = read_roster(roster.expanduser(), id_column)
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
        "data-path": data_path or dataset.source,
    }
    if out.exists() and not out.is_dir():
        raise PassChoiceError(f"{out} is a file. Give --out a folder.")
    out.mkdir(parents=True, exist_ok=True)
    with FileLock(out / ".lock"):  # a second run waits, and then adds to this one's key
        key = _key_so_far(out, terms)
        students = _enrol(key, students)
        pairs = [(s, a) for s in students for a in chosen if _is_due(out, key, (s, a))]
        solved = solve(pairs, chosen, dataset, key)
        write_key(key, out / "key")  # first, so that an interrupted run can be finished
        if not (out / WHEEL_NAME).exists():
            pack_wheel(out)
        written = []
        for pair, notebook in zip(pairs, solved, strict=True):
            student, assignment = pair
            answers = key.answers[student.id][assignment.name]
            blank = student_version(personal(pair, dataset, key.terms))
            blank = with_hand_in_check(blank, key.papers[assignment.name], answers)
            handed_out, kept = _paths(out, pair)
            _write_new(notebook, kept)
            if _write_new(with_install_cell(blank), handed_out):
                written.append(student)
                with suppress(OSError):  # it is there already, or this disk has no links
                    os.link(out / WHEEL_NAME, handed_out.with_name(WHEEL_NAME))
    return _summary(out, key, written, chosen, dataset)


def _matches_each(wanted: int | None, available: int) -> int:
    if wanted is None:
        return min(MATCHES_EACH, math.ceil(available / 2))
    if not 1 <= wanted <= available:
        raise PassChoiceError(f"--matches is {wanted}, but must be from 1 to {available}.")
    return wanted


def _key_so_far(out: Path, terms: dict[str, Any]) -> Key:
    """The key of an earlier run on the same terms, or an empty one."""
    if not (out / "key" / KEY_FILE).exists():
        seed = secrets.randbelow(10**9) if terms["seed"] is None else terms["seed"]
        return Key(terms | {"seed": seed})
    key = read_key(out / "key")
    changed = [
        f"--{name} ({was})" for name, was in key.terms.items() if terms[name] not in (was, None)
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
            student = _as_before(absent.pop(loosely(student.id), student), student)
        if (twin := folders.get(student.folder.casefold(), student.id)) != student.id:
            raise PassChoiceError(f"The ids {student.id!r} and {twin!r} would share a folder.")
        key.students[student.id] = student
        students.append(student)
    return students


def _as_before(old: Student, new: Student) -> Student:
    """The old id, with the new roster's columns unless a spreadsheet has worn the id down."""
    is_worn = old.id.removeprefix("#") != new.id
    return old if is_worn else dataclasses.replace(new, id=old.id)


def _paths(out: Path, pair: Pair) -> tuple[Path, Path]:
    tail = Path(pair[0].folder, f"{pair[1].name}.ipynb")
    return out / "students" / tail, out / "key" / tail


def _is_due(out: Path, key: Key, pair: Pair) -> bool:
    present = [path for path in _paths(out, pair) if path.exists()]
    if present and pair[1].name not in key.answers.get(pair[0].id, {}):
        raise PassChoiceError(f"{present[0]} exists, and is not in the key. Give a new --out.")
    return len(present) < 2 or pair[1].name not in key.mistakes.get(pair[0].id, {})


def _write_new(notebook: NotebookNode, path: Path) -> bool:
    if path.exists():
        return False
    with replacing(path) as draft:
        draft.write_text(nbformat.v4.writes(notebook) + "\n", encoding="utf-8")
    return True


def _summary(
    out: Path, key: Key, written: list[Student], chosen: list[Assignment], dataset: Dataset
) -> list[str]:
    students = {student.id: student for student in written}
    lines = [
        f"Notebooks written: {len(written)}, for {len(students)} of the {len(key.students)} "
        f"students in the key. Each has {key.terms['matches']} of the {dataset.label}.",
        f"Hand out  {out / 'students'}{os.sep}<id>",
        f"Keep      {out / 'key'} (its seed is {key.terms['seed']})",
        f"Students without the helper also need {out / WHEEL_NAME}",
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
