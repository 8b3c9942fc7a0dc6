import json

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from passchoice.course.solutions import solved_version, student_version
from passchoice.errors import PassChoiceError


def solution(text, indent=""):
    return "\n".join(indent + line for line in ["### BEGIN SOLUTION", *text, "### END SOLUTION"])


def stripped(*sources):
    notebook = new_notebook(cells=[new_code_cell(source) for source in sources])
    return [cell.source for cell in student_version(notebook).cells]


def test_only_names_that_the_given_code_reads_are_left_blank():
    cells = stripped(solution(["step = 41", "answer = step + 1"]), "shown = answer")
    assert cells == ["# YOUR CODE HERE\nanswer = ...", "shown = answer"]


def test_a_name_that_is_set_again_before_it_is_read_is_not_left_blank():
    cells = stripped(solution(["rate = 1"]), solution(["rate = 2"]) + "\nprint(rate)")
    assert cells == ["# YOUR CODE HERE", "# YOUR CODE HERE\nrate = ...\nprint(rate)"]


def test_function_bodies_and_needed_imports_still_run():
    cells = stripped(
        "def double(x):\n" + solution(["return 2 * x"], "    "),
        solution(["import math", "import secrets", "root = math.sqrt(4)"]),
        "result = double(math.pi), root",
    )
    namespace = {}
    exec("\n".join(cells), namespace)
    assert namespace["result"] == (None, ...)
    assert "secrets" not in namespace


def test_nothing_of_a_solution_survives_anywhere_in_the_file():
    answer = new_markdown_cell(
        "Why?\n" + solution(["SECRET ![](attachment:plot.png)"]),
        attachments={"plot.png": {"image/png": "SECRET"}},
    )
    notebook = new_notebook(
        metadata={"widgets": {"state": "SECRET"}},
        cells=[
            answer,
            new_markdown_cell("=== BEGIN MARK SCHEME ===\nSECRET\n=== END MARK SCHEME ==="),
            new_code_cell("# begin hidden tests\nassert SECRET\n# end hidden tests"),
            new_code_cell("SECRET", metadata={"tags": ["solution"]}),
            new_code_cell("SECRET", metadata={"nbgrader": {"solution": True}}),
            new_code_cell("1", outputs=[new_output("stream", text="SECRET")]),
        ],
    )
    student = student_version(notebook)
    assert "SECRET" not in json.dumps(student)
    assert student.cells[0].source == "Why?\nYOUR ANSWER HERE"
    assert "SECRET" in notebook.cells[0].source


@pytest.mark.parametrize(
    "source",
    [
        "### BEGIN SOLUTION\nx = 1",
        "### BEGIN SOLUTON\nx = 1\n### END SOLUTION",
        "### BEGIN SOLUTION\n### BEGIN SOLUTION\n### END SOLUTION",
    ],
)
def test_an_unpaired_marker_is_refused(source):
    with pytest.raises(PassChoiceError, match="has no partner"):
        stripped(source)


def test_the_solved_version_loses_only_the_markers():
    notebook = new_notebook(cells=[new_code_cell("a = 1\n" + solution(["b = 2"]) + "\nc = 3")])
    assert solved_version(notebook).cells[0].source == "a = 1\nb = 2\nc = 3"
