"""Grading over a term: many runs, with marks entered between them."""

import os
import random
import re
import shutil
import stat

import pytest
from course.classroom import (
    RIGHT,
    Class,
    as_file,
    cells,
    code,
    hand_in,
    notebook,
    read_rows,
    save_rows,
    zipped,
)

from passchoice.course.grading.grade import grade
from passchoice.errors import PassChoiceError

STUDENTS = ["007", "ab12", "103"]
BLANK = ([None, None], "YOUR ANSWER HERE")


@pytest.fixture
def term(tmp_path):
    return Class(tmp_path)


class Killed(BaseException):
    pass


def generated_term(rng):
    """Each file's name, bytes and time. A student's words are signed `by_<id>_<file number>`."""
    files = []
    for at in range(rng.randint(5, 12)):
        student, other = rng.sample(STUDENTS, 2)
        paper, words = rng.choice(["quiz", "test"]), f"by_{student}_{at}"
        values = [rng.choice([right, right, 9, None]) for right in RIGHT[student]]
        own = notebook(student, values, words, paper)
        name, content = rng.choice(
            [
                (f"{student}/{paper}.ipynb", own),
                (f"{student}/{paper}.ipynb", own),
                (f"STAT 103 {paper}/{student}/work.ipynb", own),
                (f"{paper}_{student}_attempt_2027-01-{at + 1:02}-10-00-00_a.ipynb", own),
                (f"final ({at + 3}).ipynb", own),
                (f"{student}/all.zip", zipped({"x/a.ipynb": own})),
                (f"{student}/copy.ipynb", notebook(other, None, words, paper)),
                (f"{student}/untouched.ipynb", notebook(student, *BLANK, paper)),
                (f"{student}/cut.ipynb", own[:99]),
                (f"{student}/note.pdf", b"%PDF"),
                ("syllabus.pdf", b"%PDF"),
            ]
        )
        files.append((name, content, 1.8e9 + rng.randrange(3) * 1e5))
    return files


def run_on(term, files):
    term.runs += 1
    folders = [
        hand_in(term.folder / f"run-{term.runs}x-{at}x", {name: content}, saved)
        for at, (name, content, saved) in enumerate(files)
    ]
    grade(folders, term.folder / "key", term.gradebook)


def run_and_kill(term, files, writes, monkeypatch):
    left, replace = iter(range(writes)), os.replace

    def dying(*paths):
        if next(left, None) is None:
            raise Killed
        replace(*paths)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", dying)
        try:
            run_on(term, files)
        except Killed:
            return


@pytest.mark.parametrize("seed", range(int(os.environ.get("PASSCHOICE_TERMS", 12))))
def test_any_history_ends_as_one_clean_run_would(tmp_path, monkeypatch, seed):
    rng = random.Random(seed)
    files, entered = generated_term(rng), {}
    messy, clean = Class(tmp_path / "messy"), Class(tmp_path / "clean")
    waiting = rng.sample(files, len(files)) + rng.sample(files, 2)
    while waiting:
        batch = [waiting.pop() for _ in range(min(len(waiting), rng.randint(1, 5)))]
        if rng.random() < 0.5:
            run_and_kill(messy, batch, rng.randrange(16), monkeypatch)
        run_on(messy, batch)

        rows = read_rows(messy.gradebook)
        for student in STUDENTS:
            assert entered.get(student, {}).items() <= rows[student].items()
            signed = set(re.findall(r"by_(\w+)_\d", messy.page(f"feedback/{student}")))
            assert signed <= {student}
        student = rng.choice(STUDENTS)
        column = rng.choice([name for name in rows[student] if re.search("_q[23]|comment", name)])
        entered.setdefault(student, {})[column] = rng.choice(["0.5", "1.5"])
        messy.enter(student, **entered[student])

    run_on(clean, files)
    for student, marks in entered.items():
        clean.enter(student, **marks)
    clean.grade()
    for student in messy.grade():  # only the history knows which marks came before a change
        messy.enter(student, recheck="")
    messy.grade()
    assert messy.outputs() == clean.outputs()


def test_a_second_assignment_leaves_the_first(term):
    term.grade({"007/quiz.ipynb": notebook("007"), "ab12/quiz.ipynb": notebook("ab12")})
    later = {"007/a.ipynb": notebook("007", paper="test"), "007/figure.png": b"\x89PNG"}
    rows = term.grade(later | {"ab12/quiz.ipynb": notebook("ab12", *BLANK)})
    assert [(rows[s]["score"], rows[s]["status"]) for s in ("007", "ab12")] == [
        ("6", "ok"),
        ("3", "quiz: ok; test: missing"),
    ]
    assert "007,3" in (term.folder / "grades_report" / "lms_test.csv").read_text(encoding="utf-8")


def test_a_late_folder_changes_only_its_student_and_a_stray_file_nobody(term):
    term.grade({"007/quiz.ipynb": notebook("007", words="Unmarked words.")})
    before = term.outputs()
    term.grade({"007/note.pdf": b"%PDF"}, "007")
    assert term.outputs() == before
    page = term.page("feedback/007")
    assert term.grade({"ab12/quiz.ipynb": notebook("ab12")}, "ab12")["ab12"]["score"] == "3"
    assert term.page("feedback/007") == page
    assert "Unmarked words." in term.page("answers")


@pytest.mark.parametrize(
    "layout",
    [
        "STAT 103 quiz/{id}/quiz.ipynb",
        "STAT 103 quiz/{n}.ipynb",
        "103/{id}/quiz.ipynb",
        "STAT 103_{id}_attempt_2027-01-02-10-00-00_quiz.ipynb",
    ],
)
def test_a_course_number_that_is_also_an_id_takes_nobodys_work(term, layout):
    files = {
        layout.format(id=s, n="w" * n): notebook(s, words=f"by_{s}")
        for n, s in enumerate(STUDENTS, 1)
    }
    rows = term.grade({"all.zip": zipped(files)}, "all.zip")
    for student in STUDENTS:
        assert (rows[student]["status"], rows[student]["score"]) == ("ok", "3")
        assert re.findall(r"by_(\w+)", term.page(f"feedback/{student}")) == [student]


@pytest.mark.parametrize("path", ["007/quiz.ipynb", "homework 007/quiz.ipynb", "quiz_007.ipynb"])
def test_words_of_doubtful_authorship_are_for_the_marker_alone(term, path):
    term.grade({path: notebook("ab12", words="Whose words?")})
    assert "Whose words?" in term.page("answers")
    assert "Whose words?" not in term.page("feedback/007") + term.page("feedback/ab12")


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ("q_007_attempt_2027-01-09-23-00-00_z", "q_007_attempt_2027-01-10-08-00-00_a"),
        ("1-2 - Zoë O'Test - Jan 30, 2027 1130 AM/a", "1-2 - Zoë O'Test - Feb 2, 2027 905 AM/a"),
        ("1-2 - Zoë O'Test - Feb 2, 2027 1130 AM/a", "1-2 - Zoë O'Test - Feb 2, 2027 105 PM/a"),
        ("007/z 20270131", "007/a 2027-02-01"),
        ("2027-01-31/007/z", "2027-02-01/007/a"),
        ("007/quiz", "007/quiz (2)"),
    ],
)
def test_names_tell_the_newer_attempt_when_the_zip_cannot(term, older, newer):
    files = {f"{older}.ipynb": notebook("007"), f"{newer}.ipynb": notebook("007", [100, 0.9])}
    assert term.grade({"all.zip": zipped(files)}, "all.zip")["007"]["score"] == "1"


def test_an_old_attempt_downloaded_again_stays_old_and_a_new_one_can_be_refused(term):
    first = {"007/quiz.ipynb": notebook("007", [100, 0.9])}
    term.grade(first)
    term.grade({"007/quiz.ipynb": notebook("007")})
    assert term.grade(first)["007"]["score"] == "3"
    term.grade(forget=["007/quiz.ipynb"])
    assert term.grade()["007"]["score"] == "1"
    assert term.grade(forget=["007/quiz.ipynb"])["007"]["status"] == "missing"


@pytest.mark.parametrize(("answer", "score"), [({"quiz_q3": "4"}, "7"), ({"recheck": ""}, "5")])
def test_a_changed_answer_goes_back_on_the_list_with_its_mark(term, answer, score):
    term.grade({"a.ipynb": notebook("007", words="First try.")})
    term.enter("007", quiz_q3="2")
    assert term.grade({"b.ipynb": notebook("007", words="First  try.")})["007"]["to_mark"] == "0"
    term.grade({"c.ipynb": notebook("007", words="Second try.")})
    row = term.grade()["007"]
    assert (row["quiz_q3"], row["to_mark"], row["recheck"]) == ("2", "1", "quiz_q3")
    assert "Changed since you marked it" in term.page("answers")
    term.enter("007", **answer)
    row = term.grade()["007"]
    assert (row["score"], row["to_mark"], row["recheck"]) == (score, "0", "")


def test_a_mark_outlasts_an_automatic_one_that_happens_to_equal_it(term):
    term.grade({"a.ipynb": notebook("007", [9, 9])})
    term.enter("007", quiz_q1="1")
    term.grade({"b.ipynb": notebook("007")})
    assert term.grade({"c.ipynb": notebook("007", [8, 8])})["007"]["quiz_q1"] == "1"


def test_a_typed_score_stands_in_plain_sight(term):
    term.grade({"a.ipynb": notebook("007")})
    term.enter("007", score="5")
    term.grade()
    term.enter("007", quiz_q3="4")
    row = term.grade()["007"]
    assert (row["score"], row["adjustment"]) == ("5", "")
    assert "you typed the score 5, which stands although the marks add up to 7" in term.said
    assert "Your instructor set this score" in term.page("feedback/007")
    row = term.grade({"b.ipynb": notebook("007", paper="test")})["007"]
    assert (row["score"], row["adjustment"]) == ("8", "-2")
    assert "-2, is now under `adjustment`" in term.said


def test_a_home_folder_is_understood(term, monkeypatch, tmp_path):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.chdir(tmp_path)
    term.grade({"a.ipynb": notebook("007")})
    term.enter("007", quiz_q3="4")
    grade([], type(tmp_path)("~/key"), type(tmp_path)("~/grades.csv"))
    assert read_rows(term.gradebook)["007"]["score"] == "7"
    assert not (tmp_path / "~").exists()


def test_another_terms_key_is_refused_either_way_round(term):
    files = {f"{student}.ipynb": notebook(student) for student in STUDENTS}
    autumn = {name: content.replace(b"#abc", b"#def") for name, content in files.items()}
    with pytest.raises(PassChoiceError, match="did not issue 3 of the 3"):
        term.grade(autumn)
    term.grade(files)
    before = term.outputs()
    with pytest.raises(PassChoiceError, match="another term's"):
        term.grade(autumn)
    key = term.folder / "key" / "key.json"
    key.write_bytes(key.read_bytes().replace(b"#abc", b"#def"))
    with pytest.raises(PassChoiceError, match="already in this gradebook"):
        term.grade(autumn)
    assert term.outputs() == before


def test_a_student_who_changes_the_matches_is_not_another_term(term):
    check = code('check_hand_in(\n    data="2 matches #abc",\n)')
    changed = as_file(cells("007", [9, 9])).replace(b"#abc", b"#def")
    term.grade({"a.ipynb": changed[:-2] + b"," + as_file([check])[11:]})
    assert "other matches than the ones you were given" in term.page("feedback/007")


def test_edited_files_are_renewed_and_kept_and_a_workbook_is_named(term):
    term.grade({"a.ipynb": notebook("007")})
    hand_in(term.folder, {"grades_report/lms.csv": b"saved again", "grades.xlsx": b"PK"})
    term.enter("007", quiz_q3="4")
    term.grade()
    assert "007,7" in (term.folder / "grades_report" / "lms.csv").read_text(encoding="utf-8")
    (kept,) = (term.folder / "grades_store" / "backups").glob("*lms.csv")
    assert kept.read_bytes() == b"saved again"
    assert "Renewed lms.csv" in term.said and "grades.xlsx was NOT read" in term.said


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such modes")
def test_a_private_gradebook_stays_private_and_every_version_is_kept(term):
    term.grade({"a.ipynb": notebook("007")})
    term.gradebook.chmod(0o600)
    versions = set()
    for mark in "123":
        term.enter("007", quiz_q3=mark)
        versions.add(term.gradebook.read_bytes())
        term.grade()
    assert {p.read_bytes() for p in term.folder.glob("grades_store/backups/*")} == versions
    paths = [*term.folder.glob("grades*"), *term.folder.glob("grades_*/**/*")]
    assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in paths} == {0}


@pytest.mark.parametrize("loss", ["row", "columns", "gradebook", "store", "encoding"])
def test_marks_outlast_an_accident(term, loss):
    term.grade({"a.ipynb": notebook("007"), "b.ipynb": notebook("ab12")})
    term.enter("007", quiz_q3="4", comment="Très bien")
    rows = term.grade()
    if loss == "row":
        save_rows(term.gradebook, [rows["ab12"]])
    elif loss == "columns":
        kept = ("student", "score", "out_of")
        save_rows(term.gradebook, [{name: row[name] for name in kept} for row in rows.values()])
    elif loss == "gradebook":
        term.gradebook.unlink()
    elif loss == "store":
        shutil.rmtree(term.folder / "grades_store")
    else:
        save_rows(term.gradebook, rows.values(), ";", "cp1252")
    row = term.grade()["007"]
    assert (row["score"], row["comment"]) == ("7", "Très bien")
