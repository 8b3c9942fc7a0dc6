"""A small class with a hand-made key, and notebooks as its students would save them."""

import csv
import json

from passchoice.course.grading.key import Key, Paper, Question, write_key
from passchoice.course.grading.roster import Student
from passchoice.course.records import Record

NAMES = {"007": "Zoë O'Test", "../x": "=1+1", "ab12": "<b>Bold</b> Name", "2": "Test, Two"}
QUESTIONS = [
    Question("quiz", "1", 1, True, "Count", "How many?", ""),
    Question("quiz", "2", 2, True, "Rate", "What share?", ""),
    Question("quiz", "3", 4, False, "Why", "Explain.", "MODEL ANSWER"),
]
GIVEN = ["### Question 3. Why (4 marks)", "Explain.", "|-|", "**Answer 3.**", "YOUR ANSWER HERE"]
RIGHT = {"007": (100, 0.41237), "../x": (200, 0.52348), "ab12": (300, 0.63459), "2": (400, 0.7456)}


def records(student, values=None):
    return {
        str(number): Record(str(number), value, "xpass=0.8", "2 matches #abc", "quiz", student)
        for number, value in enumerate(values or map(float, RIGHT[student]), 1)
    }


def make_key(folder):
    key = Key(
        terms={},
        papers={"quiz": Paper("digest", QUESTIONS, GIVEN)},
        students={s: Student(s, name, {"ID": s}) for s, name in NAMES.items()},
        answers={student: {"quiz": records(student)} for student in NAMES},
    )
    write_key(key, folder)
    return key


def code(source, printed="", count=1):
    outputs = [{"output_type": "stream", "name": "stdout", "text": [printed]}] if printed else []
    return {"cell_type": "code", "source": source, "outputs": outputs, "execution_count": count}


def text(source):
    return {"cell_type": "markdown", "source": source}


def cells(student, values=None, words="Because."):
    return [
        code(f'assignment = "quiz"\nstudent = "{student}"'),
        *(code("pc.record()", r.line() + "\n") for r in records(student, values).values()),
        text("### Question 3. Why (4 marks)\n\nExplain."),
        text(f"**Answer 3.**\n\n{words}"),
    ]


def notebook(student, values=None, words="Because."):
    return as_file(cells(student, values, words))


def as_file(cells):
    return json.dumps({"cells": cells}).encode()


def hand_in(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def read_rows(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def save_rows(path, rows, delimiter=","):
    rows = list(rows)
    with open(path, "w", encoding="utf-8", newline="") as file:
        headings = dict.fromkeys(name for row in rows for name in row)
        writer = csv.DictWriter(file, headings, delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)
