import json
import re
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat
import pytest
from course.classroom import read_rows
from filelock import FileLock
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

import passchoice as pc
from passchoice.cli import main
from passchoice.course.grading.assign import assign
from passchoice.course.grading.assignment import read_assignment, shipped
from passchoice.course.grading.key import read_key
from passchoice.course.grading.marking import borrowed_shares
from passchoice.course.solutions import regions
from passchoice.errors import PassChoiceError
from passchoice.paths import PROJECT, SAMPLE

IDS = ["007", '../x"']
PERSONAL = """assignment = "mine"
student = "example"
data = "sample"
matches = None
my_xpass = 0.8  # personal: 0.70 to 0.90 by 0.01"""
SETUP = """import passchoice as pc
from passchoice.course.records import open_assignment
dataset = open_assignment(assignment, student, data, matches)
strict = pc.Settings(xpass=my_xpass)"""
COUNT = "count = len(pc.modelled(pc.load_passes(dataset, strict)))"


def write_roster(folder, ids):
    quoted = [name.replace('"', '""') for name in ids]
    (folder / "roster.csv").write_text("student\n" + "".join(f'"{name}"\n' for name in quoted))
    return folder / "roster.csv"


def own_assignment(folder, personal=PERSONAL, heading="### Question 1 (2 marks)", answer=None):
    answer = answer or f"### BEGIN SOLUTION\n{COUNT}\n### END SOLUTION"
    cells = [new_code_cell(personal), new_code_cell(SETUP), new_markdown_cell(heading)]
    cells.append(new_code_cell(f"{answer}\npc.record(1, count, strict)"))
    nbformat.write(new_notebook(cells=cells), folder / "mine.ipynb")
    return str(folder / "mine.ipynb")


def personal_values(path):
    values = {}
    exec(next(c.source for c in nbformat.read(path, 4).cells if c.id == "personal"), values)
    return values


@pytest.fixture(scope="module")
def course(shared_folder):
    """Every assignment, set once for all the workers. No test may change it."""
    folder = shared_folder / "course"
    with FileLock(shared_folder / "course.lock"):
        if not folder.exists():
            folder.mkdir()
            roster = write_roster(folder, IDS)
            assert (
                main(["assign", f"--roster={roster}", f"--out={folder / 'out'}", "--seed=1"]) == 0
            )
    return folder / "out"


@pytest.fixture
def two_matches(tmp_path):
    for match in sorted((SAMPLE / "matches").iterdir())[-2:]:
        shutil.copytree(match, tmp_path / "club" / match.name)
    return str(tmp_path / "club")


def test_the_key_agrees_with_a_separate_calculation(course):
    given = personal_values(course / "students" / "007" / "short.ipynb")
    verdicts = []
    for xpass in (0.68, given["my_xpass"]):
        passes = pc.load_passes("sample", pc.Settings(xpass=xpass))
        passes = passes[passes.match_id.isin(given["matches"]) & passes.excluded.isna()]
        verdicts.append({(p.match_id, p.event_id): p.ptr > 0 for p in passes.itertuples()})
    before, after = verdicts
    key = read_key(course / "key").answers["007"]["short"]
    assert len(given["matches"]) == 10
    assert [record.value for record in key.values()] == pytest.approx(
        [
            sum(before.values()) / len(before),
            len(after),
            sum(after.values()) / len(after),
            sum(was and after.get(name) is False for name, was in before.items()),
        ]
    )


def test_the_key_knows_what_the_common_mistakes_give(course):
    given = personal_values(course / "students" / "007" / "short.ipynb")
    passes = pc.load_passes(pc.open_dataset("sample", matches=given["matches"]))
    mistaken = read_key(course / "key").mistakes["007"]["short"]
    assert mistaken["excluded"]["3"] == len(passes)
    assert mistaken["old table"]["3"] == passes["excluded"].isna().sum()


def test_the_draw_and_the_results_are_the_first_releases(course):
    old = read_key(Path(__file__).with_name("first_release") / "key").answers["007"]
    for name, records in read_key(course / "key").answers["007"].items():
        for number, record in records.items():
            assert record._replace(value=pytest.approx(record.value, 1e-6)) == old[name][number]


def test_solved_notebooks_earn_every_automatic_mark_and_hand_outs_none(course, tmp_path):
    for folder, status, score in [("key", "ok", "27"), ("students", "blank", "0")]:
        out = tmp_path / f"{folder}.csv"
        main(["grade", str(course / folder), "--key", str(course / "key"), "--out", str(out)])
        rows = read_rows(out)
        assert list(rows) == IDS
        assert {(r["status"], r["score"], r["out_of"]) for r in rows.values()} == {
            (status, score, "70")
        }


@pytest.mark.parametrize("name", ["short", "medium", "project"])
def test_a_neighbours_numbers_are_wrong_and_words_carry_half_the_marks(course, name):
    key = read_key(course / "key")
    assert max(borrowed_shares(key, name)) < 0.5
    questions = key.papers[name].questions
    written = [question for question in questions if not question.automatic]
    assert 2 * sum(q.marks for q in written) >= sum(q.marks for q in questions)
    assert all(question.guidance for question in written)


def test_nothing_handed_out_holds_a_solution_or_a_value(course):
    key = read_key(course / "key")
    for name in shipped():
        path = course / "students" / "007" / f"{name}.ipynb"
        notebook = nbformat.read(path, 4)
        nbformat.validate(notebook)
        text = "\n".join(cell.source for cell in notebook.cells)
        parts = [part for c in read_assignment(name).notebook.cells for part in regions(c.source)]
        secrets = [line for part in parts if part.kind for line in part.text.splitlines()]
        assert [line for line in secrets if len(line) > 25 and line in text] == []
        for record in key.answers["007"][name].values():
            assert not re.search(rf"\b{re.escape(f'{record.value:.10g}'[:7])}\b", text[4000:])
        assert not any(cell.get("outputs") for cell in notebook.cells)
    (wheel,) = (course / "students" / "007").glob("*.whl")
    assert not [n for n in zipfile.ZipFile(wheel).namelist() if "assignments/" in n]
    assert wheel.samefile(course / wheel.name)


def test_a_late_student_changes_nobody(course, tmp_path):
    out = shutil.copytree(course, tmp_path / "out", ignore=shutil.ignore_patterns("*.whl"))
    (out / "students" / "007" / "short.ipynb").write_text("work in progress")
    before = {path: path.read_bytes() for path in out.rglob("*.ipynb")}
    assign(write_roster(tmp_path, ["late", "7"]), out, ["short"])
    assert {path: path.read_bytes() for path in before} == before
    assert list(read_key(out / "key").students) == [*IDS, "late"]


def test_other_terms_or_a_lost_key_never_overwrite(course, tmp_path):
    roster = write_roster(tmp_path, IDS)
    with pytest.raises(PassChoiceError, match="another --seed"):
        assign(roster, course, seed=2)
    shutil.copytree(course / "students" / "007", tmp_path / "out" / "students" / "007")
    with pytest.raises(PassChoiceError, match="not in the key"):
        assign(roster, tmp_path / "out")


def test_the_guides_example_on_own_matches_the_same_for_all(tmp_path, two_matches):
    guide = (PROJECT / "book" / "manual" / "teaching.md").read_text(encoding="utf-8")
    makers = {"python": new_code_cell, "markdown": new_markdown_cell}
    blocks = re.findall(r"(?s)```(python|markdown)\n(.*?)```", guide)
    nbformat.write(new_notebook(cells=[makers[k](s) for k, s in blocks]), tmp_path / "own.ipynb")
    options = {"data": two_matches, "data_path": "shared/club", "same": True}
    assign(write_roster(tmp_path, IDS), tmp_path / "out", [str(tmp_path / "own.ipynb")], **options)

    key = read_key(tmp_path / "out" / "key")
    assert borrowed_shares(key, "own") == [1]
    assert [question.automatic for question in key.papers["own"].questions] == [True, False]
    path = tmp_path / "out" / "students" / "007" / "own.ipynb"
    assert personal_values(path)["data"] == "shared/club"
    assert two_matches not in json.dumps(json.loads(path.read_bytes()))


def test_two_runs_at_once_share_one_random_seed_and_lose_nobody(tmp_path, two_matches):
    path, out = own_assignment(tmp_path), tmp_path / "out"

    def run(student):
        (tmp_path / student).mkdir()
        return assign(write_roster(tmp_path / student, [student]), out, [path], data=two_matches)

    with ThreadPoolExecutor() as pool:
        said = list(pool.map(run, ["one", "two"]))
    key = read_key(out / "key")
    assert set(key.answers) == {"one", "two"}
    assert key.terms["seed"] > 1
    assert all(f"seed is {key.terms['seed']}" in lines[2] for lines in said)

    own_assignment(tmp_path, answer=f"### BEGIN SOLUTION\n{COUNT} + 1\n### END SOLUTION")
    with pytest.raises(PassChoiceError, match="another version of mine"):
        run("three")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"answer": COUNT}, "would hand out the answer"),
        ({"answer": "count = 1 / 0"}, "cell 4 with ZeroDivisionError"),
        ({"answer": "p = pc.held_out(x)\ncount = p.mean()"}, "XGBoost or a rank"),
        ({"heading": "### Question 1"}, "needs one heading"),
        ({"personal": "student = 1"}, "needs a cell that sets"),
        ({"personal": PERSONAL.replace("0.90", "0.60")}, "range .* cannot be read"),
    ],
)
def test_a_faulty_assignment_is_refused_before_anything_is_written(
    tmp_path, two_matches, change, message
):
    path = own_assignment(tmp_path, **change)
    with pytest.raises(PassChoiceError, match=message):
        assign(write_roster(tmp_path, IDS), tmp_path / "out", [path], data=two_matches)
    assert not list((tmp_path / "out").glob("[!.]*"))


def test_thresholds_cover_their_range_and_follow_the_seed(tmp_path):
    assignment = read_assignment(own_assignment(tmp_path))
    lines = {assignment.personalised({}, n).cells[0].source.splitlines()[-1] for n in range(300)}
    assert lines == {f"my_xpass = {percent / 100}" for percent in range(70, 91)}
