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
    *("email", "emailaddress", "identifier"),
]
_FULL_NAME = ["name", "fullname", "studentname", "student"]
_FIRST_NAME = ["firstname", "givenname", "forename"]
_LAST_NAME = ["lastname", "surname", "familyname"]
_FOR_THE_LMS = ["section", "endoflineindicator", "lastmodifiedgrade"]
_KNOWN = {*ID_HEADINGS, *_FULL_NAME, *_FIRST_NAME, *_LAST_NAME, *_FOR_THE_LMS}
_SUMMARY = re.compile(
    r"(?i)\d+ students?|(points( possible)?|(grand )?total|count|(class )?average|mean)"
    r"(\s*[:=].*| \d.*|( number)?( of)? students\b.*)?"
)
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
    return re.sub(r"^0*(\d+)(\.0+)?$", r"\1", student_id.casefold().removeprefix("#"))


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
        if _is_person(known):
            people[number] = _with_commas(row) or known
    people = _without_footer(people)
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
        is_named = plain(heading) in _FULL_NAME and " " in student.id
        if first is not student and (is_named or _who(first) != _who(student)):
            raise DataError(
                f"{path}, row {number}: a second student has the id {student.id!r}. "
                "Give each their own, or pick another column with --id-column."
            )
    return list(students.values())


def _is_person(row: Row) -> bool:
    """An LMS or a spreadsheet adds rows of points and totals, and Canvas a test student."""
    cells = [" ".join(text.split()) for text in row.values() if plain(text)]
    if not cells or (_SUMMARY.fullmatch(cells[0]) and all(map(_is_number, cells[1:]))):
        return False
    is_canvas = bool({"sisuserid", "sisloginid", "section"} & set(map(plain, row)))
    return not (is_canvas and plain(_name(row, "")) in ("teststudent", "studenttest"))


def _without_footer(people: dict[int, Row]) -> dict[int, Row]:
    """A footer, such as the date of the export, is a lone phrase under a column of ids."""
    rows = [list(row.values()) for row in people.values()]
    has_ids = bool(rows) and re.fullmatch(r"\S*[\d@]\S*", rows[0][0])
    while has_ids and rows[-1][0].count(" ") > 1 and not any(rows[-1][1:]):
        rows.pop()
    return dict(list(people.items())[: len(rows)])


def _is_number(text: str) -> bool:
    return bool(re.fullmatch(r"[\d.,]+( students?)?", text))


def _with_commas(row: Row) -> Row:
    """In a list of names alone, nobody quotes "One, A", so it arrives as two cells."""
    first, *rest = row
    if plain(first) in _FULL_NAME and all(name.startswith("(column") for name in rest):
        return {first: ", ".join(filter(None, row.values()))}
    return {}


def _who(student: Student) -> tuple[str, ...]:
    return student.id, student.name, *student.other_ids


def _checked_id(text: str, place: str) -> str:
    student_id = " ".join(unicodedata.normalize("NFC", text).split())
    student_id = student_id.removeprefix("#")  # Brightspace's guard against spreadsheets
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
