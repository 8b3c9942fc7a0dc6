"""A term that began with version 0.1.0 carries on. See first_release/README.md."""

import shutil
import zipfile
from pathlib import Path

import pytest
from course.classroom import hand_in, read_rows

from passchoice.course.grading.assign import assign
from passchoice.course.grading.grade import grade


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(Path(__file__).with_name("first_release"), tmp_path / "spring")


def run(folder, *sources):
    grade([folder / source for source in sources], folder / "key", folder / "marks.csv")
    return read_rows(folder / "marks.csv")


def outcome(rows):
    return [(float(row["score"]), row["to_mark"], row["comment"]) for row in rows.values()]


def test_its_notebooks_earn_the_marks_that_it_gave(folder):
    before = outcome(read_rows(folder / "marks.csv"))
    assert before == [(9, "0", "Clear."), (3.5, "2", ""), (0, "0", "")]
    for _ in range(2):
        assert outcome(run(folder, "handed_in.zip")) == before
    shutil.rmtree(folder / "marks_store")
    (folder / "marks.csv").unlink()
    assert [row["score"] for row in run(folder, "handed_in.zip").values()] == ["5", "4", "0"]


def test_its_gradebook_keeps_its_marks_without_the_notebooks(folder):
    hand_in(folder, {"late/007/note.pdf": b"%PDF"})
    for _ in range(2):
        rows = run(folder, "late")
        assert [row["score"] for row in rows.values()] == ["9", "3.5", "0"]
        assert rows["007"]["status"] == "earlier marks kept"

    notebook = zipfile.ZipFile(folder / "handed_in.zip").read("007/short.ipynb")
    hand_in(folder, {"late/007/short.ipynb": notebook.replace(b"on question 6", b"anew")})
    row = run(folder, "late")["007"]
    assert (row["score"], row["status"], row["recheck"]) == ("9", "ok", "short_q6")


def test_its_key_takes_a_late_student_and_learns_the_common_mistakes(folder):
    hand_in(folder, {"roster.csv": b"student\nab12\nlate\n"})
    assign(folder / "roster.csv", folder, ["short"])
    rows = run(folder, "handed_in.zip", "students/late")
    assert (rows["late"]["status"], rows["late"]["to_mark"]) == ("blank", "0")
    assert rows["007"]["score"] == "9"
    page = (folder / "marks_report" / "feedback" / "ab12.html").read_text(encoding="utf-8")
    assert "counts the excluded passes" in page
