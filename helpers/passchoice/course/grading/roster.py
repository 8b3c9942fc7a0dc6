"""Who is in the class, from a spreadsheet or an LMS's export."""

import dataclasses
import hashlib
import re
import unicodedata
from pathlib import Path

from passchoice.course.grading.sheets import Row, plain, read_sheet
from passchoice.errors import DataError

# Headings that identify a student, best first. Canvas has the name under "Student", beside "ID".
ID_HEADINGS = [
    *("studentid", "studentnumber", "studentno", "sisuserid", "idnumber", "orgdefinedid", "sid"),
    *("id", "userid", "username", "sisloginid", "login", "netid", "student"),
    *("email", "emailaddress"),
]
_FULL_NAME = ["name", "fullname", "studentname", "student"]
_FIRST_NAME = ["firstname", "givenname", "forename"]
_LAST_NAME = ["lastname", "surname", "familyname"]
_KNOWN = {*ID_HEADINGS, *_FULL_NAME, *_FIRST_NAME, *_LAST_NAME, "section"}
_NOT_PEOPLE = {"pointspossible", "studenttest"}  # rows that Canvas adds
_SAFE = re.compile(
    r"(?!(con|prn|aux|nul|com\d|lpt\d|key)(\.|$))[a-z0-9]([\w.@-]{0,62}\w)?", re.I | re.A
)
MAX_ID_LENGTH = 200


@dataclasses.dataclass(frozen=True)
class Student:
    """One student. `columns` holds the roster's own identifying columns, under their headings."""

    id: str
    name: str
    columns: Row

    @property
    def folder(self) -> str:
        """The id, or a stand-in where the id would be unsafe as a file name."""
        if _SAFE.fullmatch(self.id):
            return self.id
        words = re.findall("[A-Za-z0-9]+", unicodedata.normalize("NFKD", self.id))
        return "-".join([*words, ""])[:40] + hashlib.sha256(self.id.encode()).hexdigest()[:8]

    @property
    def other_ids(self) -> list[str]:
        """Everything else by which an LMS may name this student's files."""
        return [text for name, text in self.columns.items() if text and plain(name) in ID_HEADINGS]


def loosely(student_id: str) -> str:
    """What is left of an id after a spreadsheet: no case, no leading zeros, no ".0"."""
    return re.sub(r"^0*(\d+)(\.0+)?$", r"\1", student_id.casefold())


def read_roster(path: Path, id_column: str | None = None) -> list[Student]:
    """The students in a CSV or Excel file, in its order. Ids stay text: 007 is not 7."""
    choices = [plain(id_column)] if id_column else [*ID_HEADINGS, *_FULL_NAME]
    rows = read_sheet(path, lambda cells: bool(cells & set(choices)))
    if rows is None:
        raise DataError(
            f"{path} has no column headed {id_column or 'student, id, username or email'}. "
            "Put such a heading above the ids, or name their column with --id-column."
        )
    people = {}
    for number, row in rows.items():
        known = {name: text for name, text in row.items() if plain(name) in {*_KNOWN, *choices}}
        if any(known.values()) and not _NOT_PEOPLE & set(map(plain, known.values())):
            people[number] = known
    filled = {plain(name): name for row in people.values() for name, text in row.items() if text}
    heading = next((filled[choice] for choice in choices if choice in filled), None)
    if heading is None:
        raise DataError(f"{path} lists no students. Put one a row, under the heading.")

    students: dict[str, Student] = {}
    for number, row in people.items():
        student_id = _checked_id(row[heading], f"{path}, row {number}, column {heading!r}")
        student = Student(student_id, _name(row, heading), row)
        # A student in two sections is listed twice. Some disks cannot tell "Ab" from "ab".
        first = students.setdefault(student.folder.casefold(), student)
        if (first.id, first.name) != (student.id, student.name):
            raise DataError(
                f"{path}, row {number}: a second student has the id {student.id!r}. "
                "Give each their own, or pick another column with --id-column."
            )
    return list(students.values())


def _checked_id(text: str, place: str) -> str:
    student_id = " ".join(unicodedata.normalize("NFC", text).split())
    if not student_id:
        raise DataError(f"{place} is empty. Fill it in, or pick another column with --id-column.")
    if re.fullmatch(r"\d[.,]\d+E\+\d+", student_id, re.I):
        raise DataError(
            f"{place} is {student_id}: a spreadsheet has rounded the id. "
            "Export the roster again, and do not save it from the spreadsheet."
        )
    if len(student_id) > MAX_ID_LENGTH or not student_id.isprintable() or "\n" in text:
        raise DataError(f"{place} is not an id: {text[:40]!r}. Look for a stray quotation mark.")
    return re.sub(r"^(\d+)\.0$", r"\1", student_id)


def _name(row: Row, id_heading: str) -> str:
    cells = {plain(name): text for name, text in row.items() if name != id_heading}

    def first(headings: list[str]) -> str:
        return next((cells[heading] for heading in headings if cells.get(heading)), "")

    return " ".join((first(_FULL_NAME) or f"{first(_FIRST_NAME)} {first(_LAST_NAME)}").split())
