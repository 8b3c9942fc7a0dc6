"""Every solution runs, every check can fail, and no student's copy shows an answer."""

import functools
import re

import nbformat
import numpy as np
import pandas as pd
import pytest

import passchoice as pc
from passchoice import cache
from passchoice.course import practice, workbook
from passchoice.course.exercises import page_cells, read_exercises, student_copy
from passchoice.course.practice import BLANK, RIGHT, WRONG, judge
from passchoice.course.site.execute import run_notebooks

SOLVED = workbook.read_notebooks(workbook.NOTEBOOKS / workbook.EXERCISES)
EXERCISES = {
    number: one for book in SOLVED.values() for number, one in read_exercises(book).items()
}
SETTINGS = pc.Settings()


def text_of(cells):
    return "\n".join(cell.source for cell in cells)


def printed(notebook, stream="stdout"):
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return "".join(output.text for output in outputs if output.get("name") == stream)


@pytest.fixture(scope="module")
def sample():
    return pc.open_dataset("sample")


@pytest.fixture(scope="module")
def solve(sample):
    """Runs any code once on the sample, however often the checker asks for it."""
    load, run = functools.cache(pc.load_passes), practice.solve

    @functools.cache
    def once(code):
        cache.share_fits()
        return run(code, sample, SETTINGS, load(sample, SETTINGS))

    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(vars(pc), "load_passes", load)
        patch.setattr(practice, "solve", lambda code, *_: once(code))
        yield once


@pytest.mark.slow
@pytest.mark.parametrize("data", ["sample", "real", "one"])
def test_every_solution_runs_and_passes_its_check(data, request, tmp_path):
    if data != "sample":
        real = request.getfixturevalue("real_data")
        source = real if data == "real" else sorted((real / "matches").iterdir())[0]
    done = run_notebooks(SOLVED, {"data": data if data == "sample" else str(source)}, tmp_path, 1)
    for name, notebook in done.items():
        assert len(notebook.cells) == len(SOLVED[name].cells) and not printed(notebook, "stderr")
        marks = [line[0] for line in printed(notebook).splitlines()]
        assert len(marks) == sum(len(one.answers) for one in read_exercises(notebook).values())
        # One match has no second half of matches to split off.
        assert set(marks) == ({RIGHT, "?"} if (data, name) == ("one", "14_luck") else {RIGHT})


@pytest.mark.slow
def test_every_students_copy_runs_before_anything_is_filled_in(tmp_path):
    copies = {name: student_copy(notebook) for name, notebook in SOLVED.items()}
    for name, notebook in run_notebooks(copies, {}, tmp_path, jobs=1).items():
        assert len(notebook.cells) == len(copies[name].cells) and not printed(notebook, "stderr")
        assert {line[0] for line in printed(notebook).splitlines()} == {BLANK}


def test_every_chapter_has_exercises_and_half_are_on_thresholds():
    assert list(SOLVED) == list(workbook.read_notebooks(workbook.NOTEBOOKS))[1:]
    for name, notebook in SOLVED.items():
        numbers, chapter = list(read_exercises(notebook)), int(name[:2])
        assert numbers == [f"{chapter}.{at + 1}" for at in range(len(numbers))]
        assert len(numbers) >= (3 if chapter <= 10 else 1)
    labels = [one.text("exercise").splitlines()[2].lower() for one in EXERCISES.values()]
    assert all(re.fullmatch(r"\*.+, \d+ minutes\.\*", label) for label in labels)
    assert sum("threshold" in label for label in labels) >= len(labels) / 2


@pytest.mark.parametrize("number", EXERCISES)
def test_an_exercise_is_whole_and_names_what_to_produce(number):
    one = EXERCISES[number]
    assert one.text("hint") and one.text("solution", "code") and one.text("solution", "markdown")
    assert one.text("check").startswith("pc.check(") and f'"{number}"' in one.text("check")
    assert one.answers and all(f"`{name}`" in one.text("exercise") for name in one.answers)
    assert len(one.mistakes) == one.text("mistakes").count("\n- ")


@pytest.mark.parametrize("name", SOLVED)
def test_the_students_copy_holds_no_solution(name):
    student = student_copy(SOLVED[name])
    nbformat.validate(student)
    code = text_of(cell for cell in student.cells if cell.cell_type == "code")
    text = text_of(student.cells)
    assert "SOLUTION" not in text and "**solved**" not in text
    for one in read_exercises(SOLVED[name]).values():
        assert f"<summary>Hint</summary>\n\n{one.text('hint')}" in text
        assert one.text("solution", "markdown") not in text and "pc.say" not in code
        assert not any(mistake.nudge in text for mistake in one.mistakes)
        (answer,) = read_exercises(student)[one.number].text("answer").split(one.given or "\0")[-1:]
        assert re.fullmatch(r"\s*# YOUR CODE HERE(\n\w+ = \.\.\.)+", answer)


@pytest.mark.parametrize("name", SOLVED)
def test_the_page_folds_every_hint_and_solution(name):
    page = text_of(page_cells(SOLVED[name], name))
    unfolded = re.sub(r"(?s)<details.*?</details>", "", page)
    assert f'href="_sources/exercises/{name}.ipynb"' in unfolded and "](../" not in page
    assert "details" not in unfolded and "pc.check(" not in page
    for one in read_exercises(SOLVED[name]).values():
        assert f"### Exercise {one.number}:" in unfolded
        solution = one.code.removeprefix(one.given).strip()
        assert all(part in page and part not in unfolded for part in (solution, one.text("hint")))


@pytest.mark.parametrize("number", EXERCISES)
def test_a_check_accepts_the_solution_and_rejects_a_blank_and_a_wrong_answer(number, sample, solve):
    one = EXERCISES[number]
    right = {name: solve(one.code)[name] for name in one.answers}

    def marks(answers):
        return {verdict.mark for verdict in judge(one, sample, SETTINGS, answers).values()}

    def a_little_off(value):
        return (pd.Series(value) if isinstance(value, dict) else value) * 1.02

    assert marks(right) == {RIGHT}
    assert marks(dict.fromkeys(right, ...)) == {BLANK}
    assert marks({name: a_little_off(value) for name, value in right.items()}) == {WRONG}
    assert marks(dict.fromkeys(right, np.nan)) == {WRONG}


@pytest.mark.parametrize("number", [number for number in EXERCISES if EXERCISES[number].mistakes])
def test_each_foreseen_mistake_gets_its_own_nudge(number, sample, solve):
    one = EXERCISES[number]
    for mistake in one.mistakes:
        code = re.sub(mistake.right, mistake.wrong, one.code)
        assert code != one.code, mistake
        verdicts = judge(one, sample, SETTINGS, {name: solve(code)[name] for name in one.answers})
        assert (WRONG, mistake.nudge) in verdicts.values()


def test_init_gives_unsolved_exercises_and_keeps_a_students_work(tmp_path):
    workbook.copy_notebooks(tmp_path)
    path = tmp_path / "exercises/03_ptr.ipynb"
    assert "ptr = ..." in path.read_text(encoding="utf-8")
    assert (
        "(exercises/03_ptr.ipynb)" in nbformat.read(tmp_path / "03_ptr.ipynb", 4).cells[-1].source
    )
    path.write_text("my work")
    workbook.copy_notebooks(tmp_path)
    assert path.read_text() == "my work"


@pytest.mark.slow
def test_the_site_ends_each_chapter_with_its_worked_exercises(sample_site):
    for name, notebook in SOLVED.items():
        page = (sample_site / f"{name}.html").read_text(encoding="utf-8")
        exercises = page[page.index('id="exercises"') :]
        assert page.index('id="key-ideas"') < page.index('id="exercises"')
        assert exercises.count('class="pc-output') >= len(read_exercises(notebook))
        assert "too little data here" not in exercises
        download = (sample_site / f"_sources/exercises/{name}.ipynb").read_text(encoding="utf-8")
        assert "YOUR CODE HERE" in download and "BEGIN SOLUTION" not in download
