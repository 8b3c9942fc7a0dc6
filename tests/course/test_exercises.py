"""Every exercise is whole, and no student's copy shows an answer."""

import re

import nbformat
import pytest

from passchoice.course import workbook
from passchoice.course.exercises import page_cells, read_exercises, student_copy

SOLVED = workbook.read_notebooks(workbook.NOTEBOOKS / workbook.EXERCISES)
EXERCISES = {
    number: one for book in SOLVED.values() for number, one in read_exercises(book).items()
}


def text_of(cells):
    return "\n".join(cell.source for cell in cells)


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
