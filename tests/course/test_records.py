import json

import numpy as np
import pandas as pd
import pytest

import passchoice as pc
from passchoice.course import records
from passchoice.course.records import check_hand_in, read_records


@pytest.fixture(autouse=True)
def opened(monkeypatch):
    monkeypatch.setattr(records, "_records", {})
    monkeypatch.setattr(records, "_opened", {"data": "D", "assignment": "quiz", "student": "a | b"})
    monkeypatch.delenv("JPY_SESSION_NAME", raising=False)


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
    assert read_records(capsys.readouterr().out) == [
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
        "Check for yourself that you have answered in words: 5.",
    ]
    check_hand_in("c", "other", {"1": "defaults"}, written=[])
    printed = capsys.readouterr().out
    assert "issued to c" in printed
    assert "other matches" in printed


def test_the_last_cell_sees_unwritten_answers_in_the_saved_file(tmp_path, monkeypatch, capsys):
    sources = ["**Answer 1.**\n\nYOUR ANSWER HERE", "**Answer 2.**\n\nWords."]
    (tmp_path / "quiz.ipynb").write_text(json.dumps({"cells": [{"source": s} for s in sources]}))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("JPY_SESSION_NAME", "course/quiz.ipynb")
    check_hand_in("a | b", "D", {}, written=["1", "2"])
    printed = capsys.readouterr().out
    assert "Question 1 still says" in printed
    assert "Question 2" not in printed
