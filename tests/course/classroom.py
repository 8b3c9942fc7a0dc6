"""A small class with a hand-made key, and notebooks as its students would save them."""

import csv
import dataclasses
import io
import json
import os
import zipfile

from passchoice.course.grading.grade import grade
from passchoice.course.grading.key import Key, Paper, Question, write_key
from passchoice.course.grading.roster import Student
from passchoice.course.records import Record

NAMES = {"007": "Zoë O'Test", "../x": "=1+1", "ab12": "<b>Bold</b> Name", "2": "Test, Two"}
NAMES["103"] = "Third Test"
QUESTIONS = [
    Question("quiz", "1", 1, True, "Count", "How many?", ""),
    Question("quiz", "2", 2, True, "Rate", "What share?", ""),
    Question("quiz", "3", 4, False, "Why", "Explain.", "MODEL ANSWER"),
]
GIVEN = ["### Question 3. Why (4 marks)", "Explain.", "|-|", "**Answer 3.**", "YOUR ANSWER HERE"]
RIGHT = {"007": (100, 0.41237), "../x": (200, 0.52348), "ab12": (300, 0.63459), "2": (400, 0.7456)}
RIGHT["103"] = (500, 0.85671)


def records(student, values=None, paper="quiz"):
    return {
        str(number): Record(str(number), value, "xpass=0.8", "2 matches #abc", paper, student)
        for number, value in enumerate(values or map(float, RIGHT[student]), 1)
    }


def make_key(folder, papers=("quiz", "test")):
    key = Key(terms={}, students={s: Student(s, name, {"ID": s}) for s, name in NAMES.items()})
    for paper in papers:
        questions = [dataclasses.replace(question, assignment=paper) for question in QUESTIONS]
        key.papers[paper] = Paper("digest", questions, GIVEN)
    key.answers = {s: {paper: records(s, paper=paper) for paper in papers} for s in NAMES}
    write_key(key, folder)
    return key


def code(source, printed="", count=1):
    outputs = [{"output_type": "stream", "name": "stdout", "text": [printed]}] if printed else []
    return {"cell_type": "code", "source": source, "outputs": outputs, "execution_count": count}


def text(source):
    return {"cell_type": "markdown", "source": source}


def cells(student, values=None, words="Because.", paper="quiz"):
    return [
        code(f'assignment = "{paper}"\nstudent = "{student}"'),
        *(code("pc.record()", r.line() + "\n") for r in records(student, values, paper).values()),
        text("### Question 3. Why (4 marks)\n\nExplain."),
        text(f"**Answer 3.**\n\n{words}"),
    ]


def notebook(student, values=None, words="Because.", paper="quiz"):
    return as_file(cells(student, values, words, paper))


def as_file(cells):
    return json.dumps({"cells": cells}).encode()


def hand_in(folder, files, saved=None):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
        if saved:
            os.utime(folder / name, (saved, saved))
    return folder


def zipped(files, method=zipfile.ZIP_DEFLATED):
    """A zip in which, as in an LMS's, every file has the same time."""
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name, (2027, 3, 1, 0, 0, 0)), data, method)
    return content.getvalue()


class Class:
    """An instructor's folder, with a key in it."""

    def __init__(self, folder):
        self.folder, self.gradebook, self.runs = folder, folder / "grades.csv", 0
        make_key(folder / "key")

    def grade(self, files=None, source="", **options):
        """Grade these files alone, each batch newer than the last, and return the rows."""
        self.runs += 1
        batch = hand_in(self.folder / f"batch-{self.runs}x", files or {}, 1.8e9 + self.runs)
        sources = [batch / source] if files else []
        self.said = "\n".join(grade(sources, self.folder / "key", self.gradebook, **options))
        return read_rows(self.gradebook)

    def enter(self, student, **cells):
        rows = read_rows(self.gradebook)
        rows[student] |= cells
        save_rows(self.gradebook, rows.values())

    def page(self, name):
        return (self.folder / "grades_report" / f"{name}.html").read_text(encoding="utf-8")

    def outputs(self):
        paths = [self.gradebook, *(self.folder / "grades_report").rglob("*.*")]
        return {path.relative_to(self.folder): path.read_text(encoding="utf-8") for path in paths}


def read_rows(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def save_rows(path, rows, delimiter=",", encoding="utf-8"):
    rows = list(rows)
    with open(path, "w", encoding=encoding, newline="") as file:
        headings = dict.fromkeys(name for row in rows for name in row)
        writer = csv.DictWriter(file, headings, delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)
