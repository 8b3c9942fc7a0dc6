import numpy as np
import pandas as pd
import pytest
from course.classroom import code

import passchoice as pc
from passchoice.course import records
from passchoice.course.grading.answers import read_answers
from passchoice.course.records import check_hand_in, read_records


@pytest.fixture(autouse=True)
def opened(monkeypatch):
    monkeypatch.setattr(records, "_records", [])
    monkeypatch.setattr(records, "_opened", {"data": "D", "assignment": "quiz", "student": "a | b"})


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (np.int64(3649), 3649),
        (np.float32(0.5), 0.5),
        (pd.Series([-1.25e-7]), -1.25e-7),
        (0, 0),
        (..., None),
        (float("nan"), None),
        ("0.5", None),
        (pd.Series([1, 2]), None),
    ],
)
def test_a_record_reads_back_from_its_printed_line(capsys, value, expected):
    pc.record("2a", value, pc.Settings(xpass=0.8, definition="published"))
    assert [record[:6] for record in read_records(capsys.readouterr().out)] == [
        ("2a", expected, "xpass=0.8, definition=published", "D", "quiz", "a | b")
    ]


def test_the_last_cell_lists_what_is_missing_or_changed(capsys):
    pc.record(1, 5, pc.Settings())
    pc.record(2, 5, pc.Settings(xpass=0.7))
    pc.record(3, ...)
    capsys.readouterr()
    asked = {"1": "defaults", "2": "xpass=0.8", "3": "defaults", "4": "defaults"}
    check_hand_in("a | b", "D", asked, written=["5"])
    assert capsys.readouterr().out.splitlines()[:4] == [
        "- Question 2 asks for xpass=0.8, but used xpass=0.7.",
        "- Question 3 has no recorded answer.",
        "- Question 4 has no recorded answer.",
        "This cell cannot see your answers in words, to questions 5.",
    ]
    check_hand_in("c", "other", {"1": "defaults"}, written=[])
    printed = capsys.readouterr().out
    assert "issued to c" in printed
    assert "other matches" in printed


def test_the_last_cell_is_calm_before_the_notebook_is_saved(tmp_path, monkeypatch, capsys):
    (tmp_path / "quiz.ipynb").write_text(
        '{"cells": [{"source": "**Answer 2.** YOUR ANSWER HERE"}]}'
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("JPY_SESSION_NAME", "quiz.ipynb")
    pc.record(1, 5)
    pc.record(1, ...)  # the blank cell below the student's own
    check_hand_in("a | b", "D", {"1": "defaults"}, written=["2"])
    printed = capsys.readouterr().out
    assert "Every result is recorded" in printed and "\n- " not in printed


@pytest.mark.parametrize("order", [[0, 1, 2], [1, 0, 2], [1, 0], [0, 2]])
def test_the_grader_agrees_with_the_check_after_a_restart(capsys, order):
    pc.record(1, 111)
    before = code("", capsys.readouterr().out, count=9)
    records._records.clear()
    pc.record(1, 222)
    after = code("", capsys.readouterr().out, count=2)
    check_hand_in("a | b", "D", {"1": "defaults"}, written=[])
    cells = [before, after, code("check_hand_in()", capsys.readouterr().out, count=3)]
    assert read_answers({"cells": [cells[at] for at in order]}).records["1"].value == 222


@pytest.mark.parametrize(
    ("counts", "marked"),
    [
        ([25, 4, 5, 6], 222),  # corrected below, after a restart
        ([5, 4, 5, 6], 222),  # the same, with a number used twice
        ([4, 7, 5, 6], 222),  # corrected after the check
        ([5, 3, 4, 6], 111),  # tried something below, then ran the first cell again
    ],
)
def test_records_without_a_time_go_by_their_cells(counts, marked):
    lines = [records.Record("1", value, "s", "d", "quiz", "a").line() for value in (111, 222)]
    parts = [("", lines[0]), ("", lines[1]), ("", ""), ("check_hand_in()", "")]
    cells = [code(*part, count) for part, count in zip(parts, counts, strict=True)]
    assert read_answers({"cells": cells}).records["1"].value == marked
