import json
import os
import zipfile

import pytest
from course.classroom import (
    RIGHT,
    as_file,
    cells,
    code,
    hand_in,
    make_key,
    notebook,
    read_rows,
    records,
    save_rows,
    text,
    zipped,
)

from passchoice.course.grading import submissions
from passchoice.course.grading.grade import grade
from passchoice.errors import PassChoiceError


@pytest.fixture
def run(tmp_path):
    """Hand in some files, grade everything handed in so far, and return the gradebook's rows."""
    make_key(tmp_path / "key", ["quiz"])

    def run(files=None, source="in", **options):
        hand_in(tmp_path / "in", files or {})
        grade([tmp_path / source], tmp_path / "key", tmp_path / "grades.csv", **options)
        return read_rows(tmp_path / "grades.csv")

    return run


@pytest.fixture
def page(tmp_path):
    return lambda name: (tmp_path / "grades_report" / f"{name}.html").read_text(encoding="utf-8")


def outcome(row):
    return row["status"], row["score"]


CLEARED = [{**cell, "outputs": []} for cell in cells("007")]
ODD = {
    "renamed": ({"final (2).txt": notebook("007")}, "ok", "3"),
    "one wrong": ({"a.ipynb": notebook("007", [101, 0.41237])}, "ok", "2"),
    "moved cells": ({"a.ipynb": as_file([code("1/0"), *cells("007")[::-1]])}, "ok", "3"),
    "own zip": ({"007.zip": zipped({"a/quiz.ipynb": notebook("007")})}, "ok", "3"),
    "same twice": ({"a.ipynb": notebook("007"), "b.ipynb": notebook("007")}, "ok", "3"),
    "checkpoint": ({".ipynb_checkpoints/a.ipynb": notebook("007"), "x.md": b""}, "missing", "0"),
    "blank": ({"a.ipynb": notebook("007", [None, None], "YOUR ANSWER HERE")}, "blank", "0"),
    "cleared": ({"a.ipynb": as_file(CLEARED)}, "no outputs", "0"),
    "cut off": ({"007/quiz.ipynb": notebook("007")[:200]}, "unreadable", "0"),
    "empty": ({"007.ipynb": b""}, "unreadable", "0"),
    "odd cells": ({"007.ipynb": b'{"cells": [1, null]}'}, "unreadable", "0"),
    "deep": ({"007.ipynb": b'{"cells":' + b"[" * 100_000}, "unreadable", "0"),
    "bad zip": ({"007.zip": zipped({"a.ipynb": notebook("007")})[:90]}, "unreadable", "0"),
    "bzip2": ({"007.zip": zipped({"a.ipynb": b"{}"}, zipfile.ZIP_BZIP2)}, "unreadable", "0"),
    "pdf": ({"007_quiz.pdf": b"%PDF-1.7"}, "not a notebook", "0"),
    "a chapter": ({"007.ipynb": as_file([code("1")])}, "wrong notebook", "0"),
    "copied file": ({"007/quiz.ipynb": notebook("ab12")}, "somebody else's notebook", "0"),
    "copied values": ({"a.ipynb": notebook("007", RIGHT["ab12"])}, "somebody else's numbers", "0"),
    "a draft too": (
        {"a.ipynb": notebook("007"), "b.ipynb": notebook("007", [100, None])},
        "duplicate",
        "3",
    ),
}


@pytest.mark.parametrize(("files", "status", "score"), ODD.values(), ids=ODD)
def test_each_odd_submission_gets_a_status_and_stops_nobody(run, files, status, score):
    rows = run({**files, "good.ipynb": notebook("../x")})
    assert outcome(rows["007"]) == (status, score)
    assert outcome(rows["../x"]) == ("ok", "3")
    assert outcome(rows["2"]) == ("missing", "0")
    assert {row["out_of"] for row in rows.values()} == {"7"}


def test_of_two_full_notebooks_the_newer_counts_even_if_it_is_worse(run, tmp_path):
    hand_in(tmp_path / "in", {"old.ipynb": notebook("007")})
    os.utime(tmp_path / "in" / "old.ipynb", (1e9, 1e9))
    assert outcome(run({"new.ipynb": notebook("007", [100, 0.9])})["007"]) == ("duplicate", "1")


def test_the_record_that_was_run_last_counts(run):
    stale = code("", records("007", [999])["1"].line(), count=0)
    assert run({"a.ipynb": as_file([*cells("007"), stale])})["007"]["score"] == "3"


@pytest.mark.parametrize(
    "name",
    [
        "otestzoe_9911_5522_quiz.ipynb",
        "Zoe O'Test_88_assignsubmission_file/ab12.ipynb",
        "Week 2_007_attempt_2027-01-02-10-00-00_ab12.ipynb",
        "../../007/quiz.ipynb",
    ],
)
def test_an_lms_zip_says_who_handed_in(run, tmp_path, name):
    rows = run({"all.zip": zipped({name: notebook("ab12")})}, "in/all.zip")
    assert rows["007"]["status"] == "somebody else's notebook"
    assert rows["ab12"]["status"] == rows["2"]["status"] == "missing"
    assert not list(tmp_path.parent.glob("007")) + list(tmp_path.rglob("*.ipynb"))


def test_huge_files_and_zip_bombs_are_refused_alone(run, monkeypatch):
    monkeypatch.setattr(submissions, "MAX_NOTEBOOK", 100_000)
    bomb = zipped({f"{n}.ipynb": b"{" + b" " * 99_000 for n in range(200)})
    huge = notebook("ab12") + b" " * 100_000
    files = {"007.zip": bomb, "ab12.ipynb": huge, "2.ipynb": notebook("2")}
    rows = run({"all.zip": zipped(files)}, "in/all.zip")
    assert [rows[s]["status"] for s in ("007", "ab12", "2")] == ["too large", "too large", "ok"]


def test_submissions_can_be_given_one_by_one(run, tmp_path):
    files = {"007/a.ipynb": notebook("2"), "ab12.pdf": b"%PDF", "b.ipynb": notebook("2")}
    sources = sorted(hand_in(tmp_path / "in", files).iterdir())
    grade(sources, tmp_path / "key", tmp_path / "grades.csv")
    statuses = [row["status"] for row in read_rows(tmp_path / "grades.csv").values()]
    assert statuses == ["somebody else's notebook", "missing", "not a notebook", "ok", "missing"]


def test_no_code_is_run(run, tmp_path):
    trap = f"open({str(tmp_path / 'ran')!r}, 'w')"
    rows = run({"a.ipynb": as_file([code(f"student = {trap}"), *cells("007")])})
    assert rows["007"]["score"] == "3"
    assert not (tmp_path / "ran").exists()


def test_written_answers_are_gathered_wherever_they_were_typed(run, page):
    in_question = text("### Question 3. Why (4 marks)\n\nExplain.\n|-|\nFirst thought.")
    figure = {**code(""), "outputs": [{"data": {"image/png": "iVBORw0KGgoAAAA=\n"}}]}
    rows = run(
        {
            "a.ipynb": as_file(
                [*cells("007")[:3], in_question, text("Second.\n# Question 1 agrees"), figure]
            )
        }
    )
    assert rows["007"]["to_mark"] == "1"
    assert all(words in page("answers") for words in ("First thought", "Second", "1 agrees"))
    assert "|-|" not in page("answers")
    assert 'src="data:image/png;base64,iVBORw0KGgoAAAA="' in page("answers")


def test_names_and_answers_stay_text(run, page, tmp_path):
    words = "<script>alert(1)</script> \ud83d"
    rows = run({"a.ipynb": notebook("ab12", words=words), "<img src=x>.pdf": b"%PDF"})
    assert rows["../x"]["name"] == "'=1+1"
    for name in ("answers", "class", "feedback/ab12"):
        assert not any(tag in page(name) for tag in ("<script", "<b>", "<img src=x"))
    assert "&lt;script&gt;alert(1)" in page("feedback/ab12")
    assert "&lt;img src=x&gt;.pdf" in page("class")


def test_feedback_gives_away_no_answer_and_no_classmate(run, page):
    run({"007.ipynb": notebook("ab12", [1, 2])})
    assert not any(secret in page("feedback/007") for secret in ("0.412", "MODEL ANSWER", "ab12"))
    assert "MODEL ANSWER" in page("answers")
    run(show_expected=True)
    assert "0.41237" in page("feedback/007")


def test_the_class_page_counts_each_question(run, page):
    run({"a.ipynb": notebook("007"), "b.ipynb": notebook("ab12", [300, 63.459])})
    assert "mean 1.0 / 2" in page("class")
    assert "1 × This is a percentage" in page("class")


def test_regrading_keeps_what_was_entered_through_a_spreadsheet(run, page, tmp_path):
    rows = run({"a.ipynb": notebook("007", [1, 0.9]), "b.ipynb": notebook("ab12")})
    rows["007"] |= {"student": "7", "quiz_q3": "2,5", "quiz_q2": "1", "adjustment": "-1"}
    rows["007"] |= {"comment": "=Good; see me", "days late": "-2"}
    rows["ab12"]["score"] = "6"
    edited = [*reversed(rows.values()), {"student": "Average", "score": "2"}]
    save_rows(tmp_path / "grades.csv", edited, delimiter=";")

    for _ in range(2):  # both numbers are mended; the 1 given for question 2 stands, flagged
        rows = run({"a.ipynb": notebook("007")})
        kept = ["quiz_q1", "quiz_q2", "quiz_q3", "score", "to_mark", "comment", "days late"]
        assert [rows["007"][c] for c in kept] == [
            "1",
            "1",
            "2.5",
            "3.5",
            "1",
            "'=Good; see me",
            "-2",
        ]
        assert (rows["ab12"]["score"], rows["ab12"]["adjustment"]) == ("6", "")
        assert rows["Average"]["score"] == "2"
    assert ">=Good; see me<" in page("feedback/007")
    lms = (tmp_path / "grades_report" / "lms.csv").read_text(encoding="utf-8-sig")
    assert lms.replace('"', "").splitlines()[:2] == ["ID,passchoice quiz", "007,3.5"]


def test_marks_survive_without_the_last_column(run, tmp_path):
    rows = run({"a.ipynb": notebook("007")})
    row = {"Student": "7", "Score": "3", "Out of": "7", "QUIZ_Q2": "0.5", "quiz_q3": "4"}
    save_rows(tmp_path / "grades.csv", [row])
    rows = run()
    assert rows["007"]["score"] == "5.5"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: [rows["007"] | {"quiz_q3": "good"}], "row 2: quiz_q3 is 'good'"),
        (lambda rows: [rows["007"] | {"quiz_q3": "40"}], "is out of 4"),
        (lambda rows: [rows["007"] | {"score": "70"}], "score is 70, but is out of 7"),
        (lambda rows: [rows["007"] | {"adjustment": "-20"}], "not in percent"),
        (lambda rows: [rows["007"], rows["007"]], "rows 2 and 3"),
        (lambda rows: [rows["007"] | {"student": "ab12"}], "only some columns were sorted"),
        (lambda rows: [{"student": "007", "name": "a roster"}], "give another --out"),
    ],
)
def test_a_gradebook_that_cannot_be_trusted_is_left_as_it_is(run, tmp_path, change, message):
    save_rows(tmp_path / "grades.csv", change(run({"a.ipynb": notebook("007")})))
    before = (tmp_path / "grades.csv").read_bytes()
    with pytest.raises(PassChoiceError, match=message):
        run()
    assert (tmp_path / "grades.csv").read_bytes() == before


@pytest.mark.parametrize(("content", "message"), [({"format": 2}, "format 2"), ([], "damaged")])
def test_a_key_of_another_format_is_refused(run, tmp_path, content, message):
    (tmp_path / "key" / "key.json").write_text(json.dumps(content))
    with pytest.raises(PassChoiceError, match=message):
        run({"a.ipynb": notebook("007")})
