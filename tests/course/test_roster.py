import openpyxl
import pytest

from passchoice.course.grading import sheets
from passchoice.course.grading.lms import lms_rows
from passchoice.course.grading.roster import Student, read_roster
from passchoice.errors import DataError


def read(tmp_path, text, encoding="utf-8", **options):
    (tmp_path / "roster.csv").write_bytes(text.encode(encoding))
    return [(s.id, s.name) for s in read_roster(tmp_path / "roster.csv", **options)]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("student,name\n007,Zoë Test\nNA,Two Test\n", "utf-8"),
        ("Class list\r\n\r\nSTUDENT ID ; Name\r\n 007;Zoë Test\r\n;\r\nNA;Two Test", "utf-8-sig"),
        ("Last Name\tFirst Name\tUsername\nTest\tZoë\t007\nTest\tTwo\tNA\n", "utf-16"),
        ("First name,Surname,ID number,Username\nZoë,Test,,007\nTwo,Test,,NA\n", "utf-8"),
        ("id,name,section\n007,Zoë Test,A\n007,Zoë Test,B\nNA,Two Test,A\n", "utf-8"),
        (
            "Student,ID,SIS User ID,Section,Quiz (1)\n,,,,Manual Posting\n  Points Possible,,,,10\n"
            'Zoë Test,51,007,A,\nTwo Test,52,NA,A,\n"Student, Test",53,,A,\n',
            "utf-8",
        ),
        ("student;name\r\n007;Zoë Test\r\nNA;Two Test\r\n", "cp1252"),
        ("id,name\n007,Zoë Test\nNA,Two Test\n\nTotal,2\nExported on 5 May,\n", "utf-8"),
        ("OrgDefinedId,Last Name,First Name\n#007,Test,Zoë\n#NA,Test,Two\n", "utf-8"),
        ("First Name,Last Name,Email,Essay\n,,Points,100\nZoë,Test,007,\nTwo,Test,NA,\n", "utf-8"),
        (
            "LastName,FirstName,ID,SIS User ID,Section\n Points Possible,,,,\nTest,Zoë,51,007,A\n"
            "Student,Test,53,,A\nTest,Two,52,NA,A\n",
            "utf-8",
        ),
    ],
    ids=[
        "plain",
        "spreadsheet",
        "blackboard",
        "moodle",
        "two sections",
        "canvas",
        "windows",
        "footer",
        "brightspace",
        "classroom",
        "canvas split",
    ],
)
def test_rosters_as_people_save_them(tmp_path, text, encoding):
    assert read(tmp_path, text, encoding) == [("007", "Zoë Test"), ("NA", "Two Test")]


def test_a_workbook_keeps_the_zeros_that_it_shows(tmp_path):
    book = openpyxl.Workbook()
    for row in [["Spring term"], [], ["Student ID", "Name"], [7, "One"], [123456789012, "Two"]]:
        book.active.append(row)
    book.create_sheet("Notes").append(["Room 4, on Mondays"])
    book.active["A4"].number_format = "000"
    book.save(tmp_path / "roster.xlsx")
    assert [s.id for s in read_roster(tmp_path / "roster.xlsx")] == ["007", "123456789012"]


def test_any_column_can_be_named(tmp_path):
    assert read(tmp_path, "Nummer;Name\n5;One\n", id_column="nummer") == [("5", "One")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no column headed"),
        ("ab12\ncd34\n", "no column headed"),
        ("student\n", "lists no students"),
        ("id,name\n1,One\n,Two\n", "row 3, column 'id' is empty"),
        ("id,name\n1,One\n1,Two\n", "row 3: a second student"),
        ("id\nAb\nab\n", "a second student"),
        ("id\n1.23457E+11\n", "rounded the id"),
        ('id\n"ab\ncd\n', "stray quotation mark"),
        ('id,name\nab,"One\ncd,Two\n', "stray quotation mark"),
        ("name\nOne Test\nOne Test\n", "row 3: a second student"),
        ("id,name,email\n1,One,a@example.org\n1,One,b@example.org\n", "a second student"),
    ],
)
def test_a_bad_roster_is_refused_with_its_cause(tmp_path, text, message):
    with pytest.raises(DataError, match=message):
        read(tmp_path, text, "cp1252")


def test_a_huge_roster_is_refused(tmp_path):
    with pytest.raises(DataError, match="far more than a class"):
        read(tmp_path, "id\n" + "\n".join(map(str, range(sheets.MAX_ROWS + 1))))


def test_every_id_gets_a_safe_folder_of_its_own(tmp_path):
    ids = ["../x", "..", "x", "/x", "a/b", "a\\b", "CON", "nul.txt", "key.json", "-rf", "李", "x."]
    folders = [Student(name, "", {}).folder for name in ids]
    assert len(set(folders)) == len(ids)
    assert set(folders) & set(ids) == {"x"}
    assert all((tmp_path / folder).resolve().parent == tmp_path for folder in folders)
    assert Student("007", "", {}).folder == "007"


def test_unquoted_surnames_first_stay_two_students(tmp_path):
    assert [i for i, _ in read(tmp_path, "name\nTest, Zoë\nTest, Two\n")] == [
        "Test, Zoë",
        "Test, Two",
    ]


def test_students_on_two_sheets_are_refused(tmp_path):
    book = openpyxl.Workbook()
    for title, student in [("Monday", "ab12"), ("Friday", "cd34")]:
        sheet = book.create_sheet(title)
        sheet.append(["id"])
        sheet.append([student])
    book.save(tmp_path / "roster.xlsx")
    with pytest.raises(DataError, match="'Friday' as well as 'Monday'"):
        read_roster(tmp_path / "roster.xlsx")


def test_every_outside_roster_gives_its_two_students(real_data):
    paths = sorted((real_data.parent / "rosters").glob("*.csv"))
    if not paths:
        pytest.skip("the rosters are not beside the real data")
    for path in paths:
        students = read_roster(path)
        assert len(students) == 2, path
        assert "Two" in students[1].name or "Twö" in students[1].name or students[1].id == "One, B"
        assert not students[0].id.startswith("#")


@pytest.mark.parametrize(
    ("roster", "expected"),
    [
        (
            "OrgDefinedId,Username,Last Name,Email,End-of-Line Indicator\n#01,#a,A,a@example.org,#",
            "OrgDefinedId,Username,quiz Points Grade,End-of-Line Indicator #01,#a,2.5,#",
        ),
        (
            "Identifier,Full name,Status,Grade,Last modified (grade)\nParticipant 5,A,Late,9,-",
            "Identifier,Full name,Last modified (grade),Grade Participant 5,A,-,2.5",
        ),
        (
            "Student,ID,SIS User ID,Section,Essay (4)\n=A,51,007,B,3",
            "Student,ID,SIS User ID,Section,quiz '=A,51,007,B,2.5",
        ),
    ],
    ids=["brightspace", "moodle", "canvas"],
)
def test_scores_go_back_as_the_rosters_lms_wants_them(tmp_path, roster, expected):
    (tmp_path / "roster.csv").write_text(roster)
    rows = lms_rows([(read_roster(tmp_path / "roster.csv")[0], "2.5")], "quiz")
    assert " ".join(sheets.as_csv(rows).decode("utf-8-sig").splitlines()) == expected
